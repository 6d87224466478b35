//! The `_mlir_ciface_` wrappers, through which C passes a pointer to a descriptor for each memref, and gets a
//! result that is a struct through a pointer before all other arguments.

use stratir::prelude::*;

use super::convention::{Convention, Signature};
use crate::dialect as llvm;
use crate::lower::{Descriptor, UnrankedDescriptor, index_type};

/// Declares the C form of the lowered `func`, and connects the two: the C form calls a function that is defined
/// here, and a function that is only declared calls its C form.
pub(super) fn wrap(
    rewriter: &mut Rewriter,
    func: llvm::Func,
    original: &FunctionType,
    lowered: &Signature,
    convention: Convention,
    mut state: OpState,
) -> Option<()> {
    let pointer = llvm::Pointer::ty(rewriter);
    let in_memory = lowered.result.filter(|result| result.is::<llvm::Struct>(rewriter));
    let wholes = rewriter.convert_types(&original.inputs)?;
    let by_value =
        original.inputs.iter().zip(&wholes).map(|(ty, &whole)| if ty.is_memref(rewriter) { pointer } else { whole });
    let inputs: Types = in_memory.map(|_| pointer).into_iter().chain(by_value).collect();

    let name = format!("_mlir_ciface_{}", func.sym_name(rewriter).as_str(rewriter));
    let ty = llvm::Function::of(rewriter, lowered.result.filter(|_| in_memory.is_none()), &inputs);
    state.set_property(llvm::Func::SYM_NAME, Attribute::string(rewriter, &name));
    state.set_property(llvm::Func::FUNCTION_TYPE, Attribute::of_type(rewriter, ty));
    if in_memory.is_some() {
        let shifted = state.property(llvm::Func::ARG_ATTRS).and_then(|list| list.as_array(rewriter)).map(|list| {
            Attribute::array(rewriter, [Dictionary::default().intern(rewriter)].into_iter().chain(list.iter().copied()))
        });
        state.set_property(llvm::Func::ARG_ATTRS, shifted);
        state.set_property(llvm::Func::RES_ATTRS, None);
    }
    let wrapper: llvm::Func = rewriter.insert(&state).cast(rewriter)?;

    if func.is_declaration(rewriter) {
        func.set_linkage(rewriter, llvm::Linkage::Private);
        let entry = func.body(rewriter).add_block(rewriter, &func.ty(rewriter).parameters.clone());
        let mut parts = entry.arguments(rewriter).into_iter();
        let groups = lowered.inputs.iter().map(|group| parts.by_ref().take(group.len()).collect());
        let arguments: Vec<_> =
            original.inputs.iter().zip(wholes).zip(groups).map(|((&ty, whole), parts)| (ty, whole, parts)).collect();
        rewriter.in_block(entry, |rewriter| call_c_form(rewriter, wrapper, in_memory, &arguments));
    } else {
        let entry = wrapper.body(rewriter).add_block(rewriter, &inputs);
        rewriter.in_block(entry, |rewriter| {
            let (given, mut arguments) = (entry.arguments(rewriter), Values::new());
            for ((&ty, whole), &value) in original.inputs.iter().zip(wholes).zip(&given[in_memory.iter().len()..]) {
                let value = if ty.is_memref(rewriter) { llvm::Load::build(rewriter, whole, value) } else { value };
                arguments.extend(convention.argument(rewriter, ty, value));
            }
            let mut result = llvm::Call::to(rewriter, func, &arguments).result(rewriter);
            if let Some(value) = result.take_if(|_| in_memory.is_some()) {
                llvm::Store::create(rewriter, value, given[0]);
            }
            llvm::Return::create(rewriter, result);
        });
    }
    Some(())
}

fn slot(rewriter: &mut Rewriter, ty: Type) -> Value {
    let index = index_type(rewriter);
    let one = llvm::Constant::index(rewriter, index, 1);
    llvm::Alloca::of(rewriter, ty, one)
}

/// Each argument comes with its original type, its converted one, and the values that it arrived as.
fn call_c_form(
    rewriter: &mut Rewriter,
    wrapper: llvm::Func,
    in_memory: Option<Type>,
    arguments: &[(Type, Type, Values)],
) {
    let mut passed: Values = in_memory.map(|ty| slot(rewriter, ty)).into_iter().collect();
    for (original, whole, parts) in arguments {
        let descriptor = match original.kind(rewriter) {
            TypeKind::MemRef(_) => Descriptor::pack(rewriter, *whole, parts).value(),
            TypeKind::UnrankedMemRef { .. } => UnrankedDescriptor::pack(rewriter, *whole, parts[0], parts[1]).value(),
            _ => {
                passed.push(parts[0]);
                continue;
            }
        };
        let memory = slot(rewriter, *whole);
        llvm::Store::create(rewriter, descriptor, memory);
        passed.push(memory);
    }
    let direct = llvm::Call::to(rewriter, wrapper, &passed).result(rewriter);
    let result = in_memory.map(|ty| llvm::Load::build(rewriter, ty, passed[0])).or(direct);
    llvm::Return::create(rewriter, result);
}
