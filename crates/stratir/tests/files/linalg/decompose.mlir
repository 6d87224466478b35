// RUN: run

#tiles = affine_map<(a, b, y, x, n, f, c) -> (a, b, y, x, n, c)>
#weights = affine_map<(a, b, y, x, n, f, c) -> (a, b, c, f)>
#products = affine_map<(a, b, y, x, n, f, c) -> (a, b, y, x, n, f)>

// The input of every test: small whole numbers in no simple pattern.
func.func private @pattern(%a: index, %b: index, %c: index, %d: index) -> tensor<?x?x?x?xf32> {
  %empty = tensor.empty(%a, %b, %c, %d) : tensor<?x?x?x?xf32>
  %filled = linalg.map outs(%empty : tensor<?x?x?x?xf32>) (%init: f32) {
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %k = linalg.index 2 : index
    %l = linalg.index 3 : index
    %n = affine.apply affine_map<(i, j, k, l) -> ((i * 3 + j * 5 + k * 7 + l * 2) mod 11 - 5)>(%i, %j, %k, %l)
    %whole = arith.index_cast %n : index to i32
    %x = arith.sitofp %whole : i32 to f32
    linalg.yield %x : f32
  }
  return %filled : tensor<?x?x?x?xf32>
}

func.func private @agree(%a: tensor<?x?x?x?xf32>, %b: tensor<?x?x?x?xf32>) {
  %true = arith.constant dense<1> : tensor<i32>
  %tolerance = arith.constant 1.0e-2 : f32
  %all = linalg.generic {
    indexing_maps = [affine_map<(i, j, k, l) -> (i, j, k, l)>, affine_map<(i, j, k, l) -> (i, j, k, l)>, affine_map<(i, j, k, l) -> ()>],
    iterator_types = ["reduction", "reduction", "reduction", "reduction"]
  } ins(%a, %b : tensor<?x?x?x?xf32>, tensor<?x?x?x?xf32>) outs(%true : tensor<i32>) {
  ^bb0(%x: f32, %y: f32, %so_far: i32):
    %difference = arith.subf %x, %y : f32
    %distance = math.absf %difference : f32
    %near = arith.cmpf olt, %distance, %tolerance : f32
    %wide = arith.extui %near : i1 to i32
    %both = arith.andi %wide, %so_far : i32
    linalg.yield %both : i32
  } -> tensor<i32>
  %answer = tensor.extract %all[] : tensor<i32>
  vector.print %answer : i32
  return
}

func.func private @f_2_3() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c6 = arith.constant 6 : index
  %c8 = arith.constant 8 : index
  %image_any = call @pattern(%c1, %c6, %c8, %c2) : (index, index, index, index) -> tensor<?x?x?x?xf32>
  %image = tensor.cast %image_any : tensor<?x?x?x?xf32> to tensor<1x6x8x2xf32>
  %filter_any = call @pattern(%c3, %c3, %c3, %c2) : (index, index, index, index) -> tensor<?x?x?x?xf32>
  %filter = tensor.cast %filter_any : tensor<?x?x?x?xf32> to tensor<3x3x3x2xf32>
  %init_any = call @pattern(%c1, %c4, %c6, %c3) : (index, index, index, index) -> tensor<?x?x?x?xf32>
  %init = tensor.cast %init_any : tensor<?x?x?x?xf32> to tensor<1x4x6x3xf32>
  %e0 = tensor.empty() : tensor<4x4x2x3xf32>
  %e1 = tensor.empty() : tensor<4x4x2x3x1x2xf32>
  %zeros = arith.constant dense<0.0> : tensor<4x4x2x3x1x3xf32>
  %u = linalg.winograd_filter_transform fmr(F_2_3) ins(%filter : tensor<3x3x3x2xf32>) outs(%e0 : tensor<4x4x2x3xf32>) -> tensor<4x4x2x3xf32>
  %v = linalg.winograd_input_transform fmr(F_2_3) ins(%image : tensor<1x6x8x2xf32>) outs(%e1 : tensor<4x4x2x3x1x2xf32>) -> tensor<4x4x2x3x1x2xf32>
  %products = linalg.contract indexing_maps = [#tiles, #weights, #products] ins(%v, %u : tensor<4x4x2x3x1x2xf32>, tensor<4x4x2x3xf32>) outs(%zeros : tensor<4x4x2x3x1x3xf32>) -> tensor<4x4x2x3x1x3xf32>
  %fast = linalg.winograd_output_transform fmr(F_2_3) ins(%products : tensor<4x4x2x3x1x3xf32>) outs(%init : tensor<1x4x6x3xf32>) -> tensor<1x4x6x3xf32>
  %plain = linalg.conv_2d_nhwc_fhwc ins(%image, %filter : tensor<1x6x8x2xf32>, tensor<3x3x3x2xf32>) outs(%init : tensor<1x4x6x3xf32>) -> tensor<1x4x6x3xf32>
  %a = tensor.cast %fast : tensor<1x4x6x3xf32> to tensor<?x?x?x?xf32>
  %b = tensor.cast %plain : tensor<1x4x6x3xf32> to tensor<?x?x?x?xf32>
  call @agree(%a, %b) : (tensor<?x?x?x?xf32>, tensor<?x?x?x?xf32>) -> ()
  return
}

func.func private @f_4_3() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c8 = arith.constant 8 : index
  %c10 = arith.constant 10 : index
  %image_any = call @pattern(%c1, %c10, %c3, %c2) : (index, index, index, index) -> tensor<?x?x?x?xf32>
  %image = tensor.cast %image_any : tensor<?x?x?x?xf32> to tensor<1x10x3x2xf32>
  %filter_any = call @pattern(%c3, %c3, %c1, %c2) : (index, index, index, index) -> tensor<?x?x?x?xf32>
  %filter = tensor.cast %filter_any : tensor<?x?x?x?xf32> to tensor<3x3x1x2xf32>
  %init_any = call @pattern(%c1, %c8, %c3, %c3) : (index, index, index, index) -> tensor<?x?x?x?xf32>
  %init = tensor.cast %init_any : tensor<?x?x?x?xf32> to tensor<1x8x3x3xf32>
  %e0 = tensor.empty() : tensor<6x1x2x3xf32>
  %e1 = tensor.empty() : tensor<6x1x2x3x1x2xf32>
  %zeros = arith.constant dense<0.0> : tensor<6x1x2x3x1x3xf32>
  %u = linalg.winograd_filter_transform fmr(F_4_3) ins(%filter : tensor<3x3x1x2xf32>) outs(%e0 : tensor<6x1x2x3xf32>) -> tensor<6x1x2x3xf32>
  %v = linalg.winograd_input_transform fmr(F_4_3) ins(%image : tensor<1x10x3x2xf32>) outs(%e1 : tensor<6x1x2x3x1x2xf32>) -> tensor<6x1x2x3x1x2xf32>
  %products = linalg.contract indexing_maps = [#tiles, #weights, #products] ins(%v, %u : tensor<6x1x2x3x1x2xf32>, tensor<6x1x2x3xf32>) outs(%zeros : tensor<6x1x2x3x1x3xf32>) -> tensor<6x1x2x3x1x3xf32>
  %fast = linalg.winograd_output_transform fmr(F_4_3) ins(%products : tensor<6x1x2x3x1x3xf32>) outs(%init : tensor<1x8x3x3xf32>) -> tensor<1x8x3x3xf32>
  %plain = linalg.conv_2d_nhwc_fhwc ins(%image, %filter : tensor<1x10x3x2xf32>, tensor<3x3x1x2xf32>) outs(%init : tensor<1x8x3x3xf32>) -> tensor<1x8x3x3xf32>
  %a = tensor.cast %fast : tensor<1x8x3x3xf32> to tensor<?x?x?x?xf32>
  %b = tensor.cast %plain : tensor<1x8x3x3xf32> to tensor<?x?x?x?xf32>
  call @agree(%a, %b) : (tensor<?x?x?x?xf32>, tensor<?x?x?x?xf32>) -> ()
  return
}

func.func private @f_2_5() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %c6 = arith.constant 6 : index
  %c8 = arith.constant 8 : index
  %c10 = arith.constant 10 : index
  %image_any = call @pattern(%c1, %c8, %c10, %c2) : (index, index, index, index) -> tensor<?x?x?x?xf32>
  %image = tensor.cast %image_any : tensor<?x?x?x?xf32> to tensor<1x8x10x2xf32>
  %filter_any = call @pattern(%c3, %c5, %c5, %c2) : (index, index, index, index) -> tensor<?x?x?x?xf32>
  %filter = tensor.cast %filter_any : tensor<?x?x?x?xf32> to tensor<3x5x5x2xf32>
  %init_any = call @pattern(%c1, %c4, %c6, %c3) : (index, index, index, index) -> tensor<?x?x?x?xf32>
  %init = tensor.cast %init_any : tensor<?x?x?x?xf32> to tensor<1x4x6x3xf32>
  %e0 = tensor.empty() : tensor<6x6x2x3xf32>
  %e1 = tensor.empty() : tensor<6x6x2x3x1x2xf32>
  %zeros = arith.constant dense<0.0> : tensor<6x6x2x3x1x3xf32>
  %u = linalg.winograd_filter_transform fmr(F_2_5) ins(%filter : tensor<3x5x5x2xf32>) outs(%e0 : tensor<6x6x2x3xf32>) -> tensor<6x6x2x3xf32>
  %v = linalg.winograd_input_transform fmr(F_2_5) ins(%image : tensor<1x8x10x2xf32>) outs(%e1 : tensor<6x6x2x3x1x2xf32>) -> tensor<6x6x2x3x1x2xf32>
  %products = linalg.contract indexing_maps = [#tiles, #weights, #products] ins(%v, %u : tensor<6x6x2x3x1x2xf32>, tensor<6x6x2x3xf32>) outs(%zeros : tensor<6x6x2x3x1x3xf32>) -> tensor<6x6x2x3x1x3xf32>
  %fast = linalg.winograd_output_transform fmr(F_2_5) ins(%products : tensor<6x6x2x3x1x3xf32>) outs(%init : tensor<1x4x6x3xf32>) -> tensor<1x4x6x3xf32>
  %plain = linalg.conv_2d_nhwc_fhwc ins(%image, %filter : tensor<1x8x10x2xf32>, tensor<3x5x5x2xf32>) outs(%init : tensor<1x4x6x3xf32>) -> tensor<1x4x6x3xf32>
  %a = tensor.cast %fast : tensor<1x4x6x3xf32> to tensor<?x?x?x?xf32>
  %b = tensor.cast %plain : tensor<1x4x6x3xf32> to tensor<?x?x?x?xf32>
  call @agree(%a, %b) : (tensor<?x?x?x?xf32>, tensor<?x?x?x?xf32>) -> ()
  return
}

// Unpacking undoes packing, with tiles that overhang and sizes that are not known.
func.func private @round_trip(%tile: index) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  %c7 = arith.constant 7 : index
  %padding = arith.constant 99.0 : f32
  %plain = call @pattern(%c2, %c5, %c1, %c7) : (index, index, index, index) -> tensor<?x?x?x?xf32>
  %count = arith.ceildivui %c7, %tile : index
  %e0 = tensor.empty(%count, %c2, %c2, %c1, %tile) : tensor<?x?x?x?x?x3xf32>
  %packed = linalg.pack %plain padding_value(%padding : f32) outer_dims_perm = [3, 0, 1, 2] inner_dims_pos = [3, 1]
    inner_tiles = [%tile, 3] into %e0 : tensor<?x?x?x?xf32> -> tensor<?x?x?x?x?x3xf32>
  %e1 = tensor.empty(%c2, %c5, %c1, %c7) : tensor<?x?x?x?xf32>
  %back = linalg.unpack %packed outer_dims_perm = [3, 0, 1, 2] inner_dims_pos = [3, 1] inner_tiles = [%tile, 3]
    into %e1 : tensor<?x?x?x?x?x3xf32> -> tensor<?x?x?x?xf32>
  call @agree(%plain, %back) : (tensor<?x?x?x?xf32>, tensor<?x?x?x?xf32>) -> ()
  return
}

func.func private @show(%all: tensor<?xf32>) {
  %c0 = arith.constant 0 : index
  %count = tensor.dim %all, %c0 : tensor<?xf32>
  affine.for %i = 0 to %count {
    %x = tensor.extract %all[%i] : tensor<?xf32>
    vector.print %x : f32
  }
  return
}

func.func @main() {
  call @f_2_3() : () -> ()
  call @f_4_3() : () -> ()
  call @f_2_5() : () -> ()
  %c4 = arith.constant 4 : index
  call @round_trip(%c4) : (index) -> ()

  %matrix = arith.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : tensor<2x3xf32>
  %padding = arith.constant -1.0 : f32
  %e0 = tensor.empty() : tensor<2x2x2xf32>
  %packed = linalg.pack %matrix padding_value(%padding : f32) outer_dims_perm = [1, 0] inner_dims_pos = [1]
    inner_tiles = [2] into %e0 : tensor<2x3xf32> -> tensor<2x2x2xf32>
  %flat0 = tensor.collapse_shape %packed [[0, 1, 2]] : tensor<2x2x2xf32> into tensor<8xf32>
  %0 = tensor.cast %flat0 : tensor<8xf32> to tensor<?xf32>
  call @show(%0) : (tensor<?xf32>) -> ()
  %e1 = tensor.empty() : tensor<2x4xf32>
  %padded = linalg.unpack %packed outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2]
    into %e1 : tensor<2x2x2xf32> -> tensor<2x4xf32>
  %flat1 = tensor.collapse_shape %padded [[0, 1]] : tensor<2x4xf32> into tensor<8xf32>
  %1 = tensor.cast %flat1 : tensor<8xf32> to tensor<?xf32>
  call @show(%1) : (tensor<?xf32>) -> ()

  %large = arith.constant dense<[[1000.0, -1000.0], [1000.0, -1001.0]]> : tensor<2x2xf32>
  %e2 = tensor.empty() : tensor<2x2xf32>
  %shares = linalg.softmax dimension(0) ins(%large : tensor<2x2xf32>) outs(%e2 : tensor<2x2xf32>) -> tensor<2x2xf32>
  %flat2 = tensor.collapse_shape %shares [[0, 1]] : tensor<2x2xf32> into tensor<4xf32>
  %2 = tensor.cast %flat2 : tensor<4xf32> to tensor<?xf32>
  call @show(%2) : (tensor<?xf32>) -> ()
  return
}
