//! Integers of a fixed width: storage, construction, reading and text.

use std::cmp::Ordering;
use std::fmt;

use num_bigint::{BigInt, BigUint, Sign};
use num_traits::{One, ToPrimitive, Zero};

/// A two's complement integer of any width, zero included.
///
/// The value has no signedness: each operation says how it reads the bits. Equality includes the width.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ApInt {
    width: u32,
    bits: Bits,
}

/// The unsigned reading. The width alone picks the variant, and no bit past the width is set.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Bits {
    Inline(u64),
    Wide(Box<BigUint>),
}

#[inline]
fn mask(width: u32) -> u64 {
    u64::MAX.unbounded_shr(64 - width)
}

/// Reads a long decimal number by halves, since digit by digit it would cost the square of its length.
fn read_digits(digits: &[u8], radix: u32) -> Option<BigUint> {
    if radix != 10 || digits.len() <= 10_000 {
        return BigUint::parse_bytes(digits, radix);
    }
    let (high, low) = digits.split_at(digits.len() / 2);
    Some(read_digits(high, radix)? * BigUint::from(radix).pow(low.len() as u32) + read_digits(low, radix)?)
}

impl ApInt {
    /// Sign-extends or truncates `value` to `width` bits.
    #[inline]
    pub fn from_i64(width: u32, value: i64) -> Self {
        if width <= 64 { Self::from_u64(width, value as u64) } else { Self::from_bigint(width, value.into()) }
    }

    /// Zero-extends or truncates `value` to `width` bits.
    #[inline]
    pub fn from_u64(width: u32, value: u64) -> Self {
        let bits = if width <= 64 { Bits::Inline(value & mask(width)) } else { Bits::Wide(Box::new(value.into())) };
        Self { width, bits }
    }

    /// Zero-extends or truncates `value` to `width` bits.
    pub fn from_u128(width: u32, value: u128) -> Self {
        if width <= 64 { Self::from_u64(width, value as u64) } else { Self::from_biguint(width, value.into()) }
    }

    /// The one-bit integer for `value`.
    #[inline]
    pub fn from_bool(value: bool) -> Self {
        Self::from_u64(1, value.into())
    }

    /// Truncates `value` to `width` bits.
    pub(super) fn from_biguint(width: u32, mut value: BigUint) -> Self {
        if width <= 64 {
            return Self::from_u64(width, value.iter_u64_digits().next().unwrap_or(0));
        }
        if value.bits() > u64::from(width) {
            value &= (BigUint::one() << width) - 1u32;
        }
        Self { width, bits: Bits::Wide(Box::new(value)) }
    }

    /// Wraps `value` to `width` bits.
    pub(super) fn from_bigint(width: u32, value: BigInt) -> Self {
        let (sign, magnitude) = value.into_parts();
        let magnitude = Self::from_biguint(width, magnitude);
        if sign == Sign::Minus { magnitude.wrapping_neg() } else { magnitude }
    }

    /// Zero.
    #[inline]
    pub fn zero(width: u32) -> Self {
        Self::from_u64(width, 0)
    }

    /// Every bit set: -1, or the largest unsigned value.
    pub fn all_ones(width: u32) -> Self {
        Self::from_i64(width, -1)
    }

    /// The smallest signed value.
    pub fn signed_min(width: u32) -> Self {
        Self::from_u64(width, 1).shl_by(width.saturating_sub(1))
    }

    /// The largest signed value.
    pub fn signed_max(width: u32) -> Self {
        Self::signed_min(width).not()
    }

    /// Reads unsigned decimal digits, or hex digits after `0x`.
    ///
    /// Gives `None` if the text is anything else or the value needs more than `width` bits.
    pub fn from_literal(text: &str, width: u32) -> Option<Self> {
        let (digits, radix) = text.strip_prefix("0x").map_or((text, 10), |digits| (digits, 16));
        if digits.is_empty() {
            return None;
        }
        let word = digits.bytes().try_fold(0u64, |value, byte| {
            value.checked_mul(radix.into())?.checked_add(char::from(byte).to_digit(radix)?.into())
        });
        if let Some(word) = word {
            return (64 - word.leading_zeros() <= width).then(|| Self::from_u64(width, word));
        }
        // Each digit after the first adds more than three bits, so a hopeless literal is refused before conversion.
        let digits = digits.trim_start_matches('0');
        if digits.len() > width as usize / 3 + 1 || !digits.chars().all(|digit| digit.is_digit(radix)) {
            return None;
        }
        let value = read_digits(digits.as_bytes(), radix)?;
        (value.bits() <= u64::from(width)).then(|| Self::from_biguint(width, value))
    }

    /// Reads little-endian bytes, zero-extending or truncating them to `width` bits.
    #[inline]
    pub fn from_le_bytes(width: u32, bytes: &[u8]) -> Self {
        if width > 64 {
            return Self::from_biguint(width, BigUint::from_bytes_le(bytes));
        }
        Self::from_u64(width, bytes.iter().take(8).rfold(0, |word, &byte| word << 8 | u64::from(byte)))
    }

    /// Fills `out` with the little-endian bytes of the unsigned reading, padded with zeros or cut short.
    #[inline]
    pub fn write_le_bytes(&self, out: &mut [u8]) {
        let mut write = |bytes: &[u8]| {
            let (value, padding) = out.split_at_mut(bytes.len().min(out.len()));
            value.copy_from_slice(&bytes[..value.len()]);
            padding.fill(0);
        };
        match &self.bits {
            Bits::Inline(word) => write(&word.to_le_bytes()),
            Bits::Wide(value) => write(&value.to_bytes_le()),
        }
    }

    /// The number of bits.
    #[inline]
    pub fn width(&self) -> u32 {
        self.width
    }

    #[inline]
    pub(super) fn bits(&self) -> &Bits {
        &self.bits
    }

    /// The signed reading, if it fits.
    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        match self.bits {
            Bits::Inline(word) => Some((word.unbounded_shl(64 - self.width) as i64).unbounded_shr(64 - self.width)),
            Bits::Wide(_) => self.to_bigint().to_i64(),
        }
    }

    /// The unsigned reading, if it fits.
    #[inline]
    pub fn to_u64(&self) -> Option<u64> {
        match &self.bits {
            Bits::Inline(word) => Some(*word),
            Bits::Wide(value) => value.to_u64(),
        }
    }

    /// The unsigned reading, if it fits.
    pub fn to_u128(&self) -> Option<u128> {
        match &self.bits {
            Bits::Inline(word) => Some((*word).into()),
            Bits::Wide(value) => value.to_u128(),
        }
    }

    pub(super) fn to_biguint(&self) -> BigUint {
        match &self.bits {
            Bits::Inline(word) => (*word).into(),
            Bits::Wide(value) => BigUint::clone(value),
        }
    }

    /// The signed reading.
    pub(super) fn to_bigint(&self) -> BigInt {
        BigInt::from_biguint(if self.is_negative() { Sign::Minus } else { Sign::Plus }, self.abs().to_biguint())
    }

    /// Whether no bit is set.
    #[inline]
    pub fn is_zero(&self) -> bool {
        match &self.bits {
            Bits::Inline(word) => *word == 0,
            Bits::Wide(value) => value.is_zero(),
        }
    }

    /// Whether the unsigned reading is one.
    #[inline]
    pub fn is_one(&self) -> bool {
        self.to_u64() == Some(1)
    }

    /// Whether every bit is set.
    pub fn is_all_ones(&self) -> bool {
        self.count_ones() == self.width
    }

    /// Whether the sign bit is set.
    #[inline]
    pub fn is_negative(&self) -> bool {
        self.width > 0 && self.active_bits() == self.width
    }

    /// Whether the sign bit, and no other, is set.
    pub fn is_signed_min(&self) -> bool {
        self.is_negative() && self.count_ones() == 1
    }

    /// Whether every bit but the sign bit is set.
    pub fn is_signed_max(&self) -> bool {
        !self.is_negative() && self.count_ones() + 1 == self.width
    }

    /// The number of bits that the unsigned reading needs.
    #[inline]
    pub fn active_bits(&self) -> u32 {
        match &self.bits {
            Bits::Inline(word) => 64 - word.leading_zeros(),
            Bits::Wide(value) => value.bits() as u32,
        }
    }

    /// The number of zeros above the highest set bit; the width, for zero.
    pub fn leading_zeros(&self) -> u32 {
        self.width - self.active_bits()
    }

    /// The number of zeros below the lowest set bit; the width, for zero.
    pub fn trailing_zeros(&self) -> u32 {
        match &self.bits {
            Bits::Inline(word) => word.trailing_zeros().min(self.width),
            Bits::Wide(value) => value.trailing_zeros().map_or(self.width, |zeros| zeros as u32),
        }
    }

    /// The number of set bits.
    pub fn count_ones(&self) -> u32 {
        match &self.bits {
            Bits::Inline(word) => word.count_ones(),
            Bits::Wide(value) => value.count_ones() as u32,
        }
    }

    /// Sign-extends to `width` bits; a smaller width truncates.
    pub fn sext(&self, width: u32) -> Self {
        match self.to_i64() {
            Some(value) => Self::from_i64(width, value),
            None => Self::from_bigint(width, self.to_bigint()),
        }
    }

    /// Zero-extends to `width` bits; a smaller width truncates.
    pub fn zext(&self, width: u32) -> Self {
        match self.to_u64() {
            Some(value) => Self::from_u64(width, value),
            None => Self::from_biguint(width, self.to_biguint()),
        }
    }

    /// Keeps the low `width` bits; a greater width zero-extends.
    pub fn trunc(&self, width: u32) -> Self {
        self.zext(width)
    }

    /// Compares the signed readings.
    pub fn signed_cmp(&self, other: &Self) -> Ordering {
        other.is_negative().cmp(&self.is_negative()).then(self.unsigned_cmp(other))
    }

    /// Compares the unsigned readings.
    pub fn unsigned_cmp(&self, other: &Self) -> Ordering {
        self.combine(other, |a, b| a.cmp(&b), BigUint::cmp)
    }

    /// Hands the unsigned readings of two integers of one width to the function for their storage.
    #[inline]
    pub(super) fn combine<T>(
        &self,
        other: &Self,
        inline: impl FnOnce(u64, u64) -> T,
        wide: impl FnOnce(&BigUint, &BigUint) -> T,
    ) -> T {
        assert_eq!(self.width, other.width, "the integers differ in width");
        match (&self.bits, &other.bits) {
            (Bits::Inline(a), Bits::Inline(b)) => inline(*a, *b),
            (Bits::Wide(a), Bits::Wide(b)) => wide(a, b),
            _ => unreachable!("the width picks the storage"),
        }
    }

    /// Shows the signed reading in decimal.
    pub fn signed(&self) -> impl fmt::Display {
        fmt::from_fn(move |f| match self.to_i64() {
            Some(value) => fmt::Display::fmt(&value, f),
            None => fmt::Display::fmt(&self.to_bigint(), f),
        })
    }

    /// Shows the unsigned reading in decimal.
    pub fn unsigned(&self) -> impl fmt::Display {
        fmt::from_fn(move |f| match &self.bits {
            Bits::Inline(word) => fmt::Display::fmt(word, f),
            Bits::Wide(value) => fmt::Display::fmt(value, f),
        })
    }
}

impl fmt::Debug for ApInt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} : i{}", self.signed(), self.width)
    }
}
