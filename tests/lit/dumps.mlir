// RUN: mlir-opt %s --verify-roundtrip --cse --mlir-print-ir-before=cse --mlir-print-ir-after-all 2>&1 | FileCheck %s
// RUN: mlir-opt --show-dialects | FileCheck %s --check-prefix=DIALECTS

// DIALECTS: Available Dialects: {{.*}}arith,
// CHECK: IR Dump Before {{.*}}(cse)
// CHECK: arith.addi
// CHECK: IR Dump After {{.*}}(cse)
// CHECK-NOT: arith.addi
func.func @unused(%a: i32) -> i32 {
  %b = arith.addi %a, %a : i32
  return %a : i32
}
