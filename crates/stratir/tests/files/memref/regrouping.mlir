// RUN: opt --allow-unregistered-dialect --canonicalize --mlir-print-local-scope

func.func @to_expand(%m: memref<16x3xi8>) -> (memref<8x2x3xi8>) {
  %q = memref.collapse_shape %m [[0,1]] : memref<16x3xi8> into memref<48xi8>
  %r = memref.expand_shape %q [[0,1,2]] output_shape [8,2,3] : memref<48xi8> into memref<8x2x3xi8>
  return %r : memref<8x2x3xi8>
}

func.func @to_collapse(%m: memref<2x?x4xi8>, %a: index) -> (memref<?x4xi8>) {
  %q = memref.collapse_shape %m [[0,1,2]] : memref<2x?x4xi8> into memref<?xi8>
  %r = memref.expand_shape %q [[0,1]] output_shape [%a,4] : memref<?xi8> into memref<?x4xi8>
  return %r : memref<?x4xi8>
}

func.func @through_rank_zero(%m: memref<1x1x1xi8>) -> (memref<1x1xi8>) {
  %q = memref.collapse_shape %m [] : memref<1x1x1xi8> into memref<i8>
  %r = memref.expand_shape %q [] output_shape [1,1] : memref<i8> into memref<1x1xi8>
  return %r : memref<1x1xi8>
}

func.func @unit_sizes(%m: memref<1x4x1x8x1xi8>) -> (memref<4x8xi8>) {
  %q = memref.collapse_shape %m [[0,1,2,3,4]] : memref<1x4x1x8x1xi8> into memref<32xi8>
  %r = memref.expand_shape %q [[0,1]] output_shape [4,8] : memref<32xi8> into memref<4x8xi8>
  return %r : memref<4x8xi8>
}

func.func @ambiguous(%m: memref<?x?x?xi8>, %a: index, %b: index) -> (memref<?x?xi8>) {
  %q = memref.collapse_shape %m [[0,1,2]] : memref<?x?x?xi8> into memref<?xi8>
  %r = memref.expand_shape %q [[0,1]] output_shape [%a,%b] : memref<?xi8> into memref<?x?xi8>
  return %r : memref<?x?xi8>
}

func.func @expand_of_cast(%m: memref<8xi8>) -> (memref<?x2xi8>) {
  %c4 = arith.constant 4 : index
  %q = memref.cast %m : memref<8xi8> to memref<?xi8>
  %r = memref.expand_shape %q [[0,1]] output_shape [%c4, 2] : memref<?xi8> into memref<?x2xi8>
  return %r : memref<?x2xi8>
}

func.func @guarded_size(%c: i1, %n: index) {
  scf.if %c {
    memref.alloca_scope {
      %a = memref.alloca(%n) : memref<?xi8>
      %b = memref.alloca() : memref<i8>
      "a.u"(%a, %b) : (memref<?xi8>, memref<i8>) -> ()
    }
  }
  return
}
