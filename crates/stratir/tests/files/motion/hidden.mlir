// RUN: opt --pass-pipeline=builtin.module(builtin.module(symbol-dce))

// Only what is in a module that others can name may be used from outside.
module @open {
  func.func nested @kept()
}
module @closed attributes {sym_visibility = "private"} {
  func.func nested @removed()
}
