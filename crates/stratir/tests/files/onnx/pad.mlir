// RUN: run
// The operands are arguments, so that nothing is folded.

func.func @f(%x: tensor<2x3xi32>, %v: tensor<i32>)
    -> (tensor<3x3xi32>, tensor<2x2xi32>, tensor<3x4xi32>, tensor<2x10xi32>, tensor<2x8xi32>) {
  %c1_m1_0_1 = onnx.Constant dense<[1, -1, 0, 1]> : tensor<4xi64>
  %cropped = "onnx.Pad"(%x, %c1_m1_0_1, %v) <{operandSegmentSizes = array<i32: 1, 1, 1, 0>}>
    : (tensor<2x3xi32>, tensor<4xi64>, tensor<i32>) -> tensor<3x3xi32>
  %cm4_3 = onnx.Constant dense<[-4, 3]> : tensor<2xi64>
  %cm1 = onnx.Constant dense<[-1]> : tensor<1xi64>
  %gone = "onnx.Pad"(%x, %cm4_3, %cm1) <{operandSegmentSizes = array<i32: 1, 1, 0, 1>}>
    : (tensor<2x3xi32>, tensor<2xi64>, tensor<1xi64>) -> tensor<2x2xi32>
  %c0_2_1_m1 = onnx.Constant dense<[0, 2, 1, -1]> : tensor<4xi64>
  %edge = "onnx.Pad"(%x, %c0_2_1_m1) <{mode = "edge", operandSegmentSizes = array<i32: 1, 1, 0, 0>}>
    : (tensor<2x3xi32>, tensor<4xi64>) -> tensor<3x4xi32>
  %c5_2 = onnx.Constant dense<[5, 2]> : tensor<2xi64>
  %c1 = onnx.Constant dense<[1]> : tensor<1xi64>
  %reflect = "onnx.Pad"(%x, %c5_2, %c1) <{mode = "reflect", operandSegmentSizes = array<i32: 1, 1, 0, 1>}>
    : (tensor<2x3xi32>, tensor<2xi64>, tensor<1xi64>) -> tensor<2x10xi32>
  %c4_1 = onnx.Constant dense<[4, 1]> : tensor<2xi64>
  %wrap = "onnx.Pad"(%x, %c4_1, %c1) <{mode = "wrap", operandSegmentSizes = array<i32: 1, 1, 0, 1>}>
    : (tensor<2x3xi32>, tensor<2xi64>, tensor<1xi64>) -> tensor<2x8xi32>
  return %cropped, %gone, %edge, %reflect, %wrap
    : tensor<3x3xi32>, tensor<2x2xi32>, tensor<3x4xi32>, tensor<2x10xi32>, tensor<2x8xi32>
}

func.func @main() -> (tensor<3x3xi32>, tensor<2x2xi32>, tensor<3x4xi32>, tensor<2x10xi32>, tensor<2x8xi32>) {
  %x = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %v = arith.constant dense<9> : tensor<i32>
  %r:5 = call @f(%x, %v) : (tensor<2x3xi32>, tensor<i32>)
    -> (tensor<3x3xi32>, tensor<2x2xi32>, tensor<3x4xi32>, tensor<2x10xi32>, tensor<2x8xi32>)
  return %r#0, %r#1, %r#2, %r#3, %r#4
    : tensor<3x3xi32>, tensor<2x2xi32>, tensor<3x4xi32>, tensor<2x10xi32>, tensor<2x8xi32>
}
