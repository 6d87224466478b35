use stratir::prelude::*;
use stratir_ir::interfaces::Function;
use stratir_ir::{Annotated, Annotation, EffectKind};

use super::{AllocTensor, Dealloc, MANUAL_DEALLOCATION, MaterializeInDestination};

pub fn alloc_tensor(op: AllocTensor, ir: &Ir) -> Result<()> {
    let (ty, given) = (op.result(ir).ty(ir), op.dynamic_sizes(ir).len());
    if op.copy(ir).is_some() {
        ensure!(given == 0, op, ir, "takes its sizes from the tensor that it copies, so it needs none of its own");
        return Ok(());
    }
    let Some(shape) = ty.shape(ir) else { return Err(op.error(ir, "needs a tensor to copy, or a ranked result")) };
    let needed = shape.iter().filter(|&&size| size == DYNAMIC).count();
    ensure!(
        given == needed,
        op,
        ir,
        "needs a size for each of the {needed} `?` in `{}`, but has {given}",
        ty.display(ir)
    );
    Ok(())
}

pub fn dealloc_types(state: &OpState, ir: &Ir) -> Result<Types> {
    Ok(state.values(ir, Dealloc::RETAINED).iter().map(|_| Type::I1).collect())
}

pub fn dealloc(op: Dealloc, ir: &Ir) -> Result<()> {
    let (memrefs, conditions) = (op.memrefs(ir).len(), op.conditions(ir).len());
    ensure!(memrefs == conditions, op, ir, "needs a condition for each of its {memrefs} memrefs, but has {conditions}");
    Ok(())
}

pub fn materialize(op: MaterializeInDestination, ir: &Ir) -> Result<()> {
    let (source, dest) = (op.source(ir).ty(ir), op.dest(ir).ty(ir));
    let result = op.result(ir).map(|result| result.ty(ir));
    if dest.is_tensor(ir) {
        ensure!(result == Some(dest), op, ir, "needs a result of its destination's type, `{}`", dest.display(ir));
        ensure!(!op.restrict(ir) && !op.writable(ir), op, ir, "can be `restrict` or `writable` only in a memref");
    } else {
        ensure!(result.is_none(), op, ir, "has no result when its destination is a memref");
        ensure!(op.writable(ir), op, ir, "must be `writable` when its destination is a memref");
    }
    let fits = source.shape(ir).is_some() == dest.shape(ir).is_some()
        && source.has_compatible_shape(ir, dest)
        && source.element(ir) == dest.element(ir);
    ensure!(fits, op, ir, "cannot put `{}` in `{}`", source.display(ir), dest.display(ir));
    Ok(())
}

pub fn same_contents(op: Op, ir: &Ir) -> Result<()> {
    let (from, to) = (op.operand(ir, 0).ty(ir), op.result(ir, 0).ty(ir));
    let is_same = from.shape(ir) == to.shape(ir) && from.element(ir) == to.element(ir);
    ensure!(is_same, op, ir, "needs one shape and element type in `{}` and `{}`", from.display(ir), to.display(ir));
    Ok(())
}

pub fn attribute(op: Op, ir: &Ir, Annotation { name, value, on, .. }: Annotation) -> Result<()> {
    let require = |holds: bool, what: &str| {
        ensure!(holds, op, ir, "has `{name}`, which {what}");
        Ok(())
    };
    match (on, name) {
        (Annotated::Op, MANUAL_DEALLOCATION) => {
            let effects = op.effects(ir).unwrap_or_default();
            let applies = effects.iter().any(|effect| matches!(effect.kind, EffectKind::Allocate | EffectKind::Free));
            require(applies, "is only for ops that allocate or free")
        }
        (Annotated::Argument(_), "bufferization.writable") => {
            require(value.as_bool().is_some(), "must be `true` or `false`")?;
            let has_body = op.interface::<dyn Function>(ir).is_some() && !op.region(ir, 0).is_empty(ir);
            require(has_body, "is only for functions with a body")
        }
        (Annotated::Argument(_), "bufferization.access") => {
            let is_known =
                value.as_str(ir).is_some_and(|access| ["none", "read", "write", "read-write"].contains(&access));
            require(is_known, r#"must be "none", "read", "write" or "read-write""#)
        }
        (Annotated::Argument(_), "bufferization.buffer_layout") => {
            let is_layout = value.as_affine_map(ir).is_some() || matches!(value.kind(ir), AttributeKind::Strided(_));
            require(is_layout, "must be an affine map or a strided layout")
        }
        (Annotated::Result(_), _) => Ok(()),
        _ => require(false, "the bufferization dialect does not define for this place"),
    }
}
