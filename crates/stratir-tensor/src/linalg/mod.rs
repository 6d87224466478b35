//! The `linalg` dialect: loop nests over tensors and buffers, described by affine maps.
//!
//! Most of its ops are [`Structured`]: passes see a named op and the [`Generic`] that it stands for alike.

mod attributes;
mod body;
mod build;
pub(crate) mod canonicalize;
mod decompose;
mod fold;
mod form;
mod from_copies;
mod from_elementwise;
mod fuse;
mod generalize;
mod named;
mod ops;
mod structured;
mod syntax;
mod to_loops;
mod verify;

use stratir::prelude::*;

pub use self::attributes::*;
pub use self::decompose::LinalgDecompose;
pub use self::from_copies::ConvertStridedCopiesToLinalg;
pub use self::from_elementwise::ConvertElementwiseToLinalg;
pub use self::fuse::LinalgFuseElementwiseOps;
pub use self::generalize::LinalgGeneralizeNamedOps;
pub use self::named::*;
pub use self::ops::*;
pub use self::ops::{Elementwise, Index};
pub use self::structured::Structured;
pub use self::to_loops::{ConvertLinalgToAffineLoops, ConvertLinalgToLoops, ConvertLinalgToParallelLoops};
pub use crate::tune::{LinalgTileContractions, LinalgVectorize};

/// Loop nests over tensors and buffers, described by affine maps.
#[dialect(
    "linalg",
    ops(
        Generic,
        Map,
        Reduce,
        Transpose,
        Broadcast,
        Elementwise,
        Contract,
        Index,
        Yield,
        Softmax,
        Pack,
        UnPack,
        WinogradFilterTransform,
        WinogradInputTransform,
        WinogradOutputTransform,
        ..named::TABLE
    ),
    attributes(IteratorType, TypeFn, UnaryFn, BinaryFn, TernaryFn, ElementwiseKind),
    passes(
        ConvertElementwiseToLinalg, ConvertStridedCopiesToLinalg, LinalgFuseElementwiseOps, LinalgTileContractions,
        LinalgVectorize, ConvertLinalgToAffineLoops, ConvertLinalgToLoops, ConvertLinalgToParallelLoops,
        LinalgDecompose, LinalgGeneralizeNamedOps
    ),
    extensions(crate::recipe::RECIPE),
    constant = constant,
    inlinable
)]
pub struct LinalgDialect;

fn constant(builder: &mut Builder, value: Attribute, ty: Type) -> Option<Value> {
    builder.constant_of("arith", value, ty)
}
