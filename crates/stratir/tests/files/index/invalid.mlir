// RUN: opt --split-input-file --verify-diagnostics

func.func @neither(%n: i32) {
  // expected-error @below {{needs `index` on exactly one side}}
  %0 = index.casts %n : i32 to i64
  return
}

// -----

func.func @both(%n: index) {
  // expected-error @below {{needs `index` on exactly one side}}
  %0 = index.castu %n : index to index
  return
}
