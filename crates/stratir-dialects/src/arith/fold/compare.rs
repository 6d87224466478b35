use std::cmp::Ordering;

use stratir::prelude::*;
use stratir_ir::number::{ApFloat, ApInt};

use super::{filled, input_of, sides, uniform, width};
use crate::arith::{CmpF, CmpI, CmpIPredicate, ExtSI, ExtUI, Select};
use crate::elementwise::{self, Number};
use crate::ub::is_poison;

/// The boolean that a comparison only restates, as `b != false` and `b == true` do.
fn restated(compare: CmpI, folder: &Folder) -> Option<Value> {
    let (lhs, rhs) = sides(compare, folder);
    let constant: ApInt = uniform(folder, rhs)?;
    let boolean = match compare.predicate(folder) {
        CmpIPredicate::Ne if constant.is_zero() => {
            input_of::<ExtSI>(lhs, folder).or_else(|| input_of::<ExtUI>(lhs, folder)).unwrap_or(lhs)
        }
        CmpIPredicate::Eq if constant.is_one() => lhs,
        _ => return None,
    };
    (width(boolean, folder) == 1).then_some(boolean)
}

pub fn compare_integers(compare: CmpI, folder: &mut Folder) -> Option<Folded> {
    let ((lhs, rhs), predicate) = (sides(compare, folder), compare.predicate(folder));
    if lhs == rhs {
        return filled(folder, compare.result(folder), predicate.accepts(Ordering::Equal));
    }
    if let Some(boolean) = restated(compare, folder) {
        return Some(boolean.into());
    }
    if lhs.constant(folder).is_some() && folder.constant(rhs).is_none() {
        compare.set_predicate(folder, predicate.swapped());
        compare.set_operands(folder, &[rhs, lhs]);
        return Some(Folded::InPlace);
    }
    elementwise::binary(*compare, folder, |a, b| Some(predicate.holds(a, b)))
}

pub fn compare_floats(compare: CmpF, folder: &mut Folder) -> Option<Folded> {
    let ((lhs, rhs), predicate) = (sides(compare, folder), compare.predicate(folder));
    if [lhs, rhs].into_iter().any(|side| uniform(folder, side).is_some_and(ApFloat::is_nan)) {
        return filled(folder, compare.result(folder), predicate.accepts(None));
    }
    elementwise::binary(*compare, folder, |&a, &b| Some(predicate.holds(a, b)))
}

pub fn select(select: Select, folder: &mut Folder) -> Option<Folded> {
    let (condition, yes, no) = (select.condition(folder), select.true_value(folder), select.false_value(folder));
    let truth = |value| uniform(folder, value).map(|bit: ApInt| !bit.is_zero());
    let poisoned = |value| folder.constant(value).is_some_and(|constant| is_poison(folder, constant));
    if let Some(truth) = truth(condition) {
        return Some(if truth { yes } else { no }.into());
    }
    if yes == no || poisoned(yes) {
        return Some(no.into());
    }
    if poisoned(no) {
        return Some(yes.into());
    }
    if yes.ty(folder) == condition.ty(folder) && (truth(yes), truth(no)) == (Some(true), Some(false)) {
        return Some(condition.into());
    }
    // Where the two choices are equal, it does not matter which is taken.
    if let Some(compare) = condition.defined_by::<CmpI>(folder)
        && [(yes, no), (no, yes)].contains(&sides(compare, folder))
    {
        match compare.predicate(folder) {
            CmpIPredicate::Eq => return Some(no.into()),
            CmpIPredicate::Ne => return Some(yes.into()),
            _ => {}
        }
    }
    let constants = [folder.constant(condition)?, folder.constant(yes)?, folder.constant(no)?];
    let pick: elementwise::Function = &|x| Some(x[if ApInt::of(&x[0])?.is_zero() { 2 } else { 1 }].clone());
    elementwise::evaluate(folder, &constants, yes.ty(folder), pick).map(Folded::Constant)
}
