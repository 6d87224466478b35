// RUN: opt --affine-parallelize=parallel-reductions=1

func.func @independent(%a: memref<?xi32>, %n: index, %x: i32) -> i32 {
  affine.for %even = -4 to %n step 2 {
    %y = affine.load %a[%even + 5] : memref<?xi32>
    affine.store %y, %a[%even + 4] : memref<?xi32>
  }
  affine.for %i = 0 to 8 {
    affine.store %x, %a[%i mod 8] : memref<?xi32>
  }
  affine.for %i = 0 to 8 {
    affine.if affine_set<(d0) : (d0 - 3 == 0)>(%i) {
      affine.store %x, %a[0] : memref<?xi32>
    }
  }
  %sum = affine.for %i = 0 to %n iter_args(%partial = %x) -> i32 {
    %y = affine.load %a[%i] : memref<?xi32>
    %next = arith.addi %y, %partial overflow<nsw> : i32
    affine.yield %next : i32
  }
  return %sum : i32
}

func.func @dependent(%a: memref<?xi32>, %flat: memref<8xi32, strided<[0]>>, %x: i32, %v: vector<4xi32>) {
  affine.for %i = 0 to 9 {
    affine.store %x, %a[%i mod 8] : memref<?xi32>
  }
  affine.for %i = -9223372036854775807 to 9223372036854775807 {
    affine.store %x, %a[%i floordiv 9223372036854775807] : memref<?xi32>
  }
  affine.for %i = 0 to 8 {
    affine.vector_store %v, %a[%i * 3] : memref<?xi32>, vector<4xi32>
  }
  affine.for %i = 0 to 8 {
    affine.store %x, %flat[%i] : memref<8xi32, strided<[0]>>
  }
  %shifted = memref.subview %a[1] [8] [1] : memref<?xi32> to memref<8xi32, strided<[1], offset: 1>>
  affine.for %i = 0 to 8 {
    %y = affine.load %a[%i] : memref<?xi32>
    affine.store %y, %shifted[%i] : memref<8xi32, strided<[1], offset: 1>>
  }
  return
}
