//! The `tensor` dialect: making tensors, and taking them apart.
//!
//! A tensor is a value: an op that "changes" one gives a new one. Bufferization later decides which can share memory.

pub(crate) mod build;
mod canonicalize;
mod fold;
mod fold_subsets;
mod ops;
pub(crate) mod sizes;
mod to_linalg;
mod verify;

use stratir::prelude::*;
pub use stratir_dialects::memref::{Mixed, Slice};

pub(crate) use self::build::element_body;
pub use self::fold_subsets::FoldTensorSubsetOps;
pub use self::ops::*;
pub use self::sizes::{ResultSizes, result_sizes, size, sizes};
pub use self::to_linalg::ConvertTensorToLinalg;

/// Making tensors, and taking them apart.
#[dialect(
    "tensor",
    ops(
        Bitcast,
        Cast,
        CollapseShape,
        Concat,
        Dim,
        Empty,
        ExpandShape,
        Extract,
        ExtractSlice,
        FromElements,
        Gather,
        Generate,
        Insert,
        InsertSlice,
        Pad,
        ParallelInsertSlice,
        Rank,
        Reshape,
        Scatter,
        Splat,
        Yield
    ),
    passes(ConvertTensorToLinalg, FoldTensorSubsetOps),
    constant = constant,
    inlinable
)]
pub struct TensorDialect;

fn constant(builder: &mut Builder, value: Attribute, ty: Type) -> Option<Value> {
    builder.constant_of("arith", value, ty).or_else(|| builder.constant_of("complex", value, ty))
}

/// The type of a value that is known to be a ranked tensor.
#[track_caller]
pub(crate) fn ranked(ir: &Ir, tensor: Value) -> &TensorType {
    tensor.ty(ir).as_tensor(ir).expect("the value is a ranked tensor")
}

/// The type of a ranked tensor, with another shape.
#[track_caller]
pub(crate) fn with_shape(ir: &Ir, tensor: Value, shape: &[i64]) -> Type {
    TensorType { shape: shape.into(), ..*ranked(ir, tensor) }.intern(ir)
}
