// RUN: opt --one-shot-bufferize=bufferize-function-boundaries --canonicalize

func.func @moved(%t: tensor<4x3xi32>, %rows: tensor<2x1xindex>, %into: tensor<4x3xf32>) -> tensor<4x3xf32> {
  %picked = tensor.gather %t[%rows] gather_dims([0]) : (tensor<4x3xi32>, tensor<2x1xindex>) -> tensor<2x3xi32>
  %floats = tensor.bitcast %picked : tensor<2x3xi32> to tensor<2x3xf32>
  %r = tensor.scatter %floats into %into[%rows] scatter_dims([0]) unique
      : (tensor<2x3xf32>, tensor<4x3xf32>, tensor<2x1xindex>) -> tensor<4x3xf32>
  return %r : tensor<4x3xf32>
}
