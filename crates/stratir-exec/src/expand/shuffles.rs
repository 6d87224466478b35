//! Ops that only move lanes. As shuffles they may start anywhere, and what lies beyond an end is poison.

use stratir_ir::{Builder, Ir, Type, Value, VectorType};
use stratir_llvm::dialect::{Constant, InsertElement, Poison, ShuffleVector};

const POISON: i32 = -1;

pub(super) fn lane_count(ir: &Ir, vector: Type) -> usize {
    vector.element_count(ir).expect("a vector has a known size")
}

pub(super) fn splat(builder: &mut Builder, scalar: Value, count: usize) -> Value {
    let ty = VectorType::new(&[count as i64], scalar.ty(builder)).intern(builder);
    let (empty, first) = (Poison::build(builder, ty), Constant::integer(builder, Type::I32, 0));
    let single = InsertElement::build(builder, empty, scalar, first);
    ShuffleVector::build(builder, single, empty, vec![0; count])
}

/// `count` lanes from `start` on.
pub(super) fn extract(builder: &mut Builder, whole: Value, start: usize, count: usize) -> Value {
    let lanes = (start..lane_count(builder, whole.ty(builder))).map(|lane| lane as i32);
    ShuffleVector::build(builder, whole, whole, lanes.chain(std::iter::repeat(POISON)).take(count).collect())
}

pub(super) fn insert(builder: &mut Builder, whole: Value, part: Value, start: usize) -> Value {
    let [count, length] = [whole, part].map(|vector| lane_count(builder, vector.ty(builder)));
    let padded = extract(builder, part, 0, count);
    let source = |lane: usize| lane.checked_sub(start).filter(|&at| at < length).map_or(lane, |at| count + at) as i32;
    ShuffleVector::build(builder, whole, padded, (0..count).map(source).collect())
}
