// RUN: opt --onnx-simplify

func.func @with_bias(%x: tensor<1x1x4xf32>)
    -> (tensor<1x2x4xf32>) {
  %w = onnx.Constant dense<[[[3.0]], [[8.0]]]> : tensor<2x1x1xf32>
  %scale = onnx.Constant dense<[4.0, 1.0]> : tensor<2xf32>
  %shift = onnx.Constant dense<[10.0, 20.0]> : tensor<2xf32>
  %mean = onnx.Constant dense<[1.0, 2.0]> : tensor<2xf32>
  %var = onnx.Constant dense<[3.0, 15.0]> : tensor<2xf32>
  %c = "onnx.Conv"(%x, %w, %scale) : (tensor<1x1x4xf32>, tensor<2x1x1xf32>, tensor<2xf32>) -> tensor<1x2x4xf32>
  %y = "onnx.BatchNormalization"(%c, %scale, %shift, %mean, %var) <{epsilon = 1.0 : f32}>
    : (tensor<1x2x4xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) -> tensor<1x2x4xf32>
  return %y
    : tensor<1x2x4xf32>
}

func.func @shared_weight(%x: tensor<1x1x4xf32>)
    -> (tensor<1x2x4xf32>, tensor<1x2x4xf32>) {
  %w = onnx.Constant dense<[[[3.0]], [[8.0]]]> : tensor<2x1x1xf32>
  %scale = onnx.Constant dense<[4.0, 1.0]> : tensor<2xf32>
  %shift = onnx.Constant dense<[10.0, 20.0]> : tensor<2xf32>
  %mean = onnx.Constant dense<[1.0, 2.0]> : tensor<2xf32>
  %var = onnx.Constant dense<[3.0, 15.0]> : tensor<2xf32>
  %c = "onnx.Conv"(%x, %w) : (tensor<1x1x4xf32>, tensor<2x1x1xf32>) -> tensor<1x2x4xf32>
  %y = "onnx.BatchNormalization"(%c, %scale, %shift, %mean, %var) <{epsilon = 1.0 : f32}>
    : (tensor<1x2x4xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) -> tensor<1x2x4xf32>
  %z = "onnx.Conv"(%x, %w) : (tensor<1x1x4xf32>, tensor<2x1x1xf32>) -> tensor<1x2x4xf32>
  return %y, %z
    : tensor<1x2x4xf32>, tensor<1x2x4xf32>
}

func.func @not_with_another_user(%x: tensor<1x1x4xf32>)
    -> (tensor<1x2x4xf32>, tensor<1x2x4xf32>) {
  %w = onnx.Constant dense<[[[3.0]], [[8.0]]]> : tensor<2x1x1xf32>
  %scale = onnx.Constant dense<[4.0, 1.0]> : tensor<2xf32>
  %shift = onnx.Constant dense<[10.0, 20.0]> : tensor<2xf32>
  %mean = onnx.Constant dense<[1.0, 2.0]> : tensor<2xf32>
  %var = onnx.Constant dense<[3.0, 15.0]> : tensor<2xf32>
  %c = "onnx.Conv"(%x, %w) : (tensor<1x1x4xf32>, tensor<2x1x1xf32>) -> tensor<1x2x4xf32>
  %y = "onnx.BatchNormalization"(%c, %scale, %shift, %mean, %var) <{epsilon = 1.0 : f32}>
    : (tensor<1x2x4xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) -> tensor<1x2x4xf32>
  return %y, %c
    : tensor<1x2x4xf32>, tensor<1x2x4xf32>
}

func.func @not_with_an_unknown_bias(%x: tensor<1x1x4xf32>, %b: tensor<2xf32>)
    -> (tensor<1x2x4xf32>) {
  %w = onnx.Constant dense<[[[3.0]], [[8.0]]]> : tensor<2x1x1xf32>
  %scale = onnx.Constant dense<[4.0, 1.0]> : tensor<2xf32>
  %shift = onnx.Constant dense<[10.0, 20.0]> : tensor<2xf32>
  %mean = onnx.Constant dense<[1.0, 2.0]> : tensor<2xf32>
  %var = onnx.Constant dense<[3.0, 15.0]> : tensor<2xf32>
  %c = "onnx.Conv"(%x, %w, %b) : (tensor<1x1x4xf32>, tensor<2x1x1xf32>, tensor<2xf32>) -> tensor<1x2x4xf32>
  %y = "onnx.BatchNormalization"(%c, %scale, %shift, %mean, %var) <{epsilon = 1.0 : f32}>
    : (tensor<1x2x4xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) -> tensor<1x2x4xf32>
  return %y
    : tensor<1x2x4xf32>
}

func.func @not_in_training(%x: tensor<1x1x4xf32>)
    -> (tensor<1x2x4xf32>) {
  %w = onnx.Constant dense<[[[3.0]], [[8.0]]]> : tensor<2x1x1xf32>
  %scale = onnx.Constant dense<[4.0, 1.0]> : tensor<2xf32>
  %shift = onnx.Constant dense<[10.0, 20.0]> : tensor<2xf32>
  %mean = onnx.Constant dense<[1.0, 2.0]> : tensor<2xf32>
  %var = onnx.Constant dense<[3.0, 15.0]> : tensor<2xf32>
  %c = "onnx.Conv"(%x, %w) : (tensor<1x1x4xf32>, tensor<2x1x1xf32>) -> tensor<1x2x4xf32>
  %y = "onnx.BatchNormalization"(%c, %scale, %shift, %mean, %var) <{epsilon = 1.0 : f32, training_mode = 1}>
    : (tensor<1x2x4xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) -> tensor<1x2x4xf32>
  return %y
    : tensor<1x2x4xf32>
}
