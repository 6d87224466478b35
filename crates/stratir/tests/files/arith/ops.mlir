// ROUND-TRIP
module {
  func.func @constants() {
    %c-7_i32 = arith.constant -7 : i32
    %c3 = arith.constant 3 : index
    %true = arith.constant true
    %cst = arith.constant {note} 5.000000e-01 : bf16
    %cst_0 = arith.constant dense<[1, 2]> : tensor<2xi8>
    %cst_1 = arith.constant dense<1.500000e+00> : vector<[4]xf32>
    %c18446744073709551616_i128 = arith.constant 18446744073709551616 : i128
    return
  }
  func.func @integers(%arg0: i32, %arg1: vector<2x3xindex>, %arg2: tensor<?xi8>) {
    %0 = arith.addi %arg0, %arg0 overflow<nsw> : i32
    %1 = arith.subi %arg1, %arg1 overflow<nsw, nuw> : vector<2x3xindex>
    %2 = arith.muli %arg2, %arg2 : tensor<?xi8>
    %3 = arith.shli %arg0, %arg0 overflow<nuw> : i32
    %4 = arith.divui %arg0, %arg0 exact : i32
    %5 = arith.shrsi %arg0, %arg0 exact {note} : i32
    %6 = arith.divsi %arg0, %arg0 : i32
    %7 = arith.ceildivui %arg0, %arg0 : i32
    %8 = arith.ceildivsi %arg0, %arg0 : i32
    %9 = arith.floordivsi %arg0, %arg0 : i32
    %10 = arith.remui %arg0, %arg0 : i32
    %11 = arith.remsi %arg0, %arg0 : i32
    %12 = arith.andi %arg0, %arg0 : i32
    %13 = arith.ori %arg0, %arg0 : i32
    %14 = arith.xori %arg0, %arg0 : i32
    %15 = arith.shrui %arg0, %arg0 : i32
    %16 = arith.maxsi %arg0, %arg0 : i32
    %17 = arith.maxui %arg0, %arg0 : i32
    %18 = arith.minsi %arg0, %arg0 : i32
    %19 = arith.minui %arg0, %arg0 : i32
    %sum, %overflow = arith.addui_extended %arg2, %arg2 : tensor<?xi8>, tensor<?xi1>
    %low, %high = arith.mulsi_extended %arg0, %arg0 : i32
    %low_0, %high_1 = arith.mului_extended %arg0, %arg0 : i32
    %20 = arith.cmpi ule, %arg1, %arg1 : vector<2x3xindex>
    %21 = arith.select %20, %arg1, %arg1 : vector<2x3xi1>, vector<2x3xindex>
    return
  }
  func.func @floats(%arg0: f32, %arg1: memref<2xf32>) {
    %0 = arith.addf %arg0, %arg0 fastmath<fast> : f32
    %1 = arith.negf %arg0 fastmath<nnan,contract> : f32
    %2 = arith.cmpf false, %arg0, %arg0 fastmath<ninf> : f32
    %3 = arith.select %2, %arg1, %arg1 : memref<2xf32>
    %4 = arith.subf %arg0, %arg0 : f32
    %5 = arith.mulf %arg0, %arg0 : f32
    %6 = arith.divf %arg0, %arg0 : f32
    %7 = arith.remf %arg0, %arg0 : f32
    %8 = arith.maximumf %arg0, %arg0 : f32
    %9 = arith.minimumf %arg0, %arg0 : f32
    %10 = arith.maxnumf %arg0, %arg0 : f32
    %11 = arith.minnumf %arg0, %arg0 : f32
    return
  }
  func.func @casts(%arg0: i16, %arg1: f32, %arg2: f4E2M1FN, %arg3: f8E8M0FNU, %arg4: memref<?xi32>, %arg5: tensor<?xi8>) {
    %0 = arith.extui %arg5 : tensor<?xi8> to tensor<?xi9>
    %1 = arith.extsi %arg0 : i16 to i64
    %2 = arith.trunci %arg0 overflow<nuw> : i16 to i1
    %3 = arith.extf %arg1 fastmath<contract> : f32 to f64
    %4 = arith.truncf %arg1 toward_zero fastmath<afn> : f32 to f16
    %5 = arith.scaling_extf %arg2, %arg3 : f4E2M1FN, f8E8M0FNU to f32
    %6 = arith.scaling_truncf %arg1, %arg3 upward : f32, f8E8M0FNU to f4E2M1FN
    %7 = arith.uitofp %arg0 : i16 to f32
    %8 = arith.sitofp %arg0 : i16 to f16
    %9 = arith.fptoui %arg1 : f32 to i8
    %10 = arith.fptosi %arg1 : f32 to i64
    %11 = arith.index_cast %arg0 : i16 to index
    %12 = arith.index_castui %11 : index to i8
    %13 = arith.bitcast %arg4 : memref<?xi32> to memref<?xf32>
    return
  }
}
