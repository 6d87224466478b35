// RUN: run

func.func @main() {
  %a = memref.alloca() : memref<4x6xindex>
  %zero = arith.constant 0 : index
  // In tiles of 5, of which the last is short.
  affine.for %tile = 0 to 24 step 5 {
    affine.for %i = affine_map<(d0) -> (d0)>(%tile) to min affine_map<(d0) -> (d0 + 5, 24)>(%tile) {
      %at:2 = affine.delinearize_index %i into (4, 6) : index, index
      affine.store %i, %a[%at#0, %at#1] : memref<4x6xindex>
    }
  }
  // On and above the diagonal: 15 + 45 + 62 + 66.
  %sum = affine.parallel (%i, %j) = (0, 0) to (4, 6) reduce ("addi") -> i64 {
    %x = affine.if affine_set<(d0, d1) : (d1 - d0 >= 0)>(%i, %j) -> index {
      %inside = affine.load %a[%i, %j] : memref<4x6xindex>
      affine.yield %inside : index
    } else {
      affine.yield %zero : index
    }
    %wide = arith.index_cast %x : index to i64
    affine.yield %wide : i64
  }
  vector.print %sum : i64
  affine.for %i = -4 to 5 step 4 {
    %down = affine.apply affine_map<(d0) -> (d0 floordiv 3)>(%i)
    %up = affine.apply affine_map<(d0) -> (d0 ceildiv 3)>(%i)
    %rest = affine.apply affine_map<(d0) -> (d0 mod 3)>(%i)
    %again = affine.linearize_index [%down, %rest] by (3) : index
    %all = affine.linearize_index [%down, %up, %rest, %again] by (100, 100, 100) : index
    %signed = arith.index_cast %all : index to i64
    vector.print %signed : i64
  }
  return
}
