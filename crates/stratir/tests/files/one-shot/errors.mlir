// RUN: opt --one-shot-bufferize=bufferize-function-boundaries --split-input-file --verify-diagnostics

func.func @new_buffer_each_round(%t: tensor<4xf32>, %n: index) -> tensor<4xf32> {
  %r = scf.for %i = %n to %n step %n iter_args(%old = %t) -> tensor<4xf32> {
    %new = tensor.empty() : tensor<4xf32>
    // expected-error @below {{passes on another buffer than it got}}
    scf.yield %new : tensor<4xf32>
  }
  return %r : tensor<4xf32>
}

// -----

func.func @elementwise(%t: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @below {{could not be bufferized}}
  %r = arith.negf %t : tensor<4xf32>
  return %r : tensor<4xf32>
}

// -----

func.func @may_share(%m: memref<4xf32>) -> tensor<4xf32> {
  // expected-error @below {{needs `restrict`}}
  %t = bufferization.to_tensor %m : memref<4xf32> to tensor<4xf32>
  return %t : tensor<4xf32>
}
