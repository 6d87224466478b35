//! Merges blocks that do the same, and drops block arguments that always receive the same value.

use std::hash::Hash;

use foldhash::{HashMap, HashSet};
use stratir_ir::interfaces::Branch;
use stratir_ir::prelude::*;

use crate::edges::{Positions, edit_branches_to, stop_passing};

/// Works on the regions inside `scope`, without entering isolated ops. Says whether anything changed.
pub(crate) fn merge_blocks(ir: &mut Ir, scope: Op) -> Result<bool> {
    let mut regions = Vec::new();
    scope.walk(ir, |op| {
        if op != scope && op.has::<IsolatedFromAbove>(ir) {
            return Walk::Skip;
        }
        regions.extend(op.regions(ir).into_iter().filter(|region| region.blocks(ir).nth(1).is_some()));
        Walk::Enter
    });
    let mut changed = false;
    for region in regions {
        let mut pending = vec![region.blocks(ir).collect::<Vec<_>>()];
        let positions: HashMap<Block, usize> = region.blocks(ir).zip(0..).collect();
        let mut erased = HashSet::default();
        while let Some(mut blocks) = pending.pop() {
            blocks.retain(|block| !erased.contains(block));
            blocks.sort_by_key(|block| positions[block]);
            for group in alike(ir, &blocks) {
                // An earlier merge may have added operands to these blocks' terminators.
                for group in alike(ir, &group) {
                    if merge(ir, &group)? {
                        changed = true;
                        erased.extend(group[1..].iter().copied());
                        let mut seen = HashSet::default();
                        pending.push(group[0].predecessors(ir).filter(|block| seen.insert(*block)).collect());
                    }
                }
            }
        }
        changed |= drop_redundant_arguments(ir, region)?;
    }
    Ok(changed)
}

/// The groups of two or more blocks that have one shape.
fn alike(ir: &Ir, blocks: &[Block]) -> Vec<Vec<Block>> {
    let (mut numbers, mut groups) = (HashMap::default(), Vec::<Vec<Block>>::new());
    for &block in blocks {
        let Some(shape) = shape(ir, block) else { continue };
        let number = *numbers.entry(shape).or_insert(groups.len());
        if number == groups.len() {
            groups.push(Vec::new());
        }
        groups[number].push(block);
    }
    groups.retain(|group| group.len() > 1);
    groups
}

/// All that a block does, but for which values it takes from outside. A block that cannot be merged has none.
fn shape(ir: &Ir, block: Block) -> Option<impl Hash + Eq> {
    if block.is_entry(ir) || block.ops(ir).any(|op| op.regions(ir).iter().any(|region| !region.is_empty(ir))) {
        return None;
    }
    let defined = block.arguments(ir).into_iter().chain(block.ops(ir).flat_map(|op| op.results(ir)));
    let numbers: HashMap<Value, usize> = defined.zip(0..).collect();
    if numbers.keys().any(|value| value.users(ir).any(|user| user.block(ir) != Some(block))) {
        return None;
    }
    let describe = |op: Op| {
        let operands: Vec<_> =
            op.operands(ir).iter().map(|value| (value.ty(ir), numbers.get(value).copied())).collect();
        let properties: Vec<_> = op.properties(ir).collect();
        (op.definition(ir), operands, op.result_types(ir), properties, op.attributes(ir), op.successors(ir))
    };
    Some((block.argument_types(ir), block.ops(ir).map(describe).collect::<Vec<_>>()))
}

/// Keeps the first of blocks with one shape. The values in which they differ become its arguments.
fn merge(ir: &mut Ir, group: &[Block]) -> Result<bool> {
    let leader = group[0];
    let operands: Vec<Vec<Value>> =
        group.iter().map(|block| block.ops(ir).flat_map(|op| op.operands(ir)).collect()).collect();
    let places = leader.ops(ir).flat_map(|op| (0..op.operand_count(ir)).map(move |index| (op, index)));
    let mut differences = Vec::new();
    for (position, place) in places.collect::<Vec<_>>().into_iter().enumerate() {
        let values: Vec<_> = operands.iter().map(|all| all[position]).collect();
        if values[0].block(ir) != leader && values.iter().any(|value| *value != values[0]) {
            differences.push((place, values));
        }
    }
    let edges: Vec<Vec<_>> = group.iter().map(|block| block.uses(ir).collect()).collect();
    if !differences.is_empty() {
        let can_pass = edges.iter().flatten().all(|edge| edge.op.interface::<dyn Branch>(ir).is_some());
        // A terminator cannot pass on its own result.
        let from_terminator = |value: &Value| value.defining_op(ir).is_some_and(|op| op.successor_count(ir) > 0);
        // In a nested region, an argument is not always allowed where an outer value is, as in an affine subscript.
        let parent = leader.parent(ir);
        let is_nested = parent.is_registered(ir) && !parent.has::<IsolatedFromAbove>(ir);
        if !can_pass || is_nested || differences.iter().flat_map(|(_, values)| values).any(from_terminator) {
            return Ok(false);
        }
    }
    let (mut arguments, mut added) = (HashMap::default(), Vec::new());
    for ((op, index), values) in &differences {
        let argument = *arguments.entry(values).or_insert_with(|| {
            added.push(values);
            let (ty, location) = (values[0].ty(ir), values[0].location(ir));
            leader.add_argument(ir, ty, location)
        });
        op.set_operand(ir, *index, argument);
    }
    if !added.is_empty() {
        let members: HashMap<Block, usize> = group.iter().copied().zip(0..).collect();
        edit_branches_to(ir, group, |_, target, passed| {
            passed.extend(members.get(&target).into_iter().flat_map(|&at| added.iter().map(move |values| values[at])));
        });
    }
    edges.iter().flatten().for_each(|edge| edge.op.set_successor(ir, edge.index, leader));
    ir.erase(&[], &group[1..]).map(|()| true)
}

fn drop_redundant_arguments(ir: &mut Ir, region: Region) -> Result<bool> {
    let (mut positions, mut redundant, mut shrinking) = (Positions::default(), HashSet::default(), Vec::new());
    for block in region.blocks(ir).skip(1).filter(|block| block.argument_count(ir) > 0).collect::<Vec<_>>() {
        let passed = block.uses(ir).map(|edge| Some(edge.op.operands_in(ir, positions.of(ir, edge)?)));
        let Some(passed) = passed.collect::<Option<Vec<_>>>().filter(|passed| !passed.is_empty()) else { continue };
        let known = redundant.len();
        for (index, (argument, &first)) in block.arguments(ir).into_iter().zip(&passed[0]).enumerate() {
            let is_same = passed.iter().all(|values| values[index] == first);
            if is_same && first.block(ir) != block && first.ty(ir) == argument.ty(ir) {
                argument.replace_uses(ir, first);
                redundant.insert(argument);
            }
        }
        shrinking.extend((redundant.len() > known).then_some(block));
    }
    stop_passing(ir, &shrinking, |argument| redundant.contains(&argument));
    for block in &shrinking {
        let arguments = block.arguments(ir);
        block.erase_arguments(ir, |index| redundant.contains(&arguments[index]))?;
    }
    Ok(!shrinking.is_empty())
}
