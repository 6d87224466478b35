use stratir::prelude::*;

use super::{Extract, Insert, Load, Print, Punctuation, Store};

pub fn load(op: Load, ir: &Ir) -> Result<()> {
    access(*op, ir, op.base(ir), op.indices(ir).len(), op.result(ir), op.alignment(ir))
}

pub fn store(op: Store, ir: &Ir) -> Result<()> {
    access(*op, ir, op.base(ir), op.indices(ir).len(), op.value_to_store(ir), op.alignment(ir))
}

fn access(op: Op, ir: &Ir, base: Value, indices: usize, value: Value, alignment: Option<i64>) -> Result<()> {
    let (base, value) = (base.ty(ir), value.ty(ir));
    let (Some(memref), Some(vector)) = (base.as_memref(ir), value.as_vector(ir)) else { return Ok(()) };
    let is_aligned = alignment.is_none_or(|bytes| u64::try_from(bytes).is_ok_and(u64::is_power_of_two));
    ensure!(is_aligned, op, ir, "needs an alignment that is a power of two");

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

pub fn print(op: Print, ir: &Ir) -> Result<()> {
    let is_alone = op.source(ir).is_none() && op.punctuation(ir) == Punctuation::NewLine;
    ensure!(
        op.string_literal(ir).is_none() || is_alone,
        op,
        ir,
        "prints a string, so it takes no value or punctuation"
    );
    Ok(())
}
