// RUN: opt --affine-expand-index-ops --mlir-print-local-scope

func.func @arith(%i: index, %n: index) -> (index, index, index) {
  %0:3 = affine.delinearize_index %i into (2, %n, 4) : index, index, index
  return %0#0, %0#1, %0#2 : index, index, index
}

// The term that the loop does not change comes first.
func.func @hoistable(%a: memref<?xf32>, %row: index, %x: f32) {
  affine.for %i = 0 to 8 {
    %0 = affine.linearize_index [%i, %row] by (8, 16) : index
    memref.store %x, %a[%0] : memref<?xf32>
  }
  return
}

// No `arith` op could be a subscript here.
func.func @dimensions(%a: memref<?x?xf32>, %b: memref<?xf32>, %n: index) {
  affine.for %i = 0 to 64 {
    %0:2 = affine.delinearize_index %i into (%n) : index, index
    %x = affine.load %a[%0#0, %0#1] : memref<?x?xf32>
    %1 = affine.linearize_index [%i, %i] by (3) : index
    affine.store %x, %b[%1] : memref<?xf32>
  }
  return
}
