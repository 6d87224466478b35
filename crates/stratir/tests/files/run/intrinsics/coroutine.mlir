// RUN: run --backend=llvm

llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)

llvm.func @count(%first: i32) -> !llvm.ptr attributes {passthrough = ["presplitcoroutine"]} {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  %false = llvm.mlir.constant(false) : i1
  %null = llvm.mlir.zero : !llvm.ptr
  %none = llvm.mlir.none : !llvm.token
  %id = llvm.intr.coro.id %zero, %null, %null, %null : (i32, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> !llvm.token
  %size = llvm.intr.coro.size : i64
  %memory = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  %handle = llvm.intr.coro.begin %id, %memory : (!llvm.token, !llvm.ptr) -> !llvm.ptr
  llvm.br ^loop(%first : i32)
^loop(%n: i32):
  vector.print %n : i32
  %next = llvm.add %n, %one : i32
  %way = llvm.intr.coro.suspend %none, %false : i8
  llvm.switch %way : i8, ^leave [0: ^loop(%next : i32), 1: ^destroy]
^destroy:
  %frame = llvm.intr.coro.free %id, %handle : (!llvm.token, !llvm.ptr) -> !llvm.ptr
  llvm.call @free(%frame) : (!llvm.ptr) -> ()
  llvm.br ^leave
^leave:
  %0 = llvm.intr.coro.end %handle, %false, %none : (!llvm.ptr, i1, !llvm.token) -> i1
  llvm.return %handle : !llvm.ptr
}

llvm.func @main() {
  %four = llvm.mlir.constant(4 : i32) : i32
  %handle = llvm.call @count(%four) : (i32) -> !llvm.ptr
  llvm.intr.coro.resume %handle : !llvm.ptr
  llvm.intr.coro.resume %handle : !llvm.ptr
  llvm.return
}
