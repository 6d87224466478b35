//! Constants are kept at 64 bits, and a 32-bit target takes their low halves. So each fold is worked out at both
//! widths, and stands only if the two agree.

use std::cmp::Ordering;

use stratir::prelude::*;
use stratir_ir::number::ApInt;

use super::{Cmp, CmpPredicate, MaxS, MaxU, MinS, MinU};

const NARROW: u32 = 32;
const WIDE: u32 = 64;

/// What one constant on the right does, whatever is on the left.
pub enum Law {
    /// The result is the left operand.
    Neutral(i64),
    /// The result is the constant.
    Absorbing(i64),
}

fn integer<'a>(folder: &'a Folder, value: Value) -> Option<&'a ApInt> {
    folder.constant(value)?.as_integer(folder)
}

fn constant(context: &Context, ty: Type, value: ApInt) -> Folded {
    Attribute::new(context, AttributeKind::Integer(value, ty)).into()
}

pub fn binary(op: Op, folder: &Folder, evaluate: fn(&ApInt, &ApInt) -> Option<ApInt>, laws: &[Law]) -> Option<Folded> {
    let (lhs, rhs) = (op.operand(folder, 0), integer(folder, op.operand(folder, 1))?);
    if let Some(lhs) = integer(folder, lhs) {
        let (wide, narrow) = (evaluate(lhs, rhs)?, evaluate(&lhs.trunc(NARROW), &rhs.trunc(NARROW)));
        // A division by -1 that overflows only at 32 bits is undefined there, so any value will do.
        return narrow
            .map_or(rhs.is_all_ones(), |narrow| wide.trunc(NARROW) == narrow)
            .then(|| constant(folder, Type::INDEX, wide));
    }
    laws.iter().find_map(|law| match *law {
        Law::Neutral(value) => (rhs.to_i64() == Some(value)).then(|| lhs.into()),
        Law::Absorbing(value) => (rhs.to_i64() == Some(value)).then(|| constant(folder, Type::INDEX, rhs.clone())),
    })
}

/// The amount, unless shifting by it gives poison.
pub fn shift_amount(amount: &ApInt) -> Option<u32> {
    u32::try_from(amount.to_u64()?).ok().filter(|&bits| bits < amount.width())
}

pub fn cast(op: Op, folder: &Folder, extend: fn(&ApInt, u32) -> ApInt) -> Option<Folded> {
    let (input, ty) = (integer(folder, op.operand(folder, 0))?, op.result(folder, 0).ty(folder));
    let Some(width) = ty.integer_width(folder) else { return Some(constant(folder, ty, extend(input, WIDE))) };
    let wide = extend(input, width);
    (wide == extend(&input.trunc(NARROW), width)).then(|| constant(folder, ty, wide))
}

impl CmpPredicate {
    fn is_unsigned(self) -> bool {
        matches!(self, Self::Ult | Self::Ule | Self::Ugt | Self::Uge)
    }

    fn accepts(self, order: Ordering) -> bool {
        match self {
            Self::Eq => order.is_eq(),
            Self::Ne => order.is_ne(),
            Self::Slt | Self::Ult => order.is_lt(),
            Self::Sle | Self::Ule => order.is_le(),
            Self::Sgt | Self::Ugt => order.is_gt(),
            Self::Sge | Self::Uge => order.is_ge(),
        }
    }
}

fn order(unsigned: bool, a: &ApInt, b: &ApInt) -> Ordering {
    if unsigned { a.unsigned_cmp(b) } else { a.signed_cmp(b) }
}

/// The least and the greatest that `value` can be at one width, if it is a constant or is clamped by one.
fn bounds(folder: &Folder, value: Value, width: u32, unsigned: bool) -> Option<(ApInt, ApInt)> {
    if let Some(exact) = integer(folder, value) {
        return Some((exact.trunc(width), exact.trunc(width)));
    }
    let op = value.defining_op(folder)?;
    let limit = || Some(integer(folder, op.operand(folder, 1))?.trunc(width));
    let (low, high) = match () {
        () if op.is::<MinS>(folder) => (ApInt::signed_min(width), limit()?),
        () if op.is::<MaxS>(folder) => (limit()?, ApInt::signed_max(width)),
        () if op.is::<MinU>(folder) => (ApInt::zero(width), limit()?),
        () if op.is::<MaxU>(folder) => (limit()?, ApInt::all_ones(width)),
        () => return None,
    };
    // Read with the other signedness, the values are still one stretch if its ends have not changed places.
    order(unsigned, &low, &high).is_le().then_some((low, high))
}

/// The answer of the comparison at one width, if it is the same for every value that the left operand can have.
fn decide(op: Cmp, folder: &Folder, width: u32, unsigned: bool) -> Option<bool> {
    let rhs = integer(folder, op.rhs(folder))?.trunc(width);
    let (low, high) = bounds(folder, op.lhs(folder), width, unsigned)?;
    let possible = order(unsigned, &low, &rhs)..=order(unsigned, &high, &rhs);
    let orders = [Ordering::Less, Ordering::Equal, Ordering::Greater].into_iter();
    let mut answers = orders.filter(|order| possible.contains(order)).map(|order| op.pred(folder).accepts(order));
    answers.next().filter(|&first| answers.all(|answer| answer == first))
}

pub fn cmp(op: Cmp, folder: &mut Folder) -> Option<Folded> {
    let predicate = op.pred(folder);
    if op.lhs(folder) == op.rhs(folder) {
        return Some(Attribute::bool(predicate.accepts(Ordering::Equal)).into());
    }
    let at = |width| match predicate {
        CmpPredicate::Eq | CmpPredicate::Ne => {
            decide(op, folder, width, false).or_else(|| decide(op, folder, width, true))
        }
        _ => decide(op, folder, width, predicate.is_unsigned()),
    };
    let answer = at(WIDE)?;
    (at(NARROW)? == answer).then(|| Attribute::bool(answer).into())
}
