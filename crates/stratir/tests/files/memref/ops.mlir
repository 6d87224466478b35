// ROUND-TRIP
module {
  memref.global "private" constant @table : memref<2xi32> = dense<[3, 5]> {alignment = 16 : i64}
  memref.global @scratch : memref<4xf32, 1> = uninitialized
  memref.global @elsewhere : memref<f64>
  func.func @allocation(%arg0: index, %arg1: f32) {
    %alloc = memref.alloc(%arg0) {alignment = 32 : i64} : memref<?xf32>
    %alloca = memref.alloca()[%arg0] : memref<2xf32, strided<[?]>>
    %0 = memref.realloc %alloc(%arg0) : memref<?xf32> to memref<?xf32>
    %1 = memref.realloc %0 {alignment = 8 : i64} : memref<?xf32> to memref<3xf32>
    memref.dealloc %1 : memref<3xf32>
    %2 = memref.get_global @table : memref<2xi32>
    memref.alloca_scope  {
    }
    %3 = memref.alloca_scope  -> (f32) {
      memref.alloca_scope.return %arg1 : f32
    } {note}
    return
  }
  func.func @access(%arg0: memref<?x4xf32>, %arg1: memref<*xf32>, %arg2: memref<i32>, %arg3: index) {
    %0 = memref.load %arg0[%arg3, %arg3] {nontemporal = true} : memref<?x4xf32>
    memref.store %0, %arg0[%arg3, %arg3] {alignment = 4 : i64} : memref<?x4xf32>
    memref.copy %arg0, %arg1 : memref<?x4xf32> to memref<*xf32>
    %1 = memref.atomic_rmw maxnumf %0, %arg0[%arg3, %arg3] : (f32, memref<?x4xf32>) -> f32
    %2 = memref.generic_atomic_rmw %arg0[%arg3, %arg3] : memref<?x4xf32> {
    ^bb0(%arg4: f32):
      memref.atomic_yield %arg4 : f32
    }
    memref.prefetch %arg0[%arg3, %arg3], write, locality<2>, instr : memref<?x4xf32>
    memref.dma_start %arg0[%arg3, %arg3], %arg0[%arg3, %arg3], %arg3, %arg2[], %arg3, %arg3 : memref<?x4xf32>, memref<?x4xf32>, memref<i32>
    memref.dma_wait %arg2[], %arg3 : memref<i32>
    return
  }
  func.func @views(%arg0: memref<?x4xf32>, %arg1: memref<64xi8>, %arg2: memref<?xi32>, %arg3: index) {
    %assume_align = memref.assume_alignment %arg0, 64 : memref<?x4xf32>
    %0:2 = memref.distinct_objects %arg0, %arg1 : memref<?x4xf32>, memref<64xi8>
    %cast = memref.cast %arg0 : memref<?x4xf32> to memref<*xf32>
    %memspacecast = memref.memory_space_cast %cast : memref<*xf32> to memref<*xf32, 3>
    %dim = memref.dim %arg0, %arg3 : memref<?x4xf32>
    %1 = memref.rank %cast : memref<*xf32>
    %intptr = memref.extract_aligned_pointer_as_index %arg0 : memref<?x4xf32> -> index
    %base_buffer, %offset, %sizes, %strides = memref.extract_strided_metadata %arg1 : memref<64xi8> -> memref<i8>, index, index, index
    %reinterpret_cast = memref.reinterpret_cast %cast to offset: [%arg3], sizes: [2], strides: [3] : memref<*xf32> to memref<2xf32, strided<[3], offset: ?>>
    %subview = memref.subview %arg0[%arg3, 1] [1, 2] [1, 2] : memref<?x4xf32> to memref<2xf32, strided<[2], offset: ?>>
    %expand_shape = memref.expand_shape %arg0 [[0, 1], [2]] output_shape [%arg3, 2, 4] : memref<?x4xf32> into memref<?x2x4xf32>
    %collapse_shape = memref.collapse_shape %arg0 [[0, 1]] : memref<?x4xf32> into memref<?xf32>
    %reshape = memref.reshape %arg0(%arg2) : (memref<?x4xf32>, memref<?xi32>) -> memref<*xf32>
    %transpose = memref.transpose %arg0 (d0, d1) -> (d1, d0) : memref<?x4xf32> to memref<4x?xf32, strided<[1, 4]>>
    %view = memref.view %arg1[%arg3][%arg3] : memref<64xi8> to memref<?xi16>
    return
  }
}
