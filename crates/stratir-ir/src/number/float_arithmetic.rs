//! Arithmetic and comparison on [`ApFloat`].
//!
//! `f32` and `f64` use the machine. The rest compute the exact result with big integers and round it once. NaNs never
//! come from the machine, whose choice of sign and payload differs among processors.

use std::cmp::Ordering;
use std::ops::{Add, Div, Mul, Neg, Rem, Sub};

use num_bigint::{BigInt, BigUint, Sign};

use super::float::{ApFloat, Class, Magnitude};
use super::float_kind::{FloatKind, Specials};

/// The number `value * 2^exponent`, with its sign kept apart so that zero has one.
struct Exact {
    negative: bool,
    value: BigUint,
    exponent: i32,
}

impl Exact {
    /// `None` for infinities and NaNs.
    fn new(float: ApFloat) -> Option<Self> {
        let Class::Finite(Magnitude { significand, exponent }) = float.class() else { return None };
        Some(Self { negative: float.is_negative(), value: significand.into(), exponent })
    }

    /// The signed value in units of `2^exponent`, which must not exceed its own.
    fn scaled(self, exponent: i32) -> BigInt {
        let sign = if self.negative { Sign::Minus } else { Sign::Plus };
        BigInt::from_biguint(sign, self.value << (self.exponent - exponent))
    }

    fn sum(self, other: Self) -> Self {
        let exponent = self.exponent.min(other.exponent);
        let both_negative = self.negative && other.negative;
        let (sign, value) = (self.scaled(exponent) + other.scaled(exponent)).into_parts();
        Self { negative: both_negative || sign == Sign::Minus, value, exponent }
    }

    fn product(self, other: Self) -> Self {
        let negative = self.negative != other.negative;
        Self { negative, value: self.value * other.value, exponent: self.exponent + other.exponent }
    }

    fn remainder(self, other: Self) -> Self {
        let (negative, exponent) = (self.negative, self.exponent.min(other.exponent));
        Self { negative, value: (self.scaled(exponent) % other.scaled(exponent)).into_parts().1, exponent }
    }

    fn nearest(self, kind: FloatKind) -> ApFloat {
        Magnitude::from_wide(&self.value, self.exponent).nearest(kind, self.negative)
    }
}

impl ApFloat {
    /// Makes a signalling NaN quiet, and leaves all else as it is.
    pub(super) fn quieted(self) -> Self {
        let kind = self.kind();
        if kind.specials() == Specials::Ieee && self.is_nan() {
            Self::from_bits(kind, self.bits() | kind.integer_bit() >> 1)
        } else {
            self
        }
    }

    fn common_kind(self, other: Self) -> FloatKind {
        assert_eq!(self.kind(), other.kind(), "the floats differ in format");
        self.kind()
    }

    /// The first NaN of the two, made quiet.
    fn propagated_nan(self, other: Self) -> Option<Self> {
        self.common_kind(other);
        [self, other].into_iter().find(|operand| operand.is_nan()).map(Self::quieted)
    }

    /// The result, if the machine gives a number or an operand is NaN.
    #[inline]
    fn shortcut(self, other: Self, single: fn(f32, f32) -> f32, double: fn(f64, f64) -> f64) -> Option<Self> {
        let native = match self.common_kind(other) {
            FloatKind::F32 => Some(single(self.to_f32(), other.to_f32()).into()),
            FloatKind::F64 => Some(double(self.to_f64(), other.to_f64()).into()),
            _ => None,
        };
        native.filter(|result: &Self| !result.is_nan()).or_else(|| self.propagated_nan(other))
    }

    /// Adds `other`, which is no NaN, as if it had the sign `negative`.
    fn add_with_sign(self, other: Self, negative: bool) -> Self {
        match (Exact::new(self), Exact::new(other)) {
            (Some(a), Some(b)) => a.sum(Exact { negative, ..b }).nearest(self.kind()),
            (None, None) if self.is_negative() != negative => Self::nan_or_stand_in(self.kind()),
            (None, _) => self,
            (_, None) => other.with_sign(negative),
        }
    }

    /// `self * factor + addend`, rounded once.
    pub fn fma(self, factor: Self, addend: Self) -> Self {
        let kind = self.common_kind(factor);
        self.common_kind(addend);
        match (Exact::new(self), Exact::new(factor), Exact::new(addend)) {
            (Some(a), Some(b), Some(c)) => a.product(b).sum(c).nearest(kind),
            (Some(_), Some(_), None) => addend.quieted(),
            _ => self * factor + addend,
        }
    }

    /// The IEEE comparison: `None` if either is NaN, and the two zeros are equal.
    pub fn compare(self, other: Self) -> Option<Ordering> {
        let key = |float: Self| float.magnitude_bits() as i128 * if float.is_negative() { -1 } else { 1 };
        self.propagated_nan(other).is_none().then(|| key(self).cmp(&key(other)))
    }

    /// The operand on the `wanted` side, with -0 below +0, or the one that is not a quiet NaN.
    fn pick(self, other: Self, wanted: Ordering) -> Self {
        if let Some(signalling) = [self, other].into_iter().find(|operand| operand.quieted() != *operand) {
            return signalling.quieted();
        }
        match other.compare(self) {
            Some(order) if order.then(self.is_negative().cmp(&other.is_negative())) == wanted => other,
            None if self.is_nan() => other,
            _ => self,
        }
    }

    /// The lesser, with -0 below +0; NaN if either is.
    pub fn minimum(self, other: Self) -> Self {
        self.propagated_nan(other).unwrap_or_else(|| self.minnum(other))
    }

    /// The greater, with +0 above -0; NaN if either is.
    pub fn maximum(self, other: Self) -> Self {
        self.propagated_nan(other).unwrap_or_else(|| self.maxnum(other))
    }

    /// The lesser, with -0 below +0; NaN only if both are, or one is a signalling NaN.
    pub fn minnum(self, other: Self) -> Self {
        self.pick(other, Ordering::Less)
    }

    /// The greater, with +0 above -0; NaN only if both are, or one is a signalling NaN.
    pub fn maxnum(self, other: Self) -> Self {
        self.pick(other, Ordering::Greater)
    }
}

impl Neg for ApFloat {
    type Output = Self;

    fn neg(self) -> Self {
        self.with_sign(!self.is_negative())
    }
}

impl Add for ApFloat {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.shortcut(other, f32::add, f64::add).unwrap_or_else(|| self.add_with_sign(other, other.is_negative()))
    }
}

impl Sub for ApFloat {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.shortcut(other, f32::sub, f64::sub).unwrap_or_else(|| self.add_with_sign(other, !other.is_negative()))
    }
}

impl Mul for ApFloat {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        self.shortcut(other, f32::mul, f64::mul).unwrap_or_else(|| match (Exact::new(self), Exact::new(other)) {
            (Some(a), Some(b)) => a.product(b).nearest(self.kind()),
            _ if self.is_zero() || other.is_zero() => Self::nan_or_stand_in(self.kind()),
            _ => Self::infinity_or_stand_in(self.kind(), self.is_negative() != other.is_negative()),
        })
    }
}

impl Div for ApFloat {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        self.shortcut(other, f32::div, f64::div).unwrap_or_else(|| {
            let (kind, negative) = (self.kind(), self.is_negative() != other.is_negative());
            match (Exact::new(self), Exact::new(other)) {
                (Some(a), Some(b)) if !other.is_zero() => {
                    Magnitude::from_ratio(a.value, &b.value, a.exponent - b.exponent).nearest(kind, negative)
                }
                (Some(_), None) => Self::zero(kind).with_sign(negative),
                (_, Some(_)) if !self.is_zero() => Self::infinity_or_stand_in(kind, negative),
                _ => Self::nan_or_stand_in(kind),
            }
        })
    }
}

impl Rem for ApFloat {
    type Output = Self;

    fn rem(self, other: Self) -> Self {
        self.shortcut(other, f32::rem, f64::rem).unwrap_or_else(|| match (Exact::new(self), Exact::new(other)) {
            (Some(a), Some(b)) if !other.is_zero() => a.remainder(b).nearest(self.kind()),
            (Some(_), None) => self,
            _ => Self::nan_or_stand_in(self.kind()),
        })
    }
}
