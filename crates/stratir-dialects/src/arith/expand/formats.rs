//! Casts of the small float formats, done on their bits, and the scaling casts.

use std::cmp::Ordering;

use stratir::prelude::*;
use stratir_ir::number::FloatKind;

use crate::arith::CmpIPredicate::{Eq, Uge};
use crate::arith::fold::{format, width};
use crate::arith::*;

/// The bits of an `f32` below its exponent.
const FRACTION_BITS: i64 = 23;

/// The operand of a cast and the type of its result.
fn ends(op: Op, ir: &Ir) -> (Value, Type) {
    (op.operand(ir, 0), op.result(ir, 0).ty(ir))
}

/// Integers of each width, in the shape of `ty`.
fn integers<const N: usize>(ir: &Ir, ty: Type, widths: [u32; N]) -> [Type; N] {
    widths.map(|width| ty.with_scalar(ir, Type::integer(ir, width)))
}

fn constants<const N: usize>(rewriter: &mut Rewriter, ty: Type, values: [i64; N]) -> [Value; N] {
    values.map(|value| Constant::integer(rewriter, ty, value))
}

fn flags_of(op: Op, ir: &Ir) -> Option<FastMath> {
    FastMath::decode(ir, op.property(ir, "fastmath")?)
}

/// `value` in the float format `element`, which is its own or one of another width.
fn resize(rewriter: &mut Rewriter, value: Value, element: Type, flags: Option<FastMath>) -> Value {
    let ty = value.ty(rewriter).with_scalar(rewriter, element);
    match element.bit_width(rewriter).cmp(&Some(width(value, rewriter))) {
        Ordering::Equal => value,
        Ordering::Greater => {
            let cast = ExtF::create(rewriter, ty, value);
            cast.set_fastmath(rewriter, flags);
            cast.output(rewriter)
        }
        Ordering::Less => {
            let cast = TruncF::create(rewriter, ty, value);
            cast.set_fastmath(rewriter, flags);
            cast.output(rewriter)
        }
    }
}

/// The `f32` with these bits, in the format `ty`.
fn from_f32_bits(rewriter: &mut Rewriter, bits: Value, ty: Type, flags: Option<FastMath>) -> Value {
    let single = Bitcast::build(rewriter, ty.with_scalar(rewriter, Type::F32), bits);
    resize(rewriter, single, ty.scalar(rewriter), flags)
}

/// A `bf16` is the high half of an `f32`.
pub fn from_bf16(op: Op, rewriter: &mut Rewriter) -> Option<Value> {
    let (x, ty) = ends(op, rewriter);
    let [i16, i32] = integers(rewriter, ty, [16, 32]);
    let half = Bitcast::build(rewriter, i16, x);
    let low = ExtUI::build(rewriter, i32, half);
    let sixteen = Constant::integer(rewriter, i32, 16);
    let high = ShLI::build(rewriter, low, sixteen);
    Some(Bitcast::build(rewriter, ty, high))
}

/// Adding just under half a unit, and the last kept bit, rounds ties to even. A carry moves on into the exponent, as
/// it should, except in a NaN.
pub fn to_bf16(op: Op, rewriter: &mut Rewriter) -> Option<Value> {
    let (x, ty) = ends(op, rewriter);
    let [i16, i32] = integers(rewriter, ty, [16, 32]);
    let is_nan = CmpF::build(rewriter, CmpFPredicate::Une, x, x);
    let under_half = Constant::integer(rewriter, i32, 0x7fff);
    let nan = Constant::integer(rewriter, i16, 0x7fc0);
    let [sixteen, one] = constants(rewriter, i32, [16, 1]);
    let bits = Bitcast::build(rewriter, i32, x);
    let kept = ShRUI::build(rewriter, bits, sixteen);
    let odd = AndI::build(rewriter, kept, one);
    let bias = AddI::build(rewriter, odd, under_half);
    let biased = AddI::build(rewriter, bits, bias);
    let rounded = ShRUI::build(rewriter, biased, sixteen);
    let rounded = TruncI::build(rewriter, i16, rounded);
    let half = Select::build(rewriter, is_nan, nan, rounded);
    Some(Bitcast::build(rewriter, ty, half))
}

/// An `f8E8M0FNU` is the exponent field of an `f32`, but for its ends: the least is a subnormal, and the greatest NaN.
pub fn from_exponent(op: Op, rewriter: &mut Rewriter) -> Option<Value> {
    let (x, ty) = ends(op, rewriter);
    let [i8, i32] = integers(rewriter, ty, [8, 32]);
    let field = Bitcast::build(rewriter, i8, x);
    let wide = ExtUI::build(rewriter, i32, field);
    let shift = Constant::integer(rewriter, i32, FRACTION_BITS);
    let mut bits = ShLI::build(rewriter, wide, shift);
    for (end, special) in [(0, 1 << (FRACTION_BITS - 1)), (-1, -1)] {
        let (end, special) = (Constant::integer(rewriter, i8, end), Constant::integer(rewriter, i32, special));
        let is_end = CmpI::build(rewriter, Eq, field, end);
        bits = Select::build(rewriter, is_end, special, bits);
    }
    Some(from_f32_bits(rewriter, bits, ty, flags_of(op, rewriter)))
}

/// Keeps the exponent and drops the sign and the fraction, as block-scaled formats do with their scales.
pub fn to_exponent(op: Op, rewriter: &mut Rewriter) -> Option<Value> {
    let (x, ty) = ends(op, rewriter);
    let [i8, i32] = integers(rewriter, ty, [8, 32]);
    let single = resize(rewriter, x, Type::F32, flags_of(op, rewriter));
    let bits = Bitcast::build(rewriter, i32, single);
    let shift = Constant::integer(rewriter, i32, FRACTION_BITS);
    let field = ShRUI::build(rewriter, bits, shift);
    let field = TruncI::build(rewriter, i8, field);
    Some(Bitcast::build(rewriter, ty, field))
}

/// The magnitudes of `f4E2M1FN` are 0, 0.5, 1, 1.5, 2, 3, 4 and 6. In an `f32`, each but zero is 0.5 or 2 with the
/// two low bits of the code added where exponent and fraction meet; the subnormal 0.5 adds nothing.
pub fn from_f4(op: Op, rewriter: &mut Rewriter) -> Option<Value> {
    let (x, ty) = ends(op, rewriter);
    let [i4, i32] = integers(rewriter, ty, [4, 32]);
    let code = Bitcast::build(rewriter, i4, x);
    let [zero, one, two, four, seven] = constants(rewriter, i4, [0, 1, 2, 4, 7]);
    let magnitude = AndI::build(rewriter, code, seven);
    let shift = Constant::integer(rewriter, i32, FRACTION_BITS - 3);
    let low_bits = ShLI::build(rewriter, magnitude, two);
    let is_subnormal = CmpI::build(rewriter, Eq, magnitude, one);
    let step = Select::build(rewriter, is_subnormal, zero, low_bits);
    let step = ExtUI::build(rewriter, i32, step);
    let step = ShLI::build(rewriter, step, shift);
    let [nothing, high, low] = constants(rewriter, i32, [0.0, 2.0, 0.5].map(|x: f32| x.to_bits().into()));
    let is_high = CmpI::build(rewriter, Uge, magnitude, four);
    let base = Select::build(rewriter, is_high, high, low);
    let is_zero = CmpI::build(rewriter, Eq, magnitude, zero);
    let base = Select::build(rewriter, is_zero, nothing, base);
    let sign_bit = Constant::integer(rewriter, i32, 1 << 31);
    let eight = Constant::integer(rewriter, i4, 8);
    let is_negative = CmpI::build(rewriter, Uge, code, eight);
    let sign = Select::build(rewriter, is_negative, sign_bit, nothing);
    let bits = AddI::build(rewriter, step, base);
    let bits = AddI::build(rewriter, bits, sign);
    Some(from_f32_bits(rewriter, bits, ty, None))
}

/// The code is the number of midpoints that the magnitude has passed, and a tie goes to the even code. Whatever is
/// too large, NaN included, becomes 6.
pub fn to_f4(op: Op, rewriter: &mut Rewriter) -> Option<Value> {
    const MIDPOINTS: [f64; 7] = [0.25, 0.75, 1.25, 1.75, 2.5, 3.5, 5.0];
    let (x, ty) = ends(op, rewriter);
    let x = if width(x, rewriter) < 32 { resize(rewriter, x, Type::F32, None) } else { x };
    let (float, [i4, word]) = (x.ty(rewriter), integers(rewriter, ty, [4, width(x, rewriter)]));
    let bits = Bitcast::build(rewriter, word, x);
    let zero = Constant::integer(rewriter, word, 0);
    let is_negative = CmpI::build(rewriter, CmpIPredicate::Slt, bits, zero);
    let negation = NegF::build(rewriter, x);
    let magnitude = Select::build(rewriter, is_negative, negation, x);
    let [minus, plus] = constants(rewriter, i4, [8, 0]);
    let mut code = Select::build(rewriter, is_negative, minus, plus);
    for (below, midpoint) in MIDPOINTS.into_iter().enumerate() {
        let passes = if below % 2 == 0 { CmpFPredicate::Ugt } else { CmpFPredicate::Uge };
        let midpoint = Constant::float(rewriter, float, midpoint);
        let passed = CmpF::build(rewriter, passes, magnitude, midpoint);
        let step = ExtUI::build(rewriter, i4, passed);
        code = AddI::build(rewriter, code, step);
    }
    Some(Bitcast::build(rewriter, ty, code))
}

/// The power of two that the scale of a scaling cast stands for, in the type `wide`.
fn scale_factor(op: Op, rewriter: &mut Rewriter, wide: Type) -> Option<Value> {
    let (scale, element, flags) = (op.operand(rewriter, 1), wide.scalar(rewriter), flags_of(op, rewriter));
    let has_exponent = width(scale, rewriter) >= 16 || format(scale, rewriter) == Some(FloatKind::F8E8M0FNU);
    rewriter.require(has_exponent, "a scale must be an `f8E8M0FNU`, or have at least 16 bits")?;
    rewriter.require(element.bit_width(rewriter) > Some(8), "the wider format must have more than 8 bits")?;
    rewriter.require(scale.ty(rewriter).with_scalar(rewriter, element) == wide, "it needs a scale for each element")?;
    let exponent = resize(rewriter, scale, Type::float(rewriter, FloatKind::F8E8M0FNU), flags);
    Some(resize(rewriter, exponent, element, flags))
}

pub fn scaling_extension(op: Op, rewriter: &mut Rewriter) -> Option<Value> {
    let ((x, ty), flags) = (ends(op, rewriter), flags_of(op, rewriter));
    let factor = scale_factor(op, rewriter, ty)?;
    let wide = resize(rewriter, x, ty.scalar(rewriter), flags);
    let product = MulF::create(rewriter, wide, factor);
    product.set_fastmath(rewriter, flags.unwrap_or(FastMath::NONE));
    Some(product.result(rewriter))
}

pub fn scaling_truncation(op: Op, rewriter: &mut Rewriter) -> Option<Value> {
    let ((x, ty), flags) = (ends(op, rewriter), flags_of(op, rewriter));
    let mode = op.cast::<ScalingTruncF>(rewriter)?.roundingmode(rewriter);
    let factor = scale_factor(op, rewriter, x.ty(rewriter))?;
    let quotient = DivF::create(rewriter, x, factor);
    quotient.set_fastmath(rewriter, flags.unwrap_or(FastMath::NONE));
    let narrow = TruncF::create(rewriter, ty, quotient.result(rewriter));
    narrow.set_roundingmode(rewriter, mode);
    narrow.set_fastmath(rewriter, flags);
    Some(narrow.output(rewriter))
}
