//! [`IntRange`], as a set of integers.

use std::cmp::{Ordering, max_by, min_by};

use stratir::prelude::*;
use stratir_ir::__private::MAX_FOLDED_WIDTH;
use stratir_ir::number::ApInt;

/// A way to read an integer's bits.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Sign {
    Unsigned,
    Signed,
}

/// The least and the greatest of some integers.
pub type Bounds = (ApInt, ApInt);

impl Sign {
    pub fn cmp(self, a: &ApInt, b: &ApInt) -> Ordering {
        if self == Self::Signed { a.signed_cmp(b) } else { a.unsigned_cmp(b) }
    }

    pub fn min(self, a: &ApInt, b: &ApInt) -> ApInt {
        min_by(a, b, |a, b| self.cmp(a, b)).clone()
    }

    pub fn max(self, a: &ApInt, b: &ApInt) -> ApInt {
        max_by(a, b, |a, b| self.cmp(a, b)).clone()
    }

    pub fn extremes(self, width: u32) -> Bounds {
        match self {
            Self::Unsigned => (ApInt::zero(width), ApInt::all_ones(width)),
            Self::Signed => (ApInt::signed_min(width), ApInt::signed_max(width)),
        }
    }

    pub fn resize(self, number: &ApInt, width: u32) -> ApInt {
        if self == Self::Signed { number.sext(width) } else { number.zext(width) }
    }
}

/// The width of an integer, or of the elements of a vector or tensor of integers.
pub fn width_of(ir: &Ir, value: Value) -> Option<u32> {
    let scalar = Some(value.ty(ir)).filter(|ty| !ty.is_memref(ir))?.scalar(ir);
    if scalar == Type::INDEX {
        Some(64)
    } else {
        scalar.integer_width(ir).filter(|width| (1..=MAX_FOLDED_WIDTH).contains(width))
    }
}

/// Inclusive bounds on an integer of any width, read both as unsigned and as signed.
///
/// An `index` has 64 bits here. A value that is no integer has the full range of one bit.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct IntRange {
    unsigned: Bounds,
    signed: Bounds,
}

impl IntRange {
    /// All integers of a width.
    pub fn full(width: u32) -> Self {
        Self::from_each(|sign| sign.extremes(width))
    }

    /// One integer.
    pub fn constant(value: ApInt) -> Self {
        Self::from_each(|_| (value.clone(), value.clone()))
    }

    /// From `min` to `max`, read as unsigned. Panics if they differ in width, or are out of order.
    #[track_caller]
    pub fn from_unsigned(min: ApInt, max: ApInt) -> Self {
        Self::from_bounds(Sign::Unsigned, (min, max))
    }

    /// From `min` to `max`, read as signed. Panics if they differ in width, or are out of order.
    #[track_caller]
    pub fn from_signed(min: ApInt, max: ApInt) -> Self {
        Self::from_bounds(Sign::Signed, (min, max))
    }

    /// The number of bits.
    pub fn width(&self) -> u32 {
        self.signed.0.width()
    }

    /// The least and the greatest value, read as unsigned.
    pub fn unsigned(&self) -> (&ApInt, &ApInt) {
        self.bounds(Sign::Unsigned)
    }

    /// The least and the greatest value, read as signed.
    pub fn signed(&self) -> (&ApInt, &ApInt) {
        self.bounds(Sign::Signed)
    }

    /// The value, if there can be only one.
    pub fn as_constant(&self) -> Option<&ApInt> {
        [self.unsigned(), self.signed()].into_iter().find(|(min, max)| min == max).map(|bounds| bounds.0)
    }

    /// Whether `value`, which has the same width, is within both pairs of bounds.
    pub fn contains(&self, value: &ApInt) -> bool {
        self.union(&Self::constant(value.clone())) == *self
    }

    /// The least range that holds two of one width.
    pub fn union(&self, other: &Self) -> Self {
        Self::from_each(|sign| {
            let (a, b) = (self.bounds(sign), other.bounds(sign));
            (sign.min(a.0, b.0), sign.max(a.1, b.1))
        })
    }

    /// A range that holds all that two of one width have in common. It is never empty.
    pub fn intersection(&self, other: &Self) -> Self {
        Self::from_each(|sign| {
            let (a, b) = (self.bounds(sign), other.bounds(sign));
            let (min, max) = (sign.max(a.0, b.0), sign.min(a.1, b.1));
            if sign.cmp(&min, &max).is_le() { (min, max) } else { (a.0.clone(), a.1.clone()) }
        })
    }

    pub(super) fn is_non_negative(&self) -> bool {
        !self.signed.0.is_negative()
    }

    pub(super) fn bounds(&self, sign: Sign) -> (&ApInt, &ApInt) {
        let (min, max) = if sign == Sign::Signed { &self.signed } else { &self.unsigned };
        (min, max)
    }

    pub(super) fn from_each(bounds: impl Fn(Sign) -> Bounds) -> Self {
        Self { unsigned: bounds(Sign::Unsigned), signed: bounds(Sign::Signed) }
    }

    /// Bounds with the same top bit hold in the other reading too.
    #[track_caller]
    pub(super) fn from_bounds(sign: Sign, (min, max): Bounds) -> Self {
        assert!(min.width() == max.width() && sign.cmp(&min, &max).is_le(), "{min:?} to {max:?} is no range");
        Self::from_each(|reading| match reading == sign || min.is_negative() == max.is_negative() {
            true => (min.clone(), max.clone()),
            false => reading.extremes(min.width()),
        })
    }

    /// The least range of one reading that holds all of `numbers`; `None` if any is missing, or there are none.
    pub(super) fn hull(sign: Sign, numbers: impl IntoIterator<Item = Option<ApInt>>) -> Option<Self> {
        let mut numbers = numbers.into_iter();
        let first = numbers.next()??;
        let bounds = numbers.try_fold((first.clone(), first), |(min, max), number| {
            number.map(|number| (sign.min(&min, &number), sign.max(&max, &number)))
        });
        Some(Self::from_bounds(sign, bounds?))
    }
}
