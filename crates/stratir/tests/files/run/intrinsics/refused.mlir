// FAIL: run --backend=cranelift

llvm.func @main() {
  %size = llvm.intr.coro.size : i64
  llvm.return
}
