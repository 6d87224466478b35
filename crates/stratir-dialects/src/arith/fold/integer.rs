use std::cmp::{max_by, min_by};

use stratir::prelude::*;
use stratir_ir::number::ApInt;

use super::{filled, sides, sides_of, uniform, width};
use crate::arith::{AddI, AndI, MulI, Overflow, SubI, XOrI};
use crate::elementwise::{self, Number, Scalar};

type Test = fn(&ApInt) -> bool;

#[inline]
fn is(folder: &Folder, value: Value, test: Test) -> bool {
    uniform(folder, value).is_some_and(|number| test(&number))
}

fn zero(ir: &Ir, like: Value) -> Option<Folded> {
    filled(ir, like, ApInt::zero(width(like, ir)))
}

/// The left operand, if the right one is a constant that changes nothing.
fn neutral(op: Op, folder: &Folder, test: Test) -> Option<Folded> {
    let (lhs, rhs) = sides(op, folder);
    is(folder, rhs, test).then_some(lhs.into())
}

/// The right operand, if it is a constant that decides the result alone.
fn absorbing(op: Op, folder: &Folder, test: Test) -> Option<Folded> {
    let rhs = op.operand(folder, 1);
    is(folder, rhs, test).then_some(rhs.into())
}

fn total(op: Op, folder: &Folder, f: fn(&ApInt, &ApInt) -> ApInt) -> Option<Folded> {
    elementwise::binary(op, folder, |a, b| Some(f(a, b)))
}

/// The one of a pair that is not `known`, if the other is.
fn other((a, b): (Value, Value), known: Value) -> Option<Value> {
    if b == known { Some(a) } else { (a == known).then_some(b) }
}

fn either_way<T>((a, b): (Value, Value), f: impl Fn(Value, Value) -> Option<T>) -> Option<T> {
    f(a, b).or_else(|| f(b, a))
}

pub fn add(op: Op, folder: &mut Folder) -> Option<Folded> {
    let restored = |difference, addend| {
        sides_of::<SubI>(difference, folder).filter(|&(_, taken)| taken == addend).map(|(whole, _)| whole.into())
    };
    neutral(op, folder, ApInt::is_zero)
        .or_else(|| either_way(sides(op, folder), restored))
        .or_else(|| total(op, folder, ApInt::wrapping_add))
}

pub fn subtract(op: Op, folder: &mut Folder) -> Option<Folded> {
    let (lhs, rhs) = sides(op, folder);
    if lhs == rhs {
        return zero(folder, lhs);
    }
    neutral(op, folder, ApInt::is_zero)
        .or_else(|| other(sides_of::<AddI>(lhs, folder)?, rhs).map(Folded::Value))
        .or_else(|| sides_of::<SubI>(rhs, folder).filter(|&(whole, _)| whole == lhs).map(|(_, taken)| taken.into()))
        .or_else(|| total(op, folder, ApInt::wrapping_sub))
}

pub fn multiply(op: Op, folder: &mut Folder) -> Option<Folded> {
    absorbing(op, folder, ApInt::is_zero)
        .or_else(|| neutral(op, folder, ApInt::is_one))
        .or_else(|| total(op, folder, ApInt::wrapping_mul))
}

/// `(a * b) / b` is `a`, if the product has the flag `exact` and so did not wrap.
fn cancel_factor(op: Op, ir: &Ir, exact: Overflow) -> Option<Folded> {
    let (lhs, rhs) = sides(op, ir);
    let product = lhs.defined_by::<MulI>(ir).filter(|product| product.overflow_flags(ir).contains(exact))?;
    other(sides(product, ir), rhs).map(Folded::Value)
}

fn quotient(op: Op, folder: &Folder, f: fn(&ApInt, &ApInt) -> Option<ApInt>) -> Option<Folded> {
    neutral(op, folder, ApInt::is_one).or_else(|| elementwise::binary(op, folder, f))
}

pub fn unsigned_div(op: Op, folder: &mut Folder) -> Option<Folded> {
    quotient(op, folder, ApInt::unsigned_div).or_else(|| cancel_factor(op, folder, Overflow::NUW))
}

pub fn signed_div(op: Op, folder: &mut Folder) -> Option<Folded> {
    quotient(op, folder, ApInt::signed_div).or_else(|| cancel_factor(op, folder, Overflow::NSW))
}

pub fn unsigned_ceil_div(op: Op, folder: &mut Folder) -> Option<Folded> {
    quotient(op, folder, ApInt::unsigned_ceil_div)
}

pub fn signed_ceil_div(op: Op, folder: &mut Folder) -> Option<Folded> {
    quotient(op, folder, ApInt::signed_ceil_div)
}

pub fn signed_floor_div(op: Op, folder: &mut Folder) -> Option<Folded> {
    quotient(op, folder, ApInt::signed_floor_div)
}

fn remainder(op: Op, folder: &Folder, f: fn(&ApInt, &ApInt) -> Option<ApInt>) -> Option<Folded> {
    let rhs = op.operand(folder, 1);
    if is(folder, rhs, ApInt::is_one) { zero(folder, rhs) } else { elementwise::binary(op, folder, f) }
}

pub fn unsigned_rem(op: Op, folder: &mut Folder) -> Option<Folded> {
    remainder(op, folder, ApInt::unsigned_rem)
}

pub fn signed_rem(op: Op, folder: &mut Folder) -> Option<Folded> {
    remainder(op, folder, ApInt::signed_rem)
}

/// If one operand is the other with every bit flipped, the constant of all ones that flips it.
fn complement_mask(op: Op, folder: &Folder) -> Option<Value> {
    either_way(sides(op, folder), |plain, flipped| {
        let (source, mask) = sides_of::<XOrI>(flipped, folder)?;
        (source == plain && is(folder, mask, ApInt::is_all_ones)).then_some(mask)
    })
}

pub fn and(op: Op, folder: &mut Folder) -> Option<Folded> {
    let repeated = |inner, outer| other(sides_of::<AndI>(inner, folder)?, outer).map(|_| inner.into());
    absorbing(op, folder, ApInt::is_zero)
        .or_else(|| neutral(op, folder, ApInt::is_all_ones))
        .or_else(|| zero(folder, complement_mask(op, folder)?))
        .or_else(|| either_way(sides(op, folder), repeated))
        .or_else(|| total(op, folder, ApInt::and))
}

pub fn or(op: Op, folder: &mut Folder) -> Option<Folded> {
    neutral(op, folder, ApInt::is_zero)
        .or_else(|| absorbing(op, folder, ApInt::is_all_ones))
        .or_else(|| complement_mask(op, folder).map(Folded::Value))
        .or_else(|| total(op, folder, ApInt::or))
}

pub fn xor(op: Op, folder: &mut Folder) -> Option<Folded> {
    let (lhs, rhs) = sides(op, folder);
    let undone = |inner, outer| other(sides_of::<XOrI>(inner, folder)?, outer).map(Folded::Value);
    neutral(op, folder, ApInt::is_zero)
        .or_else(|| if lhs == rhs { zero(folder, lhs) } else { either_way((lhs, rhs), undone) })
        .or_else(|| total(op, folder, ApInt::xor))
}

fn shift(op: Op, folder: &Folder, f: fn(&ApInt, &ApInt) -> ApInt) -> Option<Folded> {
    let in_range = |amount: &ApInt| amount.to_u64().is_some_and(|bits| bits < amount.width().into());
    neutral(op, folder, ApInt::is_zero).or_else(|| elementwise::binary(op, folder, |a, b| in_range(b).then(|| f(a, b))))
}

pub fn shift_left(op: Op, folder: &mut Folder) -> Option<Folded> {
    shift(op, folder, ApInt::shl)
}

pub fn unsigned_shift_right(op: Op, folder: &mut Folder) -> Option<Folded> {
    shift(op, folder, ApInt::lshr)
}

pub fn signed_shift_right(op: Op, folder: &mut Folder) -> Option<Folded> {
    shift(op, folder, ApInt::ashr)
}

fn extreme(op: Op, folder: &Folder, wins: Test, loses: Test, f: fn(&ApInt, &ApInt) -> ApInt) -> Option<Folded> {
    let (lhs, rhs) = sides(op, folder);
    if lhs == rhs {
        return Some(lhs.into());
    }
    absorbing(op, folder, wins).or_else(|| neutral(op, folder, loses)).or_else(|| total(op, folder, f))
}

pub fn signed_max(op: Op, folder: &mut Folder) -> Option<Folded> {
    extreme(op, folder, ApInt::is_signed_max, ApInt::is_signed_min, |a, b| max_by(a, b, |a, b| a.signed_cmp(b)).clone())
}

pub fn signed_min(op: Op, folder: &mut Folder) -> Option<Folded> {
    extreme(op, folder, ApInt::is_signed_min, ApInt::is_signed_max, |a, b| min_by(a, b, |a, b| a.signed_cmp(b)).clone())
}

pub fn unsigned_max(op: Op, folder: &mut Folder) -> Option<Folded> {
    extreme(op, folder, ApInt::is_all_ones, ApInt::is_zero, |a, b| max_by(a, b, |a, b| a.unsigned_cmp(b)).clone())
}

pub fn unsigned_min(op: Op, folder: &mut Folder) -> Option<Folded> {
    extreme(op, folder, ApInt::is_zero, ApInt::is_all_ones, |a, b| min_by(a, b, |a, b| a.unsigned_cmp(b)).clone())
}

/// Evaluates both results of an extended op.
fn pair(
    op: Op,
    folder: &Folder,
    low: fn(&ApInt, &ApInt) -> ApInt,
    high: fn(&ApInt, &ApInt) -> ApInt,
) -> Option<Folded> {
    let part = |index, f: fn(&ApInt, &ApInt) -> ApInt| {
        elementwise::result(op, folder, index, &|x| Some(Scalar::Integer(f(ApInt::of(&x[0])?, ApInt::of(&x[1])?))))
    };
    Some(Folded::Each(vec![part(0, low)?, part(1, high)?]))
}

/// The left operand and zero, if the right one is a constant that changes nothing.
fn neutral_pair(op: Op, folder: &Folder, test: Test) -> Option<Folded> {
    let low = neutral(op, folder, test)?;
    Some(Folded::Each(vec![low, zero(folder, op.result(folder, 1))?]))
}

pub fn add_extended(op: Op, folder: &mut Folder) -> Option<Folded> {
    neutral_pair(op, folder, ApInt::is_zero)
        .or_else(|| pair(op, folder, ApInt::wrapping_add, |a, b| ApInt::from_bool(a.unsigned_overflowing_add(b).1)))
}

fn wide_product(op: Op, folder: &Folder, high: fn(&ApInt, &ApInt) -> ApInt) -> Option<Folded> {
    match absorbing(op, folder, ApInt::is_zero) {
        Some(zero) => Some(Folded::Each(vec![zero; 2])),
        None => pair(op, folder, ApInt::wrapping_mul, high),
    }
}

pub fn signed_wide_product(op: Op, folder: &mut Folder) -> Option<Folded> {
    wide_product(op, folder, ApInt::signed_mul_high)
}

pub fn unsigned_wide_product(op: Op, folder: &mut Folder) -> Option<Folded> {
    neutral_pair(op, folder, ApInt::is_one).or_else(|| wide_product(op, folder, ApInt::unsigned_mul_high))
}
