//! What many ops have in common, as a key for caches.
//!
//! A program repeats a few dozen shapes, such as "an `arith.addi` of two `i64` with no flags". What depends on nothing
//! else, as the checks of an op's fields and most of its text do, is worked out once for each.

use super::arena::{Arena, OpData};
use crate::{Attribute, OpDefinition};

const WORDS: usize = 12;
/// The first word has four bits for each of three counts, and then one for each property that is set.
const MOST_PROPERTIES: usize = 20;
const CACHE_BITS: u32 = 8;

/// All of a small op with no regions, but for its place and which values and blocks it uses.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    definition: &'static OpDefinition,
    words: [u32; WORDS],
    hash: u32,
}

impl PartialEq for Shape {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.definition == other.definition
            && self.words.iter().zip(other.words).fold(0, |any, (a, b)| any | a ^ b) == 0
    }
}

impl Arena {
    #[inline(always)]
    pub fn shape(&self, op: &OpData) -> Option<Shape> {
        let (definition, operands, results) = (op.definition, op.operand_count, u32::from(op.result_count));
        // The commonest kind of op, without the loops below.
        if (operands, results, op.has_structure) == (2, 1, false) && definition.properties.len() <= 1 {
            let ([lhs, rhs], mut words) =
                ([0, 1].map(|at| self.values[self.uses[op.operands + at].target].ty.bits()), [0; WORDS]);
            let (result, attributes) = (self.values[op.results].ty.bits(), op.attributes.map_or(0, Attribute::bits));
            words[..6].copy_from_slice(&[2 | 1 << 4, attributes, lhs, rhs, result, op.extra]);
            let hash = std::ptr::from_ref(definition).addr() as u32 ^ lhs << 24 ^ op.extra << 8 ^ attributes << 16;
            return Some(Shape { definition, words, hash });
        }
        let (property_word, successors) = match self.structure(op) {
            None => (op.extra, 0),
            Some(structure) if structure.regions.is_empty() && structure.successor_count < 16 => {
                (structure.property_word, structure.successor_count)
            }
            Some(_) => return None,
        };
        if (operands + results) as usize > WORDS - 3 || definition.properties.len() > MOST_PROPERTIES {
            return None;
        }
        let (mut words, mut length, mut hash) = ([0; WORDS], 1, std::ptr::from_ref(definition).addr() as u32);
        let mut add = |word: u32| {
            *words.get_mut(length)? = word;
            (length, hash) = (length + 1, hash.rotate_left(5) ^ word);
            Some(())
        };
        add(op.attributes.map_or(0, Attribute::bits));
        for operand in self.uses.run(op.operands, operands) {
            add(self.values[operand.target].ty.bits());
        }
        for result in self.values.run(op.results, results) {
            add(result.ty.bits());
        }
        let mut head = operands | results << 4 | successors << 8;
        if definition.properties.len() == 1 {
            add(property_word);
        } else {
            for (slot, value) in
                self.properties.run(property_word, definition.properties.len() as u32).iter().enumerate()
            {
                if let Some(value) = value {
                    head |= 1 << (12 + slot);
                    add(value.bits())?;
                }
            }
        }
        words[0] = head;
        Some(Shape { definition, words, hash: hash.wrapping_add(head) })
    }
}

/// A table that forgets one shape when another needs its place. It allocates when it is first written to.
pub(crate) struct ShapeCache<T>(Vec<Option<(Shape, T)>>);

impl<T> Default for ShapeCache<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> ShapeCache<T> {
    #[inline(always)]
    fn place(shape: &Shape) -> usize {
        (shape.hash.wrapping_mul(0x9E37_79B9) >> (u32::BITS - CACHE_BITS)) as usize
    }

    #[inline(always)]
    pub fn get(&self, shape: &Shape) -> Option<&T> {
        self.0.get(Self::place(shape))?.as_ref().filter(|entry| entry.0 == *shape).map(|entry| &entry.1)
    }

    pub fn insert(&mut self, shape: Shape, value: T) {
        self.0.resize_with(1 << CACHE_BITS, || None);
        self.0[Self::place(&shape)] = Some((shape, value));
    }
}
