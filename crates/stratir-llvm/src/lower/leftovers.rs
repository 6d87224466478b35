//! Explains why a program could not be lowered whole.

use stratir::prelude::*;
use stratir_dialects::func::Func;
use stratir_ir::builtin::UnrealizedCast;
use stratir_ir::interfaces::Function;

use super::{LlvmOptions, types};

/// Refuses a program that the lowerings have left an op in, with the place of that op and the reason.
///
/// Casts are blamed last, since an op that stays keeps the casts of its operands too. Only the declarations of
/// functions may stay: a call of one cannot be lowered either.
#[doc(hidden)]
pub fn require_lowered(ir: &mut Ir) -> Result<()> {
    let (mut stranger, mut cast) = (None, None);
    ir.root().walk(ir, |op| match op.dialect(ir) {
        "llvm" => {}
        "builtin" => cast = cast.or(op.cast::<UnrealizedCast>(ir)),
        _ if op.cast::<Func>(ir).is_some_and(|func| func.body(ir).blocks(ir).next().is_none()) => {}
        _ => stranger = stranger.or(Some(op)),
    });
    if let Some(op) = stranger {
        let error = op.error(ir, "cannot be lowered to `llvm`");
        return Err(match obstacle(op, ir) {
            Some(reason) => error.note(Location::UNKNOWN, reason),
            None => error,
        });
    }
    cast.map_or(Ok(()), |cast| {
        let list = |types: Types| types.iter().map(|ty| format!("`{}`", ty.display(ir))).collect::<Vec<_>>().join(", ");
        let (from, to) = (list(cast.operand_types(ir)), list(cast.result_types(ir)));
        Err(cast.error(ir, format_args!("cannot be lowered to `llvm`: nothing casts ({from}) to ({to})")))
    })
}

/// What it is about the types of `op` that keeps it from being lowered, if they are the cause.
fn obstacle(op: Op, ir: &Ir) -> Option<String> {
    let mut types = [op.operand_types(ir), op.result_types(ir)].concat();
    types.extend(
        op.cast::<Func>(ir).map(|it| it.signature(ir)).into_iter().flat_map(|it| [it.inputs, it.results].concat()),
    );
    let converter = types::converter(LlvmOptions::default());
    types.into_iter().find_map(|ty| {
        let name = ty.display(ir);
        if ty.as_memref(ir).is_some_and(|memref| memref.strided_layout(ir).is_none()) {
            Some(format!("the layout of `{name}` is not strided"))
        } else if converter.convert(ir, ty).is_none() {
            Some(format!("`{name}` has no counterpart in LLVM"))
        } else {
            let is_small = ty.scalar(ir).float_kind(ir).is_some_and(|kind| kind.width() <= 8);
            is_small.then(|| format!("LLVM cannot compute with `{name}`"))
        }
    })
}
