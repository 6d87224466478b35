//! Folds.

use stratir::prelude::*;
use stratir_dialects::memref;

use super::structured::{extents, shape};
use super::{Index, Pack, Structured, Transpose, UnPack};

/// Takes buffers from before the casts that only forget something about them.
pub fn buffer_casts(op: Op, folder: &mut Folder) -> Option<Folded> {
    let uncast = |operand: Value| {
        let source = operand.defined_by::<memref::Cast>(folder)?.source(folder);
        let (vague, sharp) = (operand.ty(folder).shape(folder)?, source.ty(folder).shape(folder)?);
        vague.iter().zip(sharp).all(|(&vague, &sharp)| vague == sharp || vague == DYNAMIC).then_some(source)
    };
    let old = op.operands(folder);
    let new: Values = old.iter().map(|&operand| uncast(operand).unwrap_or(operand)).collect();
    (new != old).then_some(())?;
    super::canonicalize::shapes::agree(folder, op, &new.iter().map(|&it| shape(folder, it)).collect::<Vec<_>>())?;
    op.set_operands(folder, &new);
    Some(Folded::InPlace)
}

pub fn transpose(op: Transpose, folder: &mut Folder) -> Option<Folded> {
    let (input, result) = (op.input(folder), *op.result(folder).first()?);
    (op.permutation(folder).is_sorted() && input.ty(folder) == result.ty(folder)).then(|| input.into())
}

pub fn index(op: Index, folder: &mut Folder) -> Option<Folded> {
    let nest = op.parent(folder)?.interface::<dyn Structured>(folder)?;
    let (operand, dimension) = (*extents(&*nest, folder, false).get(op.dim(folder) as usize)?)?;
    (shape(folder, operand)[dimension] == 1).then(|| Attribute::integer(folder, Type::INDEX, 0).into())
}

/// A constant that repeats one element is the same in any layout.
fn uniform(op: Op, folder: &Folder, padding: Option<Value>) -> Option<Folded> {
    let element = folder.constant(op.operand(folder, 0))?.as_dense(folder)?.splat_value(folder)?;
    let result = op.result(folder, 0);
    let is_uniform = padding.is_none_or(|padding| folder.constant(padding) == Some(element));
    (is_uniform && !shape(folder, result).contains(&DYNAMIC)).then_some(())?;
    Attribute::splat(folder, result.ty(folder), element).map(Folded::from)
}

pub fn pack(op: Pack, folder: &mut Folder) -> Option<Folded> {
    uniform(*op, folder, op.padding_value(folder))
}

pub fn unpack(op: UnPack, folder: &mut Folder) -> Option<Folded> {
    uniform(*op, folder, None)
}
