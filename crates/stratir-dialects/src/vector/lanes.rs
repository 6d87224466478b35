//! What folds and patterns ask about vectors: where a lane lies, what repeats, and what a mask lets through.

use stratir::prelude::*;
use stratir_ir::DenseElements;

use super::infer::{Dimension, dimensions_of};
use super::{Broadcast, ConstantMask, CreateMask, ShapeCast};

/// The position or shuffle index that stands for poison.
pub const POISON: i64 = -1;

/// The dimensions of a value; a scalar has none.
pub fn dims(ir: &Ir, value: Value) -> Vec<Dimension> {
    dimensions_of(ir, value.ty(ir))
}

/// The shape of a vector, unless it is scalable or has too many lanes to count.
pub fn fixed_shape(ir: &Ir, value: Value) -> Option<Vec<i64>> {
    let vector = value.ty(ir).as_vector(ir).filter(|vector| !vector.is_scalable())?;
    vector.shape.iter().try_fold(1_i64, |count, &size| count.checked_mul(size))?;
    Some(vector.shape.to_vec())
}

pub fn count(shape: &[i64]) -> usize {
    shape.iter().product::<i64>() as usize
}

/// The number of the first lane at a position, which may leave out the last dimensions.
pub fn lane_at(shape: &[i64], position: &[i64]) -> usize {
    shape.iter().enumerate().fold(0, |lane, (axis, size)| lane * size + position.get(axis).unwrap_or(&0)) as usize
}

pub fn position_of(shape: &[i64], lane: usize) -> Vec<i64> {
    let (mut position, mut rest) = (shape.to_vec(), lane as i64);
    for index in position.iter_mut().rev() {
        (*index, rest) = (rest % *index, rest / *index);
    }
    position
}

/// The lanes of `shape` that a block at `offsets` covers, in order. The block runs along the last dimensions.
pub fn lanes_of_block(shape: &[i64], offsets: &[i64], block: &[i64]) -> impl Iterator<Item = usize> {
    let (first, inner) = (lane_at(shape, offsets), &shape[shape.len() - block.len()..]);
    (0..count(block)).map(move |lane| first + lane_at(inner, &position_of(block, lane)))
}

/// Whether every index is a number and none is poison.
pub fn is_plain(position: &[i64]) -> bool {
    position.iter().all(|&index| index >= 0)
}

pub fn can_broadcast(from: &[Dimension], to: &[Dimension]) -> bool {
    from.len() <= to.len() && from.iter().rev().zip(to.iter().rev()).all(|(from, to)| from == to || *from == (1, false))
}

/// What `value` repeats, if it is a broadcast or a shape cast that only adds leading dimensions.
pub fn repeated(ir: &Ir, value: Value) -> Option<Value> {
    let padded = || value.defined_by::<ShapeCast>(ir).map(|cast| cast.source(ir));
    let broadcast = value.defined_by::<Broadcast>(ir).map(|broadcast| broadcast.source(ir));
    broadcast.or_else(|| padded().filter(|&source| dims(ir, value).ends_with(&dims(ir, source))))
}

/// The scalar that `value` is a broadcast of.
pub fn repeated_scalar(ir: &Ir, value: Value) -> Option<Value> {
    repeated(ir, value).filter(|source| source.ty(ir).as_vector(ir).is_none())
}

/// Whether a transpose leaves the lanes in their order, because it only moves dimensions of size 1.
pub fn keeps_order(source: &[Dimension], permutation: &[i64]) -> bool {
    permutation.iter().filter(|&&axis| source[axis as usize] != (1, false)).is_sorted()
}

/// The one value that all lanes of a mask are known to have.
pub fn uniform_mask(ir: &Ir, mask: Value) -> Option<bool> {
    if let Some(constant) = mask.defined_by::<ConstantMask>(ir) {
        let (bounds, dims) = (constant.mask_dim_sizes(ir), dims(ir, mask));
        let is_full = bounds.iter().zip(dims).all(|(&bound, (size, _))| bound >= size);
        return if bounds.contains(&0) { Some(false) } else { is_full.then_some(true) };
    }
    if let Some(created) = mask.defined_by::<CreateMask>(ir) {
        let is_empty = |bound: &Value| bound.constant_i64(ir).is_some_and(|bound| bound <= 0);
        return created.operands(ir).iter().any(is_empty).then_some(false);
    }
    mask.constant(ir)?.as_dense(ir)?.splat_value(ir)?.as_bool()
}

/// The most lanes that are spelled out to make a constant that is not a splat.
const MAX_LANES: usize = 1 << 16;

/// The constant of type `ty` whose lanes are those of `source` with the given numbers.
pub fn picked(ir: &Ir, source: &DenseElements, ty: Type, lanes: impl Iterator<Item = usize>) -> Option<Attribute> {
    let (bytes, size) = (source.bytes(), source.element_size());
    let bytes = match source.is_splat() {
        true => bytes,
        false => lanes.flat_map(|lane| &bytes[lane * size..][..size]).copied().collect::<Vec<_>>().as_slice().into(),
    };
    Some(DenseElements::from_bytes(ir, ty, bytes).ok()?.intern(ir))
}

/// The constant `dest` with a number, or the lanes of another constant, in the lanes with the given numbers.
pub fn overwritten(ir: &Ir, dest: Attribute, part: Attribute, lanes: impl Iterator<Item = usize>) -> Option<Attribute> {
    let dest = dest.as_dense(ir).filter(|dest| dest.len() <= MAX_LANES)?;
    let part = part.as_dense(ir).cloned().or_else(|| DenseElements::from_scalars(ir, dest.ty(), [part]).ok())?;
    let (size, new) = (dest.element_size(), part.bytes());
    let mut bytes = dest.bytes().repeat(if dest.is_splat() { dest.len() } else { 1 });
    for (lane, element) in lanes.zip(new.chunks(size.max(1)).cycle()) {
        bytes[lane * size..][..size].copy_from_slice(element);
    }
    Some(DenseElements::from_bytes(ir, dest.ty(), bytes.as_slice().into()).ok()?.intern(ir))
}

/// Whether writing into the constant `dest` is worth a new constant: it is small, or takes the place of the old one.
pub fn is_cheap_to_rewrite(ir: &Ir, dest: Value) -> bool {
    fixed_shape(ir, dest).is_some_and(|shape| count(&shape) <= 256 || dest.has_one_use(ir))
}
