// RUN: opt --expand-strided-metadata --finalize-memref-to-llvm --lower-affine --cse
// RUN: opt --fold-memref-alias-ops

// Either dimension of size 1 could be the one that goes. No pointer is taken back out of the base's descriptor.
func.func @ambiguous(%m: memref<?x?xf32>, %i: index, %j: index) -> f32 {
  %v = memref.subview %m[%i, 0] [1, 1] [%i, %i] : memref<?x?xf32> to memref<1xf32, strided<[?], offset: ?>>
  %x = memref.load %v[%j] : memref<1xf32, strided<[?], offset: ?>>
  return %x : f32
}
