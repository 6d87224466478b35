// RUN: run
// The operands are arguments, so that nothing is folded.

func.func @f(%m: tensor<2x3xf32>, %v: tensor<3xf32>, %stack: tensor<2x1x2xf32>, %none: tensor<2x0xf32>)
    -> (tensor<f32>, tensor<2xf32>, tensor<2x1x3xf32>, tensor<3x3xf32>, tensor<2x2xf32>, tensor<2x2xf32>) {
  %dot = "onnx.MatMul"(%v, %v) : (tensor<3xf32>, tensor<3xf32>) -> tensor<f32>
  %column = "onnx.MatMul"(%m, %v) : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2xf32>
  %batch = "onnx.MatMul"(%stack, %m) : (tensor<2x1x2xf32>, tensor<2x3xf32>) -> tensor<2x1x3xf32>
  %biased = "onnx.Gemm"(%m, %m, %v) <{transA = 1}>
    : (tensor<2x3xf32>, tensor<2x3xf32>, tensor<3xf32>) -> tensor<3x3xf32>
  %scaled = "onnx.Gemm"(%m, %m, %column) <{alpha = 0.5 : f32, beta = 2.0 : f32, transB = 1}>
    : (tensor<2x3xf32>, tensor<2x3xf32>, tensor<2xf32>) -> tensor<2x2xf32>
  %bias = "onnx.Gemm"(%none, %none, %column) <{transB = 1}>
    : (tensor<2x0xf32>, tensor<2x0xf32>, tensor<2xf32>) -> tensor<2x2xf32>
  return %dot, %column, %batch, %biased, %scaled, %bias
    : tensor<f32>, tensor<2xf32>, tensor<2x1x3xf32>, tensor<3x3xf32>, tensor<2x2xf32>, tensor<2x2xf32>
}

func.func @main() -> (tensor<f32>, tensor<2xf32>, tensor<2x1x3xf32>, tensor<3x3xf32>, tensor<2x2xf32>, tensor<2x2xf32>) {
  %m = arith.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : tensor<2x3xf32>
  %v = arith.constant dense<[1.0, 0.0, -2.0]> : tensor<3xf32>
  %stack = arith.constant dense<[[[1.0, 1.0]], [[0.0, -1.0]]]> : tensor<2x1x2xf32>
  %none = arith.constant dense<> : tensor<2x0xf32>
  %r:6 = call @f(%m, %v, %stack, %none) : (tensor<2x3xf32>, tensor<3xf32>, tensor<2x1x2xf32>, tensor<2x0xf32>)
    -> (tensor<f32>, tensor<2xf32>, tensor<2x1x3xf32>, tensor<3x3xf32>, tensor<2x2xf32>, tensor<2x2xf32>)
  return %r#0, %r#1, %r#2, %r#3, %r#4, %r#5
    : tensor<f32>, tensor<2xf32>, tensor<2x1x3xf32>, tensor<3x3xf32>, tensor<2x2xf32>, tensor<2x2xf32>
}
