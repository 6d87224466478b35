// RUN: opt --int-range-optimizations
// RUN: opt --arith-unsigned-when-equivalent

func.func @counters(%m: memref<4x?xi1>) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %n = memref.dim %m, %c0 : memref<4x?xi1>
  scf.forall (%i, %j) in (8, %n) {
    %same = arith.remsi %i, %c8 : index
    %sum = affine.apply affine_map<(i, j) -> (i floordiv 2 + j)>(%i, %j)
    %inside = arith.cmpi slt, %sum, %c8 : index
    memref.store %inside, %m[%j, %same] : memref<4x?xi1>
  }
  return
}

func.func @wide(%a: i64) -> (i1, i1) {
  %x = arith.extui %a : i64 to i129
  %square = arith.muli %x, %x : i129
  %zero = arith.constant 0 : i129
  %holds = arith.cmpi sge, %square, %zero : i129
  %twice = arith.addi %square, %square : i129
  %may_wrap = arith.cmpi sge, %twice, %zero : i129
  return %holds, %may_wrap : i1, i1
}

func.func @lanes(%a: i8) -> (vector<4xi1>, vector<4xindex>) {
  %x = arith.index_castui %a : i8 to index
  %all = vector.broadcast %x : index to vector<4xindex>
  %lanes = vector.step : vector<4xindex>
  %sum = arith.addi %all, %lanes : vector<4xindex>
  %end = arith.constant dense<259> : vector<4xindex>
  %inside = arith.cmpi slt, %sum, %end : vector<4xindex>
  %half = arith.divsi %sum, %lanes exact {my.note} : vector<4xindex>
  return %inside, %half : vector<4xi1>, vector<4xindex>
}

// With 32 bits the sum can wrap to zero.
func.func @either_width(%a: i32) -> i1 {
  %one = index.constant 1
  %x = index.castu %a : i32 to index
  %next = index.add %x, %one
  %positive = index.cmp uge(%next, %one)
  return %positive : i1
}
