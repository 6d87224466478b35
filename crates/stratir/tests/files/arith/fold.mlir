// RUN: opt --canonicalize --allow-unregistered-dialect

func.func @elements() -> (vector<3xi8>, vector<3xi1>, vector<3xi8>, tensor<2xf16>, vector<[4]xi64>) {
  %a = arith.constant dense<[127, -7, 0]> : vector<3xi8>
  %two = arith.constant dense<2> : vector<3xi8>
  %sum = arith.addi %a, %two : vector<3xi8>
  %less = arith.cmpi slt, %a, %two : vector<3xi8>
  %floor = arith.floordivsi %a, %two : vector<3xi8>
  %picked = arith.select %less, %floor, %two : vector<3xi1>, vector<3xi8>
  %bits = arith.constant dense<[0x3C00, 0xC000]> : tensor<2xi16>
  %halves = arith.bitcast %bits : tensor<2xi16> to tensor<2xf16>
  %ones = arith.constant dense<-1> : vector<[4]xi8>
  %wide = arith.extui %ones : vector<[4]xi8> to vector<[4]xi64>
  return %sum, %less, %picked, %halves, %wide : vector<3xi8>, vector<3xi1>, vector<3xi8>, tensor<2xf16>, vector<[4]xi64>
}

func.func @wide() -> (i128, i128, i128, i128, i1) {
  %big = arith.constant -170141183460469231731687303715884105728 : i128
  %eight = arith.constant 8 : i128
  %quotient = arith.ceildivsi %big, %eight : i128
  %low, %high = arith.mulsi_extended %big, %eight : i128
  %sum, %carry = arith.addui_extended %big, %big : i128, i1
  return %quotient, %low, %high, %sum, %carry : i128, i128, i128, i128, i1
}

func.func @undefined_stays() {
  %min = arith.constant -128 : i8
  %minus = arith.constant -1 : i8
  %0 = arith.divsi %min, %minus : i8
  %1 = arith.shli %minus, %min : i8
  %some = arith.constant dense<[1, 0]> : vector<2xi8>
  %2 = arith.remui %some, %some : vector<2xi8>
  %large = arith.constant 300.0 : f32
  %3 = arith.fptoui %large : f32 to i8
  %zero = arith.constant 0.0 : f4E2M1FN
  %4 = arith.divf %zero, %zero : f4E2M1FN
  "use.all"(%0, %1, %2, %3, %4) : (i8, i8, vector<2xi8>, i8, f4E2M1FN) -> ()
  return
}

func.func @poison(%x: i32, %c: i1) -> (i32, f32, i32) {
  %poison = ub.poison : i32
  %0 = arith.muli %x, %poison : i32
  %1 = arith.sitofp %poison : i32 to f32
  %2 = arith.select %c, %poison, %x : i32
  return %0, %1, %2 : i32, f32, i32
}

func.func @floats(%x: f32) -> (f32, f32, f32, f32, f32, f32, i1) {
  %plus = arith.constant 0.0 : f32
  %minus = arith.constant -0.0 : f32
  %nan = arith.constant 0x7FC00000 : f32
  %stays = arith.addf %x, %plus : f32
  %0 = arith.addf %x, %minus : f32
  %1 = arith.maxnumf %nan, %x : f32
  %2 = arith.minimumf %plus, %minus : f32
  %also_stays = arith.mulf %x, %plus fastmath<nnan> : f32
  %3 = arith.mulf %x, %plus fastmath<nnan,nsz> : f32
  %4 = arith.cmpf ult, %x, %nan : f32
  return %stays, %0, %1, %2, %also_stays, %3, %4 : f32, f32, f32, f32, f32, f32, i1
}

func.func @no_constant_of_dynamic_shape(%t: tensor<?xi8>) -> (tensor<?xi8>, tensor<?xi1>) {
  %0 = arith.subi %t, %t : tensor<?xi8>
  %1 = arith.cmpi eq, %t, %t : tensor<?xi8>
  return %0, %1 : tensor<?xi8>, tensor<?xi1>
}

func.func @constant_of_another_type() -> i32 {
  %one = llvm.mlir.constant(1 : index) : i32
  %two = arith.constant 2 : i32
  %0 = arith.addi %one, %two : i32
  %1 = arith.addi %0, %two : i32
  return %1 : i32
}
