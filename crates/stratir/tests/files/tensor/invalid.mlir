// RUN: opt --split-input-file --verify-diagnostics

func.func @f(%n: index) {
  // expected-error @below {{needs a size for each of the 0 `?`}}
  %0 = tensor.empty(%n) : tensor<4xf32>
  return
}

// -----

func.func @f(%t: tensor<4xf32>) {
  // expected-error @below {{the shapes differ}}
  %0 = tensor.cast %t : tensor<4xf32> to tensor<5xf32>
  return
}

// -----

func.func @f(%t: tensor<4xf32>) {
  // expected-error @below {{needs elements of one width}}
  %0 = tensor.bitcast %t : tensor<4xf32> to tensor<4xi16>
  return
}

// -----

func.func @f(%t: tensor<4xf32>) {
  // expected-error @below {{needs 1 indices}}
  %0 = tensor.extract %t[] : tensor<4xf32>
  return
}

// -----

func.func @f(%t: tensor<4xf32>) {
  // expected-error @below {{reaches index 4 of dimension 0}}
  %0 = tensor.extract_slice %t[1] [2] [3] : tensor<4xf32> to tensor<2xf32>
  return
}

// -----

func.func @f(%t: tensor<4xf32>) {
  // expected-error @below {{must insert `tensor<3xf32>`}}
  %0 = tensor.insert_slice %t into %t[0] [3] [1] : tensor<4xf32> into tensor<4xf32>
  return
}

// -----

func.func @f(%t: tensor<4x2xf32>) {
  // expected-error @below {{its group makes 8}}
  %0 = tensor.collapse_shape %t [[0, 1]] : tensor<4x2xf32> into tensor<6xf32>
  return
}

// -----

func.func @f(%t: tensor<4xf32>, %s: tensor<1xi32>) {
  // expected-error @below {{cannot make 5 elements of 4}}
  %0 = tensor.reshape %t(%s) : (tensor<4xf32>, tensor<1xi32>) -> tensor<5xf32>
  return
}

// -----

func.func @f(%t: tensor<4xf32>) {
  // expected-error @below {{must give `tensor<8xf32>`}}
  %0 = tensor.concat dim(0) %t, %t : (tensor<4xf32>, tensor<4xf32>) -> tensor<9xf32>
  return
}

// -----

func.func @f(%t: tensor<4xf32>, %i: tensor<1xi32>) {
  // expected-error @below {{needs increasing dimensions}}
  %0 = tensor.gather %t[%i] gather_dims([1]) : (tensor<4xf32>, tensor<1xi32>) -> tensor<f32>
  return
}

// -----

func.func @f(%t: tensor<4xf32>) {
  // expected-error @below {{yields a `f32`}}
  %0 = tensor.pad %t low[1] high[0] { ^bb0(%i: index): tensor.yield %i : index } : tensor<4xf32> to tensor<5xf32>
  return
}
