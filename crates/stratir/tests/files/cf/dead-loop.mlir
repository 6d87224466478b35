// RUN: opt --canonicalize
// Merging the blocks of a loop that was cut off makes its additions use each other.
func.func private @use(index) -> i1
func.func @dead_loop(%a: index) {
  %never = arith.constant false
  %one = arith.constant 1 : index
  cf.cond_br %never, ^head(%a : index), ^end
^head(%x: index):
  %y = arith.addi %x, %one : index
  %again = func.call @use(%y) : (index) -> i1
  cf.cond_br %again, ^latch, ^end
^latch:
  %z = arith.addi %y, %one : index
  %w = arith.addi %z, %one : index
  %ignored = func.call @use(%z) : (index) -> i1
  cf.br ^head(%w : index)
^end:
  return
}
