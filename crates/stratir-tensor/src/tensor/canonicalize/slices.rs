//! Patterns for the ops that take or replace a slice, and for `concat`.

use stratir::prelude::*;
use stratir_dialects::memref::slice::kept;

use super::{join, replace_through_cast};
use crate::tensor::build::{insertion, joined_shape};
use crate::tensor::sizes::before_forgetting;
use crate::tensor::{Cast, Concat, ExtractSlice, InsertSlice, Mixed, ParallelInsertSlice, Slice, ranked, with_shape};

/// The slice with its constant operands made static, if it has some and stays within `whole` with them.
fn constant_slice(ir: &Ir, old: &Slice, whole: Value) -> Option<Slice> {
    let mut new = old.with_constants(ir)?;
    // As in MLIR, a stride of 0 stays an operand.
    new.strides.iter_mut().zip(&old.strides).filter(|(new, _)| **new == 0.into()).for_each(|(new, &old)| *new = old);
    (new != *old && new.overrun(&ranked(ir, whole).shape).is_none()).then_some(new)
}

/// The type of `part` with the sizes of a slice.
fn part_type(ir: &Ir, part: Value, slice: &Slice, dropped: &[bool]) -> Type {
    with_shape(ir, part, &kept(&Mixed::split(&slice.sizes).0, dropped))
}

pub fn extract_constants(op: ExtractSlice, rewriter: &mut Rewriter) -> Rewrite {
    let slice = constant_slice(rewriter, &op.slice(rewriter), op.source(rewriter))?;
    let ty = part_type(rewriter, op.result(rewriter), &slice, &op.dropped_dimensions(rewriter));
    let new = ExtractSlice::from_slice(rewriter, ty, op.source(rewriter), &slice);
    replace_through_cast(*op, rewriter, new)
}

pub fn extract_of_cast(op: ExtractSlice, rewriter: &mut Rewriter) -> Rewrite {
    let source = before_forgetting(rewriter, op.source(rewriter))?;
    op.slice(rewriter).overrun(&ranked(rewriter, source).shape).is_none().then(|| op.set_operand(rewriter, 0, source))
}

/// Replaces an `insert_slice` or a `parallel_insert_slice` by another of its kind.
pub(in crate::tensor) fn reinsert(
    op: Op,
    rewriter: &mut Rewriter,
    source: Value,
    dest: Value,
    slice: &Slice,
) -> Rewrite {
    if op.is::<ParallelInsertSlice>(rewriter) {
        ParallelInsertSlice::of(rewriter, source, dest, slice);
        return rewriter.erase(op);
    }
    let new = InsertSlice::of(rewriter, source, dest, slice);
    replace_through_cast(op, rewriter, new)
}

/// Where the ops go that compute an operand of an insertion. Nothing else may be next to a parallel one.
pub(in crate::tensor) fn before_insertion(ir: &Ir, op: Op) -> InsertionPoint {
    InsertionPoint::Before(op.parent(ir).filter(|_| op.is::<ParallelInsertSlice>(ir)).unwrap_or(op))
}

pub fn insert_constants(op: Op, rewriter: &mut Rewriter) -> Rewrite {
    let (source, dest, (old, dropped)) = (op.operand(rewriter, 0), op.operand(rewriter, 1), insertion(rewriter, op)?);
    let slice = constant_slice(rewriter, &old, dest)?;
    let ty = part_type(rewriter, source, &slice, &dropped);
    let source = rewriter.at(before_insertion(rewriter, op), |rewriter| Cast::if_needed(rewriter, ty, source));
    reinsert(op, rewriter, source, dest, &slice)
}

pub fn insert_casts(op: Op, rewriter: &mut Rewriter) -> Rewrite {
    let old = [0, 1].map(|index| op.operand(rewriter, index));
    let new @ [source, dest] = old.map(|tensor| before_forgetting(rewriter, tensor).unwrap_or(tensor));
    (new != old).then_some(())?;
    let (mut slice, dropped) = insertion(rewriter, op)?;
    let sizes = slice.sizes.iter_mut().zip(dropped).filter(|(_, dropped)| !dropped);
    for ((size, _), &known) in sizes.zip(&ranked(rewriter, source).shape).filter(|&(_, &known)| known != DYNAMIC) {
        *size = known.into();
    }
    slice.overrun(&ranked(rewriter, dest).shape).is_none().then_some(())?;
    reinsert(op, rewriter, source, dest, &slice)
}

pub fn concat_of_one(op: Concat, rewriter: &mut Rewriter) -> Rewrite {
    let [only] = op.inputs(rewriter)[..] else { return None };
    replace_through_cast(*op, rewriter, only)
}

/// Tells each input of a concatenation, and its result, the sizes that one of the inputs states.
pub fn concat_shapes(op: Concat, rewriter: &mut Rewriter) -> Rewrite {
    let (inputs, along, result) = (op.inputs(rewriter), op.dim(rewriter) as usize, op.result(rewriter));
    let joined = joined_shape(rewriter, &inputs, along);
    let sharpen = |&input: &Value| {
        let mut shape = joined.clone();
        shape[along] = ranked(rewriter, input).shape[along];
        let ty = with_shape(rewriter, input, &shape);
        Cast::if_needed(rewriter, ty, input)
    };
    let sharper: Values = inputs.iter().map(sharpen).collect();
    if sharper != inputs {
        op.set_operands(rewriter, &sharper);
        return Some(());
    }
    let stated = &ranked(rewriter, result).shape;
    let shape = join(&joined, stated).filter(|shape| shape[..] != stated[..])?;
    let new = Concat::build(rewriter, with_shape(rewriter, result, &shape), along as i64, &inputs);
    replace_through_cast(*op, rewriter, new)
}
