// RUN: opt --allow-unregistered-dialect --canonicalize --mlir-print-local-scope

func.func @common_run(%x: index, %n: index, %y: index) -> (index) {
  %d:3 = affine.delinearize_index %x into (2, %n, 8) : index, index, index
  %r = affine.linearize_index [%y, %d#1, %d#2] by (5, %n, 8) : index
  return %r : index
}

func.func @not_disjoint(%x: index, %y: index) -> (index) {
  %d:3 = affine.delinearize_index %x into (3, 5) : index, index, index
  %r = affine.linearize_index [%y, %d#0, %d#1, %d#2, %y] by (9, 2, 3, 5, 7) : index
  return %r : index
}

func.func @run_with_other_uses(%x: index, %y: index) -> (index, index) {
  %d:4 = affine.delinearize_index %x into (4, 3, 5, 6) : index, index, index, index
  %r = affine.linearize_index [%y, %d#1, %d#2, %y] by (9, 3, 5, 7) : index
  return %r, %d#1 : index, index
}

func.func @common_tail(%a: index, %b: index, %c: index) -> (index, index) {
  %l = affine.linearize_index disjoint [%a, %b, %c] by (2, 4, 8) : index
  %d:2 = affine.delinearize_index %l into (8) : index, index
  return %d#0, %d#1 : index, index
}

func.func @split_innermost(%a: index, %b: index) -> (index, index, index, index) {
  %l = affine.linearize_index disjoint [%a, %b] by (64, 32) : index
  %d:4 = affine.delinearize_index %l into (4, 4, 8) : index, index, index, index
  return %d#0, %d#1, %d#2, %d#3 : index, index, index, index
}

func.func @straddling(%a: index, %b: index, %c: index) -> (index, index, index, index) {
  %l = affine.linearize_index disjoint [%a, %b, %c] by (2, 4, 32) : index
  %d:4 = affine.delinearize_index %l into (2, 8, 4, 4) : index, index, index, index
  return %d#0, %d#1, %d#2, %d#3 : index, index, index, index
}

func.func @weighted_sum(%x: index, %y: index) -> (index) {
  %d:3 = affine.delinearize_index %x into (2, 4, 8) : index, index, index
  %r = affine.apply affine_map<()[a, b, c, e] -> (a * 32 + b * 8 + c + e)>()[%d#0, %d#1, %d#2, %y]
  return %r : index
}

func.func @partial_sum(%x: index) -> (index) {
  %d:3 = affine.delinearize_index %x into (2, 4, 8) : index, index, index
  %r = affine.apply affine_map<()[a, b] -> (a * 8 + b)>()[%d#1, %d#2]
  return %r : index
}
