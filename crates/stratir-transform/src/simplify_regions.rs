//! Removes blocks that cannot be reached, and values that only feed each other around a loop of blocks.

use stratir_ir::__private::SlotMap;
use stratir_ir::interfaces::Branch;
use stratir_ir::prelude::*;

use crate::edges::{Positions, stop_passing};

/// Simplifies those regions of `parents` that have several blocks. Says whether anything changed.
pub(crate) fn simplify_regions(ir: &mut Ir, parents: &[Op]) -> Result<bool> {
    let mut changed = false;
    for parent in parents {
        for region in if parent.is_live(ir) { parent.regions(ir) } else { continue } {
            if let Some(entry) = region.entry(ir).filter(|entry| entry.next(ir).is_some()) {
                changed |= erase_unreachable(ir, region, entry)? | erase_dead_values(ir, region)?;
            }
        }
    }
    Ok(changed)
}

fn erase_unreachable(ir: &mut Ir, region: Region, entry: Block) -> Result<bool> {
    let (mut reached, mut pending) = (SlotMap::default(), vec![entry]);
    while let Some(block) = pending.pop() {
        if reached.insert(block, ()) {
            pending.extend_from_slice(&block.successors(ir));
        }
    }
    let unreachable: Vec<_> = region.blocks(ir).filter(|&block| !reached.contains(block)).collect();
    ir.erase(&[], &unreachable).map(|()| !unreachable.is_empty())
}

/// The values of the region that something with an effect needs, directly or through other values.
fn live_values(ir: &Ir, region: Region) -> SlotMap<Value, ()> {
    let mut pending = Vec::new();
    for block in region.blocks(ir) {
        let is_fixed = block.is_entry(ir) || block.uses(ir).any(|edge| edge.op.interface::<dyn Branch>(ir).is_none());
        pending.extend(is_fixed.then(|| block.arguments(ir)).into_iter().flatten());
        for op in block.ops(ir) {
            if let Some(branch) = op.interface::<dyn Branch>(ir) {
                let mut own: Vec<_> = op.operands(ir).into_iter().map(Some).collect();
                branch.all_forwarded(ir, op.successor_count(ir)).into_iter().for_each(|range| own[range].fill(None));
                pending.extend(own.into_iter().flatten());
            } else if !is_removable(ir, op) {
                op.walk(ir, |inner| pending.extend(inner.operands(ir)));
            }
        }
    }
    let mut positions = Positions::default();
    let mut live = SlotMap::with_room_for(region.ops(ir).count());
    while let Some(value) = pending.pop() {
        if !live.insert(value, ()) || value.block(ir).region(ir) != region {
            continue;
        }
        match value.defining_op(ir) {
            Some(op) if is_removable(ir, op) => pending.extend(op.operands(ir)),
            Some(_) => {}
            None => pending.extend(value.block(ir).uses(ir).filter_map(|edge| {
                let forwarded = positions.of(ir, edge)?;
                Some(edge.op.operand(ir, forwarded.start + value.index(ir)))
            })),
        }
    }
    live
}

fn is_removable(ir: &Ir, op: Op) -> bool {
    op.has::<NoMemoryEffect>(ir) && !op.has::<Terminator>(ir) && op.region_count(ir) == 0
}

fn erase_dead_values(ir: &mut Ir, region: Region) -> Result<bool> {
    if region.blocks(ir).skip(1).all(|block| block.argument_count(ir) == 0) {
        return Ok(false);
    }
    let live = live_values(ir, region);
    let has_dead_argument = |block: &Block| block.arguments(ir).iter().any(|&argument| !live.contains(argument));
    let shrinking: Vec<_> = region.blocks(ir).filter(has_dead_argument).collect();
    if shrinking.is_empty() {
        return Ok(false);
    }
    stop_passing(ir, &shrinking, |argument| !live.contains(argument));
    let is_dead = |op: &Op| is_removable(ir, *op) && !op.results(ir).iter().any(|&result| live.contains(result));
    ir.erase(&region.ops(ir).filter(is_dead).collect::<Vec<_>>(), &[])?;
    for block in shrinking {
        let arguments = block.arguments(ir);
        block.erase_arguments(ir, |index| !live.contains(arguments[index]))?;
    }
    Ok(true)
}
