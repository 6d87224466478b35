//! Slices of tensors that vectors were written to.

use stratir::prelude::*;
use stratir_dialects::memref::Mixed;
use stratir_dialects::vector::TransferWrite;

use crate::tensor::{ExtractSlice, InsertSlice};

/// Where a vector fills a scratch tensor whose corner is then inserted, writes it to that slice of the destination.
/// Bufferization can then do all three ops in place.
pub fn write_into_destination(op: InsertSlice, rewriter: &mut Rewriter) -> Rewrite {
    let ir: &Ir = rewriter;
    let (part, dest, slice) = (op.source(ir), op.dest(ir), op.slice(ir));
    let extract = part.defined_by::<ExtractSlice>(ir).filter(|_| part.has_one_use(ir))?;
    let (scratch, corner) = (extract.source(ir), extract.slice(ir));
    let write = scratch.defined_by::<TransferWrite>(ir).filter(|_| scratch.has_one_use(ir))?;
    let (mut place, vector, shape) = (write.place(ir), write.value_to_store(ir), scratch.ty(ir).shape(ir)?);
    let lanes = vector.ty(ir).as_vector(ir).filter(|lanes| !lanes.is_scalable() && lanes.shape.len() == shape.len())?;

    let all_are = |list: &[Mixed], number| list.iter().all(|index| index.folded(ir) == Mixed::Static(number));
    let is_corner = all_are(&corner.offsets, 0) && all_are(&corner.strides, 1) && all_are(&slice.strides, 1);
    let fills = place.mask.is_none()
        && place.indices.iter().all(|index| index.constant_i64(ir) == Some(0))
        && place.dims.iter().map(|dim| dim.map(|dim| shape[dim])).eq(lanes.shape.iter().copied().map(Some));
    (is_corner && fills && corner.sizes == slice.sizes && part.ty(ir).shape(ir)?.len() == shape.len()).then_some(())?;

    place.base = ExtractSlice::from_slice(rewriter, part.ty(rewriter), dest, &slice);
    place.in_bounds.fill(false);
    let written = place.write(rewriter, vector).result(rewriter)?;
    op.set_operand(rewriter, 0, written);
    Some(())
}
