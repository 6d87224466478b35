// RUN: run
// RUN: opt --affine-scalrep --affine-loop-invariant-code-motion

// `%a` and `%b` are the same memory, and `%n` is zero.
func.func @work(%a: memref<4xi32>, %b: memref<4xi32>, %n: index, %zero: i32) -> i32 {
  %one = arith.constant 1 : i32
  %t = memref.alloca() : memref<i32>
  affine.store %zero, %a[0] : memref<4xi32>
  affine.store %one, %a[0] : memref<4xi32>
  affine.for %i = 1 to 4 {
    %first = affine.load %a[0] : memref<4xi32>
    %two = arith.addi %first, %one : i32
    affine.store %two, %t[] : memref<i32>
    %x = affine.load %t[] : memref<i32>
    affine.store %x, %a[%i] : memref<4xi32>
  }
  affine.for %i = 0 to 3 {
    %x = affine.load %a[0] : memref<4xi32>
    %y = arith.addi %x, %x : i32
    affine.store %y, %b[0] : memref<4xi32>
  }
  affine.for %i = 0 to %n {
    %trap = arith.divsi %one, %zero : i32
    affine.store %trap, %a[0] : memref<4xi32>
  }
  %result = affine.load %a[0] : memref<4xi32>
  return %result : i32
}

func.func @main() {
  %a = memref.alloca() : memref<4xi32>
  %n = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %x = call @work(%a, %a, %n, %zero) : (memref<4xi32>, memref<4xi32>, index, i32) -> i32
  vector.print %x : i32
  return
}
