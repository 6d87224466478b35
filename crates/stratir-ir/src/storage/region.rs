//! Regions.

use super::{Block, Edit, Ir, Op, Region, Value};
use crate::Type;

impl Region {
    /// The op that holds the region.
    #[inline]
    #[track_caller]
    pub fn parent(self, ir: &Ir) -> Op {
        let (arena, data) = ir.region_data(self);
        arena.op_at(data.op).or(arena.owner).expect("the op of this region is still being parsed")
    }

    /// The blocks, in order. To change the IR on the way, collect them first.
    #[inline]
    #[track_caller]
    pub fn blocks(self, ir: &Ir) -> impl Iterator<Item = Block> + Clone {
        let (arena, _) = ir.region_data(self);
        arena.blocks_of(self.0.slot).map(|slot| arena.block(slot))
    }

    /// The first block; an empty region has none.
    #[inline]
    #[track_caller]
    pub fn entry(self, ir: &Ir) -> Option<Block> {
        let (arena, data) = ir.region_data(self);
        arena.block_at(data.first)
    }

    /// The last block.
    #[track_caller]
    pub fn last_block(self, ir: &Ir) -> Option<Block> {
        let (arena, data) = ir.region_data(self);
        arena.block_at(data.last)
    }

    /// The block, if there is exactly one.
    #[inline]
    #[track_caller]
    pub fn single_block(self, ir: &Ir) -> Option<Block> {
        let (arena, data) = ir.region_data(self);
        arena.block_at(data.first).filter(|_| data.first == data.last)
    }

    /// Whether there are no blocks.
    #[track_caller]
    pub fn is_empty(self, ir: &Ir) -> bool {
        self.entry(ir).is_none()
    }

    /// The ops of all blocks, but not those nested in them.
    #[track_caller]
    pub fn ops(self, ir: &Ir) -> impl Iterator<Item = Op> {
        self.blocks(ir).flat_map(|block| block.ops(ir))
    }

    /// Whether `value` is defined in this region, at any depth.
    #[track_caller]
    pub fn defines(self, ir: &Ir, value: Value) -> bool {
        let innermost = value.block(ir).region(ir);
        std::iter::successors(Some(innermost), |region| region.parent(ir).parent_region(ir))
            .any(|region| region == self)
    }

    /// Makes a block at the end. Its arguments get the location of the region's op.
    #[track_caller]
    pub fn add_block(self, ir: &mut impl Edit, arguments: &[Type]) -> Block {
        ir.ir_mut().add_block(self, None, arguments)
    }

    /// Moves all blocks into `target`, before one of its blocks or at the end. Both must be in one function.
    #[track_caller]
    pub fn move_blocks_to(self, ir: &mut impl Edit, target: Self, before: Option<Block>) {
        let ir = ir.ir_mut();
        let blocks: Vec<_> = self.blocks(ir).collect();
        ir.move_blocks(&blocks, target, before);
    }
}
