//! Floats. An f16 or a bf16 is kept as its bits, and widened for each operation.
//!
//! An f32 has more than twice their precision, so rounding a sum, product, quotient or root first to f32 and then to
//! 16 bits gives what rounding once would. Where that argument fails, the first rounding is to odd.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32, F64, I128};
use cranelift_codegen::ir::{self as clif, InstBuilder};
use smallvec::SmallVec;
use stratir_llvm::dialect::{FCmpPredicate, Intrinsic, Opcode, RoundingMode};

use super::emit::{Emitter, Lane, Lanes, Rule};
use super::integer::Sign::{self, Signed, Unsigned};
use super::shape::{Scalar, Shape};

macro_rules! instruction {
    ($name:ident $($index:literal)*) => {
        |e, x, _| e.compute(x, |e, x| e.ins().$name($(x[$index].value),*))
    };
}

macro_rules! libm {
    ($name:literal) => {
        |e, x, _| e.libm([concat!($name, "f"), $name], x)
    };
}

/// The rule of an elementwise op on floats.
pub(super) fn rule(opcode: Opcode) -> Option<Rule> {
    Some(match opcode {
        Opcode::FAdd => instruction!(fadd 0 1),
        Opcode::FSub => instruction!(fsub 0 1),
        Opcode::FMul => instruction!(fmul 0 1),
        Opcode::FDiv => instruction!(fdiv 0 1),
        Opcode::FRem => libm!("fmod"),
        Opcode::FNeg => |e, x, _| e.negate(x[0]),
        Opcode::FPExt | Opcode::FPTrunc => |e, x, to| e.convert(x[0], to),
        Opcode::SIToFP => |e, x, to| e.integer_to_float(Signed, x[0], to),
        Opcode::UIToFP => |e, x, to| e.integer_to_float(Unsigned, x[0], to),
        Opcode::FPToSI => |e, x, to| e.float_to_integer(Signed, x[0], to),
        Opcode::FPToUI => |e, x, to| e.float_to_integer(Unsigned, x[0], to),
        Opcode::Intrinsic(intrinsic) => intrinsic_rule(intrinsic)?,
        _ => return None,
    })
}

fn intrinsic_rule(intrinsic: Intrinsic) -> Option<Rule> {
    Some(match intrinsic {
        Intrinsic::Sqrt => instruction!(sqrt 0),
        Intrinsic::FCeil => instruction!(ceil 0),
        Intrinsic::FFloor => instruction!(floor 0),
        Intrinsic::FTrunc => instruction!(trunc 0),
        Intrinsic::RoundEven | Intrinsic::Rint | Intrinsic::Nearbyint => instruction!(nearest 0),
        Intrinsic::Minimum => instruction!(fmin 0 1),
        Intrinsic::Maximum => instruction!(fmax 0 1),
        Intrinsic::MinNum => |e, x, _| e.ignoring_nan(x, |e, x, y| e.ins().fmin(x, y)),
        Intrinsic::MaxNum => |e, x, _| e.ignoring_nan(x, |e, x, y| e.ins().fmax(x, y)),
        Intrinsic::FAbs => |e, x, _| e.absolute(x[0]),
        Intrinsic::CopySign => |e, x, _| e.copy_sign(x[0], x[1]),
        Intrinsic::Fma => |e, x, _| e.fused(x),
        Intrinsic::FMulAdd => |e, x, _| e.multiply_add(x),
        Intrinsic::PowI => |e, x, _| {
            let exponent = e.c_exponent(x[1]);
            e.libm(["__powisf2", "__powidf2"], &[x[0], exponent])
        },
        Intrinsic::LoadExp => |e, x, _| {
            let exponent = e.c_exponent(x[1]);
            e.libm(["ldexpf", "ldexp"], &[x[0], exponent])
        },
        Intrinsic::ConstrainedFPExt => |e, x, to| e.convert(x[0], to),
        Intrinsic::Lround | Intrinsic::Llround => |e, x, to| {
            let whole = e.libm(["roundf", "round"], x);
            e.float_to_integer(Signed, whole, to)
        },
        Intrinsic::Lrint | Intrinsic::Llrint => |e, x, to| {
            let whole = e.compute(x, |e, x| e.ins().nearest(x[0].value));
            e.float_to_integer(Signed, whole, to)
        },
        Intrinsic::Sin => libm!("sin"),
        Intrinsic::Cos => libm!("cos"),
        Intrinsic::Tan => libm!("tan"),
        Intrinsic::ASin => libm!("asin"),
        Intrinsic::ACos => libm!("acos"),
        Intrinsic::ATan => libm!("atan"),
        Intrinsic::ATan2 => libm!("atan2"),
        Intrinsic::Sinh => libm!("sinh"),
        Intrinsic::Cosh => libm!("cosh"),
        Intrinsic::Tanh => libm!("tanh"),
        Intrinsic::Exp => libm!("exp"),
        Intrinsic::Exp2 => libm!("exp2"),
        Intrinsic::Exp10 => libm!("exp10"),
        Intrinsic::Log => libm!("log"),
        Intrinsic::Log2 => libm!("log2"),
        Intrinsic::Log10 => libm!("log10"),
        Intrinsic::Pow => libm!("pow"),
        Intrinsic::Round => libm!("round"),
        _ => return None,
    })
}

/// Of the f32 and the f64 version of a library function, the one for `x`.
fn version(names: [&'static str; 2], x: Lane) -> &'static str {
    names[usize::from(x.scalar == Scalar::F64)]
}

impl Emitter<'_> {
    fn widen(&mut self, x: Lane) -> Lane {
        match x.scalar {
            Scalar::F16 => self.library("__extendhfsf2", &[x], Scalar::F32),
            Scalar::BF16 => {
                let bits = self.bits(x);
                let bits = self.resize(bits, Scalar::INT);
                let bits = self.shift_left_by(bits, 16);
                self.reinterpret(bits, Scalar::F32)
            }
            _ => x,
        }
    }

    fn convert(&mut self, x: Lane, to: Scalar) -> Lane {
        if x.scalar == to {
            return x;
        }
        let x = self.widen(x);
        match (x.scalar, to) {
            (_, Scalar::F16) => self.library(version(["__truncsfhf2", "__truncdfhf2"], x), &[x], to),
            (_, Scalar::BF16) => self.library(version(["__truncsfbf2", "__truncdfbf2"], x), &[x], to),
            (Scalar::F32, Scalar::F64) => to.of(self.ins().fpromote(F64, x.value)),
            (Scalar::F64, Scalar::F32) => to.of(self.ins().fdemote(F32, x.value)),
            _ => x,
        }
    }

    /// Rounds to nearest, and then steps to the other neighbour if `mode` asks for that one.
    pub fn narrow(&mut self, x: Lane, to: Scalar, mode: RoundingMode) -> Lane {
        let nearest = self.convert(x, to);
        let size = |e: &mut Self, x| {
            let wide = e.convert(x, Scalar::F64);
            e.absolute(wide)
        };
        let (exact, rounded) = (size(self, x), size(self, nearest));
        let overshot = self.compare_floats(FCmpPredicate::Ogt, rounded, exact);
        let (bits, overshot) = (self.bits(nearest), self.resize(overshot, to.as_integer()));
        let (inner, one) = (self.sub(bits, overshot), self.constant(bits.scalar, 1));
        let outer = self.add(inner, one);
        let [inner, outer] = [inner, outer].map(|bits| self.reinterpret(bits, to));

        let zero = self.constant(x.scalar, 0);
        let (outwards, otherwise) = match mode {
            RoundingMode::TowardZero => return inner,
            RoundingMode::Upward => (self.compare_floats(FCmpPredicate::Ogt, x, zero), inner),
            RoundingMode::Downward => (self.compare_floats(FCmpPredicate::Olt, x, zero), inner),
            RoundingMode::NearestTiesToAway => {
                let (low, high) = (size(self, inner).value, size(self, outer).value);
                let distances = [self.ins().fsub(exact.value, low), self.ins().fsub(high, exact.value)];
                let [below, above] = distances.map(|distance| Scalar::F64.of(distance));
                (self.compare_floats(FCmpPredicate::Oeq, below, above), nearest)
            }
            _ => return nearest,
        };
        let inexact = self.compare_floats(FCmpPredicate::One, rounded, exact);
        let outwards = self.and(outwards, inexact);
        self.select(outwards, outer, otherwise)
    }

    /// Does `operation` in a format that the processor has.
    fn compute(&mut self, operands: &[Lane], operation: impl FnOnce(&mut Self, &[Lane]) -> clif::Value) -> Lane {
        let wide: SmallVec<[_; 3]> = operands.iter().map(|&x| self.widen(x)).collect();
        let result = wide[0].scalar.of(operation(self, &wide));
        self.convert(result, operands[0].scalar)
    }

    fn libm(&mut self, names: [&'static str; 2], operands: &[Lane]) -> Lane {
        self.compute(operands, |e, x| e.library(version(names, x[0]), x, x[0].scalar).value)
    }

    /// The `int` that the library takes. The last bit is kept, since it decides the sign of a power.
    fn c_exponent(&mut self, mut exponent: Lane) -> Lane {
        if exponent.scalar.width() > 32 {
            let [least, most, one] = [-1 << 30, 1 << 30, 1i128].map(|it| self.constant(exponent.scalar, it as u128));
            let parity = self.and(exponent, one);
            exponent = self.pick(IntCC::SignedGreaterThan, exponent, least);
            exponent = self.pick(IntCC::SignedLessThan, exponent, most);
            exponent = self.or(exponent, parity);
        }
        self.extend(Signed, exponent, Scalar::INT)
    }

    /// The library gives the exponent through `slot`.
    pub fn fraction_and_exponent(&mut self, x: Lane, to: Scalar, slot: clif::Value) -> (Lane, Lane) {
        let fraction = self.libm(["frexpf", "frexp"], &[x, Scalar::POINTER.of(slot)]);
        let exponent = self.load(&Shape::scalar(Scalar::INT), slot)[0];
        (fraction, self.extend(Signed, exponent, to))
    }

    pub fn sine_and_cosine(&mut self, x: Lane) -> (Lane, Lane) {
        (self.libm(["sinf", "sin"], &[x]), self.libm(["cosf", "cos"], &[x]))
    }

    /// Applies a bitwise operation to a 16-bit float and its sign bit, which keeps a NaN as it is.
    fn on_sign(&mut self, x: Lane, operation: fn(&mut Self, Lane, Lane) -> Lane) -> Lane {
        let sign = self.constant(x.scalar, x.scalar.sign_bit());
        operation(self, x, sign)
    }

    fn negate(&mut self, x: Lane) -> Lane {
        if x.scalar.is_half() { self.on_sign(x, Self::xor) } else { x.scalar.of(self.ins().fneg(x.value)) }
    }

    fn absolute(&mut self, x: Lane) -> Lane {
        if !x.scalar.is_half() {
            return x.scalar.of(self.ins().fabs(x.value));
        }
        let sign = self.on_sign(x, Self::and);
        self.xor(x, sign)
    }

    fn copy_sign(&mut self, x: Lane, sign: Lane) -> Lane {
        if !x.scalar.is_half() {
            return x.scalar.of(self.ins().fcopysign(x.value, sign.value));
        }
        let (magnitude, sign) = (self.absolute(x), self.on_sign(sign, Self::and));
        self.or(magnitude, sign)
    }

    /// Does `operation` with a NaN replaced by the other operand.
    fn ignoring_nan(&mut self, x: &[Lane], operation: fn(&mut Self, clif::Value, clif::Value) -> clif::Value) -> Lane {
        self.compute(x, |e, x| {
            let [x, y] = [(x[0].value, x[1].value), (x[1].value, x[0].value)].map(|(this, other)| {
                let is_nan = e.ins().fcmp(FloatCC::Unordered, this, this);
                e.ins().select(is_nan, other, this)
            });
            operation(e, x, y)
        })
    }

    /// Fuses where LLVM would, so that both back ends round alike.
    fn multiply_add(&mut self, x: &[Lane]) -> Lane {
        if self.isa.has_native_fma() && !x[0].scalar.is_half() {
            return self.fused(x);
        }
        let product = self.compute(&x[..2], |e, x| e.ins().fmul(x[0].value, x[1].value));
        self.compute(&[product, x[2]], |e, x| e.ins().fadd(x[0].value, x[1].value))
    }

    fn fused(&mut self, x: &[Lane]) -> Lane {
        let scalar = x[0].scalar;
        if !scalar.is_half() {
            return scalar.of(self.ins().fma(x[0].value, x[1].value, x[2].value));
        }
        let [a, b, c] = [0, 1, 2].map(|index| self.convert(x[index], Scalar::F64).value);
        let exact_product = self.ins().fmul(a, b);
        let sum = self.add_rounding_to_odd(exact_product, c);
        self.convert(sum, scalar)
    }

    fn add_rounding_to_odd(&mut self, x: clif::Value, y: clif::Value) -> Lane {
        // Knuth's two-sum gives the error exactly, or a NaN if the sum is not finite.
        let sum = self.ins().fadd(x, y);
        let y_kept = self.ins().fsub(sum, x);
        let x_kept = self.ins().fsub(sum, y_kept);
        let (x_lost, y_lost) = (self.ins().fsub(x, x_kept), self.ins().fsub(y, y_kept));
        let (error, sum) = (Scalar::F64.of(self.ins().fadd(x_lost, y_lost)), Scalar::F64.of(sum));
        let zero = self.constant(Scalar::F64, 0);
        let inexact = self.compare_floats(FCmpPredicate::One, error, zero);

        let (bits, error) = (self.bits(sum), self.bits(error));
        let signs = self.xor(bits, error);
        let overshot = self.shift_right_by(signs, 63);
        let truncated = self.sub(bits, overshot);
        let one = self.constant(bits.scalar, 1);
        let odd = self.or(truncated, one);
        let odd = self.reinterpret(odd, Scalar::F64);
        self.select(inexact, odd, sum)
    }

    /// Clears the bits that an f64 has no room for, and sets the last one kept if any of them was set.
    fn round_to_odd(&mut self, sign: Sign, x: Lane) -> Lane {
        let magnitude = if sign == Signed { self.magnitude(x) } else { x };
        let excess = self.shift_right_by(magnitude, f64::MANTISSA_DIGITS);
        let zeros = self.leading_zeros(excess);
        let [width, one] = [x.scalar.width().into(), 1].map(|bits| self.constant(x.scalar, bits));
        let count = self.sub(width, zeros);
        let unit = self.shift_left(one, count);
        let mask = self.sub(unit, one);
        let lost = self.and(x, mask);
        let carried = self.add(lost, mask);
        let (marked, kept) = (self.or(x, carried), self.not(mask));
        self.and(marked, kept)
    }

    /// An `f64` that rounds to any narrower format as `x` itself would.
    pub fn integer_to_odd_double(&mut self, sign: Sign, x: Lane) -> Lane {
        let x = if x.scalar.width() > f64::MANTISSA_DIGITS { self.round_to_odd(sign, x) } else { x };
        self.integer_to_float(sign, x, Scalar::F64)
    }

    pub fn integer_to_float(&mut self, sign: Sign, x: Lane, to: Scalar) -> Lane {
        if to.is_half() {
            let exact = self.integer_to_odd_double(sign, x);
            return self.convert(exact, to);
        }
        if x.scalar.register() == I128 {
            let names =
                if sign == Signed { ["__floattisf", "__floattidf"] } else { ["__floatuntisf", "__floatuntidf"] };
            let x = self.extend(sign, x, x.scalar.filled());
            return self.library(names[usize::from(to == Scalar::F64)], &[x], to);
        }
        let word = self.extend(sign, x, Scalar::WORD).value;
        to.of(match sign {
            Unsigned if x.scalar == Scalar::WORD => self.ins().fcvt_from_uint(to.register(), word),
            _ => self.ins().fcvt_from_sint(to.register(), word),
        })
    }

    /// Never traps: a number out of range is only poison in LLVM.
    fn float_to_integer(&mut self, sign: Sign, x: Lane, to: Scalar) -> Lane {
        let x = self.widen(x);
        let word = Scalar::WORD;
        let integer = match sign {
            Signed if to.register() == I128 => self.library(version(["__fixsfti", "__fixdfti"], x), &[x], to.filled()),
            _ if to.register() == I128 => self.library(version(["__fixunssfti", "__fixunsdfti"], x), &[x], to.filled()),
            Unsigned if to == word => word.of(self.ins().fcvt_to_uint_sat(word.register(), x.value)),
            _ => word.of(self.ins().fcvt_to_sint_sat(word.register(), x.value)),
        };
        self.resize(integer, to)
    }

    /// Uses only the conditions that every Cranelift target has.
    pub fn compare_floats(&mut self, predicate: FCmpPredicate, x: Lane, y: Lane) -> Lane {
        use FloatCC::*;
        let (conditions, negated): (&[FloatCC], _) = match predicate {
            FCmpPredicate::Oeq => (&[Equal], false),
            FCmpPredicate::Ogt => (&[GreaterThan], false),
            FCmpPredicate::Oge => (&[GreaterThanOrEqual], false),
            FCmpPredicate::Olt => (&[LessThan], false),
            FCmpPredicate::Ole => (&[LessThanOrEqual], false),
            FCmpPredicate::One => (&[LessThan, GreaterThan], false),
            FCmpPredicate::Ord => (&[Ordered], false),
            FCmpPredicate::Ueq => (&[LessThan, GreaterThan], true),
            FCmpPredicate::Ugt => (&[LessThanOrEqual], true),
            FCmpPredicate::Uge => (&[LessThan], true),
            FCmpPredicate::Ult => (&[GreaterThanOrEqual], true),
            FCmpPredicate::Ule => (&[GreaterThan], true),
            FCmpPredicate::Une => (&[NotEqual], false),
            FCmpPredicate::Uno => (&[Unordered], false),
            FCmpPredicate::False => (&[], false),
            FCmpPredicate::True => (&[], true),
        };
        let (x, y) = (self.widen(x).value, self.widen(y).value);
        let tests = conditions.iter().map(|&condition| Scalar::BOOL.of(self.ins().fcmp(condition, x, y))).collect();
        let holds = self.any(tests);
        if negated { self.not(holds) } else { holds }
    }

    fn any(&mut self, tests: Lanes) -> Lane {
        tests.into_iter().reduce(|x, y| self.or(x, y)).unwrap_or_else(|| self.constant(Scalar::BOOL, 0))
    }

    /// Whether `x` is in one of the classes whose bits are set in `classes`, as `llvm.is.fpclass` numbers them.
    pub fn is_in_class(&mut self, x: Lane, classes: i32) -> Lane {
        let (sign, normal) = (x.scalar.sign_bit(), 1 << x.scalar.fraction_bits());
        let infinity = sign - normal;
        let quiet = infinity + normal / 2;
        // Each class is a range of bit patterns for each sign: its bit if positive, its bit if negative, the range.
        let ranges = [
            (6, 5, 0..1),
            (7, 4, 1..normal),
            (8, 3, normal..infinity),
            (9, 2, infinity..infinity + 1),
            (0, 0, infinity + 1..quiet),
            (1, 1, quiet..sign),
        ];
        let (bits, mut tests) = (self.bits(x), Lanes::new());
        for (positive, negative, range) in ranges {
            for (_, sign) in [(positive, 0), (negative, sign)].into_iter().filter(|(bit, _)| classes >> bit & 1 == 1) {
                let start = self.constant(bits.scalar, sign + range.start);
                let distance = self.sub(bits, start);
                tests.push(self.compare_with(IntCC::UnsignedLessThan, distance, range.end - range.start));
            }
        }
        self.any(tests)
    }
}
