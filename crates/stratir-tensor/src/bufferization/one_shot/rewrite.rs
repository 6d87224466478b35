//! Having each op replace itself.
//!
//! Meanwhile `to_tensor` and `to_buffer` join the ops that have had their turn to those that have not. They cancel
//! at the end.

use stratir::prelude::*;
use stratir_ir::Change;
use stratir_ir::interfaces::Function;

use super::facts::has_tensors;
use super::{Bufferizer, cast_or_copy};
use crate::bufferization::{ToBuffer, ToTensor};

/// Whether `op` is a function with a tensor in its signature.
pub(super) fn passes_tensors(ir: &Ir, op: Op) -> bool {
    let signature = op.interface::<dyn Function>(ir).map(|function| function.signature(ir)).unwrap_or_default();
    signature.inputs.iter().chain(&signature.results).any(|ty| ty.is_tensor(ir))
}

fn needs_turn(b: &Bufferizer, op: Op) -> bool {
    op.is_live(b)
        && (has_tensors(b, op) || op.region_count(b) == 1 && passes_tensors(b, op))
        && !(op.is::<ToTensor>(b) || op.is::<ToBuffer>(b))
        && b.facts().allows(op)
}

pub(super) fn bufferize(b: &mut Bufferizer, root: Op) -> Result<()> {
    let mut ops = root.descendants_post_order(b);
    ops.push(root);
    ops.retain(|&op| needs_turn(b, op));
    if ops.is_empty() && root.walk(b, |op| if op.is::<ToTensor>(b) { Walk::Stop } else { Walk::Enter }).is_none() {
        return Ok(());
    }
    let was_recording = b.ir_mut().record_changes(true);
    let outcome = take_turns(b, &mut ops);
    b.ir_mut().record_changes(was_recording);
    outcome?;
    cancel_bridges(b, root)?;
    let is_left = |op: &Op| needs_turn(b, *op) && !(op.is_unused(b) && op.is_effect_free(b));
    match ops.into_iter().find(is_left).filter(|_| !b.options().allow_unknown_ops) {
        Some(op) => Err(op
            .error(b, "works on tensors, and could not be bufferized")
            .help("lower it first, implement `Bufferizable` for it, or leave it as it is with `allow-unknown-ops`")),
        None => Ok(()),
    }
}

/// Ops on tensors that are made on the way join the end of `ops`.
fn take_turns(b: &mut Bufferizer, ops: &mut Vec<Op>) -> Result<()> {
    let (mut next, mut changes) = (0, Vec::new());
    while let Some(&op) = ops.get(next) {
        next += 1;
        let Some(model) = needs_turn(b, op).then(|| b.facts().model(op)).flatten() else { continue };
        b.start_on(op);
        model.bufferize(b)?;
        b.ir_mut().take_changes(&mut changes);
        for change in changes.drain(..) {
            if let Change::Created(new) = change
                && needs_turn(b, new)
            {
                ops.push(new);
            }
        }
    }
    Ok(())
}

fn cancel_bridges(b: &mut Bufferizer, root: Op) -> Result<()> {
    let alignment = b.options().buffer_alignment;
    for bridge in root.find_all::<ToBuffer>(b) {
        let Some(inverse) = bridge.tensor(b).defined_by::<ToTensor>(b) else { continue };
        let (buffer, ty) = (inverse.buffer(b), bridge.buffer(b).ty(b));
        b.start_on(*bridge);
        if let Some(buffer) = cast_or_copy(b, buffer, ty, alignment) {
            bridge.replace(b, &[buffer])?;
        }
    }
    for bridge in root.find_all::<ToTensor>(b) {
        if bridge.is_unused(b) {
            bridge.erase(b)?;
        }
    }
    Ok(())
}
