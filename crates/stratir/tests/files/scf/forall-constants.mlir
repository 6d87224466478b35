// RUN: opt
// Operands that are the constants 0 and 1 are left out, as the numbers are.
func.func @forall(%n: index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  scf.forall (%i) = (%zero) to (%n) step (%one) {}
  scf.forall (%i) = (%one) to (%n) step (%one) {}
  return
}
