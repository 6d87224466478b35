use stratir::prelude::*;

use super::memory::row_bits;
use super::{agree, are_distinct_dims, dimensions, has_type, same_element, sizes};
use crate::vector::infer::{Dimension, vector_of};
use crate::vector::ops::*;

pub fn extract(op: Extract, ir: &Ir) -> Result<()> {
    part(*op, ir, op.source(ir), &op.static_position(ir), op.dynamic_position(ir).len(), op.result(ir))
}

pub fn insert(op: Insert, ir: &Ir) -> Result<()> {
    part(*op, ir, op.dest(ir), &op.static_position(ir), op.dynamic_position(ir).len(), op.value_to_store(ir))
}

fn part(op: Op, ir: &Ir, whole: Value, position: &[i64], dynamic: usize, part: Value) -> Result<()> {
    let Some(vector) = whole.ty(ir).as_vector(ir) else { return Ok(()) };
    let (whole, depth) = (whole.ty(ir).display(ir), position.len());
    let gaps = position.iter().filter(|&&index| index == DYNAMIC).count();
    ensure!(gaps == dynamic, op, ir, "has {gaps} dynamic places in its position, but {dynamic} values for them");
    ensure!(depth <= vector.shape.len(), op, ir, "has more indices than `{whole}` has dimensions");
    for (&index, &size) in position.iter().zip(&vector.shape) {
        ensure!(index == DYNAMIC || (-1..size).contains(&index), op, ir, "has the index {index}, outside `{whole}`");
    }
    let rest = VectorType { shape: vector.shape[depth..].into(), scalable: vector.scalable[depth..].into(), ..*vector };
    let (expected, actual) = (if rest.shape.is_empty() { vector.element } else { rest.intern(ir) }, part.ty(ir));
    ensure!(expected == actual, op, ir, "points at a `{}`, not a `{}`", expected.display(ir), actual.display(ir));
    Ok(())
}

/// Checks that a run of `size` lanes from `offset` lies within one dimension.
fn within(op: Op, ir: &Ir, dim: usize, (whole, is_scalable): Dimension, offset: i64, size: i64) -> Result<()> {
    let fits = (0..whole).contains(&offset) && (1..=whole - offset).contains(&size);
    ensure!(fits, op, ir, "takes {size} lanes from offset {offset} in dimension {dim}, which has {whole}");
    ensure!(!is_scalable || size == whole, op, ir, "must take the whole of dimension {dim}, which is scalable");
    Ok(())
}

fn unit_strides(op: Op, ir: &Ir, strides: &[i64], count: usize) -> Result<()> {
    ensure!(strides.len() == count, op, ir, "needs {count} strides, but has {}", strides.len());
    ensure!(strides.iter().all(|&stride| stride == 1), op, ir, "needs every stride to be 1");
    Ok(())
}

pub fn extract_strided_slice(op: ExtractStridedSlice, ir: &Ir) -> Result<()> {
    let (offsets, sizes, mut shape) = (op.offsets(ir), op.sizes(ir), dimensions(ir, op.source(ir)));
    ensure!(offsets.len() == sizes.len(), op, ir, "needs as many sizes as offsets");
    ensure!(offsets.len() <= shape.len(), op, ir, "has more offsets than its source has dimensions");
    unit_strides(*op, ir, &op.strides(ir), offsets.len())?;
    for (dim, (offset, size)) in offsets.into_iter().zip(sizes).enumerate() {
        within(*op, ir, dim, shape[dim], offset, size)?;
        shape[dim].0 = size;
    }
    has_type(*op, ir, "a result", op.result(ir), vector_of(ir, shape, op.source(ir).ty(ir).scalar(ir)))
}

pub fn insert_strided_slice(op: InsertStridedSlice, ir: &Ir) -> Result<()> {
    let (values, offsets) = ([op.value_to_store(ir), op.dest(ir)], op.offsets(ir));
    let [part, whole] = values.map(|value| dimensions(ir, value));
    same_element(*op, ir, values)?;
    ensure!(offsets.len() == whole.len(), op, ir, "needs an offset for each dimension of its destination");
    ensure!(part.len() <= whole.len(), op, ir, "inserts a vector that has more dimensions than its destination");
    unit_strides(*op, ir, &op.strides(ir), part.len())?;
    let leading = whole.len() - part.len();
    for (dim, (&offset, &(size, is_scalable))) in offsets.iter().zip(&whole).enumerate() {
        let Some(&(lanes, scales)) = dim.checked_sub(leading).map(|dim| &part[dim]) else {
            within(*op, ir, dim, (size, false), offset, 1)?;
            continue;
        };
        agree(*op, ir, scales == is_scalable, "scalable dimensions", values)?;
        within(*op, ir, dim, (size, is_scalable), offset, lanes)?;
    }
    Ok(())
}

pub fn scalable_extract(op: ScalableExtract, ir: &Ir) -> Result<()> {
    scalable_run(*op, ir, op.source(ir), op.result(ir), op.pos(ir))
}

pub fn scalable_insert(op: ScalableInsert, ir: &Ir) -> Result<()> {
    scalable_run(*op, ir, op.dest(ir), op.value_to_store(ir), op.pos(ir))
}

fn scalable_run(op: Op, ir: &Ir, whole: Value, run: Value, position: i64) -> Result<()> {
    same_element(op, ir, [whole, run])?;
    let (is_scalable, length) = (dimensions(ir, whole)[0].1, sizes(ir, run)[0]);
    ensure!(is_scalable, op, ir, "works on a scalable vector, not `{}`", whole.ty(ir).display(ir));
    ensure!(position % length == 0, op, ir, "has the position {position}, which is not a multiple of {length}");
    Ok(())
}

pub fn from_elements(op: FromElements, ir: &Ir) -> Result<()> {
    let (ty, count) = (op.dest(ir).ty(ir), op.operand_count(ir));
    ensure!(ty.element_count(ir) == Some(count), op, ir, "has {count} elements for a `{}`", ty.display(ir));
    Ok(())
}

pub fn broadcast(op: Broadcast, ir: &Ir) -> Result<()> {
    let values = [op.source(ir), op.vector(ir)];
    let [source, result] = values.map(|value| value.ty(ir));
    same_element(*op, ir, values)?;
    let [from, to] = values.map(|value| dimensions(ir, value));
    let stretches = |(&from, &to): (&Dimension, &Dimension)| from == to || from == (1, false);
    let fits = source == result.scalar(ir)
        || source.as_vector(ir).is_some()
            && from.len() <= to.len()
            && from.iter().rev().zip(to.iter().rev()).all(stretches);
    ensure!(fits, op, ir, "cannot repeat `{}` to fill `{}`", source.display(ir), result.display(ir));
    Ok(())
}

pub fn shuffle(op: Shuffle, ir: &Ir) -> Result<()> {
    let values = [op.v1(ir), op.v2(ir)];
    let [first, second] = values.map(|value| sizes(ir, value));
    same_element(*op, ir, values)?;
    agree(*op, ir, first.get(1..) == second.get(1..), "rank, and sizes after the first,", values)?;
    let count = first.first().unwrap_or(&1).saturating_add(*second.first().unwrap_or(&1));
    for index in op.mask(ir) {
        ensure!((-1..count).contains(&index), op, ir, "has the index {index}, but only {count} to pick from");
    }
    Ok(())
}

pub fn deinterleave(op: Deinterleave, ir: &Ir) -> Result<()> {
    let is_even = sizes(ir, op.source(ir)).last().is_some_and(|size| size % 2 == 0);
    ensure!(is_even, op, ir, "needs a last dimension of even size");
    Ok(())
}

pub fn transpose(op: Transpose, ir: &Ir) -> Result<()> {
    let (source, permutation) = (dimensions(ir, op.vector(ir)), op.permutation(ir));
    let rank = source.len();
    let is_permutation = permutation.len() == rank && are_distinct_dims(permutation.iter().copied(), rank);
    ensure!(is_permutation, op, ir, "needs a permutation that names each of its {rank} dimensions once");
    let permuted = permutation.iter().map(|&dim| source[dim as usize]);
    has_type(*op, ir, "a result", op.result(ir), vector_of(ir, permuted, op.vector(ir).ty(ir).scalar(ir)))
}

pub fn shape_cast(op: ShapeCast, ir: &Ir) -> Result<()> {
    let values = [op.source(ir), op.result(ir)];
    same_element(*op, ir, values)?;
    let [from, to] = values.map(|value| value.ty(ir).element_count(ir));
    agree(*op, ir, from == to, "number of elements", values)?;
    let [from, to] = values.map(|value| dimensions(ir, value).iter().filter(|dimension| dimension.1).count());
    agree(*op, ir, from == to, "number of scalable dimensions", values)
}

pub fn bit_cast(op: BitCast, ir: &Ir) -> Result<()> {
    let values = [op.source(ir), op.result(ir)];
    let [from, to] = values.map(|value| sizes(ir, value).split_last().map(|(_, leading)| leading));
    agree(*op, ir, from == to, "rank, and sizes before the last,", values)?;
    let widths = row_bits(ir, values[0].ty(ir)).zip(row_bits(ir, values[1].ty(ir)));
    agree(*op, ir, widths.is_none_or(|(from, to)| from == to), "number of bits", values)
}
