//! Strided slices.

use stratir::prelude::*;

use super::{replace_with_broadcast, replace_with_shape_cast};
use crate::arith;
use crate::vector::lanes::*;
use crate::vector::*;

pub fn slice_of_broadcast(op: ExtractStridedSlice, rewriter: &mut Rewriter) -> Rewrite {
    let input = op.source(rewriter).defined_by::<Broadcast>(rewriter)?.source(rewriter);
    let (from, to, mut offsets) = (dims(rewriter, input), dims(rewriter, op.result(rewriter)), op.offsets(rewriter));
    if can_broadcast(&from, &to) {
        return replace_with_broadcast(*op, rewriter, input);
    }
    offsets.resize(to.len(), 0);
    let added = to.len() - from.len();
    let range =
        |axis: usize| if from[axis] == (1, false) { (0, 1) } else { (offsets[added + axis], to[added + axis].0) };
    let (offsets, sizes): (Vec<_>, Vec<_>) = (0..from.len()).map(range).unzip();
    let slice = ExtractStridedSlice::at(rewriter, input, &offsets, &sizes);
    replace_with_broadcast(*op, rewriter, slice)
}

/// For a slice that is all of one row, or plane, of its source.
pub fn slice_to_extract(op: ExtractStridedSlice, rewriter: &mut Rewriter) -> Rewrite {
    let (source, sizes) = (op.source(rewriter), op.sizes(rewriter));
    let shape = fixed_shape(rewriter, source)?;
    let mut outer = (0..sizes.len()).rfind(|&axis| sizes[axis] != shape[axis])? + 1;
    (outer < shape.len() && sizes[..outer].iter().all(|&size| size == 1)).then_some(())?;
    while outer + 1 < sizes.len() && sizes[outer] == 1 {
        outer += 1;
    }
    let part = Extract::at(rewriter, source, &op.offsets(rewriter)[..outer]);
    replace_with_shape_cast(*op, rewriter, part)
}

pub fn slice_put_back(op: InsertStridedSlice, rewriter: &mut Rewriter) -> Rewrite {
    let (slice, dest) = (op.value_to_store(rewriter).defined_by::<ExtractStridedSlice>(rewriter)?, op.dest(rewriter));
    (slice.source(rewriter) == dest && slice.offsets(rewriter) == op.offsets(rewriter)).then_some(())?;
    rewriter.replace(op, [dest])
}

pub fn slice_into_same_splat(op: InsertStridedSlice, rewriter: &mut Rewriter) -> Rewrite {
    let dest = op.dest(rewriter);
    (repeated_scalar(rewriter, op.value_to_store(rewriter))? == repeated_scalar(rewriter, dest)?).then_some(())?;
    rewriter.replace(op, [dest])
}

pub fn slice_into_constant(op: InsertStridedSlice, rewriter: &mut Rewriter) -> Rewrite {
    let (value, dest, offsets) = (op.value_to_store(rewriter), op.dest(rewriter), op.offsets(rewriter));
    let (old, new) = (dest.constant(rewriter)?, value.constant(rewriter)?);
    (old.ty(rewriter) == Some(dest.ty(rewriter)) && new.ty(rewriter) == Some(value.ty(rewriter))).then_some(())?;
    is_cheap_to_rewrite(rewriter, dest).then_some(())?;
    let (shape, block) = (fixed_shape(rewriter, dest)?, fixed_shape(rewriter, value)?);
    let merged = overwritten(rewriter, old, new, lanes_of_block(&shape, &offsets, &block))?;
    let result = arith::Constant::build(rewriter, merged);
    rewriter.replace(op, [result])
}
