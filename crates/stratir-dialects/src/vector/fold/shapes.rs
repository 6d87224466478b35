//! Ops that repeat, reorder or reinterpret all the lanes of a vector.

use stratir::prelude::*;
use stratir_ir::DenseElements;

use super::uniform;
use crate::shaped::{take_source, unchanged};
use crate::vector::lanes::*;
use crate::vector::*;

pub fn broadcast(op: Broadcast, folder: &mut Folder) -> Option<Folded> {
    unchanged(*op, folder).or_else(|| uniform(*op, folder)).or_else(|| {
        let source = op.source(folder);
        let input = source.defined_by::<ShapeCast>(folder)?.source(folder);
        let (before, after) = (dims(folder, input), dims(folder, source));
        let only_pads = before.ends_with(&after) || after.ends_with(&before);
        (only_pads && can_broadcast(&before, &dims(folder, op.vector(folder)))).then_some(())?;
        take_source(*op, folder, input)
    })
}

pub fn shape_cast(op: ShapeCast, folder: &mut Folder) -> Option<Folded> {
    let source = op.source(folder);
    let transposed = source.defined_by::<Transpose>(folder).and_then(|transpose| {
        let input = transpose.vector(folder);
        keeps_order(&dims(folder, input), &transpose.permutation(folder)).then_some(input)
    });
    let earlier = transposed.or_else(|| Some(source.defined_by::<ShapeCast>(folder)?.source(folder)));
    unchanged(*op, folder).or_else(|| take_source(*op, folder, earlier?)).or_else(|| uniform(*op, folder)).or_else(
        || {
            let bytes = folder.constant(source)?.as_dense(folder)?.bytes();
            Some(DenseElements::from_bytes(folder, op.result(folder).ty(folder), bytes).ok()?.intern(folder).into())
        },
    )
}

pub fn transpose(op: Transpose, folder: &mut Folder) -> Option<Folded> {
    uniform(*op, folder).or_else(|| {
        keeps_order(&dims(folder, op.vector(folder)), &op.permutation(folder)).then(|| unchanged(*op, folder))?
    })
}

pub fn bitcast(op: BitCast, folder: &mut Folder) -> Option<Folded> {
    let (source, ty) = (op.source(folder), op.result(folder).ty(folder));
    if let Some(inner) = source.defined_by::<BitCast>(folder).filter(|_| source.ty(folder) != ty) {
        return take_source(*op, folder, inner.source(folder));
    }
    unchanged(*op, folder).or_else(|| {
        // A splat stays one if whole bytes are joined into a wider number of the same kind.
        let splat = folder.constant(source)?.as_dense(folder).filter(|dense| dense.is_splat())?;
        let (from, to) = (source.ty(folder).scalar(folder), ty.scalar(folder));
        let (narrow, wide) = (from.bit_width(folder)?, to.bit_width(folder)?);
        let is_whole = narrow > 0 && narrow % 8 == 0 && wide % narrow == 0;
        (is_whole && wide > narrow && from.is_float(folder) == to.is_float(folder)).then_some(())?;
        let bytes = splat.bytes().repeat((wide / narrow) as usize);
        Some(DenseElements::from_bytes(folder, ty, bytes.as_slice().into()).ok()?.intern(folder).into())
    })
}
