// RUN: opt --allow-unregistered-dialect --split-input-file --verify-diagnostics

func.func @f(%c: i1, %x: i8) {
  // expected-error @below {{`cf.br` passes 1 values to successor #0, which takes 0}}
  cf.br ^end(%x : i8)
^end:
  return
}
// -----
func.func @f(%c: i1, %x: i8) {
  // expected-error @below {{needs a weight for each of its 2 successors, but has 1}}
  cf.cond_br %c weights([1]), ^end, ^end
^end:
  return
}
// -----
func.func @f(%c: i1, %x: i8) {
  // expected-error @below {{needs a branch weight that is not zero}}
  cf.cond_br %c weights([0, 0]), ^end, ^end
^end:
  return
}
// -----
func.func @f(%c: i1, %x: i8) {
  // expected-error @below {{expected `default`, which comes before the cases}}
  cf.switch %x : i8, [1: ^end]
^end:
  return
}
// -----
func.func @f(%c: i1, %x: i8) {
  // expected-error @below {{this integer is out of range for `i8`}}
  cf.switch %x : i8, [default: ^end, 256: ^end]
^end:
  return
}
// -----
func.func @f(%c: i1, %x: i8) {
  cf.switch %x : i8, [default: ^end,
    // expected-error @below {{expected a number, found `one`}}
    one: ^end]
^end:
  return
}
// -----
func.func @f(%c: i1, %x: i8) {
  // expected-error @below {{`cf.switch` passes 1 values to successor #1, which takes 0}}
  cf.switch %x : i8, [default: ^end, 1: ^end(%c : i1)]
^end:
  return
}
// -----
func.func @f(%c: i1, %x: i8) {
  // expected-error @below {{`cf.switch` can only switch on an integer}}
  cf.switch %x : f32, [default: ^end]
^end:
  return
}
// -----
func.func @f(%c: i1, %x: i8) {
  // expected-error @below {{has 1 cases, but no `case_values`}}
  "cf.switch"(%x)[^end, ^end] <{case_operand_segments = array<i32: 0>,
    operandSegmentSizes = array<i32: 1, 0, 0>}> : (i8) -> ()
^end:
  return
}
// -----
func.func @f(%c: i1, %x: i8) {
  // expected-error @below {{has 1 cases, but `case_operand_segments` has 0 sizes}}
  "cf.switch"(%x)[^end, ^end] <{case_operand_segments = array<i32>, case_values = dense<1> : vector<1xi8>,
    operandSegmentSizes = array<i32: 1, 0, 0>}> : (i8) -> ()
^end:
  return
}
// -----
func.func @f(%c: i1, %x: i8) {
  // expected-error @below {{has 0 case operands, but `case_operand_segments` adds up to 1}}
  "cf.switch"(%x)[^end, ^end] <{case_operand_segments = array<i32: 1>, case_values = dense<1> : vector<1xi8>,
    operandSegmentSizes = array<i32: 1, 0, 0>}> : (i8) -> ()
^end:
  return
}
// -----
func.func @f(%c: i1, %x: i8) {
  // expected-error @below {{`cf.switch` switches on `i8`, but its case values are `i16`}}
  "cf.switch"(%x)[^end, ^end] <{case_operand_segments = array<i32: 0>, case_values = dense<1> : vector<1xi16>,
    operandSegmentSizes = array<i32: 1, 0, 0>}> : (i8) -> ()
^end:
  return
}
// -----
func.func @f(%c: i1, %x: i8) {
  // expected-error @below {{has 1 cases, but 2 case values}}
  "cf.switch"(%x)[^end, ^end] <{case_operand_segments = array<i32: 0>, case_values = dense<1> : vector<2xi8>,
    operandSegmentSizes = array<i32: 1, 0, 0>}> : (i8) -> ()
^end:
  return
}
