//! Divisions that round up or down, in terms of those that round toward zero.

use stratir::prelude::*;

use super::require_static_shape;
use crate::arith::CmpIPredicate::{Eq, Ne, Slt};
use crate::arith::fold::sides;
use crate::arith::*;

/// `a == 0 ? 0 : (a - 1) / b + 1`
pub fn unsigned_ceiling(op: Op, rewriter: &mut Rewriter) -> Option<Value> {
    require_static_shape(op, rewriter)?;
    let (a, b) = sides(op, rewriter);
    let ty = a.ty(rewriter);
    let zero = Constant::integer(rewriter, ty, 0);
    let is_zero = CmpI::build(rewriter, Eq, a, zero);
    let one = Constant::integer(rewriter, ty, 1);
    let less = SubI::build(rewriter, a, one);
    let quotient = DivUI::build(rewriter, less, b);
    let more = AddI::build(rewriter, quotient, one);
    Some(Select::build(rewriter, is_zero, zero, more))
}

/// The quotient toward zero, and whether it is inexact.
fn truncated(rewriter: &mut Rewriter, a: Value, b: Value) -> (Value, Value) {
    let quotient = DivSI::build(rewriter, a, b);
    let product = MulI::build(rewriter, quotient, b);
    (quotient, CmpI::build(rewriter, Ne, a, product))
}

/// Compares the signs of two numbers.
fn signs(rewriter: &mut Rewriter, predicate: CmpIPredicate, numbers: [Value; 2], zero: Value) -> Value {
    let [a, b] = numbers.map(|number| CmpI::build(rewriter, Slt, number, zero));
    CmpI::build(rewriter, predicate, a, b)
}

/// An inexact positive quotient was rounded down, so it gets one more.
pub fn signed_ceiling(op: Op, rewriter: &mut Rewriter) -> Option<Value> {
    require_static_shape(op, rewriter)?;
    let (a, b) = sides(op, rewriter);
    let ty = a.ty(rewriter);
    let [zero, one] = [0, 1].map(|number| Constant::integer(rewriter, ty, number));
    let (quotient, inexact) = truncated(rewriter, a, b);
    let positive = signs(rewriter, Eq, [a, b], zero);
    let short = AndI::build(rewriter, inexact, positive);
    let more = AddI::build(rewriter, quotient, one);
    Some(Select::build(rewriter, short, more, quotient))
}

/// An inexact negative quotient was rounded up, so it gets one less.
pub fn signed_floor(op: Op, rewriter: &mut Rewriter) -> Option<Value> {
    require_static_shape(op, rewriter)?;
    let (a, b) = sides(op, rewriter);
    let ty = a.ty(rewriter);
    let (quotient, inexact) = truncated(rewriter, a, b);
    let zero = Constant::integer(rewriter, ty, 0);
    let negative = signs(rewriter, Ne, [a, b], zero);
    let over = AndI::build(rewriter, inexact, negative);
    let minus_one = Constant::integer(rewriter, ty, -1);
    let less = AddI::build(rewriter, quotient, minus_one);
    Some(Select::build(rewriter, over, less, quotient))
}
