// RUN: run

memref.global @grid : memref<3x4xi32> = dense<[[0, 1, 2, 3], [10, 11, 12, 13], [20, 21, 22, 23]]>
memref.global @flags : memref<3xi1> = dense<[true, false, true]>

func.func @scalars() {
  %true = arith.constant true
  %byte = arith.constant -2 : i8
  %index = arith.constant -1 : index
  %half = arith.constant 1.5 : f16
  %double = arith.constant -0.125 : f64
  vector.print str "Größen: "
  vector.print punctuation <open>
  vector.print %true : i1 punctuation <comma>
  vector.print %byte : i8 punctuation <comma>
  vector.print %index : index punctuation <comma>
  vector.print %half : f16 punctuation <close>
  vector.print %double : f64
  return
}

func.func @main() {
  call @scalars() : () -> ()
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %grid = memref.get_global @grid : memref<3x4xi32>
  %tile = vector.load %grid[%c1, %c1] : memref<3x4xi32>, vector<2x3xi32>
  %picked = vector.extract %tile[1, %c1] : i32 from vector<2x3xi32>
  %changed = vector.insert %picked, %tile [0, 0] : i32 into vector<2x3xi32>
  vector.store %changed, %grid[%c0, %c0] : memref<3x4xi32>, vector<2x3xi32>
  %all = vector.load %grid[%c0, %c0] : memref<3x4xi32>, vector<3x4xi32>
  vector.print %all : vector<3x4xi32>
  %one = vector.load %grid[%c1, %c0] : memref<3x4xi32>, vector<i32>
  vector.print %one : vector<i32>

  // A memref keeps each bit in a byte of its own.
  %flags = memref.get_global @flags : memref<3xi1>
  %bits = vector.load %flags[%c0] : memref<3xi1>, vector<3xi1>
  vector.print %bits : vector<3xi1>
  return
}
