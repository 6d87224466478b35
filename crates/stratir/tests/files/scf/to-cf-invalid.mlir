// RUN: opt --convert-scf-to-cf --verify-diagnostics

func.func @shared(%t: tensor<4xf32>) {
  // expected-error @below {{cannot be lowered to branches while it shares tensors}}
  %r = scf.forall (%i) in (4) shared_outs(%out = %t) -> tensor<4xf32> {}
  return
}
