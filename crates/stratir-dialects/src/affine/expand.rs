//! Affine expressions as `arith` ops.

use stratir::prelude::*;
use stratir_ir::affine::{AffineExpr, AffineExprKind, AffineOperator};
use stratir_ir::deeper;

use super::application::Application;
use crate::arith::CmpIPredicate::{Sle, Slt};
use crate::arith::{AddI, CmpI, Constant, DivSI, MulI, Overflow, RemSI, Select, SubI};

/// Makes the ops that compute `expr`, which is over the operands of `application`. Divisors must be positive.
pub fn expand(builder: &mut impl Build, application: &Application, expr: &AffineExpr) -> Value {
    let (operator, lhs, rhs) = match expr.kind() {
        AffineExprKind::Constant(value) => return Constant::index(builder, value),
        AffineExprKind::Binary(operator, lhs, rhs) => (operator, lhs, rhs),
        _ => return application.operand(expr).expect("the expression is a dimension or a symbol"),
    };
    let (lhs, rhs) = deeper(|| (expand(builder, application, lhs), expand(builder, application, rhs)));
    match operator {
        AffineOperator::Add => AddI::build(builder, lhs, rhs),
        AffineOperator::Mul => multiply(builder, lhs, rhs, Overflow::NSW),
        AffineOperator::Mod => modulo(builder, lhs, rhs, None, Overflow::NONE),
        AffineOperator::FloorDiv => floor_div(builder, lhs, rhs),
        AffineOperator::CeilDiv => ceil_div(builder, lhs, rhs),
    }
}

pub fn add(builder: &mut impl Build, lhs: Value, rhs: Value, overflow: Overflow) -> Value {
    let sum = AddI::create(builder, lhs, rhs);
    sum.set_overflow_flags(builder, overflow);
    sum.result(builder)
}

pub fn multiply(builder: &mut impl Build, lhs: Value, rhs: Value, overflow: Overflow) -> Value {
    let product = MulI::create(builder, lhs, rhs);
    product.set_overflow_flags(builder, overflow);
    product.result(builder)
}

/// The remainder that is never negative. `zero` is that constant, if the caller has it already.
pub fn modulo(builder: &mut impl Build, lhs: Value, rhs: Value, zero: Option<Value>, overflow: Overflow) -> Value {
    let remainder = RemSI::build(builder, lhs, rhs);
    let zero = zero.unwrap_or_else(|| Constant::index(builder, 0));
    let is_negative = CmpI::build(builder, Slt, remainder, zero);
    let raised = add(builder, remainder, rhs, overflow);
    Select::build(builder, is_negative, raised, remainder)
}

/// `a < 0 ? -1 - (-1 - a) / b : a / b`, with one division.
fn floor_div(builder: &mut impl Build, lhs: Value, rhs: Value) -> Value {
    let [zero, minus_one] = [0, -1].map(|value| Constant::index(builder, value));
    let is_negative = CmpI::build(builder, Slt, lhs, zero);
    let mirrored = SubI::build(builder, minus_one, lhs);
    let dividend = Select::build(builder, is_negative, mirrored, lhs);
    let quotient = DivSI::build(builder, dividend, rhs);
    let mirrored = SubI::build(builder, minus_one, quotient);
    Select::build(builder, is_negative, mirrored, quotient)
}

/// `a <= 0 ? -(-a / b) : (a - 1) / b + 1`, with one division.
fn ceil_div(builder: &mut impl Build, lhs: Value, rhs: Value) -> Value {
    let [zero, one] = [0, 1].map(|value| Constant::index(builder, value));
    let is_low = CmpI::build(builder, Sle, lhs, zero);
    let (negated, lowered) = (SubI::build(builder, zero, lhs), SubI::build(builder, lhs, one));
    let dividend = Select::build(builder, is_low, negated, lowered);
    let quotient = DivSI::build(builder, dividend, rhs);
    let (negated, raised) = (SubI::build(builder, zero, quotient), AddI::build(builder, quotient, one));
    Select::build(builder, is_low, negated, raised)
}
