//! The fold hooks. Each tries its identities, and then evaluates constants.
//!
//! What is undefined or poison for some operands, such as a division by zero, is left for the program to meet.

mod cast;
mod compare;
mod float;
mod integer;

use stratir::prelude::*;

pub use self::cast::*;
pub use self::compare::*;
pub use self::float::*;
pub use self::integer::*;
use crate::elementwise::{self, Number, Scalar};

/// The first two operands.
#[inline(always)]
pub fn sides(op: impl Into<Op>, ir: &Ir) -> (Value, Value) {
    let op = op.into();
    (op.operand(ir, 0), op.operand(ir, 1))
}

/// The operands of the binary op of kind `O` that defines `value`.
#[inline]
pub fn sides_of<O: OpKind + Into<Op>>(value: Value, ir: &Ir) -> Option<(Value, Value)> {
    Some(sides(value.defined_by::<O>(ir)?, ir))
}

/// The operand of the unary op of kind `O` that defines `value`.
#[inline]
pub fn input_of<O: OpKind + Into<Op>>(value: Value, ir: &Ir) -> Option<Value> {
    Some(value.defined_by::<O>(ir)?.into().operand(ir, 0))
}

/// The bits in an element of `value`, which is a number or holds numbers.
pub fn width(value: Value, ir: &Ir) -> u32 {
    value.ty(ir).scalar(ir).bit_width(ir).unwrap_or_default()
}

/// The number that every element of `value` is known to be.
#[inline]
fn uniform<N: Number>(folder: &Folder, value: Value) -> Option<N> {
    elementwise::uniform(folder, folder.constant(value)?)
}

/// The constant of the type of `like` that repeats `number`.
fn filled(ir: &Ir, like: Value, number: impl Into<Scalar>) -> Option<Folded> {
    elementwise::splat(ir, like.ty(ir), number).map(Folded::Constant)
}
