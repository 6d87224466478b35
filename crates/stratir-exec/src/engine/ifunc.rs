//! Ifuncs, where no loader resolves them: each becomes a function that asks its resolver once and passes calls on.

use stratir_ir::{Build, Builder, DialectAttribute, Ir, Name, Op, Result, SymbolTable, Type, Walk};
use stratir_llvm::dialect::{self as llvm, AtomicOrdering, ICmpPredicate, Linkage};

const POINTER_ALIGNMENT: i64 = 8;

/// Replaces each ifunc but those that only a loader can serve: a variadic one, and one whose resolver takes arguments.
pub(super) fn forward_all(ir: &mut Ir) -> Result<()> {
    let ifuncs: Vec<llvm::IFunc> = ir.body().ops(ir).filter_map(|op| op.cast(ir)).collect();
    if ifuncs.is_empty() {
        return Ok(());
    }
    let mut symbols = SymbolTable::new(ir, ir.root());
    for ifunc in ifuncs {
        let resolver = symbols.get(ifunc.resolver(ir)).and_then(|op| op.cast::<llvm::Func>(ir));
        let is_fixed = ifunc.i_func_type(ir).downcast::<llvm::Function>(ir).is_some_and(|ty| !ty.is_variadic);
        if is_fixed && resolver.is_none_or(|resolver| resolver.ty(ir).parameters.is_empty()) {
            let model = resolver.and_then(|resolver| candidate(ir, &symbols, *resolver, ifunc.i_func_type(ir)));
            forward(ir, &mut symbols, ifunc, model);
            ifunc.erase(ir)?;
        }
    }
    Ok(())
}

/// A function that the resolver may choose. An ifunc does not say how its arguments are passed, but that does.
fn candidate(ir: &Ir, symbols: &SymbolTable, resolver: Op, signature: Type) -> Option<llvm::Func> {
    let named = |op: Op| {
        let function = symbols.get(op.cast::<llvm::AddressOf>(ir)?.global_name(ir))?.cast::<llvm::Func>(ir)?;
        (function.function_type(ir) == signature).then_some(function)
    };
    resolver.walk(ir, |op| if named(op).is_some() { Walk::Stop } else { Walk::Enter }).and_then(named)
}

fn forward(ir: &mut Ir, symbols: &mut SymbolTable, ifunc: llvm::IFunc, model: Option<llvm::Func>) {
    let (name, signature, pointer) = (ifunc.sym_name(ir), ifunc.i_func_type(ir), llvm::Pointer::ty(ir));
    let (resolver, linkage, null) = (ifunc.resolver(ir), ifunc.linkage(ir), llvm::ZeroValue {}.intern(ir));
    let cache_name = symbols.unique_name(ir, Name::new(ir, &format!("{}.chosen", name.as_str(ir))));
    let b = &mut Builder::before(ir, *ifunc);
    let cache = llvm::Global::create(b, pointer, cache_name, Linkage::Internal);
    cache.set_value(b, Some(null));
    let function = llvm::Func::create(b, name, signature);
    function.set_linkage(b, linkage);
    symbols.insert(b, *cache);
    symbols.insert(b, *function);

    let (body, parameters) = (function.body(b), function.ty(b).parameters.clone());
    let [entry, first_call, onward] = [&parameters[..], &[], &[pointer]].map(|types| body.add_block(b, types));
    let cache = b.in_block(entry, |b| {
        let (cache, null) = (llvm::AddressOf::build(b, pointer, cache_name), llvm::Zero::build(b, pointer));
        let load = llvm::Load::create(b, pointer, cache);
        load.set_ordering(b, AtomicOrdering::Acquire);
        load.set_alignment(b, Some(POINTER_ALIGNMENT));
        let chosen = load.res(b);
        let is_known = llvm::ICmp::build(b, ICmpPredicate::Ne, chosen, null);
        llvm::CondBr::create(b, is_known, &[chosen], &[], onward, first_call);
        cache
    });
    b.in_block(first_call, |b| {
        let (resolver, its_type) = (llvm::AddressOf::build(b, pointer, resolver), llvm::Function::of(b, pointer, &[]));
        let chosen = llvm::Call::indirect(b, its_type, resolver, &[]).result(b).expect("the call gives a pointer");
        let store = llvm::Store::create(b, chosen, cache);
        store.set_ordering(b, AtomicOrdering::Release);
        store.set_alignment(b, Some(POINTER_ALIGNMENT));
        llvm::Br::create(b, &[chosen], onward);
    });
    let call = b.in_block(onward, |b| {
        let (chosen, arguments) = (onward.argument(b, 0), entry.arguments(b));
        let call = llvm::Call::indirect(b, signature, chosen, &arguments);
        let result = call.result(b);
        llvm::Return::create(b, result);
        call
    });
    for name in ["arg_attrs", "res_attrs", "CConv"] {
        if let Some(value) = model.and_then(|model| model.property(ir, name)) {
            function.set_attribute(ir, name, value);
            call.set_attribute(ir, name, value);
        }
    }
}
