use foldhash::HashSet;
use stratir::passes::for_each_scope;
use stratir::prelude::*;
use stratir_dialects::affine::For;
use stratir_dialects::arith::Constant;
use stratir_ir::interfaces::Function;

use super::bound::{Bound, Composer, Trips};
use super::dependence::Meeting;
use crate::loops::{Growth, continuation};

/// Repeats the body of each innermost `affine.for`, so that one iteration does the work of several.
///
/// Iterations that are left over go to a second loop. It is an error to add more than 2^20 ops to a function.
#[pass("affine-loop-unroll")]
#[non_exhaustive]
pub struct AffineLoopUnroll {
    /// How many iterations become one; -1 for all, where their number is a constant.
    #[default(4)]
    pub unroll_factor: i64,
    /// Unrolls a loop that has fewer iterations than the factor, too.
    pub unroll_up_to_factor: bool,
    /// How many times to unroll the loops that are then innermost.
    #[default(1)]
    pub unroll_num_reps: u32,
    /// With a factor of -1, unrolls just the loops of at most this many iterations, innermost or not.
    pub unroll_full_threshold: Option<u32>,
    /// Unrolls a loop in full, or not at all, if iterations would be left over.
    pub cleanup_unroll: bool,
}

impl Pass for AffineLoopUnroll {
    fn run(&self, op: Op, ir: &mut Ir) -> Result<()> {
        let factor = self.unroll_factor;
        ensure!(factor > 0 || factor == -1, op, ir, "cannot be unrolled by {factor}: give a positive factor, or -1");
        let threshold = self.unroll_full_threshold.filter(|_| factor == -1);
        for_each_scope(ir, op, &|ir, scope| {
            let mut unroller = Unroller { scope, growth: Growth::default() };
            for _ in 0..if threshold.is_some() { 1 } else { self.unroll_num_reps } {
                let mut changed = false;
                for op in candidates(ir, scope, threshold) {
                    if let Some(trips) = Trips::of(ir, op)
                        && let Some(factor) = self.factor(&trips)
                    {
                        changed |= unroller.unroll(ir, op, &trips, factor)?;
                    }
                }
                if !changed {
                    break;
                }
            }
            Ok(())
        })
    }
}

impl AffineLoopUnroll {
    fn factor(&self, trips: &Trips) -> Option<u64> {
        let count = trips.count();
        let factor = match u64::try_from(self.unroll_factor) {
            Err(_) => count?,
            Ok(factor) if self.unroll_up_to_factor => factor.min(count.unwrap_or(factor)),
            Ok(factor) if self.cleanup_unroll && !trips.is_multiple_of(factor) => count?,
            Ok(factor) => factor,
        };
        (1..=count.unwrap_or(factor)).contains(&factor).then_some(factor)
    }
}

/// The loops of at most `threshold` iterations, or else the innermost ones; each after those within it.
fn candidates(ir: &Ir, scope: Op, threshold: Option<u32>) -> Vec<For> {
    let (mut loops, mut around_loops) = (Vec::new(), HashSet::default());
    for op in super::structure_inside_out(ir, scope) {
        let (as_loop, is_outer) = (op.cast::<For>(ir), around_loops.contains(&op));
        if is_outer || as_loop.is_some() {
            around_loops.extend(op.parent(ir));
        }
        loops.extend(as_loop.filter(|&op| match threshold {
            Some(most) => Trips::of(ir, op).and_then(|trips| trips.count()).is_some_and(|count| count <= most.into()),
            None => !is_outer,
        }));
    }
    loops
}

struct Unroller {
    scope: Op,
    growth: Growth,
}

impl Unroller {
    /// Says whether anything changed.
    fn unroll(&mut self, ir: &mut Ir, op: For, trips: &Trips, factor: u64) -> Result<bool> {
        let (body, count) = (op.body(ir), trips.count());
        if factor > 1 {
            let has_rest = !trips.is_multiple_of(factor);
            let is_simple = op.lower_bound_map(ir).results().len() + op.upper_bound_map(ir).results().len() == 2;
            let is_empty = body.first_op(ir) == body.last_op(ir);
            let Some(stride) = trips.stride(factor).filter(|_| !is_empty && (is_simple || !has_rest)) else {
                return Ok(false);
            };
            let mut size = 0_u64;
            op.walk(ir, |inner| size += u64::from(inner != *op));
            self.growth.allow(ir, *op, size.saturating_mul(factor - 1 + u64::from(has_rest)))?;
            if has_rest {
                let rest = split(ir, op, factor as i64, count.is_some());
                if count.is_some_and(|count| count % factor == 1) {
                    promote(ir, self.scope, rest)?;
                }
            }
            repeat_body(ir, op, factor as i64);
            op.set_step(ir, stride);
        }
        let runs_once = count.is_some_and(|count| count / factor == 1);
        if runs_once {
            promote(ir, self.scope, op)?;
        }
        Ok(runs_once || factor > 1)
    }
}

/// Ends a loop after a multiple of `factor` iterations, and gives a new one that runs the rest.
fn split(ir: &mut Ir, op: For, factor: i64, is_known_to_run: bool) -> For {
    let (mut composer, step) = (Composer::default(), op.step(ir));
    let start = composer.include(ir, &Bound::lower(ir, op)).remove(0);
    let end = composer.include(ir, &Bound::upper(ir, op)).remove(0);
    let count = (end - &start).simplify().ceil_div(step);
    let middle = &start + count.floor_div(factor) * (factor * step);
    // If the count is negative, the middle lies below the end. The rest then starts a stride later, which is past it.
    // Unlike a `max` with the start, this leaves the one lower bound that normalising and unrolling need.
    let may_be_negative = !is_known_to_run && Meeting::may_be_reversed(ir, op);
    let sign = if may_be_negative { count.floor_div(1_i64 << 62) } else { 0.into() };
    let rest = continuation(ir, *op, For::INITS).cast::<For>(ir).expect("a copy of a loop");
    composer.finish([middle.clone()]).set_as_upper(ir, op);
    composer.finish([middle - sign * (factor * step)]).set_as_lower(ir, rest);
    rest
}

fn repeat_body(ir: &mut Ir, op: For, factor: i64) {
    let (arguments, step) = (op.body(ir).arguments(ir), op.step(ir));
    let mut ops: Vec<Op> = op.body(ir).ops(ir).collect();
    let end = ops.pop().expect("a loop ends in a yield");
    let (counter, yielded) = (arguments[0], end.operands(ir));
    let (is_counted, mut carried) = (!counter.is_unused(ir), yielded.clone());
    let builder = &mut Builder::before(ir, end);
    for trip in 1..factor {
        let mut mapping = Mapping::new();
        mapping.map(&arguments[1..], &carried);
        if is_counted {
            mapping.map(&[counter], &[Bound::shifted(counter, trip * step).apply(builder)]);
        }
        ops.iter().for_each(|&op| _ = builder.copy(op, &mut mapping));
        carried = yielded.iter().map(|&value| mapping.value(value)).collect();
    }
    end.set_operands(ir, &carried);
}

/// Replaces a loop that runs once, from its one lower bound, by its body.
pub fn promote(ir: &mut Ir, scope: Op, op: For) -> Result<()> {
    let (body, lower, counter) = (op.body(ir), Bound::lower(ir, op), op.induction_variable(ir));
    let entry = scope.interface::<dyn Function>(ir).and_then(|_| scope.region(ir, 0).entry(ir));
    let top = entry.map_or(InsertionPoint::Before(*op), |entry| InsertionPoint::start(ir, entry));
    let builder = &mut Builder::before(ir, *op);
    let start = match lower.map.as_constant() {
        _ if counter.is_unused(builder) => None,
        Some(number) => Some(builder.at(top, |builder| Constant::index(builder, number))),
        None if lower.map.is_identity() => Some(lower.operands[0]),
        None => Some(lower.apply(builder)),
    };
    if let Some(start) = start {
        counter.replace_uses(ir, start);
    }
    body.erase_arguments(ir, |index| index == 0)?;
    super::replace_by_block(ir, *op, body, &op.inits(ir))
}
