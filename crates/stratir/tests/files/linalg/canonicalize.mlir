// RUN: opt --canonicalize

func.func @transposed_fill(%x: f32, %a: tensor<2x3xf32>, %b: tensor<3x2xf32>) -> tensor<6xf32> {
  %0 = linalg.fill ins(%x : f32) outs(%a : tensor<2x3xf32>) -> tensor<2x3xf32>
  %1 = linalg.transpose ins(%0 : tensor<2x3xf32>) outs(%b : tensor<3x2xf32>) permutation = [1, 0]
  %2 = tensor.collapse_shape %1 [[0, 1]] : tensor<3x2xf32> into tensor<6xf32>
  return %2 : tensor<6xf32>
}

func.func @sizes_spread(%a: tensor<3xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %0 = linalg.exp ins(%a : tensor<3xf32>) outs(%b : tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

func.func @contradiction_stays(%a: tensor<3xf32>, %b: tensor<4xf32>) -> tensor<?xf32> {
  %0 = tensor.cast %b : tensor<4xf32> to tensor<?xf32>
  %1 = tensor.cast %a : tensor<3xf32> to tensor<?xf32>
  %2 = linalg.exp ins(%1 : tensor<?xf32>) outs(%0 : tensor<?xf32>) -> tensor<?xf32>
  return %2 : tensor<?xf32>
}

func.func @broadcasts(%a: tensor<2xf32>, %b: tensor<3x2xf32>, %c: tensor<3x4x2xf32>, %d: tensor<2x3x4xf32>) -> tensor<2x3x4xf32> {
  %0 = linalg.broadcast ins(%a : tensor<2xf32>) outs(%b : tensor<3x2xf32>) dimensions = [0]
  %1 = linalg.broadcast ins(%0 : tensor<3x2xf32>) outs(%c : tensor<3x4x2xf32>) dimensions = [1]
  %2 = linalg.transpose ins(%1 : tensor<3x4x2xf32>) outs(%d : tensor<2x3x4xf32>) permutation = [2, 0, 1]
  return %2 : tensor<2x3x4xf32>
}

func.func @only_the_last_tile_is_cut(%a: tensor<3x2x8xi8>, %b: tensor<3x16xi8>) -> (tensor<3x9xi8>, tensor<1x16xi8>) {
  %0 = linalg.unpack %a inner_dims_pos = [1] inner_tiles = [8] into %b : tensor<3x2x8xi8> -> tensor<3x16xi8>
  %1 = tensor.extract_slice %0[0, 0] [3, 9] [1, 1] : tensor<3x16xi8> to tensor<3x9xi8>
  %2 = linalg.unpack %a inner_dims_pos = [1] inner_tiles = [8] into %b : tensor<3x2x8xi8> -> tensor<3x16xi8>
  %3 = tensor.extract_slice %2[0, 0] [1, 16] [1, 1] : tensor<3x16xi8> to tensor<1x16xi8>
  return %1, %3 : tensor<3x9xi8>, tensor<1x16xi8>
}

func.func @idle_copies(%a: memref<4xf32>, %b: memref<0xf32>, %c: memref<0xf32>) {
  linalg.copy ins(%a : memref<4xf32>) outs(%a : memref<4xf32>)
  linalg.copy ins(%b : memref<0xf32>) outs(%c : memref<0xf32>)
  return
}
