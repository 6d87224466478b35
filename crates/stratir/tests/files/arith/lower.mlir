// RUN: opt --convert-arith-to-llvm=index-bitwidth=32

func.func @flags(%a: i16, %b: i16, %x: f32) {
  %0 = arith.addi %a, %b overflow<nuw> {note} : i16
  %1 = arith.shrsi %a, %b exact : i16
  %2 = arith.trunci %a overflow<nsw> : i16 to i8
  %3 = arith.cmpi uge, %a, %b : i16
  %4 = arith.mulf %x, %x fastmath<reassoc,nsz> : f32
  %5 = arith.cmpf une, %x, %4 fastmath<ninf> : f32
  %6 = arith.truncf %x downward : f32 to f16
  return
}

func.func @indices(%i: index, %narrow: i8, %same: i32) -> index {
  %0 = arith.constant 5 : index
  %1 = arith.index_cast %narrow : i8 to index
  %2 = arith.index_castui %i : index to i64
  %3 = arith.index_cast %i : index to i8
  %4 = arith.index_cast %same : i32 to index
  %sum, %carry = arith.addui_extended %i, %4 : index, i1
  %low, %high = arith.mului_extended %i, %sum : index
  return %high : index
}

func.func @rows(%v: vector<2x3xi8>, %w: vector<2x3xi8>, %c: i1, %m: memref<2x2xi32>, %n: memref<2x2xi32>) {
  %0 = arith.extsi %v : vector<2x3xi8> to vector<2x3xi16>
  %1 = arith.select %c, %v, %w : vector<2x3xi8>
  %2 = arith.select %c, %m, %n : memref<2x2xi32>
  %sum, %carry = arith.addui_extended %v, %w : vector<2x3xi8>, vector<2x3xi1>
  return
}

func.func @what_stays(%t: tensor<2xf32>, %q: f8E4M3FN, %i: i8, %m: memref<2xi8>) {
  %0 = arith.addf %t, %t : tensor<2xf32>
  %1 = arith.negf %q : f8E4M3FN
  %2 = arith.sitofp %i : i8 to f8E4M3FN
  %3 = arith.index_cast %m : memref<2xi8> to memref<2xindex>
  return
}
