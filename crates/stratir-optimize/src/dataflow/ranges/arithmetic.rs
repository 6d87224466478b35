//! What integer operations do to ranges. Results that are poison or undefined need not be within them.

use stratir_dialects::arith::CmpIPredicate;
use stratir_ir::number::ApInt;

use super::range::IntRange;
use super::range::Sign::{self, Signed, Unsigned};

/// The readings in which an operation is promised not to wrap.
#[derive(Clone, Copy, Default, Debug)]
pub struct NoWrap {
    pub unsigned: bool,
    pub signed: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Rounding {
    TowardZero,
    Up,
    Down,
}

#[derive(Clone, Copy, Debug)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    Div(Sign, Rounding),
    Rem(Sign),
    Min(Sign),
    Max(Sign),
    And,
    Or,
    Xor,
    Shl,
    Shr(Sign),
}

impl Binary {
    pub fn apply(self, a: &IntRange, b: &IntRange, no_wrap: NoWrap) -> IntRange {
        let width = a.width();
        let range = match self {
            Self::Add | Self::Sub | Self::Mul | Self::Shl => {
                let reading = |sign, saturates| self.wrapping(sign, saturates, a, b).unwrap_or(IntRange::full(width));
                Some(reading(Unsigned, no_wrap.unsigned).intersection(&reading(Signed, no_wrap.signed)))
            }
            Self::Div(sign, rounding) => quotient(sign, rounding, a, b),
            Self::Rem(sign) => remainder(sign, a, b),
            Self::Min(sign) => corners(sign, a.bounds(sign), b.bounds(sign), |a, b| Some(sign.min(a, b))),
            Self::Max(sign) => corners(sign, a.bounds(sign), b.bounds(sign), |a, b| Some(sign.max(a, b))),
            Self::And | Self::Or | Self::Xor => Some(self.bitwise(a, b)),
            Self::Shr(sign) => corners(sign, a.bounds(sign), b.unsigned(), |a, b| {
                shift_amount(b).map(|by| if sign == Signed { a.ashr_by(by) } else { a.lshr_by(by) })
            }),
        };
        range.unwrap_or_else(|| IntRange::full(width))
    }

    /// Each of these is monotonic in either operand while the other is fixed, as long as nothing wraps.
    fn wrapping(self, sign: Sign, saturates: bool, a: &IntRange, b: &IntRange) -> Option<IntRange> {
        let right = if matches!(self, Self::Shl) { b.unsigned() } else { b.bounds(sign) };
        corners(sign, a.bounds(sign), right, |a, b| {
            let ((number, wraps), is_below) = match (self, sign) {
                (Self::Add, Unsigned) => (a.unsigned_overflowing_add(b), false),
                (Self::Add, Signed) => (a.signed_overflowing_add(b), a.is_negative()),
                (Self::Sub, Unsigned) => (a.unsigned_overflowing_sub(b), true),
                (Self::Sub, Signed) => (a.signed_overflowing_sub(b), a.is_negative()),
                (Self::Mul, Unsigned) => (a.unsigned_overflowing_mul(b), false),
                (Self::Mul, Signed) => (a.signed_overflowing_mul(b), a.is_negative() != b.is_negative()),
                _ => {
                    let by = shift_amount(b)?;
                    let shifted = a.shl_by(by);
                    let back = if sign == Signed { shifted.ashr_by(by) } else { shifted.lshr_by(by) };
                    ((shifted, back != *a), sign == Signed && a.is_negative())
                }
            };
            if !wraps {
                return Some(number);
            }
            let (least, greatest) = sign.extremes(a.width());
            saturates.then_some(if is_below { least } else { greatest })
        })
    }

    fn bitwise(self, a: &IntRange, b: &IntRange) -> IntRange {
        let ((a, a_free), (b, b_free)) = (common_bits(a), common_bits(b));
        let (a_most, b_most, free) = (a.or(&a_free), b.or(&b_free), a_free.or(&b_free));
        match self {
            Self::And => IntRange::from_unsigned(a.and(&b), a_most.and(&b_most)),
            Self::Or => IntRange::from_unsigned(a.or(&b), a_most.or(&b_most)),
            _ => IntRange::from_unsigned(a.xor(&b).and(&free.not()), a.xor(&b).or(&free)),
        }
    }

    /// For an `index` op, whose result must hold whether `index` has 64 bits or 32.
    pub fn apply_to_indices(self, a: &IntRange, b: &IntRange) -> IntRange {
        let narrow = self.apply(&a.truncated(32), &b.truncated(32), NoWrap::default());
        self.apply(a, b, NoWrap::default()).or_narrow(&narrow)
    }
}

fn corners(
    sign: Sign,
    a: (&ApInt, &ApInt),
    b: (&ApInt, &ApInt),
    apply: impl Fn(&ApInt, &ApInt) -> Option<ApInt>,
) -> Option<IntRange> {
    IntRange::hull(sign, [(a.0, b.0), (a.0, b.1), (a.1, b.0), (a.1, b.1)].map(|(a, b)| apply(a, b)))
}

fn shift_amount(amount: &ApInt) -> Option<u32> {
    u32::try_from(amount.to_u64()?).ok().filter(|&by| by < amount.width())
}

/// The high bits that all values share, and a mask of the others.
fn common_bits(range: &IntRange) -> (ApInt, ApInt) {
    let (min, max) = range.unsigned();
    let fixed = ApInt::all_ones(range.width()).shl_by(min.xor(max).active_bits());
    (min.and(&fixed), fixed.not())
}

/// The bounds of a divisor, if they are on one side of zero. An unsigned zero is left out, as it is undefined.
fn divisors(sign: Sign, range: &IntRange) -> Option<(ApInt, &ApInt)> {
    let (min, max) = range.bounds(sign);
    match sign {
        Unsigned => (!max.is_zero()).then(|| (sign.max(min, &ApInt::from_u64(range.width(), 1)), max)),
        Signed => (max.is_negative() || !min.is_negative() && !min.is_zero()).then(|| (min.clone(), max)),
    }
}

fn quotient(sign: Sign, rounding: Rounding, a: &IntRange, b: &IntRange) -> Option<IntRange> {
    let divide = match (sign, rounding) {
        (Unsigned, Rounding::Up) => ApInt::unsigned_ceil_div,
        (Unsigned, _) => ApInt::unsigned_div,
        (Signed, Rounding::TowardZero) => ApInt::signed_div,
        (Signed, Rounding::Up) => ApInt::signed_ceil_div,
        (Signed, Rounding::Down) => ApInt::signed_floor_div,
    };
    let (min, max) = divisors(sign, b)?;
    corners(sign, a.bounds(sign), (&min, max), divide)
}

fn remainder(sign: Sign, a: &IntRange, b: &IntRange) -> Option<IntRange> {
    let ((min, max), (least, greatest)) = (a.bounds(sign), divisors(sign, b)?);
    let (zero, one) = (ApInt::zero(a.width()), ApInt::from_u64(a.width(), 1));
    // Between two multiples of a fixed divisor, the remainder rises with the dividend.
    if least == *greatest && quotient(sign, Rounding::TowardZero, a, b).is_some_and(|it| it.as_constant().is_some()) {
        let divide = if sign == Signed { ApInt::signed_rem } else { ApInt::unsigned_rem };
        return corners(sign, (min, max), (greatest, greatest), divide);
    }
    let most = if sign == Signed && greatest.is_negative() { least.abs() } else { greatest.clone() }.wrapping_sub(&one);
    let low = if sign == Signed { sign.max(&sign.min(min, &zero), &most.wrapping_neg()) } else { zero.clone() };
    Some(IntRange::from_bounds(sign, (low, sign.min(&sign.max(max, &zero), &most))))
}

/// What a comparison gives, if that is the same for all values.
pub fn compare(predicate: CmpIPredicate, a: &IntRange, b: &IntRange) -> Option<bool> {
    use CmpIPredicate::*;
    let less = |sign: Sign, a: &IntRange, b: &IntRange| {
        let (a, b) = (a.bounds(sign), b.bounds(sign));
        if sign.cmp(a.1, b.0).is_lt() { Some(true) } else { sign.cmp(a.0, b.1).is_ge().then_some(false) }
    };
    let equal = || {
        let is_apart = |sign| less(sign, a, b) == Some(true) || less(sign, b, a) == Some(true);
        let constants = a.as_constant().zip(b.as_constant()).map(|(a, b)| a == b);
        constants.or((is_apart(Signed) || is_apart(Unsigned)).then_some(false))
    };
    let sign = if matches!(predicate, Slt | Sle | Sgt | Sge) { Signed } else { Unsigned };
    let answer = match predicate {
        Eq | Ne => equal(),
        Slt | Ult | Sge | Uge => less(sign, a, b),
        Sgt | Ugt | Sle | Ule => less(sign, b, a),
    };
    Some(answer? != matches!(predicate, Ne | Sge | Uge | Sle | Ule))
}

impl IntRange {
    /// Extends by `sign`, or truncates.
    pub(super) fn resized(&self, sign: Sign, width: u32) -> Self {
        if width <= self.width() {
            return self.truncated(width);
        }
        let (min, max) = self.bounds(sign);
        Self::from_bounds(sign, (sign.resize(min, width), sign.resize(max, width)))
    }

    /// Each reading is cut by itself, which [`or_narrow`](Self::or_narrow) relies on.
    pub(super) fn truncated(&self, width: u32) -> Self {
        Self::from_each(|sign| {
            let (min, max) = self.bounds(sign);
            let (low, high) = (min.trunc(width), max.trunc(width));
            let is_unbroken = max.wrapping_sub(min).active_bits() <= width && sign.cmp(&low, &high).is_le();
            if is_unbroken { (low, high) } else { sign.extremes(width) }
        })
    }

    /// The range of an `index` that is within `self` if it has 64 bits, and within `narrow` if it has fewer.
    pub(super) fn or_narrow(&self, narrow: &Self) -> Self {
        let cut = self.truncated(narrow.width());
        let covered = cut.union(narrow);
        Self::from_each(|sign| {
            let ((min, max), (low, high)) = (self.bounds(sign), narrow.bounds(sign));
            if covered.bounds(sign) == cut.bounds(sign) {
                return (min.clone(), max.clone());
            }
            (sign.min(min, &sign.resize(low, self.width())), sign.max(max, &sign.resize(high, self.width())))
        })
    }
}
