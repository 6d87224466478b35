//! Exponentials, logarithms, powers and the trigonometric functions.

use stratir_dialects::arith::{self, CmpFPredicate::*};

use super::algebraic::{abs, add, div, mul, sqrt};
use crate::complex::division::ComplexRange;
use crate::complex::formula::Term;

pub fn angle<'f, 'a>(z: Term<'f, 'a>) -> Term<'f, 'a> {
    let (re, im) = z.parts();
    im.atan2(re)
}

pub fn exp<'f, 'a>(z: Term<'f, 'a>) -> Term<'f, 'a> {
    let (f, (re, im)) = (z.formula, z.parts());
    let [zero, half, infinity] = [0.0, 0.5, f64::INFINITY].map(|value| f.constant(value));
    let (size, root) = (re.exp(), (re * half).exp());
    let (cos, sin) = (im.cos(), im.sin());
    let (overflows, is_real) = (size.is(Oeq, infinity), f.strictly(|| im.is(Oeq, zero)));
    // A part may be finite although the modulus is not.
    let scale = |unit| {
        let direct = size * unit;
        overflows.select(root * unit * root, direct)
    };
    scale(cos).with_im(is_real.select(zero, scale(sin)))
}

pub fn expm1<'f, 'a>(z: Term<'f, 'a>) -> Term<'f, 'a> {
    let (f, (re, im)) = (z.formula, z.parts());
    let [zero, one] = [0.0, 1.0].map(|value| f.constant(value));
    let growth = re.expm1();
    let (size, sin, dip) = (growth + one, im.sin(), cos_minus_one(im));
    let x = growth * (dip + one) + dip;
    x.with_im(im.is(Oeq, zero).select(zero, size * sin))
}

/// Up to π/4, where subtracting would cancel, a polynomial in x² takes over.
fn cos_minus_one<'f, 'a>(x: Term<'f, 'a>) -> Term<'f, 'a> {
    const LEADING: f64 = 4.737_750_796_424_621e-14;
    const COEFFICIENTS: [f64; 6] = [
        -1.147_028_484_342_536e-11,
        2.087_675_428_708_152e-9,
        -2.755_731_921_499_979e-7,
        2.480_158_730_157_055e-5,
        -1.388_888_888_888_887_2e-3,
        4.166_666_666_666_666_4e-2,
    ];
    let f = x.formula;
    let [minus_half, minus_one] = [-0.5, -1.0].map(|value| f.constant(value));
    let far = x.cos() + minus_one;
    let square = x * x;
    let fourth = square * square;
    let tail = COEFFICIENTS.iter().fold(f.constant(LEADING), |sum, &next| sum.fma(square, f.constant(next)));
    let (tail, head) = (fourth * tail, minus_half * square);
    let near = f.strictly(|| tail + head);
    square.is(Oge, f.constant(0.61685)).select(far, near)
}

pub fn log<'f, 'a>(z: Term<'f, 'a>) -> Term<'f, 'a> {
    abs(z).log().with_im(angle(z))
}

pub fn log1p<'f, 'a>(z: Term<'f, 'a>) -> Term<'f, 'a> {
    let (f, (re, im)) = (z.formula, z.parts());
    let [half, one] = [0.5, 1.0].map(|value| f.constant(value));
    let shifted = re + one;
    let (width, height) = (shifted.abs(), im.abs());
    let (max, min) = (width.max(height), width.min(height));
    let excess = shifted.is(Ogt, height).select(re, max - one);
    let (ratio, log_of_max) = (f.unbounded(|| min / max), excess.log1p());
    let x = f.unbounded(|| {
        let x = half * (ratio * ratio).log1p() + log_of_max;
        x.is_nan().select(min, x)
    });
    x.with_im(im.atan2(shifted))
}

pub fn pow<'f, 'a>(base: Term<'f, 'a>, exponent: Term<'f, 'a>) -> Term<'f, 'a> {
    let (f, (c, d), (a, b)) = (base.formula, exponent.parts(), base.parts());
    let radius = abs(base);
    let (stretch, minus_d, angle) = (radius.pow(c), -d, b.atan2(a));
    let size = stretch * (minus_d * angle).exp();
    let log = radius.log();
    let turn = c * angle + d * log;
    let (cos, sin) = (turn.cos(), turn.sin());

    let [infinity, zero, one] = [f64::INFINITY, 0.0, 1.0].map(|value| f.constant(value));
    let [complex_one, complex_zero, complex_infinity] = [one, zero, infinity].map(|re| re.with_im(zero));
    let [base_is_zero, d_is_zero, c_is_zero, b_is_zero] = [radius, d, c, b].map(|x| x.is(Oeq, zero));
    let c_is_not_negative = zero.is(Ole, c);
    let (x, y) = (size * cos, size * sin);
    let (of_zero, usual) = (c_is_zero.select(complex_one, complex_zero), x.with_im(y));
    let result = (base_is_zero & d_is_zero & c_is_not_negative).select(of_zero, usual);
    let result = (c_is_zero & d_is_zero).select(complex_one, result);
    let result = (a.is(Oeq, one) & b_is_zero).select(complex_one, result);
    let base_is_infinite = a.is(Oeq, infinity) & b_is_zero;
    let result = (base_is_infinite & (d_is_zero & c.is(Ogt, zero))).select(complex_infinity, result);
    (base_is_infinite & (d_is_zero & c.is(Olt, zero))).select(complex_zero, result)
}

pub fn powi<'f, 'a>(base: Term<'f, 'a>, exponent: Term<'f, 'a>) -> Term<'f, 'a> {
    let f = base.formula;
    let exponent = f.build(|builder, ty| arith::SIToFP::build(builder, ty, exponent.value));
    pow(base, exponent.with_im(f.constant(0.0)))
}

/// `e^im / 2`, `e^-im / 2`, `sin(re)` and `cos(re)`.
fn waves<'f, 'a>(z: Term<'f, 'a>) -> [Term<'f, 'a>; 4] {
    let (re, im) = z.parts();
    let (half, exp) = (z.formula.constant(0.5), im.exp());
    [half * exp, half / exp, re.sin(), re.cos()]
}

pub fn cos<'f, 'a>(z: Term<'f, 'a>) -> Term<'f, 'a> {
    let [rising, falling, sin, cos] = waves(z);
    ((falling + rising) * cos).with_im((falling - rising) * sin)
}

pub fn sin<'f, 'a>(z: Term<'f, 'a>) -> Term<'f, 'a> {
    let [rising, falling, sin, cos] = waves(z);
    ((rising + falling) * sin).with_im((rising - falling) * cos)
}

/// `tan z = -i tanh(iz)`.
pub fn tan<'f, 'a>(z: Term<'f, 'a>) -> Term<'f, 'a> {
    let ((re, im), minus_one) = (z.parts(), z.formula.constant(-1.0));
    let (x, y) = tanh_of_parts(im * minus_one, re, minus_one);
    y.with_im(x * minus_one)
}

pub fn tanh<'f, 'a>(z: Term<'f, 'a>) -> Term<'f, 'a> {
    let (x, y) = tanh_of_parts(z.re(), z.im(), z.formula.constant(-1.0));
    x.with_im(y)
}

/// `(sinh 2a + i sin 2b) / (cosh 2a + cos 2b)`, doubled above and below, and by `expm1` so that nothing cancels.
fn tanh_of_parts<'f, 'a>(a: Term<'f, 'a>, b: Term<'f, 'a>, minus_one: Term<'f, 'a>) -> (Term<'f, 'a>, Term<'f, 'a>) {
    let f = a.formula;
    let [infinity, four] = [f64::INFINITY, 4.0].map(|value| f.constant(value));
    let twice = a + a;
    let [rising, falling] = [twice, minus_one * twice].map(Term::expm1);
    let (sinh, cos) = (rising - falling, b.cos());
    let wave = cos * cos * four;
    let sin = four * (cos * b.sin());
    let growth = rising + falling;
    let divisor = growth + wave;
    let x = growth.is(Oeq, infinity).select(minus_one.copysign(a), sinh / divisor);
    let y = sin / divisor;
    if f.assumes_finite() {
        return (x, y);
    }
    let width = a.abs();
    let [zero, nan] = [0.0, f64::NAN].map(|value| f.constant(value));
    let (is_far, is_real) = (width.is(Oeq, infinity), b.is(Oeq, zero));
    let is_near = is_far ^ f.build(|builder, _| arith::Constant::bool(builder, true));
    let has_no_angle = sin.is_nan();
    let (x_is_nan, y_is_zero) = (has_no_angle & is_near, is_real | (is_far & has_no_angle));
    (x_is_nan.select(nan, x), y_is_zero.select(zero, y))
}

pub fn atan2<'f, 'a>(y: Term<'f, 'a>, x: Term<'f, 'a>, range: ComplexRange) -> Term<'f, 'a> {
    let f = y.formula;
    let radius = sqrt(add(mul(x, x), mul(y, y)));
    let zero = f.constant(0.0);
    let point = add(x, mul(zero.with_im(f.constant(1.0)), y));
    let log = log(div(point, radius, range));
    mul(zero.with_im(f.constant(-1.0)), log)
}
