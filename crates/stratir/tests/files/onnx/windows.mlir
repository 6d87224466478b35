// RUN: run
// The operands are arguments, so that nothing is folded.

func.func @f(%x: tensor<1x2x5xf32>)
    -> (tensor<1x2x4xf32>, tensor<1x1x3xf32>, tensor<1x2x3xf32>, tensor<1x2x3xi64>, tensor<1x2x3xf32>, tensor<1x2x3xf32>, tensor<1x2x5xf32>) {
  %w = onnx.Constant dense<[[[1.0, 10.0]], [[100.0, -1.0]]]> : tensor<2x1x2xf32>
  %mix = onnx.Constant dense<[[[1.0, 1.0], [10.0, 10.0]]]> : tensor<1x2x2xf32>
  %b = onnx.Constant dense<[1.0, 4.0]> : tensor<2xf32>
  %grouped = "onnx.Conv"(%x, %w, %b) <{dilations = array<i64: 2>, group = 2, pads = array<i64: 1, 0>}>
    : (tensor<1x2x5xf32>, tensor<2x1x2xf32>, tensor<2xf32>) -> tensor<1x2x4xf32>
  %same = "onnx.Conv"(%x, %mix) <{auto_pad = "SAME_LOWER", strides = array<i64: 2>}>
    : (tensor<1x2x5xf32>, tensor<1x2x2xf32>) -> tensor<1x1x3xf32>
  %max, %at = "onnx.MaxPool"(%x) <{ceil_mode = 1, kernel_shape = array<i64: 2>, strides = array<i64: 2>}>
    : (tensor<1x2x5xf32>) -> (tensor<1x2x3xf32>, tensor<1x2x3xi64>)
  %mean = "onnx.AveragePool"(%x) <{kernel_shape = array<i64: 2>, pads = array<i64: 1, 0>, strides = array<i64: 2>}>
    : (tensor<1x2x5xf32>) -> tensor<1x2x3xf32>
  // The last window juts out past the padding, and that part is not counted.
  %diluted = "onnx.AveragePool"(%x) <{ceil_mode = 1, count_include_pad = 1, kernel_shape = array<i64: 3>, pads = array<i64: 1, 0>, strides = array<i64: 2>}>
    : (tensor<1x2x5xf32>) -> tensor<1x2x3xf32>
  %normal = "onnx.BatchNormalization"(%x, %b, %b, %b, %b) <{epsilon = 0.0 : f32}>
    : (tensor<1x2x5xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) -> tensor<1x2x5xf32>
  return %grouped, %same, %max, %at, %mean, %diluted, %normal
    : tensor<1x2x4xf32>, tensor<1x1x3xf32>, tensor<1x2x3xf32>, tensor<1x2x3xi64>, tensor<1x2x3xf32>, tensor<1x2x3xf32>, tensor<1x2x5xf32>
}

func.func @main() -> (tensor<1x2x4xf32>, tensor<1x1x3xf32>, tensor<1x2x3xf32>, tensor<1x2x3xi64>, tensor<1x2x3xf32>, tensor<1x2x3xf32>, tensor<1x2x5xf32>) {
  %x = arith.constant dense<[[[1.0, 2.0, 3.0, 6.0, 5.0], [-4.0, -2.0, -1.0, -1.0, -7.0]]]> : tensor<1x2x5xf32>
  %r:7 = call @f(%x) : (tensor<1x2x5xf32>)
    -> (tensor<1x2x4xf32>, tensor<1x1x3xf32>, tensor<1x2x3xf32>, tensor<1x2x3xi64>, tensor<1x2x3xf32>, tensor<1x2x3xf32>, tensor<1x2x5xf32>)
  return %r#0, %r#1, %r#2, %r#3, %r#4, %r#5, %r#6
    : tensor<1x2x4xf32>, tensor<1x1x3xf32>, tensor<1x2x3xf32>, tensor<1x2x3xi64>, tensor<1x2x3xf32>, tensor<1x2x3xf32>, tensor<1x2x5xf32>
}
