// RUN: opt --split-input-file --verify-diagnostics
// expected-error @below {{has no body, so it cannot be public}}
func.func @declared()
// -----
// expected-note @below {{declared here}}
func.func @f() -> i32 {
  return // expected-error {{gives (), but @f returns (i32)}}
}
// -----
func.func @f(%a: i32) {
  call @f() : () -> () // expected-error {{uses @f as `() -> ()`, but it is `(i32) -> ()`}}
  return
}
// -----
func.func @f() {
  call @g() : () -> () // expected-error {{refers to @g, which is not defined}}
  return
}
// -----
%outer = arith.constant 1 : i32
func.func @f() -> i32 {
  return %outer : i32 // expected-error {{a function cannot capture values}}
}
// -----
// expected-error @below {{visibility goes before its name}}
func.func @hidden() attributes {sym_visibility = "private"}
