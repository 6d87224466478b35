; RUN: translate --import-llvm
; What LLVM 14 writes: typed pointers, old attributes, old constant expressions and old intrinsics.
%node = type { %node*, i32 (%node)*, i8 addrspace(1)* }

@list = global %node zeroinitializer
@bytes = global i8* bitcast (%node* @list to i8*)
@scaled = global i64 mul (i64 ptrtoint (%node* @list to i64), i64 3)

declare i32 @peek(i8* nocapture readonly) argmemonly readonly
declare void @llvm.lifetime.start.p0i8(i64 immarg, i8* nocapture)
declare <2 x i32> @llvm.masked.load.v2i32.p0v2i32(<2 x i32>*, i32, <2 x i1>, <2 x i32>)

define <2 x i32> @old(<2 x i32>* %p, <2 x i1> %mask) {
  %slot = alloca i32
  %raw = bitcast i32* %slot to i8*
  call void @llvm.lifetime.start.p0i8(i64 4, i8* %raw)
  %seen = call i32 bitcast (i32 (i8*)* @peek to i32 (i32*)*)(i32* %slot)
  %v = call <2 x i32> @llvm.masked.load.v2i32.p0v2i32(<2 x i32>* %p, i32 8, <2 x i1> %mask, <2 x i32> undef)
  ret <2 x i32> %v
}
