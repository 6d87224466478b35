//! Copying the operands that are not in place, after which every op may write where it likes.

use stratir::prelude::*;
use stratir_dialects::scf;
use stratir_ir::Use;

use super::Bufferizer;
use super::analysis::Analysis;
use super::facts::{Facts, tensor_operands, value_of};
use crate::bufferization::ToBuffer;

/// An operand that gets a buffer of its own.
pub(super) struct Copy {
    operand: Use,
    /// The op's view of the operand. It is copied in the operand's stead, since it may be much smaller.
    view: Option<Value>,
    needs_elements: bool,
}

impl Copy {
    fn new(facts: &Facts, operand: Use, is_defined: bool) -> Self {
        let (aliases, writes) = (facts.aliases(operand), facts.writes(operand));
        let is_view = |view: &Value| {
            view.defining_op(facts).is_some()
                && view.ty(facts).shape(facts).is_some()
                && facts.sources(*view).len() == 1
        };
        let view =
            aliases.first().map(|alias| alias.value).filter(|view| !writes && aliases.len() == 1 && is_view(view));
        let is_read = facts.reads(operand) || !writes && aliases.iter().any(|alias| facts.is_read(alias.value));
        Self { operand, view, needs_elements: is_defined && is_read }
    }

    pub fn insert(self, b: &mut Bufferizer) -> Result<()> {
        let Use { op, index } = self.operand;
        b.set_location(op.location(b));
        let Some(view) = self.view else {
            b.move_to(InsertionPoint::Before(op));
            let copy = b.allocate_like(op.operand(b, index), self.needs_elements)?;
            op.set_operand(b, index, copy);
            return Ok(());
        };
        b.move_to(InsertionPoint::after(b, op));
        let copy = b.allocate_like(view, self.needs_elements)?;
        view.replace_uses_if(b, copy, |ir, user| {
            Some(user.op) != copy.defining_op(ir) && !user.op.is::<crate::tensor::Dim>(ir)
        });
        Ok(())
    }
}

/// The operands of `op` that a copy can stand in for.
fn copyable(facts: &Facts, op: Op) -> impl Iterator<Item = Use> {
    let is_combining = move || op.parent(facts).is_some_and(|parent| parent.is::<scf::InParallel>(facts));
    tensor_operands(facts, op).filter(move |_| facts.model(op).is_some() && !is_combining())
}

/// The copies that the analysis calls for.
pub(super) fn needed(analysis: &mut Analysis) -> Vec<Copy> {
    let (facts, mut copies) = (analysis.facts, Vec::new());
    for op in analysis.conflicts.order.ops.clone() {
        for operand in copyable(&facts, op).filter(|operand| !analysis.in_place.contains(operand)) {
            let is_defined = !analysis.conflicts.definitions(value_of(&facts, operand)).is_empty();
            copies.push(Copy::new(&facts, operand, is_defined));
        }
        let yields = analysis.unfit_yields(op).into_iter();
        copies.extend(yields.map(|operand| Copy { operand, view: None, needs_elements: true }));
    }
    copies
}

/// A copy for each write, which is right without any analysis.
pub(super) fn before_each_write(facts: &Facts, root: Op) -> Vec<Copy> {
    let ops = root.descendants_post_order(facts).into_iter().filter(|op| !op.is::<ToBuffer>(facts));
    let writes = ops.flat_map(|op| copyable(facts, op)).filter(|&operand| facts.writes(operand));
    writes.map(|operand| Copy::new(facts, operand, true)).collect()
}
