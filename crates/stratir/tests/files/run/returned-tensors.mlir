// RUN: run
// RUN: run --repeat=3

func.func @main() -> (tensor<2x2x2xi32>, tensor<?xf16>, tensor<f64>, i32) {
  %cube = arith.constant dense<[[[1, -20], [3, 4]], [[5, 6], [7, 800]]]> : tensor<2x2x2xi32>
  %tenth = arith.constant 0.1 : f16
  %n = arith.constant 3 : index
  %row = tensor.splat %tenth[%n] : tensor<?xf16>
  %tiny = arith.constant dense<1.0e-30> : tensor<f64>
  %seven = arith.constant 7 : i32
  return %cube, %row, %tiny, %seven : tensor<2x2x2xi32>, tensor<?xf16>, tensor<f64>, i32
}
