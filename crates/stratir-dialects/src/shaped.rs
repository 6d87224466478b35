//! The folds and checks that the ops on memrefs, vectors and tensors share. Each looks at the first operand.

use stratir::prelude::*;

/// The operand, if the result has its type.
pub fn unchanged(op: Op, folder: &mut Folder) -> Option<Folded> {
    let source = op.operand(folder, 0);
    (source.ty(folder) == op.result(folder, 0).ty(folder)).then_some(source.into())
}

/// Makes `source` the operand.
pub(crate) fn take_source(op: Op, folder: &mut Folder, source: Value) -> Option<Folded> {
    // In a graph region, an op can be its own source.
    (source != op.operand(folder, 0)).then_some(())?;
    op.set_operand(folder, 0, source);
    Some(Folded::InPlace)
}

/// The operand's rank, if its type has one.
pub fn known_rank(op: Op, folder: &mut Folder) -> Option<Folded> {
    let rank = op.operand(folder, 0).ty(folder).shape(folder)?.len();
    Some(Attribute::integer(folder, Type::INDEX, rank as i64).into())
}

/// Checks that the operand is not of rank 0.
pub fn has_dimensions(op: Op, ir: &Ir) -> Result<()> {
    let ty = op.operand(ir, 0).ty(ir);
    ensure!(ty.shape(ir).is_none_or(|shape| !shape.is_empty()), op, ir, "finds no dimension in `{}`", ty.display(ir));
    Ok(())
}
