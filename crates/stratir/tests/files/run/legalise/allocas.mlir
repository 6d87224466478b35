// RUN: run
// RUN: run -O2 --backend=cranelift
// Allocas that do not fit a frame of fixed size.

llvm.func @printI64(i64)
llvm.func @printNewline()

llvm.func @line(%n: i64) {
  llvm.call @printI64(%n) : (i64) -> ()
  llvm.call @printNewline() : () -> ()
  llvm.return
}

// Each turn of the loop gets memory of its own: the nodes of a list, which is then summed.
llvm.func @list(%length: i64) -> i64 {
  %zero = llvm.mlir.zero : i64
  %one = llvm.mlir.constant(1 : i64) : i64
  %null = llvm.mlir.zero : !llvm.ptr
  llvm.br ^build(%length, %null : i64, !llvm.ptr)
^build(%n: i64, %rest: !llvm.ptr):
  %node = llvm.alloca %one x !llvm.struct<(ptr, i64)> : (i64) -> !llvm.ptr
  %slot = llvm.getelementptr %node[1] : (!llvm.ptr) -> !llvm.ptr, i64
  llvm.store %rest, %node : !llvm.ptr, !llvm.ptr
  llvm.store %n, %slot : i64, !llvm.ptr
  %fewer = llvm.sub %n, %one : i64
  %more = llvm.icmp "sgt" %fewer, %zero : i64
  llvm.cond_br %more, ^build(%fewer, %node : i64, !llvm.ptr), ^walk(%zero, %node : i64, !llvm.ptr)
^walk(%sum: i64, %at: !llvm.ptr):
  %pair = llvm.load %at : !llvm.ptr -> !llvm.struct<(ptr, i64)>
  %next = llvm.extractvalue %pair[0] : !llvm.struct<(ptr, i64)>
  %value = llvm.extractvalue %pair[1] : !llvm.struct<(ptr, i64)>
  %total = llvm.add %sum, %value : i64
  %end = llvm.icmp "eq" %next, %null : !llvm.ptr
  llvm.cond_br %end, ^done, ^walk(%total, %next : i64, !llvm.ptr)
^done:
  llvm.return %total : i64
}

// Restoring frees what is newer than the mark, and keeps what is older.
llvm.func @scoped(%turns: i64, %size: i64) -> i64 {
  %zero = llvm.mlir.zero : i64
  %one = llvm.mlir.constant(1 : i64) : i64
  %kept = llvm.alloca %size x i64 : (i64) -> !llvm.ptr
  llvm.store %zero, %kept : i64, !llvm.ptr
  llvm.br ^loop(%turns : i64)
^loop(%n: i64):
  %mark = llvm.intr.stacksave : !llvm.ptr
  %scratch = llvm.alloca %size x i64 : (i64) -> !llvm.ptr
  llvm.store volatile %n, %scratch : i64, !llvm.ptr
  %value = llvm.load volatile %scratch : !llvm.ptr -> i64
  llvm.intr.stackrestore %mark : !llvm.ptr
  %sum = llvm.load %kept : !llvm.ptr -> i64
  %total = llvm.add %sum, %value : i64
  llvm.store %total, %kept : i64, !llvm.ptr
  %fewer = llvm.sub %n, %one : i64
  %more = llvm.icmp "sgt" %fewer, %zero : i64
  llvm.cond_br %more, ^loop(%fewer : i64), ^done
^done:
  llvm.return %total : i64
}

// The low bits of a fixed, a dynamic and a large alloca that are all over-aligned.
llvm.func @misalignment(%count: i64) -> i64 {
  %many = llvm.mlir.constant(100000 : i64) : i64
  %more = llvm.mlir.constant(1000000 : i64) : i64
  %mask = llvm.mlir.constant(255 : i64) : i64
  %fixed = llvm.alloca %many x i8 {alignment = 256} : (i64) -> !llvm.ptr
  %dynamic = llvm.alloca %count x i8 {alignment = 256} : (i64) -> !llvm.ptr
  %large = llvm.alloca %more x i8 {alignment = 256} : (i64) -> !llvm.ptr
  %byte = llvm.mlir.constant(7 : i8) : i8
  "llvm.intr.memset"(%fixed, %byte, %many) <{isVolatile = false}> : (!llvm.ptr, i8, i64) -> ()
  "llvm.intr.memcpy"(%large, %fixed, %many) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  "llvm.intr.memmove"(%dynamic, %large, %count) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  %copied = llvm.load %dynamic : !llvm.ptr -> i8
  %wide = llvm.zext %copied : i8 to i64
  llvm.call @line(%wide) : (i64) -> ()
  %a = llvm.ptrtoint %fixed : !llvm.ptr to i64
  %b = llvm.ptrtoint %dynamic : !llvm.ptr to i64
  %c = llvm.ptrtoint %large : !llvm.ptr to i64
  %ab = llvm.or %a, %b : i64
  %all = llvm.or %ab, %c : i64
  %low = llvm.and %all, %mask : i64
  llvm.return %low : i64
}

llvm.func @main() {
  %hundred = llvm.mlir.constant(100 : i64) : i64
  %many = llvm.mlir.constant(100000 : i64) : i64
  %list = llvm.call @list(%hundred) : (i64) -> i64
  llvm.call @line(%list) : (i64) -> ()
  %scoped = llvm.call @scoped(%many, %many) : (i64, i64) -> i64
  llvm.call @line(%scoped) : (i64) -> ()
  %low = llvm.call @misalignment(%hundred) : (i64) -> i64
  llvm.call @line(%low) : (i64) -> ()
  llvm.return
}
