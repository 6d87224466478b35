//! Broadcasts, shape casts and transposes of each other.

use stratir::prelude::*;

use super::{replace_with_broadcast, replace_with_shape_cast};
use crate::vector::infer::Dimension;
use crate::vector::lanes::*;
use crate::vector::*;

pub fn merge_broadcasts(op: Broadcast, rewriter: &mut Rewriter) -> Rewrite {
    let inner = op.source(rewriter).defined_by::<Broadcast>(rewriter).filter(|&inner| inner != op)?;
    replace_with_broadcast(*op, rewriter, inner.source(rewriter))
}

/// The product of the sizes, and how many of them are scalable.
fn extent(dims: &[Dimension]) -> (i128, usize) {
    let product = dims.iter().fold(1_i128, |product, dim| product.saturating_mul(dim.0.into()));
    (product, dims.iter().filter(|dim| dim.1).count())
}

pub fn shape_cast_of_broadcast(op: ShapeCast, rewriter: &mut Rewriter) -> Rewrite {
    let source = op.source(rewriter);
    let input = source.defined_by::<Broadcast>(rewriter)?.source(rewriter);
    let [from, between, to] = [input, source, op.result(rewriter)].map(|value| dims(rewriter, value));
    if input.ty(rewriter).as_vector(rewriter).is_some() && extent(&from) == extent(&to) {
        return replace_with_shape_cast(*op, rewriter, input);
    }
    // The lanes only agree if each dimension of the input has the same stride in both shapes.
    let stride = |dims: &[Dimension], inner: usize| extent(&dims[dims.len() - inner..]);
    let agrees =
        |(inner, &dim): (usize, &Dimension)| dim == (1, false) || stride(&between, inner) == stride(&to, inner);
    (can_broadcast(&from, &to) && from.iter().rev().enumerate().all(agrees)).then_some(())?;
    replace_with_broadcast(*op, rewriter, input)
}

pub fn merge_transposes(op: Transpose, rewriter: &mut Rewriter) -> Rewrite {
    let inner = op.vector(rewriter).defined_by::<Transpose>(rewriter).filter(|&inner| inner != op)?;
    let first = inner.permutation(rewriter);
    let both: Vec<i64> = op.permutation(rewriter).into_iter().map(|axis| first[axis as usize]).collect();
    let result = Transpose::by(rewriter, inner.vector(rewriter), &both);
    rewriter.replace(op, [result])
}

pub fn transpose_of_shape_cast(op: Transpose, rewriter: &mut Rewriter) -> Rewrite {
    let source = op.vector(rewriter);
    let input = source.defined_by::<ShapeCast>(rewriter)?.source(rewriter);
    keeps_order(&dims(rewriter, source), &op.permutation(rewriter)).then_some(())?;
    replace_with_shape_cast(*op, rewriter, input)
}

/// For a transpose that only swaps repeating dimensions with their repeating neighbours.
pub fn transpose_of_broadcast(op: Transpose, rewriter: &mut Rewriter) -> Rewrite {
    let input = op.vector(rewriter).defined_by::<Broadcast>(rewriter)?.source(rewriter);
    let (from, permutation) = (dims(rewriter, input), op.permutation(rewriter));
    let stays = |axis: usize| permutation[axis] == axis as i64 && permutation[..axis].iter().all(|&p| p < axis as i64);
    (permutation.len() - from.len()..).zip(from).all(|(axis, dim)| dim == (1, false) || stays(axis)).then_some(())?;
    replace_with_broadcast(*op, rewriter, input)
}

pub fn transpose_of_listed(op: Transpose, rewriter: &mut Rewriter) -> Rewrite {
    let (source, result, permutation) = (op.vector(rewriter), op.result(rewriter), op.permutation(rewriter));
    let elements = source.defined_by::<FromElements>(rewriter)?.elements(rewriter);
    let (from, to) = (fixed_shape(rewriter, source)?, fixed_shape(rewriter, result)?);
    let mut moved = elements.clone();
    for (lane, element) in elements.into_iter().enumerate() {
        let position = position_of(&from, lane);
        moved[lane_at(&to, &permutation.iter().map(|&axis| position[axis as usize]).collect::<Vec<_>>())] = element;
    }
    let listed = FromElements::build(rewriter, result.ty(rewriter), &moved);
    rewriter.replace(op, [listed])
}
