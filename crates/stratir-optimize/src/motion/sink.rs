//! `control-flow-sink`.

use foldhash::{HashMap, HashSet};
use stratir::passes::for_each_scope;
use stratir::prelude::*;

use super::{Conditional, tensors};

/// Moves each op without effects into the region of a [`Conditional`] that has all its users, so that it runs only
/// when it is needed.
#[pass("control-flow-sink")]
#[non_exhaustive]
pub struct ControlFlowSink {}

impl Pass for ControlFlowSink {
    fn run(&self, root: Op, ir: &mut Ir) -> Result<()> {
        for_each_scope(ir, root, &|ir, scope| {
            let ops = post_order(ir, scope);
            let pinned = affine_roots(ir, &ops);
            for op in ops {
                let Some(conditional) = op.interface::<dyn Conditional>(ir) else { continue };
                for (index, region) in op.regions(ir).into_iter().enumerate() {
                    if conditional.runs_at_most_once(ir, index) {
                        sink_into(ir, region, &pinned);
                    }
                }
            }
            Ok(())
        })
    }
}

/// The ops in `scope`, each after those in it, without entering the ops that are isolated from above.
fn post_order(ir: &Ir, scope: Op) -> Vec<Op> {
    let (mut ops, mut pending) = (Vec::new(), vec![scope]);
    while let Some(op) = pending.pop() {
        ops.extend((op != scope).then_some(op));
        if op == scope || !op.has::<IsolatedFromAbove>(ir) {
            pending.extend(op.regions(ir).into_iter().flat_map(|region| region.ops(ir)));
        }
    }
    ops.reverse();
    ops
}

/// The ops that make affine symbols out of other things than symbols, and so can do it only where they are.
fn affine_roots(ir: &Ir, ops: &[Op]) -> HashSet<Op> {
    let is_index = |value: &Value| value.ty(ir) == Type::INDEX;
    let mut pending: Vec<Op> = ops.iter().copied().filter(|op| op.dialect(ir) == "affine").collect();
    let mut reached = HashSet::default();
    while let Some(op) = pending.pop() {
        let makers = op.operands(ir).into_iter().filter(is_index).filter_map(|value| value.defining_op(ir));
        pending.extend(makers.filter(|&maker| reached.insert(maker)));
    }
    reached.retain(|op| op.region_count(ir) > 0 || !op.operands(ir).iter().all(is_index));
    reached
}

fn sink_into(ir: &mut Ir, region: Region, pinned: &HashSet<Op>) {
    let Some(entry) = region.entry(ir) else { return };
    let mut pending: Vec<Op> = region.ops(ir).collect();
    let mut outsiders = Outsiders { region, known: HashMap::default() };
    while let Some(user) = pending.pop() {
        for value in user.operands(ir) {
            if let Some(op) = value.defining_op(ir)
                && op.parent_region(ir).is_some_and(|home| home != region && !home.is_graph(ir))
                && !(pinned.contains(&op) || op.has::<Terminator>(ir) || tensors::is_loop_index(ir, op))
                && !outsiders.any(ir, op)
                && op.is_effect_free(ir)
            {
                op.move_to(ir, InsertionPoint::start(ir, entry));
                pending.push(op);
            }
        }
    }
}

/// Finds users outside a region into which ops are moving, without going over a long list of uses again and again.
struct Outsiders {
    region: Region,
    /// For each op asked about, some users that were outside, and whether those were all.
    known: HashMap<Op, (Vec<Op>, bool)>,
}

impl Outsiders {
    fn any(&mut self, ir: &Ir, op: Op) -> bool {
        let (region, home) = (self.region, op.parent_region(ir));
        let is_outside = |user: &Op| {
            let around = std::iter::successors(user.parent_region(ir), |inner| inner.parent(ir).parent_region(ir));
            !around.take_while(|&around| Some(around) != home).any(|around| around == region)
        };
        let outside = || op.results(ir).into_iter().flat_map(|result| result.users(ir)).filter(is_outside);
        let (users, is_complete) = self.known.entry(op).or_insert_with(|| {
            let first = outside().next();
            (first.into_iter().collect(), first.is_none())
        });
        while users.pop_if(|user| !is_outside(user)).is_some() {}
        if users.is_empty() && !*is_complete {
            (*users, *is_complete) = (outside().collect(), true);
        }
        !users.is_empty()
    }
}
