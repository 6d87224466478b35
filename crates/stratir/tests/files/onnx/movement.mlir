// RUN: run
// The operands are arguments, so that nothing is folded.

func.func @f(%x: tensor<2x3xi32>, %i: tensor<4xi64>, %k: tensor<i64>)
    -> (tensor<2x2xi32>, tensor<2x4xi32>, tensor<3xi32>, tensor<2x2xi32>, tensor<2x1xi32>, tensor<2x3xi32>, tensor<2x6xi32>, tensor<2x2xi32>, tensor<3x2xi32>, tensor<2x3xi32>) {
  %cm1_9 = onnx.Constant dense<[-1, 9]> : tensor<2xi64>
  %cmin_m9 = onnx.Constant dense<[-9223372036854775808, -9]> : tensor<2xi64>
  %cm1_m2 = onnx.Constant dense<[-1, -2]> : tensor<2xi64>
  %back = "onnx.Slice"(%x, %cm1_9, %cmin_m9, %cm1_m2) <{operandSegmentSizes = array<i32: 1, 1, 1, 0, 1>}>
    : (tensor<2x3xi32>, tensor<2xi64>, tensor<2xi64>, tensor<2xi64>) -> tensor<2x2xi32>
  %picked = "onnx.Gather"(%x, %i) <{axis = 1}> : (tensor<2x3xi32>, tensor<4xi64>) -> tensor<2x4xi32>
  %sm1 = onnx.Constant dense<-1> : tensor<i64>
  %row = "onnx.Gather"(%x, %sm1) : (tensor<2x3xi32>, tensor<i64>) -> tensor<3xi32>
  %left, %right = "onnx.Split"(%x) <{axis = -1}> : (tensor<2x3xi32>) -> (tensor<2x2xi32>, tensor<2x1xi32>)
  %joined = "onnx.Concat"(%right, %left) <{axis = 1}> : (tensor<2x1xi32>, tensor<2x2xi32>) -> tensor<2x3xi32>
  %c1_2 = onnx.Constant dense<[1, 2]> : tensor<2xi64>
  %tiled = "onnx.Tile"(%x, %c1_2) : (tensor<2x3xi32>, tensor<2xi64>) -> tensor<2x6xi32>
  %c2 = onnx.Constant dense<[2]> : tensor<1xi64>
  %spread = "onnx.Expand"(%right, %c2) : (tensor<2x1xi32>, tensor<1xi64>) -> tensor<2x2xi32>
  %turned = "onnx.Transpose"(%x) : (tensor<2x3xi32>) -> tensor<3x2xi32>
  %lower = "onnx.Trilu"(%x, %k) <{upper = 0}> : (tensor<2x3xi32>, tensor<i64>) -> tensor<2x3xi32>
  return %back, %picked, %row, %left, %right, %joined, %tiled, %spread, %turned, %lower
    : tensor<2x2xi32>, tensor<2x4xi32>, tensor<3xi32>, tensor<2x2xi32>, tensor<2x1xi32>, tensor<2x3xi32>, tensor<2x6xi32>, tensor<2x2xi32>, tensor<3x2xi32>, tensor<2x3xi32>
}

func.func @main() -> (tensor<2x2xi32>, tensor<2x4xi32>, tensor<3xi32>, tensor<2x2xi32>, tensor<2x1xi32>, tensor<2x3xi32>, tensor<2x6xi32>, tensor<2x2xi32>, tensor<3x2xi32>, tensor<2x3xi32>) {
  %x = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %i = arith.constant dense<[-1, 1, 99, -99]> : tensor<4xi64>
  %k = arith.constant dense<1> : tensor<i64>
  %r:10 = call @f(%x, %i, %k) : (tensor<2x3xi32>, tensor<4xi64>, tensor<i64>)
    -> (tensor<2x2xi32>, tensor<2x4xi32>, tensor<3xi32>, tensor<2x2xi32>, tensor<2x1xi32>, tensor<2x3xi32>, tensor<2x6xi32>, tensor<2x2xi32>, tensor<3x2xi32>, tensor<2x3xi32>)
  return %r#0, %r#1, %r#2, %r#3, %r#4, %r#5, %r#6, %r#7, %r#8, %r#9
    : tensor<2x2xi32>, tensor<2x4xi32>, tensor<3xi32>, tensor<2x2xi32>, tensor<2x1xi32>, tensor<2x3xi32>, tensor<2x6xi32>, tensor<2x2xi32>, tensor<3x2xi32>, tensor<2x3xi32>
}
