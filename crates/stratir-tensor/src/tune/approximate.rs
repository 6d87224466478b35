//! `exp`, `log`, `tanh` and `erf` on vectors of `f32`, within four units in the last place.
//!
//! A call of the C library for each lane would cost more than all the rest of a softmax or an activation. The
//! coefficients, highest power first, are minimax fits on the range that each function names.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI, LN_2, LOG2_E};

use stratir::prelude::*;
use stratir_dialects::arith::CmpFPredicate::{self, Oeq, Ogt, Olt, Uge, Ult};
use stratir_dialects::arith::{
    AddF, AddI, Bitcast, CmpF, Constant, DivF, MulF, SIToFP, Select, ShLI, ShRSI, SubF, SubI,
};
use stratir_dialects::math::{self, AbsF, CopySign};
use stratir_dialects::vector::Fma;

/// The start of ln 2, so short that its product with any exponent is exact.
const LN_2_HEAD: f64 = 0.693359375;
/// Adding this rounds to an integer, which then stands in the low bits.
const ROUNDER: f32 = 12582912.0;

/// The value of the scalar `op` for each lane of `x`, if it is one of the four.
pub(super) fn of(b: &mut Builder, op: Op, x: Value) -> Option<Value> {
    let function = match () {
        () if x.ty(b).scalar(b) != Type::F32 => return None,
        () if op.is::<math::Exp>(b) => Floats::exp,
        () if op.is::<math::Log>(b) => Floats::log,
        () if op.is::<math::Tanh>(b) => Floats::tanh,
        () if op.is::<math::Erf>(b) => Floats::erf,
        () => return None,
    };
    let (floats, integers) = (x.ty(b), x.ty(b).with_scalar(b, Type::I32));
    Some(function(&Floats { floats, integers }, b, x))
}

struct Floats {
    floats: Type,
    integers: Type,
}

impl Floats {
    fn float(&self, b: &mut Builder, value: f64) -> Value {
        Constant::float(b, self.floats, value)
    }

    fn integer(&self, b: &mut Builder, value: u32) -> Value {
        Constant::integer(b, self.integers, value.into())
    }

    /// `x * factor + addend`
    fn scaled(&self, b: &mut Builder, x: Value, factor: f64, addend: Value) -> Value {
        let factor = self.float(b, factor);
        Fma::build(b, x, factor, addend)
    }

    fn polynomial(&self, b: &mut Builder, x: Value, coefficients: &[f64]) -> Value {
        let highest = self.float(b, coefficients[0]);
        coefficients[1..].iter().fold(highest, |sum, &next| {
            let next = self.float(b, next);
            Fma::build(b, sum, x, next)
        })
    }

    /// `then` in the lanes where `x` compares so with `bound`.
    fn choose(
        &self,
        b: &mut Builder,
        (x, is, bound): (Value, CmpFPredicate, f64),
        then: Value,
        otherwise: Value,
    ) -> Value {
        let bound = self.float(b, bound);
        let holds = CmpF::build(b, is, x, bound);
        Select::build(b, holds, then, otherwise)
    }

    /// Keeps a NaN, at less cost than `arith.minimumf`.
    fn at_most(&self, b: &mut Builder, x: Value, bound: f64) -> Value {
        let limit = self.float(b, bound);
        self.choose(b, (x, Ogt, bound), limit, x)
    }

    /// 2ⁿ eʳ, with |r| ≤ ln 2 / 2.
    fn exp(&self, b: &mut Builder, given: Value) -> Value {
        // What is sure to be zero is not computed, since underflow is slow on many processors.
        let (vanishes, zero) = ((given, Olt, -104.0), self.float(b, 0.0));
        let x = self.at_most(b, given, 89.0);
        let x = self.choose(b, vanishes, zero, x);
        let rounder = self.float(b, ROUNDER.into());
        let raised = self.scaled(b, x, LOG2_E, rounder);
        let n = SubF::build(b, raised, rounder);
        let r = self.scaled(b, n, -LN_2_HEAD, x);
        let r = self.scaled(b, n, LN_2_HEAD - LN_2, r);
        let mut power = self.polynomial(b, r, &[0.001395032, 0.008368815, 0.04166621, 0.1666652, 0.5, 1.0, 1.0]);

        // In two halves, so that the results at both ends of the range come out right.
        let [rounder, one, bias, shift] = [ROUNDER.to_bits(), 1, 127, 23].map(|bits| self.integer(b, bits));
        let raised = Bitcast::build(b, self.integers, raised);
        let n = SubI::build(b, raised, rounder);
        let half = ShRSI::build(b, n, one);
        for exponent in [half, SubI::build(b, n, half)] {
            let biased = AddI::build(b, exponent, bias);
            let bits = ShLI::build(b, biased, shift);
            let factor = Bitcast::build(b, self.floats, bits);
            power = MulF::build(b, power, factor);
        }
        self.choose(b, vanishes, zero, power)
    }

    /// n ln 2 + ln(1 + m), with 1 + m between √½ and √2.
    fn log(&self, b: &mut Builder, x: Value) -> Value {
        let [zero, one, boost, lift] = [0.0, 1.0, 8388608.0, 23.0].map(|value| self.float(b, value));
        let (is_tiny, boosted) = ((x, Olt, f32::MIN_POSITIVE.into()), MulF::build(b, x, boost));
        let (normal, lift) = (self.choose(b, is_tiny, boosted, x), self.choose(b, is_tiny, lift, zero));
        let [least, shift] = [(FRAC_1_SQRT_2 as f32).to_bits(), 23].map(|bits| self.integer(b, bits));
        let bits = Bitcast::build(b, self.integers, normal);
        let above = SubI::build(b, bits, least);
        let n = ShRSI::build(b, above, shift);
        let exponent = ShLI::build(b, n, shift);
        let mantissa = SubI::build(b, bits, exponent);
        let mantissa = Bitcast::build(b, self.floats, mantissa);
        let (m, n) = (SubF::build(b, mantissa, one), SIToFP::build(b, self.floats, n));
        let (square, n) = (MulF::build(b, m, m), SubF::build(b, n, lift));
        let coefficients = [
            -0.0782415,
            0.13003907,
            -0.13207981,
            0.14163592,
            -0.16611278,
            0.20003012,
            -0.25001517,
            0.33333308,
            -0.49999988,
        ];
        let rest = self.polynomial(b, m, &coefficients);
        let sum = Fma::build(b, rest, square, m);
        let sum = self.scaled(b, n, LN_2 - LN_2_HEAD, sum);
        let sum = self.scaled(b, n, LN_2_HEAD, sum);
        let special = [(Uge, f64::INFINITY, f64::INFINITY), (Ult, 0.0, f64::NAN), (Oeq, 0.0, f64::NEG_INFINITY)];
        special.into_iter().fold(sum, |otherwise, (is, bound, value)| {
            let value = self.float(b, value);
            self.choose(b, (x, is, bound), value, otherwise)
        })
    }

    /// An odd polynomial below 0.625, and 1 - 2 / (e²ˣ + 1) from there.
    fn tanh(&self, b: &mut Builder, x: Value) -> Value {
        let (size, square, one) = (AbsF::build(b, x), MulF::build(b, x, x), self.float(b, 1.0));
        let ratio = self.polynomial(b, square, &[-0.0057216194, 0.02065521, -0.05374514, 0.13331515, -0.33333284, 1.0]);
        let (near, twice) = (MulF::build(b, size, ratio), AddF::build(b, size, size));
        let power = self.exp(b, twice);
        let sum = AddF::build(b, power, one);
        let inverse = DivF::build(b, one, sum);
        let far = self.scaled(b, inverse, -2.0, one);
        let value = self.choose(b, (size, Olt, 0.625), near, far);
        CopySign::build(b, value, x)
    }

    /// An odd polynomial below 1, and 1 - eᵖ⁽ˣ⁾ up to 4, where that rounds to 1.
    fn erf(&self, b: &mut Builder, x: Value) -> Value {
        const NEAR: [f64; 7] =
            [7.889115e-5, -0.000802084, 0.005189535, -0.026854444, 0.112836, -0.37612626, FRAC_2_SQRT_PI];
        const FAR: [f64; 7] =
            [0.00016668216, -0.0027606133, 0.021113522, -0.10164025, -0.639782, -1.1261325, -0.0005703643];
        let (size, square, one) = (AbsF::build(b, x), MulF::build(b, x, x), self.float(b, 1.0));
        let (ratio, bounded) = (self.polynomial(b, square, &NEAR), self.at_most(b, size, 4.0));
        let (near, exponent) = (MulF::build(b, size, ratio), self.polynomial(b, bounded, &FAR));
        let complement = self.exp(b, exponent);
        let far = SubF::build(b, one, complement);
        let value = self.choose(b, (size, Olt, 1.0), near, far);
        CopySign::build(b, value, x)
    }
}
