//! The storage of everything inside one op that is isolated from above.
//!
//! Links between slots are bare `u32`s and are trusted. Handles from outside are checked against the slot's
//! generation, which moves on when the slot is freed. Each arena starts its generations at a number of its
//! own, so a handle from another [`Ir`](super::Ir) fails the same check.
//!
//! A binary op with one property takes 104 bytes: 56 for itself, 16 for each use and 16 for its result.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use smallvec::SmallVec;

use super::pool::{NONE, Pool};
use super::{Block, Handle, Op, OpState, Region, Value};
use crate::definition::UNREGISTERED;
use crate::{Attribute, Location, OpDefinition, Type};

pub(crate) struct Arena {
    pub id: u32,
    pub first_generation: u32,
    /// How often it has been opened for a change.
    pub edits: u32,
    /// The op whose regions these are. It lives in another arena, and may be swapped for another op.
    pub owner: Option<Op>,
    pub ops: Pool<OpData>,
    pub values: Pool<ValueData>,
    pub uses: Pool<UseData>,
    pub properties: Pool<Option<Attribute>>,
    pub structures: Pool<Structure>,
    pub arguments: Pool<ArgumentData>,
    pub blocks: Pool<BlockData>,
    pub lists: Pool<OpList>,
    pub regions: Pool<RegionData>,
    /// The large constants that this arena has retained.
    pub large: Vec<Attribute>,
}

/// Empty vectors for the pools that grow most.
pub(crate) type Buffers = (Vec<OpData>, Vec<ValueData>, Vec<UseData>, Vec<Structure>, Vec<BlockData>);

pub(crate) struct OpData {
    pub definition: &'static OpDefinition,
    pub generation: u32,
    pub list: u32,
    pub previous: u32,
    pub next: u32,
    /// Grows along the list, with gaps.
    pub order: u32,
    pub location: Location,
    pub attributes: Option<Attribute>,
    pub operands: u32,
    pub operand_count: u32,
    pub results: u32,
    pub result_count: u16,
    pub has_structure: bool,
    /// Set on free slots, and on live ones while an erasure is being checked.
    pub doomed: bool,
    /// The slot of the [`Structure`] if there is one, else the property word.
    pub extra: u32,
}

/// What only ops with regions or successors need.
#[derive(Default)]
pub(crate) struct Structure {
    /// A lone property itself, or else the start of the properties in their pool.
    pub property_word: u32,
    /// The arena of the regions: this one, unless the op is isolated from above.
    pub body: u32,
    pub regions: SmallVec<[u32; 4]>,
    pub successors: u32,
    pub successor_count: u32,
}

pub(crate) struct ValueData {
    pub generation: u32,
    pub ty: Type,
    pub first_use: u32,
    /// An op's slot, an argument's slot with [`ARGUMENT`] set, or [`NONE`] for a placeholder.
    pub owner: u32,
}

pub(crate) const ARGUMENT: u32 = 1 << 31;

/// An operand, or an edge to a successor.
#[derive(Default)]
pub(crate) struct UseData {
    pub target: u32,
    pub op: u32,
    pub previous: u32,
    pub next: u32,
}

pub(crate) struct ArgumentData {
    pub block: u32,
    pub index: u32,
    pub location: Location,
}

#[derive(Default)]
pub(crate) struct BlockData {
    pub generation: u32,
    pub region: u32,
    pub previous: u32,
    pub next: u32,
    pub list: u32,
    pub first_use: u32,
    pub arguments: SmallVec<[u32; 4]>,
}

/// The ops of a block. Ops point here and not at the block, so that two blocks can swap their ops in O(1),
/// and splitting or merging costs only as much as the smaller part.
#[derive(Default)]
pub(crate) struct OpList {
    pub block: u32,
    pub first: u32,
    pub last: u32,
}

#[derive(Default)]
pub(crate) struct RegionData {
    pub generation: u32,
    /// [`NONE`] for a region of the arena's owner, or one that the parser has yet to attach.
    pub op: u32,
    pub first: u32,
    pub last: u32,
}

const _: () = assert!(size_of::<OpData>() + 2 * size_of::<UseData>() + size_of::<ValueData>() <= 104);

/// The two things that have uses.
#[derive(Clone, Copy)]
pub(crate) enum Target {
    Value,
    Block,
}

impl Arena {
    pub fn new(id: u32, (ops, values, uses, structures, blocks): Buffers) -> Self {
        static ARENAS_MADE: AtomicU32 = AtomicU32::new(0);
        Self {
            id,
            first_generation: ARENAS_MADE.fetch_add(1, Relaxed).wrapping_mul(0x9E37_79B9),
            edits: 0,
            owner: None,
            ops: Pool::in_buffer(ops),
            values: Pool::in_buffer(values),
            uses: Pool::in_buffer(uses),
            properties: Pool::default(),
            structures: Pool::in_buffer(structures),
            arguments: Pool::default(),
            blocks: Pool::in_buffer(blocks),
            lists: Pool::default(),
            regions: Pool::default(),
            large: Vec::new(),
        }
    }

    #[inline]
    pub fn op(&self, slot: u32) -> Op {
        Op(Handle { arena: self.id, slot, generation: self.ops[slot].generation })
    }

    #[inline]
    pub fn value(&self, slot: u32) -> Value {
        Value(Handle { arena: self.id, slot, generation: self.values[slot].generation })
    }

    #[inline]
    pub fn block(&self, slot: u32) -> Block {
        Block(Handle { arena: self.id, slot, generation: self.blocks[slot].generation })
    }

    #[inline]
    pub fn region(&self, slot: u32) -> Region {
        Region(Handle { arena: self.id, slot, generation: self.regions[slot].generation })
    }

    #[inline]
    pub fn op_at(&self, slot: u32) -> Option<Op> {
        (slot != NONE).then(|| self.op(slot))
    }

    #[inline]
    pub fn block_at(&self, slot: u32) -> Option<Block> {
        (slot != NONE).then(|| self.block(slot))
    }

    #[inline]
    pub fn structure(&self, op: &OpData) -> Option<&Structure> {
        op.has_structure.then(|| &self.structures[op.extra])
    }

    #[inline]
    pub fn block_of(&self, op: &OpData) -> u32 {
        if op.list == NONE { NONE } else { self.lists[op.list].block }
    }

    #[inline]
    pub fn property(&self, op: &OpData, slot: usize) -> Option<Attribute> {
        let word = self.structure(op).map_or(op.extra, |structure| structure.property_word);
        if op.definition.properties.len() == 1 {
            Attribute::from_bits(word)
        } else {
            self.properties[word + slot as u32]
        }
    }

    #[inline]
    pub fn set_property(&mut self, op: u32, slot: usize, value: Option<Attribute>) {
        let data = &mut self.ops[op];
        let word = if data.has_structure { &mut self.structures[data.extra].property_word } else { &mut data.extra };
        if data.definition.properties.len() == 1 {
            *word = value.map_or(0, Attribute::bits);
        } else {
            self.properties[*word + slot as u32] = value;
        }
    }

    /// An op in no block, with empty properties.
    #[inline(always)]
    pub fn new_op(&mut self, state: &OpState) -> u32 {
        let (definition, location, result_types) = (state.definition, state.location, &*state.result_types);
        let blank = |generation| OpData {
            definition,
            generation,
            list: NONE,
            previous: NONE,
            next: NONE,
            order: 0,
            location,
            attributes: None,
            operands: 0,
            operand_count: 0,
            results: 0,
            result_count: result_types.len() as u16,
            has_structure: false,
            doomed: false,
            extra: 0,
        };
        // With nothing to reuse, each part of a small op is written once.
        if self.ops.only_grows()
            && result_types.len() <= 1
            && state.operands.len() <= 8
            && definition.properties.len() <= 1
        {
            let (slot, results, operands, generation) =
                (self.ops.end(), self.values.end(), self.uses.end(), self.first_generation);
            result_types
                .iter()
                .for_each(|&ty| self.values.push(ValueData { generation, ty, first_use: NONE, owner: slot }));
            for (at, value) in (operands..).zip(&state.operands) {
                let next = std::mem::replace(&mut self.values[value.0.slot].first_use, at);
                if next != NONE {
                    self.uses[next].previous = at;
                }
                self.uses.push(UseData { target: value.0.slot, op: slot, previous: NONE, next });
            }
            self.ops.push(OpData {
                results,
                operands,
                operand_count: state.operands.len() as u32,
                ..blank(generation)
            });
            return slot;
        }
        let slot = self.ops.allocate(1, || blank(self.first_generation));
        let results = self.new_values(result_types, slot);
        let count = Self::pooled_properties(definition);
        let extra = self.properties.allocate(count, || None);
        (extra..extra + count as u32).for_each(|property| self.properties[property] = None);
        let (operands, operand_count) = (self.new_uses(slot, &state.operands), state.operands.len() as u32);
        self.ops[slot] = OpData { results, extra, operands, operand_count, ..blank(self.ops[slot].generation) };
        slot
    }

    fn pooled_properties(definition: &OpDefinition) -> usize {
        if definition.properties.len() == 1 { 0 } else { definition.properties.len() }
    }

    pub fn add_structure(&mut self, op: u32, body: u32, regions: SmallVec<[u32; 4]>, targets: &[Block]) {
        let successors = self.uses.allocate(targets.len(), UseData::default);
        for (edge, target) in (successors..).zip(targets) {
            self.link(Target::Block, edge, op, target.0.slot);
        }
        let (slot, data) = (self.structures.allocate(1, Structure::default), &mut self.ops[op]);
        let successor_count = targets.len() as u32;
        self.structures[slot] = Structure { property_word: data.extra, body, regions, successors, successor_count };
        (data.has_structure, data.extra) = (true, slot);
    }

    #[inline(always)]
    pub fn new_values(&mut self, types: &[Type], owner: u32) -> u32 {
        let blank = || ValueData { generation: self.first_generation, ty: Type::NONE, first_use: NONE, owner };
        let start = self.values.allocate(types.len(), blank);
        for (slot, &ty) in (start..).zip(types) {
            self.values[slot] = ValueData { generation: self.values[slot].generation, ty, first_use: NONE, owner };
        }
        start
    }

    #[inline]
    pub fn free_values(&mut self, start: u32, count: u32) {
        for slot in start..start + count {
            let value = &mut self.values[slot];
            value.generation = value.generation.wrapping_add(1);
        }
        self.values.release(start, count as usize);
    }

    pub fn new_argument(&mut self, block: u32, ty: Type, location: Location) -> u32 {
        let index = self.blocks[block].arguments.len() as u32;
        let argument = self.arguments.allocate(1, || ArgumentData { block, index, location });
        self.arguments[argument] = ArgumentData { block, index, location };
        let value = self.new_values(&[ty], argument | ARGUMENT);
        self.blocks[block].arguments.push(value);
        value
    }

    pub fn free_argument(&mut self, value: u32) {
        self.arguments.release(self.values[value].owner & !ARGUMENT, 1);
        self.free_values(value, 1);
    }

    /// A block in no region.
    pub fn new_block(&mut self) -> u32 {
        let slot = self.blocks.allocate(1, || BlockData { generation: self.first_generation, ..Default::default() });
        let list = self.lists.allocate(1, OpList::default);
        self.lists[list] = OpList { block: slot, first: NONE, last: NONE };
        let block = &mut self.blocks[slot];
        (block.region, block.previous, block.next, block.first_use, block.list) = (NONE, NONE, NONE, NONE, list);
        slot
    }

    pub fn new_region(&mut self, op: u32) -> u32 {
        let slot = self.regions.allocate(1, || RegionData { generation: self.first_generation, ..Default::default() });
        let region = &mut self.regions[slot];
        (region.op, region.first, region.last) = (op, NONE, NONE);
        slot
    }

    /// Frees an op whose uses are unlinked, with its results but not its regions.
    pub fn free_op(&mut self, slot: u32) {
        let op = &mut self.ops[slot];
        let (mut word, count) = (op.extra, Self::pooled_properties(op.definition));
        self.uses.release(op.operands, op.operand_count as usize);
        if op.has_structure {
            let structure = std::mem::take(&mut self.structures[op.extra]);
            self.uses.release(structure.successors, structure.successor_count as usize);
            self.structures.release(op.extra, 1);
            word = structure.property_word;
        }
        self.properties.release(word, count);
        (op.generation, op.doomed, op.definition) = (op.generation.wrapping_add(1), true, &UNREGISTERED);
        let (results, count) = (op.results, op.result_count.into());
        self.free_values(results, count);
        self.ops.release(slot, 1);
    }

    pub fn free_block(&mut self, slot: u32) {
        std::mem::take(&mut self.blocks[slot].arguments).into_iter().for_each(|value| self.free_argument(value));
        let block = &mut self.blocks[slot];
        block.generation = block.generation.wrapping_add(1);
        self.lists.release(block.list, 1);
        self.blocks.release(slot, 1);
    }

    pub fn free_region(&mut self, slot: u32) {
        self.regions[slot].generation = self.regions[slot].generation.wrapping_add(1);
        self.regions.release(slot, 1);
    }

    #[inline]
    fn first_use(&mut self, kind: Target, target: u32) -> &mut u32 {
        match kind {
            Target::Value => &mut self.values[target].first_use,
            Target::Block => &mut self.blocks[target].first_use,
        }
    }

    /// A new use goes to the front of the list, as upstream; the order can be seen in what passes produce.
    #[inline]
    pub fn link(&mut self, kind: Target, slot: u32, op: u32, target: u32) {
        let next = std::mem::replace(self.first_use(kind, target), slot);
        if next != NONE {
            self.uses[next].previous = slot;
        }
        self.uses[slot] = UseData { target, op, previous: NONE, next };
    }

    #[inline]
    pub fn unlink(&mut self, kind: Target, slot: u32) {
        let UseData { target, previous, next, .. } = self.uses[slot];
        *(if previous == NONE { self.first_use(kind, target) } else { &mut self.uses[previous].next }) = next;
        if next != NONE {
            self.uses[next].previous = previous;
        }
    }

    pub fn retarget(&mut self, kind: Target, slot: u32, target: u32) {
        self.unlink(kind, slot);
        self.link(kind, slot, self.uses[slot].op, target);
    }

    pub fn set_operands(&mut self, op: u32, values: &[Value]) {
        let OpData { operands, operand_count, .. } = self.ops[op];
        (operands..operands + operand_count).for_each(|slot| self.unlink(Target::Value, slot));
        self.uses.release(operands, operand_count as usize);
        (self.ops[op].operands, self.ops[op].operand_count) = (self.new_uses(op, values), values.len() as u32);
    }

    #[inline(always)]
    fn new_uses(&mut self, op: u32, values: &[Value]) -> u32 {
        let start = self.uses.allocate(values.len(), UseData::default);
        for (slot, value) in (start..).zip(values) {
            self.link(Target::Value, slot, op, value.0.slot);
        }
        start
    }

    #[inline]
    pub fn use_chain(&self, first: u32) -> impl Iterator<Item = u32> + Clone {
        chain(first, |slot| self.uses[slot].next)
    }

    #[inline]
    pub fn ops_of(&self, block: u32) -> impl Iterator<Item = u32> + Clone {
        chain(self.lists[self.blocks[block].list].first, |slot| self.ops[slot].next)
    }

    #[inline]
    pub fn blocks_of(&self, region: u32) -> impl Iterator<Item = u32> + Clone {
        chain(self.regions[region].first, |slot| self.blocks[slot].next)
    }

    /// The arenas of the isolated ops directly in this one.
    pub fn children(&self) -> impl Iterator<Item = u32> {
        let isolated = |structure: &&Structure| !structure.regions.is_empty() && structure.body != self.id;
        self.structures.slots().iter().filter(isolated).map(|structure| structure.body)
    }

    pub fn reserve_times(&mut self, factor: usize) {
        self.ops.reserve_times(factor);
        self.values.reserve_times(factor);
        self.uses.reserve_times(factor);
    }

    pub fn shrink(&mut self) -> Buffers {
        (self.ops.shrink(), self.values.shrink(), self.uses.shrink(), self.structures.shrink(), self.blocks.shrink())
    }
}

#[inline]
fn chain(first: u32, next: impl Fn(u32) -> u32 + Clone) -> impl Iterator<Item = u32> + Clone {
    let linked = |slot: u32| (slot != NONE).then_some(slot);
    std::iter::successors(linked(first), move |&slot| linked(next(slot)))
}
