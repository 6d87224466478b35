// RUN: run
// Ties, NaNs, no elements, and sums that their own type could not add up.

!x = tensor<2x3xf32>
!rows = tensor<2xf32>
!places = tensor<2xi64>

func.func @f(%x: !x, %bytes: tensor<3xi8>, %halves: tensor<4096xf16>)
    -> (!rows, tensor<1x3xf32>, !places, !places, tensor<i8>, tensor<f16>, !rows) {
  %first = onnx.Constant dense<0> : tensor<1xi64>
  %last = onnx.Constant dense<-1> : tensor<1xi64>
  %max = "onnx.ReduceMax"(%x, %last) <{keepdims = 0}> : (!x, tensor<1xi64>) -> !rows
  %product = "onnx.ReduceProd"(%x, %first) : (!x, tensor<1xi64>) -> tensor<1x3xf32>
  %early = "onnx.ArgMax"(%x) <{axis = 1, keepdims = 0}> : (!x) -> !places
  %late = "onnx.ArgMax"(%x) <{axis = 1, keepdims = 0, select_last_index = 1}> : (!x) -> !places
  %mean = "onnx.ReduceMean"(%bytes) <{keepdims = 0}> : (tensor<3xi8>) -> tensor<i8>
  %sum = "onnx.ReduceSum"(%halves) <{keepdims = 0}> : (tensor<4096xf16>) -> tensor<f16>
  %nothing = tensor.empty() : tensor<2x0xf32>
  %min = "onnx.ReduceMin"(%nothing, %last) <{keepdims = 0}> : (tensor<2x0xf32>, tensor<1xi64>) -> !rows
  return %max, %product, %early, %late, %mean, %sum, %min
    : !rows, tensor<1x3xf32>, !places, !places, tensor<i8>, tensor<f16>, !rows
}

func.func @main() -> (!rows, tensor<1x3xf32>, !places, !places, tensor<i8>, tensor<f16>, !rows) {
  %x = arith.constant dense<[[5.0, 2.0, 5.0], [1.0, 0x7FC00000, 3.0]]> : !x
  %bytes = arith.constant dense<[100, 110, 121]> : tensor<3xi8>
  %halves = arith.constant dense<1.0> : tensor<4096xf16>
  %r:7 = call @f(%x, %bytes, %halves) : (!x, tensor<3xi8>, tensor<4096xf16>)
    -> (!rows, tensor<1x3xf32>, !places, !places, tensor<i8>, tensor<f16>, !rows)
  return %r#0, %r#1, %r#2, %r#3, %r#4, %r#5, %r#6
    : !rows, tensor<1x3xf32>, !places, !places, tensor<i8>, tensor<f16>, !rows
}
