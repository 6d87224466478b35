func.func @length_squared(%p: !starter.point) -> f64 {
  %dot = starter.dot %p, %p
  return %dot : f64
}

func.func @main() {
  %one = arith.constant 1.0 : f64
  %two = arith.constant 2.0 : f64
  %p = starter.make %one, %two
  %flipped = starter.flip %p
  %again = starter.flip %flipped
  %sum = starter.add %flipped, %again
  %result = call @length_squared(%sum) : (!starter.point) -> f64
  // Prints 18.
  vector.print %result : f64
  return
}
