// RUN: run
// RUN: run -O2 --backend=cranelift
// Atomic operations that are one instruction, and those that need a loop.

llvm.func @printI64(i64)
llvm.func @printF64(f64)
llvm.func @printNewline()

llvm.func @line(%n: i64) {
  llvm.call @printI64(%n) : (i64) -> ()
  llvm.call @printNewline() : () -> ()
  llvm.return
}

llvm.func @real(%x: f64) {
  llvm.call @printF64(%x) : (f64) -> ()
  llvm.call @printNewline() : () -> ()
  llvm.return
}

llvm.func @main() {
  %one = llvm.mlir.constant(1 : i64) : i64
  %five = llvm.mlir.constant(5 : i64) : i64
  %minus = llvm.mlir.constant(-3 : i64) : i64
  %cell = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
  llvm.store %five, %cell atomic release {alignment = 8} : i64, !llvm.ptr
  %0 = llvm.atomicrmw add %cell, %five monotonic : !llvm.ptr, i64
  llvm.call @line(%0) : (i64) -> ()
  %1 = llvm.atomicrmw uinc_wrap %cell, %five acquire : !llvm.ptr, i64
  llvm.call @line(%1) : (i64) -> ()
  %2 = llvm.atomicrmw udec_wrap %cell, %five acq_rel : !llvm.ptr, i64
  llvm.call @line(%2) : (i64) -> ()
  %3 = llvm.atomicrmw min %cell, %minus seq_cst : !llvm.ptr, i64
  llvm.call @line(%3) : (i64) -> ()
  %4 = llvm.atomicrmw nand %cell, %five monotonic : !llvm.ptr, i64
  llvm.call @line(%4) : (i64) -> ()
  %5 = llvm.atomicrmw umin %cell, %five monotonic : !llvm.ptr, i64
  llvm.call @line(%5) : (i64) -> ()
  llvm.fence seq_cst

  %missed = llvm.cmpxchg %cell, %one, %minus acq_rel monotonic : !llvm.ptr, i64
  %found = llvm.extractvalue %missed[0] : !llvm.struct<(i64, i1)>
  %swapped = llvm.cmpxchg %cell, %found, %one acq_rel monotonic : !llvm.ptr, i64
  %flag = llvm.extractvalue %swapped[1] : !llvm.struct<(i64, i1)>
  %wide = llvm.zext %flag : i1 to i64
  llvm.call @line(%found) : (i64) -> ()
  llvm.call @line(%wide) : (i64) -> ()

  %x = llvm.mlir.constant(1.25 : f64) : f64
  %old = llvm.atomicrmw xchg %cell, %x monotonic : !llvm.ptr, f64
  %before = llvm.atomicrmw fadd %cell, %x monotonic : !llvm.ptr, f64
  %sum = llvm.atomicrmw fmin %cell, %before monotonic : !llvm.ptr, f64
  %least = llvm.load %cell atomic acquire {alignment = 8} : !llvm.ptr -> f64
  llvm.call @real(%sum) : (f64) -> ()
  llvm.call @real(%least) : (f64) -> ()
  llvm.return
}
