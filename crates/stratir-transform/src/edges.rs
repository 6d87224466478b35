//! Reading and changing the values on many edges, at one cost for each branch however many edges it has.

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use stratir_ir::Use;
use stratir_ir::interfaces::Branch;
use stratir_ir::prelude::*;

/// Where the values of edges are among their branches' operands. It holds until a branch gains or loses any.
#[derive(Default)]
pub(crate) struct Positions(HashMap<Op, Vec<Range<usize>>>);

impl Positions {
    /// Absent if the op is not a [`Branch`].
    pub fn of(&mut self, ir: &Ir, Use { op, index }: Use) -> Option<Range<usize>> {
        let (branch, count) = (op.interface::<dyn Branch>(ir)?, op.successor_count(ir));
        if count <= 2 {
            return Some(branch.forwarded(ir, index));
        }
        Some(self.0.entry(op).or_insert_with(|| branch.all_forwarded(ir, count))[index].clone())
    }
}

/// Has `edit` change the values on each edge of the branches that lead to `blocks`, given where that edge leads.
pub(crate) fn edit_branches_to(ir: &mut Ir, blocks: &[Block], mut edit: impl FnMut(&Ir, Block, &mut Values)) {
    let mut seen = HashSet::default();
    let branches = blocks.iter().flat_map(|block| block.uses(ir)).map(|edge| edge.op).filter(|op| seen.insert(*op));
    for op in branches.collect::<Vec<_>>() {
        let Some(mut lists) = op.all_forwarded_operands(ir) else { continue };
        op.successors(ir).into_iter().zip(&mut lists).for_each(|(target, values)| edit(ir, target, values));
        op.set_all_forwarded_operands(ir, &lists);
    }
}

/// Takes the values for those arguments of `blocks` that `is_dropped` picks off the edges. It must pick no others.
pub(crate) fn stop_passing(ir: &mut Ir, blocks: &[Block], is_dropped: impl Fn(Value) -> bool) {
    edit_branches_to(ir, blocks, |ir, target, values| {
        let mut arguments = target.arguments(ir).into_iter();
        values.retain(|_| !arguments.next().is_some_and(&is_dropped));
    });
}
