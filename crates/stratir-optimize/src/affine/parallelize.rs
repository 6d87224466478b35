use foldhash::HashMap;
use stratir::passes::for_each_scope;
use stratir::prelude::*;
use stratir_dialects::affine::{For, Parallel};
use stratir_dialects::arith::AtomicRmwKind;

use super::dependence::any_conflict;
use super::memory::{Arguments, Footprint};

/// Turns each `affine.for` whose iterations are independent into an `affine.parallel`.
///
/// Different arguments of a function are taken to be different memory.
#[pass("affine-parallelize")]
#[non_exhaustive]
pub struct AffineParallelize {
    /// The most parallel loops to have one within another.
    #[default(u32::MAX)]
    pub max_nested: u32,
    /// Also converts loops that carry reductions, which may change how floats round.
    #[default(false)]
    pub parallel_reductions: bool,
}

impl Pass for AffineParallelize {
    fn run(&self, op: Op, ir: &mut Ir) -> Result<()> {
        for_each_scope(ir, op, &|ir, scope| {
            // How many parallel loops each op is, or is within.
            let mut depths = HashMap::<Op, u32>::default();
            for mut op in super::structure(ir, scope) {
                let around = op.parent(ir).and_then(|parent| depths.get(&parent).copied()).unwrap_or(0);
                if let Some(serial) = op.cast::<For>(ir)
                    && around < self.max_nested
                    && (self.parallel_reductions || op.result_count(ir) == 0)
                    && let Some(reductions) = reductions(ir, serial)
                    && is_independent(ir, serial)
                {
                    op = *convert(ir, serial, &reductions)?;
                }
                depths.insert(op, around + u32::from(op.is::<Parallel>(ir)));
            }
            Ok(())
        })
    }
}

fn is_independent(ir: &Ir, op: For) -> bool {
    let (footprint, counter) = (Footprint::of(ir, *op), op.induction_variable(ir));
    let side = (*op, &footprint.accesses[..]);
    footprint.is_complete()
        && footprint.accesses.iter().all(|access| access.place.is_some())
        && !any_conflict(ir, side, side, Arguments::Distinct, |meeting| {
            meeting.is_possible(&[[(counter, 0), (counter, 1)]])
        })
}

/// A carried value whose only use is to be combined with a term into the next one.
struct Reduction {
    kind: AtomicRmwKind,
    combiner: Op,
    term: Value,
}

/// `None` unless every carried value is a reduction.
fn reductions(ir: &Ir, op: For) -> Option<Vec<Reduction>> {
    let body = op.body(ir);
    let reduction = |(&carried, next): (&Value, Value)| {
        let combiner = next.defining_op(ir).filter(|combiner| combiner.block(ir) == Some(body))?;
        let kind = AtomicRmwKind::of(ir, combiner)?;
        let position = combiner.operands(ir).iter().position(|&operand| operand == carried)?;
        let is_scalar = next.ty(ir).is_float(ir) || next.ty(ir).integer_width(ir).is_some();
        let term = combiner.operand(ir, 1 - position);
        (is_scalar && carried.has_one_use(ir) && next.has_one_use(ir)).then_some(Reduction { kind, combiner, term })
    };
    body.arguments(ir)[1..].iter().zip(body.last_op(ir)?.operands(ir)).map(reduction).collect()
}

fn convert(ir: &mut Ir, op: For, reductions: &[Reduction]) -> Result<Parallel> {
    let (lower, upper, step) = (op.lower_bound_map(ir), op.upper_bound_map(ir), op.step(ir));
    let (lower_groups, upper_groups) = (vec![lower.results().len()], vec![upper.results().len()]);
    let operands = [&op.lower_bound_operands(ir)[..], &op.upper_bound_operands(ir)].concat();
    let (types, inits, body) = (op.result_types(ir), op.inits(ir), op.body(ir));
    let kinds: Vec<_> = reductions.iter().map(|reduction| reduction.kind).collect();
    let builder = &mut Builder::before(ir, *op);
    let parallel =
        Parallel::create(builder, &types, kinds, lower, lower_groups, upper, upper_groups, vec![step], &operands);
    let end = body.last_op(builder).expect("a loop ends in a yield");
    let mut results = Values::new();
    for (index, reduction) in reductions.iter().enumerate() {
        end.set_operand(builder, index, reduction.term);
        reduction.combiner.erase(builder)?;
        // A new op, since a promise not to overflow does not hold for the terms in another order.
        let reduced = parallel.result(builder, index);
        results.push(reduction.kind.combine(builder, inits[index], reduced));
    }
    body.erase_arguments(ir, |index| index > 0)?;
    op.swap_regions(ir, *parallel);
    op.replace(ir, &results)?;
    Ok(parallel)
}
