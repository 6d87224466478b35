// RUN: opt --inline --split-input-file
func.func private @square(%a: i32) -> i32 {
  %0 = arith.muli %a, %a : i32
  return %0 : i32
}
func.func private @fourth(%a: i32) -> i32 {
  %0 = call @square(%a) : (i32) -> i32
  %1 = call @square(%0) : (i32) -> i32
  return %1 : i32
}
func.func @chain(%a: i32) -> (i32, i32) {
  %0 = call @fourth(%a) : (i32) -> i32
  %1 = call @square(%a) {no_inline} : (i32) -> i32
  return %0, %1 : i32, i32
}
// -----
func.func private @effect()
func.func private @branchy(%c: i1, %a: i32, %b: i32) -> i32 {
  cf.cond_br %c, ^yes, ^no
^yes:
  call @effect() : () -> ()
  return %a : i32
^no:
  return %b : i32
}
// Several blocks fit in a function, but not in the one block of an `scf.if`.
func.func @blocks(%c: i1, %a: i32, %b: i32) -> i32 {
  %0 = call @branchy(%c, %a, %b) : (i1, i32, i32) -> i32
  scf.if %c {
    %1 = func.call @branchy(%c, %0, %b) : (i1, i32, i32) -> i32
  }
  return %0 : i32
}
// -----
func.func private @ping() {
  call @pong() : () -> ()
  return
}
func.func private @pong() {
  call @ping() : () -> ()
  return
}
func.func @cycle() {
  call @ping() : () -> ()
  return
}
// -----
func.func private @fill(memref<512xi64>)
func.func private @scratch() {
  %buffer = memref.alloca() : memref<512xi64>
  call @fill(%buffer) : (memref<512xi64>) -> ()
  return
}
// Inlined into the loop, the buffer would take new stack in every iteration.
func.func @stack(%n: index, %m: index) {
  call @scratch() : () -> ()
  scf.for %i = %n to %m step %n {
    func.call @scratch() : () -> ()
  }
  return
}
