//! Where values lie in memory, by the data layout that LLVM has for x86-64 and AArch64.

use stratir::prelude::*;
use stratir_ir::deeper;

use super::{Array, Pointer, Struct};

const POINTER_BITS: u32 = 64;
const WIDEST_SCALAR_ALIGNMENT: u64 = 16;

/// The room that a value of some type takes on the host, in bytes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Layout {
    /// The distance between the elements of an array of them; a multiple of the alignment.
    pub size: u64,
    /// How much a store writes: 3 for an `i24`, whose size is 4.
    pub store_size: u64,
    /// A power of two.
    pub alignment: u64,
}

impl Layout {
    /// The layout of `ty`, unless it has no fixed size, is no LLVM type, or is larger than memory.
    pub fn of(context: &Context, ty: Type) -> Option<Self> {
        Measure { context, open: Vec::new() }.any(ty)
    }

    /// The offset of each field of a struct, unless `ty` is not a struct that has a layout.
    pub fn field_offsets(context: &Context, ty: Type) -> Option<Vec<u64>> {
        let mut offsets = Vec::new();
        Measure { context, open: Vec::new() }.fields(ty, |offset| offsets.push(offset))?;
        Some(offsets)
    }

    fn padded(store_size: u64, alignment: u64) -> Option<Self> {
        Some(Self { size: store_size.checked_next_multiple_of(alignment)?, store_size, alignment })
    }
}

struct Measure<'a> {
    context: &'a Context,
    /// The named structs being measured. One that holds itself has no size.
    open: Vec<Name>,
}

impl Measure<'_> {
    fn any(&mut self, ty: Type) -> Option<Layout> {
        let context = self.context;
        if let Some(array) = ty.downcast::<Array>(context) {
            let element = deeper(|| self.any(array.element))?;
            return Layout::padded(element.size.checked_mul(array.length)?, element.alignment);
        } else if ty.is::<Struct>(context) {
            return deeper(|| self.fields(ty, drop));
        } else if !super::is_compatible(context, ty) {
            return None;
        }
        let scalar = ty.scalar(context);
        let bits = u64::from(if scalar.is::<Pointer>(context) { POINTER_BITS } else { scalar.bit_width(context)? });
        let (lanes, widest) = match ty.as_vector(context) {
            Some(vector) if vector.is_scalable() => return None,
            Some(vector) => (vector.shape[0].unsigned_abs(), u64::MAX),
            None => (1, WIDEST_SCALAR_ALIGNMENT),
        };
        let bytes = bits.checked_mul(lanes)?.div_ceil(8);
        Layout::padded(bytes, bytes.next_power_of_two().min(widest))
    }

    fn fields(&mut self, ty: Type, mut found: impl FnMut(u64)) -> Option<Layout> {
        let structure = ty.downcast::<Struct>(self.context)?;
        if structure.is_opaque() || structure.name().is_some_and(|name| self.open.contains(&name)) {
            return None;
        }
        let (depth, mut end, mut alignment) = (self.open.len(), 0u64, 1);
        self.open.extend(structure.name());
        for &field in structure.fields() {
            let layout = self.any(field)?;
            let needed = if structure.is_packed() { 1 } else { layout.alignment };
            let offset = end.checked_next_multiple_of(needed)?;
            found(offset);
            (end, alignment) = (offset.checked_add(layout.size)?, alignment.max(needed));
        }
        self.open.truncate(depth);
        Layout::padded(end.checked_next_multiple_of(alignment)?, alignment)
    }
}
