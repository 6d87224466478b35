//! Patterns that merge a cast with the op before it, or with the loop after it.

use stratir::prelude::*;
use stratir_dialects::memref::slice::kept;
use stratir_dialects::scf::{For, Forall};
use stratir_ir::Use;

use super::join;
use crate::tensor::sizes::{before_forgetting, destination, says_no_more};
use crate::tensor::{Bitcast, Cast, Empty, ExtractSlice, Mixed, Pad, ParallelInsertSlice, ranked};

pub fn bitcast_twice(op: Bitcast, rewriter: &mut Rewriter) -> Rewrite {
    let source = op.source(rewriter).defined_by::<Bitcast>(rewriter)?.source(rewriter);
    let is_valid = source.ty(rewriter).has_compatible_shape(rewriter, op.dest(rewriter).ty(rewriter));
    (is_valid && source != op.source(rewriter)).then(|| op.set_operand(rewriter, 0, source))
}

/// Skips a cast in the middle, unless it asserts something that neither end does.
pub fn cast_twice(op: Cast, rewriter: &mut Rewriter) -> Rewrite {
    let middle = op.source(rewriter);
    let source = middle.defined_by::<Cast>(rewriter)?.source(rewriter);
    let [first, between, last] = [source, middle, op.dest(rewriter)].map(|tensor| tensor.ty(rewriter).shape(rewriter));
    let ends = match (first, last) {
        (Some(first), Some(last)) => Some(join(first, last)?),
        _ => first.or(last).map(<[i64]>::to_vec),
    };
    let is_implied = between.is_none_or(|between| ends.is_some_and(|ends| join(&ends, between) == Some(ends)));
    (is_implied && source != middle).then(|| op.set_operand(rewriter, 0, source))
}

/// Gives the op before a cast the sizes that the cast adds.
pub fn sharpen_maker(op: Cast, rewriter: &mut Rewriter) -> Rewrite {
    let (source, ty) = (op.source(rewriter), op.dest(rewriter).ty(rewriter));
    says_no_more(rewriter, source.ty(rewriter), ty).then_some(())?;
    let (maker, shape) = (source.defining_op(rewriter)?, ty.shape(rewriter)?.to_vec());
    let new = if let Some(empty) = maker.cast::<Empty>(rewriter) {
        let sizes = Mixed::join(&ranked(rewriter, source).shape, &empty.dynamic_sizes(rewriter));
        Empty::of_type(rewriter, ty, &sizes)
    } else if let Some(part) = maker.cast::<ExtractSlice>(rewriter) {
        let (whole, mut slice) = (part.source(rewriter), part.slice(rewriter));
        let dimensions = kept(&(0..slice.sizes.len()).collect::<Vec<_>>(), &part.dropped_dimensions(rewriter));
        for (dimension, size) in dimensions.into_iter().zip(shape).filter(|&(_, size)| size != DYNAMIC) {
            slice.sizes[dimension] = size.into();
        }
        slice.overrun(&ranked(rewriter, whole).shape).is_none().then_some(())?;
        ExtractSlice::from_slice(rewriter, ty, whole, &slice)
    } else {
        (maker.is::<Pad>(rewriter) && source.has_one_use(rewriter)).then_some(())?;
        source.set_type(rewriter, ty);
        source
    };
    rewriter.replace(op, [new])
}

/// Whether every iteration of a loop passes on a tensor of the sizes that it got at this position.
fn keeps_sizes(ir: &Ir, op: For, position: usize, depth: usize) -> bool {
    const DEEPEST: usize = 16;
    let from = |&tensor: &Value| match tensor.defined_by::<For>(ir) {
        Some(inner) => {
            let position = tensor.index(ir);
            (depth < DEEPEST && keeps_sizes(ir, inner, position, depth + 1)).then(|| inner.init_args(ir)[position])
        }
        None => destination(ir, tensor).or_else(|| Some(tensor.defined_by::<Cast>(ir)?.source(ir))),
    };
    let (body, argument) = (op.body(ir), op.iter_args(ir)[position]);
    let yielded = body.last_op(ir).map(|last| last.operand(ir, position));
    let mut origins = std::iter::successors(yielded, from).take_while(|tensor| tensor.block(ir) == body);
    origins.any(|tensor| tensor == argument)
}

/// Gives `value` another type. Its users get a cast to the old one, except for those that `take_either`.
fn retype(rewriter: &mut Rewriter, value: Value, ty: Type, take_either: impl Fn(&Ir, Use) -> bool) {
    let (old, point) = (value.ty(rewriter), InsertionPoint::after_definition(rewriter, value));
    value.set_type(rewriter, ty);
    let cast = rewriter.at(point, |rewriter| Cast::create(rewriter, old, value));
    value.replace_uses_if(rewriter, cast.dest(rewriter), |ir, usage| usage.op != *cast && !take_either(ir, usage));
}

fn is_shared_write(ir: &Ir, usage: Use) -> bool {
    usage.op.is::<ParallelInsertSlice>(ir) && usage.index == 1
}

/// Lets a loop carry `source` in the place of the cast of it that is one of its operands.
fn carry(rewriter: &mut Rewriter, Use { op, index, .. }: Use, source: Value) -> Rewrite {
    (op.is::<For>(rewriter) || op.is::<Forall>(rewriter)).then_some(())?;
    let (body, ty) = (op.region(rewriter, 0).entry(rewriter)?, source.ty(rewriter));
    let from_end = op.operand_count(rewriter) - index;
    let position = op.result_count(rewriter) - from_end;
    let (argument, last) = (body.argument(rewriter, body.argument_count(rewriter) - from_end), body.last_op(rewriter)?);
    if let Some(serial) = op.cast::<For>(rewriter) {
        keeps_sizes(rewriter, serial, position, 0).then_some(())?;
        let next = last.operand(rewriter, position);
        next.ty(rewriter).has_compatible_shape(rewriter, ty).then_some(())?;
        let next = rewriter.at(InsertionPoint::Before(last), |rewriter| Cast::build(rewriter, ty, next));
        last.set_operand(rewriter, position, next);
    } else {
        let writes = argument.uses(rewriter).filter(|&usage| is_shared_write(rewriter, usage));
        let mut writes = writes.filter_map(|usage| usage.op.cast::<ParallelInsertSlice>(rewriter));
        let fits = writes.all(|write| write.slice(rewriter).overrun(&ranked(rewriter, source).shape).is_none());
        drop(writes);
        fits.then_some(())?;
    }
    op.set_operand(rewriter, index, source);
    retype(rewriter, argument, ty, is_shared_write);
    retype(rewriter, op.result(rewriter, position), ty, |_, _| false);
    Some(())
}

/// Moves a cast that forgets sizes into, and past, the loops that start from it.
pub fn sharpen_loops(op: Cast, rewriter: &mut Rewriter) -> Rewrite {
    let source = before_forgetting(rewriter, op.dest(rewriter))?;
    let uses: Vec<_> = op.dest(rewriter).uses(rewriter).collect();
    uses.into_iter().filter_map(|usage| carry(rewriter, usage, source)).last()
}
