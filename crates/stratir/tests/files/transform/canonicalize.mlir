// RUN: opt --canonicalize --allow-unregistered-dialect
func.func private @callee(i32) -> i32
func.func @constants_merge_and_gather(%c: i1) {
  %a = arith.constant 1 : i32
  scf.if %c {
    %b = arith.constant 1 : i32
    %two = arith.addi %a, %b : i32
    "some.use"(%b, %two) : (i32, i32) -> ()
  }
  return
}
func.func @values_that_only_feed_each_other(%a: i32) {
  cf.br ^loop(%a : i32)
^loop(%count: i32):
  %next = arith.muli %count, %a : i32
  %again = "some.test"() : () -> i1
  cf.cond_br %again, ^loop(%next : i32), ^done
^unreachable:
  %self = arith.addi %self, %self : i32
  cf.br ^loop(%self : i32)
^done:
  return
}
func.func @indirect_call_of_a_constant(%a: i32) -> i32 {
  %f = constant @callee : (i32) -> i32
  %r = call_indirect %f(%a) : (i32) -> i32
  return %r : i32
}
