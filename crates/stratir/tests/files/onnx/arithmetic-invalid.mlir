// RUN: opt --onnx-infer-shapes --split-input-file --verify-diagnostics

func.func @f(%x: tensor<2x3xf32>, %y: tensor<2xf32>) {
  // expected-error @below {{cannot broadcast the sizes 3 and 2}}
  %r = "onnx.Add"(%x, %y) : (tensor<2x3xf32>, tensor<2xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @f(%x: tensor<2xf32>, %y: tensor<2xi32>) {
  // expected-error @below {{mixes elements of `f32` and `i32`}}
  %r = "onnx.Mul"(%x, %y) : (tensor<2xf32>, tensor<2xi32>) -> tensor<*xf32>
  return
}

// -----

func.func @f(%x: tensor<2xi32>) {
  // expected-error @below {{works on floats of 16 to 64 bits, not on `i32`}}
  %r = "onnx.Exp"(%x) : (tensor<2xi32>) -> tensor<*xi32>
  return
}

// -----

func.func @f() {
  // expected-error @below {{needs an operand}}
  %r = "onnx.Max"() : () -> tensor<*xf32>
  return
}

// -----

func.func @f(%x: tensor<2xf32>) {
  // expected-error @below {{cannot convert to ONNX's type 8}}
  %r = "onnx.Cast"(%x) <{to = 8}> : (tensor<2xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @f(%x: tensor<2xf32>) {
  // expected-error @below {{not by "fast"}}
  %r = "onnx.Gelu"(%x) <{approximate = "fast"}> : (tensor<2xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @f(%x: tensor<2xf32>) {
  // expected-error @below {{has the axis 1, but the rank is 1}}
  %r = "onnx.Softmax"(%x) <{axis = 1}> : (tensor<2xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @f(%x: tensor<0xf32>) {
  // expected-error @below {{has no elements to choose from}}
  %r = "onnx.ArgMin"(%x) : (tensor<0xf32>) -> tensor<*xi64>
  return
}

// -----

func.func @f(%x: tensor<1x2xf32>, %s: tensor<3x2xf32>) {
  // expected-error @below {{has a scale or a bias that is larger than its input}}
  %r = "onnx.LayerNormalization"(%x, %s) : (tensor<1x2xf32>, tensor<3x2xf32>) -> tensor<*xf32>
  return
}
