// What `memref.copy` lowers to when a side is not contiguous.

llvm.func @__stratir_rank(!llvm.ptr) -> i64
llvm.func @__stratir_ranked(!llvm.ptr) -> !llvm.ptr
llvm.func @__stratir_offset(!llvm.ptr) -> i64
llvm.func @__stratir_size(!llvm.ptr, i64) -> i64
llvm.func @__stratir_stride(i64, !llvm.ptr, i64) -> i64
llvm.func @__stratir_element(!llvm.ptr, i64, i64) -> !llvm.ptr
llvm.func @memmove(!llvm.ptr, !llvm.ptr, i64) -> !llvm.ptr

// Both pointers are to unranked memrefs, of the same shape.
llvm.func @memrefCopy(%bytes: i64, %unranked_source: !llvm.ptr, %unranked_target: !llvm.ptr) {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %rank = llvm.call @__stratir_rank(%unranked_source) : (!llvm.ptr) -> i64
  %source = llvm.call @__stratir_ranked(%unranked_source) : (!llvm.ptr) -> !llvm.ptr
  %target = llvm.call @__stratir_ranked(%unranked_target) : (!llvm.ptr) -> !llvm.ptr
  %source_offset = llvm.call @__stratir_offset(%source) : (!llvm.ptr) -> i64
  %target_offset = llvm.call @__stratir_offset(%target) : (!llvm.ptr) -> i64
  %from = llvm.call @__stratir_element(%source, %source_offset, %bytes) : (!llvm.ptr, i64, i64) -> !llvm.ptr
  %to = llvm.call @__stratir_element(%target, %target_offset, %bytes) : (!llvm.ptr, i64, i64) -> !llvm.ptr
  cf.br ^merge(%rank, %c1 : i64, i64)

  // Inner dimensions that are contiguous on both sides merge into one run of elements, which moves at once.
^merge(%outer: i64, %run: i64):
  %any_left = arith.cmpi sgt, %outer, %c0 : i64
  cf.cond_br %any_left, ^try, ^copy
^try:
  %dim = arith.subi %outer, %c1 : i64
  %size = llvm.call @__stratir_size(%source, %dim) : (!llvm.ptr, i64) -> i64
  %source_stride = llvm.call @__stratir_stride(%rank, %source, %dim) : (i64, !llvm.ptr, i64) -> i64
  %target_stride = llvm.call @__stratir_stride(%rank, %target, %dim) : (i64, !llvm.ptr, i64) -> i64
  %source_dense = arith.cmpi eq, %source_stride, %run : i64
  %target_dense = arith.cmpi eq, %target_stride, %run : i64
  %dense = arith.andi %source_dense, %target_dense : i1
  %longer = arith.muli %run, %size : i64
  cf.cond_br %dense, ^merge(%dim, %longer : i64, i64), ^copy

^copy:
  %run_bytes = arith.muli %run, %bytes : i64
  %has_runs = arith.cmpi sgt, %outer, %c0 : i64
  scf.if %has_runs {
    llvm.call @__stratir_copy_runs(%rank, %source, %target, %bytes, %outer, %run_bytes, %c0, %from, %to)
      : (i64, !llvm.ptr, !llvm.ptr, i64, i64, i64, i64, !llvm.ptr, !llvm.ptr) -> ()
  } else {
    llvm.call @memmove(%to, %from, %run_bytes) : (!llvm.ptr, !llvm.ptr, i64) -> !llvm.ptr
  }
  llvm.return
}

// Moves one run for each index of the dimensions from `dim` up to `outer`.
llvm.func @__stratir_copy_runs(%rank: i64, %source: !llvm.ptr, %target: !llvm.ptr, %bytes: i64,
                               %outer: i64, %run_bytes: i64, %dim: i64, %from: !llvm.ptr, %to: !llvm.ptr) {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %size = llvm.call @__stratir_size(%source, %dim) : (!llvm.ptr, i64) -> i64
  %source_stride = llvm.call @__stratir_stride(%rank, %source, %dim) : (i64, !llvm.ptr, i64) -> i64
  %target_stride = llvm.call @__stratir_stride(%rank, %target, %dim) : (i64, !llvm.ptr, i64) -> i64
  %from_step = arith.muli %source_stride, %bytes : i64
  %to_step = arith.muli %target_stride, %bytes : i64
  %next = arith.addi %dim, %c1 : i64
  %innermost = arith.cmpi eq, %next, %outer : i64
  scf.for %i = %c0 to %size step %c1 iter_args(%read = %from, %write = %to) -> (!llvm.ptr, !llvm.ptr) : i64 {
    scf.if %innermost {
      llvm.call @memmove(%write, %read, %run_bytes) : (!llvm.ptr, !llvm.ptr, i64) -> !llvm.ptr
    } else {
      llvm.call @__stratir_copy_runs(%rank, %source, %target, %bytes, %outer, %run_bytes, %next, %read, %write)
        : (i64, !llvm.ptr, !llvm.ptr, i64, i64, i64, i64, !llvm.ptr, !llvm.ptr) -> ()
    }
    %next_read = llvm.getelementptr %read[%from_step] : (!llvm.ptr, i64) -> !llvm.ptr, i8
    %next_write = llvm.getelementptr %write[%to_step] : (!llvm.ptr, i64) -> !llvm.ptr, i8
    scf.yield %next_read, %next_write : !llvm.ptr, !llvm.ptr
  }
  llvm.return
}
