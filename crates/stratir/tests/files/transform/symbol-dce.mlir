// RUN: opt --symbol-dce --allow-unregistered-dialect
func.func private @unused()
func.func private @only_used_by_unused()
func.func private @unused_caller() {
  call @only_used_by_unused() : () -> ()
  call @unused_caller() : () -> ()
  return
}
func.func private @named_in_an_attribute()
module @inner attributes {sym_visibility = "private"} {
  func.func nested @reached()
  func.func nested @not_reached()
}
func.func @main() {
  "some.op"() {targets = [{deep = @named_in_an_attribute}, @inner::@reached]} : () -> ()
  return
}
