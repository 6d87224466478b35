use foldhash::HashSet;
use stratir::passes::for_each_scope;
use stratir::prelude::*;
use stratir_dialects::affine::For;
use stratir_ir::EffectKind;
use stratir_ir::affine::AffineMap;

use super::dependence::{any_conflict, bounds};
use super::memory::{Arguments, Footprint};
use super::space::Space;

/// The most accesses that a loop may have and still take in another, which keeps a long chain of loops cheap.
const ACCESS_LIMIT: usize = 64;

/// Merges neighbouring affine loops that use the same memory, as deeply as dependences allow.
///
/// The loops must have the same range, or constant ranges that differ only in their ends; what is left of the longer
/// one then follows the merged loop. Every iteration still runs exactly once: nothing is recomputed or dropped.
#[pass("affine-loop-fusion")]
#[non_exhaustive]
pub struct AffineLoopFusion {}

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

/// For constant ranges that start together but end apart: the longer loop, and its first iteration past the other.
fn overhang(ir: &Ir, first: For, second: For) -> Option<(For, i64)> {
    let range = |op: For| Some(op.lower_bound_map(ir).as_constant()?..op.upper_bound_map(ir).as_constant()?);
    let (a, b, step) = (range(first)?, range(second)?, first.step(ir));
    if a.start != b.start || a.end == b.end || a.is_empty() || b.is_empty() {
        return None;
    }
    let last = (a.end.min(b.end) - 1).checked_sub(a.start)? / step * step + a.start;
    Some((if a.end > b.end { first } else { second }, last.checked_add(step)?))
}

fn should_fuse(ir: &Ir, first: For, second: For) -> bool {
    let mut space = Space::default();
    let range = bounds(ir, &mut space, first, 0);
    let is_same_range = range.is_some() && range == bounds(ir, &mut space, second, 0);
    if first.step(ir) != second.step(ir) || !is_same_range && overhang(ir, first, second).is_none() {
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
    if let Some((longer, split)) = overhang(ir, first, second) {
        let mut builder = Builder::before(ir, *second);
        builder.move_to(InsertionPoint::after(&builder, *second));
        let rest = builder.copy(*longer, &mut Mapping::new()).cast::<For>(ir).expect("a copy of a loop");
        rest.set_lower_bound_map(ir, AffineMap::constant(split));
        rest.set_values(ir, For::LOWER_BOUND_OPERANDS, &[]);
        if longer == first {
            first.set_upper_bound_map(ir, AffineMap::constant(split));
            first.set_values(ir, For::UPPER_BOUND_OPERANDS, &[]);
        }
    }
    let (body, counter) = (first.body(ir), first.induction_variable(ir));
    body.last_op(ir).expect("a loop ends in a yield").erase(ir)?;
    second.body(ir).inline_at(ir, InsertionPoint::End(body), &[counter]);
    second.erase(ir)
}
