// RUN: opt --onnx-infer-shapes --split-input-file --verify-diagnostics

func.func @f(%x: tensor<2x3xf32>, %w: tensor<2x3xf32>) {
  // expected-error @below {{cannot multiply rows of 3 by columns of 2}}
  %y = "onnx.MatMul"(%x, %w) : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @f(%x: tensor<f32>, %w: tensor<2xf32>) {
  // expected-error @below {{cannot multiply a tensor of rank 0}}
  %y = "onnx.MatMul"(%x, %w) : (tensor<f32>, tensor<2xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @f(%x: tensor<2xf32>, %w: tensor<2xf64>) {
  // expected-error @below {{cannot mix `f32` and `f64`}}
  %y = "onnx.MatMul"(%x, %w) : (tensor<2xf32>, tensor<2xf64>) -> tensor<*xf32>
  return
}

// -----

func.func @f(%x: tensor<1x2xf32>, %w: tensor<2x2xf32>, %b: tensor<3x2xf32>) {
  // expected-error @below {{cannot broadcast `c`}}
  %y = "onnx.Gemm"(%x, %w, %b) : (tensor<1x2xf32>, tensor<2x2xf32>, tensor<3x2xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @f(%x: tensor<1x2x4xf32>, %w: tensor<2x2x1xf32>) {
  // expected-error @below {{into 0 groups}}
  %y = "onnx.Conv"(%x, %w) <{group = 0}> : (tensor<1x2x4xf32>, tensor<2x2x1xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @f(%x: tensor<1x2x4xf32>, %w: tensor<2x3x1xf32>) {
  // expected-error @below {{has filters for 3 channels, but 2 in a group}}
  %y = "onnx.Conv"(%x, %w) : (tensor<1x2x4xf32>, tensor<2x3x1xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @f(%x: tensor<1x2x4xf32>, %w: tensor<2x2x1xf32>) {
  // expected-error @below {{needs 1 `strides` from 1}}
  %y = "onnx.Conv"(%x, %w) <{strides = array<i64: 0>}> : (tensor<1x2x4xf32>, tensor<2x2x1xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @f(%x: tensor<1x2x4xf32>) {
  // expected-error @below {{has a window of 5 over only 4 elements}}
  %y = "onnx.MaxPool"(%x) <{kernel_shape = array<i64: 5>}> : (tensor<1x2x4xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @f(%x: tensor<1x2x4xf32>) {
  // expected-error @below {{needs an input of rank 4, not 3}}
  %y = "onnx.AveragePool"(%x) <{kernel_shape = array<i64: 1, 1>}> : (tensor<1x2x4xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @f(%x: tensor<1x2xf32>, %w: tensor<2xf32>, %b: tensor<2xf32>, %m: tensor<2xf32>, %v: tensor<2xf32>) {
  // expected-error @below {{is in training mode}}
  %y = "onnx.BatchNormalization"(%x, %w, %b, %m, %v) <{training_mode = 1}>
    : (tensor<1x2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @f(%x: tensor<1x2xf32>, %w: tensor<3xf32>, %b: tensor<3xf32>, %m: tensor<3xf32>, %v: tensor<3xf32>) {
  // expected-error @below {{needs one number for each channel}}
  %y = "onnx.BatchNormalization"(%x, %w, %b, %m, %v)
    : (tensor<1x2xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) -> tensor<*xf32>
  return
}
