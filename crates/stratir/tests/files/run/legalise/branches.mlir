// RUN: run
// RUN: run -O2 --backend=cranelift
// Switches with arguments on their edges, and blocks that are out of order or unreachable.

llvm.func @printI64(i64)
llvm.func @printNewline()

llvm.func @line(%n: i64) {
  llvm.call @printI64(%n) : (i64) -> ()
  llvm.call @printNewline() : () -> ()
  llvm.return
}

llvm.func @classify(%n: i128) {
  %small = llvm.trunc %n : i128 to i5
  %ten = llvm.mlir.constant(10 : i64) : i64
  %twenty = llvm.mlir.constant(20 : i64) : i64
  llvm.switch %n : i128, ^narrow [
    -1: ^show(%ten : i64),
    7: ^show(%twenty : i64)
  ]
^late:
  llvm.br ^show(%own : i64)
^dead:
  llvm.br ^dead
^narrow:
  %own = llvm.sext %small : i5 to i64
  llvm.switch %small : i5, ^late [
    0: ^show(%ten : i64),
    1: ^show(%twenty : i64),
    2: ^never,
    -16: ^show(%twenty : i64)
  ]
^never:
  llvm.intr.trap
  llvm.unreachable
^show(%value: i64):
  llvm.call @line(%value) : (i64) -> ()
  llvm.return
}

llvm.func @main() {
  %0 = llvm.mlir.constant(-1 : i128) : i128
  llvm.call @classify(%0) : (i128) -> ()
  %1 = llvm.mlir.constant(7 : i128) : i128
  llvm.call @classify(%1) : (i128) -> ()
  %2 = llvm.mlir.constant(32 : i128) : i128
  llvm.call @classify(%2) : (i128) -> ()
  %3 = llvm.mlir.constant(33 : i128) : i128
  llvm.call @classify(%3) : (i128) -> ()
  %4 = llvm.mlir.constant(16 : i128) : i128
  llvm.call @classify(%4) : (i128) -> ()
  %5 = llvm.mlir.constant(30 : i128) : i128
  llvm.call @classify(%5) : (i128) -> ()
  %6 = llvm.mlir.constant(18446744073709551623 : i128) : i128
  llvm.call @classify(%6) : (i128) -> ()
  llvm.return
}
