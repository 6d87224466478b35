//! Where each op stands in the program, and which ops can run after which.

use foldhash::{HashMap, HashSet};
use stratir::prelude::*;
use stratir_dialects::scf;
use stratir_ir::{Dominance, deeper};

use crate::bufferization::model_of;

/// A number for each op, such that a definition comes before all that it dominates.
#[derive(Default)]
pub(super) struct Order {
    /// The op's own number, and the last one inside it.
    spans: HashMap<Op, (u32, u32)>,
    /// The ops inside the root, each after those in its regions.
    pub ops: Vec<Op>,
    pub dominance: Dominance,
    /// The blocks that can follow a block, short of entering another.
    reachable: HashMap<(Block, Block), HashSet<Block>>,
}

impl Order {
    pub fn new(ir: &Ir, root: Op) -> Self {
        let mut order = Self::default();
        order.number(ir, root, &mut 0);
        order
    }

    fn number(&mut self, ir: &Ir, op: Op, last: &mut u32) {
        *last += 1;
        let start = *last;
        for region in op.regions(ir) {
            let mut blocks: Vec<Block> = region.blocks(ir).collect();
            if blocks.len() > 1 {
                let tree = self.dominance.tree(ir, region);
                blocks.retain(|&block| !tree.is_reachable(block));
                blocks.splice(..0, tree.pre_order());
            }
            for inner in blocks.into_iter().flat_map(|block| block.ops(ir)) {
                deeper(|| self.number(ir, inner, last));
            }
        }
        self.spans.insert(op, (start, *last));
        self.ops.push(op);
    }

    pub fn start(&self, op: Op) -> u32 {
        self.spans.get(&op).map_or(0, |span| span.0)
    }

    pub fn end(&self, op: Op) -> u32 {
        self.spans.get(&op).map_or(u32::MAX, |span| span.1)
    }

    /// Whether `inner` is `outer` or is inside it.
    pub fn contains(&self, outer: Op, inner: Op) -> bool {
        (self.start(outer)..=self.end(outer)).contains(&self.start(inner))
    }

    /// The number of the op that gives `value`, or of the first op of the block that takes it.
    pub fn birth(&self, ir: &Ir, value: Value) -> u32 {
        value.defining_op(ir).or_else(|| value.block(ir).first_op(ir)).map_or(0, |op| self.start(op))
    }

    /// Whether control can go from the end of `from` to `to` without entering `avoided`.
    pub fn reaches(&mut self, ir: &Ir, from: Block, to: Block, avoided: Block) -> bool {
        let search = || {
            let (mut found, mut pending) = (HashSet::default(), vec![from]);
            while let Some(block) = pending.pop() {
                pending.extend(block.successors(ir).into_iter().filter(|&next| next != avoided && found.insert(next)));
            }
            found
        };
        self.reachable.entry((from, avoided)).or_insert_with(search).contains(&to)
    }
}

/// The block of `op`, then that of the op around it, and so on.
pub(super) fn enclosing_blocks(ir: &Ir, op: Op) -> impl Iterator<Item = Block> {
    std::iter::successors(op.block(ir), |block| block.parent(ir).block(ir))
}

fn position(ir: &Ir, region: Region) -> usize {
    region.parent(ir).regions(ir).iter().position(|&other| other == region).unwrap_or(0)
}

/// Whether `region` may run more than once, as that of an op which says nothing about itself may.
pub(super) fn is_repetitive(ir: &Ir, region: Region) -> bool {
    let model = model_of(region.parent(ir), ir);
    model.is_none_or(|model| model.is_repetitive(ir, position(ir, region)))
}

pub(super) fn is_parallel(ir: &Ir, region: Region) -> bool {
    let op = region.parent(ir);
    let model = model_of(op, ir);
    op.is::<scf::Parallel>(ir) || model.is_some_and(|model| model.is_parallel(ir, position(ir, region)))
}

/// Whether the two are in different branches of one conditional.
pub(super) fn are_exclusive(ir: &Ir, order: &Order, a: Op, b: Op) -> bool {
    let Some(block) = enclosing_blocks(ir, a).find(|block| order.contains(block.parent(ir), b)) else { return false };
    let parent = block.parent(ir);
    (parent.is::<scf::If>(ir) || parent.is::<scf::IndexSwitch>(ir))
        && enclosing_blocks(ir, b).find(|other| other.parent(ir) == parent).is_some_and(|other| other != block)
}
