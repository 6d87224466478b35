// RUN: mlir-opt %s -pass-pipeline='builtin.module(func.func(cse),symbol-dce)' -mlir-disable-threading \
// RUN:   --dump-pass-pipeline --mlir-print-ir-before=cse --mlir-print-ir-after-all -o %t 2>&1 | FileCheck %s
// RUN: mlir-opt %s -pass-pipeline='builtin.module(func.func(cse))' -mlir-disable-threading -o %t \
// RUN:   --mlir-print-ir-after-all --mlir-print-ir-after-change --mlir-print-ir-module-scope 2>&1 \
// RUN:   | FileCheck %s --check-prefix=CHANGE
// RUN: mlir-opt %s --canonicalize --mlir-timing -o %t 2>&1 | FileCheck %s --check-prefix=TIME

//      CHECK: builtin.module(
// CHECK-NEXT:   func.func(
// CHECK-NEXT:     cse
//      CHECK: IR Dump Before CSE (cse) //
// CHECK-NEXT: func.func @unused
// CHECK-NEXT:   arith.addi
//      CHECK: IR Dump After CSE (cse) //
// CHECK-NEXT: func.func @unused
// CHECK-NEXT:   return
//      CHECK: IR Dump After SymbolDCE (symbol-dce) //
// CHECK-NEXT: module {
//  CHECK-NOT: @hidden

//      CHANGE: IR Dump After CSE (cse) ('func.func' operation: @unused)
// CHANGE-NEXT: module {
//      CHANGE: @hidden
//  CHANGE-NOT: IR Dump

// TIME: ... Execution time report ...
// TIME: Parser
// TIME: Canonicalizer
// TIME: Output
// TIME: (100.0%) Total
func.func @unused(%a: i32) -> i32 {
  %b = arith.addi %a, %a : i32
  return %a : i32
}

func.func private @hidden() {
  return
}
