// RUN: opt --onnx-infer-shapes

func.func @f(%x: tensor<?x3x4xf32>, %open: tensor<2xi64>)
    -> (tensor<*xf32>, tensor<*xf32>, tensor<*xi64>, tensor<*xf32>, tensor<*xf32>, tensor<*xf32>, tensor<*xf32>, tensor<*xf32>) {
  %c0_m1 = onnx.Constant dense<[0, -1]> : tensor<2xi64>
  %copied = "onnx.Reshape"(%x, %c0_m1) : (tensor<?x3x4xf32>, tensor<2xi64>) -> tensor<*xf32>
  %ranked = "onnx.Reshape"(%x, %open) : (tensor<?x3x4xf32>, tensor<2xi64>) -> tensor<*xf32>
  %tail = "onnx.Shape"(%x) <{start = -2}> : (tensor<?x3x4xf32>) -> tensor<*xi64>
  %cm1_0 = onnx.Constant dense<[-1, 0]> : tensor<2xi64>
  %wider = "onnx.Unsqueeze"(%x, %cm1_0) : (tensor<?x3x4xf32>, tensor<2xi64>) -> tensor<*xf32>
  %unknown = "onnx.Squeeze"(%x) : (tensor<?x3x4xf32>) -> tensor<*xf32>
  %c0_2 = onnx.Constant dense<[0, 2]> : tensor<2xi64>
  %cut = "onnx.Slice"(%x, %open, %open, %c0_2) <{operandSegmentSizes = array<i32: 1, 1, 1, 1, 0>}>
    : (tensor<?x3x4xf32>, tensor<2xi64>, tensor<2xi64>, tensor<2xi64>) -> tensor<*xf32>
  %c1_1_1_0_0_m2 = onnx.Constant dense<[1, 1, 1, 0, 0, -2]> : tensor<6xi64>
  %padded = "onnx.Pad"(%x, %c1_1_1_0_0_m2) <{operandSegmentSizes = array<i32: 1, 1, 0, 0>}>
    : (tensor<?x3x4xf32>, tensor<6xi64>) -> tensor<*xf32>
  %joined = "onnx.Concat"(%x, %x) <{axis = 1}> : (tensor<?x3x4xf32>, tensor<?x3x4xf32>) -> tensor<*xf32>
  return %copied, %ranked, %tail, %wider, %unknown, %cut, %padded, %joined
    : tensor<*xf32>, tensor<*xf32>, tensor<*xi64>, tensor<*xf32>, tensor<*xf32>, tensor<*xf32>, tensor<*xf32>, tensor<*xf32>
}
