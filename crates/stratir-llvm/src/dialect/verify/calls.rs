//! The checks of calls, and of exceptions.

use stratir::prelude::*;

use super::instructions::{or_nothing, weights};
use crate::dialect::metadata::attached;
use crate::dialect::*;

pub fn bundles(op: Op, ir: &Ir) -> Result<()> {
    let sizes = op.property(ir, "op_bundle_sizes").and_then(|sizes| sizes.as_i32_array(ir)).into_iter().flatten();
    let tags = op.property(ir, "op_bundle_tags").and_then(|tags| tags.as_array(ir)).map_or(0, <[_]>::len);
    let (count, operands) = (sizes.clone().count(), op.field_range(ir, bundle_operands(op, ir)).len());
    let total: Option<usize> = sizes.map(|size| usize::try_from(size).ok()).sum();
    ensure!(total == Some(operands), op, ir, "needs `op_bundle_sizes` to add up to {operands}");
    ensure!(tags == count, op, ir, "has {count} operand bundles, but {tags} tags");
    Ok(())
}

fn call_fits(call: Op, ir: &Ir, arguments: &[Value], function: &Function) -> Result<()> {
    let (given, wanted, more) = (arguments.len(), function.parameters.len(), function.is_variadic);
    let at_least = if more { "at least " } else { "" };
    ensure!(
        given == wanted || more && given > wanted,
        call,
        ir,
        "passes {given} arguments, but the callee takes {at_least}{wanted}"
    );
    for (index, (argument, &wanted)) in arguments.iter().zip(&function.parameters).enumerate() {
        let given = argument.ty(ir);
        ensure!(
            given == wanted,
            call,
            ir,
            "passes `{}` as argument #{index}, a `{}`",
            given.display(ir),
            wanted.display(ir)
        );
    }
    let (taken, returned) = (call.result_types(ir).first().copied(), function.returned(ir));
    ensure!(
        taken == returned,
        call,
        ir,
        "gives {}, but the callee returns {}",
        or_nothing(ir, taken),
        or_nothing(ir, returned)
    );
    Ok(())
}

pub fn call(call: Op, ir: &Ir) -> Result<()> {
    let site = CallSite::of(ir, call);
    let has_callee = site.name.is_some() || site.pointer.is_some_and(|callee| callee.ty(ir).is::<Pointer>(ir));
    ensure!(has_callee, call, ir, "needs the name of a function, or a pointer to one as its first operand");
    if let Some(function) = site.signature.and_then(|ty| ty.downcast::<Function>(ir)) {
        ensure!(function.is_variadic, call, ir, "needs a variadic type in `vararg(…)`");
        call_fits(call, ir, &site.arguments, function)?;
    }
    bundles(call, ir)
}

pub fn callee(call: Call, ir: &Ir, symbols: &mut SymbolTables) -> Result<()> {
    let Some(name) = call.callee(ir) else { return Ok(()) };
    let (target, name) = (symbols.require(ir, *call, name)?, name.as_str(ir));
    let check = || {
        let declared = target.cast::<Func>(ir).map(|func| func.function_type(ir));
        let declared = declared.or_else(|| Some(target.cast::<IFunc>(ir)?.i_func_type(ir)));
        let Some((ty, signature)) = declared.and_then(|ty| Some((ty, ty.downcast::<Function>(ir)?))) else {
            return Err(call.error(ir, format_args!("needs a `llvm.func`, but @{name} is a `{}`", target.name(ir))));
        };
        let is_stated = !signature.is_variadic || call.var_callee_type(ir).is_some();
        ensure!(is_stated, call, ir, "calls a variadic function, so it needs `vararg({})`", ty.display(ir));
        ensure!(!lacks_location(call, ir, target), call, ir, "needs a location, since both functions have subprograms");
        call_fits(*call, ir, &call.arguments(ir), signature)
    };
    check().map_err(|error| error.note(target.location(ir), "the callee is declared here"))
}

/// If LLVM inlines a function with debug information into another, it must be able to say where.
fn lacks_location(call: Call, ir: &Ir, callee: Op) -> bool {
    let is_described = |op: Op| {
        op.cast::<Func>(ir).is_some_and(|func| !func.is_declaration(ir))
            && attached::<DiSubprogram>(ir, op.location(ir)).is_some()
    };
    call.location(ir) == Location::UNKNOWN && is_described(callee) && call.parent(ir).is_some_and(is_described)
}

pub fn call_intrinsic(op: CallIntrinsic, ir: &Ir) -> Result<()> {
    let name = op.intrin(ir).as_str(ir);
    ensure!(name.starts_with("llvm."), op, ir, "needs a name that starts with `llvm.`, not \"{name}\"");
    bundles(*op, ir)
}

pub fn inline_asm(op: InlineAsm, ir: &Ir) -> Result<()> {
    ensure!(op.tail_call_kind(ir) != TailCallKind::MustTail, op, ir, "cannot be a `musttail` call");
    Ok(())
}

pub fn invoke(op: Invoke, ir: &Ir) -> Result<()> {
    call(*op, ir)?;
    let lands = op.unwind_dest(ir).ops(ir).next().is_some_and(|first| first.is::<Landingpad>(ir));
    ensure!(lands, op, ir, "must unwind to a block that starts with a `llvm.landingpad`");
    weights(*op, ir)
}

pub fn landingpad(op: Landingpad, ir: &Ir) -> Result<()> {
    let func = std::iter::successors(op.parent(ir), |op| op.parent(ir)).find_map(|op| op.cast::<Func>(ir));
    ensure!(func.is_none_or(|func| func.personality(ir).is_some()), op, ir, "needs a function with a `personality`");
    ensure!(op.cleanup(ir) || op.operand_count(ir) > 0, op, ir, "needs `cleanup` or at least one clause");
    for (index, clause) in op.clauses(ir).into_iter().enumerate() {
        let origin = clause.defined_by::<Bitcast>(ir).map_or(clause, |cast| cast.operand(ir, 0));
        let is_constant = origin.defined_by::<AddressOf>(ir).is_some() || clause.defined_by::<Zero>(ir).is_some();
        ensure!(
            is_constant || clause.ty(ir).is::<Array>(ir),
            op,
            ir,
            "needs a `llvm.mlir.addressof` or a `llvm.mlir.zero` as clause #{index}"
        );
    }
    Ok(())
}
