// RUN: opt --cse

// The third differs in how it uses its arguments, and the fourth in what it takes from outside.
func.func @regions(%a: index, %b: index) -> (tensor<2xindex>, tensor<2xindex>, tensor<2xindex>, tensor<2xindex>) {
  %0 = tensor.generate {
  ^bb0(%i: index):
    %x = arith.subi %i, %a : index
    tensor.yield %x : index
  } : tensor<2xindex>
  %1 = tensor.generate {
  ^bb0(%i: index):
    %x = arith.subi %i, %a : index
    tensor.yield %x : index
  } : tensor<2xindex>
  %2 = tensor.generate {
  ^bb0(%i: index):
    %x = arith.subi %a, %i : index
    tensor.yield %x : index
  } : tensor<2xindex>
  %3 = tensor.generate {
  ^bb0(%i: index):
    %x = arith.subi %i, %b : index
    tensor.yield %x : index
  } : tensor<2xindex>
  return %0, %1, %2, %3 : tensor<2xindex>, tensor<2xindex>, tensor<2xindex>, tensor<2xindex>
}
