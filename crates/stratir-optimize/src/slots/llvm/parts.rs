//! The fields of structs and the elements of arrays, and the pointers into them.

use std::ops::Range;

use stratir::prelude::*;
use stratir_ir::{Use, deeper};
use stratir_llvm::dialect::{Alloca, Array, Gep, GepIndex, Load, Opcode, Store, Struct};
use stratir_llvm::dlti::DataLayout;

use super::blocks;
use crate::slots::{Aggregate, MOST_ELEMENTS, PartAccess, Slot};

#[derive(Clone, Copy)]
pub(super) struct Part {
    pub ty: Type,
    pub offset: u64,
    pub size: u64,
}

/// Where the parts of a struct or an array lie.
pub(super) struct Parts<'a> {
    layout: &'a DataLayout,
    ty: Type,
    /// Empty for an array.
    offsets: Vec<u64>,
}

impl<'a> Parts<'a> {
    pub fn of(context: &Context, slot: Slot<'a>) -> Option<Self> {
        Self::new(context, slot.layout, slot.ty)
    }

    fn new(context: &Context, layout: &'a DataLayout, ty: Type) -> Option<Self> {
        let offsets = if ty.is::<Array>(context) { Vec::new() } else { layout.field_offsets(context, ty)? };
        Some(Self { layout, ty, offsets })
    }

    pub fn get(&self, context: &Context, index: usize) -> Option<Part> {
        if let Some(array) = self.ty.downcast::<Array>(context) {
            let size = self.layout.of(context, array.element).filter(|_| (index as u64) < array.length)?.size;
            return Some(Part { ty: array.element, offset: size.checked_mul(index as u64)?, size });
        }
        let ty = *self.ty.downcast::<Struct>(context)?.fields().get(index)?;
        Some(Part { ty, offset: self.offsets[index], size: self.layout.of(context, ty)?.size })
    }

    /// The part that holds the byte at `offset`, which padding has none of.
    fn holding(&self, context: &Context, offset: u64) -> Option<(usize, Part)> {
        let index = match self.ty.is::<Array>(context) {
            true => offset.checked_div(self.get(context, 0)?.size)?.try_into().ok()?,
            false => self.offsets.partition_point(|&start| start <= offset).checked_sub(1)?,
        };
        self.get(context, index).filter(|part| offset - part.offset < part.size).map(|part| (index, part))
    }
}

/// Whether every bit of the memory of `ty` is in its value, so that a load and a store copy all of it.
pub(super) fn is_dense(context: &Context, layout: &DataLayout, ty: Type) -> bool {
    let Some(whole) = layout.of(context, ty) else { return false };
    if let Some(array) = ty.downcast::<Array>(context) {
        deeper(|| is_dense(context, layout, array.element))
    } else if let Some(structure) = ty.downcast::<Struct>(context) {
        let fields = structure.fields();
        let is_full =
            fields.iter().filter_map(|&field| Some(layout.of(context, field)?.size)).sum::<u64>() == whole.size;
        let mut seen = foldhash::HashSet::default();
        is_full && fields.iter().all(|&field| !seen.insert(field) || deeper(|| is_dense(context, layout, field)))
    } else {
        super::bits::width(context, layout, ty).is_none_or(|bits| u64::from(bits) == whole.size * 8)
    }
}

/// The alignment that is left `offset` bytes after an aligned place.
pub(super) fn alignment_at(alignment: u64, offset: u64) -> u64 {
    1 << (alignment | offset).trailing_zeros().min(32)
}

impl Aggregate for Alloca {
    fn parts(&self, ir: &Ir) -> Option<(Type, usize)> {
        let ty = self.elem_type(ir);
        let count = match ty.downcast::<Array>(ir) {
            Some(array) => array.length.try_into().ok().filter(|&length| length <= MOST_ELEMENTS)?,
            None => ty.downcast::<Struct>(ir)?.fields().len(),
        };
        (self.array_size(ir).constant_i64(ir) == Some(1) && !self.inalloca(ir)).then_some((ty, count))
    }

    fn allocate_part(&self, b: &mut Builder, slot: Slot, index: usize) -> Value {
        let part = Parts::of(b, slot).and_then(|parts| parts.get(b, index)).expect("`reach` found this part");
        let (pointer, count) = (slot.pointer.ty(b), self.array_size(b));
        let alloca = Alloca::create(b, pointer, count, part.ty);
        // Accesses may state the alignment that the part had within the whole.
        let natural = |ty| slot.layout.of(b, ty).map_or(1, |layout| layout.alignment);
        let whole = self.alignment(b).filter(|&stated| stated > 0).map_or(natural(slot.ty), i64::unsigned_abs);
        let inherited = alignment_at(whole, part.offset);
        if inherited > natural(part.ty) {
            alloca.set_attribute(b, "alignment", Attribute::integer(b, Type::I64, inherited as i64));
        }
        alloca.res(b)
    }
}

/// The bytes that `gep` adds to a single pointer, if its indices are constants and none is negative.
fn offset(ir: &Ir, layout: &DataLayout, gep: Gep) -> Option<u64> {
    if gep.res(ir).ty(ir) != gep.base(ir).ty(ir) {
        return None;
    }
    let mut indices = gep.indices(ir).map(|index| match index {
        GepIndex::Constant(index) => u64::try_from(index).ok(),
        GepIndex::Value(_) => None,
    });
    let mut ty = gep.elem_type(ir);
    let mut total = layout.of(ir, ty)?.size.checked_mul(indices.next().unwrap_or(Some(0))?)?;
    for index in indices {
        let (parts, index) = (Parts::new(ir, layout, ty)?, index?);
        // An index may run past the end of its array.
        let (part, steps) = if ty.is::<Array>(ir) { (0, index) } else { (index as usize, 0) };
        let part = parts.get(ir, part)?;
        (ty, total) = (part.ty, total.checked_add(part.offset)?.checked_add(part.size.checked_mul(steps)?)?);
    }
    Some(total)
}

/// The part that `gep` points into, and how far into it.
fn target(ir: &Ir, slot: Slot, gep: Gep) -> Option<(usize, Part, u64)> {
    let offset = offset(ir, slot.layout, gep)?;
    Parts::of(ir, slot)?.holding(ir, offset).map(|(index, part)| (index, part, offset - part.offset))
}

/// The bytes that a use of a pointer touches, if it does nothing else with it.
fn extent(ir: &Ir, layout: &DataLayout, Use { op, index }: Use) -> Option<u64> {
    let value = match Opcode::of(ir, op)? {
        Opcode::Load => op.cast::<Load>(ir)?.res(ir),
        Opcode::Store => op.cast::<Store>(ir).filter(|_| index == 1)?.value(ir),
        // As in MLIR, a copy out of a part keeps the slot whole.
        _ => return blocks::length(ir, op).filter(|_| index == 0),
    };
    Some(layout.of(ir, value.ty(ir))?.store_size)
}

impl PartAccess for Gep {
    fn reach(&self, ir: &Ir, slot: Slot, unknown: &mut Vec<Use>) -> Option<Range<usize>> {
        let (index, part, within) = target(ir, slot, *self)?;
        let mut pointers = vec![(self.res(ir), part.size - within)];
        while let Some((pointer, room)) = pointers.pop() {
            for usage in pointer.uses(ir) {
                let further = usage.op.cast::<Gep>(ir).and_then(|gep| Some((gep, offset(ir, slot.layout, gep)?)));
                if let Some((gep, offset)) = further.filter(|&(_, offset)| offset < room) {
                    pointers.push((gep.res(ir), room - offset));
                } else if extent(ir, slot.layout, usage).is_none_or(|extent| extent > room) {
                    unknown.push(usage);
                }
            }
        }
        (within < 1 << 28).then_some(index..index + 1)
    }

    fn rewire(&self, b: &mut Builder, slot: Slot, parts: &[Option<Value>]) -> Values {
        let found = target(b, slot, *self).and_then(|(index, _, within)| Some((parts[index]?, within)));
        let (mut pointer, within) = found.expect("`reach` asked for this part");
        if within > 0 {
            let (gep, flags) = (Gep::indexed(b, Type::I8, pointer, &[(within as i32).into()]), self.no_wrap_flags(b));
            gep.set_no_wrap_flags(b, flags);
            pointer = gep.res(b);
        }
        Values::from_slice(&[pointer])
    }
}
