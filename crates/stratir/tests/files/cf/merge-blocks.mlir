// RUN: opt --allow-unregistered-dialect --canonicalize=region-simplify=aggressive

// The values that differ become one argument, however often they are used.
func.func @differing(%c: i1, %a: i32, %b: i32) -> i32 {
  cf.cond_br %c, ^left, ^right
^left:
  %0 = arith.muli %a, %a : i32
  return %0 : i32
^right:
  %1 = arith.muli %b, %b : i32
  return %1 : i32
}

// An unknown terminator cannot be given more operands.
func.func @unknown_branch(%a: i32, %b: i32) -> i32 {
  "user.branch"()[^left, ^right] : () -> ()
^left:
  return %a : i32
^right:
  return %b : i32
}

func.func @redundant(%c: i1, %a: i32) -> i32 {
  cf.cond_br %c, ^side, ^join(%a : i32)
^side:
  "user.effect"() : () -> ()
  cf.br ^join(%a : i32)
^join(%x: i32):
  return %x : i32
}
