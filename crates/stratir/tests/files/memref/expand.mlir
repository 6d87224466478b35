// RUN: opt --memref-expand --expand-realloc=emit-deallocs=false --expand-strided-metadata

func.func @subview(%m: memref<?x?xf32>, %i: index) -> memref<3xf32, strided<[?], offset: ?>> {
  %0 = memref.subview %m[%i, 5] [3, 1] [2, 1] : memref<?x?xf32> to memref<3xf32, strided<[?], offset: ?>>
  return %0 : memref<3xf32, strided<[?], offset: ?>>
}

func.func @metadata_of_new_buffer(%n: index) -> (index, index, index) {
  %m = memref.alloca(%n) : memref<?x6xf32>
  %v = memref.expand_shape %m [[0], [1, 2]] output_shape [%n, 2, 3] : memref<?x6xf32> into memref<?x2x3xf32>
  %flat = memref.collapse_shape %v [[0, 1], [2]] : memref<?x2x3xf32> into memref<?x3xf32>
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %flat
      : memref<?x3xf32> -> memref<f32>, index, index, index, index, index
  return %offset, %sizes#0, %strides#0 : index, index, index
}

func.func @reshape(%m: memref<?xf32>, %sizes: memref<2xi32>) -> memref<3x?xf32> {
  %0 = memref.reshape %m(%sizes) : (memref<?xf32>, memref<2xi32>) -> memref<3x?xf32>
  return %0 : memref<3x?xf32>
}

func.func @realloc(%m: memref<2xf32>, %n: index) -> memref<?xf32> {
  %0 = memref.realloc %m(%n) {alignment = 64} : memref<2xf32> to memref<?xf32>
  return %0 : memref<?xf32>
}
