// RUN: opt --allow-unregistered-dialect --split-input-file --verify-diagnostics

// expected-error @below {{`%x` is not defined, or not where it can be seen from here}}
"my.use"(%x) : (i32) -> ()
// -----
%x = "my.def"() : () -> i32
// expected-error @below {{`%x` is defined twice}}
%x = "my.def"() : () -> i32
// -----
%x = "my.def"() : () -> i32
// expected-error @below {{`%x` is a `f32` here, but a `i32` elsewhere}}
"my.use"(%x) : (f32) -> ()
// -----
%x:2 = "my.def"() : () -> (i1, i1)
// expected-error @below {{`%x#2` is not defined, or not where it can be seen from here}}
"my.use"(%x#2) : (i1) -> ()
// -----
// expected-error @below {{has 1 results, but 2 are named}}
%x, %y = "my.def"() : () -> i32
// -----
// expected-error @below {{a group of results cannot be empty}}
%x:0 = "my.def"() : () -> ()
// -----
// expected-error @below {{the op has 0 operands, but its type has 1}}
"my.op"() : (i32) -> ()
// -----
// expected-error @below {{expected a function type, found `i32`}}
"my.op"() : i32
// -----
// expected-error @below {{an op's name cannot be empty or hold a null byte}}
""() : () -> ()
// -----
// expected-error @below {{unknown op `func.retrun`}}
func.retrun
// -----
%x = "my.def"() : () -> i32
func.func @f() -> i32 {
  // expected-error @below {{`%x` belongs to another function; a function cannot capture values}}
  return %x : i32
}
// -----
func.func @f() {
  // expected-error @below {{the block `^nowhere` is not defined in this region}}
  cf.br ^nowhere
}
// -----
func.func @f() {
  return
^a:
  return
// expected-error @below {{the block `^a` is defined twice}}
^a:
  return
}
// -----
// expected-error @below {{has a branch to the entry block of region #0}}
func.func @f() {
^entry:
  cf.br ^entry
}
// -----
func.func @f() {
  // expected-error @below {{`my.use` uses operand #0 where its definition does not dominate it}}
  "my.use"(%x) : (i1) -> ()
  %x = "my.def"() : () -> i1
  return
}
// -----
func.func @f() {
  // expected-error @below {{`func.return` is a terminator, so it must be the last op of its block}}
  return
  return
}
// -----
func.func @f() {
  // expected-error @below {{`arith.constant` ends its block, but is not a terminator}}
  %x = arith.constant true
}
// -----
func.func @f(%n: index) {
  "my.use"(%i) : (index) -> ()
  // expected-error @below {{the name `%i` is taken already}}
  scf.for %i = %n to %n step %n {}
  return
}
// -----
module @twice {}
// expected-error @below {{`builtin.module` defines @twice a second time}}
module @twice {}
// -----
// expected-error @below {{has the attribute `plain`, which needs a dialect prefix}}
module attributes {plain} {}
// -----
// expected-error @below {{`builtin.module` takes no block arguments in region #0}}
module {
^bb0(%x: i32):
}
// -----
// expected-error @below {{has the visibility "secret", not "public", "private" or "nested"}}
module @m attributes {sym_visibility = "secret"} {}
// -----
// expected-error @below {{needs at least one result}}
"builtin.unrealized_conversion_cast"() : () -> ()
// -----
// expected-error @below {{expected a value such as `%x`}}
%x, "my.def"() : () -> i32
