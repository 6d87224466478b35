// RUN: opt --canonicalize

!pair = !llvm.struct<(i32, array<2 x i32>)>

llvm.func @extract(%whole: !pair, %row: !llvm.array<2 x i32>, %x: i32, %p: !llvm.ptr) {
  %0 = llvm.insertvalue %x, %whole[0] : !pair
  %1 = llvm.insertvalue %row, %0[1] : !pair
  // The value that was inserted, past a later insertion.
  %2 = llvm.extractvalue %1[0] : !pair
  llvm.store %2, %p : i32, !llvm.ptr
  // A part of the value that was inserted.
  %3 = llvm.extractvalue %1[1, 1] : !pair
  llvm.store %3, %p : i32, !llvm.ptr
  // Only a part of this was inserted, so the insertion stays.
  %4 = llvm.insertvalue %x, %whole[1, 0] : !pair
  %5 = llvm.extractvalue %4[1] : !pair
  llvm.store %5, %p : !llvm.array<2 x i32>, !llvm.ptr
  %zero = llvm.mlir.zero : !pair
  %6 = llvm.extractvalue %zero[0] : !pair
  llvm.store %6, %p : i32, !llvm.ptr
  llvm.return
}

llvm.func @addresses(%p: !llvm.ptr) -> !llvm.ptr {
  %zero = llvm.mlir.constant(0 : index) : i64
  %wraps = llvm.mlir.constant(255 : index) : i8
  %huge = llvm.mlir.constant(4294967296) : i64
  %0 = llvm.getelementptr %p[%zero] : (!llvm.ptr, i64) -> !llvm.ptr, f32
  %1 = llvm.getelementptr %0[%wraps, %huge] : (!llvm.ptr, i8, i64) -> !llvm.ptr, !llvm.array<2 x f32>
  %2 = llvm.addrspacecast %1 : !llvm.ptr to !llvm.ptr<1>
  %3 = llvm.addrspacecast %2 : !llvm.ptr<1> to !llvm.ptr
  llvm.return %3 : !llvm.ptr
}

llvm.func @numbers(%x: f32, %i: i32, %p: !llvm.ptr) {
  %byte = llvm.mlir.constant(-1 : i8) : i8
  %four = llvm.mlir.constant(4 : index) : i32
  %0 = llvm.zext %byte : i8 to i32
  %1 = llvm.shl %0, %four : i32
  %2 = llvm.or %1, %four : i32
  llvm.store %2, %p : i32, !llvm.ptr
  // A shift by the width or more has no value to fold to.
  %3 = llvm.shl %four, %0 : i32
  llvm.store %3, %p : i32, !llvm.ptr
  %4 = llvm.bitcast %x : f32 to i32
  %5 = llvm.bitcast %4 : i32 to vector<2xi16>
  llvm.store %5, %p : vector<2xi16>, !llvm.ptr
  %6 = llvm.icmp "ne" %i, %i : i32
  llvm.store %6, %p : i1, !llvm.ptr
  // Of two unused loads, the volatile one stays.
  %7 = llvm.load %p : !llvm.ptr -> i8
  %8 = llvm.load volatile %p : !llvm.ptr -> i16
  llvm.return
}
