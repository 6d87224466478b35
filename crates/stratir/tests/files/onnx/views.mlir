// RUN: opt --convert-onnx-to-linalg --cse

func.func @f(%x: tensor<2x3x4xf32>, %one: tensor<1x1xui8>)
    -> (tensor<2x6x2xf32>, tensor<6x4xf32>, tensor<ui8>, tensor<1x1xui8>, tensor<2x3x4xf32>, tensor<2x3x4xi1>, tensor<3xi64>, tensor<2x2xf32>) {
  %c0_m1_2 = onnx.Constant dense<[0, -1, 2]> : tensor<3xi64>
  %heads = "onnx.Reshape"(%x, %c0_m1_2) : (tensor<2x3x4xf32>, tensor<3xi64>) -> tensor<2x6x2xf32>
  %matrix = "onnx.Flatten"(%x) <{axis = -1}> : (tensor<2x3x4xf32>) -> tensor<6x4xf32>
  %scalar = "onnx.Squeeze"(%one) : (tensor<1x1xui8>) -> tensor<ui8>
  %moved = "onnx.Transpose"(%one) : (tensor<1x1xui8>) -> tensor<1x1xui8>
  %same, %mask = "onnx.Dropout"(%x) <{operandSegmentSizes = array<i32: 1, 0, 0>}>
    : (tensor<2x3x4xf32>) -> (tensor<2x3x4xf32>, tensor<2x3x4xi1>)
  %s7 = onnx.Constant dense<7> : tensor<i64>
  %s0 = onnx.Constant dense<0> : tensor<i64>
  %sm3 = onnx.Constant dense<-3> : tensor<i64>
  %range = "onnx.Range"(%s7, %s0, %sm3) : (tensor<i64>, tensor<i64>, tensor<i64>) -> tensor<3xi64>
  %c2_2 = onnx.Constant dense<[2, 2]> : tensor<2xi64>
  %zeros = "onnx.ConstantOfShape"(%c2_2) : (tensor<2xi64>) -> tensor<2x2xf32>
  return %heads, %matrix, %scalar, %moved, %same, %mask, %range, %zeros
    : tensor<2x6x2xf32>, tensor<6x4xf32>, tensor<ui8>, tensor<1x1xui8>, tensor<2x3x4xf32>, tensor<2x3x4xi1>, tensor<3xi64>, tensor<2x2xf32>
}
