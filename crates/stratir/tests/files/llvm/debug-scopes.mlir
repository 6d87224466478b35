// RUN: opt --ensure-debug-info-scope-on-llvm-func=emission-kind=Full --mlir-print-debuginfo
module {
  llvm.func @declared() loc("lib/b.c":2:1)
  llvm.func @nowhere() {
    llvm.return loc(unknown)
  } loc(unknown)
  llvm.func @inlines() {
    llvm.call @declared() : () -> () loc(callsite("inc/c.h":9:1 at "/a.c":6:3))
    llvm.call @declared() : () -> () loc("inc/d.h":1:1)
    llvm.return loc("/a.c":7:1)
  } loc("f"("/a.c":5:1))
  llvm.func @has_one() loc(fused<#llvm.di_subprogram<name = "kept">>["a.c":1:1])
} loc("src/a.c":1:1)
