//! The checks of functions and globals, and of the ops that name them.

use stratir::prelude::*;
use stratir_ir::Constraint;

use crate::dialect::constraints::FirstClass;
use crate::dialect::{AddressOf, Array, Func, Global, Linkage, Pointer, Return, ZeroValue, parameters};

pub fn func(func: Func, ir: &Ir) -> Result<()> {
    let linkage = func.linkage(ir);
    ensure!(linkage != Linkage::Common, func, ir, "cannot have `common` linkage, which is for globals");
    let is_external = matches!(linkage, Linkage::External | Linkage::ExternWeak);
    ensure!(is_external || !func.is_declaration(ir), func, ir, "has no body, so it cannot be `{}`", linkage.keyword());
    ensure!(
        !(func.no_inline(ir) && func.always_inline(ir)),
        func,
        ir,
        "cannot be both `no_inline` and `always_inline`"
    );
    ensure!(!func.optimize_none(ir) || func.no_inline(ir), func, ir, "must be `no_inline` to be `optimize_none`");
    let signature = func.ty(ir);
    if let Some(ty) = signature.parameters.iter().find(|&&ty| !FirstClass::accepts(ir, ty)) {
        return Err(func.error(ir, format_args!("cannot take `{}`, as LLVM cannot", ty.display(ir))));
    }
    for (list, types, is_result) in
        [(func.arg_attrs(ir), &signature.parameters[..], false), (func.res_attrs(ir), &[signature.result][..], true)]
    {
        for (attributes, &ty) in list.iter().flatten().zip(types) {
            for &(name, value) in attributes.entries() {
                let checked = parameters::find(name.as_str(ir)).map(|known| known.check(ir, value, ty, is_result));
                checked.transpose().map_err(|fault| func.error(ir, fault))?;
            }
        }
    }
    Ok(())
}

fn is_zero(context: &Context, value: Attribute) -> bool {
    match value.kind(context) {
        AttributeKind::Integer(number, _) => number.is_zero(),
        AttributeKind::Float(number, _) => number.bits() == 0,
        AttributeKind::Dense(dense) => dense.bytes().iter().all(|&byte| byte == 0),
        AttributeKind::Array(items) => stratir_ir::deeper(|| items.iter().all(|&item| is_zero(context, item))),
        _ => ZeroValue::accepts(context, value),
    }
}

pub fn global(global: Global, ir: &Ir) -> Result<()> {
    let (ty, value) = (global.global_type(ir), global.value(ir));
    ensure!(FirstClass::accepts(ir, ty), global, ir, "cannot be of type `{}`", ty.display(ir));
    ensure!(global.addr_space(ir) >= 0, global, ir, "cannot have a negative address space");
    if let Some(length) = value.and_then(|value| value.as_name(ir)).map(|text| text.as_bytes(ir).len() as u64) {
        ensure!(
            ty == Array::of(ir, length, Type::I8),
            global,
            ir,
            "must be a `!llvm.array<{length} x i8>`, as its string is"
        );
    }
    match global.linkage(ir) {
        Linkage::Common => {
            ensure!(value.is_none_or(|value| is_zero(ir, value)), global, ir, "must be zero to be `common`")
        }
        Linkage::Appending => ensure!(ty.is::<Array>(ir), global, ir, "must be an array to be `appending`"),
        _ => {}
    }
    let alignment = global.alignment(ir).unwrap_or(1);
    ensure!(
        alignment > 0 && alignment.count_ones() == 1,
        global,
        ir,
        "needs a power of two as its alignment, not {alignment}"
    );
    Ok(())
}

pub fn initializer(global: Global, ir: &Ir) -> Result<()> {
    let Some(block) = global.initializer(ir).entry(ir) else { return Ok(()) };
    let ty = global.global_type(ir);
    let returned = block.last_op(ir).and_then(|last| last.cast::<Return>(ir)?.arg(ir)).map(|value| value.ty(ir));
    ensure!(returned == Some(ty), global, ir, "needs its region to end in a `llvm.return` of `{}`", ty.display(ir));
    ensure!(block.argument_count(ir) == 0, global, ir, "takes no block arguments");
    if let Some(op) = block.ops(ir).find(|op| !op.is_effect_free(ir)) {
        return Err(op.error(ir, "has effects, so it cannot be in the initializer of a global"));
    }
    ensure!(global.value(ir).is_none(), global, ir, "cannot have both a value and a region");
    Ok(())
}

pub fn address_of(op: AddressOf, ir: &Ir, symbols: &mut SymbolTables) -> Result<()> {
    let (target, name) = (symbols.require(ir, *op, op.global_name(ir))?, op.global_name(ir).as_str(ir));
    let Some(global) = target.cast::<Global>(ir) else {
        ensure!(
            target.is::<Func>(ir),
            op,
            ir,
            "needs a `llvm.mlir.global` or `llvm.func`, but @{name} is a `{}`",
            target.name(ir)
        );
        return Ok(());
    };
    let wanted = Pointer::in_space(ir, global.addr_space(ir) as u32);
    ensure!(
        op.res(ir).ty(ir) == wanted,
        op,
        ir,
        "must give `{}`, for the address space of @{name}",
        wanted.display(ir)
    );
    Ok(())
}

/// The functions, priorities and data of constructors or destructors.
fn structor_lists(op: Op, ir: &Ir) -> [&[Attribute]; 3] {
    let list = |name| op.property(ir, name).and_then(|list| list.as_array(ir));
    [list("ctors").or(list("dtors")), list("priorities"), list("data")].map(Option::unwrap_or_default)
}

pub fn structors(op: Op, ir: &Ir) -> Result<()> {
    let [functions, priorities, data] = structor_lists(op, ir);
    let are_even = functions.len() == priorities.len() && functions.len() == data.len();
    ensure!(are_even, op, ir, "needs one priority and one item of data for each function");
    let are_addresses = data.iter().all(|&item| FlatSymbol::accepts(ir, item) || ZeroValue::accepts(ir, item));
    ensure!(are_addresses, op, ir, "needs a symbol or `#llvm.zero` for each item of data");
    Ok(())
}

pub fn structor_symbols(op: Op, ir: &Ir, symbols: &mut SymbolTables) -> Result<()> {
    let [functions, _, data] = structor_lists(op, ir);
    for name in functions.iter().filter_map(|&function| FlatSymbol::decode(ir, function)) {
        let is_defined = symbols.require(ir, op, name)?.cast::<Func>(ir).is_some_and(|func| !func.is_declaration(ir));
        ensure!(is_defined, op, ir, "needs @{} to be a `llvm.func` that has a body", name.as_str(ir));
    }
    data.iter()
        .filter_map(|&item| FlatSymbol::decode(ir, item))
        .try_for_each(|name| symbols.require(ir, op, name).map(drop))
}
