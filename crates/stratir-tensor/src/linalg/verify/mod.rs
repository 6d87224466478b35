//! The checks of structured ops. Each op's own come before its body's, and those that all share come last.

mod layouts;

use stratir::prelude::*;
use stratir_ir::affine::{AffineExpr, AffineMap};

pub use self::layouts::*;
use super::body::Body;
use super::form::{Form, MEMOIZED_MAPS};
use super::structured::{element, extents, is_container, result_types, shape};
use super::{Broadcast, Contract, Elementwise, Index, Map, Reduce, Structured, Transpose, Yield};

/// A shape as a type writes it.
fn show(shape: &[i64]) -> String {
    let sizes: Vec<_> = shape.iter().map(|&size| if size == DYNAMIC { "?".into() } else { size.to_string() }).collect();
    format!("[{}]", sizes.join("x"))
}

/// Checks that the results have the types of the outputs that are tensors.
fn results(op: Op, ir: &Ir, outputs: &[Value]) -> Result<()> {
    let (wanted, found) = (result_types(ir, outputs), op.result_types(ir));
    ensure!(
        wanted == found,
        op,
        ir,
        "needs a result of the type of each tensor in `outs`: {}, not {}",
        Type::list(ir, &wanted),
        Type::list(ir, &found)
    );
    Ok(())
}

fn unmixed(op: Op, ir: &Ir) -> Result<()> {
    let types = op.operand_types(ir);
    let (tensors, memrefs) = (types.iter().any(|ty| ty.is_tensor(ir)), types.iter().any(|ty| ty.is_memref(ir)));
    ensure!(tensors != memrefs || types.is_empty(), op, ir, "needs to work on tensors or on memrefs, and not on both");
    Ok(())
}

pub fn structured(op: Op, ir: &Ir) -> Result<()> {
    let nest = op.interface::<dyn Structured>(ir).expect("only structured ops have this check");
    let (operands, maps, loops) = (op.operands(ir), nest.indexing_maps(ir), nest.iterators(ir).len());
    results(op, ir, &nest.outputs(ir))?;
    unmixed(op, ir)?;
    ensure!(maps.len() == operands.len(), op, ir, "has {} operands, but {} indexing maps", operands.len(), maps.len());
    for (position, (&operand, map)) in operands.iter().zip(&maps).enumerate() {
        let (ty, rank) = (operand.ty(ir), shape(ir, operand).len());
        ensure!(!is_container(ir, ty) || ty.shape(ir).is_some(), op, ir, "needs operand #{position} to have a rank");
        ensure!(map.symbol_count() == 0, op, ir, "cannot have symbols in indexing map #{position}");
        let (dims, subscripts) = (map.dim_count(), map.results().len());
        ensure!(dims == loops, op, ir, "has {loops} loops, but indexing map #{position} takes {dims} indices");
        ensure!(subscripts == rank, op, ir, "gives {subscripts} subscripts to operand #{position}, of rank {rank}");
    }
    let mut sizes = Vec::new();
    for (position, extent) in extents(&*nest, ir, false).into_iter().enumerate() {
        let Some((operand, dimension)) = extent else {
            return Err(op.error(ir, format_args!("has no size for loop d{position}: no subscript is that alone")));
        };
        sizes.push(shape(ir, operand)[dimension]);
    }
    if !sizes.contains(&DYNAMIC) {
        bounds(op, ir, &maps, &sizes)?;
    }
    arguments(op, ir)?;
    let body = nest.body(ir);
    ensure!(body.last_op(ir).is_some_and(|end| end.is::<Yield>(ir)), op, ir, "needs its body to end in `linalg.yield`");
    Ok(())
}

/// Checks the subscripts of the first and the last iteration against the static sizes of the operands.
fn bounds(op: Op, ir: &Ir, maps: &[AffineMap], sizes: &[i64]) -> Result<()> {
    let (first, last): (Vec<_>, Vec<_>) = sizes.iter().map(|size| (0, size - 1)).unzip();
    for (position, (operand, map)) in op.operands(ir).into_iter().zip(maps).enumerate() {
        for (dimension, (expr, &size)) in map.results().iter().zip(shape(ir, operand)).enumerate() {
            let ends = expr.evaluate(&first, &[]).zip(expr.evaluate(&last, &[]));
            let Some((a, b)) = ends.filter(|_| size != DYNAMIC && size != 0) else { continue };
            let (least, needed) = (a.min(b), a.max(b).saturating_add(1));
            ensure!(least >= 0, op, ir, "reaches index {least} in dimension {dimension} of operand #{position}");
            let is_exact = expr.as_dim().is_some();
            ensure!(
                needed == size || needed < size && !is_exact,
                op,
                ir,
                "needs dimension {dimension} of operand #{position} to have size {needed}{}, not {size}",
                if is_exact { "" } else { " or more" }
            );
        }
    }
    Ok(())
}

fn parent(op: Op, ir: &Ir) -> Result<Box<dyn Structured>> {
    let parent = op.parent(ir).and_then(|parent| parent.interface::<dyn Structured>(ir));
    parent.ok_or_else(|| op.error(ir, "must be directly inside a structured op, such as `linalg.generic`"))
}

pub fn index(op: Index, ir: &Ir) -> Result<()> {
    let (dim, loops) = (op.dim(ir), parent(*op, ir)?.iterators(ir).len());
    ensure!((0..loops as i64).contains(&dim), op, ir, "asks for loop {dim} of an op that has {loops}");
    Ok(())
}

pub fn yield_(op: Op, ir: &Ir) -> Result<()> {
    let wanted: Types = parent(op, ir)?.outputs(ir).into_iter().map(|output| element(ir, output)).collect();
    let found = op.operand_types(ir);
    let (a, b) = (|| Type::list(ir, &wanted), || Type::list(ir, &found));
    ensure!(wanted == found, op, ir, "must give an element of each output: {}, not {}", a(), b());
    Ok(())
}

pub fn named(op: Op, ir: &Ir, form: Form) -> Result<()> {
    form.body.check_operand_counts(op, ir)?;
    let is_scalar = !is_container(ir, op.operand(ir, 0).ty(ir));
    ensure!(form.body != Body::Fill || is_scalar, op, ir, "needs a scalar to fill with");
    // Upstream would go by this attribute. Only its factors may be out of date, as they are once strides are set.
    if let Some(kept) = op.attributes(ir).get(ir, MEMOIZED_MAPS) {
        let loops = |maps: Vec<AffineMap>| -> Vec<Vec<Vec<u32>>> {
            let of = |expr: &AffineExpr| expr.walk().filter_map(AffineExpr::as_dim).collect();
            maps.iter().map(|map| map.results().iter().map(of).collect()).collect()
        };
        let agrees = ArrayOf::<AffineMap>::decode(ir, kept).map(loops) == Some(loops(form.maps(op, ir)));
        ensure!(agrees, op, ir, "has other maps in `{MEMOIZED_MAPS}` than its name stands for");
    }
    Ok(())
}

pub fn elementwise(op: Elementwise, ir: &Ir) -> Result<()> {
    op.form(ir).body.check_operand_counts(*op, ir)
}

/// The loops that index each of the three operands of a contraction.
fn subscripts(op: Op, ir: &Ir, maps: &[AffineMap]) -> Result<Vec<Vec<u32>>> {
    Body::MultiplyAdd.check_operand_counts(op, ir)?;
    ensure!(maps.len() == 3, op, ir, "needs 3 indexing maps, but has {}", maps.len());
    let loops = |(position, map): (usize, &AffineMap)| {
        ensure!(map.is_projected_permutation(), op, ir, "needs indexing map #{position} to give distinct loops");
        Ok(map.results().iter().filter_map(AffineExpr::as_dim).collect())
    };
    maps.iter().enumerate().map(loops).collect()
}

/// The inputs of a product of matrices may be transposed, or be the same for all rows, columns or batches.
pub fn matmul(op: Op, ir: &Ir, form: Form) -> Result<()> {
    let (given, usual) = (subscripts(op, ir, &form.maps(op, ir))?, subscripts(op, ir, &form.usual_maps(op, ir))?);
    let (is_batched, sum) = (usual[0].len() == 3, usual[0][usual[0].len() - 1]);
    for (position, (given, usual)) in given.iter().zip(&usual).enumerate().take(2) {
        if let Some(stray) = given.iter().find(|at| !usual.contains(at)) {
            return Err(op.error(ir, format_args!("cannot index input #{position} by loop d{stray}")));
        }
        if given.len() < usual.len() {
            let is_in_order = given.iter().eq(usual.iter().filter(|at| given.contains(at)));
            let fits = given.contains(&sum) && is_in_order;
            ensure!(fits, op, ir, "needs broadcast input #{position} to keep loop d{sum}, and its loops in order");
        } else {
            ensure!(!is_batched || given[0] == 0, op, ir, "needs the batch, d0, to come first in input #{position}");
        }
    }
    ensure!(!is_batched || given[2] == usual[2], op, ir, "cannot have another map than the usual one for its output");
    Ok(())
}

pub fn contract(op: Contract, ir: &Ir) -> Result<()> {
    let maps = op.indexing_maps(ir);
    let (subscripts, mut sums) = (subscripts(*op, ir, &maps)?, 0);
    for at in 0..maps[0].dim_count() as u32 {
        match [0, 1, 2].map(|operand| subscripts[operand].contains(&at)) {
            [true, true, false] => sums += 1,
            [_, _, output] => ensure!(output, op, ir, "needs loop d{at} to index the output, or both inputs"),
        }
    }
    ensure!(sums > 0, op, ir, "needs a loop to sum over, which indexes both inputs and not the output");
    Ok(())
}

fn has_shape(op: Op, ir: &Ir, position: usize, wanted: &[i64]) -> Result<()> {
    let found = shape(ir, op.operand(ir, position));
    ensure!(found == wanted, op, ir, "needs operand #{position} to have shape {}, not {}", show(wanted), show(found));
    Ok(())
}

/// Checks that `list` holds distinct dimensions of something of that rank.
fn dimensions(op: Op, ir: &Ir, name: &str, list: &[i64], rank: usize) -> Result<()> {
    let mut seen = vec![false; rank];
    for &at in list {
        ensure!((0..rank as i64).contains(&at), op, ir, "has {at} in `{name}`, but the rank is {rank}");
        ensure!(!std::mem::replace(&mut seen[at as usize], true), op, ir, "has {at} twice in `{name}`");
    }
    Ok(())
}

fn permutation(op: Op, ir: &Ir, name: &str, list: &[i64], rank: usize) -> Result<()> {
    ensure!(list.len() == rank, op, ir, "needs {rank} items in `{name}`, but has {}", list.len());
    dimensions(op, ir, name, list, rank)
}

fn without(shape: &[i64], dimensions: &[i64]) -> Vec<i64> {
    (0..).zip(shape).filter(|(at, _)| !dimensions.contains(at)).map(|(_, &size)| size).collect()
}

fn arguments(op: Op, ir: &Ir) -> Result<()> {
    let wanted: Types = op.operands(ir).into_iter().map(|operand| element(ir, operand)).collect();
    let found = super::structured::body(op, ir).argument_types(ir);
    let (a, b) = (|| Type::list(ir, &wanted), || Type::list(ir, &found));
    ensure!(wanted == found, op, ir, "needs its body to take an element of each operand: {}, not {}", a(), b());
    Ok(())
}

pub fn map(op: Map, ir: &Ir) -> Result<()> {
    arguments(*op, ir)?;
    (0..op.operand_count(ir)).try_for_each(|position| has_shape(*op, ir, position, shape(ir, op.init(ir))))
}

pub fn reduce(op: Reduce, ir: &Ir) -> Result<()> {
    let (count, reduced) = (op.operand_count(ir) / 2, op.dimensions(ir));
    ensure!(count > 0, op, ir, "needs an input");
    let full = shape(ir, op.operand(ir, 0));
    dimensions(*op, ir, "dimensions", &reduced, full.len())?;
    ensure!(reduced.is_sorted(), op, ir, "needs `dimensions` to be in increasing order");
    let kept = without(full, &reduced);
    (0..2 * count).try_for_each(|at| has_shape(*op, ir, at, if at < count { full } else { &kept }))?;
    arguments(*op, ir)
}

pub fn transpose(op: Transpose, ir: &Ir) -> Result<()> {
    let (input, order) = (shape(ir, op.input(ir)), op.permutation(ir));
    permutation(*op, ir, "permutation", &order, input.len())?;
    has_shape(*op, ir, 1, &order.iter().map(|&at| input[at as usize]).collect::<Vec<_>>())
}

pub fn broadcast(op: Broadcast, ir: &Ir) -> Result<()> {
    let (init, added) = (shape(ir, op.init(ir)), op.dimensions(ir));
    dimensions(*op, ir, "dimensions", &added, init.len())?;
    has_shape(*op, ir, 0, &without(init, &added))
}
