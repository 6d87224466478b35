use stratir::prelude::*;

use super::arithmetic::loop_sizes;
use super::{dimensions, has_type};
use crate::vector::Transfer;
use crate::vector::infer::{Dimension, vector_of};
use crate::vector::ops::*;

/// The dimensions of a mask that needs `count` bounds. One with no dimensions is bounded as if it had one lane.
fn bounded(op: Op, ir: &Ir, count: usize) -> Result<Vec<Dimension>> {
    let mut shape = dimensions(ir, op.result(ir, 0));
    shape.extend(shape.is_empty().then_some((1, false)));
    ensure!(count == shape.len(), op, ir, "needs {} bounds, but has {count}", shape.len());
    Ok(shape)
}

pub fn create_mask(op: CreateMask, ir: &Ir) -> Result<()> {
    bounded(*op, ir, op.operand_count(ir)).map(drop)
}

pub fn constant_mask(op: ConstantMask, ir: &Ir) -> Result<()> {
    let bounds = op.mask_dim_sizes(ir);
    for (&bound, (size, is_scalable)) in bounds.iter().zip(bounded(*op, ir, bounds.len())?) {
        ensure!((0..=size).contains(&bound), op, ir, "has the bound {bound} for a dimension of size {size}");
        ensure!(!is_scalable || bound == 0 || bound == size, op, ir, "must set all or none of a scalable dimension");
    }
    let is_empty = bounds.contains(&0);
    ensure!(!is_empty || bounds.iter().all(|&bound| bound == 0), op, ir, "sets no lane, so all its bounds must be 0");
    Ok(())
}

pub fn mask(op: Mask, ir: &Ir) -> Result<()> {
    let ops: Vec<_> = op.mask_region(ir).ops(ir).take(3).collect();
    ensure!(ops.len() <= 2, op, ir, "masks one op, but has more");
    let Some(yielded) = ops.last().filter(|last| last.is::<Yield>(ir)).map(|last| last.operands(ir)) else {
        return Err(op.error(ir, "needs a region that ends in `vector.yield`"));
    };
    let (given, results) = (yielded.iter().map(|value| value.ty(ir)).collect::<Types>(), op.result_types(ir));
    ensure!(given == results, op, ir, "yields ({}) for results ({})", Type::list(ir, &given), Type::list(ir, &results));
    if let Some(passthru) = op.passthru(ir) {
        ensure!(results.len() == 1, op, ir, "has a passthru, so it needs one result");
        has_type(*op, ir, "a passthru", passthru, results[0])?;
    }

    let Some(masked) = op.masked_op(ir) else { return Ok(()) };
    let name = masked.name(ir);
    let Some(expected) = mask_for(ir, masked) else { return Err(op.error(ir, format_args!("cannot mask `{name}`"))) };
    ensure!(yielded == masked.results(ir), op, ir, "must yield just the results of its `{name}`");
    let passes_through = masked.is::<TransferRead>(ir);
    ensure!(op.passthru(ir).is_none() || passes_through, op, ir, "takes no passthru for a `{name}`");
    has_type(*op, ir, "a mask", op.mask(ir), expected)
}

/// The type of mask that a valid op takes, if it can be masked.
fn mask_for(ir: &Ir, op: Op) -> Option<Type> {
    if let Some(place) = Transfer::of(ir, op) {
        let vector = if op.is::<TransferRead>(ir) { op.result(ir, 0) } else { op.operand(ir, 0) };
        return Some(place.mask_type(ir, vector.ty(ir)));
    }
    let shape = if let Some(contraction) = op.cast(ir) {
        let [lhs, rhs] = [0, 1].map(|side| loop_sizes(contraction, ir, side));
        lhs.into_iter().zip(rhs).filter_map(|(lhs, rhs)| rhs.or(lhs)).collect()
    } else if op.is::<Gather>(ir) || op.is::<OuterProduct>(ir) {
        dimensions(ir, op.result(ir, 0))
    } else if op.is::<Reduction>(ir) || op.is::<MultiDimReduction>(ir) {
        dimensions(ir, op.operand(ir, 0))
    } else {
        return None;
    };
    Some(vector_of(ir, shape, Type::I1))
}
