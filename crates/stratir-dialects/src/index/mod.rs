//! The `index` dialect: arithmetic on integers that are as wide as the target's pointers.
//!
//! That width is not known until lowering, so an op folds only where the answer is the same at 32 and at 64 bits.

mod canonicalize;
mod fold;
mod ops;
mod verify;

use stratir::prelude::*;

pub use self::ops::*;

/// Arithmetic on integers that are as wide as the target's pointers.
#[dialect(
    "index",
    ops(..BINARY, CastS, CastU, Cmp, SizeOf, Constant, BoolConstant),
    attributes(CmpPredicate),
    constant = constant,
    inlinable
)]
pub struct IndexDialect;

fn constant(builder: &mut Builder, value: Attribute, ty: Type) -> Option<Value> {
    match ty {
        Type::INDEX => Some(Constant::build(builder, IndexValue::decode(builder, value)?)),
        Type::I1 => Some(BoolConstant::build(builder, value.as_bool()?)),
        _ => None,
    }
}
