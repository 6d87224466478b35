//! The `vector` dialect: vectors of any rank, their arithmetic and masks, and their way to and from memory.

mod attributes;
mod build;
mod canonicalize;
mod fold;
mod infer;
mod lanes;
mod lower;
mod ops;
mod syntax;
mod to_scf;
mod transfer;
mod verify;

use stratir::prelude::*;

pub use self::attributes::{CombiningKind, IteratorType};
pub use self::lower::{
    ContractLowering, LowerVectorMask, LowerVectorMultiReduction, MultiReductionLowering, Steps, TransposeLowering,
    VectorExpand,
};
pub use self::ops::*;
pub use self::to_scf::ConvertVectorToScf;
pub use self::transfer::Transfer;

/// Vectors of any rank, their arithmetic and masks, and their way to and from memory.
#[dialect(
    "vector",
    ops(
        Load, Store, MaskedLoad, MaskedStore, ExpandLoad, CompressStore, Gather, Scatter, TransferRead, TransferWrite,
        TypeCast, Extract, Insert, ExtractStridedSlice, InsertStridedSlice, ScalableExtract, ScalableInsert,
        FromElements, ToElements, Broadcast, Shuffle, Interleave, Deinterleave, Transpose, ShapeCast, BitCast, Step,
        VectorScale, Fma, Contraction, OuterProduct, Reduction, MultiDimReduction, Scan, ConstantMask, CreateMask, Mask,
        Yield, Print
    ),
    attributes(CombiningKind, IteratorType, Punctuation),
    passes(ConvertVectorToScf, LowerVectorMask, LowerVectorMultiReduction, VectorExpand),
    constant = crate::arith::constant,
    inlinable
)]
pub struct VectorDialect;
