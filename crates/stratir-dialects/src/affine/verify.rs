use stratir::prelude::*;
use stratir_ir::affine::AffineMap;

use super::sites::{self, Site};
use super::{Apply, DelinearizeIndex, DmaStart, For, If, LinearizeIndex, Parallel, Prefetch, VectorLoad, Yield};

/// Checks that the op's maps take all of its operands from the first map's on.
fn operand_count(op: Op, ir: &Ir) -> Result<()> {
    let sites = sites::of(op, ir);
    let (Some(first), Some(last)) = (sites.first(), sites.last()) else { return Ok(()) };
    let (given, needed) = (op.operand_count(ir).saturating_sub(first.start), last.range().end - first.start);
    ensure!(given == needed, op, ir, "needs {needed} operands as dimensions and symbols, but has {given}");
    Ok(())
}

pub fn apply(op: Apply, ir: &Ir) -> Result<()> {
    let count = op.map(ir).results().len();
    ensure!(count == 1, op, ir, "needs a map with one result, not {count}");
    operand_count(*op, ir)
}

pub fn extreme(op: Op, ir: &Ir) -> Result<()> {
    ensure!(!sites::of(op, ir)[0].map(ir).results().is_empty(), op, ir, "needs a map with at least one result");
    operand_count(op, ir)
}

pub fn for_(op: For, ir: &Ir) -> Result<()> {
    for (which, map, operands) in [
        ("lower", op.lower_bound_map(ir), For::LOWER_BOUND_OPERANDS),
        ("upper", op.upper_bound_map(ir), For::UPPER_BOUND_OPERANDS),
    ] {
        let (given, needed) = (op.field_range(ir, operands).len(), map.input_count());
        ensure!(given == needed, op, ir, "needs {needed} operands for its {which} bound, but has {given}");
        ensure!(!map.results().is_empty(), op, ir, "needs at least one result in the map of its {which} bound");
    }
    ensure!(op.step(ir) >= 0, op, ir, "cannot have a negative step");
    let (arguments, results) = (op.body(ir).argument_types(ir), op.result_types(ir));
    ensure!(arguments.first() == Some(&Type::INDEX), op, ir, "needs an index as the first argument of its body");
    let inits: Types = op.inits(ir).iter().map(|init| init.ty(ir)).collect();
    for (what, types) in [("starts with", &inits[..]), ("has a body that carries", &arguments[1..])] {
        let show = |types| Type::list(ir, types);
        ensure!(*types == *results, op, ir, "{what} ({}), but gives ({})", show(types), show(&results));
    }
    Ok(())
}

pub fn parallel(op: Parallel, ir: &Ir) -> Result<()> {
    let arguments = op.region(ir).entry(ir).map(|body| body.argument_types(ir)).unwrap_or_default();
    let (loops, steps) = (arguments.len(), op.steps(ir).len());
    ensure!(arguments.iter().all(|&ty| ty == Type::INDEX), op, ir, "needs induction variables of type `index`");
    bound_groups(op, ir, loops, "lower", &op.lower_bounds_map(ir), &op.lower_bounds_groups(ir))?;
    bound_groups(op, ir, loops, "upper", &op.upper_bounds_map(ir), &op.upper_bounds_groups(ir))?;
    ensure!(steps == loops, op, ir, "has {loops} induction variables, but {steps} steps");
    let (reductions, results) = (op.reductions(ir), op.result_types(ir));
    let (given, needed) = (reductions.len(), results.len());
    ensure!(given == needed, op, ir, "has {needed} results, but {given} reductions");
    for (kind, ty) in reductions.into_iter().zip(results) {
        let fits = if kind.is_float() { ty.is_float(ir) } else { !kind.is_integer() || ty.integer_width(ir).is_some() };
        ensure!(fits, op, ir, "cannot reduce `{}` by \"{}\"", ty.display(ir), kind.keyword());
    }
    operand_count(*op, ir)
}

fn bound_groups(op: Parallel, ir: &Ir, loops: usize, which: &str, map: &AffineMap, groups: &[usize]) -> Result<()> {
    let count = groups.len();
    ensure!(count == loops, op, ir, "has {loops} induction variables, but {count} {which} bounds");
    ensure!(!groups.contains(&0), op, ir, "needs at least one expression in each {which} bound");
    let (grouped, results) = (groups.iter().sum::<usize>(), map.results().len());
    ensure!(grouped == results, op, ir, "groups {grouped} {which} bounds, but their map has {results} results");
    Ok(())
}

pub fn if_(op: If, ir: &Ir) -> Result<()> {
    let complete = op.result_count(ir) == 0 || !op.else_region(ir).is_empty(ir);
    ensure!(complete, op, ir, "has results, so it needs an `else` region");
    operand_count(*op, ir)
}

pub fn yield_(op: Yield, ir: &Ir) -> Result<()> {
    let Some(parent) = op.parent(ir) else { return Ok(()) };
    let (given, needed) = (op.operand_types(ir), parent.result_types(ir));
    if given != needed {
        let [given, needed] = [given, needed].map(|types| Type::list(ir, &types));
        let error = op.error(ir, format_args!("gives ({given}), but its `{}` needs ({needed})", parent.name(ir)));
        return Err(error.note(parent.location(ir), "that op is here"));
    }
    Ok(())
}

fn subscripts(site: &Site, ir: &Ir) -> Result<()> {
    let (ty, given) = (site.memref(ir).ty(ir), site.map(ir).results().len());
    let Some(rank) = ty.as_memref(ir).map(|memref| memref.shape.len()) else {
        return Err(site.op.error(ir, format_args!("needs a ranked memref, not `{}`", ty.display(ir))));
    };
    ensure!(given == rank, site.op, ir, "has {given} subscripts for `{}`, which needs {rank}", ty.display(ir));
    Ok(())
}

pub fn access(op: Op, ir: &Ir) -> Result<()> {
    subscripts(&sites::of(op, ir)[0], ir)?;
    operand_count(op, ir)
}

pub fn vector_access(op: Op, ir: &Ir) -> Result<()> {
    access(op, ir)?;
    let vector = if op.is::<VectorLoad>(ir) { op.result(ir, 0) } else { op.operand(ir, 0) }.ty(ir);
    let memref = sites::of(op, ir)[0].memref(ir).ty(ir);
    let alike = vector.element(ir) == memref.element(ir);
    ensure!(alike, op, ir, "needs one element type, but has `{}` and `{}`", memref.display(ir), vector.display(ir));
    Ok(())
}

pub fn prefetch(op: Prefetch, ir: &Ir) -> Result<()> {
    let locality = op.locality_hint(ir);
    ensure!((0..=3).contains(&locality), op, ir, "needs a locality from 0 to 3, not {locality}");
    access(*op, ir)
}

pub fn dma(op: Op, ir: &Ir) -> Result<()> {
    let (starts, sites) = (op.is::<DmaStart>(ir), sites::of(op, ir));
    for name in &sites::DMA_MAPS[if starts { 0 } else { 2 }..] {
        let is_map = op.attribute(ir, name).is_some_and(|map| map.as_affine_map(ir).is_some());
        ensure!(is_map, op, ir, "needs an affine map as its attribute `{name}`");
    }
    let (given, needed) = (op.operand_count(ir), sites.last().map_or(0, |site| site.range().end) + 1);
    let strided = if starts { ", or two more with a stride" } else { "" };
    ensure!(given == needed || starts && given == needed + 2, op, ir, "needs {needed} operands{strided}, not {given}");
    for (index, ty) in op.operand_types(ir).into_iter().enumerate() {
        let fits = ty == Type::INDEX || sites.iter().any(|site| site.start == index + 1);
        ensure!(fits, op, ir, "needs an index as operand #{index}, not `{}`", ty.display(ir));
    }
    sites.iter().try_for_each(|site| subscripts(site, ir))
}

fn basis(op: Op, ir: &Ir, digits: usize, sizes: &[i64], values: usize) -> Result<()> {
    let (count, dynamic) = (sizes.len(), sizes.iter().filter(|&&size| size == DYNAMIC).count());
    let fits = digits == count || digits == count + 1;
    ensure!(fits, op, ir, "has {count} sizes for {digits} indices; it needs one for each, or for all but the first");
    ensure!(dynamic == values, op, ir, "has {dynamic} dynamic sizes in its basis, but {values} operands for them");
    Ok(())
}

pub fn delinearize(op: DelinearizeIndex, ir: &Ir) -> Result<()> {
    let sizes = op.static_basis(ir);
    basis(*op, ir, op.result_count(ir), &sizes, op.dynamic_basis(ir).len())?;
    ensure!(sizes.iter().all(|&size| size > 0 || size == DYNAMIC), op, ir, "needs positive sizes in its basis");
    Ok(())
}

pub fn linearize(op: LinearizeIndex, ir: &Ir) -> Result<()> {
    basis(*op, ir, op.multi_index(ir).len(), &op.static_basis(ir), op.dynamic_basis(ir).len())
}
