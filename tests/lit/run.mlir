// RUN: mlir-opt %s --lower-affine --convert-scf-to-cf --convert-to-llvm --reconcile-unrealized-casts -o %t
// RUN: mlir-runner %t -e main -entry-point-result=i64 | FileCheck %s
// RUN: mlir-translate %t -mlir-to-llvmir -split-input-file | FileCheck %s --check-prefix=LLVM

// CHECK: 285

// LLVM: define i64 @main()
// LLVM: phi i64
func.func @main() -> i64 {
  %zero = arith.constant 0 : i64
  %sum = affine.for %i = 0 to 10 iter_args(%so_far = %zero) -> i64 {
    %n = arith.index_cast %i : index to i64
    %square = arith.muli %n, %n : i64
    %next = arith.addi %so_far, %square : i64
    affine.yield %next : i64
  }
  return %sum : i64
}
