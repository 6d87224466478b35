use stratir::prelude::*;
use stratir_ir::Visibility;
use stratir_ir::interfaces::Function;

use super::{Call, CallIndirect, Constant, Func, Return};

pub fn func(func: Func, ir: &Ir) -> Result<()> {
    if func.body(ir).is_empty(ir) && func.visibility(ir) == Visibility::Public {
        return Err(func
            .error(ir, "has no body, so it cannot be public")
            .help("write `func.func private` to declare a function"));
    }
    Ok(())
}

pub fn return_(op: Return, ir: &Ir) -> Result<()> {
    let Some(func) = op.enclosing::<Func>(ir) else { return Ok(()) };
    let (given, declared) = (op.operand_types(ir), func.signature(ir).results);
    if given != declared {
        let [given, declared] = [given, declared].map(|types| Type::list(ir, &types));
        let error =
            op.error(ir, format_args!("gives ({given}), but @{} returns ({declared})", func.sym_name(ir).as_str(ir)));
        return Err(error.note(func.location(ir), "the function is declared here"));
    }
    Ok(())
}

/// Checks that `name` is a function, and that `op` uses it at its own type.
fn use_of_function(op: Op, ir: &Ir, symbols: &mut SymbolTables, name: Name, used_as: Type) -> Result<()> {
    let (target, name) = (symbols.require(ir, op, name)?, name.as_str(ir));
    let fault = match target.cast::<Func>(ir).map(|func| func.function_type(ir)) {
        Some(declared) if declared == used_as => return Ok(()),
        Some(declared) => format!("uses @{name} as `{}`, but it is `{}`", used_as.display(ir), declared.display(ir)),
        None => format!("needs a `func.func`, but @{name} is a `{}`", target.name(ir)),
    };
    Err(op.error(ir, fault).note(target.location(ir), "it is declared here"))
}

pub fn call(call: Call, ir: &Ir, symbols: &mut SymbolTables) -> Result<()> {
    let used_as = Type::function(ir, &call.operand_types(ir), &call.result_types(ir));
    use_of_function(*call, ir, symbols, call.callee(ir), used_as)
}

pub fn constant(constant: Constant, ir: &Ir, symbols: &mut SymbolTables) -> Result<()> {
    use_of_function(*constant, ir, symbols, constant.value(ir), constant.result(ir).ty(ir))
}

pub fn call_indirect(call: CallIndirect, ir: &Ir) -> Result<()> {
    let (actual, used_as) =
        (call.callee(ir).ty(ir), Type::function(ir, &call.operand_types(ir)[1..], &call.result_types(ir)));
    ensure!(actual == used_as, call, ir, "uses a `{}` as `{}`", actual.display(ir), used_as.display(ir));
    Ok(())
}
