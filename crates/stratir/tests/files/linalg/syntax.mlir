// ROUND-TRIP
#map = affine_map<(d0, d1, d2) -> (d2, d0)>
#map1 = affine_map<(d0, d1, d2) -> (d2, d1)>
#map2 = affine_map<(d0, d1, d2) -> (d0, d1)>
#map3 = affine_map<(d0, d1, d2) -> (d2)>
#map4 = affine_map<(d0, d1) -> (d1)>
#map5 = affine_map<(d0, d1) -> (d0, d1)>
#map6 = affine_map<(d0) -> (d0)>
module {
  func.func @structured(%arg0: tensor<4x4xf32>, %arg1: memref<4x4xi8>, %arg2: memref<4x4xi32>, %arg3: tensor<4xf32>, %arg4: f32) {
    %0 = linalg.matmul {note} ins(%arg0, %arg0 : tensor<4x4xf32>, tensor<4x4xf32>) outs(%arg0 : tensor<4x4xf32>) -> tensor<4x4xf32>
    linalg.matmul indexing_maps = [#map, #map1, #map2] {cast = #linalg.type_fn<cast_unsigned>} ins(%arg1, %arg1 : memref<4x4xi8>, memref<4x4xi8>) outs(%arg2 : memref<4x4xi32>)
    %1 = linalg.contract indexing_maps = [#map3, #map1, #map2] ins(%arg3, %arg0 : tensor<4xf32>, tensor<4x4xf32>) outs(%arg0 : tensor<4x4xf32>) -> tensor<4x4xf32>
    %2 = linalg.elementwise kind=#linalg.elementwise_kind<exp> indexing_maps = [#map4, #map5] ins(%arg3 : tensor<4xf32>) outs(%arg0 : tensor<4x4xf32>) -> tensor<4x4xf32>
    %mapped = linalg.map { arith.addf {fastmath = #arith.fastmath<fast>} } ins(%arg0, %arg0 : tensor<4x4xf32>, tensor<4x4xf32>) outs(%arg0 : tensor<4x4xf32>)
    %reduced = linalg.reduce { arith.addf } ins(%arg0 : tensor<4x4xf32>) outs(%arg3 : tensor<4xf32>) dimensions = [1]  {note}
    %reduced_0 = linalg.reduce ins(%arg0 : tensor<4x4xf32>) outs(%arg3 : tensor<4xf32>) dimensions = [0] 
      (%in: f32, %init: f32) {
        %5 = arith.subf %in, %init : f32
        linalg.yield %5 : f32
      }
    %transposed = linalg.transpose ins(%arg0 : tensor<4x4xf32>) outs(%arg0 : tensor<4x4xf32>) permutation = [1, 0] 
    %broadcasted = linalg.broadcast ins(%arg3 : tensor<4xf32>) outs(%arg0 : tensor<4x4xf32>) dimensions = [1] 
    %3:2 = linalg.generic {doc = "swaps", indexing_maps = [#map6, #map6], iterator_types = ["parallel"]} outs(%arg3, %arg3 : tensor<4xf32>, tensor<4xf32>) attrs =  {note} {
    ^bb0(%out: f32, %out_1: f32):
      linalg.yield %out_1, %out : f32, f32
    } -> (tensor<4xf32>, tensor<4xf32>)
    %4 = linalg.fill ins(%arg4 : f32) outs(%arg0 : tensor<4x4xf32>) -> tensor<4x4xf32>
    return
  }
  func.func @windows(%arg0: memref<1x9x1xf32>, %arg1: memref<2x1x1xf32>, %arg2: memref<1x3x1xf32>) {
    linalg.conv_1d_nwc_wcf {dilations = dense<2> : tensor<1xi64>, strides = dense<3> : vector<1xi64>} ins(%arg0, %arg1 : memref<1x9x1xf32>, memref<2x1x1xf32>) outs(%arg2 : memref<1x3x1xf32>)
    return
  }
  func.func @aliases(%arg0: f32 {my.alone = affine_map<(d0) -> (d0 * 2)>, my.shared = #map6}) {
    return
  }
}

