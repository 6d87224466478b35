// Allocation. The `_mlir_memref_to_llvm_` names are those that `use-generic-functions` lowers to.

llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @posix_memalign(!llvm.ptr, i64, i64) -> i32
llvm.func @free(!llvm.ptr)

llvm.func @mlirAlloc(%size: i64) -> !llvm.ptr {
  %memory = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  llvm.return %memory : !llvm.ptr
}

// Unlike `aligned_alloc`, `posix_memalign` takes any size; but it wants at least the alignment of a pointer.
llvm.func @mlirAlignedAlloc(%alignment: i64, %size: i64) -> !llvm.ptr {
  %c1 = arith.constant 1 : i64
  %c8 = arith.constant 8 : i64
  %null = llvm.mlir.zero : !llvm.ptr
  %result = llvm.alloca %c1 x !llvm.ptr : (i64) -> !llvm.ptr
  llvm.store %null, %result : !llvm.ptr, !llvm.ptr
  %enough = arith.maxui %alignment, %c8 : i64
  llvm.call @posix_memalign(%result, %enough, %size) : (!llvm.ptr, i64, i64) -> i32
  %memory = llvm.load %result : !llvm.ptr -> !llvm.ptr
  llvm.return %memory : !llvm.ptr
}

llvm.func @mlirFree(%memory: !llvm.ptr) {
  llvm.call @free(%memory) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func @mlirAlignedFree(%memory: !llvm.ptr) {
  llvm.call @free(%memory) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func @_mlir_memref_to_llvm_alloc(%size: i64) -> !llvm.ptr {
  %memory = llvm.call @mlirAlloc(%size) : (i64) -> !llvm.ptr
  llvm.return %memory : !llvm.ptr
}

llvm.func @_mlir_memref_to_llvm_aligned_alloc(%alignment: i64, %size: i64) -> !llvm.ptr {
  %memory = llvm.call @mlirAlignedAlloc(%alignment, %size) : (i64, i64) -> !llvm.ptr
  llvm.return %memory : !llvm.ptr
}

llvm.func @_mlir_memref_to_llvm_free(%memory: !llvm.ptr) {
  llvm.call @mlirFree(%memory) : (!llvm.ptr) -> ()
  llvm.return
}
