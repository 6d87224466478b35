//! Affine expressions, maps and integer sets.
//!
//! These are immutable values that belong to no context: a clone is a reference count, and they cross threads freely.
//! Expressions simplify as they are built, to the same shapes as in MLIR, so their text agrees with `mlir-opt`'s.
//! A rewrite whose constants would overflow 64 bits is skipped. No operation limits the depth of an expression.
//!
//! ```
//! use stratir_ir::affine::{AffineExpr, AffineMap};
//!
//! let (i, n) = (AffineExpr::dim(0), AffineExpr::symbol(0));
//! let map = AffineMap::new(1, 1, vec![&i - i.floor_div(4) * 4, n + &i]);
//! assert_eq!(map.to_string(), "(d0)[s0] -> (d0 mod 4, d0 + s0)");
//! assert_eq!(map.evaluate(&[7], &[10]), Some(vec![3, 17]));
//! ```

mod arithmetic;
mod expr;
mod flatten;
mod map;
mod print;
mod set;
mod simplify;
mod strides;
#[cfg(test)]
mod tests;

pub use expr::{AffineExpr, AffineExprKind, AffineOperator};
pub use flatten::{Flattener, LinearForm, Local, Variable};
pub use map::AffineMap;
pub use set::{Constraint, IntegerSet};
pub(crate) use strides::strides_and_offset;

/// Runs one level of a recursion whose depth the input decides.
fn descend<T>(step: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(64 << 10, 2 << 20, step)
}
