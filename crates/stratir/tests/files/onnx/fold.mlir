// RUN: opt --onnx-infer-shapes

// The target of a reshape, computed as exporters do it: [batch, -1, 2].
func.func @computed_shape(%x: tensor<3x4x6xf32>) -> tensor<*xf32> {
  %zero = onnx.Constant dense<0> : tensor<i64>
  %axes = onnx.Constant dense<0> : tensor<1xi64>
  %rest = onnx.Constant dense<[-1, 2]> : tensor<2xi64>
  %shape = "onnx.Shape"(%x) : (tensor<3x4x6xf32>) -> tensor<*xi64>
  %batch = "onnx.Gather"(%shape, %zero) : (tensor<*xi64>, tensor<i64>) -> tensor<*xi64>
  %first = "onnx.Unsqueeze"(%batch, %axes) : (tensor<*xi64>, tensor<1xi64>) -> tensor<*xi64>
  %target = "onnx.Concat"(%first, %rest) <{axis = 0}> : (tensor<*xi64>, tensor<2xi64>) -> tensor<*xi64>
  %y = "onnx.Reshape"(%x, %target) : (tensor<3x4x6xf32>, tensor<*xi64>) -> tensor<*xf32>
  return %y : tensor<*xf32>
}

func.func @moves() -> (tensor<*xui8>, tensor<*xui8>, tensor<*xui8>, tensor<*xui8>, tensor<*xui8>) {
  %t = onnx.Constant dense<[[1, 2, 3], [4, 5, 250]]> : tensor<2x3xui8>
  %pads = onnx.Constant dense<[1, 0, 0, 1]> : tensor<4xi64>
  %sizes = onnx.Constant dense<[1, 0, 2]> : tensor<3xi64>
  %turned = "onnx.Transpose"(%t) : (tensor<2x3xui8>) -> tensor<*xui8>
  %padded = "onnx.Pad"(%t, %pads) <{operandSegmentSizes = array<i32: 1, 1, 0, 0>}>
      : (tensor<2x3xui8>, tensor<4xi64>) -> tensor<*xui8>
  %parts:3 = "onnx.Split"(%t, %sizes) <{axis = 1}>
      : (tensor<2x3xui8>, tensor<3xi64>) -> (tensor<*xui8>, tensor<*xui8>, tensor<*xui8>)
  %rotated = "onnx.Concat"(%parts#2, %parts#1, %parts#0) <{axis = 1}>
      : (tensor<*xui8>, tensor<*xui8>, tensor<*xui8>) -> tensor<*xui8>
  %upper = "onnx.Trilu"(%t) : (tensor<2x3xui8>) -> tensor<*xui8>
  return %turned, %padded, %parts#1, %rotated, %upper
      : tensor<*xui8>, tensor<*xui8>, tensor<*xui8>, tensor<*xui8>, tensor<*xui8>
}

// Only the elements that are wanted are read.
func.func @from_a_large_constant() -> tensor<*xf32> {
  %table = onnx.Constant dense<1.5> : tensor<1000000000x2xf32>
  %rows = onnx.Constant dense<[7, -1]> : tensor<2xi64>
  %picked = "onnx.Gather"(%table, %rows) : (tensor<1000000000x2xf32>, tensor<2xi64>) -> tensor<*xf32>
  return %picked : tensor<*xf32>
}

func.func @arithmetic() -> (tensor<*xf32>, tensor<*xf32>, tensor<*xi64>) {
  %t = onnx.Constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %n = onnx.Constant dense<[-7, 7]> : tensor<2xi64>
  %two = onnx.Constant dense<2> : tensor<i64>
  %square = "onnx.MatMul"(%t, %t) : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<*xf32>
  %mean = "onnx.ReduceMean"(%square) : (tensor<*xf32>) -> tensor<*xf32>
  %halves = "onnx.Div"(%n, %two) : (tensor<2xi64>, tensor<i64>) -> tensor<*xi64>
  return %square, %mean, %halves : tensor<*xf32>, tensor<*xf32>, tensor<*xi64>
}

func.func @too_much_work() -> tensor<*xf32> {
  %t = onnx.Constant dense<1.0> : tensor<1000000xf32>
  %sum = "onnx.ReduceSum"(%t) : (tensor<1000000xf32>) -> tensor<*xf32>
  return %sum : tensor<*xf32>
}
