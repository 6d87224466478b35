//! As in MLIR, these take the numbers to be exact: a sum and a difference cancel, and so do `log` and `exp`.

use stratir::prelude::*;

use super::ops::*;

/// Whether `value` is the constant `real + 0i`.
fn is_real(folder: &Folder, value: Value, real: f64) -> bool {
    let parts = folder.constant(value).and_then(|constant| constant.as_array(folder));
    let is = |part: &Attribute, wanted: f64| {
        part.as_float(folder).is_some_and(|part| if wanted == 0.0 { part.is_zero() } else { part.is_one() })
    };
    matches!(parts, Some([re, im]) if is(re, real) && is(im, 0.0))
}

pub fn create(op: Create, folder: &mut Folder) -> Option<Folded> {
    let whole = op.real(folder).defined_by::<Re>(folder)?.complex(folder);
    (op.imaginary(folder).defined_by::<Im>(folder)?.complex(folder) == whole).then_some(whole.into())
}

pub fn part<const INDEX: usize>(op: Op, folder: &mut Folder) -> Option<Folded> {
    let whole = op.operand(folder, 0);
    match folder.constant(whole).and_then(|constant| constant.as_array(folder)) {
        Some(parts) => Some((*parts.get(INDEX)?).into()),
        None => Some(whole.defined_by::<Create>(folder)?.operand(folder, INDEX).into()),
    }
}

pub fn bitcast(op: Bitcast, folder: &mut Folder) -> Option<Folded> {
    let operand = op.operand(folder);
    (operand.ty(folder) == op.result(folder).ty(folder)).then_some(operand.into())
}

pub fn inverse_of<O: OpKind>(op: Op, folder: &mut Folder) -> Option<Folded> {
    let inner = op.operand(folder, 0).defining_op(folder).filter(|inner| inner.is::<O>(folder))?;
    Some(inner.operand(folder, 0).into())
}

pub fn add(op: Add, folder: &mut Folder) -> Option<Folded> {
    let (lhs, rhs) = (op.lhs(folder), op.rhs(folder));
    let minuend = |difference: Value, subtrahend: Value| {
        difference.defined_by::<Sub>(folder).filter(|sub| sub.rhs(folder) == subtrahend).map(|sub| sub.lhs(folder))
    };
    minuend(lhs, rhs).or(minuend(rhs, lhs)).or(is_real(folder, rhs, 0.0).then_some(lhs)).map(Folded::from)
}

pub fn subtract(op: Sub, folder: &mut Folder) -> Option<Folded> {
    let (lhs, rhs) = (op.lhs(folder), op.rhs(folder));
    let addend = lhs.defined_by::<Add>(folder).filter(|add| add.rhs(folder) == rhs).map(|add| add.lhs(folder));
    addend.or(is_real(folder, rhs, 0.0).then_some(lhs)).map(Folded::from)
}

pub fn by_one(op: Op, folder: &mut Folder) -> Option<Folded> {
    is_real(folder, op.operand(folder, 1), 1.0).then(|| op.operand(folder, 0).into())
}
