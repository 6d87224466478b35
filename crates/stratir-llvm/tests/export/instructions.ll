source_filename = "LLVMDialectModule"
%file = type opaque
%pair = type <{ i8, [2 x ptr addrspace(1)] }>
@text = internal constant [4 x i8] c"a\22\5C\00"
@counter = weak dso_local hidden thread_local unnamed_addr global i32 1, section "data", align 8
@elsewhere = external addrspace(3) global %file
@current = global ptr @text
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 7, ptr @start, ptr zeroinitializer }]
@llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 9, ptr @start, ptr @counter }]

declare noundef i32 @printf(ptr noalias, ...)

declare void @types(%pair, {  }, <vscale x 2 x ptr>)

define weak_odr protected cc 8 void @start() local_unnamed_addr "frame-pointer"="non-leaf" memory(none, argmem: read) noinline cold "key"="value" "target-features"="+avx2,-sse4a" vscale_range(1,4) {
  unreachable
}

define void @integers(i32 %0, i32 %1, ptr %2) {
  %4 = add nsw nuw i32 %0, %1
  %5 = sub i32 %0, %1
  %6 = mul nuw i32 %0, %1
  %7 = shl i32 %0, %1
  %8 = udiv exact i32 %0, %1
  %9 = sdiv i32 %0, %1
  %10 = lshr i32 %0, %1
  %11 = ashr exact i32 %0, %1
  %12 = urem i32 %0, %1
  %13 = srem i32 %0, %1
  %14 = and i32 %0, %1
  %15 = or disjoint i32 %0, %1
  %16 = xor i32 %0, %1
  %17 = icmp ule i32 %0, %1
  %18 = select i1 %17, i32 %0, i32 %1
  %19 = freeze i32 %18
  %20 = trunc nsw i32 %0 to i8
  %21 = zext nneg i32 %0 to i64
  %22 = sext i32 %0 to i64
  %23 = ptrtoint ptr %2 to i64
  %24 = inttoptr i64 %23 to ptr, !dereferenceable_or_null !{i64 4}
  %25 = addrspacecast ptr %2 to ptr addrspace(1)
  ret void
}

define void @floats(float %0, float %1, i32 %2) {
  %4 = fadd nnan ninf nsz arcp contract afn reassoc float %0, %1
  %5 = fsub nnan contract float %0, %1
  %6 = fmul float %0, %1
  %7 = fdiv float %0, %1
  %8 = frem float %0, %1
  %9 = fneg float %0
  %10 = fcmp false float %0, %1
  %11 = fptrunc float %0 to bfloat
  %12 = fpext float %0 to fp128
  %13 = fptosi float %0 to i32
  %14 = fptoui float %0 to i32
  %15 = sitofp i32 %2 to half
  %16 = uitofp nneg i32 %2 to x86_fp80
  %17 = bitcast float %0 to <2 x i16>
  ret void
}

define void @memory(ptr %0, i64 %1) {
  %3 = alloca [4 x i8], i64 %1, align 16
  %4 = getelementptr inbounds nuw { i8, [4 x i8] }, ptr %0, i64 %1, i32 1, i32 -2
  %5 = load atomic volatile i64, ptr %0 syncscope("singlethread") acquire, align 8
  %6 = load i64, ptr %0, !invariant.load !{}, !nontemporal !{i32 1}
  store atomic i64 %1, ptr %0 release, align 8
  %7 = atomicrmw xor ptr %0, i64 %1 monotonic
  %8 = cmpxchg weak volatile ptr %0, i64 %1, i64 %5 acq_rel acquire
  fence seq_cst
  %9 = va_arg ptr %0, double
  ret void
}

define void @aggregates(float %0, i32 %1) {
  %3 = insertvalue { i8, [2 x float] } poison, float %0, 1, 0
  %4 = extractvalue { i8, [2 x float] } %3, 1
  %5 = insertelement <2 x float> undef, float %0, i32 %1
  %6 = shufflevector <2 x float> %5, <2 x float> zeroinitializer, <3 x i32> <i32 0, i32 poison, i32 3>
  %7 = extractelement <3 x float> %6, i32 %1
  ret void
}

define i32 @control(i1 %0, i32 %1, ptr %2) {
  %4 = tail call noundef i32 (ptr, ...) @printf(ptr nonnull %2, i32 %1)
  call cc 8 void %2(i32 %1) nounwind [ "deopt"(i32 %1) ]
  br i1 %0, label %5, label %7, !prof !{!"branch_weights", i32 1, i32 9}

5:
  switch i32 %1, label %6 [
    i32 -1, label %7
    i32 2, label %5
  ]

6:
  br label %5, !llvm.loop !0

7:
  %8 = phi i32 [ %1, %5 ], [ %4, %3 ]
  ret i32 %8
}

define void @intrinsics(float %0, <4 x float> %1, i32 %2, i1 %3, ptr %4, i8 %5, ...) {
  %7 = call afn <4 x float> @llvm.sqrt.v4f32(<4 x float> %1)
  %8 = call float @llvm.maximum.f32(float %0, float %0)
  %9 = call float @llvm.fma.f32(float %0, float %0, float %0)
  %10 = call float @llvm.powi.f32.i32(float %0, i32 %2)
  %11 = call { float, float } @llvm.sincos.f32(float %0)
  %12 = call <4 x i1> @llvm.is.fpclass.v4f32(<4 x float> %1, i32 3)
  %13 = call half @llvm.experimental.constrained.fptrunc.f16.f32(float %0, metadata !"round.upward", metadata !"fpexcept.ignore") strictfp
  %14 = call i32 @llvm.ctpop.i32(i32 %2)
  %15 = call i32 @llvm.ctlz.i32(i32 %2, i1 true)
  %16 = call i32 @llvm.abs.i32(i32 %2, i1 false)
  %17 = call i32 @llvm.umin.i32(i32 %2, i32 %2)
  %18 = call i32 @llvm.fshl.i32(i32 %2, i32 %2, i32 %2)
  %19 = call { i32, i1 } @llvm.smul.with.overflow.i32(i32 %2, i32 %2)
  %20 = call i1 @llvm.vector.reduce.or.v4i1(<4 x i1> %12)
  %21 = call float @llvm.vector.reduce.fmin.v4f32(<4 x float> %1)
  %22 = call float @llvm.vector.reduce.fadd.v4f32(float %0, <4 x float> %1)
  %23 = call i64 @llvm.vscale.i64()
  %24 = call i1 @llvm.expect.i1(i1 %3, i1 %20)
  %25 = call ptr @llvm.stacksave.p0()
  call void @llvm.memcpy.p0.p0.i32(ptr %4, ptr %25, i32 %2, i1 false)
  call void @llvm.memset.p0.i64(ptr %4, i8 %5, i64 %23, i1 true)
  call void @llvm.prefetch.p0(ptr %4, i32 0, i32 3, i32 1)
  call void @llvm.stackrestore.p0(ptr %25)
  call void @llvm.va_start.p0(ptr %4)
  call void @llvm.va_copy.p0(ptr %25, ptr %4)
  call void @llvm.va_end.p0(ptr %4)
  call void @llvm.assume(i1 %3)
  call void @llvm.assume(i1 true) [ "align"(ptr %4, i32 %2) ]
  call void @llvm.trap()
  ret void
}

declare <4 x float> @llvm.sqrt.v4f32(<4 x float>)

declare float @llvm.maximum.f32(float, float)

declare float @llvm.fma.f32(float, float, float)

declare float @llvm.powi.f32.i32(float, i32)

declare { float, float } @llvm.sincos.f32(float)

declare <4 x i1> @llvm.is.fpclass.v4f32(<4 x float>, i32)

declare half @llvm.experimental.constrained.fptrunc.f16.f32(float, metadata, metadata)

declare i32 @llvm.ctpop.i32(i32)

declare i32 @llvm.ctlz.i32(i32, i1)

declare i32 @llvm.abs.i32(i32, i1)

declare i32 @llvm.umin.i32(i32, i32)

declare i32 @llvm.fshl.i32(i32, i32, i32)

declare { i32, i1 } @llvm.smul.with.overflow.i32(i32, i32)

declare i1 @llvm.vector.reduce.or.v4i1(<4 x i1>)

declare float @llvm.vector.reduce.fmin.v4f32(<4 x float>)

declare float @llvm.vector.reduce.fadd.v4f32(float, <4 x float>)

declare i64 @llvm.vscale.i64()

declare i1 @llvm.expect.i1(i1, i1)

declare ptr @llvm.stacksave.p0()

declare void @llvm.memcpy.p0.p0.i32(ptr, ptr, i32, i1)

declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

declare void @llvm.prefetch.p0(ptr, i32, i32, i32)

declare void @llvm.stackrestore.p0(ptr)

declare void @llvm.va_start.p0(ptr)

declare void @llvm.va_copy.p0(ptr, ptr)

declare void @llvm.va_end.p0(ptr)

declare void @llvm.assume(i1)

declare void @llvm.trap()

!llvm.module.flags = !{!1}

!0 = distinct !{!0, !{!"llvm.loop.mustprogress"}, !{!"llvm.loop.unroll.count", i32 4}}
!1 = !{i32 2, !"Debug Info Version", i32 3}
