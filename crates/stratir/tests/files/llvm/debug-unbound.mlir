// RUN: opt
// FAIL: translate --mlir-to-llvmir
#stray = #llvm.di_composite_type<recId = distinct[0]<>, isRecSelf = true>
#function = #llvm.di_subprogram<name = "f", retainedNodes = #stray, annotations = #llvm.di_annotation<name = "a", value = "b">>
llvm.func @f() loc(fused<#function>["a.c":1:1])
