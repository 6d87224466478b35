use stratir::prelude::*;
use stratir_dialects::memref::{reassociation, slice};
use stratir_dialects::scf::InParallel;

use super::build::{dropped, joined_shape, padded_shape};
use super::{
    Bitcast, Cast, CollapseShape, Concat, Empty, ExpandShape, Extract, ExtractSlice, FromElements, Gather, Generate,
    Insert, InsertSlice, Mixed, Pad, ParallelInsertSlice, Reshape, Scatter, Slice, Splat, Yield, ranked, with_shape,
};

fn dynamic_sizes(op: Op, ir: &Ir, given: usize) -> Result<()> {
    let result = op.result(ir, 0);
    let needed = ranked(ir, result).shape.iter().filter(|&&size| size == DYNAMIC).count();
    let ty = || result.ty(ir).display(ir);
    ensure!(given == needed, op, ir, "needs a size for each of the {needed} `?` in `{}`, but has {given}", ty());
    Ok(())
}

fn same_element(op: Op, ir: &Ir, tensors: [Value; 2]) -> Result<()> {
    let [a, b] = tensors.map(|tensor| tensor.ty(ir));
    let is_same = a.element(ir) == b.element(ir);
    ensure!(is_same, op, ir, "needs one element type in `{}` and `{}`", a.display(ir), b.display(ir));
    Ok(())
}

fn wrong_type(op: Op, ir: &Ir, role: &str, expected: Type, otherwise: &str, actual: Value) -> Diagnostic {
    let [expected, actual] = [expected, actual.ty(ir)].map(|ty| ty.display(ir));
    op.error(ir, format_args!("must {role} `{expected}`{otherwise}, not `{actual}`"))
}

pub fn empty(op: Empty, ir: &Ir) -> Result<()> {
    dynamic_sizes(*op, ir, op.dynamic_sizes(ir).len())
}

pub fn splat(op: Splat, ir: &Ir) -> Result<()> {
    dynamic_sizes(*op, ir, op.dynamic_sizes(ir).len())
}

pub fn generate(op: Generate, ir: &Ir) -> Result<()> {
    dynamic_sizes(*op, ir, op.dynamic_extents(ir).len())
}

pub fn from_elements(op: FromElements, ir: &Ir) -> Result<()> {
    let (ty, given) = (op.result(ir).ty(ir), op.operand_count(ir));
    let fits = ty.element_count(ir) == Some(given);
    ensure!(fits, op, ir, "needs an operand for each element of `{}`, but has {given}", ty.display(ir));
    Ok(())
}

/// Checks a region that computes an element of the result from its indices.
pub fn element_body(op: Op, ir: &Ir) -> Result<()> {
    let (result, region) = (ranked(ir, op.result(ir, 0)), op.region(ir, 0));
    let (rank, arguments) = (result.shape.len(), region.entry(ir).map(|block| block.argument_types(ir)));
    let takes_indices = arguments.is_some_and(|types| types.len() == rank && types.iter().all(|&ty| ty == Type::INDEX));
    ensure!(takes_indices, op, ir, "needs a region that takes an `index` for each of the {rank} dimensions");
    let last = region.entry(ir).and_then(|block| block.last_op(ir)?.cast::<Yield>(ir));
    let yields_element = last.is_some_and(|last| last.value(ir).ty(ir) == result.element);
    ensure!(yields_element, op, ir, "needs a region that yields a `{}`", result.element.display(ir));
    Ok(())
}

fn indices(op: Op, ir: &Ir, tensor: Value, given: usize) -> Result<()> {
    let (rank, ty) = (ranked(ir, tensor).shape.len(), || tensor.ty(ir).display(ir));
    ensure!(given == rank, op, ir, "needs {rank} indices for a `{}`, but has {given}", ty());
    Ok(())
}

pub fn extract(op: Extract, ir: &Ir) -> Result<()> {
    indices(*op, ir, op.tensor(ir), op.indices(ir).len())
}

pub fn insert(op: Insert, ir: &Ir) -> Result<()> {
    indices(*op, ir, op.dest(ir), op.indices(ir).len())
}

/// Checks that `parts` is what `indices` pick from these `dimensions` of `whole`.
fn picked(op: Op, ir: &Ir, role: &str, [parts, whole, indices]: [Value; 3], dimensions: &[i64]) -> Result<()> {
    let (shape, count) = (&ranked(ir, whole).shape, dimensions.len());
    let rank = shape.len() as i64;
    ensure!(count > 0, op, ir, "needs at least one dimension to index");
    let in_order = dimensions.is_sorted_by(|a, b| a < b) && dimensions.iter().all(|at| (0..rank).contains(at));
    ensure!(in_order, op, ir, "needs increasing dimensions from 0 to below the rank, {rank}, not {dimensions:?}");
    let Some(outer) = ranked(ir, indices).shape.strip_suffix(&[count as i64]) else {
        return Err(op.error(ir, format_args!("needs indices whose last size is {count}, one for each dimension")));
    };
    let expected = |unit: Option<i64>| {
        let inner =
            shape.iter().zip(0..).filter_map(|(&size, at)| if dimensions.contains(&at) { unit } else { Some(size) });
        with_shape(ir, whole, &outer.iter().copied().chain(inner).collect::<Vec<_>>())
    };
    let (full, reduced) = (expected(Some(1)), expected(None));
    if [full, reduced].contains(&parts.ty(ir)) {
        return Ok(());
    }
    Err(wrong_type(op, ir, role, full, &format!(" or `{}`", reduced.display(ir)), parts))
}

pub fn gather(op: Gather, ir: &Ir) -> Result<()> {
    picked(*op, ir, "give", [op.result(ir), op.source(ir), op.indices(ir)], &op.gather_dims(ir))
}

pub fn scatter(op: Scatter, ir: &Ir) -> Result<()> {
    picked(*op, ir, "take", [op.source(ir), op.dest(ir), op.indices(ir)], &op.scatter_dims(ir))?;
    ensure!(op.unique(ir), op, ir, "needs `unique`, the promise that no coordinates occur twice");
    Ok(())
}

fn compatible_shapes(op: Op, ir: &Ir) -> Result<()> {
    let [from, to] = [op.operand(ir, 0), op.result(ir, 0)].map(|tensor| tensor.ty(ir));
    let agree = from.has_compatible_shape(ir, to);
    ensure!(agree, op, ir, "cannot turn `{}` into `{}`: the shapes differ", from.display(ir), to.display(ir));
    Ok(())
}

pub fn cast(op: Cast, ir: &Ir) -> Result<()> {
    same_element(*op, ir, [op.source(ir), op.dest(ir)])?;
    compatible_shapes(*op, ir)
}

pub fn bitcast(op: Bitcast, ir: &Ir) -> Result<()> {
    let [from, to] = [op.source(ir), op.dest(ir)].map(|tensor| tensor.ty(ir).scalar(ir));
    let agree = from.bit_width(ir) == to.bit_width(ir);
    ensure!(agree, op, ir, "needs elements of one width, not `{}` and `{}`", from.display(ir), to.display(ir));
    compatible_shapes(*op, ir)
}

pub fn expand_shape(op: ExpandShape, ir: &Ir) -> Result<()> {
    let (shape, sizes) = (&ranked(ir, op.result(ir)).shape, op.static_output_shape(ir));
    slice::verify_list(*op, ir, "output sizes", (&sizes, &op.output_shape(ir)), shape.len())?;
    reassociation::verify(*op, ir, &ranked(ir, op.src(ir)).shape, shape, &op.reassociation(ir))?;
    slice::verify_declared(*op, ir, "size", shape, &sizes)?;
    same_element(*op, ir, [op.src(ir), op.result(ir)])
}

pub fn collapse_shape(op: CollapseShape, ir: &Ir) -> Result<()> {
    let [expanded, collapsed] = [op.src(ir), op.result(ir)].map(|tensor| &ranked(ir, tensor).shape);
    reassociation::verify(*op, ir, collapsed, expanded, &op.reassociation(ir))?;
    same_element(*op, ir, [op.src(ir), op.result(ir)])
}

pub fn reshape(op: Reshape, ir: &Ir) -> Result<()> {
    same_element(*op, ir, [op.source(ir), op.result(ir)])?;
    let [from, to] = [op.source(ir), op.result(ir)].map(|tensor| tensor.ty(ir));
    if let (Some(before), Some(after)) = (from.element_count(ir), to.element_count(ir)) {
        ensure!(before == after, op, ir, "cannot make {after} elements of {before}");
    }
    let Some(rank) = to.shape(ir).map(<[i64]>::len) else { return Ok(()) };
    let fits = ranked(ir, op.shape(ir)).shape[0] == rank as i64;
    ensure!(fits, op, ir, "needs exactly {rank} sizes for its result, not a `{}`", op.shape(ir).ty(ir).display(ir));
    Ok(())
}

/// Checks that `part` has the type of a slice of `whole`, and that the slice is within bounds.
pub fn part(op: Op, ir: &Ir, part: Value, whole: Value, slice: &Slice) -> Result<()> {
    let sizes = Mixed::split(&slice.sizes).0;
    if dropped(&sizes, &ranked(ir, part).shape).is_none() || ranked(ir, part).element != ranked(ir, whole).element {
        let role = if op.is::<ExtractSlice>(ir) { "give" } else { "insert" };
        let otherwise = if sizes.contains(&1) { ", or that without dimensions of size 1" } else { "" };
        return Err(wrong_type(op, ir, role, with_shape(ir, whole, &sizes), otherwise, part));
    }
    slice::verify_bounds(op, ir, slice, &ranked(ir, whole).shape)
}

pub fn extract_slice(op: ExtractSlice, ir: &Ir) -> Result<()> {
    op.verify_slice(ir)
}

pub fn insert_slice(op: InsertSlice, ir: &Ir) -> Result<()> {
    op.verify_slice(ir)
}

pub fn parallel_insert_slice(op: ParallelInsertSlice, ir: &Ir) -> Result<()> {
    let is_placed = op.parent(ir).is_some_and(|parent| parent.is::<InParallel>(ir));
    ensure!(is_placed, op, ir, "must be directly inside an `scf.forall.in_parallel`");
    op.verify_slice(ir)
}

pub fn pad(op: Pad, ir: &Ir) -> Result<()> {
    let (source, result) = (ranked(ir, op.source(ir)), ranked(ir, op.result(ir)));
    let (low, high, rank) = (op.static_low(ir), op.static_high(ir), source.shape.len());
    slice::verify_list(*op, ir, "amounts of low padding", (&low, &op.low(ir)), rank)?;
    slice::verify_list(*op, ir, "amounts of high padding", (&high, &op.high(ir)), rank)?;
    let shape = padded_shape(&source.shape, &low, &high);
    ensure!(shape.iter().all(|&size| size >= 0 || size == DYNAMIC), op, ir, "takes away more elements than there are");
    let agree = shape.iter().zip(&result.shape).all(|(&needed, &size)| needed == size || needed == DYNAMIC);
    if !agree || result.shape.len() != rank {
        return Err(wrong_type(*op, ir, "give", with_shape(ir, op.source(ir), &shape), "", op.result(ir)));
    }
    Ok(())
}

pub fn concat(op: Concat, ir: &Ir) -> Result<()> {
    let (inputs, along, result) = (op.inputs(ir), op.dim(ir), op.result(ir));
    let rank = ranked(ir, result).shape.len();
    ensure!(!inputs.is_empty(), op, ir, "needs at least one tensor");
    for &input in &inputs {
        let (fits, ty) = (ranked(ir, input).shape.len() == rank, || input.ty(ir).display(ir));
        ensure!(fits, op, ir, "needs tensors of rank {rank}, like its result, not `{}`", ty());
        same_element(*op, ir, [input, result])?;
    }
    ensure!((0..rank as i64).contains(&along), op, ir, "finds no dimension {along} in tensors of rank {rank}");
    let shape = joined_shape(ir, &inputs, along as usize);
    for (dimension, &size) in shape.iter().enumerate().filter(|&(dimension, _)| dimension as i64 != along) {
        let mut sizes = inputs.iter().map(|&input| ranked(ir, input).shape[dimension]);
        if let Some(other) = sizes.find(|&other| other != size && other != DYNAMIC) {
            return Err(op.error(ir, format_args!("cannot join the sizes {size} and {other} of dimension {dimension}")));
        }
    }
    let expected = with_shape(ir, result, &shape);
    let fits = expected.has_compatible_shape(ir, result.ty(ir));
    if fits { Ok(()) } else { Err(wrong_type(*op, ir, "give", expected, "", result)) }
}
