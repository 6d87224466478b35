//! Blocks: their arguments, ops and edges, and splitting and merging them.

use smallvec::SmallVec;

use super::arena::ARGUMENT;
use super::op::short_list;
use super::pool::NONE;
use super::{Block, Change, Edit, Ir, Op, Region, Use, Value, Values};
use crate::traits::{GraphRegions, SingleBlock, Terminator};
use crate::{Diagnostic, InsertionPoint, Location, Result, Type, Types};

impl Block {
    /// The region that holds the block.
    #[inline]
    #[track_caller]
    pub fn region(self, ir: &Ir) -> Region {
        let (arena, data) = ir.block_data(self);
        arena.region(data.region)
    }

    /// The op that holds the block.
    #[inline]
    #[track_caller]
    pub fn parent(self, ir: &Ir) -> Op {
        self.region(ir).parent(ir)
    }

    /// Whether this is the first block of its region.
    #[inline]
    #[track_caller]
    pub fn is_entry(self, ir: &Ir) -> bool {
        ir.block_data(self).1.previous == NONE
    }

    /// The next block of the region.
    #[inline]
    #[track_caller]
    pub fn next(self, ir: &Ir) -> Option<Self> {
        let (arena, data) = ir.block_data(self);
        arena.block_at(data.next)
    }

    /// The block before this one in the region.
    #[track_caller]
    pub fn previous(self, ir: &Ir) -> Option<Self> {
        let (arena, data) = ir.block_data(self);
        arena.block_at(data.previous)
    }

    /// The ops, in order. To change the IR on the way, collect them first.
    #[inline]
    #[track_caller]
    pub fn ops(self, ir: &Ir) -> impl Iterator<Item = Op> + Clone {
        let (arena, _) = ir.block_data(self);
        arena.ops_of(self.0.slot).map(|slot| arena.op(slot))
    }

    /// The first op.
    #[inline]
    #[track_caller]
    pub fn first_op(self, ir: &Ir) -> Option<Op> {
        let (arena, data) = ir.block_data(self);
        arena.op_at(arena.lists[data.list].first)
    }

    /// The last op.
    #[inline]
    #[track_caller]
    pub fn last_op(self, ir: &Ir) -> Option<Op> {
        let (arena, data) = ir.block_data(self);
        arena.op_at(arena.lists[data.list].last)
    }

    /// The last op, if it is a terminator, or is unregistered and so may be one.
    #[inline]
    #[track_caller]
    pub fn terminator(self, ir: &Ir) -> Option<Op> {
        self.last_op(ir).filter(|op| op.has::<Terminator>(ir) || !op.is_registered(ir))
    }

    /// The blocks that the last op may branch to.
    #[inline]
    #[track_caller]
    pub fn successors(self, ir: &Ir) -> SmallVec<[Self; 2]> {
        self.last_op(ir).map(|op| op.successors(ir)).unwrap_or_default()
    }

    /// The edges that lead here, newest first.
    #[track_caller]
    pub fn uses(self, ir: &Ir) -> impl Iterator<Item = Use> {
        let (arena, data) = ir.block_data(self);
        arena.use_chain(data.first_use).map(|edge| {
            let op = arena.uses[edge].op;
            Use { op: arena.op(op), index: (edge - arena.structures[arena.ops[op].extra].successors) as usize }
        })
    }

    /// The blocks that may branch here, once for each edge.
    #[track_caller]
    pub fn predecessors(self, ir: &Ir) -> impl Iterator<Item = Self> {
        self.uses(ir).filter_map(|edge| edge.op.block(ir))
    }

    /// The number of arguments.
    #[inline]
    #[track_caller]
    pub fn argument_count(self, ir: &Ir) -> usize {
        ir.block_data(self).1.arguments.len()
    }

    /// The argument at `index`.
    #[inline]
    #[track_caller]
    pub fn argument(self, ir: &Ir, index: usize) -> Value {
        let (arena, data) = ir.block_data(self);
        let count = data.arguments.len();
        assert!(index < count, "the block has no argument #{index}: it has {count}");
        arena.value(data.arguments[index])
    }

    /// The arguments.
    #[track_caller]
    pub fn arguments(self, ir: &Ir) -> Values {
        let (arena, data) = ir.block_data(self);
        short_list(data.arguments.iter().map(|&slot| arena.value(slot)))
    }

    /// The types of the arguments.
    #[track_caller]
    pub fn argument_types(self, ir: &Ir) -> Types {
        let (arena, data) = ir.block_data(self);
        short_list(data.arguments.iter().map(|&slot| arena.values[slot].ty))
    }

    /// Adds an argument after the others.
    #[track_caller]
    pub fn add_argument(self, ir: &mut impl Edit, ty: Type, location: Location) -> Value {
        let ir = ir.ir_mut();
        ir.record_block_change(self);
        let arena = ir.arena_mut(self.0.arena);
        let slot = arena.new_argument(self.0.slot, ty, location);
        arena.value(slot)
    }

    /// Removes the arguments whose positions `select` accepts. Fails, changing nothing, if one of them is used.
    #[track_caller]
    pub fn erase_arguments(self, ir: &mut impl Edit, mut select: impl FnMut(usize) -> bool) -> Result<()> {
        ir.ir_mut().erase_arguments(self, &mut select)
    }

    /// Makes a block after this one.
    #[track_caller]
    pub fn add_after(self, ir: &mut impl Edit, arguments: &[Type]) -> Self {
        let ir = ir.ir_mut();
        ir.add_block(self.region(ir), self.next(ir), arguments)
    }

    /// Makes a block before this one.
    #[track_caller]
    pub fn add_before(self, ir: &mut impl Edit, arguments: &[Type]) -> Self {
        let ir = ir.ir_mut();
        ir.add_block(self.region(ir), Some(self), arguments)
    }

    /// Moves the block into `region`, before another or at the end. Both must be in one function.
    #[track_caller]
    pub fn move_to(self, ir: &mut impl Edit, region: Region, before: Option<Self>) {
        ir.ir_mut().move_blocks(&[self], region, before);
    }

    /// Moves the block's ops to `point`, with `values` in place of its arguments, and erases the block.
    ///
    /// No edge may lead to it. The cost is that of the shorter of the two blocks.
    #[track_caller]
    pub fn inline_at(self, ir: &mut impl Edit, point: InsertionPoint, values: &[Value]) {
        ir.ir_mut().inline_block(self, point, values);
    }

    /// Whether branches may be put into the block: its region may have more blocks, and it ends in a terminator.
    pub fn allows_branches(self, ir: &Ir) -> bool {
        let parent = self.parent(ir);
        !parent.has::<SingleBlock>(ir) && !parent.has::<GraphRegions>(ir) && self.terminator(ir).is_some()
    }
}

impl InsertionPoint {
    /// Moves the ops from here on into a new block, just after this one. The cost is that of the shorter part.
    #[track_caller]
    pub fn split_block(self, ir: &mut impl Edit) -> Block {
        let ir = ir.ir_mut();
        let ((arena, _, at), block) = (self.resolve(ir), self.block(ir));
        let tail = block.add_after(ir, &[]);
        ir.arena_mut(arena).split_ops(block.0.slot, at, tail.0.slot);
        tail
    }
}

impl Ir {
    #[track_caller]
    fn record_block_change(&mut self, block: Block) {
        self.block_data(block);
        if self.journal.is_some() {
            self.record(Change::Modified(block.parent(self)));
        }
    }

    #[track_caller]
    pub(super) fn add_block(&mut self, region: Region, before: Option<Block>, arguments: &[Type]) -> Block {
        let location = region.parent(self).location(self);
        let arena = self.arena_mut(region.0.arena);
        let slot = arena.new_block();
        arena.insert_block(slot, region.0.slot, before.map_or(NONE, |block| block.0.slot));
        arguments.iter().for_each(|&ty| _ = arena.new_argument(slot, ty, location));
        let block = arena.block(slot);
        self.record_block_change(block);
        block
    }

    #[track_caller]
    pub(super) fn move_blocks(&mut self, blocks: &[Block], region: Region, before: Option<Block>) {
        let target = region.parent(self);
        assert!(
            before.is_none_or(|block| block.region(self) == region),
            "the block to move before is in another region"
        );
        let Some(&first) = blocks.first() else { return };
        let source = first.parent(self);
        self.require_local("block", first.0, region.0.arena);
        if source.block(self) != target.block(self) && source.parent_region(self) != Some(region) {
            let mut enclosing = std::iter::once(target).chain(target.ancestors(self)).filter_map(|op| op.block(self));
            assert!(!enclosing.any(|block| blocks.contains(&block)), "a block cannot be moved into itself");
        }
        let arena = self.arena_mut(region.0.arena);
        for block in blocks.iter().filter(|&&block| Some(block) != before) {
            arena.remove_block(block.0.slot);
            arena.insert_block(block.0.slot, region.0.slot, before.map_or(NONE, |block| block.0.slot));
        }
        self.record(Change::Modified(source));
        self.record(Change::Modified(target));
    }

    #[track_caller]
    fn inline_block(&mut self, block: Block, point: InsertionPoint, values: &[Value]) {
        let (arguments, (arena, _, before), target) = (block.arguments(self), point.resolve(self), point.block(self));
        self.require_local("block", block.0, arena);
        self.require_values(values, arena);
        let (given, wanted) = (values.len(), arguments.len());
        assert!(given == wanted, "the block has {wanted} arguments, but {given} values were given for them");
        assert!(
            !values.iter().any(|v| v.argument_of(self) == Some(block)),
            "a block's argument cannot replace another"
        );
        assert!(block.uses(self).next().is_none(), "the block cannot be inlined while a branch leads to it");
        if block.parent(self).block(self) != Some(target) {
            let mut enclosing = std::iter::successors(Some(target), |inner| inner.parent(self).block(self));
            assert!(!enclosing.any(|outer| outer == block), "a block cannot be inlined into itself");
        }
        arguments.iter().zip(values).for_each(|(argument, &value)| argument.replace_uses(self, value));
        self.record_block_change(block);
        // Only the ops at the seams have new neighbours, and reporting them all would make merging a chain quadratic.
        [block.first_op(self), block.last_op(self)]
            .into_iter()
            .flatten()
            .for_each(|op| self.record(Change::Modified(op)));
        let arena = self.arena_mut(arena);
        arena.splice_ops(block.0.slot, target.0.slot, before);
        arena.remove_block(block.0.slot);
        arena.free_block(block.0.slot);
    }

    #[track_caller]
    fn erase_arguments(&mut self, block: Block, select: &mut dyn FnMut(usize) -> bool) -> Result<()> {
        let mut position = 0..;
        let (erased, kept): (Values, Values) =
            block.arguments(self).into_iter().partition(|_| position.next().is_some_and(&mut *select));
        if let Some((argument, user)) =
            erased.iter().find_map(|argument| Some((argument, argument.users(self).next()?)))
        {
            let error = Diagnostic::error(format!(
                "block argument #{} cannot be erased while it is used",
                argument.index(self)
            ));
            return Err(error
                .at(self, argument.location(self))
                .note(user.location(self), format!("`{}` uses it", user.name(self))));
        }
        self.record_block_change(block);
        let arena = self.arena_mut(block.0.arena);
        erased.iter().for_each(|argument| arena.free_argument(argument.0.slot));
        for (index, argument) in (0..).zip(&kept) {
            arena.arguments[arena.values[argument.0.slot].owner & !ARGUMENT].index = index;
        }
        arena.blocks[block.0.slot].arguments = kept.iter().map(|argument| argument.0.slot).collect();
        Ok(())
    }
}
