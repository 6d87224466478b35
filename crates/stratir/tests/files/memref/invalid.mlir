// RUN: opt --split-input-file --verify-diagnostics

// expected-error @below {{static shape}}
memref.global @g : memref<?xf32>

// -----

func.func @f(%n: index) {
  // expected-error @below {{needs a size for each of the 0}}
  %0 = memref.alloc(%n) : memref<4xf32>
  return
}

// -----

func.func @f() {
  // expected-error @below {{1 symbols}}
  %0 = memref.alloca() : memref<4xf32, strided<[?]>>
  return
}

// -----

func.func @f() {
  // expected-error @below {{a power of two, not 12}}
  %0 = memref.alloc() {alignment = 12} : memref<4xf32>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below {{gives (i32), but its region returns (f32)}}
  %0 = memref.alloca_scope -> i32 { memref.alloca_scope.return %x : f32 }
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @below {{one element type}}
  %0 = memref.realloc %m : memref<4xf32> to memref<8xf64>
  return
}

// -----

func.func @f() {
  // expected-error @below {{needs a `memref.global`}}
  %0 = memref.get_global @f : memref<4xf32>
  return
}

// -----

func.func @f(%m: memref<4x4xf32>, %i: index) {
  // expected-error @below {{needs 2 indices}}
  %0 = memref.load %m[%i] : memref<4x4xf32>
  return
}

// -----

func.func @f(%m: memref<i32>, %x: i32) {
  // expected-error @below {{needs a float}}
  %0 = memref.atomic_rmw addf %x, %m[] : (i32, memref<i32>) -> i32
  return
}

// -----

func.func @f(%m: memref<i32>) {
  // expected-error @below {{from 0 to 3}}
  memref.prefetch %m[], read, locality<4>, data : memref<i32>
  return
}

// -----

func.func @f(%m: memref<i32>, %i: index) {
  // expected-error @below {{a stride and a count}}
  memref.dma_start %m[], %m[], %i, %m[], %i : memref<i32>, memref<i32>, memref<i32>
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @below {{the layouts differ}}
  %0 = memref.cast %m : memref<4xf32> to memref<4xf32, strided<[2]>>
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @below {{only the memory space}}
  %0 = memref.memory_space_cast %m : memref<4xf32> to memref<?xf32, 1>
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @below {{has the offset 0}}
  %0 = memref.reinterpret_cast %m to offset: [1], sizes: [2], strides: [1] : memref<4xf32> to memref<2xf32>
  return
}

// -----

func.func @f(%m: memref<4x4xf32>) {
  // expected-error @below {{must give `memref<4x1xf32, strided<[4, 1], offset: 1>>`, or that without}}
  %0 = memref.subview %m[0, 1] [4, 1] [1, 1] : memref<4x4xf32> to memref<4xf32>
  return
}

// -----

func.func @f(%m: memref<6xf32>) {
  // expected-error @below {{reaches index 7 of dimension 0}}
  %0 = memref.subview %m[1] [3] [3] : memref<6xf32> to memref<3xf32, strided<[3], offset: 1>>
  return
}

// -----

func.func @f(%m: memref<6xf32>) {
  // expected-error @below {{its group makes 8}}
  %0 = memref.expand_shape %m [[0, 1]] output_shape [2, 4] : memref<6xf32> into memref<2x4xf32>
  return
}

// -----

func.func @f(%m: memref<2x3xf32>) {
  // expected-error @below {{in order}}
  %0 = memref.collapse_shape %m [[1, 0]] : memref<2x3xf32> into memref<6xf32>
  return
}

// -----

func.func @f(%m: memref<2x3xf32, strided<[4, 1]>>) {
  // expected-error @below {{not evenly spaced}}
  %0 = memref.collapse_shape %m [[0, 1]] : memref<2x3xf32, strided<[4, 1]>> into memref<6xf32>
  return
}

// -----

func.func @f(%m: memref<6xf32>, %s: memref<3xi32>) {
  // expected-error @below {{exactly 2 sizes}}
  %0 = memref.reshape %m(%s) : (memref<6xf32>, memref<3xi32>) -> memref<?x?xf32>
  return
}

// -----

func.func @f(%m: memref<2x3xf32>) {
  // expected-error @below {{strided<[1, 3]>}}
  %0 = memref.transpose %m (i, j) -> (j, i) : memref<2x3xf32> to memref<3x2xf32>
  return
}

// -----

func.func @f(%m: memref<8xi8>, %i: index) {
  // expected-error @below {{one memory space}}
  %0 = memref.view %m[%i][] : memref<8xi8> to memref<2xf32, 1>
  return
}
