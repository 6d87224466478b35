// RUN: opt --one-shot-bufferize=bufferize-function-boundaries

// A tile that is taken out, changed by a callee and put back needs no copy.
func.func private @touch(%t: tensor<4xf32>, %x: f32, %i: index) -> tensor<4xf32> {
  %new = tensor.insert %x into %t[%i] : tensor<4xf32>
  return %new : tensor<4xf32>
}
func.func @tiles(%t: tensor<?xf32>, %x: f32, %from: index, %to: index, %step: index) -> tensor<?xf32> {
  %all = scf.for %i = %from to %to step %step iter_args(%whole = %t) -> tensor<?xf32> {
    %tile = tensor.extract_slice %whole[%i] [4] [1] : tensor<?xf32> to tensor<4xf32>
    %new = func.call @touch(%tile, %x, %from) : (tensor<4xf32>, f32, index) -> tensor<4xf32>
    %next = tensor.insert_slice %new into %whole[%i] [4] [1] : tensor<4xf32> into tensor<?xf32>
    scf.yield %next : tensor<?xf32>
  }
  return %all : tensor<?xf32>
}

// A constant stays read-only after a function has returned it.
func.func private @ones() -> tensor<4xf32> {
  %ones = arith.constant dense<1.0> : tensor<4xf32>
  return %ones : tensor<4xf32>
}
func.func @change_constant(%x: f32, %i: index) -> tensor<4xf32> {
  %ones = call @ones() : () -> tensor<4xf32>
  %new = tensor.insert %x into %ones[%i] : tensor<4xf32>
  return %new : tensor<4xf32>
}

// Either branch gives undefined elements, so the write spoils nothing.
func.func @undefined_either_way(%c: i1, %x: f32, %i: index) -> (tensor<4xf32>, tensor<4xf32>) {
  %outer = tensor.empty() : tensor<4xf32>
  %t = scf.if %c -> tensor<4xf32> {
    %inner = tensor.empty() : tensor<4xf32>
    scf.yield %inner : tensor<4xf32>
  } else {
    scf.yield %outer : tensor<4xf32>
  }
  %new = tensor.insert %x into %t[%i] : tensor<4xf32>
  return %new, %t : tensor<4xf32>, tensor<4xf32>
}

// A thread that replaces all of an output, whose size is dynamic, computes in it.
func.func @one_thread(%t: tensor<?xf32>, %x: f32) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %size = tensor.dim %t, %c0 : tensor<?xf32>
  %r = scf.forall (%i) in (1) shared_outs(%out = %t) -> tensor<?xf32> {
    %new = linalg.fill ins(%x : f32) outs(%out : tensor<?xf32>) -> tensor<?xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %new into %out[0] [%size] [1] : tensor<?xf32> into tensor<?xf32>
    }
  }
  return %r : tensor<?xf32>
}
