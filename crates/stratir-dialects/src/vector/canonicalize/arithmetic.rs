//! Contractions, reductions and steps.

use stratir::prelude::*;

use crate::arith::{self, CmpIPredicate::*, FastMath};
use crate::vector::lanes::*;
use crate::vector::*;

/// Accumulates into what the result is added to, and not into zero.
pub fn absorb_addend(op: Contraction, rewriter: &mut Rewriter) -> Rewrite {
    let (zero, result) = (op.acc(rewriter).constant(rewriter)?, op.result(rewriter));
    let zero = zero.as_dense(rewriter).map_or(Some(zero), |dense| dense.splat_value(rewriter))?;
    let is_zero = zero.as_i64(rewriter) == Some(0) || zero.as_float(rewriter).is_some_and(|zero| zero.is_zero());
    (is_zero && op.kind(rewriter) == CombiningKind::Add && result.has_one_use(rewriter)).then_some(())?;
    let sum =
        result.users(rewriter).find(|user| user.is::<arith::AddF>(rewriter) || user.is::<arith::AddI>(rewriter))?;
    let mut state = op.state(rewriter);
    state.operands[2] = sum.operands(rewriter).into_iter().find(|&operand| operand != result)?;
    let merged = rewriter.at(InsertionPoint::Before(sum), |rewriter| rewriter.insert(&state));
    rewriter.replace_with(sum, merged)
}

/// Moves the rewriter to where the replacement of `op` goes. Gives the op to replace, and the mask if it is under one.
fn outside_mask(op: Op, rewriter: &mut Rewriter) -> (Op, Option<Value>) {
    let Some(masking) = Mask::of(rewriter, op) else { return (op, None) };
    rewriter.move_to(InsertionPoint::Before(*masking));
    (*masking, Some(masking.mask(rewriter)))
}

/// The lanes of `value`, whose reduced dimensions are all 1, in the shape of `result`.
fn squeezed(rewriter: &mut Rewriter, value: Value, result: Value) -> Value {
    let (ty, rank) = (result.ty(rewriter), dims(rewriter, value).len());
    match ty.as_vector(rewriter) {
        Some(_) => ShapeCast::build(rewriter, ty.with_scalar(rewriter, value.ty(rewriter).scalar(rewriter)), value),
        None => Extract::at(rewriter, value, &vec![0_i64; rank]),
    }
}

pub fn reduce_one_lane(op: Reduction, rewriter: &mut Rewriter) -> Rewrite {
    let (vector, acc, dest) = (op.vector(rewriter), op.acc(rewriter), op.dest(rewriter));
    dims(rewriter, vector).iter().all(|&dim| dim == (1, false)).then_some(())?;
    let (root, mask) = outside_mask(*op, rewriter);
    let mask = mask.map(|mask| squeezed(rewriter, mask, dest));
    let mut result = squeezed(rewriter, vector, dest);
    if let Some(acc) = acc {
        result = op.kind(rewriter).combine(rewriter, result, acc);
        let (flags, combination) = (op.fastmath(rewriter), result.defining_op(rewriter));
        if let Some(combination) =
            combination.filter(|_| flags != FastMath::NONE && dest.ty(rewriter).is_float(rewriter))
        {
            combination.set_attribute(rewriter, "fastmath", FastMath::encode(rewriter, flags));
        }
        result = mask.map_or(result, |mask| arith::Select::build(rewriter, mask, result, acc));
    }
    rewriter.replace(root, [result])
}

pub fn reduce_unit_dimensions(op: MultiDimReduction, rewriter: &mut Rewriter) -> Rewrite {
    let (source, acc) = (op.source(rewriter), op.acc(rewriter));
    let from = dims(rewriter, source);
    op.reduction_dims(rewriter).into_iter().all(|axis| from[axis as usize] == (1, false)).then_some(())?;
    let (root, mask) = outside_mask(*op, rewriter);
    let mask = mask.map(|mask| squeezed(rewriter, mask, acc));
    let source = squeezed(rewriter, source, acc);
    let result = op.kind(rewriter).combine(rewriter, acc, source);
    let result = mask.map_or(result, |mask| arith::Select::build(rewriter, mask, result, acc));
    rewriter.replace(root, [result])
}

/// Decides a comparison with a number that no lane of the step passes.
pub fn compare_step(op: Step, rewriter: &mut Rewriter) -> Rewrite {
    let step = op.result(rewriter);
    let length = fixed_shape(rewriter, step)?[0];
    let decide = |user: Op| {
        let compare = user.cast::<arith::CmpI>(rewriter).filter(|compare| compare.lhs(rewriter) == step)?;
        let limit = compare.rhs(rewriter).constant(rewriter)?.as_dense(rewriter)?.splat_value(rewriter)?;
        let (least, holds) = match compare.predicate(rewriter) {
            Ult | Ne => (length, true),
            Uge | Eq => (length, false),
            Ule => (length - 1, true),
            Ugt => (length - 1, false),
            _ => return None,
        };
        (limit.as_i64(rewriter)? >= least).then_some((compare, holds))
    };
    let (compare, holds) = step.users(rewriter).find_map(decide)?;
    let constant = arith::Constant::splat(rewriter, compare.result(rewriter).ty(rewriter), Attribute::bool(holds));
    rewriter.replace(compare, [constant])
}
