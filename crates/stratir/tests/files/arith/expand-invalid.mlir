// RUN: opt --arith-expand=include-bf16=true --split-input-file --verify-diagnostics
func.func @dynamic(%t: tensor<?xi8>) {
  // expected-error @below {{is left after the conversion}}
  %0 = arith.ceildivsi %t, %t : tensor<?xi8>
  return
}
// -----
func.func @mode(%x: f32) {
  // expected-error @below {{is left after the conversion}}
  %0 = arith.truncf %x upward : f32 to bf16
  return
}
