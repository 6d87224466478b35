// RUN: translate --mlir-to-llvmir --typed-pointers

!pair = !llvm.struct<"pair", (i32, array<2 x ptr>)>
llvm.mlir.global internal @pair() : !pair
llvm.mlir.global internal @far(dense<7> : vector<2xi16>) {addr_space = 3 : i32} : vector<2xi16>
llvm.mlir.global internal constant @"nneg memory(read)"("range(nusw) ptr")
llvm.mlir.global internal @inside() : !llvm.ptr {
  %0 = llvm.mlir.addressof @pair : !llvm.ptr
  %1 = llvm.getelementptr nuw %0[0, 1, 1] : (!llvm.ptr) -> !llvm.ptr, !pair
  llvm.return %1 : !llvm.ptr
}
llvm.mlir.global internal @second() : !llvm.ptr {
  %0 = llvm.mlir.addressof @pair : !llvm.ptr
  %1 = llvm.getelementptr %0[1] : (!llvm.ptr) -> !llvm.ptr, i16
  llvm.return %1 : !llvm.ptr
}
llvm.mlir.alias external @first : i32 {
  %0 = llvm.mlir.addressof @pair : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}

llvm.func @accesses(%n: i64, %x: i32, %lanes: vector<2xi64>) -> vector<2x!llvm.ptr> {
  %slot = llvm.alloca %n x !pair : (i64) -> !llvm.ptr
  %field = llvm.getelementptr inbounds|nuw %slot[0, 1, %n] : (!llvm.ptr, i64) -> !llvm.ptr, !pair
  %p = llvm.load %field : !llvm.ptr -> !llvm.ptr
  %byte = llvm.load %p : !llvm.ptr -> i8
  %far = llvm.mlir.addressof @far : !llvm.ptr<3>
  llvm.store %x, %far : i32, !llvm.ptr<3>
  %old = llvm.atomicrmw add %p, %x monotonic : !llvm.ptr, i32
  %swapped = llvm.cmpxchg %field, %p, %slot acq_rel monotonic : !llvm.ptr, !llvm.ptr
  %many = llvm.getelementptr %p[%lanes] : (!llvm.ptr, vector<2xi64>) -> vector<2x!llvm.ptr>, f32
  llvm.return %many : vector<2x!llvm.ptr>
}

llvm.func @newer_flags(%x: i32) -> i8 attributes {
    memory_effects = #llvm.memory_effects<other = none, argMem = read, inaccessibleMem = none, errnoMem = none,
                                          targetMem0 = none, targetMem1 = none>,
    passthrough = [["uwtable", "1"], "optdebug"]} {
  %0 = llvm.or disjoint %x, %x : i32
  %1 = llvm.zext nneg %0 : i32 to i64
  %2 = llvm.add %1, %1 overflow<nsw, nuw> : i64
  %3 = llvm.trunc %2 overflow<nsw, nuw> : i64 to i8
  llvm.return %3 : i8
}
