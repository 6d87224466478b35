use std::collections::HashSet;

use stratir::prelude::*;

use super::build::{entry, terminator, types_of};
use super::*;

/// Checks that two lists of types, each described by the words before it, are the same.
fn agree(op: Op, ir: &Ir, (first, a): (&str, &[Type]), (second, b): (&str, &[Type])) -> Result<()> {
    ensure!(a == b, op, ir, "{first} ({}), but {second} ({})", Type::list(ir, a), Type::list(ir, b));
    Ok(())
}

/// Checks that `last` passes `values` of the `wanted` types on. The fault is that of `op`, which sets those types.
fn passes(op: Op, ir: &Ir, wanted: (&str, &[Type]), last: Op, values: &[Value]) -> Result<()> {
    agree(op, ir, wanted, ("a region gives", &types_of(ir, values)))
        .map_err(|error| error.note(last.location(ir), "that region ends here"))
}

fn ends_in<T: OpKind>(op: Op, ir: &Ir, region: Region, which: &str) -> Result<T> {
    let last = terminator(ir, region);
    last.cast(ir).ok_or_else(|| {
        op.error(ir, format_args!("must end {which} with `{}`", T::definition().name()))
            .note(last.location(ir), format!("it ends with `{}`", last.name(ir)))
    })
}

pub fn yields_results(op: Op, ir: &Ir) -> Result<()> {
    let results = op.result_types(ir);
    let ends = op.regions(ir).into_iter().flat_map(|region| region.blocks(ir)).filter_map(|block| block.last_op(ir));
    ends.filter(|last| last.is::<Yield>(ir))
        .try_for_each(|last| passes(op, ir, ("has the results", &results), last, &last.operands(ir)))
}

pub fn for_(op: For, ir: &Ir) -> Result<()> {
    let (inits, results) = (types_of(ir, &op.init_args(ir)), op.result_types(ir));
    agree(*op, ir, ("starts with the values", &inits), ("has the results", &results))
}

pub fn for_body(op: For, ir: &Ir) -> Result<()> {
    let mut wanted = op.result_types(ir);
    wanted.insert(0, op.step(ir).ty(ir));
    agree(*op, ir, ("counts and carries", &wanted), ("its body takes", &op.body(ir).argument_types(ir)))?;
    yields_results(*op, ir)
}

pub fn if_(op: If, ir: &Ir) -> Result<()> {
    ensure!(op.result_count(ir) == 0 || !op.else_region(ir).is_empty(ir), op, ir, "has results, so it needs an `else`");
    Ok(())
}

pub fn while_(op: While, ir: &Ir) -> Result<()> {
    ends_in::<Condition>(*op, ir, op.before(ir), "its first region")?;
    ends_in::<Yield>(*op, ir, op.after(ir), "its `do` region").map(drop)
}

pub fn while_bodies(op: While, ir: &Ir) -> Result<()> {
    let (inits, results) = (op.operand_types(ir), op.result_types(ir));
    let (inits, results) = (("starts with the values", &inits[..]), ("has the results", &results[..]));
    let [before, after] = [op.before(ir), op.after(ir)].map(|region| entry(ir, region).argument_types(ir));
    agree(*op, ir, inits, ("its first region takes", &before))?;
    agree(*op, ir, results, ("its `do` region takes", &after))?;
    let (condition, last) = (terminator(ir, op.before(ir)), terminator(ir, op.after(ir)));
    passes(*op, ir, results, condition, &condition.values(ir, Condition::ARGS))?;
    passes(*op, ir, inits, last, &last.operands(ir))
}

pub fn execute_region(op: ExecuteRegion, ir: &Ir) -> Result<()> {
    ensure!(!op.region(ir).is_empty(ir), op, ir, "needs at least one block");
    Ok(())
}

pub fn index_switch(op: IndexSwitch, ir: &Ir) -> Result<()> {
    let (cases, regions, mut seen) = (op.cases(ir), op.region_count(ir) - 1, HashSet::new());
    ensure!(cases.len() == regions, op, ir, "has {regions} case regions, but {} case values", cases.len());
    for case in cases {
        ensure!(seen.insert(case), op, ir, "has two cases for {case}");
    }
    op.regions(ir).into_iter().try_for_each(|region| ends_in::<Yield>(*op, ir, region, "each region").map(drop))
}

pub fn parallel(op: Parallel, ir: &Ir) -> Result<()> {
    let (steps, results) = (op.step(ir), op.result_types(ir));
    ensure!(!steps.is_empty(), op, ir, "needs at least one induction variable");
    let is_even = op.lower_bound(ir).len() == steps.len() && op.upper_bound(ir).len() == steps.len();
    ensure!(is_even, op, ir, "needs equally many lower bounds, upper bounds and steps");
    for step in steps.iter().filter_map(|step| step.constant_i64(ir)) {
        ensure!(step > 0, op, ir, "needs positive steps, but has a step of {step}");
    }
    let indices = Types::from_elem(Type::INDEX, steps.len());
    agree(*op, ir, ("counts with", &indices), ("its body takes", &op.body(ir).argument_types(ir)))?;
    let reduce: Reduce = ends_in(*op, ir, op.region(ir), "its body")?;
    let (count, reductions) = (results.len(), reduce.region_count(ir));
    ensure!(count == reductions, op, ir, "has {count} results, but {reductions} reductions");
    agree(*op, ir, ("starts with the values", &types_of(ir, &op.init_vals(ir))), ("has the results", &results))?;
    agree(*reduce, ir, ("reduces", &reduce.operand_types(ir)), ("the loop has the results", &results))
}

pub fn reduce(op: Reduce, ir: &Ir) -> Result<()> {
    let (values, regions) = (op.operand_count(ir), op.region_count(ir));
    ensure!(values == regions, op, ir, "needs a region for each of its {values} operands, but has {regions}");
    for (ty, region) in op.operand_types(ir).into_iter().zip(op.reductions(ir)) {
        agree(*op, ir, ("combines", &[ty, ty]), ("the region for that takes", &entry(ir, region).argument_types(ir)))?;
        ends_in::<ReduceReturn>(*op, ir, region, "each region")?;
    }
    Ok(())
}

pub fn reduce_return(op: ReduceReturn, ir: &Ir) -> Result<()> {
    let arguments = op.block(ir).map(|block| block.argument_types(ir)).unwrap_or_default();
    let Some(&reduced) = arguments.first() else { return Ok(()) };
    agree(*op, ir, ("gives", &op.operand_types(ir)), ("the reduction is of", &[reduced]))
}

pub fn forall(op: Forall, ir: &Ir) -> Result<()> {
    let (rank, outputs) = (op.rank(ir), types_of(ir, &op.outputs(ir)));
    agree(*op, ir, ("shares", &outputs), ("has the results", &op.result_types(ir)))?;
    let wanted: Types = std::iter::repeat_n(Type::INDEX, rank).chain(outputs).collect();
    agree(*op, ir, ("counts and shares", &wanted), ("its body takes", &op.body(ir).argument_types(ir)))?;
    let is_of_dialect =
        |entry: &Attribute| matches!(entry.kind(ir), AttributeKind::Opaque { .. } | AttributeKind::Dialect(..));
    let names_devices = op.mapping(ir).is_none_or(|mapping| mapping.iter().all(is_of_dialect));
    ensure!(names_devices, op, ir, "needs attributes of a device's dialect in its mapping, not builtin ones");
    let mapped = op.mapping(ir).map_or(0, |mapping| mapping.len());
    ensure!(mapped == 0 || mapped == rank, op, ir, "has {rank} dimensions, but a mapping for {mapped}");
    let lists = [op.static_lower_bound(ir), op.static_upper_bound(ir), op.static_step(ir)];
    for ((what, list), [values, _]) in ["lower bounds", "upper bounds", "steps"].iter().zip(lists).zip(Forall::LISTS) {
        ensure!(list.len() == rank, op, ir, "has {rank} dimensions, but {} {what}", list.len());
        let (gaps, given) = (list.iter().filter(|&&n| n == DYNAMIC).count(), op.field_range(ir, values).len());
        ensure!(gaps == given, op, ir, "has {gaps} dynamic {what}, but {given} operands for them");
    }
    Ok(())
}

pub fn in_parallel(op: InParallel, ir: &Ir) -> Result<()> {
    for inner in op.region(ir).ops(ir) {
        let Some(update) = inner.interface::<dyn ParallelUpdate>(ir) else {
            let error = op.error(ir, "may hold only ops that write a part of a shared tensor");
            return Err(error.note(inner.location(ir), format!("`{}` is not one", inner.name(ir))));
        };
        let is_shared = |value: &Value| value.argument_of(ir) == op.block(ir) && value.ty(ir).is_tensor(ir);
        ensure!(update.destinations(ir).iter().all(is_shared), inner, ir, "may write only to the `shared_outs`");
    }
    Ok(())
}
