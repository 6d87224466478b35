// RUN: opt --split-input-file --verify-diagnostics

func.func @f(%a: memref<4x4xf32>) {
  // expected-error @below {{takes 2 in `ins`}}
  linalg.matmul ins(%a : memref<4x4xf32>) outs(%a : memref<4x4xf32>)
  return
}

// -----

func.func @f(%a: memref<4x4xf32>, %b: memref<3x4xf32>) {
  // expected-error @below {{to have size 4, not 3}}
  linalg.matmul ins(%a, %b : memref<4x4xf32>, memref<3x4xf32>) outs(%a : memref<4x4xf32>)
  return
}

// -----

func.func @f(%a: memref<4x4xf32>, %t: tensor<4x4xf32>) {
  // expected-error @below {{not on both}}
  linalg.copy ins(%t : tensor<4x4xf32>) outs(%a : memref<4x4xf32>)
  return
}

// -----

func.func @f(%t: tensor<4x4xf32>) {
  // expected-error @below {{needs a result}}
  linalg.copy ins(%t : tensor<4x4xf32>) outs(%t : tensor<4x4xf32>)
  return
}

// -----

func.func @f(%a: memref<4xi32>) {
  // expected-error @below {{cannot apply `exp`}}
  linalg.exp ins(%a : memref<4xi32>) outs(%a : memref<4xi32>)
  return
}

// -----

func.func @f(%a: memref<4xf16>, %b: memref<4xbf16>) {
  // expected-error @below {{cannot convert `f16` to `bf16`}}
  linalg.copy ins(%a : memref<4xf16>) outs(%b : memref<4xbf16>)
  return
}

// -----

func.func @f(%a: memref<4xf32>) {
  // expected-error @below {{size 7 or more}}
  linalg.conv_1d ins(%a, %a : memref<4xf32>, memref<4xf32>) outs(%a : memref<4xf32>)
  return
}

// -----

func.func @f(%a: memref<4x4xf32>) {
  // expected-error @below {{cannot index input #0 by loop d1}}
  linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (m, n)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
    ins(%a, %a : memref<4x4xf32>, memref<4x4xf32>) outs(%a : memref<4x4xf32>)
  return
}

// -----

func.func @f(%a: memref<4x4xf32>) {
  // expected-error @below {{needs a loop to sum over}}
  linalg.contract indexing_maps = [affine_map<(m, n) -> (m, n)>, affine_map<(m, n) -> (m, n)>, affine_map<(m, n) -> (m, n)>]
    ins(%a, %a : memref<4x4xf32>, memref<4x4xf32>) outs(%a : memref<4x4xf32>)
  return
}

// -----

func.func @f(%a: memref<4xf32>) {
  // expected-error @below {{has no size for loop d0}}
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i + j)>], iterator_types = ["parallel", "parallel"]} outs(%a : memref<4xf32>) {
  ^bb0(%x: f32):
    linalg.yield %x : f32
  }
  return
}

// -----

func.func @f(%a: memref<4x4xf32>) {
  // expected-error @below {{has 1 twice}}
  linalg.transpose ins(%a : memref<4x4xf32>) outs(%a : memref<4x4xf32>) permutation = [1, 1]
  return
}

// -----

func.func @f(%a: memref<4x4xf32>) {
  // expected-error @below {{shape [4], not [4x4]}}
  linalg.reduce { arith.addf } ins(%a : memref<4x4xf32>) outs(%a : memref<4x4xf32>) dimensions = [0]
  return
}

// -----

func.func @f() {
  // expected-error @below {{directly inside a structured op}}
  %i = linalg.index 0 : index
  return
}

// -----

func.func @f(%a: tensor<5xf32>, %b: tensor<3x2xf32>) {
  // expected-error @below {{needs a `padding_value`}}
  %0 = linalg.pack %a inner_dims_pos = [0] inner_tiles = [2] into %b : tensor<5xf32> -> tensor<3x2xf32>
  return
}

// -----

func.func @f(%a: tensor<5xf32>, %b: tensor<4x2xf32>) {
  // expected-error @below {{shape [3x2], not [4x2]}}
  %0 = linalg.unpack %b inner_dims_pos = [0] inner_tiles = [2] into %a : tensor<4x2xf32> -> tensor<5xf32>
  return
}
