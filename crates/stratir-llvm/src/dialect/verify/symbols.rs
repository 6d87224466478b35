//! The checks of functions, globals, aliases and comdats, and of the ops that name them.

use stratir::prelude::*;
use stratir_ir::{Annotated, Annotation, Constraint};

use crate::dialect::constraints::FirstClass;
use crate::dialect::{
    AddressOf, Alias, Array, Comdat, ComdatSelector, DsoLocalEquivalent, Func, Function, Global, IFunc, Label, Linkage,
    Metadata, Pointer, Return, TargetExtension, Token, ZeroValue, is_compatible, parameters,
};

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
    super::function_body(func, ir)
}

/// Checks an attribute whose name starts with `llvm.`, on an op of any dialect.
pub fn annotation(op: Op, ir: &Ir, Annotation { name, value, on, .. }: Annotation) -> Result<()> {
    let (ty, is_result) = match on {
        Annotated::Argument(ty) => (ty, false),
        Annotated::Result(ty) => (ty, true),
        _ if name == "llvm.data_layout" => {
            let text = value.as_str(ir).ok_or_else(|| op.error(ir, format_args!("needs a string for `{name}`")))?;
            let rules = crate::dlti::rules::parse(text);
            return rules.map(drop).map_err(|fault| op.error(ir, format_args!("is wrong: {fault}")));
        }
        _ => return Ok(()),
    };
    // What another type becomes is known only once it is lowered.
    let ty = is_compatible(ir, ty).then_some(ty);
    let checked = parameters::find(name).map(|known| known.check(ir, value, ty, is_result));
    checked.unwrap_or(Ok(())).map_err(|fault| op.error(ir, fault))
}

/// Whether something of this type can be at an address.
fn has_address(context: &Context, ty: Type) -> bool {
    FirstClass::accepts(context, ty)
        && !ty.is::<Token>(context)
        && !ty.is::<Label>(context)
        && !ty.is::<Metadata>(context)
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
    let target = ty.downcast::<TargetExtension>(ir);
    let suits = has_address(ir, ty) && target.is_none_or(|target| target.suits_globals(ir));
    ensure!(suits, global, ir, "cannot be of type `{}`", ty.display(ir));
    ensure!(
        target.is_none() || value.is_none(),
        global,
        ir,
        "is of a target's type, so it can only start as a `llvm.mlir.zero`"
    );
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
    constant_block(*global, ir, block)?;
    ensure!(global.value(ir).is_none(), global, ir, "cannot have both a value and a region");
    Ok(())
}

fn constant_block(owner: Op, ir: &Ir, block: Block) -> Result<()> {
    ensure!(block.argument_count(ir) == 0, owner, ir, "takes no block arguments");
    match block.ops(ir).find(|op| !op.is_effect_free(ir)) {
        Some(op) => Err(op.error(ir, format_args!("has effects, so it cannot be in a `{}`", owner.name(ir)))),
        None => Ok(()),
    }
}

/// Whether a symbol of this linkage is one definition, which an alias or an ifunc always is.
fn defines(linkage: Linkage) -> bool {
    !matches!(linkage, Linkage::Appending | Linkage::Common | Linkage::ExternWeak)
}

pub fn alias(alias: Alias, ir: &Ir) -> Result<()> {
    let (ty, linkage) = (alias.alias_type(ir), alias.linkage(ir));
    ensure!(has_address(ir, ty) || ty.is::<Function>(ir), alias, ir, "cannot be of type `{}`", ty.display(ir));
    ensure!(defines(linkage), alias, ir, "cannot have `{}` linkage", linkage.keyword());
    Ok(())
}

pub fn aliasee(alias: Alias, ir: &Ir) -> Result<()> {
    let is_pointer = alias.aliasee(ir).is_some_and(|address| address.ty(ir).is::<Pointer>(ir));
    ensure!(is_pointer, alias, ir, "needs its region to end in a `llvm.return` of a pointer");
    alias.initializer(ir).entry(ir).map_or(Ok(()), |block| constant_block(*alias, ir, block))
}

pub fn ifunc(ifunc: IFunc, ir: &Ir) -> Result<()> {
    let linkage = ifunc.linkage(ir);
    let suits = defines(linkage) && linkage != Linkage::AvailableExternally;
    ensure!(suits, ifunc, ir, "cannot have `{}` linkage", linkage.keyword());
    ensure!(ifunc.address_space(ir) >= 0, ifunc, ir, "cannot have a negative address space");
    Ok(())
}

/// What a chain of aliases ends in. If it is a circle or no symbol is at its end, that is an alias.
fn behind_aliases(mut symbol: Op, ir: &Ir, symbols: &mut SymbolTables) -> Op {
    let mut seen = foldhash::HashSet::default();
    while let Some(alias) = symbol.cast::<Alias>(ir).filter(|_| seen.insert(symbol)) {
        let address = alias.initializer(ir).ops(ir).find_map(|op| op.cast::<AddressOf>(ir));
        symbol = address.and_then(|address| symbols.find(ir, symbol, address.global_name(ir))).unwrap_or(symbol);
    }
    symbol
}

pub fn resolver(ifunc: IFunc, ir: &Ir, symbols: &mut SymbolTables) -> Result<()> {
    let (named, name) = (symbols.require(ir, *ifunc, ifunc.resolver(ir))?, ifunc.resolver(ir).as_str(ir));
    let resolver = behind_aliases(named, ir, symbols).cast::<Func>(ir);
    let resolver = resolver.filter(|func| !func.is_declaration(ir) && func.linkage(ir) != Linkage::AvailableExternally);
    let Some(resolver) = resolver else {
        return Err(
            ifunc.error(ir, format_args!("needs its resolver @{name} to be a `llvm.func` that is defined here"))
        );
    };
    ensure!(resolver.ty(ir).result.is::<Pointer>(ir), ifunc, ir, "needs its resolver @{name} to give a pointer");
    let wanted = Pointer::in_space(ir, ifunc.address_space(ir) as u32);
    ensure!(ifunc.resolver_type(ir) == wanted, ifunc, ir, "needs `{}` as the type of its resolver", wanted.display(ir));
    Ok(())
}

pub fn comdat(comdat: Comdat, ir: &Ir) -> Result<()> {
    match comdat.body(ir).ops(ir).find(|op| !op.is::<ComdatSelector>(ir)) {
        Some(op) => Err(op.error(ir, "cannot be in a `llvm.comdat`, which holds only `llvm.comdat_selector`")),
        None => Ok(()),
    }
}

pub fn comdat_member(op: Op, ir: &Ir, symbols: &mut SymbolTables) -> Result<()> {
    let Some(group) = op.property(ir, "comdat") else { return Ok(()) };
    let selector = group.as_symbol(ir).and_then(|reference| symbols.resolve(ir, op, reference));
    let is_selector = selector.is_some_and(|selector| selector.is::<ComdatSelector>(ir));
    ensure!(is_selector, op, ir, "needs its comdat {} to be a `llvm.comdat_selector`", group.display(ir));
    Ok(())
}

pub fn in_module(op: Op, ir: &Ir) -> Result<()> {
    let is_module = |parent: Op| parent.has::<SymbolScope>(ir) && parent.has::<IsolatedFromAbove>(ir);
    ensure!(op.parent(ir).is_none_or(is_module), op, ir, "must be directly in a module");
    Ok(())
}

pub fn address_of(op: AddressOf, ir: &Ir, symbols: &mut SymbolTables) -> Result<()> {
    let (target, name) = (symbols.require(ir, *op, op.global_name(ir))?, op.global_name(ir).as_str(ir));
    let wanted = if let Some(global) = target.cast::<Global>(ir) {
        Some(Pointer::in_space(ir, global.addr_space(ir) as u32))
    } else if let Some(alias) = target.cast::<Alias>(ir) {
        alias.aliasee(ir).map(|address| address.ty(ir))
    } else {
        let is_function = target.is::<Func>(ir) || target.is::<IFunc>(ir);
        ensure!(
            is_function,
            op,
            ir,
            "needs a global, function, alias or ifunc of LLVM, but @{name} is a `{}`",
            target.name(ir)
        );
        None
    };
    match wanted.filter(|&wanted| wanted != op.res(ir).ty(ir)) {
        Some(wanted) => {
            Err(op.error(ir, format_args!("must give `{}`, for the address space of @{name}", wanted.display(ir))))
        }
        None => Ok(()),
    }
}

pub fn dso_local_equivalent(op: DsoLocalEquivalent, ir: &Ir, symbols: &mut SymbolTables) -> Result<()> {
    let (named, name) = (symbols.require(ir, *op, op.function_name(ir))?, op.function_name(ir).as_str(ir));
    let Some(func) = behind_aliases(named, ir, symbols).cast::<Func>(ir) else {
        return Err(op.error(ir, format_args!("needs @{name} to be a `llvm.func` or an alias of one")));
    };
    ensure!(
        func.linkage(ir) != Linkage::ExternWeak,
        op,
        ir,
        "cannot stand for @{name}, which is `extern_weak` and so may be missing"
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
