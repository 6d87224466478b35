use stratir::prelude::*;

use super::If;
use super::build::entry;
use crate::arith::XOrI;

/// `if not c then a else b` is `if c then b else a`.
pub fn negated_condition(op: If, folder: &mut Folder) -> Option<Folded> {
    let negation: XOrI = op.condition(folder).defined_by(folder)?;
    let (then_region, else_region) = (op.then_region(folder), op.else_region(folder));
    let (then, otherwise) = (entry(folder, then_region), else_region.entry(folder)?);
    folder.constant(negation.rhs(folder))?.as_bool().filter(|&negates| negates)?;
    let condition = negation.lhs(folder);
    op.set_operand(folder, 0, condition);
    then.move_to(folder, else_region, None);
    otherwise.move_to(folder, then_region, None);
    Some(Folded::InPlace)
}
