//! Patterns for `for`, `while` and `parallel`.

use std::cmp::Ordering;

use stratir::prelude::*;
use stratir_ir::number::ApInt;

use super::{
    any_marked, drop_arguments, drop_operands, drop_results, first_alike, forward, replace_with_region, without,
};
use crate::arith::{AddI, Overflow};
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
    // The bounds 0 and `n` give as many trips as `x` and `x + n`, if that sum does not wrap.
    let exact = if unsigned { Overflow::NUW } else { Overflow::NSW };
    let sum = upper.defined_by::<AddI>(ir).filter(|sum| sum.lhs(ir) == lower && sum.overflow_flags(ir).contains(exact));
    let upper = known(sum.map_or(upper, |sum| sum.rhs(ir)))?;
    let lower = &if sum.is_some() { ApInt::zero(upper.width()) } else { known(lower)?.clone() };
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

/// Values that start alike and are always replaced alike are one value.
pub fn repeated_iter_args(op: For, rewriter: &mut Rewriter) -> Rewrite {
    let (arguments, results) = (op.iter_args(rewriter), op.results(rewriter));
    let yielded = terminator(rewriter, op.region(rewriter)).operands(rewriter);
    let firsts = first_alike(op.init_args(rewriter).into_iter().zip(yielded)).into_iter().enumerate();
    forward(rewriter, firsts.flat_map(|(i, first)| [(arguments[i], arguments[first]), (results[i], results[first])]))
}

/// As [`repeated_iter_args`], for the arguments of the first region.
pub fn repeated_while_arguments(op: While, rewriter: &mut Rewriter) -> Rewrite {
    let arguments = entry(rewriter, op.before(rewriter)).arguments(rewriter);
    let yielded = terminator(rewriter, op.after(rewriter)).operands(rewriter);
    let firsts = first_alike(op.inits(rewriter).into_iter().zip(yielded)).into_iter().enumerate();
    forward(rewriter, firsts.map(|(i, first)| (arguments[i], arguments[first])))
}

pub(super) fn condition_of(ir: &Ir, op: While) -> Option<Condition> {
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
    let (mut first, mut pairs) = (foldhash::HashMap::default(), Vec::new());
    for (i, passed) in condition_of(rewriter, op)?.args(rewriter).into_iter().enumerate() {
        let copies = [Op::result(*op, rewriter, i), body.argument(rewriter, i)];
        let originals =
            if passed.block(rewriter) == header { *first.entry(passed).or_insert(copies) } else { [passed; 2] };
        pairs.extend(copies.into_iter().zip(originals));
    }
    forward(rewriter, pairs)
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

/// Merging stops at this many dimensions, since each step copies the bounds and moves the body.
const MAX_DIMENSIONS: usize = 16;

/// A loop that holds nothing but another takes over its dimensions, if neither reduces and they span a box.
pub fn nested_parallels(op: Parallel, rewriter: &mut Rewriter) -> Rewrite {
    let (body, end) = (op.body(rewriter), terminator(rewriter, op.region(rewriter)));
    let inner =
        end.previous(rewriter)?.cast::<Parallel>(rewriter).filter(|inner| inner.previous(rewriter).is_none())?;
    let dimensions = body.argument_count(rewriter) + inner.body(rewriter).argument_count(rewriter);
    rewriter.require(dimensions <= MAX_DIMENSIONS, "there are too many dimensions")?;
    // An attribute may speak of the dimensions that its loop has now.
    let is_plain = [op, inner].iter().all(|it| it.result_count(rewriter) == 0 && it.attributes(rewriter).is_empty());
    let is_box = inner.operands(rewriter).iter().all(|bound| bound.block(rewriter) != body);
    rewriter.require(is_plain && is_box, "a loop reduces or has attributes, or the inner bounds vary")?;
    for field in [Parallel::LOWER_BOUND, Parallel::UPPER_BOUND, Parallel::STEP] {
        let both = [op.values(rewriter, field), inner.values(rewriter, field)].concat();
        op.set_values(rewriter, field, &both);
    }
    let mut indices = inner.body(rewriter).arguments(rewriter);
    for index in &mut indices {
        let location = index.location(rewriter);
        *index = body.add_argument(rewriter, Type::INDEX, location);
    }
    rewriter.move_to(InsertionPoint::Before(*inner));
    let region = inner.region(rewriter);
    replace_with_region(*inner, rewriter, region, &indices)
}
