// RUN: opt --canonicalize
func.func @identities(%z: complex<f32>, %w: complex<f32>) -> complex<f32> attributes {i = #complex.number<:f32 0.0, 1.0>} {
  %one = complex.constant [1.0 : f32, 0.0 : f32] : complex<f32>
  %0 = complex.mul %z, %one : complex<f32>
  %1 = complex.sub %0, %w : complex<f32>
  %2 = complex.add %w, %1 : complex<f32>
  %3 = complex.conj %2 : complex<f32>
  %4 = complex.conj %3 : complex<f32>
  %re = complex.re %4 : complex<f32>
  %im = complex.im %4 : complex<f32>
  %5 = complex.create %re, %im : complex<f32>
  return %5 : complex<f32>
}

func.func @negated_part(%a: f32, %b: f32) -> f32 {
  %0 = complex.create %a, %b : complex<f32>
  %1 = complex.neg %0 : complex<f32>
  %2 = complex.im %1 : complex<f32>
  return %2 : f32
}

// No one op casts between two complex types.
func.func @casts(%z: complex<f32>) -> (f64, complex<i32>) {
  %0 = complex.bitcast %z : complex<f32> to i64
  %1 = arith.bitcast %0 : i64 to f64
  %2 = complex.bitcast %0 : i64 to complex<i32>
  return %1, %2 : f64, complex<i32>
}
