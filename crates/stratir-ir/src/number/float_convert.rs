//! Conversions among float formats, and between floats and integers. Each rounds once.

use super::float::{ApFloat, Class, Magnitude, bit_length};
use super::float_kind::{FloatKind, Specials};
use super::{ApInt, RoundingMode};

impl From<f32> for ApFloat {
    #[inline]
    fn from(value: f32) -> Self {
        Self::from_bits(FloatKind::F32, value.to_bits().into())
    }
}

impl From<f64> for ApFloat {
    #[inline]
    fn from(value: f64) -> Self {
        Self::from_bits(FloatKind::F64, value.to_bits().into())
    }
}

impl ApFloat {
    /// The value of `kind` nearest to `value`, ties to even.
    #[inline]
    pub fn from_f64(kind: FloatKind, value: f64) -> Self {
        match kind {
            FloatKind::F64 => value.into(),
            // Rust leaves the bits of a cast NaN open.
            FloatKind::F32 if !value.is_nan() => (value as f32).into(),
            _ => Self::from(value).convert(kind, RoundingMode::NearestEven).0,
        }
    }

    /// The nearest `f64`, ties to even. Only `f80` and `f128` can lose anything.
    pub fn to_f64(self) -> f64 {
        f64::from_bits(self.convert(FloatKind::F64, RoundingMode::NearestEven).0.bits() as u64)
    }

    /// The nearest `f32`, ties to even.
    pub fn to_f32(self) -> f32 {
        f32::from_bits(self.convert(FloatKind::F32, RoundingMode::NearestEven).0.bits() as u32)
    }

    /// Rounds to another format, and tells whether nothing was lost.
    ///
    /// A NaN becomes quiet and keeps the high bits of its payload. Losing the sign of a zero counts as a loss.
    pub fn convert(self, kind: FloatKind, mode: RoundingMode) -> (Self, bool) {
        if kind == self.kind() {
            return (self, true);
        }
        let negative = self.is_negative();
        match self.class() {
            Class::Finite(magnitude) => {
                let (result, exact) = magnitude.round(kind, negative, mode);
                (result, exact && result.is_negative() == negative)
            }
            Class::Infinite => (Self::infinity_or_stand_in(kind, negative), kind.specials() == Specials::Ieee),
            Class::Nan => self.convert_nan(kind),
        }
    }

    fn convert_nan(self, kind: FloatKind) -> (Self, bool) {
        let Some(nan) = Self::nan(kind) else { return (Self::zero(kind), false) };
        let nan = nan.with_sign(self.is_negative());
        if self.kind().specials() != Specials::Ieee {
            return (nan, true);
        }
        if kind.specials() != Specials::Ieee {
            return (nan, false);
        }
        // Shifting the payload to the top of the word drops the sign and the exponent.
        let payload = self.bits() << (129 - self.kind().precision());
        let shift = 129 - kind.precision();
        (Self::from_bits(kind, nan.bits() | payload >> shift), payload.trailing_zeros() >= shift)
    }

    /// Rounds the signed reading of `value` to `kind`, and tells whether that was exact.
    pub fn from_signed(kind: FloatKind, value: &ApInt, mode: RoundingMode) -> (Self, bool) {
        unsigned_magnitude(&value.abs()).round(kind, value.is_negative(), mode)
    }

    /// Rounds the unsigned reading of `value` to `kind`, and tells whether that was exact.
    pub fn from_unsigned(kind: FloatKind, value: &ApInt, mode: RoundingMode) -> (Self, bool) {
        unsigned_magnitude(value).round(kind, false, mode)
    }

    /// Rounds toward zero to a signed integer; `None` if that is out of range, or for NaN.
    pub fn to_signed(self, width: u32) -> Option<ApInt> {
        let magnitude = self.abs().to_unsigned(width)?;
        let value = if self.is_negative() { magnitude.wrapping_neg() } else { magnitude };
        (value.is_zero() || value.is_negative() == self.is_negative()).then_some(value)
    }

    /// Rounds toward zero to an unsigned integer; `None` if that is out of range, or for NaN.
    pub fn to_unsigned(self, width: u32) -> Option<ApInt> {
        let Class::Finite(Magnitude { significand, exponent }) = self.class() else { return None };
        let whole = significand.unbounded_shr(exponent.min(0).unsigned_abs());
        let shift = exponent.max(0).unsigned_abs();
        let fits = whole == 0 || (!self.is_negative() && bit_length(whole) + shift <= width);
        fits.then(|| ApInt::from_u128(width, whole).shl_by(shift))
    }

    /// Rounds to a whole number of the same format.
    pub fn round_to_integral(self, mode: RoundingMode) -> Self {
        match self.class() {
            Class::Finite(magnitude) if magnitude.exponent < 0 => {
                let (significand, _) = mode.quantize(self.is_negative(), magnitude, 0);
                Magnitude { significand, exponent: 0 }.nearest(self.kind(), self.is_negative())
            }
            _ => self.quieted(),
        }
    }
}

fn unsigned_magnitude(value: &ApInt) -> Magnitude {
    match value.to_u128() {
        Some(significand) => Magnitude { significand, exponent: 0 },
        None => Magnitude::from_wide(&value.to_biguint(), 0),
    }
}
