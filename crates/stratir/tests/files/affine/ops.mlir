// ROUND-TRIP
#map = affine_map<(d0)[s0] -> (d0 floordiv 8 + s0)>
#map1 = affine_map<(d0) -> (32, d0)>
#map2 = affine_map<()[s0] -> (0, s0 - 1)>
#map3 = affine_map<(d0) -> (0, d0)>
#map4 = affine_map<(d0)[s0] -> (d0 + s0)>
#set = affine_set<(d0, d1) : (d0 - d1 == 0)>
#set1 = affine_set<(d0)[s0] : (-d0 + s0 >= 0)>
module {
  func.func @maps(%arg0: index) -> (index, index, index) {
    %0 = affine.apply #map(%arg0)[%arg0] {note}
    %1 = affine.min #map1(%0)
    %2 = affine.max #map2()[%1]
    %3:3 = affine.delinearize_index %0 into (%arg0, 4) : index, index, index
    %4 = affine.linearize_index disjoint [%3#0, %3#1] by (2, %arg0) : index
    %5 = affine.linearize_index [%3#2, %2] by (8) {note} : index
    return %2, %4, %5 : index, index, index
  }
  func.func @control(%arg0: index, %arg1: f32) -> (f32, f32) {
    affine.for %arg2 = -4 to %arg0 step 2 {
      affine.for %arg3 = max #map3(%arg2) to #map4(%arg2)[%arg0] {
        affine.if #set(%arg2, %arg3) {
        } else {
        }
      } {note}
      affine.parallel (%arg3, %arg4) = (max(0, %arg2), 1) to (min(symbol(%arg0), %arg2 + 8), symbol(%arg0) * 2) step (2, 1) {
      }
    }
    %0 = affine.for %arg2 = 0 to 8 iter_args(%arg3 = %arg1) -> (f32) {
      %2 = affine.if #set1(%arg2)[%arg0] -> f32 {
        affine.yield %arg3 : f32
      } else {
        affine.yield %arg1 : f32
      }
      affine.yield %2 : f32
    }
    %1 = affine.parallel (%arg2) = (0) to (8) reduce ("mulf") -> (f32) {
      affine.yield %arg1 : f32
    }
    affine.parallel () = () to () {
    }
    return %0, %1 : f32, f32
  }
  func.func @memory(%arg0: memref<?x?xf32>, %arg1: memref<64xf32, 1>, %arg2: memref<i32>, %arg3: index) {
    affine.for %arg4 = 0 to 8 {
      %0 = affine.load %arg0[%arg4 * symbol(%arg3), -%arg4 + 7] : memref<?x?xf32>
      affine.store %0, %arg1[%arg4 mod 4] {note} : memref<64xf32, 1>
      %1 = affine.vector_load %arg0[%arg4 ceildiv 2, 0] : memref<?x?xf32>, vector<4xf32>
      affine.vector_store %1, %arg1[%arg4 * 4] : memref<64xf32, 1>, vector<4xf32>
      affine.prefetch %arg0[%arg4 + 1, 0], read, locality<3>, data : memref<?x?xf32>
      affine.prefetch %arg1[0], write, locality<0>, instr : memref<64xf32, 1>
      affine.dma_start %arg0[%arg4, 0], %arg1[0], %arg2[], %arg3 : memref<?x?xf32>, memref<64xf32, 1>, memref<i32>
      affine.dma_start %arg1[%arg4], %arg0[0, symbol(%arg3)], %arg2[], %arg3, %arg3, %arg4 : memref<64xf32, 1>, memref<?x?xf32>, memref<i32>
      affine.dma_wait %arg2[], %arg3 : memref<i32>
    }
    return
  }
  func.func @symbols(%arg0: memref<?xf32>, %arg1: index) {
    affine.for %arg2 = 0 to 8 {
      %c0 = arith.constant 0 : index
      %0 = arith.muli %arg1, %arg1 : index
      %dim = memref.dim %arg0, %c0 : memref<?xf32>
      %alloc = memref.alloc(%0, %arg2) : memref<?x?xf32>
      %dim_0 = memref.dim %alloc, %c0 : memref<?x?xf32>
      %1:2 = affine.delinearize_index %arg2 into (4) : index, index
      %2 = affine.load %arg0[%1#1 + symbol(%0) + symbol(%dim) + symbol(%dim_0)] : memref<?xf32>
    }
    return
  }
}
