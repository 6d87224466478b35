// RUN: translate --mlir-to-llvmir --typed-pointers

llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.func @personality(...) -> i32
llvm.mlir.global_ctors ctors = [@start], priorities = [1 : i32], data = [#llvm.zero]

llvm.func @start() {
  llvm.return
}

llvm.func @by_value(%p: !llvm.ptr {llvm.byval = i64, llvm.writable}) -> !llvm.ptr {
  llvm.return %p : !llvm.ptr
}

llvm.func @calls(%f: !llvm.ptr, %x: i32) attributes {personality = @personality} {
  %0 = llvm.call @by_value(%f) : (!llvm.ptr) -> !llvm.ptr
  %1 = llvm.call @printf(%0, %x) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32) -> i32
  %2 = llvm.mlir.addressof @by_value : !llvm.ptr
  llvm.call %f(%2) : !llvm.ptr, (!llvm.ptr {llvm.sret = f32}) -> ()
  llvm.invoke %f(%x) to ^done unwind ^caught : !llvm.ptr, (i32) -> ()
^done:
  llvm.return
^caught:
  %3 = llvm.landingpad cleanup : !llvm.struct<(ptr, i32)>
  llvm.resume %3 : !llvm.struct<(ptr, i32)>
}

llvm.func @intrinsics(%p: !llvm.ptr, %many: vector<2x!llvm.ptr>, %mask: vector<2xi1>, %n: i64) {
  %slot = llvm.alloca %n x i8 : (i64) -> !llvm.ptr
  llvm.intr.lifetime.start %slot : !llvm.ptr
  %top = llvm.intr.stacksave : !llvm.ptr
  "llvm.intr.memcpy"(%p, %top, %n) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  %0 = llvm.intr.masked.load %p, %mask {alignment = 4 : i32} : (!llvm.ptr, vector<2xi1>) -> vector<2xf32>
  llvm.intr.masked.scatter %0, %many, %mask {alignment = 4 : i32} : vector<2xf32>, vector<2xi1> into vector<2x!llvm.ptr>
  "llvm.intr.masked.compressstore"(%0, %p, %mask) : (vector<2xf32>, !llvm.ptr, vector<2xi1>) -> ()
  %1 = llvm.intr.stepvector : vector<2xi32>
  llvm.return
}

llvm.func @expansions(%v: vector<2xf32>, %x: f32, %a: i32, %b: i32) {
  %0 = llvm.intr.tan(%v) : (vector<2xf32>) -> vector<2xf32>
  %y = llvm.fneg %x : f32
  %1 = llvm.intr.maximum(%x, %y) : (f32, f32) -> f32
  %2 = llvm.intr.scmp(%a, %b) : (i32, i32) -> i8
  %3 = "llvm.intr.is.fpclass"(%x) <{bit = 516 : i32}> : (f32) -> i1
  %4 = llvm.intr.lround(%v) : (vector<2xf32>) -> vector<2xi32>
  %h = llvm.fptrunc %x : f32 to f16
  %5 = llvm.intr.ldexp(%h, %a) : (f16, i32) -> f16
  llvm.return
}
