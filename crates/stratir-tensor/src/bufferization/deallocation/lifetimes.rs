//! Where each root is last needed. A use of any of its views counts, and one inside an op counts as that op's.

use foldhash::{HashMap, HashSet};
use stratir::prelude::*;
use stratir_ir::Dominance;

use crate::bufferization::buffers::aliases::{Aliases, Id};
use crate::bufferization::buffers::flow::ancestor_in;

#[derive(Default)]
pub struct Lifetimes {
    /// The roots that are last needed by an op of a block, other than its terminator; with no op, by nothing in it.
    ends: HashMap<(Block, Option<Op>), Vec<Id>>,
    live_in: HashMap<Block, Vec<Id>>,
    dominance: Dominance,
}

impl Lifetimes {
    /// Finds the lifetimes of the `tracked` roots. Those of a `pinned` class last to the end of their block.
    pub fn new(ir: &Ir, aliases: &Aliases, tracked: &[bool], pinned: &HashSet<Id>) -> Self {
        let mut users = vec![Vec::new(); aliases.nodes.len()];
        for node in aliases.nodes.iter().filter(|node| tracked[node.root]) {
            users[node.root].extend(node.value.users(ir));
        }
        let mut this = Self::default();
        for (root, mut users) in users.into_iter().enumerate().filter(|&(root, _)| tracked[root]) {
            let node = &aliases.nodes[root];
            if pinned.contains(&node.class) {
                let home = node.value.block(ir);
                users.extend(home.terminator(ir).map_or(home.last_op(ir), |end| end.previous(ir)));
            }
            this.add(ir, root, node.value, users);
        }
        this
    }

    fn add(&mut self, ir: &Ir, root: Id, value: Value, users: Vec<Op>) {
        let home = value.block(ir);
        let mut last = HashMap::from_iter([(home, value.defining_op(ir))]);
        for user in users.into_iter().filter_map(|user| ancestor_in(home.region(ir), user, ir)) {
            let latest = last.entry(InsertionPoint::Before(user).block(ir)).or_default();
            if latest.is_none_or(|latest| latest.is_before(ir, user)) {
                *latest = Some(user);
            }
        }
        let (mut live_in, mut live_out) = (HashSet::default(), HashSet::default());
        let mut pending: Vec<_> = last.keys().copied().collect();
        while let Some(block) = pending.pop() {
            if block != home && self.is_reachable(ir, block) && live_in.insert(block) {
                self.live_in.entry(block).or_default().push(root);
                pending.extend(block.predecessors(ir).filter(|&predecessor| live_out.insert(predecessor)));
            }
        }
        for (block, op) in last {
            if !live_out.contains(&block) && !op.is_some_and(|op| op.has::<Terminator>(ir)) {
                self.ends.entry((block, op)).or_default().push(root);
            }
        }
    }

    /// Whether control can get from the entry of its region to the block.
    pub fn is_reachable(&mut self, ir: &Ir, block: Block) -> bool {
        block.is_entry(ir) || self.dominance.tree(ir, block.region(ir)).is_reachable(block)
    }

    /// The roots that are not needed after `op`, or after the start of the block.
    pub fn ending(&self, block: Block, op: Option<Op>) -> &[Id] {
        self.ends.get(&(block, op)).map_or(&[], Vec::as_slice)
    }

    /// The roots from other blocks of its region that are still needed when the block starts.
    pub fn live_in(&self, block: Block) -> &[Id] {
        self.live_in.get(&block).map_or(&[], Vec::as_slice)
    }
}
