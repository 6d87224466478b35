//! The `memref` dialect: allocating buffers, reading and writing them, and viewing them in other shapes.

mod canonicalize;
mod expand;
mod expand_strided_metadata;
pub(crate) mod fold;
#[doc(hidden)]
pub mod layout;
mod metadata;
mod ops;
#[doc(hidden)]
pub mod reassociation;
#[doc(hidden)]
pub mod slice;
mod syntax;
mod verify;

use stratir::prelude::*;

pub use self::expand::{ExpandRealloc, MemRefExpand};
pub use self::expand_strided_metadata::ExpandStridedMetadata;
pub use self::ops::*;
#[doc(inline)]
pub use self::slice::{Mixed, Slice};

/// Buffers: allocation, access and views.
#[dialect(
    "memref",
    ops(
        Alloc,
        Alloca,
        AllocaScope,
        AllocaScopeReturn,
        AssumeAlignment,
        AtomicRmw,
        AtomicYield,
        Cast,
        CollapseShape,
        Copy,
        Dealloc,
        Dim,
        DistinctObjects,
        DmaStart,
        DmaWait,
        ExpandShape,
        ExtractAlignedPointerAsIndex,
        ExtractStridedMetadata,
        GenericAtomicRmw,
        GetGlobal,
        Global,
        Load,
        MemorySpaceCast,
        Prefetch,
        Rank,
        Realloc,
        ReinterpretCast,
        Reshape,
        Store,
        SubView,
        Transpose,
        View
    ),
    passes(MemRefExpand, ExpandRealloc, ExpandStridedMetadata),
    constant = constant,
    inlinable
)]
pub struct MemRefDialect;

fn constant(builder: &mut Builder, value: Attribute, ty: Type) -> Option<Value> {
    builder.constant_of("arith", value, ty)
}
