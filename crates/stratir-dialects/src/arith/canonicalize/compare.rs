use std::cmp::Ordering::{Equal, Greater, Less};

use stratir::prelude::*;
use stratir_ir::number::{ApFloat, ApInt, RoundingMode};

use super::{Extension, exact_conversion, known};
use crate::arith::fold::{sides, sides_of, width};
use crate::arith::{CmpF, CmpI, CmpIPredicate, Constant, ExtUI, Select, XOrI};
use crate::elementwise;

/// `b`, if `value` is `b ^ true` for a scalar `b`.
fn negated(value: Value, ir: &Ir) -> Option<Value> {
    sides_of::<XOrI>(value, ir).filter(|&(_, mask)| known(mask, ir) == Some(Attribute::TRUE)).map(|(b, _)| b)
}

/// The negation of a comparison is the inverse comparison.
pub fn invert_comparison(not: XOrI, rewriter: &mut Rewriter) -> Rewrite {
    let compare: CmpI = negated(not.result(rewriter), rewriter)?.defined_by(rewriter)?;
    let ((lhs, rhs), predicate) = (sides(compare, rewriter), compare.predicate(rewriter));
    let inverse = CmpI::build(rewriter, predicate.inverse(), lhs, rhs);
    rewriter.replace(not, [inverse])
}

/// Two values that are extended alike are equal exactly if they were before.
pub fn narrow_equality(compare: CmpI, rewriter: &mut Rewriter) -> Rewrite {
    let predicate = Some(compare.predicate(rewriter)).filter(|p| matches!(p, CmpIPredicate::Eq | CmpIPredicate::Ne))?;
    let (_, lhs, rhs) = Extension::of_both(sides(compare, rewriter), rewriter)?;
    let narrow = CmpI::build(rewriter, predicate, lhs, rhs);
    rewriter.replace(compare, [narrow])
}

/// An integer that is converted exactly and then compared with a constant is compared as an integer.
pub fn compare_as_integers(compare: CmpF, rewriter: &mut Rewriter) -> Rewrite {
    use CmpIPredicate::*;
    let bound = known(compare.rhs(rewriter), rewriter)?.as_float(rewriter).filter(|bound| !bound.is_nan())?;
    let (x, signed) = exact_conversion(compare.lhs(rewriter), rewriter)?;
    let (ty, width, predicate) = (x.ty(rewriter), width(x, rewriter), compare.predicate(rewriter));
    let to_integer = if signed { ApFloat::to_signed } else { ApFloat::to_unsigned };
    let whole = bound.round_to_integral(RoundingMode::TowardZero);
    // How `x` compares with the bound when it is below, at and above `whole`.
    let orders = match to_integer(whole, width).filter(|_| signed || bound.is_zero() || !bound.is_negative()) {
        Some(_) => [Less, whole.compare(bound).unwrap_or(Equal), Greater],
        None => [if bound.is_negative() { Greater } else { Less }; 3],
    };
    let predicates = match orders.map(|order| predicate.accepts(Some(order))) {
        [true, false, false] => [Ult, Slt],
        [true, true, false] => [Ule, Sle],
        [false, false, true] => [Ugt, Sgt],
        [false, true, true] => [Uge, Sge],
        [false, true, false] => [Eq, Eq],
        [true, false, true] => [Ne, Ne],
        [always, ..] => {
            let answer = Constant::bool(rewriter, always);
            return rewriter.replace(compare, [answer]);
        }
    };
    let whole = elementwise::splat(rewriter, ty, to_integer(whole, width)?)?;
    let whole = Constant::build(rewriter, whole);
    let integral = CmpI::build(rewriter, predicates[usize::from(signed)], x, whole);
    rewriter.replace(compare, [integral])
}

/// A negated condition exchanges the choices, and a choice that tests the same condition again is already decided.
pub fn simplify_choices(select: Select, rewriter: &mut Rewriter) -> Rewrite {
    let (condition, yes, no) = (select.condition(rewriter), select.true_value(rewriter), select.false_value(rewriter));
    let nested = |choice: Value| {
        choice.defined_by::<Select>(rewriter).filter(|&inner| inner != select && inner.condition(rewriter) == condition)
    };
    let (condition, yes, no) = (nested(no).map(|inner| (condition, yes, inner.false_value(rewriter))))
        .or_else(|| nested(yes).map(|inner| (condition, inner.true_value(rewriter), no)))
        .or_else(|| negated(condition, rewriter).map(|plain| (plain, no, yes)))?;
    let simpler = Select::build(rewriter, condition, yes, no);
    rewriter.replace(select, [simpler])
}

/// A choice between 1 and 0 is the condition or its negation, as a number.
pub fn select_to_extension(select: Select, rewriter: &mut Rewriter) -> Rewrite {
    let ty = Some(select.result(rewriter).ty(rewriter)).filter(|ty| ty.is_signless_integer(rewriter))?;
    let number = |value: Value| known(value, rewriter)?.as_integer(rewriter).and_then(ApInt::to_u64);
    let mut bit = select.condition(rewriter);
    match (number(select.true_value(rewriter))?, number(select.false_value(rewriter))?) {
        (1, 0) => {}
        (0, 1) => {
            let truth = Constant::bool(rewriter, true);
            bit = XOrI::build(rewriter, bit, truth);
        }
        _ => return None,
    }
    let number = if ty == Type::I1 { bit } else { ExtUI::build(rewriter, ty, bit) };
    rewriter.replace(select, [number])
}
