// RUN: opt --split-input-file --verify-diagnostics
// expected-error @below {{needs an array of two `f32` numbers}}
%0 = complex.constant [1.0 : f32] : complex<f32>

// -----
func.func @width(%z: complex<f32>) {
  // expected-error @below {{needs an integer or float of 64 bits, not `i32`}}
  %0 = complex.bitcast %z : complex<f32> to i32
  return
}
