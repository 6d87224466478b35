// RUN: run
// The results are rounded to thousandths, as the back ends may differ in the last place.

!f = tensor<4xf32>
!all = tensor<10x4xf32>

func.func @f(%x: !f) -> tensor<40xf32> {
  %0 = "onnx.Relu"(%x) : (!f) -> !f
  %1 = "onnx.LeakyRelu"(%x) <{alpha = 0.25 : f32}> : (!f) -> !f
  %2 = "onnx.Sigmoid"(%x) : (!f) -> !f
  %3 = "onnx.HardSwish"(%x) : (!f) -> !f
  %4 = "onnx.Gelu"(%x) : (!f) -> !f
  %5 = "onnx.Gelu"(%x) <{approximate = "tanh"}> : (!f) -> !f
  %6 = "onnx.Softplus"(%x) : (!f) -> !f
  %7 = "onnx.Softmax"(%x) : (!f) -> !f
  %8 = "onnx.LogSoftmax"(%x) : (!f) -> !f
  %two = onnx.Constant dense<2.0> : tensor<f32>
  %9 = "onnx.LayerNormalization"(%x, %two, %two) : (!f, tensor<f32>, tensor<f32>) -> !f
  %all = "onnx.Concat"(%0, %1, %2, %3, %4, %5, %6, %7, %8, %9) <{axis = 0}>
    : (!f, !f, !f, !f, !f, !f, !f, !f, !f, !f) -> tensor<40xf32>
  return %all : tensor<40xf32>
}

func.func @main() -> tensor<10x4xi32> {
  %x = arith.constant dense<[-2.0, 0.5, 199.0, 200.0]> : !f
  %list = call @f(%x) : (!f) -> tensor<40xf32>
  %shape = onnx.Constant dense<[10, 4]> : tensor<2xi64>
  %rows = "onnx.Reshape"(%list, %shape) : (tensor<40xf32>, tensor<2xi64>) -> !all
  %thousand = onnx.Constant dense<1000.0> : tensor<1xf32>
  %scaled = "onnx.Mul"(%rows, %thousand) : (!all, tensor<1xf32>) -> !all
  %rounded = "onnx.Round"(%scaled) : (!all) -> !all
  %whole = "onnx.Cast"(%rounded) <{to = 6}> : (!all) -> tensor<10x4xi32>
  return %whole : tensor<10x4xi32>
}
