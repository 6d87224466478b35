//! The alignments that LLVM gives to an access that states none.

use foldhash::HashMap;
use stratir::prelude::*;
use stratir_ir::deeper;

use crate::dialect::{Array, Pointer, Struct, TargetExtension};

const DEFAULTS: &str = "i1:8-i8:8-i16:16-i32:32-i64:32:64-f16:16-f32:32-f64:64-f128:128-v64:64-v128:128-a:0:64-p:64:64";

#[derive(Clone, Copy)]
struct Entry {
    bits: u64,
    /// The required and the preferred alignment, in bytes.
    alignments: [u64; 2],
}

#[derive(Default)]
pub(super) struct Alignments {
    /// By letter, and width or address space.
    entries: HashMap<(char, u64), Entry>,
    structs: HashMap<Type, u64>,
}

impl Alignments {
    pub fn read(&mut self, layout: &str) {
        let entry = |text: &str| {
            let letter = text.chars().next().filter(|letter| "ifvap".contains(*letter))?;
            let mut numbers = text[1..].split(':').map(|number| number.parse::<u32>().map_or(0, u64::from));
            let key = numbers.next()?;
            let bits = if letter == 'p' { numbers.next()? } else { key };
            let required = numbers.next()?;
            let alignments = [required, numbers.next().unwrap_or(required)].map(|bits| (bits / 8).max(1));
            Some(((letter, key), Entry { bits, alignments }))
        };
        self.entries.extend(DEFAULTS.split('-').chain(layout.split('-')).filter_map(entry));
    }

    fn pointer(&self, pointer: &Pointer) -> Entry {
        *self.entries.get(&('p', pointer.address_space.into())).unwrap_or(&self.entries[&('p', 0)])
    }

    /// The width of a scalar or a vector.
    fn bits(&self, context: &Context, ty: Type) -> u64 {
        let lanes = ty.as_vector(context).map_or(1, |vector| vector.shape[0] as u64);
        let lane = ty.scalar(context);
        let pointer = lane.downcast(context).map(|pointer| self.pointer(pointer).bits);
        lanes.saturating_mul(pointer.unwrap_or_else(|| lane.bit_width(context).map_or(128, u64::from)))
    }

    /// The size of a scalar or a vector, rounded up to a power of two.
    pub fn natural(&self, context: &Context, ty: Type) -> u64 {
        self.bits(context, ty).div_ceil(8).next_power_of_two()
    }

    pub fn of(&mut self, context: &Context, mut ty: Type, preferred: bool) -> u64 {
        while let Some(array) = ty.downcast::<Array>(context) {
            ty = array.element;
        }
        let pick = |entry: &Entry| entry.alignments[usize::from(preferred)];
        if let Some(structure) = ty.downcast::<Struct>(context) {
            let least = pick(&self.entries[&('a', 0)]);
            if structure.is_packed() {
                return if preferred { least } else { 1 };
            }
            let fields = self.structs.get(&ty).copied().unwrap_or_else(|| {
                structure.fields().iter().map(|&field| deeper(|| self.of(context, field, false))).max().unwrap_or(1)
            });
            self.structs.insert(ty, fields);
            return fields.max(least);
        }
        let bits = self.bits(context, ty);
        let entry = if let Some(pointer) = ty.downcast(context) {
            Some(self.pointer(pointer))
        } else if ty.is::<TargetExtension>(context) {
            Some(self.entries[&('p', 0)])
        } else if ty.integer_width(context).is_some() {
            let integers = || self.entries.iter().filter(|(key, _)| key.0 == 'i').map(|(_, entry)| *entry);
            let wider = integers().filter(|entry| entry.bits >= bits).min_by_key(|entry| entry.bits);
            wider.or_else(|| integers().max_by_key(|entry| entry.bits))
        } else {
            self.entries.get(&(if ty.as_vector(context).is_some() { 'v' } else { 'f' }, bits)).copied()
        };
        entry.as_ref().map_or_else(|| self.natural(context, ty), pick)
    }
}
