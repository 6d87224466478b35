use stratir::prelude::*;
use stratir_ir::number::{ApFloat, FloatKind};

use super::{sides, uniform};
use crate::arith::{FastMath, MulF};
use crate::elementwise;

/// Folds to the left operand if the right one is a constant that changes nothing, and otherwise evaluates.
fn arithmetic(
    op: Op,
    folder: &Folder,
    is_neutral: fn(ApFloat) -> bool,
    f: fn(ApFloat, ApFloat) -> Option<ApFloat>,
) -> Option<Folded> {
    let (lhs, rhs) = sides(op, folder);
    if uniform(folder, rhs).is_some_and(is_neutral) {
        return Some(lhs.into());
    }
    elementwise::binary(op, folder, |&a, &b| f(a, b))
}

/// A format with no NaN has no value for what a division by zero gives.
fn divisor(number: ApFloat) -> Option<ApFloat> {
    (!number.is_zero() || ApFloat::nan(number.kind()).is_some()).then_some(number)
}

pub fn negate(op: Op, folder: &mut Folder) -> Option<Folded> {
    elementwise::unary(op, folder, |&x: &ApFloat| (x.kind() != FloatKind::F8E8M0FNU).then(|| -x))
}

// Adding +0 is not neutral: it turns -0 into +0.
pub fn float_add(op: Op, folder: &mut Folder) -> Option<Folded> {
    arithmetic(op, folder, |x| x.is_zero() && x.is_negative(), |a, b| Some(a + b))
}

pub fn float_subtract(op: Op, folder: &mut Folder) -> Option<Folded> {
    arithmetic(op, folder, |x| x.is_zero() && !x.is_negative(), |a, b| Some(a - b))
}

pub fn float_multiply(product: MulF, folder: &mut Folder) -> Option<Folded> {
    let rhs = product.rhs(folder);
    let is_zero = uniform(folder, rhs).is_some_and(ApFloat::is_zero);
    if is_zero && product.fastmath(folder).contains(FastMath::NNAN | FastMath::NSZ) {
        return Some(rhs.into());
    }
    arithmetic(*product, folder, ApFloat::is_one, |a, b| Some(a * b))
}

pub fn float_div(op: Op, folder: &mut Folder) -> Option<Folded> {
    arithmetic(op, folder, ApFloat::is_one, |a, b| Some(a / divisor(b)?))
}

pub fn float_rem(op: Op, folder: &mut Folder) -> Option<Folded> {
    arithmetic(op, folder, |_| false, |a, b| Some(a % divisor(b)?))
}

fn extreme(
    op: Op,
    folder: &Folder,
    loses: fn(ApFloat) -> bool,
    f: fn(ApFloat, ApFloat) -> Option<ApFloat>,
) -> Option<Folded> {
    let (lhs, rhs) = sides(op, folder);
    if lhs == rhs { Some(lhs.into()) } else { arithmetic(op, folder, loses, f) }
}

pub fn maximum(op: Op, folder: &mut Folder) -> Option<Folded> {
    extreme(op, folder, |x| x.is_infinite() && x.is_negative(), |a, b| Some(a.maximum(b)))
}

pub fn minimum(op: Op, folder: &mut Folder) -> Option<Folded> {
    extreme(op, folder, |x| x.is_infinite() && !x.is_negative(), |a, b| Some(a.minimum(b)))
}

pub fn maxnum(op: Op, folder: &mut Folder) -> Option<Folded> {
    extreme(op, folder, ApFloat::is_nan, |a, b| Some(a.maxnum(b)))
}

pub fn minnum(op: Op, folder: &mut Folder) -> Option<Folded> {
    extreme(op, folder, ApFloat::is_nan, |a, b| Some(a.minnum(b)))
}
