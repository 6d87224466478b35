// RUN: opt --buffer-deallocation-pipeline --convert-bufferization-to-memref

func.func @straight(%out: memref<4xf32>) {
  %a = memref.alloc() : memref<8xf32>
  %half = memref.subview %a[4] [4] [1] : memref<8xf32> to memref<4xf32, strided<[1], offset: 4>>
  %b = memref.alloc() : memref<4xf32>
  memref.copy %half, %b : memref<4xf32, strided<[1], offset: 4>> to memref<4xf32>
  memref.copy %b, %out : memref<4xf32> to memref<4xf32>
  return
}

func.func @carried(%n: index, %start: memref<4xf32>) -> memref<4xf32> {
  %last = affine.for %i = 0 to %n iter_args(%old = %start) -> memref<4xf32> {
    %new = memref.alloc() : memref<4xf32>
    memref.copy %old, %new : memref<4xf32> to memref<4xf32>
    affine.yield %new : memref<4xf32>
  }
  return %last : memref<4xf32>
}

func.func @borrowed(%m: memref<3xf32, strided<[2], offset: 1>>) -> memref<3xf32, strided<[2], offset: 1>> {
  return %m : memref<3xf32, strided<[2], offset: 1>>
}
