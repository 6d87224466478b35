// RUN: opt --onnx-infer-shapes --split-input-file --verify-diagnostics

func.func @f(%x: tensor<2x3xf32>) {
  %c4_m1 = onnx.Constant dense<[4, -1]> : tensor<2xi64>
  // expected-error @below {{cannot give a `tensor<2x3xf32>` the shape [4, -1]}}
  %y = "onnx.Reshape"(%x, %c4_m1) : (tensor<2x3xf32>, tensor<2xi64>) -> tensor<*xf32>
  return
}

// -----

func.func @f(%x: tensor<2x3xf32>) {
  %c1 = onnx.Constant dense<[1]> : tensor<1xi64>
  // expected-error @below {{cannot leave out the axis 1, of size 3}}
  %y = "onnx.Squeeze"(%x, %c1) : (tensor<2x3xf32>, tensor<1xi64>) -> tensor<*xf32>
  return
}

// -----

func.func @f(%x: tensor<2x3xf32>) {
  // expected-error @below {{names the axis 1 twice}}
  %y = "onnx.Transpose"(%x) <{perm = array<i64: 1, 1>}> : (tensor<2x3xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @f(%x: tensor<2x3xf32>) {
  %c0 = onnx.Constant dense<[0]> : tensor<1xi64>
  %c1 = onnx.Constant dense<[1]> : tensor<1xi64>
  // expected-error @below {{has a step of zero}}
  %y = "onnx.Slice"(%x, %c0, %c1, %c0) <{operandSegmentSizes = array<i32: 1, 1, 1, 0, 1>}>
    : (tensor<2x3xf32>, tensor<1xi64>, tensor<1xi64>, tensor<1xi64>) -> tensor<*xf32>
  return
}

// -----

func.func @f(%x: tensor<2x3xf32>) {
  %s2 = onnx.Constant dense<2> : tensor<i64>
  // expected-error @below {{has the index 2, but the axis 0 has the size 2}}
  %y = "onnx.Gather"(%x, %s2) : (tensor<2x3xf32>, tensor<i64>) -> tensor<*xf32>
  return
}

// -----

func.func @f(%x: tensor<2x3xf32>) {
  %c1_1 = onnx.Constant dense<[1, 1]> : tensor<2xi64>
  // expected-error @below {{needs 4 pads for 2 axes, but has 2}}
  %y = "onnx.Pad"(%x, %c1_1) <{operandSegmentSizes = array<i32: 1, 1, 0, 0>}>
    : (tensor<2x3xf32>, tensor<2xi64>) -> tensor<*xf32>
  return
}

// -----

func.func @f(%x: tensor<2x3xf32>) {
  %cm2_0_1_0 = onnx.Constant dense<[-2, 0, 1, 0]> : tensor<4xi64>
  // expected-error @below {{has no elements to repeat}}
  %y = "onnx.Pad"(%x, %cm2_0_1_0) <{mode = "edge", operandSegmentSizes = array<i32: 1, 1, 0, 0>}>
    : (tensor<2x3xf32>, tensor<4xi64>) -> tensor<*xf32>
  return
}

// -----

func.func @f(%x: tensor<2x3xf32>) {
  %c3 = onnx.Constant dense<[3]> : tensor<1xi64>
  // expected-error @below {{cannot cut the size 2 into [3]}}
  %y = "onnx.Split"(%x, %c3) : (tensor<2x3xf32>, tensor<1xi64>) -> tensor<*xf32>
  return
}

// -----

func.func @f(%x: tensor<2x3xf32>) {
  %c1_max = onnx.Constant dense<[1, 9223372036854775807]> : tensor<2xi64>
  // expected-error @below {{a size that no `i64` can hold}}
  %y = "onnx.Tile"(%x, %c1_max) : (tensor<2x3xf32>, tensor<2xi64>) -> tensor<*xf32>
  return
}

// -----

func.func @f(%x: tensor<2x3xf32>) {
  %s0 = onnx.Constant dense<0> : tensor<i64>
  %s1 = onnx.Constant dense<1> : tensor<i64>
  // expected-error @below {{has a `delta` of zero}}
  %y = "onnx.Range"(%s0, %s1, %s0) : (tensor<i64>, tensor<i64>, tensor<i64>) -> tensor<*xf32>
  return
}
