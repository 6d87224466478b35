// RUN: opt --canonicalize

func.func @constants(%shape: tensor<1xindex>) -> (tensor<2x3xi32>, tensor<6xi32>, i32, i32, i32, tensor<2xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %t = arith.constant dense<[[1, 2], [3, 4], [5, 6]]> : tensor<3x2xi32>
  %flat = tensor.collapse_shape %t [[0, 1]] : tensor<3x2xi32> into tensor<6xi32>
  %wide = tensor.expand_shape %flat [[0, 1]] output_shape [2, 3] : tensor<6xi32> into tensor<2x3xi32>
  %again = tensor.reshape %wide(%shape) : (tensor<2x3xi32>, tensor<1xindex>) -> tensor<6xi32>
  %five = tensor.extract %wide[%c1, %c1] : tensor<2x3xi32>
  %sparse = arith.constant sparse<[[0, 1], [1, 0]], [7, 8]> : tensor<2x2xi32>
  %eight = tensor.extract %sparse[%c1, %c0] : tensor<2x2xi32>
  %zero = tensor.extract %sparse[%c1, %c1] : tensor<2x2xi32>
  %list = tensor.from_elements %five, %eight : tensor<2xi32>
  return %wide, %again, %five, %eight, %zero, %list : tensor<2x3xi32>, tensor<6xi32>, i32, i32, i32, tensor<2xi32>
}

func.func @sizes_spread(%t: tensor<8x8xf32>, %x: f32) -> tensor<?x?xf32> {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %vague = tensor.cast %t : tensor<8x8xf32> to tensor<?x?xf32>
  %part = tensor.extract_slice %vague[%c1, 0] [%c3, %c3] [1, %c1] : tensor<?x?xf32> to tensor<?x?xf32>
  %padded = tensor.pad %part low[%c1, 0] high[0, %c3] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<?x?xf32> to tensor<?x?xf32>
  %both = tensor.concat dim(0) %padded, %padded : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
  return %both : tensor<?x?xf32>
}

func.func @size_of_destination(%n: index, %x: f32) -> index {
  %c0 = arith.constant 0 : index
  %empty = tensor.empty(%n) : tensor<?xf32>
  %full = linalg.fill ins(%x : f32) outs(%empty : tensor<?xf32>) -> tensor<?xf32>
  %set = tensor.insert %x into %full[%c0] : tensor<?xf32>
  %size = tensor.dim %set, %c0 : tensor<?xf32>
  return %size : index
}

// With two unknown sizes on each side, the shapes may differ although the types do not.
func.func @regroup(%t: tensor<2x3x?x5xf32>, %u: tensor<?x?xf32>, %n: index) -> (tensor<6x?x5xf32>, tensor<?x?xf32>) {
  %0 = tensor.collapse_shape %t [[0, 1, 2, 3]] : tensor<2x3x?x5xf32> into tensor<?xf32>
  %1 = tensor.expand_shape %0 [[0, 1, 2]] output_shape [6, %n, 5] : tensor<?xf32> into tensor<6x?x5xf32>
  %2 = tensor.collapse_shape %u [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
  %3 = tensor.expand_shape %2 [[0, 1]] output_shape [%n, %n] : tensor<?xf32> into tensor<?x?xf32>
  return %1, %3 : tensor<6x?x5xf32>, tensor<?x?xf32>
}

func.func @two_tilings(%t: tensor<64x64xf32>, %m: index, %n: index, %p: index, %q: index) -> tensor<8x4xf32> {
  %zero = arith.constant 0.0 : f32
  %0 = tensor.extract_slice %t[16, 0] [%m, 64] [1, 1] : tensor<64x64xf32> to tensor<?x64xf32>
  %1 = tensor.pad %0 low[0, 0] high[%p, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %zero : f32
  } : tensor<?x64xf32> to tensor<8x64xf32>
  %2 = tensor.extract_slice %1[0, 4] [8, %n] [1, 1] : tensor<8x64xf32> to tensor<8x?xf32>
  %3 = tensor.pad %2 nofold low[0, 0] high[0, %q] {
  ^bb0(%i: index, %j: index):
    tensor.yield %zero : f32
  } : tensor<8x?xf32> to tensor<8x4xf32>
  return %3 : tensor<8x4xf32>
}

// Only the first tensor keeps its size, so only that can be carried as a static one.
func.func @loop(%t: tensor<4xf32>, %x: f32, %n: index) -> (tensor<?xf32>, tensor<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %vague = tensor.cast %t : tensor<4xf32> to tensor<?xf32>
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %vague, %b = %vague) -> (tensor<?xf32>, tensor<?xf32>) {
    %set = tensor.insert %x into %a[%i] : tensor<?xf32>
    %longer = tensor.concat dim(0) %b, %b : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
    scf.yield %set, %longer : tensor<?xf32>, tensor<?xf32>
  }
  return %r#0, %r#1 : tensor<?xf32>, tensor<?xf32>
}

func.func @one_thread(%t: tensor<8xf32>, %part: tensor<2xf32>) -> (tensor<8xf32>, tensor<8xf32>) {
  %c4 = arith.constant 4 : index
  %r:2 = scf.forall (%i) = (3) to (%c4) step (2) shared_outs(%a = %t, %b = %t) -> (tensor<8xf32>, tensor<8xf32>) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %part into %a[%i] [2] [1] : tensor<2xf32> into tensor<8xf32>
      tensor.parallel_insert_slice %part into %a[0] [2] [1] : tensor<2xf32> into tensor<8xf32>
    }
  }
  return %r#0, %r#1 : tensor<8xf32>, tensor<8xf32>
}

func.func @one_element(%n: index, %at: index) -> index {
  %squares = tensor.generate %n {
  ^bb0(%i: index):
    %square = arith.muli %i, %i : index
    tensor.yield %square : index
  } : tensor<?xindex>
  %square = tensor.extract %squares[%at] : tensor<?xindex>
  return %square : index
}

func.func @passed_on(%t: tensor<i1>, %u: tensor<i1>) -> (tensor<i1>, tensor<i1>, tensor<i1>) {
  %r:3 = scf.while (%a = %t) : (tensor<i1>) -> (tensor<i1>, tensor<i1>, tensor<i1>) {
    %more = tensor.extract %a[] : tensor<i1>
    scf.condition(%more) %a, %u, %a : tensor<i1>, tensor<i1>, tensor<i1>
  } do {
  ^bb0(%a: tensor<i1>, %outer: tensor<i1>, %again: tensor<i1>):
    %next = arith.xori %again, %outer : tensor<i1>
    scf.yield %next : tensor<i1>
  }
  return %r#0, %r#1, %r#2 : tensor<i1>, tensor<i1>, tensor<i1>
}
