// RUN: mlir-opt %s -split-input-file -mem2reg -sccp -loop-invariant-code-motion -canonicalize -cse | FileCheck %s

// CHECK-LABEL: func.func @through_memory
//  CHECK-NEXT:   %[[ANSWER:.*]] = arith.constant 42 : i32
//  CHECK-NEXT:   return %[[ANSWER]]
func.func @through_memory() -> i32 {
  %six = arith.constant 6 : i32
  %seven = arith.constant 7 : i32
  %cell = memref.alloca() : memref<i32>
  memref.store %six, %cell[] : memref<i32>
  %loaded = memref.load %cell[] : memref<i32>
  %product = arith.muli %loaded, %seven : i32
  return %product : i32
}

// -----

// CHECK-LABEL: func.func @invariant
//       CHECK:   %[[SQUARE:.*]] = arith.mulf
//  CHECK-NEXT:   scf.for %[[I:.*]] =
//  CHECK-NEXT:     memref.store %[[SQUARE]], %{{.*}}[%[[I]]]
func.func @invariant(%x: f32, %out: memref<?xf32>, %n: index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  scf.for %i = %zero to %n step %one {
    %square = arith.mulf %x, %x : f32
    memref.store %square, %out[%i] : memref<?xf32>
  }
  return
}
