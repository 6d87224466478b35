// Multiplies two matrices of 1024 x 1024 and returns a corner of the product.
// `stratir run examples/matmul.mlir --repeat=10` also reports the time.

!matrix = tensor<1024x1024xf32>

func.func private @pattern(%period: index) -> !matrix {
  %m = tensor.generate {
  ^bb0(%i: index, %j: index):
    %sum = arith.addi %i, %j : index
    %rest = arith.remui %sum, %period : index
    %n = arith.index_cast %rest : index to i32
    %x = arith.sitofp %n : i32 to f32
    tensor.yield %x : f32
  } : !matrix
  return %m : !matrix
}

func.func @main() -> tensor<2x4xf32> {
  %five = arith.constant 5 : index
  %seven = arith.constant 7 : index
  %a = call @pattern(%five) : (index) -> !matrix
  %b = call @pattern(%seven) : (index) -> !matrix
  %zeros = arith.constant dense<0.0> : !matrix
  %c = linalg.matmul ins(%a, %b : !matrix, !matrix) outs(%zeros : !matrix) -> !matrix
  %corner = tensor.extract_slice %c[0, 0] [2, 4] [1, 1] : !matrix to tensor<2x4xf32>
  return %corner : tensor<2x4xf32>
}
