// RUN: opt --convert-linalg-to-loops
// RUN: opt --convert-linalg-to-affine-loops
// RUN: opt --convert-linalg-to-parallel-loops
// RUN: opt --linalg-generalize-named-ops

func.func @pool(%image: memref<1x?x2xi8>, %window: memref<3xi8>, %out: memref<1x?x2xi32>) {
  linalg.pooling_nwc_max_unsigned {strides = dense<2> : tensor<1xi64>}
    ins(%image, %window : memref<1x?x2xi8>, memref<3xi8>) outs(%out : memref<1x?x2xi32>)
  return
}

func.func @count(%step: index, %out: memref<?xindex>) {
  linalg.generic {indexing_maps = [affine_map<(i) -> ()>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
    ins(%step : index) outs(%out : memref<?xindex>) {
  ^bb0(%s: index, %old: index):
    %i = linalg.index 0 : index
    %new = arith.muli %i, %s : index
    linalg.yield %new : index
  }
  return
}
