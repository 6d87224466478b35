// The layout of memrefs, in 64-bit words:
//
//   ranked:    allocated pointer, aligned pointer, offset, `rank` sizes, `rank` strides
//   unranked:  rank, pointer to a ranked descriptor
//
// Offsets and strides count elements.

llvm.func @__stratir_rank(%unranked: !llvm.ptr) -> i64 {
  %rank = llvm.load %unranked : !llvm.ptr -> i64
  llvm.return %rank : i64
}

llvm.func @__stratir_ranked(%unranked: !llvm.ptr) -> !llvm.ptr {
  %at = llvm.getelementptr %unranked[1] : (!llvm.ptr) -> !llvm.ptr, i64
  %memref = llvm.load %at : !llvm.ptr -> !llvm.ptr
  llvm.return %memref : !llvm.ptr
}

llvm.func @__stratir_offset(%memref: !llvm.ptr) -> i64 {
  %at = llvm.getelementptr %memref[2] : (!llvm.ptr) -> !llvm.ptr, i64
  %offset = llvm.load %at : !llvm.ptr -> i64
  llvm.return %offset : i64
}

llvm.func @__stratir_size(%memref: !llvm.ptr, %dim: i64) -> i64 {
  %sizes = llvm.getelementptr %memref[3] : (!llvm.ptr) -> !llvm.ptr, i64
  %at = llvm.getelementptr %sizes[%dim] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  %size = llvm.load %at : !llvm.ptr -> i64
  llvm.return %size : i64
}

llvm.func @__stratir_stride(%rank: i64, %memref: !llvm.ptr, %dim: i64) -> i64 {
  %past_sizes = arith.addi %rank, %dim : i64
  %stride = llvm.call @__stratir_size(%memref, %past_sizes) : (!llvm.ptr, i64) -> i64
  llvm.return %stride : i64
}

// The address of the element that lies `offset` elements of `bytes` each past the aligned pointer.
llvm.func @__stratir_element(%memref: !llvm.ptr, %offset: i64, %bytes: i64) -> !llvm.ptr {
  %at = llvm.getelementptr %memref[1] : (!llvm.ptr) -> !llvm.ptr, i64
  %aligned = llvm.load %at : !llvm.ptr -> !llvm.ptr
  %distance = arith.muli %offset, %bytes : i64
  %element = llvm.getelementptr %aligned[%distance] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  llvm.return %element : !llvm.ptr
}
