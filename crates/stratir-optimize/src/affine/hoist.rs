use foldhash::HashMap;
use stratir::passes::for_each_scope;
use stratir::prelude::*;
use stratir_dialects::affine::{For, If, Parallel};

use super::dependence::{bounds, gap};
use super::memory::{Access, Arguments, Base, Footprint, NESTING_LIMIT};
use super::space::Space;

/// The most loops that an op with regions leaves.
const REGION_MOVE_LIMIT: usize = 6;

/// Moves ops that do the same in every iteration, loads and stores included, out of affine loops.
///
/// Only pure ops leave a loop that may not run, or that has an op of unknown effects.
#[pass("affine-loop-invariant-code-motion")]
#[non_exhaustive]
pub struct AffineLoopInvariantCodeMotion {}

impl Pass for AffineLoopInvariantCodeMotion {
    fn run(&self, op: Op, ir: &mut Ir) -> Result<()> {
        for_each_scope(ir, op, &|ir, scope| {
            // Inner loops go first, so that an op can leave several.
            let loops: Vec<For> = super::structure(ir, scope).into_iter().rev().filter_map(|op| op.cast(ir)).collect();
            let mut moves = HashMap::default();
            loops.into_iter().for_each(|op| hoist(ir, op, &mut moves));
            Ok(())
        })
    }
}

fn surely_runs(ir: &Ir, op: For) -> bool {
    bounds(ir, &mut Space::default(), op, 0).is_some_and(|(lower, upper)| {
        let mut gaps = lower.iter().flat_map(|start| upper.iter().map(move |end| gap(start, end)?.as_constant()));
        gaps.all(|gap| gap >= Some(0))
    })
}

/// `moves` counts the loops that each op has left, which is limited so that a deep nest costs linear time.
fn hoist(ir: &mut Ir, op: For, moves: &mut HashMap<Op, usize>) {
    let (body, whole) = (op.body(ir), Footprint::of(ir, *op));
    let reaches_every_op = whole.is_complete() && surely_runs(ir, op);
    let mut counts = HashMap::<(Base, bool), usize>::default();
    whole.accesses.iter().for_each(|access| *counts.entry((access.base, access.writes)).or_default() += 1);
    let is_undisturbed = |access: &Access| {
        counts.iter().all(|(&(base, writes), &count)| {
            let is_itself = (base, writes, count) == (access.base, access.writes, 1);
            is_itself || !(writes || access.writes) || !base.may_alias(access.base, Arguments::MayAlias)
        })
    };
    let is_invariant = |ir: &Ir, inner: Op| {
        let are_outside = |values: &[Value]| values.iter().all(|value| value.block(ir) != body);
        if inner.has::<Terminator>(ir) || !are_outside(&inner.operands(ir)) {
            return false;
        } else if inner.region_count(ir) == 0 && inner.has::<Pure>(ir) {
            return true;
        }
        let is_affine = inner.is::<For>(ir) || inner.is::<If>(ir) || inner.is::<Parallel>(ir);
        reaches_every_op
            && (inner.region_count(ir) == 0 || is_affine)
            && inner.regions(ir).iter().all(|region| are_outside(&region.captured_values(ir)))
            && {
                let own = Footprint::of(ir, inner);
                // Another kind of write, such as an atomic addition, may do more when it is repeated.
                let repeats = |access: &Access| !access.writes || access.place.is_some();
                !own.allocates && own.accesses.iter().all(|access| repeats(access) && is_undisturbed(access))
            }
    };
    for inner in body.ops(ir).collect::<Vec<_>>() {
        // Each move of an op with regions costs a look at all that is in them.
        let limit = if inner.region_count(ir) == 0 { NESTING_LIMIT } else { REGION_MOVE_LIMIT };
        if moves.get(&inner) != Some(&limit) && is_invariant(ir, inner) {
            *moves.entry(inner).or_default() += 1;
            inner.move_to(ir, InsertionPoint::Before(*op));
        }
    }
}
