//! The one way in which Rust calls compiled code, whatever the back end and the signature.
//!
//! Each exported function gets a wrapper that takes an array of [`Slot`]s. It loads an argument from each slot, makes
//! the call, and stores the results over the first slots.

use stratir_ir::{Build, Builder, Context, FunctionType, Ir, Name, Type, Types, Values};
use stratir_llvm::dialect as llvm;

use super::signature::Header;
use super::value::{Machine, Slot};

pub(super) type Wrapper = unsafe extern "C" fn(*mut Slot);

/// The results, with a lone LLVM struct taken apart, since that is what several results lower to.
pub(super) fn flatten(context: &Context, results: &[Type]) -> Types {
    match results {
        [only] if let Some(packed) = only.downcast::<llvm::Struct>(context) => packed.fields().into(),
        _ => results.into(),
    }
}

/// Adds the wrapper `name` for `function`, unless a slot cannot hold one of its arguments or results.
pub(super) fn build(ir: &mut Ir, function: llvm::Func, name: Name) -> Option<llvm::Func> {
    let Header { ty: FunctionType { inputs, results: packed }, .. } = Header::of(*function, ir)?;
    let results = flatten(ir, &packed);
    if inputs.iter().chain(&results).any(|&ty| Machine::of(ir, ty).is_none()) {
        return None;
    }
    let (body, location) = (ir.body(), function.location(ir));
    let b = &mut Builder::at_end(ir, body);
    b.set_location(location);
    let (name, signature) = (name.as_str(b).to_owned(), llvm::Function::of(b, None, &[llvm::Pointer::ty(b)]));
    let (wrapper, entry) = llvm::Func::define(b, &name, signature);
    b.in_block(entry, |b| {
        let slots = entry.argument(b, 0);
        let slot = |b: &mut Builder, index: usize| llvm::Gep::offset(b, Type::I64, slots, index as i32);
        let load = |(index, &ty)| {
            let slot = slot(b, index);
            llvm::Load::build(b, ty, slot)
        };
        let arguments: Values = inputs.iter().enumerate().map(load).collect();
        let call = llvm::Call::to(b, function, &arguments);
        // Inlining would have the optimiser compile the function twice.
        call.set_no_inline(b, true);
        for index in 0..results.len() {
            let result = call.result(b).expect("the function has results");
            let result = if results == packed { result } else { llvm::ExtractValue::at(b, result, &[index as i64]) };
            let slot = slot(b, index);
            llvm::Store::create(b, result, slot);
        }
        llvm::Return::create(b, None);
    });
    Some(wrapper)
}
