// RUN: opt --canonicalize

func.func @sizes(%n: index) -> (index, index, index, memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %m = memref.alloc(%n, %c5) : memref<?x?xf32>
  %rows = memref.dim %m, %c0 : memref<?x?xf32>
  %columns = memref.dim %m, %c1 : memref<?x?xf32>
  %rank = memref.rank %m : memref<?x?xf32>
  return %rows, %columns, %rank, %m : index, index, index, memref<?x?xf32>
}

// The cast that is stored as a value must stay.
func.func @casts(%m: memref<4xf32>, %cell: memref<memref<?xf32>>, %i: index) -> f32 {
  %any = memref.cast %m : memref<4xf32> to memref<?xf32>
  memref.store %any, %cell[] : memref<memref<?xf32>>
  memref.copy %any, %m : memref<?xf32> to memref<4xf32>
  %x = memref.load %any[%i] : memref<?xf32>
  return %x : f32
}

// One cast from 4 to 5 would not verify.
func.func @casts_that_disagree(%m: memref<4xf32>) -> memref<5xf32> {
  %any = memref.cast %m : memref<4xf32> to memref<?xf32>
  %five = memref.cast %any : memref<?xf32> to memref<5xf32>
  return %five : memref<5xf32>
}

func.func @never_read(%x: f32, %old: memref<2xf32>) {
  memref.alloca_scope {
    %m = memref.alloc() : memref<f32>
    memref.store %x, %m[] : memref<f32>
    memref.dealloc %m : memref<f32>
  }
  %new = memref.realloc %old : memref<2xf32> to memref<4xf32>
  memref.dealloc %new : memref<4xf32>
  return
}

func.func @idle_views(%m: memref<2x6xf32>) -> memref<2x6xf32> {
  %0 = memref.subview %m[0, 0] [2, 6] [1, 1] : memref<2x6xf32> to memref<2x6xf32>
  %1 = memref.transpose %0 (i, j) -> (j, i) : memref<2x6xf32> to memref<6x2xf32, strided<[1, 6]>>
  %2 = memref.transpose %1 (i, j) -> (j, i) : memref<6x2xf32, strided<[1, 6]>> to memref<2x6xf32>
  %3 = memref.collapse_shape %2 [[0, 1]] : memref<2x6xf32> into memref<12xf32>
  %4 = memref.expand_shape %3 [[0, 1]] output_shape [2, 6] : memref<12xf32> into memref<2x6xf32>
  %5 = memref.reinterpret_cast %4 to offset: [0], sizes: [2, 6], strides: [6, 1] : memref<2x6xf32> to memref<2x6xf32>
  return %5 : memref<2x6xf32>
}

// Each has the type of its source, and other elements.
func.func @views_that_matter(%bytes: memref<?xi8>, %m: memref<2xf32, strided<[?]>>, %n: index)
    -> (memref<?xi8>, memref<2xf32, strided<[?]>>) {
  %0 = memref.view %bytes[%n][%n] : memref<?xi8> to memref<?xi8>
  %1 = memref.reinterpret_cast %m to offset: [0], sizes: [2], strides: [%n]
      : memref<2xf32, strided<[?]>> to memref<2xf32, strided<[?]>>
  return %0, %1 : memref<?xi8>, memref<2xf32, strided<[?]>>
}

func.func @constant_subview(%m: memref<4x8xf32>) -> memref<?xf32, strided<[1], offset: ?>> {
  %c2 = arith.constant 2 : index
  %row = memref.subview %m[%c2, 0] [1, %c2] [1, 1] : memref<4x8xf32> to memref<?xf32, strided<[1], offset: ?>>
  return %row : memref<?xf32, strided<[1], offset: ?>>
}

func.func @regrouped(%m: memref<?xf32>, %n: index) -> memref<2x?xf32> {
  %0 = memref.expand_shape %m [[0, 1, 2]] output_shape [2, %n, 3] : memref<?xf32> into memref<2x?x3xf32>
  %1 = memref.collapse_shape %0 [[0], [1, 2]] : memref<2x?x3xf32> into memref<2x?xf32>
  return %1 : memref<2x?xf32>
}
