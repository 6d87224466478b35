//! Floats as MLIR text.
//!
//! A float is spelled in the first of three forms that serves: six digits in scientific notation, if they read back
//! as the same value; as many digits as the format can need, if that spelling has a point; the encoding in hex.

use std::fmt::{self, Write};

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::float::{ApFloat, Class, Magnitude, bit_length};
use super::float_kind::FloatKind;

const SHORT_DIGITS: u32 = 6;

/// The most zeros that the long form writes before the first digit or after the last.
const MAX_PADDING: i32 = 3;

/// Enough for the padding of any spelling.
const ZEROS: &str = "000000";

/// The number `digits * 10^exponent`, where `digits` does not end in zero unless it is zero.
#[derive(Clone, Copy)]
struct Decimal {
    digits: u128,
    exponent: i32,
}

enum Spelling {
    Short(Decimal),
    LongScientific(Decimal),
    LongPositional(Decimal),
    Hex,
}

fn power_of_five(exponent: u32) -> BigUint {
    BigUint::from(5u32).pow(exponent)
}

/// The bit length of `value * 5^fives`.
fn scaled_bit_length(value: u128, fives: u32) -> u32 {
    if fives == 0 {
        return bit_length(value);
    }
    // The estimate is good to about 1e-11, so it decides all but the products next to a power of two.
    let log = (value as f64).log2() + f64::from(fives) * (std::f64::consts::LOG2_10 - 1.0);
    let (low, high) = ((log - 1e-8) as u32, (log + 1e-8) as u32);
    if low == high { low + 1 } else { (power_of_five(fives) * value).bits() as u32 }
}

/// `value * 2^twos * 5^fives`, rounded down. The result must fit.
fn scale(value: u128, twos: i32, fives: i32) -> u128 {
    let split = |exponent: i32| (exponent.max(0).unsigned_abs(), exponent.min(0).unsigned_abs());
    let ((left, right), (up, down)) = (split(twos), split(fives));
    let narrow = || {
        let numerator = value.checked_mul(5u128.checked_pow(up)?)?.checked_mul(1u128.checked_shl(left)?)?;
        Some(numerator.unbounded_shr(right) / 5u128.checked_pow(down)?)
    };
    let wide = || ((((power_of_five(up) * value) << left) >> right) / power_of_five(down)).to_u128();
    narrow().or_else(wide).expect("at most 38 digits are kept")
}

impl Decimal {
    /// The first `count` digits of `magnitude`, as MLIR computes them.
    ///
    /// They are not always correctly rounded: the exact expansion is first cut to a length estimated from its bits,
    /// and is rounded (half up) only if that leaves a digit to spare.
    fn new(magnitude: Magnitude, count: u32) -> Self {
        if magnitude.significand == 0 {
            return Self { digits: 0, exponent: 0 };
        }
        let zeros = magnitude.significand.trailing_zeros();
        let (odd, twos) = (magnitude.significand >> zeros, magnitude.exponent + zeros as i32);
        let exact_bits = scaled_bit_length(odd, twos.min(0).unsigned_abs()) + twos.max(0).unsigned_abs();
        // 196/59 is a little over log2(10).
        let cut = exact_bits.saturating_sub((count * 196).div_ceil(59)) * 59 / 196;
        let mut exponent = twos.min(0) + cut as i32;
        let mut digits = scale(odd, twos - exponent, -exponent);

        let spare = (digits.ilog10() + 1).saturating_sub(count);
        let unit = 10u128.pow(spare);
        digits = (digits + unit / 2) / unit;
        exponent += spare as i32;
        while digits.is_multiple_of(10) {
            digits /= 10;
            exponent += 1;
        }
        Self { digits, exponent }
    }

    /// The power of ten of the first digit.
    fn leading_exponent(self) -> i32 {
        self.exponent + self.digits.checked_ilog10().unwrap_or(0) as i32
    }

    /// Whether these six digits of the positive `value` round to it.
    fn reads_back_as(self, value: ApFloat) -> bool {
        let (kind, power) = (value.kind(), self.exponent.unsigned_abs());
        // Six digits err by under 1e-5, far less than half the gap between values of so few bits.
        if kind.precision() <= 11 {
            return true;
        }
        // With both operands exact, one machine operation rounds correctly.
        let read = match (kind, self.exponent < 0) {
            (FloatKind::F32, true) if power <= 10 => (self.digits as u32 as f32 / 10u64.pow(power) as f32).into(),
            (FloatKind::F32, false) if power <= 10 => (self.digits as u32 as f32 * 10u64.pow(power) as f32).into(),
            (FloatKind::F64, true) if power <= 19 => (self.digits as u32 as f64 / 10u64.pow(power) as f64).into(),
            (FloatKind::F64, false) if power <= 19 => (self.digits as u32 as f64 * 10u64.pow(power) as f64).into(),
            (_, true) => {
                Magnitude::from_ratio(self.digits.into(), &power_of_five(power), self.exponent).nearest(kind, false)
            }
            (_, false) => {
                Magnitude::from_wide(&(power_of_five(power) * self.digits), self.exponent).nearest(kind, false)
            }
        };
        read == value
    }

    /// Writes `d.ddd`, with at least `places` digits after the point.
    fn write_mantissa(self, f: &mut fmt::Formatter<'_>, places: usize) -> fmt::Result {
        let mut buffer = itoa::Buffer::new();
        let (first, rest) = buffer.format(self.digits).split_at(1);
        [first, ".", rest, &ZEROS[..places.saturating_sub(rest.len())]]
            .into_iter()
            .try_for_each(|part| f.write_str(part))
    }

    /// Writes a number that has a fractional part, without an exponent.
    fn write_positional(self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut buffer = itoa::Buffer::new();
        let digits = buffer.format(self.digits);
        let whole = digits.len() as i32 + self.exponent;
        let parts = match whole.unsigned_abs() as usize {
            point if whole > 0 => [&digits[..point], ".", &digits[point..]],
            zeros => ["0.", &ZEROS[..zeros], digits],
        };
        parts.into_iter().try_for_each(|part| f.write_str(part))
    }
}

impl ApFloat {
    /// The value of a decimal float token such as `1.5e-3`, negated if `negative`.
    ///
    /// As in MLIR, the text is rounded to `f64` first and to `kind` second, so an `f80` or `f128` that is no `f64`
    /// can be written only in hex.
    ///
    /// # Panics
    ///
    /// If `text` is not a decimal number.
    pub fn from_literal(kind: FloatKind, text: &str, negative: bool) -> Self {
        let value: f64 = text.parse().expect("a float token is a decimal number");
        Self::from_f64(kind, if negative { -value } else { value })
    }

    /// Whether `Display` gives the encoding in hex, which cannot be read without the type.
    pub(crate) fn prints_as_hex(self) -> bool {
        matches!(self.spelling(), Spelling::Hex)
    }

    fn spelling(self) -> Spelling {
        let Class::Finite(magnitude) = self.class() else { return Spelling::Hex };
        let short = Decimal::new(magnitude, SHORT_DIGITS);
        if short.reads_back_as(self.abs()) {
            return Spelling::Short(short);
        }
        let count = 2 + self.kind().precision() * 59 / 196;
        let long = Decimal::new(magnitude, count);
        let leading = long.leading_exponent();
        if long.exponent > MAX_PADDING || leading < -MAX_PADDING || leading >= count as i32 {
            Spelling::LongScientific(long)
        } else if long.exponent < 0 {
            Spelling::LongPositional(long)
        } else {
            Spelling::Hex
        }
    }
}

impl fmt::Display for ApFloat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spelling = self.spelling();
        if self.is_negative() && !matches!(spelling, Spelling::Hex) {
            f.write_char('-')?;
        }
        match spelling {
            Spelling::Short(decimal) => {
                decimal.write_mantissa(f, SHORT_DIGITS as usize)?;
                write!(f, "e{:+03}", decimal.leading_exponent())
            }
            Spelling::LongScientific(decimal) => {
                decimal.write_mantissa(f, 1)?;
                write!(f, "E{:+}", decimal.leading_exponent())
            }
            Spelling::LongPositional(decimal) => decimal.write_positional(f),
            Spelling::Hex => write!(f, "0x{:X}", self.bits()),
        }
    }
}
