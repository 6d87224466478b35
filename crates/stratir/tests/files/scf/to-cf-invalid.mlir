// RUN: opt --convert-scf-to-cf --split-input-file --verify-diagnostics

func.func @shared(%t: tensor<4xf32>) {
  // expected-error @below {{cannot be lowered to branches while it shares tensors}}
  %r = scf.forall (%i) in (4) shared_outs(%out = %t) -> tensor<4xf32> {}
  return
}
// -----
%yes = arith.constant true
// expected-error @below {{in a block that has no terminator}}
scf.if %yes {}
