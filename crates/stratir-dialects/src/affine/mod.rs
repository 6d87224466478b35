//! The `affine` dialect: loops, conditions and memory accesses whose indices are affine functions.
//!
//! Such a function takes *dimensions* and *symbols*. A symbol is an index that does not change within the enclosing
//! function: one defined at its top level, a constant, or an effect-free op of symbols. A dimension is a symbol, the
//! induction variable of an affine loop, or an `affine.apply` or a (de)linearization of dimensions.

mod application;
mod canonicalize;
mod digits;
mod expand;
mod expand_index_ops;
mod fold;
mod lower;
mod ops;
mod ranges;
mod roles;
mod sites;
mod syntax;
#[cfg(test)]
mod tests;
mod verify;

use stratir::prelude::*;

pub use self::expand_index_ops::AffineExpandIndexOps;
pub use self::lower::LowerAffine;
pub use self::ops::*;

/// Loops, conditions and memory accesses whose indices are affine functions.
#[dialect(
    "affine",
    ops(
        Apply, Min, Max, For, Parallel, If, Yield, Load, Store, VectorLoad, VectorStore, Prefetch, DmaStart, DmaWait,
        DelinearizeIndex, LinearizeIndex
    ),
    passes(LowerAffine, AffineExpandIndexOps),
    constant = constant,
    inlinable
)]
pub struct AffineDialect;

fn constant(builder: &mut Builder, value: Attribute, ty: Type) -> Option<Value> {
    builder.constant_of("arith", value, ty)
}
