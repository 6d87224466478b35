// RUN: translate --mlir-to-llvmir
llvm.mlir.global @table(dense<[1, 2, 3]> : tensor<3xi32>) : !llvm.array<3 x i32>

// The constant start of a chain folds, and the rest stays.
llvm.func @partly(%x: i32) -> !llvm.struct<(i32, ptr, i32)> {
  %seven = llvm.mlir.constant(7 : i32) : i32
  %table = llvm.mlir.addressof @table : !llvm.ptr
  %last = llvm.getelementptr %table[0, 2] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<3 x i32>
  %0 = llvm.mlir.undef : !llvm.struct<(i32, ptr, i32)>
  %1 = llvm.insertvalue %seven, %0[0] : !llvm.struct<(i32, ptr, i32)>
  %2 = llvm.insertvalue %last, %1[1] : !llvm.struct<(i32, ptr, i32)>
  %3 = llvm.insertvalue %x, %2[2] : !llvm.struct<(i32, ptr, i32)>
  llvm.return %3 : !llvm.struct<(i32, ptr, i32)>
}

llvm.func @lanes() -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %0 = llvm.mlir.constant(dense<[10, 20]> : vector<2xi32>) : vector<2xi32>
  %1 = llvm.shufflevector %0, %0 [1, 0] : vector<2xi32>
  %2 = llvm.extractelement %1[%one : i32] : vector<2xi32>
  %3 = llvm.add %2, %one : i32
  llvm.return %3 : i32
}

llvm.func @too_large() -> !llvm.array<33 x i8> {
  %one = llvm.mlir.constant(1 : i8) : i8
  %0 = llvm.mlir.zero : !llvm.array<33 x i8>
  %1 = llvm.insertvalue %one, %0[5] : !llvm.array<33 x i8>
  llvm.return %1 : !llvm.array<33 x i8>
}
