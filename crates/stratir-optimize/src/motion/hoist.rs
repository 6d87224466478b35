//! `loop-invariant-code-motion`.
//!
//! Each op is looked at once, after the ops in it, and moves at once past all the loops that it can leave.

use std::collections::BinaryHeap;

use foldhash::HashMap;
use stratir::passes::for_each_scope;
use stratir::prelude::*;
use stratir_ir::{DominatorTree, deeper};

use super::Loop;
use super::speculation::is_harmless;

/// Moves out of each [`Loop`] the ops that give the same results in every iteration.
///
/// A loop may not run at all, so only what has no effects and [cannot fail](super::Speculate) is moved.
#[pass("loop-invariant-code-motion")]
#[non_exhaustive]
pub struct LoopInvariantCodeMotion {}

impl Pass for LoopInvariantCodeMotion {
    fn run(&self, root: Op, ir: &mut Ir) -> Result<()> {
        for_each_scope(ir, root, &|ir, scope| {
            Hoister::default().enter(ir, scope);
            Ok(())
        })
    }
}

/// An op around the one being looked at. Its place in the stack is the depth of the blocks in its regions.
struct Level {
    op: Op,
    /// The least depth that is reached from the current block by leaving loops only.
    floor: usize,
    /// The depths of the values that the ops left in it use.
    needs: BinaryHeap<usize>,
    /// Whether all the ops left in it may be speculated.
    is_harmless: bool,
}

#[derive(Default)]
struct Hoister {
    levels: Vec<Level>,
    depths: HashMap<Block, usize>,
}

impl Hoister {
    /// Hoists what is in the regions of `op`, and tells what is left there.
    fn enter(&mut self, ir: &mut Ir, op: Op) -> Level {
        let depth = self.levels.len();
        let outer_floor = self.levels.last().map(|outer| outer.floor);
        let as_loop = op.interface::<dyn Loop>(ir);
        self.levels.push(Level { op, floor: depth, needs: BinaryHeap::new(), is_harmless: true });
        for (index, region) in op.regions(ir).into_iter().enumerate() {
            let repeats = as_loop.as_ref().is_some_and(|it| it.repeats(ir, index)) && !region.is_graph(ir);
            self.levels[depth].floor = outer_floor.filter(|_| repeats).unwrap_or(depth);
            let mut blocks: Vec<Block> = region.blocks(ir).collect();
            self.depths.extend(blocks.iter().map(|&block| (block, depth)));
            if repeats && blocks.len() > 1 {
                // Definitions must move before their uses are looked at. What unreachable blocks need stays unknown.
                let reachable = DominatorTree::new(ir, region).pre_order();
                self.levels[depth].is_harmless &= reachable.len() == blocks.len();
                blocks = reachable;
            }
            for block in blocks {
                let mut next = block.first_op(ir);
                while let Some(inner) = next {
                    next = inner.next(ir);
                    self.place(ir, inner);
                }
            }
        }
        self.levels.pop().expect("this level was pushed above")
    }

    fn place(&mut self, ir: &mut Ir, op: Op) {
        let depth = self.levels.len() - 1;
        let (mut needs, mut harmless) = (BinaryHeap::new(), is_harmless(ir, op));
        if op.region_count(ir) > 0 && !op.has::<IsolatedFromAbove>(ir) {
            let inside = deeper(|| self.enter(ir, op));
            (needs, harmless) = (inside.needs, harmless && inside.is_harmless);
        } else if harmless && op.region_count(ir) > 0 {
            harmless = op.walk(ir, |inner| if is_harmless(ir, inner) { Walk::Enter } else { Walk::Stop }).is_none();
        }
        if !harmless {
            self.levels[depth].is_harmless = false;
            return;
        }
        while needs.peek().is_some_and(|&need| need > depth) {
            needs.pop();
        }
        needs.extend(op.operands(ir).iter().map(|value| self.depths.get(&value.block(ir)).copied().unwrap_or(0)));
        let floor = if op.has::<Terminator>(ir) { depth } else { self.levels[depth].floor };
        let target = needs.peek().map_or(floor, |&need| need.clamp(floor, depth));
        if target < depth {
            op.move_to(ir, InsertionPoint::Before(self.levels[target + 1].op));
        }
        self.levels[target].needs.append(&mut needs);
    }
}
