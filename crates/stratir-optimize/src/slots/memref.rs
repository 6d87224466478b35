//! `memref.alloca` as a slot.

use std::ops::Range;

use stratir::prelude::*;
use stratir_dialects::memref::{Alloca, Load, Store};
use stratir_dialects::ub::Poison;
use stratir_ir::{MemRefType, Use};

use super::{Access, AccessKind, Aggregate, Allocation, MOST_ELEMENTS, PartAccess, Slot, attach};

pub(super) fn register(context: &Context) {
    attach!(context, Allocation: Alloca);
    attach!(context, Aggregate: Alloca);
    attach!(context, Access: Load, Store);
    attach!(context, PartAccess: Load, Store);
}

impl Allocation for Alloca {
    fn content(&self, ir: &Ir) -> Option<Type> {
        let ty = self.memref(ir).ty(ir);
        ty.element(ir).filter(|_| ty.element_count(ir) == Some(1))
    }

    fn initial(&self, b: &mut Builder, slot: Slot) -> Value {
        Poison::build(b, slot.ty)
    }
}

impl Aggregate for Alloca {
    fn parts(&self, ir: &Ir) -> Option<(Type, usize)> {
        let ty = self.memref(ir).ty(ir);
        // Another layout may put two elements in one place.
        let is_plain = ty.as_memref(ir)?.has_identity_layout(ir);
        Some((ty, ty.element_count(ir).filter(|count| is_plain && (2..=MOST_ELEMENTS).contains(count))?))
    }

    fn allocate_part(&self, b: &mut Builder, slot: Slot, _: usize) -> Value {
        let element = slot.ty.element(b).expect("a memref has elements");
        let ty = MemRefType { memory_space: slot.ty.memory_space(b), ..MemRefType::new(&[], element) }.intern(b);
        Alloca::build(b, ty, &[], &[])
    }
}

impl Access for Load {
    fn kind(&self, _: &Ir, _: Slot) -> Option<AccessKind> {
        Some(AccessKind::Read)
    }

    fn promote(&self, _: &mut Builder, _: Slot, content: &mut Option<Value>) -> Values {
        content.iter().copied().collect()
    }
}

impl Access for Store {
    fn kind(&self, ir: &Ir, slot: Slot) -> Option<AccessKind> {
        (self.memref(ir) == slot.pointer).then_some(AccessKind::Write)
    }

    fn promote(&self, b: &mut Builder, _: Slot, content: &mut Option<Value>) -> Values {
        *content = Some(self.value(b));
        Values::new()
    }
}

/// The row-major position of the element at `indices`, if they are constant and in bounds.
fn position(ir: &Ir, slot: Slot, indices: &[Value]) -> Option<usize> {
    let position = slot.ty.shape(ir)?.iter().zip(indices).try_fold(0, |outer, (&size, index)| {
        Some(outer * size + index.constant_i64(ir).filter(|index| (0..size).contains(index))?)
    });
    position?.try_into().ok()
}

fn element(ir: &Ir, slot: Slot, indices: &[Value], parts: &[Option<Value>]) -> Value {
    position(ir, slot, indices).and_then(|index| parts[index]).expect("`reach` asked for this part")
}

impl PartAccess for Load {
    fn reach(&self, ir: &Ir, slot: Slot, _: &mut Vec<Use>) -> Option<Range<usize>> {
        position(ir, slot, &self.indices(ir)).map(|index| index..index + 1)
    }

    fn rewire(&self, b: &mut Builder, slot: Slot, parts: &[Option<Value>]) -> Values {
        let part = element(b, slot, &self.indices(b), parts);
        let (load, attributes) = (Load::create(b, part, &[]), self.attributes(b).clone());
        load.set_attributes(b, attributes);
        load.results(b)
    }
}

impl PartAccess for Store {
    fn reach(&self, ir: &Ir, slot: Slot, _: &mut Vec<Use>) -> Option<Range<usize>> {
        position(ir, slot, &self.indices(ir)).filter(|_| self.memref(ir) == slot.pointer).map(|index| index..index + 1)
    }

    fn rewire(&self, b: &mut Builder, slot: Slot, parts: &[Option<Value>]) -> Values {
        let (value, part) = (self.value(b), element(b, slot, &self.indices(b), parts));
        let (store, attributes) = (Store::create(b, value, part, &[]), self.attributes(b).clone());
        store.set_attributes(b, attributes);
        Values::new()
    }
}
