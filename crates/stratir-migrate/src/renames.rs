//! The ops that have changed their names, or are gone.

/// Ops of the `std` dialect that kept their names in another. Text had them with or without `std.`.
const MOVED_FROM_STD: &[(&str, &str)] = &[
    (
        "arith",
        "addf addi bitcast cmpf cmpi constant divf fptosi fptoui index_cast maxsi maxui minsi minui mulf muli negf \
         remf select sitofp subf subi trunci uitofp",
    ),
    ("cf", "assert br cond_br switch"),
    ("func", "call call_indirect func return"),
    ("math", "copysign absf"),
    ("memref", "atomic_rmw atomic_yield generic_atomic_rmw"),
    ("tensor", "rank"),
];

/// Ops of the `std` dialect that took another name.
const RENAMED_FROM_STD: &[(&str, &str)] = &[
    ("and", "arith.andi"),
    ("ceildivi_signed", "arith.ceildivsi"),
    ("ceilf", "math.ceil"),
    ("divi_signed", "arith.divsi"),
    ("divi_unsigned", "arith.divui"),
    ("floordivi_signed", "arith.floordivsi"),
    ("floorf", "math.floor"),
    ("fmaf", "math.fma"),
    ("fpext", "arith.extf"),
    ("fptrunc", "arith.truncf"),
    ("maxf", "arith.maximumf"),
    ("minf", "arith.minimumf"),
    ("or", "arith.ori"),
    ("remi_signed", "arith.remsi"),
    ("remi_unsigned", "arith.remui"),
    ("sexti", "arith.extsi"),
    ("shift_left", "arith.shli"),
    ("shift_right_signed", "arith.shrsi"),
    ("shift_right_unsigned", "arith.shrui"),
    ("splat", "vector.broadcast"),
    ("xor", "arith.xori"),
    ("zexti", "arith.extui"),
];

const RENAMED: &[(&str, &str)] = &[
    ("arith.addui_carry", "arith.addui_extended"),
    ("arith.maxf", "arith.maximumf"),
    ("arith.minf", "arith.minimumf"),
    ("bufferization.to_memref", "bufferization.to_buffer"),
    ("builtin.func", "func.func"),
    ("linalg.init_tensor", "tensor.empty"),
    ("linalg.pad_tensor", "tensor.pad"),
    ("linalg.tensor_collapse_shape", "tensor.collapse_shape"),
    ("linalg.tensor_expand_shape", "tensor.expand_shape"),
    ("llvm.intr.dbg.addr", "llvm.intr.dbg.value"),
    ("llvm.intr.experimental.stepvector", "llvm.intr.stepvector"),
    ("llvm.mlir.null", "llvm.mlir.zero"),
    ("math.abs", "math.absf"),
    ("memref.buffer_cast", "bufferization.to_buffer"),
    ("memref.clone", "bufferization.clone"),
    ("memref.tensor_load", "bufferization.to_tensor"),
    ("memref.tensor_store", "bufferization.materialize_in_destination"),
    ("scf.foreach_thread", "scf.forall"),
    ("scf.foreach_thread.perform_concurrently", "scf.forall.in_parallel"),
    ("tensor.pack", "linalg.pack"),
    ("tensor.unpack", "linalg.unpack"),
    ("vector.extractelement", "vector.extract"),
    ("vector.flat_transpose", "llvm.intr.matrix.transpose"),
    ("vector.insertelement", "vector.insert"),
    ("vector.matrix_multiply", "llvm.intr.matrix.multiply"),
    ("vector.splat", "vector.broadcast"),
];

/// Ops that no edit of the text can replace, and what to do about them.
const REMOVED: &[(&str, &str)] = &[
    (
        "linalg.conv linalg.pooling_max linalg.pooling_min linalg.pooling_sum",
        "it is gone; use the named op for its rank and layout, such as `linalg.conv_2d_nhwc_hwcf`",
    ),
    ("linalg.indexed_generic", "it is gone; use `linalg.generic`, with `linalg.index` for the indices"),
    ("linalg.range", "it is gone; give the offset, size and stride to the ops that used it"),
    ("linalg.tiled_loop", "it is gone; use `scf.for` or `scf.forall`"),
    ("vector.extract_map vector.insert_map", "it is gone; distribute with `gpu.warp_execute_on_lane_0`"),
    ("vector.reshape", "it is gone; use `vector.shape_cast` where the number of elements stays"),
    ("vector.warp_execute_on_lane_0", "it is now `gpu.warp_execute_on_lane_0`, of a dialect that is not migrated"),
];

/// Why an op cannot be migrated, if it is gone.
pub(crate) fn removed_op(name: &str) -> Option<&'static str> {
    let is_listed = |names: &str| names.contains(name) && names.split(' ').any(|known| known == name);
    REMOVED.iter().find(|row| is_listed(row.0)).map(|row| row.1)
}

/// Today's name for an op of MLIR 13 to 17, if it has another.
///
/// `call`, `return` and the like count as old, although they may still be written so inside a `func.func`.
pub(crate) fn renamed_op(old: &str) -> Option<String> {
    let find = |table: &[(&str, &str)], name| table.iter().find(|row| row.0 == name).map(|row| row.1.to_owned());
    let bare = old.strip_prefix("std.").unwrap_or(old);
    if bare.contains('.') {
        return find(RENAMED, old);
    }
    let moved = MOVED_FROM_STD.iter().find(|(_, names)| names.split(' ').any(|name| name == bare));
    moved.map(|(dialect, _)| format!("{dialect}.{bare}")).or_else(|| find(RENAMED_FROM_STD, bare))
}
