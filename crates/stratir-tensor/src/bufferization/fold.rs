use stratir::prelude::*;
use stratir_dialects::memref;

use super::{CloneBuffer, ToBuffer, ToTensor};

pub fn clone(op: CloneBuffer, folder: &mut Folder) -> Option<Folded> {
    let source = op.input(folder).defined_by::<memref::Cast>(folder)?.source(folder);
    source.ty(folder).as_memref(folder)?;
    op.set_operand(folder, 0, source);
    Some(Folded::InPlace)
}

pub fn to_buffer(op: ToBuffer, folder: &mut Folder) -> Option<Folded> {
    let buffer = op.tensor(folder).defined_by::<ToTensor>(folder)?.buffer(folder);
    (buffer.ty(folder) == op.buffer(folder).ty(folder)).then_some(buffer.into())
}

/// Any op between the two might write to the buffer.
pub fn to_tensor(op: ToTensor, folder: &mut Folder) -> Option<Folded> {
    let inverse = op.buffer(folder).defined_by::<ToBuffer>(folder)?;
    let tensor = inverse.tensor(folder);
    (inverse.next(folder) == Some(*op) && tensor.ty(folder) == op.result(folder).ty(folder)).then_some(tensor.into())
}
