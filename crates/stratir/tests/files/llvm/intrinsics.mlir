// RUN: opt
// RUN: translate --mlir-to-llvmir

llvm.func @f(%p: !llvm.ptr, %m: vector<4xi1>, %v: vector<4xf32>, %i: i64, %ps: vector<4x!llvm.ptr>,
    %s: !llvm.struct<(i32,f32)>, %a: !llvm.array<2 x i32>, %n: !llvm.struct<"a",(i32)>, %x: f32, %j: i32, %t: i1) {
  llvm.intr.ubsantrap <{failureKind = 1 : i8}> {a}
  %0 = llvm.intr.masked.load %p, %m {alignment = 4: i32, nontemporal} : (!llvm.ptr, vector<4xi1>) -> vector<4xf32>
  %1 = llvm.intr.masked.gather %ps, %m {alignment = 1: i32} : (vector<4x!llvm.ptr>, vector<4xi1>) -> vector<4xf32>
  %2 = llvm.intr.matrix.column.major.load %p, <stride=%i> {isVolatile = false, rows = 2: i32, columns=2:i32} : vector<4xf32> from !llvm.ptr stride i64
  llvm.intr.matrix.column.major.store %v, %p, <stride=%i> {isVolatile = false, rows = 2: i32, columns=2:i32} : vector<4xf32> to !llvm.ptr stride i64
  %3 = llvm.intr.ssa.copy %s : !llvm.struct<(i32,f32)>
  %4 = "llvm.intr.is.constant"(%a) : (!llvm.array<2 x i32>) -> i1
  %41 = "llvm.intr.is.constant"(%n) : (!llvm.struct<"a",(i32)>) -> i1
  %5 = llvm.intr.expect.with.probability %i, %i, 0.5 : i64
  %6 = llvm.intr.experimental.constrained.fpext %x strict : f32 to f64
  %7 = llvm.intr.frexp(%x) {fastmathFlags = #llvm.fastmath<nnan>} : (f32) -> !llvm.struct<(f32, i32)>
  %8 = llvm.intr.sincos(%x) {fastmathFlags = #llvm.fastmath<nnan>}: (f32) -> !llvm.struct<(f32, f32)>
  %9 = "llvm.intr.masked.expandload"(%p, %m, %v) <{arg_attrs=[{llvm.align=8:i32},{},{}], res_attrs=[{llvm.noundef}]}> : (!llvm.ptr, vector<4xi1>, vector<4xf32>) -> vector<4xf32>
  "llvm.intr.memcpy.inline"(%p, %p) <{len = 10 : i32, isVolatile=true, arg_attrs=[{llvm.align=8:i32},{}]}> : (!llvm.ptr, !llvm.ptr) -> ()
  %10 = llvm.intr.invariant.start 16, %p : !llvm.ptr
  llvm.intr.invariant.end %10, 16, %p : !llvm.ptr
  %11 = llvm.intr.matrix.transpose %v {rows=2:i32, columns=2:i32} : vector<4xf32> into vector<4xf32>
  %12 = llvm.intr.matrix.multiply %v, %v {lhs_rows=2:i32, lhs_columns=2:i32, rhs_columns=2:i32} : (vector<4xf32>,vector<4xf32>) -> vector<4xf32>
  %13 = "llvm.intr.annotation"(%j, %p, %p, %j) : (i32, !llvm.ptr, !llvm.ptr, i32) -> i32
  llvm.intr.masked.scatter %v, %ps, %m {alignment=2:i32} : vector<4xf32>, vector<4xi1> into vector<4x!llvm.ptr>
  llvm.intr.masked.store %v, %p, %m {alignment=8:i32} : vector<4xf32>, vector<4xi1> into !llvm.ptr
  %none = llvm.mlir.none : !llvm.token
  %null = llvm.mlir.zero : !llvm.ptr
  %id = llvm.intr.coro.id %j, %null, %null, %null : (i32, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> !llvm.token
  %handle = llvm.intr.coro.begin %id, %p : (!llvm.token, !llvm.ptr) -> !llvm.ptr
  %way = llvm.intr.coro.suspend %none, %t : i8
  %end = llvm.intr.coro.end %handle, %t, %none : (!llvm.ptr, i1, !llvm.token) -> i1
  %sum = "llvm.intr.vp.reduce.fadd"(%x, %v, %m, %j) : (f32, vector<4xf32>, vector<4xi1>, i32) -> f32
  llvm.return
}
