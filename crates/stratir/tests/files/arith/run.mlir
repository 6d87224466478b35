// RUN: run
// The operands are arguments, so nothing is folded.

func.func @integers(%a: i32, %b: i32) {
  %0 = arith.ceildivsi %a, %b : i32
  %1 = arith.floordivsi %a, %b : i32
  %2 = arith.ceildivui %a, %b : i32
  %3 = arith.remsi %a, %b : i32
  %4 = arith.minui %a, %b : i32
  %low, %high = arith.mului_extended %a, %b : i32
  %sum, %carry = arith.addui_extended %a, %b : i32, i1
  vector.print %0 : i32
  vector.print %1 : i32
  vector.print %2 : i32
  vector.print %3 : i32
  vector.print %4 : i32
  vector.print %high : i32
  vector.print %carry : i1
  return
}

func.func @floats(%x: f32, %y: f32) {
  %0 = arith.remf %x, %y : f32
  %1 = arith.maximumf %x, %y : f32
  %2 = arith.fptosi %x : f32 to i64
  %3 = arith.cmpf olt, %x, %y : f32
  vector.print %0 : f32
  vector.print %1 : f32
  vector.print %2 : i64
  vector.print %3 : i1
  return
}

func.func @main() {
  %a = arith.constant -7 : i32
  %b = arith.constant 8 : i32
  call @integers(%a, %b) : (i32, i32) -> ()
  %x = arith.constant -7.5 : f32
  %y = arith.constant 2.0 : f32
  call @floats(%x, %y) : (f32, f32) -> ()
  return
}
