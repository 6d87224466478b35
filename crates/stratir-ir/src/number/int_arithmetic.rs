//! Arithmetic, logic and shifts on [`ApInt`].

use num_bigint::BigUint;
use num_traits::One;

use super::int::{ApInt, Bits};

impl ApInt {
    #[inline]
    fn wrapping(
        &self,
        other: &Self,
        inline: impl FnOnce(u64, u64) -> u64,
        wide: impl FnOnce(&BigUint, &BigUint) -> BigUint,
    ) -> Self {
        let width = self.width();
        self.combine(other, |a, b| Self::from_u64(width, inline(a, b)), |a, b| Self::from_biguint(width, wide(a, b)))
    }

    /// The sum, wrapped to the width.
    pub fn wrapping_add(&self, other: &Self) -> Self {
        self.wrapping(other, u64::wrapping_add, |a, b| a + b)
    }

    /// The difference, wrapped to the width.
    pub fn wrapping_sub(&self, other: &Self) -> Self {
        self.wrapping(
            other,
            u64::wrapping_sub,
            |a, b| if a >= b { a - b } else { (BigUint::one() << self.width()) + a - b },
        )
    }

    /// The product, wrapped to the width.
    pub fn wrapping_mul(&self, other: &Self) -> Self {
        self.wrapping(other, u64::wrapping_mul, |a, b| a * b)
    }

    /// The negation, wrapped to the width.
    pub fn wrapping_neg(&self) -> Self {
        Self::zero(self.width()).wrapping_sub(self)
    }

    /// The magnitude of the signed reading. It is exact when read as unsigned.
    pub fn abs(&self) -> Self {
        if self.is_negative() { self.wrapping_neg() } else { self.clone() }
    }

    /// Raises to the unsigned reading of `exponent`, which may have any width, wrapping to the width.
    pub fn wrapping_pow(&self, exponent: &Self) -> Self {
        let exponent = exponent.to_biguint();
        (0..exponent.bits()).rfold(Self::from_u64(self.width(), 1), |power, bit| {
            let square = power.wrapping_mul(&power);
            if exponent.bit(bit) { square.wrapping_mul(self) } else { square }
        })
    }

    /// Bitwise and.
    pub fn and(&self, other: &Self) -> Self {
        self.wrapping(other, |a, b| a & b, |a, b| a & b)
    }

    /// Bitwise or.
    pub fn or(&self, other: &Self) -> Self {
        self.wrapping(other, |a, b| a | b, |a, b| a | b)
    }

    /// Bitwise exclusive or.
    pub fn xor(&self, other: &Self) -> Self {
        self.wrapping(other, |a, b| a ^ b, |a, b| a ^ b)
    }

    /// Every bit flipped.
    pub fn not(&self) -> Self {
        self.xor(&Self::all_ones(self.width()))
    }

    fn shift_amount(&self) -> u32 {
        self.to_u64().and_then(|amount| amount.try_into().ok()).unwrap_or(u32::MAX)
    }

    /// Shifts left by the unsigned reading of `amount`. Shifting by the width or more gives zero.
    pub fn shl(&self, amount: &Self) -> Self {
        self.shl_by(amount.shift_amount())
    }

    /// Shifts right, filling with zeros. Shifting by the width or more gives zero.
    pub fn lshr(&self, amount: &Self) -> Self {
        self.lshr_by(amount.shift_amount())
    }

    /// Shifts right, filling with the sign. Shifting by the width or more leaves only the sign.
    pub fn ashr(&self, amount: &Self) -> Self {
        self.ashr_by(amount.shift_amount())
    }

    /// [`shl`](Self::shl) by a plain number.
    pub fn shl_by(&self, amount: u32) -> Self {
        match self.bits() {
            Bits::Inline(word) => Self::from_u64(self.width(), word.unbounded_shl(amount)),
            Bits::Wide(value) => Self::from_biguint(self.width(), &**value << amount.min(self.width())),
        }
    }

    /// [`lshr`](Self::lshr) by a plain number.
    pub fn lshr_by(&self, amount: u32) -> Self {
        match self.bits() {
            Bits::Inline(word) => Self::from_u64(self.width(), word.unbounded_shr(amount)),
            Bits::Wide(value) => Self::from_biguint(self.width(), &**value >> amount),
        }
    }

    /// [`ashr`](Self::ashr) by a plain number.
    pub fn ashr_by(&self, amount: u32) -> Self {
        if self.is_negative() { self.not().lshr_by(amount).not() } else { self.lshr_by(amount) }
    }

    /// The wrapped sum, and whether the signed sum overflowed.
    pub fn signed_overflowing_add(&self, other: &Self) -> (Self, bool) {
        let sum = self.wrapping_add(other);
        let overflow = self.is_negative() == other.is_negative() && sum.is_negative() != self.is_negative();
        (sum, overflow)
    }

    /// The wrapped sum, and the carry.
    pub fn unsigned_overflowing_add(&self, other: &Self) -> (Self, bool) {
        let sum = self.wrapping_add(other);
        let carry = sum.unsigned_cmp(self).is_lt();
        (sum, carry)
    }

    /// The wrapped difference, and whether the signed difference overflowed.
    pub fn signed_overflowing_sub(&self, other: &Self) -> (Self, bool) {
        let difference = self.wrapping_sub(other);
        let overflow = self.is_negative() != other.is_negative() && difference.is_negative() != self.is_negative();
        (difference, overflow)
    }

    /// The wrapped difference, and the borrow.
    pub fn unsigned_overflowing_sub(&self, other: &Self) -> (Self, bool) {
        (self.wrapping_sub(other), self.unsigned_cmp(other).is_lt())
    }

    /// The wrapped product, and whether the signed product overflowed.
    pub fn signed_overflowing_mul(&self, other: &Self) -> (Self, bool) {
        let product = self.wrapping_mul(other);
        let overflow = self.signed_mul_high(other) != product.ashr_by(self.width());
        (product, overflow)
    }

    /// The wrapped product, and whether the unsigned product overflowed.
    pub fn unsigned_overflowing_mul(&self, other: &Self) -> (Self, bool) {
        (self.wrapping_mul(other), !self.unsigned_mul_high(other).is_zero())
    }

    /// The high half of the double-width signed product.
    pub fn signed_mul_high(&self, other: &Self) -> Self {
        // A negative factor reads 2^width too high as unsigned, which adds the other factor to the high half.
        let correct = |high: Self, a: &Self, b| if a.is_negative() { high.wrapping_sub(b) } else { high };
        correct(correct(self.unsigned_mul_high(other), self, other), other, self)
    }

    /// The high half of the double-width unsigned product.
    pub fn unsigned_mul_high(&self, other: &Self) -> Self {
        let width = self.width();
        self.wrapping(other, |a, b| ((u128::from(a) * u128::from(b)) >> width) as u64, |a, b| (a * b) >> width)
    }

    /// The unsigned quotient, rounded down; `None` for a zero divisor.
    pub fn unsigned_div(&self, divisor: &Self) -> Option<Self> {
        (!divisor.is_zero()).then(|| self.wrapping(divisor, |a, b| a / b, |a, b| a / b))
    }

    /// The unsigned remainder; `None` for a zero divisor.
    pub fn unsigned_rem(&self, divisor: &Self) -> Option<Self> {
        (!divisor.is_zero()).then(|| self.wrapping(divisor, |a, b| a % b, |a, b| a % b))
    }

    /// The unsigned quotient, rounded up; `None` for a zero divisor.
    pub fn unsigned_ceil_div(&self, divisor: &Self) -> Option<Self> {
        (!divisor.is_zero()).then(|| self.wrapping(divisor, u64::div_ceil, num_integer::Integer::div_ceil))
    }

    /// The signed quotient, rounded toward zero; `None` for a zero divisor or on overflow.
    pub fn signed_div(&self, divisor: &Self) -> Option<Self> {
        self.signed_quotient(divisor, Self::unsigned_div, Self::unsigned_div)
    }

    /// The signed quotient, rounded up; `None` for a zero divisor or on overflow.
    pub fn signed_ceil_div(&self, divisor: &Self) -> Option<Self> {
        self.signed_quotient(divisor, Self::unsigned_ceil_div, Self::unsigned_div)
    }

    /// The signed quotient, rounded down; `None` for a zero divisor or on overflow.
    pub fn signed_floor_div(&self, divisor: &Self) -> Option<Self> {
        self.signed_quotient(divisor, Self::unsigned_div, Self::unsigned_ceil_div)
    }

    /// The remainder, with the sign of `self`; `None` for a zero divisor. It cannot overflow: `MIN % -1` is zero.
    pub fn signed_rem(&self, divisor: &Self) -> Option<Self> {
        let magnitude = self.abs().unsigned_rem(&divisor.abs())?;
        Some(if self.is_negative() { magnitude.wrapping_neg() } else { magnitude })
    }

    /// Divides the magnitudes by the rule for the sign that the quotient has.
    fn signed_quotient(
        &self,
        divisor: &Self,
        positive: fn(&Self, &Self) -> Option<Self>,
        negative: fn(&Self, &Self) -> Option<Self>,
    ) -> Option<Self> {
        if self.is_negative() == divisor.is_negative() {
            positive(&self.abs(), &divisor.abs()).filter(|quotient| !quotient.is_negative())
        } else {
            negative(&self.abs(), &divisor.abs()).map(|quotient| quotient.wrapping_neg())
        }
    }
}
