//! The quotient `(a + bi) / (c + di)`, for both lowerings.

use stratir::prelude::*;
use stratir_dialects::arith::CmpFPredicate::*;

use super::formula::Term;

/// How much care a complex division takes over overflow, infinities and NaN.
#[enumeration]
#[non_exhaustive]
pub enum ComplexRange {
    /// Smith's method, which scales so that no step overflows, and C's results for zeros and infinities.
    Improved,
    /// The schoolbook formula.
    Basic,
    /// The same as `basic`.
    None,
}

type Parts<'f, 'a> = (Term<'f, 'a>, Term<'f, 'a>);

pub fn divide<'f, 'a>(range: ComplexRange, lhs: Parts<'f, 'a>, rhs: Parts<'f, 'a>) -> Parts<'f, 'a> {
    if range == ComplexRange::Improved {
        return scaled(lhs, rhs);
    }
    let ((a, b), (c, d)) = (lhs, rhs);
    let norm = c * c + d * d;
    let (re, im) = (a * c + b * d, b * c - a * d);
    (re / norm, im / norm)
}

fn scaled<'f, 'a>((a, b): Parts<'f, 'a>, (c, d): Parts<'f, 'a>) -> Parts<'f, 'a> {
    let f = a.formula;
    let is = |x: Term<'f, 'a>, predicate, y| f.strictly(|| x.is(predicate, y));
    let copysign = |x: Term<'f, 'a>, sign| f.strictly(|| x.copysign(sign));
    let select = |condition: Term<'f, 'a>, then: Parts<'f, 'a>, otherwise: Parts<'f, 'a>| {
        (condition.select(then.0, otherwise.0), condition.select(then.1, otherwise.1))
    };

    let ratio = c / d;
    let scale = d + ratio * c;
    let if_d_larger = ((a * ratio + b) / scale, (b * ratio - a) / scale);
    let ratio = d / c;
    let scale = c + ratio * d;
    let if_c_larger = ((a + b * ratio) / scale, (b - a * ratio) / scale);

    let zero = f.constant(0.0);
    let measure = |x: Term<'f, 'a>, against| {
        let size = x.abs();
        (size, is(size, Oeq, against))
    };
    let ((c_size, c_is_zero), (d_size, d_is_zero)) = (measure(c, zero), measure(d, zero));
    let is_by_zero = (is(a, Ord, zero) | is(b, Ord, zero)) & (c_is_zero & d_is_zero);
    let infinity = f.constant(f64::INFINITY);
    let signed_infinity = copysign(infinity, c);
    let by_zero = (signed_infinity * a, signed_infinity * b);

    let rhs_is_finite = is(c_size, One, infinity) & is(d_size, One, infinity);
    let ((a_size, a_is_infinite), (b_size, b_is_infinite)) = (measure(a, infinity), measure(b, infinity));
    let is_of_infinity = (a_is_infinite | b_is_infinite) & rhs_is_finite;
    let one = f.constant(1.0);
    let direction = |is_infinite: Term<'f, 'a>, x| copysign(is_infinite.select(one, zero), x);
    let (p, q) = (direction(a_is_infinite, a), direction(b_is_infinite, b));
    let re = infinity * (p * c + q * d);
    let (pd, qc) = (p * d, q * c);
    let of_infinity = (re, infinity * (qc - pd));

    let lhs_is_finite = is(a_size, One, infinity) & is(b_size, One, infinity);
    let (c_is_infinite, d_is_infinite) = (is(c_size, Oeq, infinity), is(d_size, Oeq, infinity));
    let is_by_infinity = lhs_is_finite & (c_is_infinite | d_is_infinite);
    let (p, q) = (direction(c_is_infinite, c), direction(d_is_infinite, d));
    let by_infinity = (zero * (a * p + b * q), zero * (b * p - a * q));

    let usual = select(is(c_size, Olt, d_size), if_d_larger, if_c_larger);
    let special = select(is_by_infinity, by_infinity, usual);
    let special = select(is_of_infinity, of_infinity, special);
    let special = select(is_by_zero, by_zero, special);
    select(is(usual.0, Uno, zero) & is(usual.1, Uno, zero), special, usual)
}
