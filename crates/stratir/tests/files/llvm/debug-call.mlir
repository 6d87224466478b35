// FAIL: opt
#function = #llvm.di_subprogram<name = "f">
llvm.func @f() {
  llvm.call @f() : () -> () loc(unknown)
  llvm.return
} loc(fused<#function>["a.c":1:1])
