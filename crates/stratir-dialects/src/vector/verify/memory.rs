use stratir::prelude::*;
use stratir_ir::StridedLayout;
use stratir_ir::affine::AffineMap;

use super::{agree, are_distinct_dims, has_type, same_element, same_sizes, sizes};
use crate::vector::infer::dimensions_of;
use crate::vector::ops::*;
use crate::vector::transfer::Transfer;

pub fn load(op: Load, ir: &Ir) -> Result<()> {
    access(*op, ir, op.base(ir), op.indices(ir).len(), op.result(ir), op.alignment(ir))
}

pub fn store(op: Store, ir: &Ir) -> Result<()> {
    access(*op, ir, op.base(ir), op.indices(ir).len(), op.value_to_store(ir), op.alignment(ir))
}

fn access(op: Op, ir: &Ir, base: Value, indices: usize, value: Value, alignment: Option<i64>) -> Result<()> {
    let (base, value) = (base.ty(ir), value.ty(ir));
    let (Some(memref), Some(vector)) = (base.as_memref(ir), value.as_vector(ir)) else { return Ok(()) };
    aligned(op, ir, alignment)?;

    let is_one_element = !vector.is_scalable() && vector.shape.iter().all(|&size| size == 1);
    let is_dense =
        || memref.strided_layout(ir).is_some_and(|layout| layout.strides.last().is_none_or(|&last| last == 1));
    ensure!(is_one_element || is_dense(), op, ir, "needs stride 1 in the last dimension of `{}`", base.display(ir));

    let (rank, fits) = (memref.shape.len(), memref.element == value || memref.element == vector.element);
    let (base, value) = (base.display(ir), value.display(ir));
    ensure!(vector.shape.len() <= rank, op, ir, "moves a `{value}`, which has more dimensions than `{base}`");
    ensure!(fits, op, ir, "moves a `{value}`, which does not match the elements of `{base}`");
    ensure!(indices == rank, op, ir, "needs an index for each dimension of `{base}`, but has {indices}");
    Ok(())
}

fn aligned(op: Op, ir: &Ir, alignment: Option<i64>) -> Result<()> {
    let is_aligned = alignment.is_none_or(|bytes| u64::try_from(bytes).is_ok_and(u64::is_power_of_two));
    ensure!(is_aligned, op, ir, "needs an alignment that is a power of two");
    Ok(())
}

fn indexed(op: Op, ir: &Ir, base: Value, indices: usize) -> Result<()> {
    let (rank, base) = (sizes(ir, base).len(), base.ty(ir));
    ensure!(indices == rank, op, ir, "needs an index for each dimension of `{}`, but has {indices}", base.display(ir));
    Ok(())
}

/// A row is: the verifier, the op, its fields for the indices and the lanes, and what else must hold.
macro_rules! masked_accesses {
    ($($name:ident $op:ident $indices:ident $lanes:ident, $rest:expr;)*) => {$(
        pub fn $name(op: $op, ir: &Ir) -> Result<()> {
            aligned(*op, ir, op.alignment(ir))?;
            same_element(*op, ir, [op.base(ir), op.$lanes(ir)])?;
            indexed(*op, ir, op.base(ir), op.$indices(ir).len())?;
            $rest(op, ir, [op.mask(ir), op.$lanes(ir)])
        }
    )*};
}

masked_accesses! {
    masked_load MaskedLoad indices pass_thru, lane_by_lane;
    masked_store MaskedStore indices value_to_store, lane_by_lane;
    expand_load ExpandLoad indices pass_thru, packed;
    compress_store CompressStore indices value_to_store, packed;
    gather Gather offsets pass_thru, gathered;
    scatter Scatter offsets value_to_store, scattered;
}

fn lane_by_lane(op: impl Into<Op>, ir: &Ir, values: [Value; 2]) -> Result<()> {
    same_sizes(op.into(), ir, values)
}

fn packed(op: impl Into<Op>, ir: &Ir, values: [Value; 2]) -> Result<()> {
    agree(op.into(), ir, sizes(ir, values[0]).first() == sizes(ir, values[1]).first(), "first dimension", values)
}

fn gathered(op: Gather, ir: &Ir, [mask, lanes]: [Value; 2]) -> Result<()> {
    [op.indices(ir), mask].into_iter().try_for_each(|value| same_sizes(*op, ir, [value, lanes]))
}

fn scattered(op: Scatter, ir: &Ir, [mask, lanes]: [Value; 2]) -> Result<()> {
    [op.indices(ir), mask].into_iter().try_for_each(|value| same_sizes(*op, ir, [value, lanes]))?;
    new_tensor(*op, ir, op.base(ir), op.result(ir))
}

fn new_tensor(op: Op, ir: &Ir, base: Value, result: Option<Value>) -> Result<()> {
    ensure!(result.is_some() || !base.ty(ir).is_tensor(ir), op, ir, "writes to a tensor, so it needs a result");
    result.map_or(Ok(()), |result| has_type(op, ir, "a result", result, base.ty(ir)))
}

pub fn transfer_read(op: TransferRead, ir: &Ir) -> Result<()> {
    transfer(*op, ir, &op.place(ir), &op.permutation_map(ir), op.vector(ir).ty(ir))?;
    let element = op.base(ir).ty(ir).scalar(ir);
    has_type(*op, ir, "padding", op.padding(ir), element)
}

pub fn transfer_write(op: TransferWrite, ir: &Ir) -> Result<()> {
    let place = op.place(ir);
    transfer(*op, ir, &place, &op.permutation_map(ir), op.value_to_store(ir).ty(ir))?;
    ensure!(!place.dims.contains(&None), op, ir, "cannot write along a dimension that repeats: its map has a 0");
    new_tensor(*op, ir, place.base, op.result(ir))
}

fn transfer(op: Op, ir: &Ir, place: &Transfer, map: &AffineMap, vector: Type) -> Result<()> {
    indexed(op, ir, place.base, place.indices.len())?;
    ensure!(op.attribute(ir, "masked").is_none(), op, ir, "has `masked`, which `in_bounds` has replaced");
    let element = place.base.ty(ir).scalar(ir);
    let covered = dimensions_of(ir, vector).len().checked_sub(dimensions_of(ir, element).len());
    let is_whole = row_bits(ir, vector).zip(row_bits(ir, element)).is_none_or(|(row, one)| one == 0 || row % one == 0);
    let Some(covered) = covered.filter(|_| is_whole) else {
        let (vector, element) = (vector.display(ir), element.display(ir));
        return Err(op.error(ir, format_args!("moves a `{vector}`, which is not a whole number of `{element}`")));
    };
    let is_number = element == Type::INDEX || element.bit_width(ir).is_some();
    let is_lane = is_number || element.as_vector(ir).is_some() || matches!(element.kind(ir), TypeKind::Dialect(_));
    ensure!(is_lane, op, ir, "cannot put a `{}` in a vector", element.display(ir));

    let (rank, results) = (place.indices.len(), map.results());
    ensure!(map.symbol_count() == 0, op, ir, "needs a permutation map without symbols");
    ensure!(map.dim_count() == rank, op, ir, "needs a permutation map from the {rank} dimensions of its base");
    ensure!(results.len() == covered, op, ir, "needs a permutation map with {covered} results, not {}", results.len());
    let is_plain = results.iter().all(|result| result.as_dim().is_some() || result.as_constant() == Some(0));
    ensure!(is_plain, op, ir, "needs a permutation map whose every result is a dimension or 0");
    let used = place.dims.iter().flatten().map(|&dim| dim as i64);
    ensure!(are_distinct_dims(used, rank), op, ir, "has a dimension twice in its permutation map");
    ensure!(place.in_bounds.len() == covered, op, ir, "needs {covered} flags in `in_bounds`");
    let Some(mask) = place.mask else { return Ok(()) };
    ensure!(element.as_vector(ir).is_none(), op, ir, "cannot have a mask, since the elements of its base are vectors");
    has_type(op, ir, "a mask", mask, place.mask_type(ir, vector))
}

/// The width of a number, or of a vector's last dimension.
pub(super) fn row_bits(context: &Context, ty: Type) -> Option<u128> {
    let (element, lanes) = (ty.scalar(context), dimensions_of(context, ty).last().map_or(1, |last| last.0));
    let width = if element == Type::INDEX { 64 } else { element.bit_width(context)? };
    Some(u128::from(width) * lanes as u128)
}

pub fn type_cast(op: TypeCast, ir: &Ir) -> Result<()> {
    let values = [op.memref(ir), op.result(ir)];
    let [Some(source), Some(result)] = values.map(|value| value.ty(ir).as_memref(ir)) else { return Ok(()) };
    for memref in [source, result] {
        let is_dense = memref.has_identity_layout(ir)
            || !memref.shape.contains(&DYNAMIC)
                && memref.strided_layout(ir) == Some(StridedLayout::row_major(&memref.shape));
        ensure!(is_dense, op, ir, "needs memrefs that are row-major with no gaps");
    }
    let [from, to] = values.map(|value| value.ty(ir).memory_space(ir));
    agree(*op, ir, from == to, "memory space", values)?;
    agree(*op, ir, source.element.scalar(ir) == result.element.scalar(ir), "type of number", values)?;
    let [from, to] =
        [source, result].map(|memref| [&memref.shape, memref.element.shape(ir).unwrap_or_default()].concat());
    agree(*op, ir, from == to, "sizes, counting those of vector elements,", values)
}
