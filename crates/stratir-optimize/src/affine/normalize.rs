use stratir::passes::for_each_scope;
use stratir::prelude::*;
use stratir_dialects::affine::{For, Parallel};
use stratir_ir::affine::{AffineExpr, AffineMap};

use super::bound::{Bound, Composer, Trips, has_room};
use super::space::Space;
use super::unroll::promote;

/// Makes `affine.for` and `affine.parallel` loops count from zero in steps of one.
///
/// A loop with several lower bounds stays as it is, and so does an `affine.parallel` with several upper bounds.
#[pass("affine-loop-normalize")]
#[non_exhaustive]
pub struct AffineLoopNormalize {
    /// Replaces an `affine.for` that runs once by its body.
    pub promote_single_iter: bool,
}

impl Pass for AffineLoopNormalize {
    fn run(&self, op: Op, ir: &mut Ir) -> Result<()> {
        for_each_scope(ir, op, &|ir, scope| {
            // Inner loops go first, so that their bounds do not take in the rescaling of the outer ones.
            for op in super::structure_inside_out(ir, scope) {
                if let Some(op) = op.cast::<Parallel>(ir) {
                    normalize_parallel(ir, op);
                } else if let Some(op) = op.cast::<For>(ir)
                    && let Some(trips) = Trips::of(ir, op)
                {
                    if self.promote_single_iter && trips.count() == Some(1) {
                        promote(ir, scope, op)?;
                    } else if trips.stride(1).is_some() {
                        normalize(ir, op);
                    }
                }
            }
            Ok(())
        })
    }
}

/// Gives the users of `counter` the value of `original`, which is computed from it before `first`.
fn rescale(ir: &mut Ir, first: Op, counter: Value, original: Bound) {
    let location = counter.block(ir).parent(ir).location(ir);
    let value = original.apply(&mut Builder::new(ir, InsertionPoint::Before(first), location));
    let apply = value.defining_op(ir);
    counter.replace_uses_if(ir, value, |_, usage| Some(usage.op) != apply);
}

fn normalize(ir: &mut Ir, op: For) {
    let (lower, step, counter) = (Bound::lower(ir, op), op.step(ir), op.induction_variable(ir));
    if lower.map.results().len() != 1 || lower.map.as_constant() == Some(0) && step == 1 {
        return;
    }
    let mut composer = Composer::default();
    let ends = composer.include(ir, &Bound::upper(ir, op));
    let start = composer.include(ir, &lower).remove(0);
    let counts = composer.finish(ends.iter().map(|end| end - &start)).map_results(|span| span.ceil_div(step));
    let original = start + composer.input(ir, counter, false) * step;
    counts.set_as_upper(ir, op);
    Bound::constant(0).set_as_lower(ir, op);
    op.set_step(ir, 1);
    let first = op.body(ir).first_op(ir).expect("a loop ends in a yield");
    rescale(ir, first, counter, composer.finish([original]));
}

fn normalize_parallel(ir: &mut Ir, op: Parallel) -> Option<()> {
    let (lower, upper) = (op.lower_bounds_map(ir), op.upper_bounds_map(ir));
    let (steps, operands) = (op.steps(ir), op.map_operands(ir));
    let is_normal = |(start, &step): (&AffineExpr, &i64)| start.as_constant() == Some(0) && step == 1;
    if [&lower, &upper].iter().any(|map| map.results().len() != steps.len())
        || lower.results().iter().zip(&steps).all(is_normal)
    {
        return None;
    }
    let operands = operands.split_at(lower.input_count());
    let (lower, upper) =
        (Bound { map: lower, operands: operands.0.into() }, Bound { map: upper, operands: operands.1.into() });
    let mut space = Space::default();
    let [starts, ends] = [&lower, &upper].map(|bound| space.map(ir, &bound.map, &bound.operands, 0));
    let mut ranges = starts?.into_iter().zip(ends?).zip(&steps);
    ranges.all(|((start, end), &step)| step > 0 && has_room(&start, &end, step.into())).then_some(())?;

    let mut composer = Composer::default();
    let (ends, starts) = (composer.include(ir, &upper), composer.include(ir, &lower));
    let mut divisors = steps.iter().copied();
    let spans = composer.finish(ends.iter().zip(&starts).map(|(end, start)| end - start));
    let counts = spans.map_results(|span| span.ceil_div(divisors.next().expect("a step for each bound")));
    let body = op.region(ir).entry(ir)?;
    let first = body.first_op(ir)?;
    for ((counter, start), &step) in body.arguments(ir).into_iter().zip(lower.map.results()).zip(&steps) {
        rescale(ir, first, counter, lower.with_dimension(counter, |trip| vec![start + trip * step]));
    }
    op.set_lower_bounds_map(ir, AffineMap::new(0, 0, vec![0.into(); steps.len()]));
    op.set_upper_bounds_map(ir, counts.map);
    op.set_steps(ir, vec![1; steps.len()]);
    op.set_operands(ir, &counts.operands);
    Some(())
}
