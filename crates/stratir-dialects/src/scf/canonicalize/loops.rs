//! Patterns for `for`, `while` and `parallel`.

use std::cmp::Ordering;

use stratir::prelude::*;

use super::{any_marked, drop_arguments, drop_operands, drop_results, replace_with_region, without};
use crate::scf::build::{entry, terminator};
use crate::scf::inline::{inline_iteration, inline_region};
use crate::scf::{Condition, For, Parallel, While};

/// How often a loop runs.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Trips {
    Never,
    Once,
    Several,
}

/// The trip count, if the bounds give it away. No sum is formed, so none can overflow.
fn trips(ir: &Ir, lower: Value, upper: Value, step: Value, unsigned: bool) -> Option<Trips> {
    if lower == upper {
        return Some(Trips::Never);
    }
    let known = |value: Value| value.constant(ir)?.as_integer(ir);
    let (lower, upper) = (known(lower)?, known(upper)?);
    let order = if unsigned { lower.unsigned_cmp(upper) } else { lower.signed_cmp(upper) };
    if order != Ordering::Less {
        return Some(Trips::Never);
    }
    let step = known(step).filter(|step| !step.is_zero() && (unsigned || !step.is_negative()))?;
    Some(if upper.wrapping_sub(lower).unsigned_cmp(step).is_le() { Trips::Once } else { Trips::Several })
}

/// A loop that runs at most once, or whose iterations all give the same values and do nothing, is no loop.
pub fn trivial_for(op: For, rewriter: &mut Rewriter) -> Rewrite {
    let (lower, region, mut inits) = (op.lower_bound(rewriter), op.region(rewriter), op.init_args(rewriter));
    match trips(rewriter, lower, op.upper_bound(rewriter), op.step(rewriter), op.unsigned_cmp(rewriter))? {
        Trips::Never => rewriter.replace(op, inits),
        Trips::Once => {
            inits.insert(0, lower);
            replace_with_region(*op, rewriter, region, &inits)
        }
        Trips::Several => {
            let (body, last) = (op.body(rewriter), terminator(rewriter, region));
            let values = last.operands(rewriter);
            let is_idle = last.previous(rewriter).is_none() && values.iter().all(|v| v.block(rewriter) != body);
            rewriter.require(is_idle, "the body does something")?;
            rewriter.replace(op, values)
        }
    }
}

/// Stops carrying the values that never change, and those that nothing looks at.
pub fn needless_iter_args(op: For, rewriter: &mut Rewriter) -> Rewrite {
    let (body, last) = (op.body(rewriter), terminator(rewriter, op.region(rewriter)));
    let (inits, arguments) = (op.init_args(rewriter), op.iter_args(rewriter));
    let (yielded, results) = (last.operands(rewriter), op.results(rewriter));
    let needless = any_marked((0..inits.len()).map(|i| {
        let is_fixed = yielded[i] == arguments[i] || yielded[i] == inits[i];
        is_fixed || arguments[i].is_unused(rewriter) && results[i].is_unused(rewriter)
    }))?;
    for i in (0..inits.len()).filter(|&i| needless[i]) {
        arguments[i].replace_uses(rewriter, inits[i]);
        results[i].replace_uses(rewriter, inits[i]);
    }
    let first_init = op.field_range(rewriter, For::INIT_ARGS).start;
    drop_operands(*op, rewriter, first_init, &needless);
    drop_operands(last, rewriter, 0, &needless);
    drop_arguments(body, rewriter, 1, &needless)?;
    drop_results(*op, rewriter, &needless)
}

fn condition_of(ir: &Ir, op: While) -> Option<Condition> {
    terminator(ir, op.before(ir)).cast(ir)
}

/// A loop whose condition is false runs its first region once.
pub fn false_condition(op: While, rewriter: &mut Rewriter) -> Rewrite {
    condition_of(rewriter, op)?.condition(rewriter).constant(rewriter)?.as_bool().filter(|&holds| !holds)?;
    let (before, inits) = (op.before(rewriter), op.inits(rewriter));
    let operands = inline_region(rewriter, before, &inits);
    let operands = rewriter.check(operands)?;
    rewriter.replace(op, &operands[1..])
}

/// Lets the second region and the code after the loop use a value directly if it comes from outside, and only the
/// first copy of one that is passed on twice.
pub fn redundant_while_results(op: While, rewriter: &mut Rewriter) -> Rewrite {
    let (header, body) = (entry(rewriter, op.before(rewriter)), entry(rewriter, op.after(rewriter)));
    let (mut first, mut changed) = (foldhash::HashMap::default(), None);
    for (i, passed) in condition_of(rewriter, op)?.args(rewriter).into_iter().enumerate() {
        let copies = [Op::result(*op, rewriter, i), body.argument(rewriter, i)];
        let originals =
            if passed.block(rewriter) == header { *first.entry(passed).or_insert(copies) } else { [passed; 2] };
        for (copy, original) in copies.into_iter().zip(originals) {
            if copy != original && !copy.is_unused(rewriter) {
                copy.replace_uses(rewriter, original);
                changed = Some(());
            }
        }
    }
    changed
}

/// Stops passing on the values that neither the second region nor the code after the loop looks at.
pub fn unused_while_results(op: While, rewriter: &mut Rewriter) -> Rewrite {
    let (condition, body) = (condition_of(rewriter, op)?, entry(rewriter, op.after(rewriter)));
    let pairs = op.results(rewriter).into_iter().zip(body.arguments(rewriter));
    let unused =
        any_marked(pairs.map(|(result, argument)| result.is_unused(rewriter) && argument.is_unused(rewriter)))?;
    drop_operands(*condition, rewriter, 1, &unused);
    drop_arguments(body, rewriter, 0, &unused)?;
    drop_results(*op, rewriter, &unused)
}

/// Stops carrying the values that the first region does not look at, and those that never change.
pub fn needless_while_arguments(op: While, rewriter: &mut Rewriter) -> Rewrite {
    let (header, body) = (entry(rewriter, op.before(rewriter)), entry(rewriter, op.after(rewriter)));
    let (passed, last) = (condition_of(rewriter, op)?.args(rewriter), terminator(rewriter, op.after(rewriter)));
    let (inits, arguments) = (op.inits(rewriter), header.arguments(rewriter));
    let needless = any_marked(last.operands(rewriter).into_iter().enumerate().map(|(i, next)| {
        let source = if next.argument_of(rewriter) == Some(body) { passed[next.index(rewriter)] } else { next };
        source == inits[i] || source == arguments[i] || arguments[i].is_unused(rewriter)
    }))?;
    (0..inits.len()).filter(|&i| needless[i]).for_each(|i| arguments[i].replace_uses(rewriter, inits[i]));
    drop_operands(*op, rewriter, 0, &needless);
    drop_operands(last, rewriter, 0, &needless);
    drop_arguments(header, rewriter, 0, &needless)
}

/// Removes the dimensions that have one iteration, and the whole loop if one has none.
pub fn trivial_dimensions(op: Parallel, rewriter: &mut Rewriter) -> Rewrite {
    let bounds @ [lower, upper, steps] = &[op.lower_bound(rewriter), op.upper_bound(rewriter), op.step(rewriter)];
    let counts: Vec<_> = (0..steps.len()).map(|i| trips(rewriter, lower[i], upper[i], steps[i], false)).collect();
    let (body, inits) = (op.body(rewriter), op.init_vals(rewriter));
    if counts.contains(&Some(Trips::Never)) {
        return rewriter.replace(op, inits);
    }
    let single = any_marked(counts.into_iter().map(|count| count == Some(Trips::Once)))?;
    if !single.contains(&false) {
        let results = inline_iteration(rewriter, *op, lower, &inits);
        let results = rewriter.check(results)?;
        return rewriter.replace(op, results);
    }
    (0..steps.len()).filter(|&i| single[i]).for_each(|i| body.argument(rewriter, i).replace_uses(rewriter, lower[i]));
    for (field, values) in [Parallel::LOWER_BOUND, Parallel::UPPER_BOUND, Parallel::STEP].into_iter().zip(bounds) {
        op.set_values(rewriter, field, &without(values, &single).collect::<Values>());
    }
    drop_arguments(body, rewriter, 0, &single)
}
