// FAIL: translate --mlir-to-llvmir --typed-pointers

llvm.func @count(%p: !llvm.ptr, %limit: i32) {
  %0 = llvm.atomicrmw uinc_wrap %p, %limit monotonic : !llvm.ptr, i32
  llvm.return
}
