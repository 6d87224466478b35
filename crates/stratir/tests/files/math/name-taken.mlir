// RUN: opt --split-input-file --verify-diagnostics --convert-math-to-libm

// expected-note @below {{declared here}}
func.func private @erff(i32) -> i32
func.func @other_type(%x: f32) -> f32 {
  // expected-error @below {{is not a `func.func` of type `(f32) -> f32`}}
  %0 = math.erf %x : f32
  return %0 : f32
}

// -----

// The call would never end.
// expected-note @below {{declared here}}
func.func @cbrt(%x: f64) -> f64 {
  // expected-error @below {{is the function that holds it}}
  %0 = math.cbrt %x : f64
  return %0 : f64
}
