// RUN: opt --one-shot-bufferize

// A return that stays on tensors needs no copy of what has no rank.
func.func @either(%t: tensor<*xf32>, %u: tensor<*xf32>, %c: i1) -> tensor<*xf32> {
  %same = tensor.cast %t : tensor<*xf32> to tensor<*xf32>
  %r = arith.select %c, %same, %u : tensor<*xf32>
  return %r : tensor<*xf32>
}
