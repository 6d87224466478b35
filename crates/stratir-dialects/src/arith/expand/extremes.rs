//! Minima and maxima as comparisons and selections. `wins` says when the left operand is taken.

use stratir::prelude::*;

use crate::arith::fold::{sides, width};
use crate::arith::*;

pub fn integer(op: Op, rewriter: &mut Rewriter, wins: CmpIPredicate) -> Option<Value> {
    let (lhs, rhs) = sides(op, rewriter);
    let left = CmpI::build(rewriter, wins, lhs, rhs);
    Some(Select::build(rewriter, left, lhs, rhs))
}

/// The winner, which is the left operand if either is NaN.
fn winner(rewriter: &mut Rewriter, wins: CmpFPredicate, lhs: Value, rhs: Value) -> Value {
    let left = CmpF::build(rewriter, wins, lhs, rhs);
    Select::build(rewriter, left, lhs, rhs)
}

fn if_nan(rewriter: &mut Rewriter, tested: Value, then: Value, otherwise: Value) -> Value {
    let is_nan = CmpF::build(rewriter, CmpFPredicate::Uno, tested, tested);
    Select::build(rewriter, is_nan, then, otherwise)
}

pub fn dropping_nan(op: Op, rewriter: &mut Rewriter, wins: CmpFPredicate) -> Option<Value> {
    let (lhs, rhs) = sides(op, rewriter);
    let winner = winner(rewriter, wins, lhs, rhs);
    Some(if_nan(rewriter, lhs, rhs, winner))
}

pub fn keeping_nan(op: Op, rewriter: &mut Rewriter, wins: CmpFPredicate) -> Option<Value> {
    let (lhs, rhs) = sides(op, rewriter);
    let flags = op.property(rewriter, "fastmath").and_then(|flags| FastMath::decode(rewriter, flags));
    let winner = winner(rewriter, wins, lhs, rhs);
    let winner = if_nan(rewriter, rhs, rhs, winner);
    if flags.is_some_and(|flags| flags.contains(FastMath::NSZ)) {
        return Some(winner);
    }
    // The two zeros compare equal. Equal numbers differ in the sign bit at most, so one bitwise op orders them.
    let ty = lhs.ty(rewriter);
    let bits = ty.with_scalar(rewriter, Type::integer(rewriter, width(lhs, rewriter)));
    let [a, b] = [lhs, rhs].map(|side| Bitcast::build(rewriter, bits, side));
    let merged = if wins == CmpFPredicate::Ugt { AndI::build(rewriter, a, b) } else { OrI::build(rewriter, a, b) };
    let merged = Bitcast::build(rewriter, ty, merged);
    let equal = CmpF::build(rewriter, CmpFPredicate::Oeq, lhs, rhs);
    Some(Select::build(rewriter, equal, merged, winner))
}
