//! The one place where an exact number becomes a float.

use num_bigint::BigUint;
use num_integer::Integer;
use num_traits::{ToPrimitive, Zero};

use super::float::{ApFloat, Magnitude, bit_length};
use super::float_kind::FloatKind;

/// Which neighbour stands for a number that a format cannot hold.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
#[non_exhaustive]
pub enum RoundingMode {
    /// The nearer one; on a tie, the one whose last bit is zero.
    #[default]
    NearestEven,
    /// The nearer one; on a tie, the one farther from zero.
    NearestAway,
    /// The one nearer to zero.
    TowardZero,
    /// The greater one.
    Upward,
    /// The lesser one.
    Downward,
}

impl RoundingMode {
    /// Rounds `magnitude` to a whole number of units of `2^unit`, and tells whether that was exact.
    pub(super) fn quantize(self, negative: bool, magnitude: Magnitude, unit: i32) -> (u128, bool) {
        let Magnitude { significand, exponent } = magnitude;
        let shift = unit.abs_diff(exponent);
        if unit <= exponent {
            return (significand.unbounded_shl(shift), true);
        }
        let kept = significand.unbounded_shr(shift);
        let lost = significand - kept.unbounded_shl(shift);
        let half = 1u128.checked_shl(shift - 1);
        let away = match self {
            Self::NearestEven => half.is_some_and(|half| lost > half || (lost == half && kept & 1 == 1)),
            Self::NearestAway => half.is_some_and(|half| lost >= half),
            _ => lost != 0 && !self.truncates(negative),
        };
        (kept + u128::from(away), lost == 0)
    }

    fn truncates(self, negative: bool) -> bool {
        self == Self::TowardZero || self == if negative { Self::Upward } else { Self::Downward }
    }
}

/// Enough bits that the lowest lies well below the rounding position of every format, so that it can stand for all
/// the bits cut off below it.
const WORKING_BITS: u64 = 120;

impl Magnitude {
    /// A magnitude that rounds, in every format and mode, as `value * 2^exponent` does.
    pub(super) fn from_wide(value: &BigUint, exponent: i32) -> Self {
        let shift = value.bits().saturating_sub(WORKING_BITS);
        let sticky = value.trailing_zeros().is_some_and(|zeros| zeros < shift);
        let kept = (value >> shift).to_u128().expect("the working bits fit");
        // Any shift past 2^24 overflows every format, and the clamp keeps sums of exponents in range.
        Self { significand: kept | u128::from(sticky), exponent: exponent + shift.min(1 << 24) as i32 }
    }

    /// A magnitude that rounds as `numerator / denominator * 2^exponent` does.
    pub(super) fn from_ratio(numerator: BigUint, denominator: &BigUint, exponent: i32) -> Self {
        let shift = WORKING_BITS + denominator.bits();
        let (mut quotient, remainder) = (numerator << shift).div_rem(denominator);
        if !remainder.is_zero() {
            quotient.set_bit(0, true);
        }
        Self::from_wide(&quotient, exponent - shift as i32)
    }

    /// The float for this magnitude and sign, and whether it is exact.
    pub(super) fn round(self, kind: FloatKind, negative: bool, mode: RoundingMode) -> (ApFloat, bool) {
        let precision = kind.precision();
        let mut exponent = (self.exponent + bit_length(self.significand) as i32 - 1).max(kind.min_exponent());
        let (mut significand, exact) = mode.quantize(negative, self, exponent - (precision as i32 - 1));
        if bit_length(significand) > precision {
            significand >>= 1;
            exponent += 1;
        }
        let biased =
            if significand < kind.integer_bit() { 0 } else { exponent.min(kind.max_exponent() + 1) + kind.bias() };
        let bits = (biased as u128) << kind.fraction_bits() | significand & kind.fraction_mask();
        if bits <= kind.largest_bits() {
            let expressible = (significand != 0 || kind.has_zero()) && (!negative || kind.has_sign());
            (ApFloat::from_bits(kind, bits).with_sign(negative), exact && expressible)
        } else if mode.truncates(negative) {
            (ApFloat::largest(kind).with_sign(negative), false)
        } else {
            (ApFloat::infinity_or_stand_in(kind, negative), false)
        }
    }

    /// The nearest float, ties to even.
    pub(super) fn nearest(self, kind: FloatKind, negative: bool) -> ApFloat {
        self.round(kind, negative, RoundingMode::NearestEven).0
    }
}
