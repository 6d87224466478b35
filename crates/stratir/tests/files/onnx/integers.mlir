// RUN: run
// Integer operators at their edges: nothing traps, and unsigned numbers compare and divide as such.

!i = tensor<6xi32>
!u = tensor<6xui8>
!f = tensor<6xf32>

func.func @f(%x: !i, %y: !i, %z: !f) -> (!i, !i, !i, !i, !i, !i, !i, !i, !i) {
  %quotient = "onnx.Div"(%x, %y) : (!i, !i) -> !i
  %floored = "onnx.Mod"(%x, %y) : (!i, !i) -> !i
  %truncated = "onnx.Mod"(%x, %y) <{fmod = 1}> : (!i, !i) -> !i
  %power = "onnx.Pow"(%x, %y) : (!i, !i) -> !i
  %sign = "onnx.Sign"(%y) : (!i) -> !i
  %saturated = "onnx.Cast"(%z) <{to = 6}> : (!f) -> !i
  %a = "onnx.Cast"(%x) <{to = 2}> : (!i) -> !u
  %b = "onnx.CastLike"(%y, %a) : (!i, !u) -> !u
  %q = "onnx.Div"(%a, %b) : (!u, !u) -> !u
  %unsigned_quotient = "onnx.Cast"(%q) <{to = 6}> : (!u) -> !i
  %less = "onnx.Less"(%a, %b) : (!u, !u) -> tensor<6xi1>
  %chosen = "onnx.Where"(%less, %x, %y) : (tensor<6xi1>, !i, !i) -> !i
  %three = onnx.Constant dense<3> : tensor<i32>
  %clipped = "onnx.Clip"(%x, %three) <{operandSegmentSizes = array<i32: 1, 0, 1>}> : (!i, tensor<i32>) -> !i
  return %quotient, %floored, %truncated, %power, %sign, %saturated, %unsigned_quotient, %chosen, %clipped
    : !i, !i, !i, !i, !i, !i, !i, !i, !i
}

func.func @main() -> (!i, !i, !i, !i, !i, !i, !i, !i, !i) {
  %x = arith.constant dense<[7, -7, 7, -2147483648, -1, 3]> : !i
  %y = arith.constant dense<[0, 2, -2, -1, 101, 19]> : !i
  %z = arith.constant dense<[2.9, -2.9, 3.0e9, -3.0e9, 0x7FC00000, 0x7F800000]> : !f
  %r:9 = call @f(%x, %y, %z) : (!i, !i, !f) -> (!i, !i, !i, !i, !i, !i, !i, !i, !i)
  return %r#0, %r#1, %r#2, %r#3, %r#4, %r#5, %r#6, %r#7, %r#8 : !i, !i, !i, !i, !i, !i, !i, !i, !i
}
