// RUN: opt --allow-unregistered-dialect --convert-scf-to-cf

// Attributes of the LLVM dialect move to the branch that closes the loop. Others are dropped.
#annotation = #llvm.loop_annotation<mustProgress = true>
func.func @loops(%n: index, %c: i1) {
  scf.for %i = %n to %n step %n {} {loop_annotation = #annotation, my.tag}
  scf.while : () -> () { scf.condition(%c) } do { scf.yield } attributes {loop_annotation = #annotation}
  return
}
