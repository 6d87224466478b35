//! The ops that stand where tensors and buffers meet.

use smallvec::smallvec;
use stratir::prelude::*;
use stratir_ir::{Effect, EffectKind, Effects, MemoryEffects};

use super::{canonicalize, fold, verify};

constraint! {
    /// A tensor or a memref, ranked or not.
    pub TensorOrMemRef = "a tensor or a memref", |context, ty| ty.is_tensor(context) || ty.is_memref(context);
}

/// A tensor that is sure to get a buffer of its own. Its contents are undefined, unless it is a `copy` of another.
///
/// ```mlir
/// %scratch = bufferization.alloc_tensor(%rows) : tensor<?x8xf32>
/// %saved = bufferization.alloc_tensor() copy(%t) : tensor<?x8xf32>
/// ```
#[op(
    "bufferization.alloc_tensor",
    format = "`(` $dynamic_sizes `)` (`copy` `(` $copy^ `)`)? (`size_hint` `` `=` `` $size_hint^)?
        attr-dict `:` type($result)",
    verify = verify::alloc_tensor,
    canonicalize(canonicalize::dim_of_alloc, canonicalize::constant_sizes)
)]
pub struct AllocTensor {
    /// A size for each `?` in the shape; none if there is a `copy`.
    dynamic_sizes: Vec<Operand<Index>>,
    #[same_type(result)]
    copy: Option<Operand<AnyTensor>>,
    /// How many elements of a sparse tensor are likely not to be zero.
    size_hint: Option<Operand<Index>>,
    /// Where the buffer goes; by default, where that of `copy` is.
    memory_space: Option<Property<Attribute>>,
    result: Output<AnyTensor>,
}

/// A new buffer with the contents of another. Neither may be written to afterwards, so the two may be made one.
///
/// ```mlir
/// %owned = bufferization.clone %borrowed : memref<?xf32> to memref<?xf32>
/// ```
#[op("bufferization.clone", format = "$input attr-dict `:` type($input) `to` type($output)", fold = fold::clone, canonicalize(canonicalize::needless_clone))]
pub struct CloneBuffer {
    #[reads]
    input: Operand<AnyMemRef>,
    #[allocates]
    #[writes]
    output: Output<AnyMemRef>,
}

/// Frees each buffer whose condition holds, once, unless one of the `retained` memrefs is a view of it.
///
/// The memrefs to free must be as they were allocated, or the base buffers of `memref.extract_strided_metadata`.
///
/// ```mlir
/// %owns_kept = bufferization.dealloc (%a, %b : memref<2xf32>, memref<f32>) if (%owns_a, %owns_b)
///     retain (%kept : memref<?xf32>)
/// ```
#[op(
    "bufferization.dealloc",
    format = "(` ` `` `(` $memrefs^ `:` type($memrefs) `)` `if` ` ` `(` $conditions `)`)?
        (`retain` ` ` `(` $retained^ `:` type($retained) `)`)? attr-dict",
    infer = verify::dealloc_types,
    verify = verify::dealloc,
    canonicalize(
        canonicalize::repeated_memrefs,
        canonicalize::repeated_retained,
        canonicalize::empty_dealloc,
        canonicalize::never_freed,
        canonicalize::base_of_allocation,
        canonicalize::unused_allocations
    )
)]
pub struct Dealloc {
    memrefs: Vec<Operand<AnyMemRef>>,
    conditions: Vec<Operand<I1>>,
    retained: Vec<Operand<AnyMemRef>>,
    /// For each retained memref, whether it kept a buffer from being freed, so that the duty has passed to it.
    updated_conditions: Vec<Output<I1>>,
}

/// Frees the buffer of a tensor, which must not be used again.
#[op("bufferization.dealloc_tensor", format = "$tensor attr-dict `:` type($tensor)")]
pub struct DeallocTensor {
    tensor: Operand<AnyTensor>,
}

/// Puts the elements of `source` in the buffer of `dest`, and in no copy of it. A tensor `dest` gives a result.
///
/// ```mlir
/// bufferization.materialize_in_destination %t in restrict writable %out : (tensor<4xf32>, memref<4xf32>) -> ()
/// ```
#[op(
    "bufferization.materialize_in_destination",
    interfaces(MemoryEffects),
    format = "$source `in` (`restrict` $restrict^)? (`writable` $writable^)? $dest
        attr-dict `:` functional-type(operands, results)",
    verify = verify::materialize
)]
pub struct MaterializeInDestination {
    source: Operand<AnyTensor>,
    dest: Operand<TensorOrMemRef>,
    /// No other op of this kind and no `bufferization.to_tensor` has the memref `dest`, or a view of it.
    restrict: Property<Flag>,
    /// Goes with a memref `dest`, and only with that.
    writable: Property<Flag>,
    result: Option<Output<AnyTensor>>,
}

impl MemoryEffects for MaterializeInDestination {
    fn effects(&self, ir: &Ir) -> Option<Effects> {
        let dest = self.dest(ir);
        let write = Effect::new(EffectKind::Write, dest);
        Some(if dest.ty(ir).is_memref(ir) { smallvec![write] } else { Effects::new() })
    }
}

/// The buffer that a tensor will have.
///
/// ```mlir
/// %m = bufferization.to_buffer %t read_only : tensor<4xf32> to memref<4xf32>
/// ```
#[op(
    "bufferization.to_buffer",
    traits(Pure),
    format = "$tensor (`read_only` $read_only^)? attr-dict `:` type($tensor) `to` type($buffer)",
    verify = verify::same_contents,
    fold = fold::to_buffer,
    canonicalize(
        canonicalize::to_buffer_of_cast,
        canonicalize::to_buffer_of_to_tensor,
        canonicalize::dim_of_to_buffer,
        canonicalize::load_of_to_buffer
    )
)]
pub struct ToBuffer {
    tensor: Operand<AnyTensor>,
    /// Nothing writes to the buffer, so the tensor need not be copied first.
    read_only: Property<Flag>,
    buffer: Output<AnyMemRef>,
}

/// The contents of a buffer, as a tensor.
///
/// ```mlir
/// %t = bufferization.to_tensor %m restrict writable : memref<4xf32> to tensor<4xf32>
/// ```
#[op(
    "bufferization.to_tensor",
    format = "$buffer (`restrict` $restrict^)? (`writable` $writable^)? attr-dict `:` type($buffer) `to` type($result)",
    verify = verify::same_contents,
    fold = fold::to_tensor,
    canonicalize(canonicalize::dim_of_to_tensor)
)]
pub struct ToTensor {
    #[reads]
    buffer: Operand<AnyMemRef>,
    /// No other tensor is made of this buffer or a view of it. The in-place analysis needs this promise.
    restrict: Property<Flag>,
    /// Ops on the tensor may write to the buffer.
    writable: Property<Flag>,
    result: Output<AnyTensor>,
}
