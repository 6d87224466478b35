//! `memset`, `memcpy` and `memmove`, and their inline forms. In each, the destination is the first operand.

use std::ops::Range;

use stratir::prelude::*;
use stratir_ir::Use;
use stratir_llvm::dialect::{Constant, Gep, Load, Memcpy, MemcpyInline, Memmove, Memset, MemsetInline, Store};

use super::bits;
use super::parts::{Part, Parts, alignment_at, is_dense};
use crate::slots::{Access, AccessKind, PartAccess, Slot};

/// The bytes that one of these ops touches, if that is a constant.
pub(super) fn length(ir: &Ir, op: Op) -> Option<u64> {
    let length = if op.is::<MemsetInline>(ir) || op.is::<MemcpyInline>(ir) {
        op.property(ir, "len")
    } else if op.is::<Memset>(ir) || op.is::<Memcpy>(ir) || op.is::<Memmove>(ir) {
        op.operand(ir, 2).constant(ir)
    } else {
        None
    };
    length?.as_integer(ir)?.to_u64()
}

/// The length, if the op is not volatile.
fn plain_length(ir: &Ir, op: Op) -> Option<u64> {
    length(ir, op).filter(|_| op.property(ir, "isVolatile") != Some(Attribute::TRUE))
}

/// The alignment that the op states for an operand.
fn stated_alignment(ir: &Ir, op: Op, operand: usize) -> Option<u64> {
    let attributes = op.property(ir, "arg_attrs")?.as_array(ir)?.get(operand)?.as_dictionary(ir)?;
    attributes.get(ir, "llvm.align")?.as_integer(ir)?.to_u64()
}

/// Builds an op like `op` for `length` bytes, `offset` bytes further on, with new leading operands.
fn piece(b: &mut Builder, op: Op, leading: [Value; 2], offset: u64, length: u64) {
    let mut operands = Values::from_slice(&leading);
    if op.operand_count(b) > 2 {
        let ty = op.operand(b, 2).ty(b);
        operands.push(Constant::integer(b, ty, length as i64));
    }
    let piece = b.copy(op, &mut Mapping::new());
    piece.set_operands(b, &operands);
    if let Some(ty) = op.property(b, "len").and_then(|old| old.ty(b)) {
        piece.set_attribute(b, "len", Attribute::integer(b, ty, length as i64));
    }
    // Of what was said of the whole and its pointers, only alignment carries over.
    piece.set_attribute(b, "tbaa", None);
    let arguments = op.property(b, "arg_attrs").and_then(|old| old.as_array(b)).map(|old| {
        let argument = |operand| {
            let alignment = stated_alignment(b, op, operand).map(|whole| alignment_at(whole, offset) as i64);
            let entry = alignment.map(|bytes| (Name::new(b, "llvm.align"), Attribute::integer(b, Type::I64, bytes)));
            Dictionary::new(b, entry).intern(b)
        };
        Attribute::array(b, (0..old.len()).map(argument))
    });
    piece.set_attribute(b, "arg_attrs", arguments);
}

/// The parts that exist, with their positions and pointers.
fn existing(ir: &Ir, slot: Slot, pointers: &[Option<Value>]) -> Vec<(usize, Part, Value)> {
    let parts = Parts::of(ir, slot).expect("`reach` measured the slot");
    let found = pointers.iter().enumerate().filter_map(|(index, &pointer)| Some((index, pointer?)));
    found.filter_map(|(index, pointer)| Some((index, parts.get(ir, index)?, pointer))).collect()
}

/// A `memset`.
pub(super) struct Fill(pub Op);

impl Access for Fill {
    fn kind(&self, ir: &Ir, slot: Slot) -> Option<AccessKind> {
        let bits = u64::from(bits::width(ir, slot.layout, slot.ty)?);
        (plain_length(ir, self.0)?.checked_mul(8)? == bits).then_some(AccessKind::Write)
    }

    fn promote(&self, b: &mut Builder, slot: Slot, content: &mut Option<Value>) -> Values {
        let byte = self.0.operand(b, 1);
        *content = bits::width(b, slot.layout, slot.ty).map(|width| bits::repeat(b, byte, slot.ty, width));
        Values::new()
    }
}

impl PartAccess for Fill {
    fn reach(&self, ir: &Ir, slot: Slot, _: &mut Vec<Use>) -> Option<Range<usize>> {
        (plain_length(ir, self.0)? <= slot.layout.of(ir, slot.ty)?.size).then_some(0..0)
    }

    fn rewire(&self, b: &mut Builder, slot: Slot, parts: &[Option<Value>]) -> Values {
        let (byte, length) = (self.0.operand(b, 1), length(b, self.0).unwrap_or(0));
        for (_, part, pointer) in existing(b, slot, parts).into_iter().filter(|(_, part, _)| part.offset < length) {
            piece(b, self.0, [pointer, byte], part.offset, part.size.min(length - part.offset));
        }
        Values::new()
    }
}

/// A `memcpy` or a `memmove`.
pub(super) struct Transfer(pub Op);

impl Transfer {
    /// The position of the operand that is not the slot.
    fn other(&self, ir: &Ir, slot: Slot) -> usize {
        usize::from(self.0.operand(ir, 0) == slot.pointer)
    }
}

impl Access for Transfer {
    fn kind(&self, ir: &Ir, slot: Slot) -> Option<AccessKind> {
        let is_whole = plain_length(ir, self.0)? == slot.layout.of(ir, slot.ty)?.size;
        match self.other(ir, slot) {
            _ if !is_whole => None,
            // What is padding to this type may be data to another member of a union, and must be passed on.
            0 => is_dense(ir, slot.layout, slot.ty).then_some(AccessKind::Read),
            _ => Some(AccessKind::Write),
        }
    }

    fn promote(&self, b: &mut Builder, slot: Slot, content: &mut Option<Value>) -> Values {
        let other = self.other(b, slot);
        let address = self.0.operand(b, other);
        let access = match *content {
            Some(value) => *Store::create(b, value, address),
            None => {
                let load = Load::create(b, slot.ty, address);
                *content = Some(load.res(b));
                *load
            }
        };
        // An access that states nothing promises the alignment of its type, which machines insist on for vectors.
        let natural = slot.layout.of(b, slot.ty).map_or(1, |layout| layout.alignment);
        let known = stated_alignment(b, self.0, other).or((natural > 8).then_some(1));
        if let Some(known) = known.filter(|&known| known < natural) {
            access.set_attribute(b, "alignment", Attribute::integer(b, Type::I64, known as i64));
        }
        Values::new()
    }
}

impl PartAccess for Transfer {
    fn reach(&self, ir: &Ir, slot: Slot, _: &mut Vec<Use>) -> Option<Range<usize>> {
        let (size, parts) = (slot.layout.of(ir, slot.ty)?.size, Parts::of(ir, slot)?);
        if plain_length(ir, self.0)? != size {
            return None;
        } else if self.other(ir, slot) == 1 {
            return Some(0..0);
        }
        // Bytes between the parts would be lost, and may be data to another member of a union.
        let sizes: Vec<_> = (0..).map_while(|index| Some(parts.get(ir, index)?.size)).collect();
        (sizes.iter().sum::<u64>() == size).then_some(0..sizes.len())
    }

    fn rewire(&self, b: &mut Builder, slot: Slot, parts: &[Option<Value>]) -> Values {
        let other = self.other(b, slot);
        let base = self.0.operand(b, other);
        for (index, part, pointer) in existing(b, slot, parts) {
            let mut pointers = [pointer; 2];
            pointers[other] = Gep::member(b, slot.ty, base, index as i32);
            piece(b, self.0, pointers, part.offset, part.size);
        }
        Values::new()
    }
}
