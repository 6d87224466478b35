//! Integers of any width up to 128 bits, each zero-extended in the next wider register.
//!
//! Where LLVM gives poison, these give some value of the right width.

use std::cmp::Ordering;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I64, I128};
use cranelift_codegen::ir::{self as clif, InstBuilder};
use stratir_llvm::dialect::{Intrinsic, Opcode};

use self::Sign::{Signed, Unsigned};
use super::emit::{Emitter, Lane, Rule};
use super::shape::Scalar;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sign {
    Signed,
    Unsigned,
}

/// An operation that can overflow.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Checked {
    Add,
    Sub,
    Mul,
}

/// The rule of an elementwise op on integers.
pub(super) fn rule(opcode: Opcode) -> Option<Rule> {
    Some(match opcode {
        Opcode::Add => |e, x, _| e.add(x[0], x[1]),
        Opcode::Sub => |e, x, _| e.sub(x[0], x[1]),
        Opcode::Mul => |e, x, _| e.mul(x[0], x[1]),
        Opcode::And => |e, x, _| e.and(x[0], x[1]),
        Opcode::Or => |e, x, _| e.or(x[0], x[1]),
        Opcode::Xor => |e, x, _| e.xor(x[0], x[1]),
        Opcode::Shl => |e, x, _| e.shift_left(x[0], x[1]),
        Opcode::LShr => |e, x, _| e.shift_right(Unsigned, x[0], x[1]),
        Opcode::AShr => |e, x, _| e.shift_right(Signed, x[0], x[1]),
        Opcode::Trunc | Opcode::ZExt | Opcode::PtrToInt | Opcode::IntToPtr | Opcode::AddrSpaceCast => {
            |e, x, to| e.resize(x[0], to)
        }
        Opcode::SExt => |e, x, to| e.extend(Signed, x[0], to),
        Opcode::Intrinsic(intrinsic) => intrinsic_rule(intrinsic)?,
        _ => return None,
    })
}

fn intrinsic_rule(intrinsic: Intrinsic) -> Option<Rule> {
    Some(match intrinsic {
        Intrinsic::UMin => |e, x, _| e.pick(IntCC::UnsignedLessThan, x[0], x[1]),
        Intrinsic::UMax => |e, x, _| e.pick(IntCC::UnsignedGreaterThan, x[0], x[1]),
        Intrinsic::SMin => |e, x, _| e.pick(IntCC::SignedLessThan, x[0], x[1]),
        Intrinsic::SMax => |e, x, _| e.pick(IntCC::SignedGreaterThan, x[0], x[1]),
        Intrinsic::UAddSat => |e, x, _| e.saturating(Unsigned, Checked::Add, x[0], x[1]),
        Intrinsic::SAddSat => |e, x, _| e.saturating(Signed, Checked::Add, x[0], x[1]),
        Intrinsic::USubSat => |e, x, _| e.saturating(Unsigned, Checked::Sub, x[0], x[1]),
        Intrinsic::SSubSat => |e, x, _| e.saturating(Signed, Checked::Sub, x[0], x[1]),
        Intrinsic::UShlSat => |e, x, _| e.saturating_shift(Unsigned, x[0], x[1]),
        Intrinsic::SShlSat => |e, x, _| e.saturating_shift(Signed, x[0], x[1]),
        Intrinsic::UCmp => |e, x, to| e.three_way(IntCC::UnsignedLessThan, x[0], x[1], to),
        Intrinsic::SCmp => |e, x, to| e.three_way(IntCC::SignedLessThan, x[0], x[1], to),
        Intrinsic::PtrMask => |e, x, to| {
            // A narrow mask leaves the high bits alone.
            let cleared = e.not(x[1]);
            let cleared = e.resize(cleared, to);
            let kept = e.not(cleared);
            e.and(x[0], kept)
        },
        Intrinsic::Fshl => |e, x, _| e.funnel_shift(x[0], x[1], x[2], true),
        Intrinsic::Fshr => |e, x, _| e.funnel_shift(x[0], x[1], x[2], false),
        Intrinsic::Abs => |e, x, _| e.magnitude(x[0]),
        Intrinsic::CtPop => |e, x, to| to.of(e.ins().popcnt(x[0].value)),
        Intrinsic::CountLeadingZeros => |e, x, _| e.leading_zeros(x[0]),
        Intrinsic::CountTrailingZeros => |e, x, to| {
            let stop = e.constant(to.filled(), !to.mask());
            let stopped = e.ins().bor(x[0].value, stop.value);
            to.of(e.ins().ctz(stopped))
        },
        Intrinsic::BitReverse => |e, x, to| {
            let reversed = to.of(e.ins().bitrev(x[0].value));
            e.shift_right_by(reversed, to.spare_bits())
        },
        Intrinsic::ByteSwap => |e, x, to| {
            let swapped = if to.register() == I8 { x[0].value } else { e.ins().bswap(x[0].value) };
            e.shift_right_by(to.of(swapped), to.spare_bits())
        },
        _ => return None,
    })
}

impl Emitter<'_> {
    /// Makes a lane of a register whose spare bits may be set.
    pub fn wrap(&mut self, value: clif::Value, scalar: Scalar) -> Lane {
        if scalar.spare_bits() == 0 {
            return scalar.of(value);
        }
        let mask = self.constant(scalar, u128::MAX);
        scalar.of(self.ins().band(value, mask.value))
    }

    /// The register, with the spare bits set as the sign would have them.
    pub fn filled(&mut self, sign: Sign, x: Lane) -> clif::Value {
        let spare = i64::from(x.scalar.spare_bits());
        if sign == Unsigned || spare == 0 {
            return x.value;
        }
        let spare = self.ins().iconst(I8, spare);
        let high = self.ins().ishl(x.value, spare);
        self.ins().sshr(high, spare)
    }

    /// Truncates, or extends with zeros.
    pub fn resize(&mut self, x: Lane, to: Scalar) -> Lane {
        self.extend(Unsigned, x, to)
    }

    /// Truncates, or extends as the sign says.
    pub fn extend(&mut self, sign: Sign, x: Lane, to: Scalar) -> Lane {
        if x.scalar == to {
            return x;
        }
        if let Some(bits) = self.known(x) {
            let bits = if sign == Signed { x.scalar.signed(bits.into()) as u128 } else { bits.into() };
            return self.constant(to, bits);
        }
        let value = self.filled(sign, x);
        let value = match x.scalar.register().bits().cmp(&to.register().bits()) {
            Ordering::Less if sign == Signed => self.ins().sextend(to.register(), value),
            Ordering::Less => self.ins().uextend(to.register(), value),
            Ordering::Equal => value,
            Ordering::Greater => self.ins().ireduce(to.register(), value),
        };
        if sign == Unsigned && x.scalar.width() < to.width() { to.of(value) } else { self.wrap(value, to) }
    }

    pub fn add(&mut self, x: Lane, y: Lane) -> Lane {
        let sum = self.ins().iadd(x.value, y.value);
        self.wrap(sum, x.scalar)
    }

    pub fn sub(&mut self, x: Lane, y: Lane) -> Lane {
        let difference = self.ins().isub(x.value, y.value);
        self.wrap(difference, x.scalar)
    }

    pub fn mul(&mut self, x: Lane, y: Lane) -> Lane {
        let product = self.ins().imul(x.value, y.value);
        self.wrap(product, x.scalar)
    }

    /// Multiplies by a constant, with a shift if that will do, since a shift folds into an address.
    pub fn scale(&mut self, x: Lane, factor: u64) -> Lane {
        if factor.is_power_of_two() {
            return self.shift_left_by(x, factor.ilog2());
        }
        let factor = self.constant(x.scalar, factor.into());
        self.mul(x, factor)
    }

    pub fn and(&mut self, x: Lane, y: Lane) -> Lane {
        x.scalar.of(self.ins().band(x.value, y.value))
    }

    pub fn or(&mut self, x: Lane, y: Lane) -> Lane {
        x.scalar.of(self.ins().bor(x.value, y.value))
    }

    pub fn xor(&mut self, x: Lane, y: Lane) -> Lane {
        x.scalar.of(self.ins().bxor(x.value, y.value))
    }

    pub fn not(&mut self, x: Lane) -> Lane {
        let ones = self.constant(x.scalar, u128::MAX);
        self.xor(x, ones)
    }

    fn shift_count(&mut self, count: Lane) -> clif::Value {
        if count.scalar.register() == I128 { self.ins().ireduce(I64, count.value) } else { count.value }
    }

    pub fn shift_left(&mut self, x: Lane, count: Lane) -> Lane {
        let count = self.shift_count(count);
        let shifted = self.ins().ishl(x.value, count);
        self.wrap(shifted, x.scalar)
    }

    pub fn shift_right(&mut self, sign: Sign, x: Lane, count: Lane) -> Lane {
        let (value, count) = (self.filled(sign, x), self.shift_count(count));
        if sign == Unsigned {
            return x.scalar.of(self.ins().ushr(value, count));
        }
        let shifted = self.ins().sshr(value, count);
        self.wrap(shifted, x.scalar)
    }

    pub fn shift_left_by(&mut self, x: Lane, count: u32) -> Lane {
        if count == 0 {
            return x;
        }
        let count = self.constant(Scalar::BYTE, count.into());
        self.shift_left(x, count)
    }

    pub fn shift_right_by(&mut self, x: Lane, count: u32) -> Lane {
        if count == 0 {
            return x;
        }
        let count = self.constant(Scalar::BYTE, count.into());
        self.shift_right(Unsigned, x, count)
    }

    pub fn compare(&mut self, condition: IntCC, x: Lane, y: Lane) -> Lane {
        let sign = if condition.unsigned() == condition { Unsigned } else { Signed };
        let (x, y) = (self.filled(sign, x), self.filled(sign, y));
        Scalar::BOOL.of(self.ins().icmp(condition, x, y))
    }

    pub fn compare_with(&mut self, condition: IntCC, x: Lane, bits: u128) -> Lane {
        let y = self.constant(x.scalar, bits);
        self.compare(condition, x, y)
    }

    /// `x` if it compares so with `y`, or else `y`.
    pub fn pick(&mut self, condition: IntCC, x: Lane, y: Lane) -> Lane {
        let holds = self.compare(condition, x, y);
        self.select(holds, x, y)
    }

    pub fn magnitude(&mut self, x: Lane) -> Lane {
        let zero = self.constant(x.scalar, 0);
        let negated = self.sub(zero, x);
        self.pick(IntCC::SignedGreaterThan, x, negated)
    }

    pub fn leading_zeros(&mut self, x: Lane) -> Lane {
        let count = self.ins().clz(x.value);
        let spare = self.constant(x.scalar.filled(), x.scalar.spare_bits().into());
        x.scalar.of(self.ins().isub(count, spare.value))
    }

    /// The divisor, or one in place of zero.
    pub fn nonzero(&mut self, divisor: Lane) -> Lane {
        if self.known(divisor).is_some_and(|bits| bits != 0) {
            return divisor;
        }
        let (is_zero, one) = (self.compare_with(IntCC::Equal, divisor, 0), self.constant(divisor.scalar, 1));
        self.select(is_zero, one, divisor)
    }

    /// Traps on a divisor of zero, but wraps where the quotient is too large.
    pub fn divide(&mut self, sign: Sign, x: Lane, y: Lane, remainder: bool) -> Lane {
        let scalar = x.scalar;
        if sign == Signed && !remainder && self.known(y).is_none_or(|bits| u128::from(bits) == scalar.mask()) {
            // Cranelift's `sdiv` traps on overflow, and reports a zero as an illegal instruction and not as a division.
            let (dividend, divisor, zero) = (self.magnitude(x), self.magnitude(y), self.constant(scalar, 0));
            let quotient = self.divide(Unsigned, dividend, divisor, false);
            let signs = self.xor(x, y);
            let (is_negative, negated) = (self.compare(IntCC::SignedLessThan, signs, zero), self.sub(zero, quotient));
            return self.select(is_negative, negated, quotient);
        }
        let (x, y) = (self.filled(sign, x), self.filled(sign, y));
        let result = match (sign, remainder) {
            _ if scalar.register() == I128 => {
                let names = if sign == Signed { ["__divti3", "__modti3"] } else { ["__udivti3", "__umodti3"] };
                let full = scalar.filled();
                self.library(names[usize::from(remainder)], &[full.of(x), full.of(y)], full).value
            }
            (Signed, false) => self.ins().sdiv(x, y),
            (Signed, true) => self.ins().srem(x, y),
            (Unsigned, false) => self.ins().udiv(x, y),
            (Unsigned, true) => self.ins().urem(x, y),
        };
        self.wrap(result, scalar)
    }

    /// The wrapped result, and whether it overflowed.
    pub fn checked(&mut self, sign: Sign, operation: Checked, x: Lane, y: Lane) -> (Lane, Lane) {
        // At the top of its register, a narrow integer overflows exactly when the register does.
        let (scalar, full, spare) = (x.scalar, x.scalar.filled(), x.scalar.spare_bits());
        let x = self.shift_left_by(full.of(x.value), spare).value;
        let y = match operation {
            Checked::Mul => self.filled(sign, y),
            _ => self.shift_left_by(full.of(y.value), spare).value,
        };
        let (result, overflowed) = match (sign, operation) {
            (Signed, Checked::Add) => self.ins().sadd_overflow(x, y),
            (Unsigned, Checked::Add) => self.ins().uadd_overflow(x, y),
            (Signed, Checked::Sub) => self.ins().ssub_overflow(x, y),
            (Unsigned, Checked::Sub) => self.ins().usub_overflow(x, y),
            _ if scalar.register() == I128 => self.checked_wide_product(sign, full.of(x), full.of(y)),
            (Signed, Checked::Mul) => self.ins().smul_overflow(x, y),
            (Unsigned, Checked::Mul) => self.ins().umul_overflow(x, y),
        };
        (self.shift_right_by(scalar.of(result), spare), Scalar::BOOL.of(overflowed))
    }

    /// A product is exact if dividing it by one factor gives the other, and the signs agree.
    fn checked_wide_product(&mut self, sign: Sign, x: Lane, y: Lane) -> (clif::Value, clif::Value) {
        let product = self.mul(x, y);
        let divisor = self.nonzero(x);
        let quotient = self.divide(sign, product, divisor, false);
        let mut wrong = self.compare(IntCC::NotEqual, quotient, y);
        if sign == Signed {
            let all = [y, product].into_iter().fold(x, |all, next| self.and(all, next));
            let all_negative = self.compare_with(IntCC::SignedLessThan, all, 0);
            wrong = self.or(wrong, all_negative);
        }
        let divisible = self.compare_with(IntCC::NotEqual, x, 0);
        (product.value, self.and(divisible, wrong).value)
    }

    /// The end of the range that lies on the side of `x`.
    fn limit(&mut self, sign: Sign, x: Lane) -> Lane {
        if sign == Unsigned {
            return self.constant(x.scalar, u128::MAX);
        }
        let [least, most] = [x.scalar.sign_bit(), x.scalar.sign_bit() - 1].map(|bits| self.constant(x.scalar, bits));
        let negative = self.compare_with(IntCC::SignedLessThan, x, 0);
        self.select(negative, least, most)
    }

    pub fn saturating(&mut self, sign: Sign, operation: Checked, x: Lane, y: Lane) -> Lane {
        let (result, overflowed) = self.checked(sign, operation, x, y);
        let floors = (sign, operation) == (Unsigned, Checked::Sub);
        let limit = if floors { self.constant(x.scalar, 0) } else { self.limit(sign, x) };
        self.select(overflowed, limit, result)
    }

    fn saturating_shift(&mut self, sign: Sign, x: Lane, count: Lane) -> Lane {
        let shifted = self.shift_left(x, count);
        let back = self.shift_right(sign, shifted, count);
        let (fits, limit) = (self.compare(IntCC::Equal, back, x), self.limit(sign, x));
        self.select(fits, shifted, limit)
    }

    fn three_way(&mut self, less: IntCC, x: Lane, y: Lane, to: Scalar) -> Lane {
        let [above, below] = [(y, x), (x, y)].map(|(x, y)| {
            let holds = self.compare(less, x, y);
            self.resize(holds, to)
        });
        self.sub(above, below)
    }

    fn funnel_shift(&mut self, high: Lane, low: Lane, count: Lane, left: bool) -> Lane {
        let width = count.scalar.width();
        let last = self.constant(count.scalar, (width - 1).into());
        let count = if width.is_power_of_two() {
            self.and(count, last)
        } else {
            let width = self.constant(count.scalar, width.into());
            self.divide(Unsigned, count, width, true)
        };
        // The other half moves in two steps, so that no step is by the whole width.
        let rest = self.sub(last, count);
        let (high, up, low, down) = match left {
            true => (high, count, self.shift_right_by(low, 1), rest),
            false => (self.shift_left_by(high, 1), rest, low, count),
        };
        let (high, low) = (self.shift_left(high, up), self.shift_right(Unsigned, low, down));
        self.or(high, low)
    }
}
