// RUN: opt --lower-affine --split-input-file --verify-diagnostics

func.func @f(%a: memref<?xf32>, %n: index, %x: f32) {
  // expected-error @below {{the divisor in `d0 mod 0` is not positive}}
  %j = affine.apply affine_map<(d0) -> (d0 mod 0)>(%n)
  return
}
// -----
func.func @f(%a: memref<?xf32>, %n: index, %x: f32) {
  // expected-error @below {{the divisor in `d0 floordiv -2` is not positive}}
  %v = affine.load %a[%n floordiv -2] : memref<?xf32>
  return
}
// -----
func.func @f(%a: memref<?xf32>, %n: index, %x: f32) {
  // expected-error @below {{its step 0 is not positive}}
  affine.for %i = 0 to 4 step 0 {}
  return
}
