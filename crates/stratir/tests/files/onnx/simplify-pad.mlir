// RUN: opt --onnx-simplify

func.func @idle(%x: tensor<1x1x4xf32>)
    -> (tensor<1x1x4xf32>) {
  %pads = onnx.Constant dense<0> : tensor<6xi64>
  %p = "onnx.Pad"(%x, %pads) <{mode = "reflect", operandSegmentSizes = array<i32: 1, 1, 0, 0>}>
    : (tensor<1x1x4xf32>, tensor<6xi64>) -> tensor<1x1x4xf32>
  %y = "onnx.Identity"(%p) : (tensor<1x1x4xf32>) -> tensor<1x1x4xf32>
  return %y
    : tensor<1x1x4xf32>
}

func.func @added_to_own_pads_and_kept_for_pool(%x: tensor<1x1x4xf32>, %w: tensor<1x1x1xf32>)
    -> (tensor<1x1x37xf32>, tensor<1x1x7xf32>) {
  %pads = onnx.Constant dense<[0, 0, 1, 0, 0, 2]> : tensor<6xi64>
  %p = "onnx.Pad"(%x, %pads) <{operandSegmentSizes = array<i32: 1, 1, 0, 0>}>
    : (tensor<1x1x4xf32>, tensor<6xi64>) -> tensor<1x1x7xf32>
  %y = "onnx.Conv"(%p, %w) <{pads = array<i64: 10, 20>}> : (tensor<1x1x7xf32>, tensor<1x1x1xf32>) -> tensor<1x1x37xf32>
  %z = "onnx.MaxPool"(%p) <{kernel_shape = array<i64: 1>}> : (tensor<1x1x7xf32>) -> tensor<1x1x7xf32>
  return %y, %z
    : tensor<1x1x37xf32>, tensor<1x1x7xf32>
}

func.func @axes_and_valid(%x: tensor<1x1x4xf32>, %w: tensor<1x1x1xf32>)
    -> (tensor<1x1x7xf32>) {
  %pads = onnx.Constant dense<[1, 2]> : tensor<2xi64>
  %zero = onnx.Constant dense<0.0> : tensor<f32>
  %axes = onnx.Constant dense<-1> : tensor<1xi64>
  %p = "onnx.Pad"(%x, %pads, %zero, %axes) <{mode = "constant", operandSegmentSizes = array<i32: 1, 1, 1, 1>}>
    : (tensor<1x1x4xf32>, tensor<2xi64>, tensor<f32>, tensor<1xi64>) -> tensor<1x1x7xf32>
  %y = "onnx.Conv"(%p, %w) <{auto_pad = "VALID"}> : (tensor<1x1x7xf32>, tensor<1x1x1xf32>) -> tensor<1x1x7xf32>
  return %y
    : tensor<1x1x7xf32>
}

func.func @not_another_mode(%x: tensor<1x1x4xf32>, %w: tensor<1x1x1xf32>)
    -> (tensor<1x1x7xf32>) {
  %pads = onnx.Constant dense<[0, 0, 1, 0, 0, 2]> : tensor<6xi64>
  %p = "onnx.Pad"(%x, %pads) <{mode = "edge", operandSegmentSizes = array<i32: 1, 1, 0, 0>}>
    : (tensor<1x1x4xf32>, tensor<6xi64>) -> tensor<1x1x7xf32>
  %y = "onnx.Conv"(%p, %w) : (tensor<1x1x7xf32>, tensor<1x1x1xf32>) -> tensor<1x1x7xf32>
  return %y
    : tensor<1x1x7xf32>
}

func.func @not_another_value(%x: tensor<1x1x4xf32>, %w: tensor<1x1x1xf32>)
    -> (tensor<1x1x7xf32>) {
  %pads = onnx.Constant dense<[0, 0, 1, 0, 0, 2]> : tensor<6xi64>
  %one = onnx.Constant dense<1.0> : tensor<f32>
  %p = "onnx.Pad"(%x, %pads, %one) <{operandSegmentSizes = array<i32: 1, 1, 1, 0>}>
    : (tensor<1x1x4xf32>, tensor<6xi64>, tensor<f32>) -> tensor<1x1x7xf32>
  %y = "onnx.Conv"(%p, %w) : (tensor<1x1x7xf32>, tensor<1x1x1xf32>) -> tensor<1x1x7xf32>
  return %y
    : tensor<1x1x7xf32>
}

func.func @not_an_unknown_value(%x: tensor<1x1x4xf32>, %w: tensor<1x1x1xf32>, %value: tensor<f32>)
    -> (tensor<1x1x7xf32>) {
  %pads = onnx.Constant dense<[0, 0, 1, 0, 0, 2]> : tensor<6xi64>
  %p = "onnx.Pad"(%x, %pads, %value) <{operandSegmentSizes = array<i32: 1, 1, 1, 0>}>
    : (tensor<1x1x4xf32>, tensor<6xi64>, tensor<f32>) -> tensor<1x1x7xf32>
  %y = "onnx.Conv"(%p, %w) : (tensor<1x1x7xf32>, tensor<1x1x1xf32>) -> tensor<1x1x7xf32>
  return %y
    : tensor<1x1x7xf32>
}

func.func @not_another_axis(%x: tensor<1x1x4xf32>, %w: tensor<1x1x1xf32>)
    -> (tensor<4x1x4xf32>) {
  %pads = onnx.Constant dense<[1, 2]> : tensor<2xi64>
  %axes = onnx.Constant dense<0> : tensor<1xi64>
  %p = "onnx.Pad"(%x, %pads, %axes) <{operandSegmentSizes = array<i32: 1, 1, 0, 1>}>
    : (tensor<1x1x4xf32>, tensor<2xi64>, tensor<1xi64>) -> tensor<4x1x4xf32>
  %y = "onnx.Conv"(%p, %w) : (tensor<4x1x4xf32>, tensor<1x1x1xf32>) -> tensor<4x1x4xf32>
  return %y
    : tensor<4x1x4xf32>
}

func.func @not_a_crop(%x: tensor<1x1x4xf32>, %w: tensor<1x1x1xf32>)
    -> (tensor<1x1x4xf32>) {
  %pads = onnx.Constant dense<[0, 0, -1, 0, 0, 1]> : tensor<6xi64>
  %p = "onnx.Pad"(%x, %pads) <{operandSegmentSizes = array<i32: 1, 1, 0, 0>}>
    : (tensor<1x1x4xf32>, tensor<6xi64>) -> tensor<1x1x4xf32>
  %y = "onnx.Conv"(%p, %w) : (tensor<1x1x4xf32>, tensor<1x1x1xf32>) -> tensor<1x1x4xf32>
  return %y
    : tensor<1x1x4xf32>
}

func.func @not_with_same_padding(%x: tensor<1x1x4xf32>, %w: tensor<1x1x1xf32>)
    -> (tensor<1x1x7xf32>) {
  %pads = onnx.Constant dense<[0, 0, 1, 0, 0, 2]> : tensor<6xi64>
  %p = "onnx.Pad"(%x, %pads) <{operandSegmentSizes = array<i32: 1, 1, 0, 0>}>
    : (tensor<1x1x4xf32>, tensor<6xi64>) -> tensor<1x1x7xf32>
  %y = "onnx.Conv"(%p, %w) <{auto_pad = "SAME_UPPER"}> : (tensor<1x1x7xf32>, tensor<1x1x1xf32>) -> tensor<1x1x7xf32>
  return %y
    : tensor<1x1x7xf32>
}
