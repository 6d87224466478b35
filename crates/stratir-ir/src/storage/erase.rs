//! Erasing. Whatever is erased must have no user that stays; if it has one, nothing changes.

use smallvec::SmallVec;

use super::arena::{Arena, Target};
use super::{Block, Change, Edit, Ir, Op, Value};
use crate::{Diagnostic, Location, Result};

/// The slots, all of one arena, that go together.
#[derive(Default)]
struct Doomed {
    ops: SmallVec<[u32; 4]>,
    blocks: SmallVec<[u32; 4]>,
    regions: SmallVec<[u32; 4]>,
    arenas: SmallVec<[u32; 4]>,
}

impl Doomed {
    fn add_nested(&mut self, arena: &Arena) {
        let (mut ops_done, mut blocks_done) = (0, 0);
        while ops_done < self.ops.len() || blocks_done < self.blocks.len() {
            self.ops.extend(self.blocks[blocks_done..].iter().flat_map(|&block| arena.ops_of(block)));
            blocks_done = self.blocks.len();
            for structure in self.ops[ops_done..].iter().filter_map(|&op| arena.structure(&arena.ops[op])) {
                if structure.body == arena.id {
                    self.regions.extend_from_slice(&structure.regions);
                    self.blocks.extend(structure.regions.iter().flat_map(|&region| arena.blocks_of(region)));
                } else {
                    self.arenas.push(structure.body);
                }
            }
            ops_done = self.ops.len();
        }
    }

    /// The ops that stay, and use something that goes. The doomed ops must be marked.
    fn outside_users(&self, arena: &Arena) -> Vec<Op> {
        let ops = self.ops.iter().map(|&op| &arena.ops[op]);
        let blocks = self.blocks.iter().map(|&block| &arena.blocks[block]);
        let results = ops.flat_map(|op| op.results..op.results + u32::from(op.result_count));
        let values = results.chain(blocks.clone().flat_map(|block| block.arguments.iter().copied()));
        let firsts = values.map(|value| arena.values[value].first_use).chain(blocks.map(|block| block.first_use));
        let users = firsts.flat_map(|first| arena.use_chain(first)).map(|slot| arena.uses[slot].op);
        users.filter(|&user| !arena.ops[user].doomed).map(|user| arena.op(user)).collect()
    }
}

impl Arena {
    #[inline]
    fn drop_uses(&mut self, op: u32, journal: &mut Option<Vec<Change>>) {
        let data = &self.ops[op];
        let edges = self.structure(data).map_or(0..0, |s| s.successors..s.successors + s.successor_count);
        for operand in data.operands..data.operands + data.operand_count {
            journal.iter_mut().for_each(|log| log.push(Change::Released(self.value(self.uses[operand].target))));
            self.unlink(Target::Value, operand);
        }
        edges.for_each(|edge| self.unlink(Target::Block, edge));
    }
}

impl Op {
    /// Erases the op and all that is in it. If another op uses a result, this fails, shows the users, and changes nothing.
    #[track_caller]
    pub fn erase(self, ir: &mut impl Edit) -> Result<()> {
        ir.ir_mut().erase(&[self], &[])
    }

    /// Makes the users of the results use `values` instead, and erases the op.
    #[track_caller]
    pub fn replace(self, ir: &mut impl Edit, values: &[Value]) -> Result<()> {
        ir.ir_mut().replace(self, values)
    }
}

impl Block {
    /// Erases the block and its ops. If a branch leads to it or another op uses one of its values, nothing changes.
    #[track_caller]
    pub fn erase(self, ir: &mut impl Edit) -> Result<()> {
        ir.ir_mut().erase(&[], &[self])
    }
}

impl Ir {
    #[track_caller]
    fn replace(&mut self, op: Op, values: &[Value]) -> Result<()> {
        let results = op.results(self);
        self.require_values(values, op.0.arena);
        let (given, wanted) = (values.len(), results.len());
        crate::ensure!(given == wanted, op, self, "has {wanted} results, so {given} values cannot replace it");
        let goes_too = |value: &Value| match op.region_count(self) {
            0 => value.defining_op(self) == Some(op),
            _ if value.block(self) == op.block(self).unwrap_or(value.block(self)) => {
                value.defining_op(self) == Some(op)
            }
            _ => op.contains(self, value.block(self).parent(self)),
        };
        crate::ensure!(
            !values.iter().any(goes_too),
            op,
            self,
            "cannot be replaced by a value that would be erased with it"
        );
        results.iter().zip(values).for_each(|(result, &value)| result.replace_uses(self, value));
        self.erase(&[op], &[])
    }

    /// Erases several ops and blocks at once, so they may use each other. All must be in one function, and
    /// none inside another. If anything that stays uses them, this fails and changes nothing.
    #[track_caller]
    pub fn erase(&mut self, ops: &[Op], blocks: &[Block]) -> Result<()> {
        let Some(id) = ops.first().map(|op| op.0.arena).or(blocks.first().map(|block| block.0.arena)) else {
            return Ok(());
        };
        // Nearly always it is one op, with nothing inside it and nothing in the way.
        if let ([op], []) = (ops, blocks)
            && op.region_count(self) == 0
            && op.is_unused(self)
        {
            let (arena, journal) = self.arena_and_journal(id);
            arena.remove_op(op.0.slot);
            arena.drop_uses(op.0.slot, journal);
            arena.free_op(op.0.slot);
            self.record(Change::Erased);
            return Ok(());
        }
        let mut doomed = Doomed::default();
        for &op in ops {
            assert!(op.block(self).is_some(), "the root cannot be erased");
            self.require_local("op", op.0, id);
            doomed.ops.push(op.0.slot);
        }
        for &block in blocks {
            self.block_data(block);
            self.require_local("block", block.0, id);
            doomed.blocks.push(block.0.slot);
        }
        let arena = self.arena_mut(id);
        doomed.add_nested(arena);
        let repeats = doomed.ops.iter().filter(|&&op| std::mem::replace(&mut arena.ops[op].doomed, true)).count();
        let users = doomed.outside_users(arena);
        if repeats > 0 || !users.is_empty() {
            doomed.ops.iter().for_each(|&op| arena.ops[op].doomed = false);
            assert!(repeats == 0, "an op to erase was given twice, or is inside another");
            return Err(self.still_used(ops.first().copied(), &users));
        }
        ops.iter().for_each(|op| arena.remove_op(op.0.slot));
        blocks.iter().for_each(|block| arena.remove_block(block.0.slot));
        self.free(id, &doomed);
        Ok(())
    }

    fn free(&mut self, id: u32, doomed: &Doomed) {
        let (arena, journal) = self.arena_and_journal(id);
        doomed.ops.iter().for_each(|&op| arena.drop_uses(op, journal));
        doomed.ops.iter().for_each(|&op| arena.free_op(op));
        doomed.blocks.iter().for_each(|&block| arena.free_block(block));
        doomed.regions.iter().for_each(|&region| arena.free_region(region));
        for &nested in &doomed.arenas {
            let taken = self.take_arenas(nested);
            self.orphans.extend(taken.iter().flat_map(|arena| &arena.large));
        }
        self.record(Change::Erased);
    }

    #[cold]
    fn still_used(&self, op: Option<Op>, users: &[Op]) -> Diagnostic {
        const SHOWN: usize = 3;
        let mut error = match op {
            Some(op) => op.error(self, "cannot be erased while it has users"),
            None => {
                Diagnostic::error("the block cannot be erased while it has users").at(self, users[0].location(self))
            }
        };
        for user in users.iter().rev().take(SHOWN) {
            error = error.note(user.location(self), format!("`{}` uses it", user.name(self)));
        }
        if users.len() > SHOWN {
            error = error.note(Location::UNKNOWN, format!("and {} more", users.len() - SHOWN));
        }
        error.help("give the users other values first; `replace` does that and erases in one step")
    }
}
