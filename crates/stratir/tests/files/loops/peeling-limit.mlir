// FAIL: opt --scf-for-loop-peeling=peel-front

// Each level doubles the nest.
func.func @deep(%n: index) {
  scf.for %i0 = %n to %n step %n {
  scf.for %i1 = %n to %n step %n {
  scf.for %i2 = %n to %n step %n {
  scf.for %i3 = %n to %n step %n {
  scf.for %i4 = %n to %n step %n {
  scf.for %i5 = %n to %n step %n {
  scf.for %i6 = %n to %n step %n {
  scf.for %i7 = %n to %n step %n {
  scf.for %i8 = %n to %n step %n {
  scf.for %i9 = %n to %n step %n {
  scf.for %i10 = %n to %n step %n {
  scf.for %i11 = %n to %n step %n {
  scf.for %i12 = %n to %n step %n {
  scf.for %i13 = %n to %n step %n {
  scf.for %i14 = %n to %n step %n {
  scf.for %i15 = %n to %n step %n {
  scf.for %i16 = %n to %n step %n {
  scf.for %i17 = %n to %n step %n {
  scf.for %i18 = %n to %n step %n {
  scf.for %i19 = %n to %n step %n {
    vector.print %n : index
  }}}}}}}}}}}}}}}}}}}}
  return
}
