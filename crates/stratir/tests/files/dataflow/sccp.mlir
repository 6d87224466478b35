// RUN: opt --sccp

// The edge that would change %x is never taken.
func.func @optimistic(%more: i1) -> i32 {
  %one = arith.constant 1 : i32
  cf.br ^head(%one : i32)
^head(%x: i32):
  cf.switch %x : i32, [default: ^other, 1: ^same]
^other:
  %y = arith.addi %x, %one : i32
  cf.br ^head(%y : i32)
^same:
  cf.cond_br %more, ^head(%x : i32), ^end
^end:
  return %x : i32
}

// The sum folds in place while %x is taken to be 0, which must leave no trace.
func.func @assumption_is_undone(%a: i32, %n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%x = %zero) -> i32 {
    %sum = arith.addi %x, %a : i32
    scf.yield %sum : i32
  }
  return %r : i32
}

// The fold gives %x, which is no operand of the sum, and varies only later.
func.func @fold_looks_through(%a: i32, %n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%x = %zero, %y = %zero) -> (i32, i32) {
    %less = arith.subi %x, %a : i32
    %back = arith.addi %less, %a : i32
    scf.yield %a, %back : i32, i32
  }
  return %r#1 : i32
}

func.func private @twice(%x: i32) -> i32 {
  %r = arith.addi %x, %x : i32
  return %r : i32
}

func.func private @escapes(%x: i32) -> i32 {
  return %x : i32
}

func.func @calls() -> (i32, i32, (i32) -> i32) {
  %three = arith.constant 3 : i32
  %a = call @twice(%three) : (i32) -> i32
  %b = call @escapes(%a) : (i32) -> i32
  %f = constant @escapes : (i32) -> i32
  return %a, %b, %f : i32, i32, (i32) -> i32
}

func.func @forwarded_twice(%more: i1) -> (i32, i32) {
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %r:2 = scf.while (%x = %one, %y = %one) : (i32, i32) -> (i32, i32) {
    scf.condition(%more) %x, %y : i32, i32
  } do {
  ^bb0(%x: i32, %y: i32):
    scf.yield %x, %two : i32, i32
  }
  return %r#0, %r#1 : i32, i32
}
