//! Patterns that spread what is known of sizes over the operands and results of an op.

use stratir::prelude::*;

use crate::linalg::Structured;
use crate::linalg::structured::shape;
use crate::tensor::sizes::{before_forgetting, says_no_more};
use crate::tensor::{Cast, with_shape};

/// The size of each loop if the operands had these shapes; `None` if they contradict each other.
fn loop_sizes(ir: &Ir, op: &dyn Structured, shapes: &[&[i64]]) -> Option<Vec<i64>> {
    let (maps, mut sizes) = (op.indexing_maps(ir), vec![DYNAMIC; op.iterators(ir).len()]);
    let stated = || maps.iter().zip(shapes).flat_map(|(map, shape)| shape.iter().enumerate().map(move |it| (map, it)));
    for (map, (at, &size)) in stated().filter(|(_, (_, size))| **size != DYNAMIC) {
        if let Some(dim) = map.results()[at].as_dim() {
            [DYNAMIC, size].contains(&std::mem::replace(&mut sizes[dim as usize], size)).then_some(())?;
        }
    }
    if sizes.iter().all(|&size| size > 0) {
        let last: Vec<_> = sizes.iter().map(|size| size - 1).collect();
        let fits = |map: &stratir_ir::affine::AffineMap, at: usize, size| {
            map.evaluate(&last, &[]).is_none_or(|indices| indices[at] < size)
        };
        stated().all(|(map, (at, &size))| size == DYNAMIC || fits(map, at, size)).then_some(())?;
    }
    Some(sizes)
}

/// Whether a structured op or a softmax may have operands of these shapes. Code that never runs need not.
pub fn agree(ir: &Ir, op: Op, shapes: &[&[i64]]) -> Option<()> {
    match op.interface::<dyn Structured>(ir) {
        Some(op) => loop_sizes(ir, &*op, shapes).map(drop),
        None => shapes[0].iter().zip(shapes[1]).all(|(&a, &b)| a == b || a.min(b) == DYNAMIC).then_some(()),
    }
}

/// Gives the result of `op` the type of its new output. The users get a cast to the old type.
pub(super) fn retype(rewriter: &mut Rewriter, op: Op, result: usize, output: Value) {
    let (result, ty) = (op.result(rewriter, result), output.ty(rewriter));
    let old = result.ty(rewriter);
    if old != ty {
        result.set_type(rewriter, ty);
        let cast = rewriter.at(InsertionPoint::after(rewriter, op), |rewriter| Cast::create(rewriter, old, result));
        let value = cast.dest(rewriter);
        result.replace_uses_if(rewriter, value, |_, usage| usage.op != *cast);
    }
}

/// Sets the operands of an op whose last ones are its outputs.
fn take(rewriter: &mut Rewriter, op: Op, operands: &[Value]) -> Rewrite {
    op.set_operands(rewriter, operands);
    let outputs = &operands[operands.len() - op.result_count(rewriter)..];
    for (result, &output) in outputs.iter().enumerate().rev() {
        retype(rewriter, op, result, output);
    }
    Some(())
}

/// The operands from before the casts that forget sizes, if there is such a cast.
pub(super) fn uncast_operands(ir: &Ir, op: Op) -> Option<Values> {
    let old = op.operands(ir);
    let new: Values = old.iter().map(|&operand| before_forgetting(ir, operand).unwrap_or(operand)).collect();
    (new != old).then_some(new)
}

pub fn of_casts(op: Op, rewriter: &mut Rewriter) -> Rewrite {
    let operands = uncast_operands(rewriter, op)?;
    agree(rewriter, op, &operands.iter().map(|&operand| shape(rewriter, operand)).collect::<Vec<_>>())?;
    take(rewriter, op, &operands)
}

/// Casts each operand to the sizes that the others tell.
pub fn infer(op: Op, rewriter: &mut Rewriter) -> Rewrite {
    let mut operands = op.operands(rewriter);
    let shapes: Vec<_> = operands.iter().map(|&operand| shape(rewriter, operand)).collect();
    (op.result_count(rewriter) > 0 && shapes.iter().any(|shape| shape.contains(&DYNAMIC))).then_some(())?;
    let structured = op.interface::<dyn Structured>(rewriter)?;
    let maps = structured.indexing_maps(rewriter);
    maps.iter().all(|map| map.is_projected_permutation()).then_some(())?;
    let sizes = loop_sizes(rewriter, &*structured, &shapes)?;
    let mut is_changed = false;
    for (operand, map) in operands.iter_mut().zip(maps) {
        let known = map.results().iter().map(|expr| Some(sizes[expr.as_dim()? as usize])).collect::<Option<Vec<_>>>();
        if let Some(known) = known.filter(|known| known != shape(rewriter, *operand)) {
            let ty = with_shape(rewriter, *operand, &known);
            (*operand, is_changed) = (Cast::build(rewriter, ty, *operand), true);
        }
    }
    is_changed.then(|| take(rewriter, op, &operands))?
}

/// Moves a cast that adds sizes from the result of a structured op to its output.
pub fn cast_of_result(cast: Cast, rewriter: &mut Rewriter) -> Rewrite {
    let (result, ty) = (cast.source(rewriter), cast.dest(rewriter).ty(rewriter));
    // In another block, the cast may hold only under a condition.
    let op = result.defining_op(rewriter).filter(|op| op.block(rewriter) == cast.block(rewriter))?;
    says_no_more(rewriter, result.ty(rewriter), ty).then_some(())?;
    let at = op.interface::<dyn Structured>(rewriter)?.inputs(rewriter).len() + result.index(rewriter);
    let mut operands = op.operands(rewriter);
    let mut shapes: Vec<_> = operands.iter().map(|&operand| shape(rewriter, operand)).collect();
    shapes[at] = ty.shape(rewriter)?;
    agree(rewriter, op, &shapes)?;
    operands[at] = rewriter.at(InsertionPoint::Before(op), |rewriter| Cast::build(rewriter, ty, operands[at]));
    take(rewriter, op, &operands)?;
    rewriter.replace(cast, [result])
}

/// Erases an op on a buffer without elements.
pub fn on_nothing(op: Op, rewriter: &mut Rewriter) -> Rewrite {
    let is_empty = |&operand: &Value| shape(rewriter, operand).contains(&0);
    (op.result_count(rewriter) == 0 && op.operands(rewriter).iter().any(is_empty)).then_some(())?;
    rewriter.erase(op)
}
