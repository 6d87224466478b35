// RUN: opt --split-input-file --verify-diagnostics
func.func @f() {
  // expected-error @below {{only signless integers}}
  %0 = arith.constant 1 : ui8
  return
}
// -----
func.func @f() {
  // expected-error @below {{i16}}
  %0 = "arith.constant"() <{value = 1 : i8}> : () -> i16
  return
}
// -----
func.func @f() {
  // expected-error @below {{only by repeating one element}}
  %0 = arith.constant dense<[1, 2]> : vector<[2]xi8>
  return
}
// -----
func.func @f(%a: f32) {
  // expected-error @below {{signless integer or index}}
  %0 = arith.addi %a, %a : f32
  return
}
// -----
func.func @f(%a: i32) {
  // expected-error @below {{a float}}
  %0 = arith.mulf %a, %a : i32
  return
}
// -----
func.func @f(%a: i32) {
  // expected-error @below {{must be wider}}
  %0 = arith.extsi %a : i32 to i32
  return
}
// -----
func.func @f(%a: index) {
  // expected-error @below {{a signless integer}}
  %0 = arith.trunci %a : index to i8
  return
}
// -----
func.func @f(%a: f16) {
  // expected-error @below {{must be narrower}}
  %0 = arith.truncf %a : f16 to bf16
  return
}
// -----
func.func @f(%a: f16) {
  // expected-error @below {{equally wide}}
  %0 = arith.bitcast %a : f16 to i32
  return
}
// -----
func.func @f(%a: i8) {
  // expected-error @below {{exactly one of the two must be `index`}}
  %0 = arith.index_cast %a : i8 to i32
  return
}
// -----
func.func @f(%a: tensor<?xi8>) {
  // expected-error @below {{only the element type may change}}
  %0 = arith.sitofp %a : tensor<?xi8> to tensor<2xf32>
  return
}
// -----
func.func @f(%a: tensor<*xi8>) {
  // expected-error @below {{only the element type may change}}
  %0 = arith.extui %a : tensor<*xi8> to tensor<2xi16>
  return
}
// -----
func.func @f(%a: memref<2xi32>) {
  // expected-error @below {{only the element type may change}}
  %0 = arith.bitcast %a : memref<2xi32> to f32
  return
}
// -----
func.func @f(%a: vector<2xi8>) {
  // expected-error @below {{cannot mix vectors and tensors}}
  %0 = arith.extui %a : vector<2xi8> to tensor<2xi16>
  return
}
// -----
func.func @f(%c: tensor<?xi1>, %a: tensor<2xi8>) {
  // expected-error @below {{needs its condition to be `tensor<2xi1>`}}
  %0 = arith.select %c, %a, %a : tensor<?xi1>, tensor<2xi8>
  return
}
// -----
func.func @f(%a: i8) {
  // expected-error @below {{slt}}
  %0 = arith.cmpi olt, %a, %a : i8
  return
}
// -----
func.func @f(%a: i8) {
  // expected-error @below {{i1}}
  %0:2 = arith.addui_extended %a, %a : i8, i8
  return
}
