//! `scf-for-loop-peeling`.

use foldhash::HashMap;
use stratir::passes::for_each_scope;
use stratir::prelude::*;
use stratir_dialects::affine::{Apply, Max, Min};
use stratir_dialects::arith::{AddI, CmpI, CmpIPredicate, MinUI, RemUI, Select, SubI};
use stratir_dialects::scf::{For, If, Yield};
use stratir_ir::affine::AffineExpr;

use super::{Growth, continuation};
use crate::affine::Facts;

/// Moves the last iteration of each `scf.for` into a loop of its own, if it may be less than a whole step.
///
/// An `affine.min` or `affine.max` that told whole steps from the last one is then decided in each loop. It is an
/// error to add more than 2^20 ops to a function.
#[pass("scf-for-loop-peeling")]
#[non_exhaustive]
pub struct ScfForLoopPeeling {
    /// Moves the first iteration instead.
    pub peel_front: bool,
    /// Leaves alone the loops within a last iteration.
    #[default(true)]
    pub skip_partial: bool,
}

impl Pass for ScfForLoopPeeling {
    fn run(&self, op: Op, ir: &mut Ir) -> Result<()> {
        for_each_scope(ir, op, &|ir, scope| {
            // Folding shows which bounds are constants.
            super::fold(ir, scope)?;
            self.check_growth(ir, scope)?;
            let mut pending = outermost_loops(ir, scope);
            while let Some(op) = pending.pop() {
                let range = Range::of(ir, op);
                if range.needs_peeling(ir, self.peel_front) {
                    let second = peel(ir, op, &range, self.peel_front)?;
                    if self.peels_both() {
                        pending.extend(outermost_loops(ir, *second));
                    }
                }
                pending.extend(outermost_loops(ir, *op));
            }
            super::fold(ir, scope)
        })
    }
}

impl ScfForLoopPeeling {
    /// Whether the loops within both halves of a loop are peeled, which doubles the ops at each level of a nest.
    fn peels_both(&self) -> bool {
        self.peel_front || !self.skip_partial
    }

    fn check_growth(&self, ir: &Ir, scope: Op) -> Result<()> {
        // How many ops there are within each, before and after peeling.
        let (mut sizes, mut growth) = (HashMap::<Op, (u64, u64)>::default(), Growth::default());
        for op in super::ops_within(ir, scope).into_iter().rev() {
            let (before, mut after) = sizes.remove(&op).map_or((1, 1), |within| (within.0 + 1, within.1 + 1));
            if op.cast::<For>(ir).is_some_and(|op| Range::of(ir, op).needs_peeling(ir, self.peel_front)) {
                let copy = if self.peels_both() { after } else { before };
                growth.allow(ir, op, copy)?;
                after += copy;
            }
            let total = sizes.entry(op.parent(ir).expect("the op is in the scope")).or_default();
            *total = (total.0 + before, total.1 + after);
        }
        Ok(())
    }
}

fn outermost_loops(ir: &Ir, root: Op) -> Vec<For> {
    let mut loops = Vec::new();
    root.walk(ir, |op| {
        loops.extend(op.cast::<For>(ir).filter(|_| op != root));
        if op != root && (op.is::<For>(ir) || op.has::<IsolatedFromAbove>(ir)) { Walk::Skip } else { Walk::Enter }
    });
    loops
}

struct Range {
    lower: Value,
    upper: Value,
    step: Value,
    /// How the counter is compared with the upper bound.
    below: CmpIPredicate,
    /// The loop is signed, counts in `index`, and has no constant so large that affine arithmetic would overflow.
    is_affine: bool,
}

impl Range {
    fn of(ir: &Ir, op: For) -> Self {
        let (lower, upper, step) = (op.lower_bound(ir), op.upper_bound(ir), op.step(ir));
        let is_moderate = |value: &Value| value.constant_i64(ir).is_none_or(|number| number.unsigned_abs() < 1 << 61);
        let is_signed = !op.unsigned_cmp(ir);
        let is_affine = is_signed && step.ty(ir) == Type::INDEX && [lower, upper, step].iter().all(is_moderate);
        Self { lower, upper, step, below: if is_signed { CmpIPredicate::Slt } else { CmpIPredicate::Ult }, is_affine }
    }

    fn needs_peeling(&self, ir: &Ir, front: bool) -> bool {
        let number = |value: Value| {
            value.constant_i64(ir).filter(|&number| number >= 0 || self.below == CmpIPredicate::Slt).map(i128::from)
        };
        match (number(self.lower), number(self.upper), number(self.step)) {
            (.., Some(..=0)) => false,
            (Some(lower), Some(upper), Some(step)) if front => upper - lower > step,
            _ if front => true,
            (.., Some(1)) => false,
            (Some(lower), Some(upper), Some(step)) => upper > lower && (upper - lower) % step != 0,
            _ => !self.is_affine || !Facts::new(ir).divides(self.step, self.lower, self.upper),
        }
    }

    /// Where the second loop starts. Unless the range `is_affine`, it is the lower bound if there are no iterations.
    fn middle(&self, b: &mut Builder, front: bool) -> Value {
        let Self { lower, upper, step, .. } = *self;
        if self.is_affine {
            let [s0, s1, s2] = [0, 1, 2].map(AffineExpr::symbol);
            let middle = if front { s0 + s2 } else { &s1 - (&s1 - s0).modulo(s2) };
            return Apply::folded(b, middle, &[], &[lower, upper, step].map(Into::into)).materialize(b);
        }
        // The length of a loop that runs always fits as an unsigned number.
        let (runs, span) = (CmpI::build(b, self.below, lower, upper), SubI::build(b, upper, lower));
        let middle = if front {
            let first = MinUI::build(b, span, step);
            AddI::build(b, lower, first)
        } else {
            let rest = RemUI::build(b, span, step);
            SubI::build(b, upper, rest)
        };
        Select::build(b, runs, middle, lower)
    }
}

/// Splits a loop in two, and gives the second.
fn peel(ir: &mut Ir, first: For, range: &Range, front: bool) -> Result<For> {
    let middle = range.middle(&mut Builder::before(ir, *first), front);
    let second = continuation(ir, *first, For::INIT_ARGS).cast::<For>(ir).expect("a copy of a loop");
    first.set_values(ir, For::UPPER_BOUND, &[middle]);
    second.set_values(ir, For::LOWER_BOUND, &[middle]);
    if !range.is_affine {
        return Ok(second);
    }
    if !front {
        decide_extremes(ir, first, range, true)?;
        decide_extremes(ir, second, range, false)?;
    }
    // Where the original loop has no iterations, the peeled one may still have one.
    if !Facts::new(ir).is_ordered(range.lower, range.upper, front) {
        let runs = CmpI::build(&mut Builder::before(ir, *first), range.below, range.lower, range.upper);
        guard(ir, if front { first } else { second }, runs);
    }
    Ok(second)
}

fn decide_extremes(ir: &mut Ir, op: For, range: &Range, is_whole: bool) -> Result<()> {
    for inner in super::ops_within(ir, *op) {
        if inner.is::<Min>(ir) || inner.is::<Max>(ir) {
            let mut facts = Facts::new(ir);
            facts.assume_room(op.induction_variable(ir), range.step, range.upper, is_whole);
            facts.decide(inner).map_or(Ok(()), |decision| decision.carry_out(ir))?;
        }
    }
    Ok(())
}

/// Makes the body of a loop do nothing unless `condition` holds.
fn guard(ir: &mut Ir, op: For, condition: Value) {
    let (body, carried, types) = (op.body(ir), op.iter_args(ir), op.result_types(ir));
    let (ops, b) = (body.ops(ir).collect::<Vec<_>>(), &mut Builder::before(ir, *op));
    b.move_to(InsertionPoint::End(body));
    let branch = If::create(b, &types, condition);
    let (then, results) = (branch.then_region(b).add_block(b, &[]), branch.results(b));
    ops.into_iter().for_each(|op| op.move_to(b, InsertionPoint::End(then)));
    if !carried.is_empty() {
        let otherwise = branch.else_region(b).add_block(b, &[]);
        b.in_block(otherwise, |b| Yield::create(b, &carried));
    }
    Yield::create(b, &results);
}
