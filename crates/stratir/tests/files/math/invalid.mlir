// RUN: opt --split-input-file --verify-diagnostics

func.func @integer(%n: i32) {
  // expected-error @below {{a float}}
  %0 = math.sqrt %n : i32
  return
}

// -----

func.func @shapes(%x: vector<2xf32>, %n: i32) {
  // expected-error @below {{of one shape}}
  %0 = math.fpowi %x, %n : vector<2xf32>, i32
  return
}
