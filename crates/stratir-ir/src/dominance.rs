//! Dominance: whether control must pass one place before it reaches another.

use foldhash::HashMap;

use crate::storage::SlotMap;
use crate::traits::GraphRegions;
use crate::{Block, Ir, Op, Region, Value};

/// The dominator tree of the blocks that can be reached in one region.
///
/// Built by the semi-NCA algorithm, in nearly linear time and without recursion; queries are O(1).
pub struct DominatorTree {
    /// Depth-first numbers, which index the rest.
    numbers: SlotMap<Block, usize>,
    blocks: Vec<Block>,
    parents: Vec<usize>,
    /// The position of each block in a pre-order of the tree, and the size of its subtree.
    spans: Vec<(usize, usize)>,
}

impl DominatorTree {
    /// The tree of `region` as it is now.
    pub fn new(ir: &Ir, region: Region) -> Self {
        let (mut numbers, mut blocks, mut parents) = (SlotMap::default(), Vec::new(), Vec::new());
        let mut pending: Vec<_> = region.entry(ir).map(|entry| (entry, 0)).into_iter().collect();
        while let Some((block, parent)) = pending.pop() {
            if !numbers.contains(block) {
                numbers.insert(block, blocks.len());
                pending.extend(block.successors(ir).into_iter().rev().map(|next| (next, blocks.len())));
                blocks.push(block);
                parents.push(parent);
            }
        }

        let count = blocks.len();
        let (mut semi, mut label): (Vec<_>, Vec<_>) = ((0..count).collect(), (0..count).collect());
        let (mut ancestor, mut path) = (parents.clone(), Vec::new());
        for node in (1..count).rev() {
            for &predecessor in blocks[node].predecessors(ir).filter_map(|block| numbers.get(block)) {
                let mut at = predecessor;
                while at > node && ancestor[at] > node {
                    path.push(at);
                    at = ancestor[at];
                }
                while let Some(below) = path.pop() {
                    let above = ancestor[below];
                    label[below] = label[below].min(label[above]);
                    ancestor[below] = ancestor[above];
                }
                semi[node] = semi[node].min(label[predecessor]);
            }
            label[node] = semi[node];
        }
        for node in 1..count {
            while parents[node] > semi[node] {
                parents[node] = parents[parents[node]];
            }
        }

        let mut spans = vec![(0, 1); count];
        (1..count).rev().for_each(|node| spans[parents[node]].1 += spans[node].1);
        let mut next_free = vec![1; count];
        for node in 1..count {
            spans[node].0 = next_free[parents[node]];
            next_free[parents[node]] += spans[node].1;
            next_free[node] = spans[node].0 + 1;
        }
        Self { numbers, blocks, parents, spans }
    }

    /// Whether a path leads from the entry block to `block`.
    pub fn is_reachable(&self, block: Block) -> bool {
        self.numbers.contains(block)
    }

    /// The nearest block that dominates `block` and is not itself.
    pub fn immediate_dominator(&self, block: Block) -> Option<Block> {
        self.numbers.get(block).filter(|&&node| node > 0).map(|&node| self.blocks[self.parents[node]])
    }

    /// Whether every path to `b` passes `a`. A block dominates itself, and every block dominates one that no path reaches.
    #[inline]
    pub fn dominates(&self, a: Block, b: Block) -> bool {
        let Some(&b) = self.numbers.get(b) else { return true };
        let span = |&a: &usize| self.spans[a].0..self.spans[a].0 + self.spans[a].1;
        self.numbers.get(a).is_some_and(|a| span(a).contains(&self.spans[b].0))
    }

    /// The reachable blocks, each followed at once by all that it dominates.
    pub fn pre_order(&self) -> Vec<Block> {
        let mut order = self.blocks.clone();
        self.spans.iter().zip(&self.blocks).for_each(|(span, &block)| order[span.0] = block);
        order
    }
}

/// Answers dominance questions across regions, keeping the trees that it builds. Changing a branch outdates it.
#[derive(Default)]
pub struct Dominance(HashMap<Region, DominatorTree>);

impl Region {
    /// Whether a value may be used here before it is defined. That goes for the one block of an unregistered op too.
    #[track_caller]
    pub fn is_graph(self, ir: &Ir) -> bool {
        let parent = self.parent(ir);
        self.single_block(ir).is_some() && (parent.has::<GraphRegions>(ir) || !parent.is_registered(ir))
    }
}

impl Dominance {
    /// No trees yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// The dominator tree of `region`.
    pub fn tree(&mut self, ir: &Ir, region: Region) -> &DominatorTree {
        self.0.entry(region).or_insert_with(|| DominatorTree::new(ir, region))
    }

    /// Whether `value` may be an operand of `user`.
    pub fn is_available(&mut self, ir: &Ir, value: Value, user: Op) -> bool {
        self.reaches(ir, value.block(ir), value.defining_op(ir), user)
    }

    /// Whether `a` has always finished when `b` starts.
    pub fn properly_dominates(&mut self, ir: &Ir, a: Op, b: Op) -> bool {
        a.block(ir).is_some_and(|block| self.reaches(ir, block, Some(a), b))
    }

    /// Whether the point just after `after`, or the start of `block` if there is none, dominates `user`.
    fn reaches(&mut self, ir: &Ir, block: Block, after: Option<Op>, mut user: Op) -> bool {
        let region = block.region(ir);
        while let Some(inner) = user.block(ir) {
            if inner == block {
                return after.is_none_or(|op| op.is_before(ir, user) || region.is_graph(ir));
            }
            if inner.region(ir) == region {
                return block.is_entry(ir) || self.tree(ir, region).dominates(block, inner);
            }
            user = inner.parent(ir);
        }
        false
    }
}
