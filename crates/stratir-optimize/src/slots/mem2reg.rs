//! `mem2reg`.

use std::cmp::Ordering;

use foldhash::{HashMap, HashSet};
use stratir::prelude::*;
use stratir_ir::Use;
use stratir_ir::interfaces::Branch;

use super::flow::{Flow, Source, Sources};
use super::worklist::{Markers, Worklist, markers, takes_once};
use super::{Access, AccessKind, Allocation, Slot};

/// Turns stack slots that are only read and written into SSA values and block arguments.
///
/// A slot stays if its address escapes, or if it is accessed in a volatile way or from a nested region.
#[pass("mem2reg")]
#[non_exhaustive]
pub struct Mem2Reg {
    /// Also erases the blocks that cannot be reached, in each region where a slot was promoted.
    pub region_simplify: bool,
}

impl Pass for Mem2Reg {
    fn run(&self, root: Op, ir: &mut Ir) -> Result<()> {
        let mut promoter = Promoter { list: Worklist::new(root, ir), edges: Edges::default() };
        let (mut flows, mut changed) = (HashMap::default(), Vec::new());
        while let Some((op, layout)) = promoter.list.pop() {
            let Some(allocation) = op.interface::<dyn Allocation>(ir) else { continue };
            let Some(ty) = allocation.content(ir) else { continue };
            let slot = Slot { pointer: op.result(ir, 0), ty, layout: &layout };
            let region = slot.pointer.block(ir).region(ir);
            let flow = flows.entry(region).or_insert_with(|| Flow::new(ir, region));
            match Plan::new(ir, flow, slot, &promoter.edges) {
                Ok(plan) => {
                    promoter.promote(ir, flow, plan, Contents::new(slot, allocation))?;
                    promoter.list.erase(ir, &[op])?;
                    changed.push(region);
                }
                Err(obstacle) => promoter.list.wait_for(obstacle, (op, layout)),
            }
        }
        promoter.edges.connect(ir);
        for region in changed.into_iter().filter(|_| self.region_simplify) {
            if let Some(flow) = flows.remove(&region).filter(|_| region.is_live(ir)) {
                let dead: Vec<_> = region.blocks(ir).filter(|&block| flow.number(block).is_none()).collect();
                ir.erase(&[], &dead)?;
            }
        }
        Ok(())
    }
}

struct Step {
    op: Op,
    access: Box<dyn Access>,
    kind: AccessKind,
    /// `None` if it cannot be reached.
    block: Option<usize>,
}

/// All that is needed to promote a slot, found without changing anything.
struct Plan<'a> {
    /// Each comes after those that dominate it.
    steps: Vec<Step>,
    markers: Markers,
    sources: Sources<'a>,
    joins: Vec<usize>,
}

impl<'a> Plan<'a> {
    /// Fails with the op that keeps the slot in memory.
    fn new(ir: &Ir, flow: &'a Flow, slot: Slot, edges: &Edges) -> Result<Self, Op> {
        let home = slot.pointer.block(ir);
        let (mut steps, mut others) = (Vec::new(), Vec::new());
        for usage @ Use { op, .. } in slot.pointer.uses(ir) {
            let Some(access) = op.interface::<dyn Access>(ir) else {
                others.push(usage);
                continue;
            };
            let block = op.block(ir).filter(|block| block.region(ir) == home.region(ir));
            let block = block.filter(|_| takes_once(ir, op, slot.pointer)).ok_or(op)?;
            steps.push(Step { op, kind: access.kind(ir, slot).ok_or(op)?, access, block: flow.number(block) });
        }
        let markers = markers(ir, others)?;
        let mut pointers = markers.iter().flat_map(|(op, _)| op.results(ir)).chain([slot.pointer]);
        if pointers.any(|pointer| edges.passed.contains(&pointer)) {
            return Err(home.parent(ir));
        }
        steps.sort_by(|a, b| match a.block.cmp(&b.block) {
            Ordering::Equal if a.block.is_none() || a.op == b.op => Ordering::Equal,
            Ordering::Equal if a.op.is_before(ir, b.op) => Ordering::Less,
            Ordering::Equal => Ordering::Greater,
            unequal => unequal,
        });

        let (mut readers, mut writers) = (Vec::new(), Vec::new());
        for group in steps.chunk_by(|a, b| a.block == b.block) {
            readers.extend(group[0].block.filter(|_| group[0].kind != AccessKind::Write));
            writers.extend(group[0].block.filter(|_| group.iter().any(|step| step.kind != AccessKind::Read)));
        }
        let sources =
            Sources::new(flow, flow.number(home).unwrap_or(0), if readers.is_empty() { &[] } else { &writers });
        let joins = sources.live_joins(&readers);
        let mut incoming = joins.iter().flat_map(|&join| flow.blocks[join].uses(ir));
        match incoming.find(|edge| edge.op.interface::<dyn Branch>(ir).is_none()) {
            Some(edge) => Err(edge.op),
            None => Ok(Self { steps, markers, sources, joins }),
        }
    }
}

/// The values that one slot holds.
struct Contents<'a> {
    slot: Slot<'a>,
    allocation: Box<dyn Allocation>,
    values: HashMap<Source, Value>,
}

impl<'a> Contents<'a> {
    fn new(slot: Slot<'a>, allocation: Box<dyn Allocation>) -> Self {
        Self { slot, allocation, values: HashMap::default() }
    }

    /// Every source but the initial value is there before it is asked for.
    fn value(&mut self, ir: &mut Ir, source: Source) -> Value {
        *self.values.entry(source).or_insert_with(|| {
            let pointer = self.slot.pointer;
            let (point, location) = (InsertionPoint::start(ir, pointer.block(ir)), pointer.location(ir));
            self.allocation.initial(&mut Builder::new(ir, point, location), self.slot)
        })
    }
}

struct Promoter {
    list: Worklist,
    edges: Edges,
}

impl Promoter {
    fn promote(&mut self, ir: &mut Ir, flow: &Flow, plan: Plan, mut contents: Contents) -> Result<()> {
        let Plan { steps, markers, sources, joins } = plan;
        let slot = contents.slot;
        let announce = |ir: &mut Ir, point, value| {
            for (op, marker) in &markers {
                let location = op.location(ir);
                marker.observe(&mut Builder::new(ir, point, location), value);
            }
        };
        for &join in &joins {
            let (block, location) = (flow.blocks[join], slot.pointer.location(ir));
            let argument = block.add_argument(ir, slot.ty, location);
            contents.values.insert(Source::Join(join), argument);
            announce(ir, InsertionPoint::start(ir, block), argument);
        }
        for Step { op, access, kind, block } in steps {
            let source = match block {
                Some(block) if contents.values.contains_key(&Source::Write(block)) => Source::Write(block),
                Some(block) => sources.at_start(block),
                None => Source::Initial,
            };
            let mut content = (kind != AccessKind::Write).then(|| contents.value(ir, source));
            let results = access.promote(&mut Builder::before(ir, op), slot, &mut content);
            if let Some(block) = block.filter(|_| kind != AccessKind::Read) {
                let Some(value) = content else { return Err(op.error(ir, "writes a slot, but gave no value for it")) };
                contents.values.insert(Source::Write(block), value);
                announce(ir, InsertionPoint::Before(op), value);
            }
            for (old, new) in op.results(ir).into_iter().zip(results) {
                self.edges.replace(ir, old, new);
            }
            self.list.erase(ir, &[op])?;
        }
        for &join in &joins {
            for edge in flow.blocks[join].uses(ir).collect::<Vec<_>>() {
                let from = edge.op.block(ir).and_then(|from| flow.number(from));
                self.edges.pass(edge, contents.value(ir, from.map_or(Source::Initial, |from| sources.at_end(from))));
            }
        }
        self.list.erase_markers(ir, &markers)
    }
}

/// The operands that branches are still to get. Adding them a slot at a time would take quadratic time.
#[derive(Default)]
struct Edges {
    pending: Vec<(Use, Vec<Value>)>,
    positions: HashMap<(Op, usize), usize>,
    /// The values in `pending`, whose use lists do not show these uses yet.
    passed: HashSet<Value>,
    /// What has become of those that were results of promoted ops.
    replaced: HashMap<Value, Value>,
}

impl Edges {
    fn pass(&mut self, edge: Use, value: Value) {
        let position = *self.positions.entry((edge.op, edge.index)).or_insert_with(|| {
            self.pending.push((edge, Vec::new()));
            self.pending.len() - 1
        });
        self.pending[position].1.push(value);
        self.passed.insert(value);
    }

    fn replace(&mut self, ir: &mut Ir, old: Value, new: Value) {
        old.replace_uses(ir, new);
        if self.passed.remove(&old) {
            self.passed.insert(new);
            self.replaced.insert(old, new);
        }
    }

    /// Follows a chain of replacements, and shortens it.
    fn current(&mut self, mut value: Value) -> Value {
        let last =
            std::iter::successors(Some(value), |value| self.replaced.get(value).copied()).last().unwrap_or(value);
        while let Some(next) = self.replaced.get_mut(&value) {
            value = std::mem::replace(next, last);
        }
        last
    }

    fn connect(mut self, ir: &mut Ir) {
        let (mut branches, mut numbers) = (Vec::new(), HashMap::default());
        for (Use { op, index }, added) in std::mem::take(&mut self.pending) {
            let number = *numbers.entry(op).or_insert_with(|| {
                branches.push((op, op.all_forwarded_operands(ir).expect("only branches lead to a join")));
                branches.len() - 1
            });
            branches[number].1[index].extend(added.into_iter().map(|value| self.current(value)));
        }
        branches.into_iter().for_each(|(op, lists)| op.set_all_forwarded_operands(ir, &lists));
    }
}
