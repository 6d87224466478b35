use stratir::prelude::*;

use super::{alignment, same_element};
use crate::arith::AtomicRmwKind;
use crate::memref::layout::ranked;
use crate::memref::{AtomicRmw, AtomicYield, Copy, DmaStart, DmaWait, GenericAtomicRmw, Load, Prefetch, Store};

fn indices(op: Op, ir: &Ir, memref: Value, indices: Field) -> Result<()> {
    let (rank, given) = (ranked(ir, memref).shape.len(), op.field_range(ir, indices).len());
    ensure!(given == rank, op, ir, "needs {rank} indices for `{}`, but has {given}", memref.ty(ir).display(ir));
    Ok(())
}

pub fn load(op: Load, ir: &Ir) -> Result<()> {
    alignment(*op, ir, op.alignment(ir))?;
    indices(*op, ir, op.memref(ir), Load::INDICES)
}

pub fn store(op: Store, ir: &Ir) -> Result<()> {
    alignment(*op, ir, op.alignment(ir))?;
    indices(*op, ir, op.memref(ir), Store::INDICES)
}

pub fn copy(op: Copy, ir: &Ir) -> Result<()> {
    same_element(*op, ir, [op.source(ir), op.target(ir)])
}

pub fn atomic_rmw(op: AtomicRmw, ir: &Ir) -> Result<()> {
    use AtomicRmwKind::*;
    indices(*op, ir, op.memref(ir), AtomicRmw::INDICES)?;
    let (kind, ty) = (op.kind(ir), op.value(ir).ty(ir));
    let on_floats = matches!(kind, AddF | MulF | MaximumF | MinimumF | MaxNumF | MinNumF);
    let wanted = if on_floats { "a float" } else { "an integer" };
    ensure!(
        kind == Assign || on_floats == ty.is_float(ir),
        op,
        ir,
        "of this kind needs {wanted}, not `{}`",
        ty.display(ir)
    );
    Ok(())
}

pub fn generic_atomic_rmw(op: GenericAtomicRmw, ir: &Ir) -> Result<()> {
    indices(*op, ir, op.memref(ir), GenericAtomicRmw::INDICES)?;
    let ty = op.result(ir).ty(ir);
    let fits = op.atomic_body(ir).entry(ir).is_some_and(|body| *body.argument_types(ir) == [ty]);
    ensure!(fits, op, ir, "needs a region with one argument, of type `{}`", ty.display(ir));
    Ok(())
}

pub fn atomic_body(op: GenericAtomicRmw, ir: &Ir) -> Result<()> {
    match op.atomic_body(ir).ops(ir).find(|inner| !inner.is_effect_free(ir)) {
        Some(inner) => Err(inner.error(ir, "may have effects, so it cannot be inside `memref.generic_atomic_rmw`")),
        None => Ok(()),
    }
}

pub fn atomic_yield(op: AtomicYield, ir: &Ir) -> Result<()> {
    let Some(outer) = op.enclosing::<GenericAtomicRmw>(ir) else { return Ok(()) };
    let (given, needed) = (op.result(ir).ty(ir), outer.result(ir).ty(ir));
    ensure!(given == needed, op, ir, "gives `{}`, but the element is `{}`", given.display(ir), needed.display(ir));
    Ok(())
}

pub fn prefetch(op: Prefetch, ir: &Ir) -> Result<()> {
    let locality = op.locality_hint(ir);
    ensure!((0..=3).contains(&locality), op, ir, "needs a locality from 0 to 3, not {locality}");
    indices(*op, ir, op.memref(ir), Prefetch::INDICES)
}

/// The source, destination, count, tag and stride among the operands, each memref with its indices.
pub fn dma_parts<'a>(op: DmaStart, ir: &Ir, mut operands: &'a [Value]) -> Result<[&'a [Value]; 5]> {
    let mut take = |what: &str, is_memref: bool| {
        let rank = match operands.first().and_then(|first| first.ty(ir).as_memref(ir)) {
            Some(memref) if is_memref => memref.shape.len(),
            _ if is_memref => return Err(op.error(ir, format_args!("needs a ranked memref as its {what}"))),
            _ => 0,
        };
        operands.split_off(..=rank).ok_or_else(|| op.error(ir, format_args!("has too few operands for its {what}")))
    };
    let (source, destination) = (take("source", true)?, take("destination", true)?);
    Ok([source, destination, take("number of elements", false)?, take("tag", true)?, operands])
}

pub fn dma_start(op: DmaStart, ir: &Ir) -> Result<()> {
    let operands = op.operands(ir);
    let [source, destination, count, tag, stride] = dma_parts(op, ir, &operands)?;
    ensure!(matches!(stride.len(), 0 | 2), op, ir, "takes either no operands after its tag, or a stride and a count");
    for value in [&source[1..], &destination[1..], count, &tag[1..], stride].concat() {
        let ty = value.ty(ir);
        ensure!(ty == Type::INDEX, op, ir, "needs indices and counts of type `index`, not `{}`", ty.display(ir));
    }
    Ok(())
}

pub fn dma_wait(op: DmaWait, ir: &Ir) -> Result<()> {
    indices(*op, ir, op.tag_mem_ref(ir), DmaWait::TAG_INDICES)
}
