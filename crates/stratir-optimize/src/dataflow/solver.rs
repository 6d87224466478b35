//! The worklist. An edge that becomes live is turned once into links from value to value, so a terminator with many
//! operands costs nothing more when one of them changes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::{HashMap, HashSet};
use smallvec::SmallVec;
use stratir::prelude::*;
use stratir_ir::interfaces::Call;

use super::calls::CallGraph;
use super::{Analysis, ConditionalBranch, Edge, Lattice, RegionFlow};

/// How often a fact may change where values meet before it is widened.
const WIDEN_AFTER: u8 = 3;
/// How often any fact may change before it is given up.
const GIVE_UP_AFTER: u8 = 64;

struct Node<F> {
    /// The value, or for a function's result, one of the same type.
    value: Value,
    fact: Option<F>,
    /// Counts only the changes that made work, so that many edges can meet in a block without a loss.
    changes: u8,
    is_seen: bool,
    /// The nodes that include this one.
    links: SmallVec<[usize; 1]>,
    /// The positions of the ops to visit again when the fact changes.
    readers: SmallVec<[usize; 2]>,
}

/// What an [`Analysis`] has found. It describes the IR as it was then.
pub struct Facts<F> {
    nodes: Vec<Node<F>>,
    numbers: HashMap<Value, usize>,
    blocks: HashSet<Block>,
    branches: HashSet<(Op, usize)>,
    subscriptions: HashSet<(usize, usize)>,
}

impl<F: Lattice> Facts<F> {
    /// Runs `analysis` on all that is inside `root`. The IR is mutable for [`Step::fold`], and ends as it began.
    pub fn compute(analysis: &impl Analysis<Fact = F>, ir: &mut Ir, root: impl Into<Op>) -> Self {
        let (root, mut ops) = (root.into(), Vec::new());
        root.walk(ir, |op| ops.extend((op != root).then_some(op)));
        let (nodes, numbers, blocks, branches, subscriptions) = Default::default();
        let mut solver = Solver {
            analysis,
            facts: Self { nodes, numbers, blocks, branches, subscriptions },
            graph: CallGraph::new(ir, root, &ops),
            positions: ops.iter().enumerate().map(|(position, &op)| (op, position)).collect(),
            is_queued: vec![false; ops.len()],
            is_visited: vec![false; ops.len()],
            queue: BinaryHeap::new(),
            edges: HashSet::default(),
            returns: HashMap::default(),
            current: 0,
            ir,
        };
        for entry in
            root.regions(solver.ir).into_iter().filter_map(|region| region.entry(solver.ir)).collect::<Vec<_>>()
        {
            solver.reach(entry);
            solver.give_up(&entry.arguments(solver.ir));
        }
        while let Some(Reverse(position)) = solver.queue.pop() {
            solver.is_queued[position] = false;
            solver.current = position;
            solver.visit(ops[position]);
        }
        solver.facts
    }

    /// What is known of a value, or `None` if it is never computed.
    pub fn get(&self, value: Value) -> Option<&F> {
        self.nodes[*self.numbers.get(&value)?].fact.as_ref()
    }

    /// Whether a block may run.
    pub fn is_reachable(&self, block: Block) -> bool {
        self.blocks.contains(&block)
    }

    /// Whether a terminator may go to its successor at `index`.
    pub fn is_taken(&self, terminator: Op, index: usize) -> bool {
        self.branches.contains(&(terminator, index))
    }

    fn add_node(&mut self, value: Value) -> usize {
        let (links, readers) = Default::default();
        self.nodes.push(Node { value, fact: None, changes: 0, is_seen: false, links, readers });
        self.nodes.len() - 1
    }

    fn node(&mut self, value: Value) -> usize {
        let next = self.nodes.len();
        let number = *self.numbers.entry(value).or_insert(next);
        if number == next { self.add_node(value) } else { number }
    }

    fn read(&mut self, node: usize) -> Option<F> {
        self.nodes[node].is_seen = true;
        self.nodes[node].fact.clone()
    }

    fn watch(&mut self, value: Value, reader: usize) -> Option<F> {
        let node = self.node(value);
        if self.subscriptions.insert((node, reader)) {
            self.nodes[node].readers.push(reader);
        }
        self.read(node)
    }
}

/// What an [`Analysis`] can see while it answers. It dereferences to the [`Ir`].
pub struct Step<'a, F> {
    ir: &'a mut Ir,
    facts: &'a mut Facts<F>,
    reader: usize,
    /// A value without a fact was asked for, so the answer is dropped and the question put again later.
    is_early: bool,
}

impl<F: Lattice> Step<'_, F> {
    /// What is known so far of a value that is computed before this point. If that changes, the analysis is asked again.
    pub fn fact(&mut self, value: Value) -> F {
        let fact = self.facts.watch(value, self.reader);
        self.is_early |= fact.is_none() && !may_be_cyclic(self.ir, value);
        fact.unwrap_or_else(|| F::unknown(self.ir, value))
    }

    /// What an op without regions would fold to if some values were constants. The op stays as it is.
    pub fn fold(&mut self, op: Op, assumed: &[(Value, Attribute)]) -> Option<Vec<Folded>> {
        if op.region_count(self.ir) > 0 || !op.is_registered(self.ir) {
            return None;
        }
        // A hook may change its op, on the strength of assumptions that will not last.
        let copy = Builder::before(self.ir, op).copy(op, &mut Mapping::new());
        let folded = copy.fold_assuming(self.ir, assumed);
        copy.erase(self.ir).expect("nothing uses the copy");
        let mut each = match folded? {
            Folded::InPlace => return None,
            Folded::Each(each) => each,
            one => vec![one],
        };
        for (folded, result) in each.iter_mut().zip(op.results(self.ir)) {
            if matches!(folded, Folded::Value(value) if !value.is_live(self.ir)) {
                *folded = result.into();
            }
        }
        Some(each)
    }
}

impl<F> std::ops::Deref for Step<'_, F> {
    type Target = Ir;

    fn deref(&self) -> &Ir {
        self.ir
    }
}

/// Whether the value may depend on itself without a block argument between, so that waiting for it might never end.
fn may_be_cyclic(ir: &Ir, value: Value) -> bool {
    let parent = value.block(ir).parent(ir);
    parent.has::<GraphRegions>(ir) || !parent.is_registered(ir)
}

struct Solver<'a, A: Analysis> {
    analysis: &'a A,
    ir: &'a mut Ir,
    facts: Facts<A::Fact>,
    graph: CallGraph,
    positions: HashMap<Op, usize>,
    /// Earlier ops go first, so a loop or a conditional settles before what follows it is looked at.
    queue: BinaryHeap<Reverse<usize>>,
    is_queued: Vec<bool>,
    is_visited: Vec<bool>,
    edges: HashSet<(Op, Option<Region>)>,
    /// The node in which a function's returns meet, for each result.
    returns: HashMap<(Op, usize), usize>,
    current: usize,
}

impl<A: Analysis> Solver<'_, A> {
    fn enqueue(&mut self, position: usize) {
        if !std::mem::replace(&mut self.is_queued[position], true) {
            self.queue.push(Reverse(position));
        }
    }

    fn reach(&mut self, block: Block) {
        let mut next = block.first_op(self.ir).filter(|_| self.facts.blocks.insert(block));
        while let Some(op) = next {
            self.enqueue(self.positions[&op]);
            next = op.next(self.ir);
        }
        self.facts.blocks.insert(block);
    }

    /// Joins `fact` into a node, and into all that include it.
    fn raise(&mut self, node: usize, fact: A::Fact, is_linked: bool) {
        let mut pending: SmallVec<[_; 2]> = smallvec::smallvec![(node, fact, is_linked)];
        while let Some((number, mut fact, is_linked)) = pending.pop() {
            let node = &mut self.facts.nodes[number];
            if let Some(old) = &node.fact {
                fact = old.join(&fact);
                if fact == *old || node.changes == GIVE_UP_AFTER {
                    continue;
                }
                node.changes += u8::from(node.is_seen);
                if node.changes == GIVE_UP_AFTER {
                    fact = Lattice::unknown(self.ir, node.value);
                } else if is_linked && node.changes > WIDEN_AFTER {
                    fact = old.widen(fact);
                }
            }
            pending.extend(node.links.iter().map(|&link| (link, fact.clone(), true)));
            node.fact = Some(fact);
            // Readers that have not looked since the last change are still in the queue.
            if std::mem::replace(&mut node.is_seen, !node.links.is_empty()) {
                node.readers.clone().into_iter().for_each(|reader| self.enqueue(reader));
            }
        }
    }

    fn set(&mut self, value: Value, fact: Option<A::Fact>) {
        let node = self.facts.node(value);
        self.raise(node, fact.unwrap_or_else(|| Lattice::unknown(self.ir, value)), false);
    }

    fn give_up(&mut self, values: &[Value]) {
        values.iter().for_each(|&value| self.set(value, None));
    }

    fn link(&mut self, from: usize, to: usize) {
        self.facts.nodes[from].links.push(to);
        if let Some(fact) = self.facts.read(from) {
            self.raise(to, fact, true);
        }
    }

    fn pass(&mut self, values: &[Value], receivers: &[Value]) {
        for (&value, &receiver) in values.iter().zip(receivers) {
            if value.ty(self.ir) == receiver.ty(self.ir) {
                let (from, to) = (self.facts.node(value), self.facts.node(receiver));
                self.link(from, to);
            } else {
                self.set(receiver, None);
            }
        }
    }

    fn step(&mut self) -> Step<'_, A::Fact> {
        Step { ir: self.ir, facts: &mut self.facts, reader: self.current, is_early: false }
    }

    fn visit(&mut self, op: Op) {
        let is_first = !std::mem::replace(&mut self.is_visited[self.current], true);
        if op.successor_count(self.ir) > 0 {
            self.branch(op);
        } else if op.next(self.ir).is_none() && (op.has::<Terminator>(self.ir) || !op.is_registered(self.ir)) {
            self.leave(op, is_first);
        }
        if op.region_count(self.ir) > 0 {
            if let Some(flow) = op.interface::<dyn RegionFlow>(self.ir) {
                return self.follow(op, &*flow, None);
            }
            if !self.graph.enclosed.contains(&op) {
                op.regions(self.ir).into_iter().for_each(|region| self.enter(region, 0));
            }
        }
        if let Some(&callee) = self.graph.callees.get(&op) {
            if is_first {
                self.call(op, callee);
            }
        } else if op.result_count(self.ir) > 0 {
            self.transfer(op, is_first);
        }
    }

    fn transfer(&mut self, op: Op, is_first: bool) {
        let (mut operands, mut is_early) = (SmallVec::<[_; 3]>::new(), false);
        for value in op.operands(self.ir) {
            let node = self.facts.node(value);
            self.facts.nodes[node].readers.extend(is_first.then_some(self.current));
            match self.facts.read(node) {
                Some(fact) => operands.push(fact),
                None if may_be_cyclic(self.ir, value) => operands.push(Lattice::unknown(self.ir, value)),
                None => is_early = true,
            }
        }
        if is_early {
            return;
        }
        let (analysis, mut step) = (self.analysis, self.step());
        let mut facts = analysis.transfer(op, &operands, &mut step).into_iter().flatten();
        if !step.is_early {
            op.results(self.ir).into_iter().for_each(|result| self.set(result, facts.next()));
        }
    }

    fn branch(&mut self, op: Op) {
        let mut taken = 0..op.successor_count(self.ir);
        if let Some(branch) = op.interface::<dyn ConditionalBranch>(self.ir) {
            let mut step = self.step();
            let selector = step.fact(branch.selector(&step));
            if step.is_early {
                return;
            }
            if let Some(value) = selector.as_integer(self.ir) {
                let index = branch.successor_for(self.ir, &value);
                taken = index..index + 1;
            }
        }
        let mut lists = None;
        for index in taken {
            if self.facts.branches.insert((op, index)) {
                let target = op.successor(self.ir, index);
                self.reach(target);
                match lists.get_or_insert_with(|| op.all_forwarded_operands(self.ir)) {
                    Some(lists) => self.pass(&lists[index], &target.arguments(self.ir)),
                    None => self.give_up(&target.arguments(self.ir)),
                }
            }
        }
    }

    /// Makes a region live, and asks the analysis about all its arguments but the last `passed`.
    fn enter(&mut self, region: Region, passed: usize) {
        let Some(entry) = region.entry(self.ir) else { return };
        self.reach(entry);
        for index in 0..entry.argument_count(self.ir).saturating_sub(passed) {
            let (argument, analysis, mut step) = (entry.argument(self.ir, index), self.analysis, self.step());
            let fact = analysis.argument(argument, &mut step);
            if !step.is_early {
                self.set(argument, fact);
            }
        }
    }

    fn follow(&mut self, op: Op, flow: &dyn RegionFlow, from: Option<Op>) {
        let (ir, mut is_early) = (&*self.ir, false);
        let edges = flow.edges(ir, from, &mut |value| {
            let fact = self.facts.watch(value, self.current);
            is_early |= fact.is_none() && !may_be_cyclic(ir, value);
            fact?.as_integer(ir)
        });
        for Edge { region, values } in edges.into_iter().filter(|_| !is_early) {
            region.into_iter().for_each(|region| self.enter(region, values.len()));
            if !self.edges.insert((from.unwrap_or(op), region)) {
                continue;
            }
            let receivers = match region {
                Some(region) => region.entry(self.ir).map(|entry| entry.arguments(self.ir)).unwrap_or_default(),
                None => op.results(self.ir),
            };
            let (own, passed) = receivers.split_at(receivers.len().saturating_sub(values.len()));
            if region.is_none() {
                self.give_up(own);
            }
            self.pass(&values, passed);
        }
    }

    fn leave(&mut self, end: Op, is_first: bool) {
        let Some(parent) = end.parent(self.ir).filter(|parent| self.positions.contains_key(parent)) else { return };
        if let Some(flow) = parent.interface::<dyn RegionFlow>(self.ir) {
            self.follow(parent, &*flow, Some(end));
        } else if is_first && end.has::<ReturnLike>(self.ir) && self.graph.transparent.contains(&parent) {
            for (index, value) in end.operands(self.ir).into_iter().enumerate() {
                let (from, to) = (self.facts.node(value), self.returned(parent, index, value));
                self.link(from, to);
            }
        }
    }

    fn returned(&mut self, function: Op, index: usize, like: Value) -> usize {
        *self.returns.entry((function, index)).or_insert_with(|| self.facts.add_node(like))
    }

    fn call(&mut self, op: Op, callee: Op) {
        if self.graph.enclosed.contains(&callee)
            && let Some(entry) = callee.region(self.ir, 0).entry(self.ir)
            && let Some(call) = op.interface::<dyn Call>(self.ir)
        {
            self.reach(entry);
            self.pass(&call.arguments(self.ir), &entry.arguments(self.ir));
        }
        if !self.graph.transparent.contains(&callee) {
            return self.give_up(&op.results(self.ir));
        }
        for (index, result) in op.results(self.ir).into_iter().enumerate() {
            let (from, to) = (self.returned(callee, index, result), self.facts.node(result));
            self.link(from, to);
        }
    }
}
