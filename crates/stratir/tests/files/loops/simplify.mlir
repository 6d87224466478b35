// RUN: opt --mlir-print-local-scope --affine-simplify-structures

func.func @structures(%m: memref<?xindex>, %n: index) {
  %twice = affine.apply affine_map<()[s0] -> (s0 * 2)>()[%n]
  affine.for %i = 0 to affine_map<()[s0] -> (s0 floordiv 2)>()[%twice] {
    %next = affine.apply affine_map<(d0) -> (d0 + 1)>(%i)
    %same = affine.apply affine_map<(d0) -> (d0 - 1)>(%next)
    // No integer is both odd and even.
    %x = affine.if affine_set<(d0)[s0] : (d0 * 2 - s0 * 4 - 1 == 0)>(%i)[%n] -> index {
      affine.yield %n : index
    } else {
      affine.yield %same : index
    }
    affine.if affine_set<(d0) : (d0 - 4 >= 0, 1 >= 0, d0 - 4 >= 0)>(%next) {
      affine.if affine_set<(d0) : ((d0 * 2) mod 2 == 0)>(%i) {
        affine.store %x, %m[(%i * 4 + 3) floordiv 4 + %i - %i] : memref<?xindex>
      }
    }
  }
  return
}
