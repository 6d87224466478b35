// RUN: opt --convert-scf-parallel-to-threads=threads=2

// Only the outer dimension is shared out, since it has rounds enough. Constants are copied.
func.func @fill(%m: memref<64x?xf32>, %n: index) {
  %one = arith.constant 1.0 : f32
  scf.forall (%i, %j) in (64, %n) {
    memref.store %one, %m[%i, %j] : memref<64x?xf32>
  }
  return
}

// A loop that prints, calls or reduces stays.
func.func @serial(%m: memref<64x?xf32>, %n: index) -> index {
  scf.forall (%i) in (%n) {
    vector.print %i : index
  }
  scf.forall (%i) in (%n) {
    func.call @fill(%m, %i) : (memref<64x?xf32>, index) -> ()
  }
  %any = scf.parallel (%i) = (%n) to (%n) step (%n) init (%n) -> index {
    scf.reduce(%i : index) {
    ^bb0(%x: index, %y: index):
      scf.reduce.return %x : index
    }
  }
  return %any : index
}
