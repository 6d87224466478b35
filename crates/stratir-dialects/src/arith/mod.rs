//! The `arith` dialect: integer and float arithmetic, comparisons and casts, on scalars, vectors and tensors.

mod attributes;
mod canonicalize;
mod expand;
mod fold;
mod ops;
mod reduction;
mod syntax;
mod verify;

use stratir::prelude::*;

pub use self::attributes::*;
pub use self::expand::{ArithExpand, expand_divisions};
pub use self::ops::*;
pub use self::reduction::AtomicRmwKind;

/// Integer and float arithmetic, comparisons and casts, on scalars, vectors and tensors.
#[dialect(
    "arith",
    ops(Constant, AddUIExtended, MulSIExtended, MulUIExtended, NegF, CmpI, CmpF, Select, ..BINARY_OPS, ..CAST_OPS),
    attributes(FastMath, Overflow),
    passes(ArithExpand),
    constant = constant,
    inlinable
)]
pub struct ArithDialect;

pub(crate) fn constant(builder: &mut Builder, value: Attribute, ty: Type) -> Option<Value> {
    if crate::ub::is_poison(builder, value) {
        return Some(crate::ub::Poison::build(builder, ty));
    }
    let fits = value.ty(builder) == Some(ty) && verify::constant_fault(builder, value, ty).is_none();
    fits.then(|| Constant::build(builder, value))
}
