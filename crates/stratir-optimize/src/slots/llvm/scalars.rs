//! Loads and stores.

use std::ops::Range;

use stratir::prelude::*;
use stratir_ir::Use;
use stratir_llvm::dialect::{Load, Store};

use super::bits::Overlay;
use super::parts::Parts;
use crate::slots::{Access, AccessKind, PartAccess, Slot};

fn overlay(ir: &Ir, slot: Slot, value: Value) -> Option<Overlay> {
    Overlay::new(ir, slot.layout, slot.ty, value.ty(ir))
}

impl Access for Load {
    fn kind(&self, ir: &Ir, slot: Slot) -> Option<AccessKind> {
        overlay(ir, slot, self.res(ir)).filter(|_| !self.volatile(ir)).map(|_| AccessKind::Read)
    }

    fn promote(&self, b: &mut Builder, slot: Slot, content: &mut Option<Value>) -> Values {
        let read = overlay(b, slot, self.res(b)).zip(*content);
        read.map(|(overlay, whole)| overlay.extract(b, whole)).into_iter().collect()
    }
}

impl Access for Store {
    fn kind(&self, ir: &Ir, slot: Slot) -> Option<AccessKind> {
        let overlay =
            overlay(ir, slot, self.value(ir)).filter(|_| !self.volatile(ir) && self.addr(ir) == slot.pointer)?;
        Some(if overlay.is_whole() { AccessKind::Write } else { AccessKind::Update })
    }

    fn promote(&self, b: &mut Builder, slot: Slot, content: &mut Option<Value>) -> Values {
        let value = self.value(b);
        *content = overlay(b, slot, value).map(|overlay| overlay.insert(b, *content, value));
        Values::new()
    }
}

/// The first part, if a value like this one fits in it.
fn first_part(ir: &Ir, slot: Slot, value: Value) -> Option<Range<usize>> {
    let room = Parts::of(ir, slot)?.get(ir, 0)?.size;
    (slot.layout.of(ir, value.ty(ir))?.store_size <= room).then_some(0..1)
}

fn on_first_part(b: &mut Builder, op: Op, slot: Slot, parts: &[Option<Value>]) -> Values {
    let mut mapping = Mapping::new();
    mapping.map(&[slot.pointer], parts[0].as_slice());
    b.copy(op, &mut mapping).results(b)
}

impl PartAccess for Load {
    fn reach(&self, ir: &Ir, slot: Slot, _: &mut Vec<Use>) -> Option<Range<usize>> {
        first_part(ir, slot, self.res(ir)).filter(|_| !self.volatile(ir))
    }

    fn rewire(&self, b: &mut Builder, slot: Slot, parts: &[Option<Value>]) -> Values {
        on_first_part(b, **self, slot, parts)
    }
}

impl PartAccess for Store {
    fn reach(&self, ir: &Ir, slot: Slot, _: &mut Vec<Use>) -> Option<Range<usize>> {
        first_part(ir, slot, self.value(ir)).filter(|_| !self.volatile(ir) && self.addr(ir) == slot.pointer)
    }

    fn rewire(&self, b: &mut Builder, slot: Slot, parts: &[Option<Value>]) -> Values {
        on_first_part(b, **self, slot, parts)
    }
}
