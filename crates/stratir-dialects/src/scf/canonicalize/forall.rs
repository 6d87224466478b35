//! Patterns for `forall`.

use stratir::prelude::*;

use super::{any_marked, drop_arguments, drop_results, without};
use crate::memref::Mixed;
use crate::scf::build::terminator;
use crate::scf::{Forall, ParallelUpdate};

/// The lower bounds, the upper bounds and the steps.
type Grid = [Vec<Mixed>; 3];

fn grid(ir: &Ir, op: Forall) -> Grid {
    [
        Mixed::join(&op.static_lower_bound(ir), &op.dynamic_lower_bound(ir)),
        Mixed::join(&op.static_upper_bound(ir), &op.dynamic_upper_bound(ir)),
        Mixed::join(&op.static_step(ir), &op.dynamic_step(ir)),
    ]
}

fn set_grid(op: Forall, rewriter: &mut Rewriter, grid: &Grid) {
    for ([operands, constants], list) in Forall::LISTS.into_iter().zip(grid) {
        let (fixed, values) = Mixed::split(list);
        op.set_values(rewriter, operands, &values);
        op.set_field_attribute(rewriter, constants, Attribute::i64_array(rewriter, &fixed));
    }
}

/// The ops that write to the shared tensors.
fn updates(ir: &Ir, op: Forall) -> Vec<(Op, Box<dyn ParallelUpdate>)> {
    let ops = terminator(ir, op.region(ir)).region(ir, 0).ops(ir);
    ops.filter_map(|update| Some((update, update.interface(ir)?))).collect()
}

/// Moves constant bounds and steps into the op.
pub fn constant_grid(op: Forall, rewriter: &mut Rewriter) -> Rewrite {
    let old = grid(rewriter, op);
    let new: Grid = old.each_ref().map(|list| list.iter().map(|item| item.folded(rewriter)).collect());
    (new != old).then(|| set_grid(op, rewriter, &new))
}

/// Stops sharing the tensors that nothing writes to, and those that nothing looks at afterwards.
pub fn needless_outputs(op: Forall, rewriter: &mut Rewriter) -> Rewrite {
    let (body, rank, outputs) = (op.body(rewriter), op.rank(rewriter), op.outputs(rewriter));
    let (results, updates) = (op.results(rewriter), updates(rewriter, op));
    let mut written = vec![false; outputs.len()];
    for (_, update) in &updates {
        let positions: Vec<_> = update.destinations(rewriter).iter().map(|dest| dest.index(rewriter) - rank).collect();
        let is_wanted = positions.iter().any(|&at| !results[at].is_unused(rewriter));
        positions.into_iter().for_each(|at| written[at] |= is_wanted);
    }
    let needless = any_marked(written.into_iter().map(|written| !written))?;
    for (inner, update) in updates {
        if update.destinations(rewriter).iter().any(|dest| needless[dest.index(rewriter) - rank]) {
            rewriter.erase(inner)?;
        }
    }
    for i in (0..outputs.len()).filter(|&i| needless[i]) {
        body.argument(rewriter, rank + i).replace_uses(rewriter, outputs[i]);
        results[i].replace_uses(rewriter, outputs[i]);
    }
    op.set_values(rewriter, Forall::OUTPUTS, &without(&outputs, &needless).collect::<Values>());
    drop_arguments(body, rewriter, rank, &needless)?;
    drop_results(*op, rewriter, &needless)
}

/// Puts the body of a loop with no dimensions in its place.
fn inline(op: Forall, rewriter: &mut Rewriter) -> Rewrite {
    let (body, last, outputs) = (op.body(rewriter), terminator(rewriter, op.region(rewriter)), op.outputs(rewriter));
    let mut results = outputs.clone();
    for (_, update) in updates(rewriter, op) {
        let positions: Vec<_> = update.destinations(rewriter).iter().map(|dest| dest.index(rewriter)).collect();
        let before: Values = positions.iter().map(|&at| results[at]).collect();
        let after = update.apply(&mut Builder::before(rewriter.ir_mut(), last), &before);
        positions.into_iter().zip(after).for_each(|(at, tensor)| results[at] = tensor);
    }
    rewriter.erase(last)?;
    body.inline_at(rewriter, InsertionPoint::Before(*op), &outputs);
    rewriter.replace(op, results)
}

/// Removes the dimensions that have one iteration, and the whole loop if one has none.
///
/// A loop that is mapped to a device keeps its dimensions, and only stops using their variables.
pub fn trivial_grid(op: Forall, rewriter: &mut Rewriter) -> Rewrite {
    let (body, grid) = (op.body(rewriter), grid(rewriter, op));
    let trips = |at: usize| match grid.each_ref().map(|list| list[at]) {
        [lower, upper, _] if lower == upper => Some(0),
        [Mixed::Static(lower), Mixed::Static(upper), Mixed::Static(step @ 1..)] => {
            Some(if upper < lower { 0 } else { upper.abs_diff(lower).div_ceil(step as u64) })
        }
        _ => None,
    };
    let counts: Vec<_> = (0..op.rank(rewriter)).map(trips).collect();
    let is_mapped = op.mapping(rewriter).is_some_and(|mapping| !mapping.is_empty());
    if !is_mapped && counts.contains(&Some(0)) {
        return rewriter.replace(op, op.outputs(rewriter));
    }
    let single: Vec<_> = counts.iter().map(|&count| count == Some(1)).collect();
    let mut changed = None;
    for at in (0..single.len()).filter(|&at| single[at]) {
        if !body.argument(rewriter, at).is_unused(rewriter) {
            let first = grid[0][at].materialize(rewriter);
            body.argument(rewriter, at).replace_uses(rewriter, first);
            changed = Some(());
        }
    }
    if is_mapped || !single.is_empty() && !single.contains(&true) {
        return changed;
    }
    set_grid(op, rewriter, &grid.each_ref().map(|list| without(list, &single).collect()));
    let outcome = body.erase_arguments(rewriter, |at| single.get(at) == Some(&true));
    rewriter.check(outcome)?;
    if single.contains(&false) { Some(()) } else { inline(op, rewriter) }
}
