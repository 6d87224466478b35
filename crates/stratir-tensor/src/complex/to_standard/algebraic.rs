//! Arithmetic, comparisons and roots.

use stratir_dialects::arith::CmpFPredicate::*;

use crate::complex::division::{ComplexRange, divide};
use crate::complex::formula::Term;

pub fn add<'f, 'a>(x: Term<'f, 'a>, y: Term<'f, 'a>) -> Term<'f, 'a> {
    (x.re() + y.re()).with_im(x.im() + y.im())
}

pub fn mul<'f, 'a>(x: Term<'f, 'a>, y: Term<'f, 'a>) -> Term<'f, 'a> {
    let ((a, b), (c, d)) = (x.parts(), y.parts());
    (a * c - b * d).with_im(b * c + a * d)
}

pub fn div<'f, 'a>(x: Term<'f, 'a>, y: Term<'f, 'a>, range: ComplexRange) -> Term<'f, 'a> {
    let (re, im) = divide(range, x.parts(), y.parts());
    re.with_im(im)
}

pub fn neg<'f, 'a>(z: Term<'f, 'a>) -> Term<'f, 'a> {
    let (re, im) = z.parts();
    z.formula.strictly(|| (-re).with_im(-im))
}

pub fn conj<'f, 'a>(z: Term<'f, 'a>) -> Term<'f, 'a> {
    let (re, im) = z.parts();
    z.formula.strictly(|| re.with_im(-im))
}

pub fn equal<'f, 'a>(x: Term<'f, 'a>, y: Term<'f, 'a>) -> Term<'f, 'a> {
    let ((a, b), (c, d)) = (x.parts(), y.parts());
    a.is(Oeq, c) & b.is(Oeq, d)
}

pub fn not_equal<'f, 'a>(x: Term<'f, 'a>, y: Term<'f, 'a>) -> Term<'f, 'a> {
    let ((a, b), (c, d)) = (x.parts(), y.parts());
    a.is(Une, c) | b.is(Une, d)
}

/// The power of `|z|` that [`modulus`] gives.
enum Power {
    One,
    Half,
    MinusHalf,
}

/// Scales by the larger part, so that squaring neither overflows nor vanishes.
fn modulus<'f, 'a>(re: Term<'f, 'a>, im: Term<'f, 'a>, power: Power) -> Term<'f, 'a> {
    let f = re.formula;
    let one = f.constant(1.0);
    let (x, y) = (re.abs(), im.abs());
    let (max, min) = (x.max(y), x.min(y));
    f.unbounded(|| {
        let ratio = min / max;
        let norm = ratio * ratio + one;
        // The ratio of two zeros or two infinities is NaN, and either part then tells the result.
        let (if_nan, result) = match power {
            Power::One => (min, max * norm.sqrt()),
            Power::Half => {
                let quarter = f.constant(0.25);
                (min, max.sqrt() * norm.pow(quarter))
            }
            Power::MinusHalf => {
                let (inverse, if_nan) = (norm.rsqrt(), min.rsqrt());
                (if_nan, max.rsqrt() * inverse.sqrt())
            }
        };
        result.is_nan().select(if_nan, result)
    })
}

pub fn abs<'f, 'a>(z: Term<'f, 'a>) -> Term<'f, 'a> {
    modulus(z.re(), z.im(), Power::One)
}

pub fn sign<'f, 'a>(z: Term<'f, 'a>) -> Term<'f, 'a> {
    let (f, (re, im)) = (z.formula, z.parts());
    let zero = f.constant(0.0);
    let is_zero = f.strictly(|| re.is(Oeq, zero) & im.is(Oeq, zero));
    let size = abs(z);
    is_zero.select(z, (re / size).with_im(im / size))
}

pub fn sqrt<'f, 'a>(z: Term<'f, 'a>) -> Term<'f, 'a> {
    let f = z.formula;
    let [zero, half] = [0.0, 0.5].map(|value| f.constant(value));
    let (re, im) = z.parts();
    let size = modulus(re, im, Power::Half);
    let angle = im.atan2(re) * half;
    let (cos, sin) = (angle.cos(), angle.sin());
    let is_real = sin.is(Oeq, zero);
    let (mut x, mut y) = (size * cos, is_real.select(zero, size * sin));
    if !f.assumes_finite() {
        let [infinity, minus_infinity, nan] = [f64::INFINITY, -f64::INFINITY, f64::NAN].map(|value| f.constant(value));
        let height = im.abs();
        let (im_is_infinite, im_is_finite) = (height.is(Oeq, infinity), height.is(One, infinity));
        let (is_far_right, is_far_left) = (re.is(Oeq, infinity), re.is(Oeq, minus_infinity));
        x = (is_far_left & im_is_finite).select(zero, x);
        x = (im_is_infinite | is_far_right).select(infinity, x);
        let signed_infinity = infinity.copysign(im);
        y = f.strictly(|| size.is_nan()).select(nan, y);
        y = (im_is_infinite | is_far_left).select(signed_infinity, y);
    }
    let is_zero = size.is(Oeq, zero);
    is_zero.select(zero, x).with_im(is_zero.select(zero, y))
}

pub fn rsqrt<'f, 'a>(z: Term<'f, 'a>) -> Term<'f, 'a> {
    let f = z.formula;
    let [zero, infinity, minus_half, nan] = [0.0, f64::INFINITY, -0.5, f64::NAN].map(|value| f.constant(value));
    let (re, im) = z.parts();
    let size = modulus(re, im, Power::MinusHalf);
    let angle = im.atan2(re) * minus_half;
    let (cos, sin) = (angle.cos(), angle.sin());
    let (mut x, mut y) = (size * cos, size * sin);
    if !f.assumes_finite() {
        let minus_one = f.constant(-1.0);
        let (x_zero, y_zero) = (zero.copysign(re), minus_one * zero.copysign(im));
        let (width, height) = (re.abs(), im.abs());
        let (im_is_infinite, re_is_nan) = (height.is(Oeq, infinity), re.is_nan());
        let re_is_infinite = width.is(Oeq, infinity);
        let vanishes = (im_is_infinite & re_is_nan) | re_is_infinite;
        (x, y) = (vanishes.select(x_zero, x), vanishes.select(y_zero, y));
    }
    let is_zero = re.is(Oeq, zero) & im.is(Oeq, zero);
    is_zero.select(infinity, x).with_im(is_zero.select(nan, y))
}
