// RUN: opt --one-shot-bufferize='bufferize-function-boundaries test-analysis-only print-conflicts dump-alias-sets'

func.func @read_in_a_later_block(%t: tensor<4xf32>, %x: f32, %i: index) -> (tensor<4xf32>, f32) {
  cf.br ^write
^write:
  %new = tensor.insert %x into %t[%i] : tensor<4xf32>
  cf.br ^read
^read:
  %old = tensor.extract %t[%i] : tensor<4xf32>
  return %new, %old : tensor<4xf32>, f32
}

func.func @either(%t: tensor<4xf32>, %x: f32, %i: index, %c: i1) -> tensor<4xf32> {
  %r = scf.if %c -> tensor<4xf32> {
    %new = tensor.insert %x into %t[%i] : tensor<4xf32>
    scf.yield %new : tensor<4xf32>
  } else {
    scf.yield %t : tensor<4xf32>
  }
  return %r : tensor<4xf32>
}

func.func @read_only(%t: tensor<4xf32> {bufferization.writable = false}, %x: f32, %i: index) -> tensor<4xf32> {
  %new = tensor.insert %x into %t[%i] : tensor<4xf32>
  return %new : tensor<4xf32>
}
