llvm.mlir.global internal constant @text("a\22\5C\00")
llvm.mlir.global weak hidden thread_local unnamed_addr @counter(1 : i32) {alignment = 8, dso_local, section = "data"} : i32
llvm.mlir.global @elsewhere() {addr_space = 3 : i32} : !llvm.struct<"file", opaque>
llvm.mlir.global @current() : !llvm.ptr {
  %p = llvm.mlir.addressof @text : !llvm.ptr
  llvm.return %p : !llvm.ptr
}
llvm.mlir.global_ctors ctors = [@start], priorities = [7 : i32], data = [#llvm.zero]
llvm.mlir.global_dtors dtors = [@start], priorities = [9 : i32], data = [@counter]
llvm.func @printf(!llvm.ptr {llvm.noalias}, ...) -> (i32 {llvm.noundef})
llvm.func @types(!llvm.struct<"pair", packed (i8, array<2 x ptr<1>>)>, !llvm.struct<()>, vector<[2]x!llvm.ptr>)
llvm.func weak_odr protected local_unnamed_addr fastcc @start() vscale_range(1, 4) attributes {no_inline, frame_pointer = #llvm.framePointerKind<"non-leaf">, passthrough = ["cold", ["key", "value"]], target_features = #llvm.target_features<["+avx2", "-sse4a"]>, memory_effects = #llvm.memory_effects<other = none, argMem = read, inaccessibleMem = none, errnoMem = none, targetMem0 = none, targetMem1 = none>} {
  llvm.unreachable
}
llvm.func @integers(%a: i32, %b: i32, %p: !llvm.ptr) {
  %0 = llvm.add %a, %b overflow<nsw, nuw> : i32
  %1 = llvm.sub %a, %b : i32
  %2 = llvm.mul %a, %b overflow<nuw> : i32
  %3 = llvm.shl %a, %b : i32
  %4 = llvm.udiv exact %a, %b : i32
  %5 = llvm.sdiv %a, %b : i32
  %6 = llvm.lshr %a, %b : i32
  %7 = llvm.ashr exact %a, %b : i32
  %8 = llvm.urem %a, %b : i32
  %9 = llvm.srem %a, %b : i32
  %10 = llvm.and %a, %b : i32
  %11 = llvm.or disjoint %a, %b : i32
  %12 = llvm.xor %a, %b : i32
  %13 = llvm.icmp "ule" %a, %b : i32
  %14 = llvm.select %13, %a, %b : i1, i32
  %15 = llvm.freeze %14 : i32
  %16 = llvm.trunc %a overflow<nsw> : i32 to i8
  %17 = llvm.zext nneg %a : i32 to i64
  %18 = llvm.sext %a : i32 to i64
  %19 = llvm.ptrtoint %p : !llvm.ptr to i64
  %20 = llvm.inttoptr %19 dereferenceable<bytes = 4, mayBeNull = true> : i64 to !llvm.ptr
  %21 = llvm.addrspacecast %p : !llvm.ptr to !llvm.ptr<1>
  llvm.return
}
llvm.func @floats(%a: f32, %b: f32, %i: i32) {
  %0 = llvm.fadd %a, %b {fastmathFlags = #llvm.fastmath<fast>} : f32
  %1 = llvm.fsub %a, %b {fastmathFlags = #llvm.fastmath<nnan, contract>} : f32
  %2 = llvm.fmul %a, %b : f32
  %3 = llvm.fdiv %a, %b : f32
  %4 = llvm.frem %a, %b : f32
  %5 = llvm.fneg %a : f32
  %6 = llvm.fcmp "_false" %a, %b : f32
  %7 = llvm.fptrunc %a : f32 to bf16
  %8 = llvm.fpext %a : f32 to f128
  %9 = llvm.fptosi %a : f32 to i32
  %10 = llvm.fptoui %a : f32 to i32
  %11 = llvm.sitofp %i : i32 to f16
  %12 = llvm.uitofp nneg %i : i32 to f80
  %13 = llvm.bitcast %a : f32 to vector<2xi16>
  llvm.return
}
llvm.func @memory(%p: !llvm.ptr, %n: i64) {
  %0 = llvm.alloca %n x !llvm.array<4 x i8> {alignment = 16} : (i64) -> !llvm.ptr
  %1 = llvm.getelementptr inbounds|nuw %p[%n, 1, -2] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.struct<(i8, array<4 x i8>)>
  %2 = llvm.load volatile %p atomic syncscope("singlethread") acquire {alignment = 8} : !llvm.ptr -> i64
  %3 = llvm.load %p invariant {nontemporal} : !llvm.ptr -> i64
  llvm.store %n, %p atomic release {alignment = 8} : i64, !llvm.ptr
  %4 = llvm.atomicrmw _xor %p, %n monotonic : !llvm.ptr, i64
  %5 = llvm.cmpxchg weak volatile %p, %n, %2 acq_rel acquire : !llvm.ptr, i64
  llvm.fence seq_cst
  %6 = llvm.va_arg %p : (!llvm.ptr) -> f64
  llvm.return
}
llvm.func @aggregates(%x: f32, %i: i32) {
  %0 = llvm.mlir.poison : !llvm.struct<(i8, array<2 x f32>)>
  %1 = llvm.insertvalue %x, %0[1, 0] : !llvm.struct<(i8, array<2 x f32>)>
  %2 = llvm.extractvalue %1[1] : !llvm.struct<(i8, array<2 x f32>)>
  %3 = llvm.mlir.undef : vector<2xf32>
  %4 = llvm.mlir.zero : vector<2xf32>
  %5 = llvm.insertelement %x, %3[%i : i32] : vector<2xf32>
  %6 = llvm.shufflevector %5, %4 [0, -1, 3] : vector<2xf32>
  %7 = llvm.extractelement %6[%i : i32] : vector<3xf32>
  llvm.return
}
llvm.func @control(%c: i1, %i: i32, %p: !llvm.ptr) -> i32 {
  %0 = llvm.call tail @printf(%p, %i) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr {llvm.nonnull}, i32) -> (i32 {llvm.noundef})
  llvm.call fastcc %p(%i) ["deopt"(%i : i32)] {no_unwind} : !llvm.ptr, (i32) -> ()
  llvm.cond_br %c weights([1, 9]), ^a, ^b(%0 : i32)
^a:
  llvm.switch %i : i32, ^c [-1: ^b(%i : i32), 2: ^a]
^c:
  llvm.br ^a {loop_annotation = #llvm.loop_annotation<unroll = <count = 4 : i32>, mustProgress = true>}
^b(%r: i32):
  llvm.return %r : i32
}
llvm.func @intrinsics(%x: f32, %v: vector<4xf32>, %i: i32, %c: i1, %p: !llvm.ptr, %b: i8, ...) {
  %0 = llvm.intr.sqrt(%v) {fastmathFlags = #llvm.fastmath<afn>} : (vector<4xf32>) -> vector<4xf32>
  %1 = llvm.intr.maximum(%x, %x) : (f32, f32) -> f32
  %2 = llvm.intr.fma(%x, %x, %x) : (f32, f32, f32) -> f32
  %3 = llvm.intr.powi(%x, %i) : (f32, i32) -> f32
  %4 = llvm.intr.sincos(%x) : (f32) -> !llvm.struct<(f32, f32)>
  %5 = "llvm.intr.is.fpclass"(%v) <{bit = 3 : i32}> : (vector<4xf32>) -> vector<4xi1>
  %6 = llvm.intr.experimental.constrained.fptrunc %x upward ignore : f32 to f16
  %7 = llvm.intr.ctpop(%i) : (i32) -> i32
  %8 = "llvm.intr.ctlz"(%i) <{is_zero_poison = true}> : (i32) -> i32
  %9 = "llvm.intr.abs"(%i) <{is_int_min_poison = false}> : (i32) -> i32
  %10 = llvm.intr.umin(%i, %i) : (i32, i32) -> i32
  %11 = llvm.intr.fshl(%i, %i, %i) : (i32, i32, i32) -> i32
  %12 = "llvm.intr.smul.with.overflow"(%i, %i) : (i32, i32) -> !llvm.struct<(i32, i1)>
  %13 = "llvm.intr.vector.reduce.or"(%5) : (vector<4xi1>) -> i1
  %14 = llvm.intr.vector.reduce.fmin(%v) : (vector<4xf32>) -> f32
  %15 = "llvm.intr.vector.reduce.fadd"(%x, %v) : (f32, vector<4xf32>) -> f32
  %16 = "llvm.intr.vscale"() : () -> i64
  %17 = llvm.intr.expect %c, %13 : i1
  %18 = llvm.intr.stacksave : !llvm.ptr
  "llvm.intr.memcpy"(%p, %18, %i) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
  "llvm.intr.memset"(%p, %b, %16) <{isVolatile = true}> : (!llvm.ptr, i8, i64) -> ()
  "llvm.intr.prefetch"(%p) <{rw = 0 : i32, hint = 3 : i32, cache = 1 : i32}> : (!llvm.ptr) -> ()
  llvm.intr.stackrestore %18 : !llvm.ptr
  llvm.intr.vastart %p : !llvm.ptr
  llvm.intr.vacopy %p to %18 : !llvm.ptr, !llvm.ptr
  llvm.intr.vaend %p : !llvm.ptr
  llvm.intr.assume %c ["align"(%p, %i : !llvm.ptr, i32)] : i1
  llvm.intr.trap
  llvm.return
}
