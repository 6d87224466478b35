// ROUND-TRIP
#loop_unroll = #llvm.loop_unroll<count = 4 : i32>
#loop_annotation = #llvm.loop_annotation<unroll = #loop_unroll, mustProgress = true>
module {
  llvm.mlir.global internal constant @text("a\22\\\00") {addr_space = 0 : i32}
  llvm.mlir.global weak hidden thread_local unnamed_addr @counter(1 : i32) {addr_space = 0 : i32, alignment = 8 : i64, dso_local, section = "data"} : i32
  llvm.mlir.global external @elsewhere() {addr_space = 3 : i32} : !llvm.struct<"file", opaque>
  llvm.mlir.global external @current() {addr_space = 0 : i32} : !llvm.ptr {
    %0 = llvm.mlir.addressof @text : !llvm.ptr
    llvm.return %0 : !llvm.ptr
  }
  llvm.mlir.global_ctors ctors = [@start], priorities = [7 : i32], data = [#llvm.zero]
  llvm.mlir.global_dtors dtors = [@start], priorities = [9 : i32], data = [@counter]
  llvm.func @printf(!llvm.ptr {llvm.noalias}, ...) -> (i32 {llvm.noundef})
  llvm.func @types(!llvm.struct<"pair", packed (i8, array<2 x ptr<1>>)>, !llvm.struct<()>, vector<[2]x!llvm.ptr>)
  llvm.func weak_odr protected local_unnamed_addr fastcc @start() vscale_range(1, 4) attributes {frame_pointer = #llvm.framePointerKind<"non-leaf">, memory_effects = #llvm.memory_effects<other = none, argMem = read, inaccessibleMem = none, errnoMem = none, targetMem0 = none, targetMem1 = none>, no_inline, passthrough = ["cold", ["key", "value"]], target_features = #llvm.target_features<["+avx2", "-sse4a"]>} {
    llvm.unreachable
  }
  llvm.func @integers(%arg0: i32, %arg1: i32, %arg2: !llvm.ptr) {
    %0 = llvm.add %arg0, %arg1 overflow<nsw, nuw> : i32
    %1 = llvm.sub %arg0, %arg1 : i32
    %2 = llvm.mul %arg0, %arg1 overflow<nuw> : i32
    %3 = llvm.shl %arg0, %arg1 : i32
    %4 = llvm.udiv exact %arg0, %arg1 : i32
    %5 = llvm.sdiv %arg0, %arg1 : i32
    %6 = llvm.lshr %arg0, %arg1 : i32
    %7 = llvm.ashr exact %arg0, %arg1 : i32
    %8 = llvm.urem %arg0, %arg1 : i32
    %9 = llvm.srem %arg0, %arg1 : i32
    %10 = llvm.and %arg0, %arg1 : i32
    %11 = llvm.or disjoint %arg0, %arg1 : i32
    %12 = llvm.xor %arg0, %arg1 : i32
    %13 = llvm.icmp "ule" %arg0, %arg1 : i32
    %14 = llvm.select %13, %arg0, %arg1 : i1, i32
    %15 = llvm.freeze %14 : i32
    %16 = llvm.trunc %arg0 overflow<nsw> : i32 to i8
    %17 = llvm.zext nneg %arg0 : i32 to i64
    %18 = llvm.sext %arg0 : i32 to i64
    %19 = llvm.ptrtoint %arg2 : !llvm.ptr to i64
    %20 = llvm.inttoptr %19 dereferenceable<bytes = 4, mayBeNull = true> : i64 to !llvm.ptr
    %21 = llvm.addrspacecast %arg2 : !llvm.ptr to !llvm.ptr<1>
    llvm.return
  }
  llvm.func @floats(%arg0: f32, %arg1: f32, %arg2: i32) {
    %0 = llvm.fadd %arg0, %arg1 {fastmathFlags = #llvm.fastmath<fast>} : f32
    %1 = llvm.fsub %arg0, %arg1 {fastmathFlags = #llvm.fastmath<nnan, contract>} : f32
    %2 = llvm.fmul %arg0, %arg1 : f32
    %3 = llvm.fdiv %arg0, %arg1 : f32
    %4 = llvm.frem %arg0, %arg1 : f32
    %5 = llvm.fneg %arg0 : f32
    %6 = llvm.fcmp "_false" %arg0, %arg1 : f32
    %7 = llvm.fptrunc %arg0 : f32 to bf16
    %8 = llvm.fpext %arg0 : f32 to f128
    %9 = llvm.fptosi %arg0 : f32 to i32
    %10 = llvm.fptoui %arg0 : f32 to i32
    %11 = llvm.sitofp %arg2 : i32 to f16
    %12 = llvm.uitofp nneg %arg2 : i32 to f80
    %13 = llvm.bitcast %arg0 : f32 to vector<2xi16>
    llvm.return
  }
  llvm.func @memory(%arg0: !llvm.ptr, %arg1: i64) {
    %0 = llvm.alloca %arg1 x !llvm.array<4 x i8> {alignment = 16 : i64} : (i64) -> !llvm.ptr
    %1 = llvm.getelementptr inbounds|nuw %arg0[%arg1, 1, -2] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.struct<(i8, array<4 x i8>)>
    %2 = llvm.load volatile %arg0 atomic syncscope("singlethread") acquire {alignment = 8 : i64} : !llvm.ptr -> i64
    %3 = llvm.load %arg0 invariant {nontemporal} : !llvm.ptr -> i64
    llvm.store %arg1, %arg0 atomic release {alignment = 8 : i64} : i64, !llvm.ptr
    %4 = llvm.atomicrmw _xor %arg0, %arg1 monotonic : !llvm.ptr, i64
    %5 = llvm.cmpxchg weak volatile %arg0, %arg1, %2 acq_rel acquire : !llvm.ptr, i64
    llvm.fence seq_cst
    %6 = llvm.va_arg %arg0 : (!llvm.ptr) -> f64
    llvm.return
  }
  llvm.func @aggregates(%arg0: f32, %arg1: i32) {
    %0 = llvm.mlir.poison : !llvm.struct<(i8, array<2 x f32>)>
    %1 = llvm.insertvalue %arg0, %0[1, 0] : !llvm.struct<(i8, array<2 x f32>)> 
    %2 = llvm.extractvalue %1[1] : !llvm.struct<(i8, array<2 x f32>)> 
    %3 = llvm.mlir.undef : vector<2xf32>
    %4 = llvm.mlir.zero : vector<2xf32>
    %5 = llvm.insertelement %arg0, %3[%arg1 : i32] : vector<2xf32>
    %6 = llvm.shufflevector %5, %4 [0, -1, 3] : vector<2xf32> 
    %7 = llvm.extractelement %6[%arg1 : i32] : vector<3xf32>
    llvm.return
  }
  llvm.func @control(%arg0: i1, %arg1: i32, %arg2: !llvm.ptr) -> i32 {
    %0 = llvm.call tail @printf(%arg2, %arg1) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr {llvm.nonnull}, i32) -> (i32 {llvm.noundef})
    llvm.call fastcc %arg2(%arg1) ["deopt"(%arg1 : i32)] {no_unwind} : !llvm.ptr, (i32) -> ()
    llvm.cond_br %arg0 weights([1, 9]), ^bb1, ^bb3(%0 : i32)
  ^bb1:  // 3 preds: ^bb0, ^bb1, ^bb2
    llvm.switch %arg1 : i32, ^bb2 [
      -1: ^bb3(%arg1 : i32),
      2: ^bb1
    ]
  ^bb2:  // pred: ^bb1
    llvm.br ^bb1 {loop_annotation = #loop_annotation}
  ^bb3(%1: i32):  // 2 preds: ^bb0, ^bb1
    llvm.return %1 : i32
  }
  llvm.func @intrinsics(%arg0: f32, %arg1: vector<4xf32>, %arg2: i32, %arg3: i1, %arg4: !llvm.ptr, %arg5: i8, ...) {
    %0 = llvm.intr.sqrt(%arg1) {fastmathFlags = #llvm.fastmath<afn>} : (vector<4xf32>) -> vector<4xf32>
    %1 = llvm.intr.maximum(%arg0, %arg0) : (f32, f32) -> f32
    %2 = llvm.intr.fma(%arg0, %arg0, %arg0) : (f32, f32, f32) -> f32
    %3 = llvm.intr.powi(%arg0, %arg2) : (f32, i32) -> f32
    %4 = llvm.intr.sincos(%arg0) : (f32) -> !llvm.struct<(f32, f32)>
    %5 = "llvm.intr.is.fpclass"(%arg1) <{bit = 3 : i32}> : (vector<4xf32>) -> vector<4xi1>
    %6 = llvm.intr.experimental.constrained.fptrunc %arg0 upward ignore : f32 to f16
    %7 = llvm.intr.ctpop(%arg2) : (i32) -> i32
    %8 = "llvm.intr.ctlz"(%arg2) <{is_zero_poison = true}> : (i32) -> i32
    %9 = "llvm.intr.abs"(%arg2) <{is_int_min_poison = false}> : (i32) -> i32
    %10 = llvm.intr.umin(%arg2, %arg2) : (i32, i32) -> i32
    %11 = llvm.intr.fshl(%arg2, %arg2, %arg2) : (i32, i32, i32) -> i32
    %12 = "llvm.intr.smul.with.overflow"(%arg2, %arg2) : (i32, i32) -> !llvm.struct<(i32, i1)>
    %13 = "llvm.intr.vector.reduce.or"(%5) : (vector<4xi1>) -> i1
    %14 = llvm.intr.vector.reduce.fmin(%arg1) : (vector<4xf32>) -> f32
    %15 = "llvm.intr.vector.reduce.fadd"(%arg0, %arg1) <{fastmathFlags = #llvm.fastmath<none>}> : (f32, vector<4xf32>) -> f32
    %16 = "llvm.intr.vscale"() : () -> i64
    %17 = llvm.intr.expect %arg3, %13 : i1
    %18 = llvm.intr.stacksave : !llvm.ptr
    "llvm.intr.memcpy"(%arg4, %18, %arg2) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
    "llvm.intr.memset"(%arg4, %arg5, %16) <{isVolatile = true}> : (!llvm.ptr, i8, i64) -> ()
    "llvm.intr.prefetch"(%arg4) <{cache = 1 : i32, hint = 3 : i32, rw = 0 : i32}> : (!llvm.ptr) -> ()
    llvm.intr.stackrestore %18 : !llvm.ptr
    llvm.intr.vastart %arg4 : !llvm.ptr
    llvm.intr.vacopy %arg4 to %18 : !llvm.ptr, !llvm.ptr
    llvm.intr.vaend %arg4 : !llvm.ptr
    llvm.intr.assume %arg3 ["align"(%arg4, %arg2 : !llvm.ptr, i32)] : i1
    llvm.intr.trap
    llvm.return
  }
}
