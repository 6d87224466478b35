//! Where the values of a slot meet, and which one reaches a block.
//!
//! The dominance frontiers of a region are computed once. After that a slot costs what its own accesses and their
//! iterated frontier do, however many blocks lie between them: no step walks the region or the dominator tree.

use foldhash::{HashMap, HashSet};
use stratir::prelude::*;
use stratir_ir::DominatorTree;

/// The reachable blocks of a region, numbered in pre-order of the dominator tree, so a subtree is a range.
pub(super) struct Flow {
    pub blocks: Vec<Block>,
    numbers: HashMap<Block, usize>,
    nodes: Vec<Node>,
}

#[derive(Clone, Default)]
struct Node {
    dominator: usize,
    subtree_end: usize,
    predecessors: Vec<usize>,
    frontier: Vec<usize>,
}

impl Flow {
    pub fn new(ir: &Ir, region: Region) -> Self {
        let tree = DominatorTree::new(ir, region);
        let blocks = tree.pre_order();
        let numbers: HashMap<_, _> = blocks.iter().copied().zip(0..).collect();
        let mut nodes = vec![Node::default(); blocks.len()];
        for (number, &block) in blocks.iter().enumerate().rev() {
            let dominator = tree.immediate_dominator(block).map_or(0, |dominator| numbers[&dominator]);
            let node = &mut nodes[number];
            node.dominator = dominator;
            node.predecessors = block.predecessors(ir).filter_map(|from| numbers.get(&from).copied()).collect();
            node.subtree_end = node.subtree_end.max(number + 1);
            nodes[dominator].subtree_end = nodes[dominator].subtree_end.max(nodes[number].subtree_end);
        }
        for join in 1..nodes.len() {
            for mut runner in nodes[join].predecessors.clone() {
                while runner != nodes[join].dominator && nodes[runner].frontier.last() != Some(&join) {
                    nodes[runner].frontier.push(join);
                    runner = nodes[runner].dominator;
                }
            }
        }
        Self { blocks, numbers, nodes }
    }

    /// `None` for a block that cannot be reached.
    pub fn number(&self, block: Block) -> Option<usize> {
        self.numbers.get(&block).copied()
    }

    /// The iterated frontier of `writers`, within what `home` strictly dominates: elsewhere the slot does not exist.
    fn joins(&self, home: usize, writers: &[usize]) -> HashSet<usize> {
        let (mut joins, mut pending) = (HashSet::default(), writers.to_vec());
        let inside = home + 1..self.nodes[home].subtree_end;
        while let Some(block) = pending.pop() {
            pending
                .extend(self.nodes[block].frontier.iter().filter(|&join| inside.contains(join) && joins.insert(*join)));
        }
        joins
    }
}

/// Where the value in a slot comes from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Source {
    /// Nothing has been written.
    Initial,
    /// A new argument of this block.
    Join(usize),
    /// The last write in this block.
    Write(usize),
}

/// The sources of one slot's value throughout a region.
pub(super) struct Sources<'a> {
    flow: &'a Flow,
    joins: HashSet<usize>,
    /// What holds at the end of each block from this number up to that of the next entry.
    runs: Vec<(usize, Source)>,
}

impl<'a> Sources<'a> {
    /// For a slot that is allocated in the block `home` and written in the blocks `writers`.
    pub fn new(flow: &'a Flow, home: usize, writers: &[usize]) -> Self {
        let joins = flow.joins(home, writers);
        let mut sites: Vec<_> = writers.iter().map(|&block| (block, Source::Write(block))).collect();
        sites.extend(joins.iter().map(|&block| (block, Source::Join(block))));
        // The sort is stable, so a write wins over the argument of its block.
        sites.sort_by_key(|site| site.0);
        sites.dedup_by_key(|site| site.0);

        let (mut runs, mut open) = (vec![(0, Source::Initial)], Vec::<(usize, Source)>::new());
        let mut sites = sites.into_iter().peekable();
        loop {
            let next = sites.peek().map_or(usize::MAX, |site| site.0);
            if let Some((end, _)) = open.pop_if(|(end, _)| *end <= next) {
                runs.push((end, open.last().map_or(Source::Initial, |outer| outer.1)));
            } else if let Some((block, source)) = sites.next() {
                runs.push((block, source));
                open.push((flow.nodes[block].subtree_end, source));
            } else {
                return Self { flow, joins, runs };
            }
        }
    }

    pub fn at_end(&self, block: usize) -> Source {
        self.runs[self.runs.partition_point(|run| run.0 <= block) - 1].1
    }

    pub fn at_start(&self, block: usize) -> Source {
        match block {
            0 => Source::Initial,
            _ if self.joins.contains(&block) => Source::Join(block),
            _ => self.at_end(self.flow.nodes[block].dominator),
        }
    }

    /// The blocks that need an argument, in order, if `readers` need the value at their start.
    pub fn live_joins(&self, readers: &[usize]) -> Vec<usize> {
        let mut pending: Vec<_> = readers.iter().map(|&block| self.at_start(block)).collect();
        let mut live = HashSet::default();
        while let Some(source) = pending.pop() {
            if let Source::Join(block) = source
                && live.insert(block)
            {
                pending.extend(self.flow.nodes[block].predecessors.iter().map(|&from| self.at_end(from)));
            }
        }
        let mut live: Vec<_> = live.into_iter().collect();
        live.sort_unstable();
        live
    }
}
