// RUN: not mlir-opt %s --pass-pipeline='builtin.module(cse,func.func(symbol-dce))' -mlir-disable-threading \
// RUN:   --mlir-pass-pipeline-crash-reproducer=%t.whole
// RUN: FileCheck %s < %t.whole
// RUN: not mlir-opt %t.whole --run-reproducer
// RUN: not mlir-opt %s --pass-pipeline='builtin.module(cse,func.func(symbol-dce))' -mlir-disable-threading \
// RUN:   --mlir-pass-pipeline-crash-reproducer=%t.local --mlir-pass-pipeline-local-reproducer
// RUN: FileCheck %s --check-prefix=LOCAL < %t.local

// CHECK: arith.constant
// CHECK: pipeline: "builtin.module(cse,{{ ?}}func.func(symbol-dce))"

// LOCAL-NOT: arith.constant
// LOCAL: pipeline: "builtin.module(func.func(symbol-dce))"
func.func @holds_no_symbols() {
  %unused = arith.constant 1 : i32
  return
}
