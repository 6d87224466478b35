use foldhash::HashSet;
use stratir::passes::for_each_scope;
use stratir::prelude::*;
use stratir_dialects::affine::For;
use stratir_ir::EffectKind;

use super::dependence::{any_conflict, bounds};
use super::memory::{Arguments, Footprint};
use super::space::Space;

/// The most accesses that a loop may have and still take in another, which keeps a long chain of loops cheap.
const ACCESS_LIMIT: usize = 256;

/// Merges neighbouring affine loops that have the same range and use the same memory, as deeply as dependences allow.
///
/// Every iteration still runs exactly once: nothing is recomputed or dropped.
#[pass("affine-loop-fusion")]
pub struct AffineLoopFusion;

impl Pass for AffineLoopFusion {
    fn run(&self, op: Op, ir: &mut Ir) -> Result<()> {
        for_each_scope(ir, op, &|ir, scope| {
            // Outer loops go first, since merging them is what makes neighbours of the inner ones.
            for op in super::structure(ir, scope) {
                if op.is_live(ir)
                    && let Some(first) = op.cast::<For>(ir)
                {
                    while let Some((between, second)) = neighbour(ir, first)
                        && should_fuse(ir, first, second)
                    {
                        between.into_iter().for_each(|op| op.move_to(ir, InsertionPoint::Before(*first)));
                        fuse(ir, first, second)?;
                    }
                }
            }
            Ok(())
        })
    }
}

/// The next loop and the ops before it, if those can move above `first`.
fn neighbour(ir: &Ir, first: For) -> Option<(Vec<Op>, For)> {
    let (mut between, mut op) = (Vec::new(), first.next(ir)?);
    while op.region_count(ir) == 0 && op.all_effects(ir, |effect| effect.kind == EffectKind::Allocate) {
        between.push(op);
        op = op.next(ir)?;
    }
    let second = op.cast::<For>(ir)?;
    (first.result_count(ir) + second.result_count(ir) == 0).then_some((between, second))
}

fn should_fuse(ir: &Ir, first: For, second: For) -> bool {
    let mut space = Space::default();
    let range = bounds(ir, &mut space, first, 0);
    if range.is_none() || range != bounds(ir, &mut space, second, 0) || first.step(ir) != second.step(ir) {
        return false;
    }
    let (before, after) = (Footprint::of(ir, *first), Footprint::of(ir, *second));
    let used: HashSet<_> = before.accesses.iter().map(|access| access.base).collect();
    // Fusing changes the order only of an iteration of the first loop and an earlier one of the second.
    let reversed = [[(second.induction_variable(ir), 1), (first.induction_variable(ir), 0)]];
    before.is_complete()
        && after.is_complete()
        && before.accesses.len() <= ACCESS_LIMIT
        && after.accesses.iter().any(|access| used.contains(&access.base))
        && !any_conflict(ir, (*first, &before.accesses), (*second, &after.accesses), Arguments::MayAlias, |meeting| {
            meeting.is_possible(&reversed)
        })
}

fn fuse(ir: &mut Ir, first: For, second: For) -> Result<()> {
    let (body, counter) = (first.body(ir), first.induction_variable(ir));
    body.last_op(ir).expect("a loop ends in a yield").erase(ir)?;
    second.body(ir).inline_at(ir, InsertionPoint::End(body), &[counter]);
    second.erase(ir)
}
