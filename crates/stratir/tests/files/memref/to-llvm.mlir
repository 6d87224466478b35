// RUN: opt --finalize-memref-to-llvm
// RUN: opt --finalize-memref-to-llvm=use-aligned-alloc
// RUN: opt --finalize-memref-to-llvm=use-generic-functions
// RUN: opt --finalize-memref-to-llvm=index-bitwidth=32

// `free` takes a pointer of the default address space.
func.func @heap(%n: index, %x: f32) {
  %m = memref.alloc(%n) : memref<?xf32, 1>
  memref.store %x, %m[%n] : memref<?xf32, 1>
  memref.dealloc %m : memref<?xf32, 1>
  return
}

// The load and the size see through ops that are lowered before them.
func.func @folded_first(%m: memref<4xf32>, %n: index) -> (f32, index) {
  %c0 = arith.constant 0 : index
  %any = memref.cast %m : memref<4xf32> to memref<?xf32, strided<[?], offset: ?>>
  %x = memref.load %any[%n] : memref<?xf32, strided<[?], offset: ?>>
  %stack = memref.alloca(%n) : memref<?xf32>
  %size = memref.dim %stack, %c0 : memref<?xf32>
  return %x, %size : f32, index
}

// An address that goes down wraps, as an unsigned sum.
func.func @backwards(%m: memref<4xf32, strided<[-1], offset: 3>>, %i: index) -> f32 {
  %x = memref.load %m[%i] : memref<4xf32, strided<[-1], offset: 3>>
  return %x : f32
}
