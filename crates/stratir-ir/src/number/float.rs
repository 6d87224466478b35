//! Floats of any format: encoding, special values and classification.

use std::fmt;

use super::float_kind::{FloatKind, Specials};

/// A value of one of the [`FloatKind`] formats.
///
/// Equality and hashing go by format and bits, so a NaN equals itself and the two zeros differ;
/// [`compare`](Self::compare) is the IEEE comparison. `+ - * / %` round to nearest, ties to even, and `%` is C's
/// `fmod`. `Display` gives the value as MLIR spells it.
///
/// Where a format lacks a result, a stand-in is given: NaN or else the largest value for infinity, zero for NaN,
/// the smallest value for zero, and the magnitude for a negative number.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ApFloat {
    kind: FloatKind,
    // Two words, since a `u128` would force 16-byte alignment on whatever holds a float.
    low: u64,
    high: u64,
}

/// What an encoding means, apart from its sign.
#[derive(Clone, Copy)]
pub(super) enum Class {
    Nan,
    Infinite,
    Finite(Magnitude),
}

/// The number `significand * 2^exponent`.
#[derive(Clone, Copy)]
pub(super) struct Magnitude {
    pub significand: u128,
    pub exponent: i32,
}

pub(super) fn bit_length(value: u128) -> u32 {
    u128::BITS - value.leading_zeros()
}

impl ApFloat {
    /// The value encoded by the low [`width`](FloatKind::width) bits of `bits`.
    ///
    /// An `f80` whose integer bit contradicts its exponent is re-encoded as the NaN or number that it stands for.
    #[inline]
    pub fn from_bits(kind: FloatKind, bits: u128) -> Self {
        let mut bits = bits & (u128::MAX >> (128 - kind.width()));
        if kind == FloatKind::F80 {
            match (bits & kind.exponent_mask() != 0, bits & kind.integer_bit() != 0) {
                (true, false) => bits |= kind.exponent_mask(),
                (false, true) => bits |= 1 << kind.fraction_bits(),
                _ => {}
            }
        }
        Self { kind, low: bits as u64, high: (bits >> 64) as u64 }
    }

    /// The encoding.
    #[inline]
    pub fn bits(self) -> u128 {
        u128::from(self.high) << 64 | u128::from(self.low)
    }

    /// The format.
    #[inline]
    pub fn kind(self) -> FloatKind {
        self.kind
    }

    /// Positive zero, or the smallest value of `f8E8M0FNU`, which has no zero.
    pub fn zero(kind: FloatKind) -> Self {
        Self::from_bits(kind, 0)
    }

    /// One.
    pub fn one(kind: FloatKind) -> Self {
        Self::from_f64(kind, 1.0)
    }

    /// Positive infinity, if the format has it.
    pub fn infinity(kind: FloatKind) -> Option<Self> {
        (kind.specials() == Specials::Ieee).then(|| Self::from_bits(kind, kind.infinity_bits()))
    }

    /// The default quiet NaN, if the format has one.
    pub fn nan(kind: FloatKind) -> Option<Self> {
        let bits = match kind.specials() {
            Specials::Ieee => kind.infinity_bits() | kind.integer_bit() >> 1,
            Specials::AllOnesNan => kind.magnitude_mask(),
            Specials::NegativeZeroNan => kind.sign_mask(),
            Specials::None => return None,
        };
        Some(Self::from_bits(kind, bits))
    }

    /// The largest finite value.
    pub fn largest(kind: FloatKind) -> Self {
        Self::from_bits(kind, kind.largest_bits())
    }

    pub(super) fn nan_or_stand_in(kind: FloatKind) -> Self {
        Self::nan(kind).unwrap_or(Self::zero(kind))
    }

    pub(super) fn infinity_or_stand_in(kind: FloatKind, negative: bool) -> Self {
        Self::infinity(kind).or(Self::nan(kind)).unwrap_or(Self::largest(kind)).with_sign(negative)
    }

    /// The encoding without its sign, which orders numbers by magnitude.
    pub(super) fn magnitude_bits(self) -> u128 {
        self.bits() & self.kind.magnitude_mask()
    }

    pub(super) fn class(self) -> Class {
        let (kind, bits) = (self.kind, self.magnitude_bits());
        if bits > kind.largest_bits() {
            let infinite = kind.specials() == Specials::Ieee && bits == kind.infinity_bits();
            return if infinite { Class::Infinite } else { Class::Nan };
        }
        if kind.specials() == Specials::NegativeZeroNan && self.bits() == kind.sign_mask() {
            return Class::Nan;
        }
        let exponent = (bits >> kind.fraction_bits()) as i32 - kind.bias();
        let integer_bit = if exponent < kind.min_exponent() { 0 } else { kind.integer_bit() };
        Class::Finite(Magnitude {
            significand: bits & kind.fraction_mask() | integer_bit,
            exponent: exponent.max(kind.min_exponent()) - (kind.precision() as i32 - 1),
        })
    }

    /// Sets the sign, where the format can express that.
    pub(super) fn with_sign(self, negative: bool) -> Self {
        if self.kind.specials() == Specials::NegativeZeroNan && self.magnitude_bits() == 0 {
            return self;
        }
        Self::from_bits(self.kind, self.magnitude_bits() | if negative { self.kind.sign_mask() } else { 0 })
    }

    /// The magnitude.
    pub fn abs(self) -> Self {
        self.with_sign(false)
    }

    /// The magnitude of `self` with the sign of `sign`.
    pub fn copysign(self, sign: Self) -> Self {
        self.with_sign(sign.is_negative())
    }

    /// Whether the sign bit is set, as it may be for zero and NaN too.
    pub fn is_negative(self) -> bool {
        self.bits() & self.kind.sign_mask() != 0
    }

    /// Whether this is a NaN.
    pub fn is_nan(self) -> bool {
        matches!(self.class(), Class::Nan)
    }

    /// Whether this is an infinity of either sign.
    pub fn is_infinite(self) -> bool {
        matches!(self.class(), Class::Infinite)
    }

    /// Whether this is neither infinite nor NaN.
    pub fn is_finite(self) -> bool {
        matches!(self.class(), Class::Finite(_))
    }

    /// Whether this is a zero of either sign.
    pub fn is_zero(self) -> bool {
        matches!(self.class(), Class::Finite(Magnitude { significand: 0, .. }))
    }

    /// Whether this is exactly one.
    pub fn is_one(self) -> bool {
        self == Self::one(self.kind)
    }

    /// Whether this is finite, and neither zero nor subnormal.
    pub fn is_normal(self) -> bool {
        matches!(self.class(), Class::Finite(magnitude) if magnitude.significand >= self.kind.integer_bit())
    }

    /// Whether this lies strictly between zero and the smallest normal magnitude.
    pub fn is_subnormal(self) -> bool {
        self.is_finite() && !self.is_normal() && !self.is_zero()
    }
}

impl fmt::Debug for ApFloat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self} : {}", self.kind)
    }
}
