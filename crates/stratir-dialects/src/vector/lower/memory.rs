//! Transfers of one row as loads and stores, and masked accesses a row at a time.

use stratir::prelude::*;

use super::masks::both;
use super::parts::*;
use crate::vector::{
    Broadcast, CreateMask, Load, Mask, MaskedLoad, MaskedStore, Store, Transfer, TransferRead, TransferWrite,
};
use crate::{arith, memref, ub};

/// The place of a transfer of `vector`, if a single load or store can do it.
fn plain_place(ir: &Ir, op: Op, vector: Value) -> Option<Transfer> {
    let (place, ty) = (Transfer::of(ir, op)?, type_of(ir, vector));
    let memref = place.base.ty(ir).as_memref(ir)?;
    let is_contiguous = memref.strided_layout(ir)?.strides.last().is_none_or(|&stride| stride == 1);
    let is_certain = place.mask.is_none() && !place.in_bounds.contains(&false);
    let fits = match *place.dims {
        [] => is_certain,
        _ if memref.element != ty.element => false,
        [None] => is_certain && !ty.is_scalable(),
        [Some(_)] => place.is_minor_identity(),
        _ => false,
    };
    (fits && is_contiguous && Mask::of(ir, op).is_none()).then_some(place)
}

/// The transfer's own mask, without the lanes that are past the end of the memref.
fn full_mask(rewriter: &mut Rewriter, place: &Transfer, ty: Type) -> Option<Value> {
    let Some(&start) = place.indices.last().filter(|_| place.in_bounds == [false]) else { return place.mask };
    let last = arith::Constant::index(rewriter, place.indices.len() as i64 - 1);
    let size = memref::Dim::build(rewriter, place.base, last);
    let left = arith::SubI::build(rewriter, size, start);
    let inside = CreateMask::build(rewriter, ty.with_scalar(rewriter, Type::I1), &[left]);
    Some(both(rewriter, inside, place.mask))
}

pub fn transfer_read(op: TransferRead, rewriter: &mut Rewriter) -> Rewrite {
    let (place, ty) = (plain_place(rewriter, *op, op.vector(rewriter))?, op.vector(rewriter).ty(rewriter));
    let read = if let Some(mask) = full_mask(rewriter, &place, ty) {
        let padding = Broadcast::build(rewriter, ty, op.padding(rewriter));
        MaskedLoad::build(rewriter, place.base, &place.indices, mask, padding)
    } else if place.dims == [None] {
        let single = VectorType::new(&[1][..place.indices.len().min(1)], ty.scalar(rewriter)).intern(rewriter);
        let single = Load::build(rewriter, single, place.base, &place.indices);
        Broadcast::build(rewriter, ty, single)
    } else {
        Load::build(rewriter, ty, place.base, &place.indices)
    };
    rewriter.replace(op, [read])
}

pub fn transfer_write(op: TransferWrite, rewriter: &mut Rewriter) -> Rewrite {
    let value = op.value_to_store(rewriter);
    let place = plain_place(rewriter, *op, value)?;
    match full_mask(rewriter, &place, value.ty(rewriter)) {
        Some(mask) => *MaskedStore::create(rewriter, place.base, &place.indices, mask, value),
        None => *Store::create(rewriter, value, place.base, &place.indices),
    };
    rewriter.erase(op)
}

/// Repeats a masked load or store for each index of the first dimension. The operands of both are the memref, its
/// indices, the mask and a vector.
pub fn peel_masked(op: Op, rewriter: &mut Rewriter) -> Rewrite {
    let operands = op.operands(rewriter);
    let (mask, ty) = (operands.len() - 2, type_of(rewriter, *operands.last()?));
    let count = fixed_rows(&ty).filter(|_| ty.shape.len() > 1)?;
    let index = mask.checked_sub(ty.shape.len()).filter(|&index| index > 0)?;
    let mut whole = op.result_types(rewriter).first().map(|&ty| ub::Poison::build(rewriter, ty));
    for row in 0..count {
        let (mut state, step) = (op.state(rewriter), arith::Constant::index(rewriter, row));
        state.operands[index] = arith::AddI::build(rewriter, operands[index], step);
        state.operands[mask..].iter_mut().for_each(|vector| *vector = extract(rewriter, *vector, &[row]));
        state.result_types.fill(part_type(rewriter, &ty, 1));
        let access = rewriter.insert(&state);
        if row > 0 {
            access.set_attribute(rewriter, "alignment", None);
        }
        whole = whole.map(|whole| insert(rewriter, access.result(rewriter, 0), whole, &[row]));
    }
    rewriter.replace(op, whole.as_slice())
}

/// An expanding load or a compressing store takes its lanes in row-major order, so their shape is nothing to it.
pub fn flatten_packed(op: Op, rewriter: &mut Rewriter) -> Rewrite {
    let mut state = op.state(rewriter);
    let (mask, ty) = (state.operands.len() - 2, type_of(rewriter, *state.operands.last()?));
    (ty.shape.len() > 1).then_some(())?;
    let flat = VectorType::new(&[ty.shape.iter().product()], ty.element);
    state.operands[mask..].iter_mut().for_each(|vector| *vector = reshape(rewriter, *vector, &flat));
    state.result_types.fill(flat.intern(rewriter));
    let results = rewriter.insert(&state).results(rewriter);
    let results: Values = results.into_iter().map(|flat| reshape(rewriter, flat, &ty)).collect();
    rewriter.replace(op, results)
}
