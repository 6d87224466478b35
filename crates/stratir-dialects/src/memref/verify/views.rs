use stratir::prelude::*;

use super::{alignment, dynamic_sizes, row_major, same_element, same_memory_space};
use crate::memref::layout::{self, ranked};
use crate::memref::{
    AssumeAlignment, Cast, CollapseShape, ExpandShape, MemorySpaceCast, ReinterpretCast, Reshape, SubView, Transpose,
    View, reassociation, slice,
};

fn wrong_result(op: Op, ir: &Ir, expected: MemRefType, otherwise: &str) -> Diagnostic {
    let [expected, actual] = [expected.intern(ir), op.result(ir, 0).ty(ir)].map(|ty| ty.display(ir));
    op.error(ir, format_args!("must give `{expected}`{otherwise}, not `{actual}`"))
}

fn result(op: Op, ir: &Ir, expected: Option<MemRefType>) -> Result<()> {
    let Some(expected) = expected else { return Err(op.error(ir, "cannot view a memref with this layout")) };
    if expected == *ranked(ir, op.result(ir, 0)) { Ok(()) } else { Err(wrong_result(op, ir, expected, "")) }
}

pub fn assume_alignment(op: AssumeAlignment, ir: &Ir) -> Result<()> {
    alignment(*op, ir, Some(op.alignment(ir).into()))
}

pub fn distinct_types(state: &OpState, ir: &Ir) -> Result<Types> {
    ensure!(!state.operands.is_empty(), state, ir, "needs at least one memref");
    Ok(state.operands.iter().map(|operand| operand.ty(ir)).collect())
}

pub fn metadata_types(state: &OpState, ir: &Ir) -> Result<Types> {
    let Some(source) = state.operands.first().and_then(|source| source.ty(ir).as_memref(ir)) else {
        return Err(state.error(ir, "needs a ranked memref"));
    };
    let base = layout::like(ir, source, &[], None).intern(ir);
    Ok([base].into_iter().chain(std::iter::repeat_n(Type::INDEX, 1 + 2 * source.shape.len())).collect())
}

pub fn cast(op: Cast, ir: &Ir) -> Result<()> {
    let (from, to) = (op.source(ir).ty(ir), op.dest(ir).ty(ir));
    let Some(fault) = layout::cast_fault(ir, from, to) else { return Ok(()) };
    Err(op.error(ir, format_args!("cannot turn `{}` into `{}`: {fault}", from.display(ir), to.display(ir))))
}

pub fn memory_space_cast(op: MemorySpaceCast, ir: &Ir) -> Result<()> {
    let (from, to) = (op.source(ir).ty(ir), op.dest(ir).ty(ir));
    let rest = |ty: Type| (ty.element(ir), ty.as_memref(ir).map(|memref| (&memref.shape, memref.layout)));
    let (a, b) = (|| from.display(ir), || to.display(ir));
    ensure!(rest(from) == rest(to), op, ir, "may change only the memory space, not `{}` into `{}`", a(), b());
    Ok(())
}

pub fn reinterpret_cast(op: ReinterpretCast, ir: &Ir) -> Result<()> {
    let (memrefs, result) = ([op.source(ir), op.result(ir)], ranked(ir, op.result(ir)));
    op.verify_lists(ir, [1, result.shape.len(), result.shape.len()])?;
    same_memory_space(*op, ir, memrefs)?;
    same_element(*op, ir, memrefs)?;
    slice::verify_declared(*op, ir, "size", &result.shape, &op.static_sizes(ir))?;
    let Some(layout) = result.strided_layout(ir) else { return Ok(()) };
    slice::verify_declared(*op, ir, "offset", &[layout.offset], &op.static_offsets(ir))?;
    slice::verify_declared(*op, ir, "stride", &layout.strides, &op.static_strides(ir))
}

pub fn subview(op: SubView, ir: &Ir) -> Result<()> {
    let (source, result) = (ranked(ir, op.source(ir)), ranked(ir, op.result(ir)));
    op.verify_lists(ir, [source.shape.len(); 3])?;
    let slice = op.slice(ir);
    let Some(full) = layout::sliced(ir, source, &slice) else { return Ok(()) };
    let rest = |ty: &MemRefType| (ty.element, ty.memory_space, ty.strided_layout(ir).map(|layout| layout.offset));
    if rest(&full) != rest(result) || layout::dropped_dimensions(ir, &full, result).is_none() {
        let otherwise = if full.shape.contains(&1) { ", or that without dimensions of size 1" } else { "" };
        return Err(wrong_result(*op, ir, full, otherwise));
    }
    slice::verify_bounds(*op, ir, &slice, &source.shape)
}

pub fn expand_shape(op: ExpandShape, ir: &Ir) -> Result<()> {
    let (source, shape) = (ranked(ir, op.src(ir)), &ranked(ir, op.result(ir)).shape);
    let (groups, sizes) = (op.reassociation(ir), op.static_output_shape(ir));
    reassociation::verify(*op, ir, &source.shape, shape, &groups)?;
    result(*op, ir, layout::expanded(ir, source, shape, &groups))?;
    slice::verify_list(*op, ir, "output sizes", (&sizes, &op.output_shape(ir)), shape.len())?;
    slice::verify_declared(*op, ir, "size", shape, &sizes)
}

pub fn collapse_shape(op: CollapseShape, ir: &Ir) -> Result<()> {
    let (source, groups) = (ranked(ir, op.src(ir)), op.reassociation(ir));
    reassociation::verify(*op, ir, &ranked(ir, op.result(ir)).shape, &source.shape, &groups)?;
    let expected = layout::collapsed(ir, source, &groups);
    ensure!(expected.is_some(), op, ir, "cannot merge dimensions whose elements are not evenly spaced");
    result(*op, ir, expected)
}

pub fn reshape(op: Reshape, ir: &Ir) -> Result<()> {
    let memrefs = [op.source(ir), op.result(ir)];
    same_element(*op, ir, memrefs)?;
    row_major(*op, ir, memrefs)?;
    let Some(rank) = op.result(ir).ty(ir).shape(ir).map(<[i64]>::len) else { return Ok(()) };
    let fits = ranked(ir, op.shape(ir)).shape[0] == rank as i64;
    ensure!(fits, op, ir, "needs exactly {rank} sizes for its result, not a `{}`", op.shape(ir).ty(ir).display(ir));
    Ok(())
}

pub fn transpose(op: Transpose, ir: &Ir) -> Result<()> {
    let (source, permutation) = (ranked(ir, op.input(ir)), op.permutation(ir));
    let rank = source.shape.len();
    let fits = permutation.is_permutation() && permutation.dim_count() == rank;
    ensure!(fits, op, ir, "needs a permutation of {rank} dimensions, not `{permutation}`");
    let (expected, actual) = (layout::transposed(ir, source, &permutation), ranked(ir, op.result(ir)));
    // The same strides may be written as a map, or left out.
    let restated = layout::like(ir, actual, &actual.shape, actual.strided_layout(ir));
    if expected.as_ref() == Some(&restated) { Ok(()) } else { result(*op, ir, expected) }
}

pub fn view(op: View, ir: &Ir) -> Result<()> {
    let memrefs = [op.source(ir), op.result(ir)];
    row_major(*op, ir, memrefs)?;
    same_memory_space(*op, ir, memrefs)?;
    dynamic_sizes(*op, ir, op.result(ir), op.sizes(ir).len())
}
