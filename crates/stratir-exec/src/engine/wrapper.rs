//! The one way in which Rust calls compiled code, whatever the back end and the signature.
//!
//! Each exported function gets a wrapper that takes an array of [`Slot`]s. It loads an argument from each slot, makes
//! the call, and stores the results over the first slots. A struct or an array takes a slot for each scalar in it.

use stratir_ir::{Build, Builder, Context, FunctionType, Ir, Name, Type, Types, Value, Values};
use stratir_llvm::dialect as llvm;

use super::signature::Header;
use super::value::{Machine, Slot};

pub(super) type Wrapper = unsafe extern "C" fn(*mut Slot);

/// More than the descriptors of any real function's results need.
const MAX_SLOTS: usize = 1 << 16;

/// The results, with a lone LLVM struct taken apart, since that is what several results lower to.
pub(super) fn flatten(context: &Context, results: &[Type]) -> Types {
    match results {
        [only] if let Some(packed) = only.downcast::<llvm::Struct>(context) => packed.fields().into(),
        _ => results.into(),
    }
}

/// The members of a literal struct or of an array, as the lowerings make them for memrefs and complex numbers.
fn members(context: &Context, ty: Type) -> Option<Types> {
    match ty.downcast::<llvm::Array>(context) {
        Some(array) => (array.length <= 64).then(|| Types::from_elem(array.element, array.length as usize)),
        None => Some(ty.downcast::<llvm::Struct>(context).filter(|it| it.name().is_none())?.fields().into()),
    }
}

/// The scalars that `types` consist of, if a slot can hold each.
pub(super) fn leaves(context: &Context, types: &[Type]) -> Option<Types> {
    let (mut pending, mut leaves): (Types, _) = (types.iter().rev().copied().collect(), Types::new());
    for _ in 0..MAX_SLOTS {
        let Some(ty) = pending.pop() else { return Some(leaves) };
        match members(context, ty) {
            Some(members) => pending.extend(members.into_iter().rev()),
            None if Machine::of(context, ty).is_some() || [Type::F16, Type::BF16].contains(&ty) => leaves.push(ty),
            None => return None,
        }
    }
    None
}

/// How many slots values of these lowered types take.
pub(crate) fn slot_count(context: &Context, types: &[Type]) -> Option<usize> {
    leaves(context, types).map(|leaves| leaves.len())
}

/// The slots of a wrapper, which are used in order.
struct Slots {
    base: Value,
    used: i32,
}

impl Slots {
    fn next(&mut self, b: &mut Builder) -> Value {
        self.used += 1;
        llvm::Gep::offset(b, Type::I64, self.base, self.used - 1)
    }

    fn load(&mut self, b: &mut Builder, ty: Type) -> Value {
        let Some(members) = members(b, ty) else {
            let slot = self.next(b);
            return llvm::Load::build(b, ty, slot);
        };
        let empty = llvm::Poison::build(b, ty);
        members.into_iter().zip(0..).fold(empty, |whole, (ty, index)| {
            let member = stratir_ir::deeper(|| self.load(b, ty));
            llvm::InsertValue::at(b, whole, member, &[index])
        })
    }

    fn store(&mut self, b: &mut Builder, value: Value) {
        match members(b, value.ty(b)) {
            Some(members) => self.store_members(b, value, members.len()),
            None => {
                let slot = self.next(b);
                llvm::Store::create(b, value, slot);
            }
        }
    }

    fn store_members(&mut self, b: &mut Builder, whole: Value, count: usize) {
        for index in 0..count {
            let member = llvm::ExtractValue::at(b, whole, &[index as i64]);
            stratir_ir::deeper(|| self.store(b, member));
        }
    }
}

/// Adds the wrapper `name` for `function`, unless a slot cannot hold one of its arguments or results.
pub(super) fn build(ir: &mut Ir, function: llvm::Func, name: Name) -> Option<llvm::Func> {
    let Header { ty: FunctionType { inputs, results: packed }, .. } = Header::of(*function, ir)?;
    let results = flatten(ir, &packed);
    leaves(ir, &inputs).and(leaves(ir, &results))?;
    let (body, location) = (ir.body(), function.location(ir));
    let b = &mut Builder::at_end(ir, body);
    b.set_location(location);
    let (name, signature) = (name.as_str(b).to_owned(), llvm::Function::of(b, None, &[llvm::Pointer::ty(b)]));
    let (wrapper, entry) = llvm::Func::define(b, &name, signature);
    b.in_block(entry, |b| {
        let mut slots = Slots { base: entry.argument(b, 0), used: 0 };
        let arguments: Values = inputs.iter().map(|&ty| slots.load(b, ty)).collect();
        let call = llvm::Call::to(b, function, &arguments);
        // Inlining would have the optimiser compile the function twice.
        call.set_no_inline(b, true);
        slots.used = 0;
        match call.result(b) {
            Some(result) if results == packed => slots.store(b, result),
            Some(result) => slots.store_members(b, result, results.len()),
            None => {}
        }
        llvm::Return::create(b, None);
    });
    Some(wrapper)
}
