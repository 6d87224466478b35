// ROUND-TRIP
module {
  func.func @ops(%arg0: tensor<4x?xf32>, %arg1: f32, %arg2: index, %arg3: tensor<3x1xi32>, %arg4: tensor<1xindex>) {
    %0 = tensor.empty(%arg2) : tensor<?x2xf32>
    %splat = tensor.splat %arg1[%arg2] : tensor<?xf32>
    %from_elements = tensor.from_elements %arg1, %arg1 : tensor<2x1xf32>
    %generated = tensor.generate %arg2 {
    ^bb0(%arg5: index):
      tensor.yield %arg5 : index
    } : tensor<?xindex>
    %extracted = tensor.extract %arg0[%arg2, %arg2] : tensor<4x?xf32>
    %inserted = tensor.insert %arg1 into %arg0[%arg2, %arg2] : tensor<4x?xf32>
    %gather = tensor.gather %arg0[%arg3] gather_dims([0]) : (tensor<4x?xf32>, tensor<3x1xi32>) -> tensor<3x?xf32>
    %scatter = tensor.scatter %gather into %arg0[%arg3] scatter_dims([0]) unique : (tensor<3x?xf32>, tensor<4x?xf32>, tensor<3x1xi32>) -> tensor<4x?xf32>
    %dim = tensor.dim %arg0, %arg2 : tensor<4x?xf32>
    %cast = tensor.cast %arg0 : tensor<4x?xf32> to tensor<*xf32>
    %rank = tensor.rank %cast : tensor<*xf32>
    %1 = tensor.bitcast %arg0 : tensor<4x?xf32> to tensor<4x?xui32>
    %expanded = tensor.expand_shape %arg0 [[0, 1], [2]] output_shape [2, 2, %arg2] : tensor<4x?xf32> into tensor<2x2x?xf32>
    %collapsed = tensor.collapse_shape %arg0 [[0, 1]] : tensor<4x?xf32> into tensor<?xf32>
    %reshape = tensor.reshape %arg0(%arg4) : (tensor<4x?xf32>, tensor<1xindex>) -> tensor<?xf32>
    %extracted_slice = tensor.extract_slice %arg0[%arg2, 0] [1, 8] [1, 2] : tensor<4x?xf32> to tensor<8xf32>
    %inserted_slice = tensor.insert_slice %extracted_slice into %arg0[0, %arg2] [1, 8] [1, 1] : tensor<8xf32> into tensor<4x?xf32>
    %padded = tensor.pad %arg0 nofold low[1, %arg2] high[2, 0] {
    ^bb0(%arg5: index, %arg6: index):
      tensor.yield %arg1 : f32
    } : tensor<4x?xf32> to tensor<7x?xf32>
    %concat = tensor.concat dim(0) %arg0, %padded : (tensor<4x?xf32>, tensor<7x?xf32>) -> tensor<11x?xf32>
    %2 = scf.forall (%arg5) in (4) shared_outs(%arg6 = %arg0) -> (tensor<4x?xf32>) {
      scf.forall.in_parallel {
        tensor.parallel_insert_slice %extracted_slice into %arg6[%arg5, 0] [1, 8] [1, 1] : tensor<8xf32> into tensor<4x?xf32>
      }
    }
    return
  }
  func.func @layout(%arg0: tensor<4xf32> {bufferization.buffer_layout = affine_map<(d0) -> (d0 + 1)>}) {
    return
  }
}
