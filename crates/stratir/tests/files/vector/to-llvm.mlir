// RUN: opt --convert-vector-to-llvm=use-vector-alignment

func.func @memory(%m: memref<4x8xf32>, %i: index) {
  %row = vector.load %m[%i, %i] {nontemporal = true} : memref<4x8xf32>, vector<4xf32>
  %x = vector.extract %row[%i] : f32 from vector<4xf32>
  %new = vector.insert %x, %row [3] : f32 into vector<4xf32>
  vector.store %new, %m[%i, %i] {alignment = 8 : i64} : memref<4x8xf32>, vector<4xf32>
  return
}

func.func @printing(%byte: ui8, %half: bf16, %huge: i128) {
  vector.print %byte : ui8 punctuation <comma>
  vector.print %half : bf16
  vector.print str "end"
  vector.print %huge : i128
  return
}
