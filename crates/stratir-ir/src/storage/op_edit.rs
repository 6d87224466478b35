//! Changing an op in place. Each public method is a thin generic shell around a non-generic one on [`Ir`].

use super::arena::Target;
use super::{Block, Change, Edit, Ir, Op, Value};
use crate::{Attribute, Dictionary, Field, InsertionPoint, Location};

impl Op {
    /// Replaces the operand at `index`.
    #[track_caller]
    pub fn set_operand(self, ir: &mut impl Edit, index: usize, value: Value) {
        ir.ir_mut().set_operand(self, index, value);
    }

    /// Replaces all operands. For an op with several fields of varying size, see [`set_values`](Self::set_values).
    #[track_caller]
    pub fn set_operands(self, ir: &mut impl Edit, values: &[Value]) {
        ir.ir_mut().set_operands(self, values);
    }

    /// Replaces the operands of one field; there may be more or fewer than before.
    #[track_caller]
    pub fn set_values(self, ir: &mut impl Edit, field: Field, values: &[Value]) {
        ir.ir_mut().set_values(self, field, values);
    }

    /// Replaces the successor at `index`.
    #[track_caller]
    pub fn set_successor(self, ir: &mut impl Edit, index: usize, block: Block) {
        ir.ir_mut().set_successor(self, index, block);
    }

    /// Sets or clears a property field.
    #[track_caller]
    pub fn set_field_attribute(self, ir: &mut impl Edit, field: Field, value: impl Into<Option<Attribute>>) {
        ir.ir_mut().set_property(self, field.property_slot(), value.into());
    }

    /// Sets the property of that name if the op has one, and a discardable attribute if not. `None` removes it.
    #[track_caller]
    pub fn set_attribute(self, ir: &mut impl Edit, name: &str, value: impl Into<Option<Attribute>>) {
        ir.ir_mut().set_attribute(self, name, value.into());
    }

    /// Replaces all discardable attributes.
    #[track_caller]
    pub fn set_attributes(self, ir: &mut impl Edit, attributes: Dictionary) {
        ir.ir_mut().set_attributes(self, attributes);
    }

    /// Replaces each property and discardable attribute with what `map` makes of it.
    #[track_caller]
    pub fn map_attributes(self, ir: &mut impl Edit, mut map: impl FnMut(&crate::Context, Attribute) -> Attribute) {
        ir.ir_mut().map_attributes(self, &mut map);
    }

    /// Changes where the op is said to come from.
    #[track_caller]
    pub fn set_location(self, ir: &mut impl Edit, location: Location) {
        let ir = ir.ir_mut();
        ir.op_data(self);
        ir.arena_mut(self.0.arena).ops[self.0.slot].location = location;
    }

    /// Moves the op within its function. To get it into another, copy it with [`Build::copy`](crate::Build::copy).
    #[track_caller]
    pub fn move_to(self, ir: &mut impl Edit, point: InsertionPoint) {
        ir.ir_mut().move_op(self, point);
    }

    /// Exchanges the regions of two ops in O(1); handles to what is in them stay good.
    ///
    /// This is how a new op takes over the body of the one that it replaces. Both must have regions, and
    /// either both be isolated from above, or neither and in one function.
    #[track_caller]
    pub fn swap_regions(self, ir: &mut impl Edit, other: Self) {
        ir.ir_mut().swap_regions(self, other);
    }
}

impl Ir {
    #[track_caller]
    fn set_operand(&mut self, op: Op, index: usize, value: Value) {
        let old = op.operand(self, index);
        self.require_values(&[value], op.0.arena);
        let arena = self.arena_mut(op.0.arena);
        arena.retarget(Target::Value, arena.ops[op.0.slot].operands + index as u32, value.0.slot);
        self.record(Change::Released(old));
        self.record(Change::Modified(op));
    }

    #[track_caller]
    fn set_operands(&mut self, op: Op, values: &[Value]) {
        let old = op.operands(self);
        self.require_values(values, op.0.arena);
        self.arena_mut(op.0.arena).set_operands(op.0.slot, values);
        old.into_iter().for_each(|value| self.record(Change::Released(value)));
        self.record(Change::Modified(op));
    }

    #[track_caller]
    fn set_values(&mut self, op: Op, field: Field, values: &[Value]) {
        let Field::Operand(index) = field else { panic!("{field:?} is not an operand field") };
        let (definition, range, old) = (op.definition(self), op.field_range(self, field), op.operands(self));
        let count =
            |other| if other == index { values.len() } else { op.field_range(self, Field::Operand(other)).len() };
        let counts: Vec<_> = (0..definition.operands.len() as u8).map(|other| count(other) as i32).collect();
        self.set_operands(op, &[&old[..range.start], values, &old[range.end..]].concat());
        if let Some(slot) = definition.operand_segments {
            self.set_property(op, slot.into(), Some(Attribute::i32_array(self, &counts)));
        }
    }

    #[track_caller]
    fn set_successor(&mut self, op: Op, index: usize, block: Block) {
        op.successor(self, index);
        self.block_data(block);
        self.require_local("block", block.0, op.0.arena);
        let arena = self.arena_mut(op.0.arena);
        let edges = arena.structures[arena.ops[op.0.slot].extra].successors;
        arena.retarget(Target::Block, edges + index as u32, block.0.slot);
        self.record(Change::Modified(op));
    }

    #[track_caller]
    pub(super) fn set_property(&mut self, op: Op, slot: usize, value: Option<Attribute>) {
        op.require_index(self, "property", slot, op.definition(self).properties.len());
        self.retain(op.0.arena, value);
        self.arena_mut(op.0.arena).set_property(op.0.slot, slot, value);
        self.record(Change::Modified(op));
    }

    #[track_caller]
    fn set_attribute(&mut self, op: Op, name: &str, value: Option<Attribute>) {
        if let Some(slot) = op.definition(self).property_slot(name).filter(|_| op.is_registered(self)) {
            return self.set_property(op, slot, value);
        }
        let mut attributes = op.attributes(self).clone();
        attributes.set(self, name, value);
        self.set_attributes(op, attributes);
    }

    #[track_caller]
    pub(super) fn set_attributes(&mut self, op: Op, attributes: Dictionary) {
        self.op_data(op);
        let attributes = (!attributes.is_empty()).then(|| attributes.intern(self));
        self.retain(op.0.arena, attributes);
        self.arena_mut(op.0.arena).ops[op.0.slot].attributes = attributes;
        self.record(Change::Modified(op));
    }

    #[track_caller]
    fn map_attributes(&mut self, op: Op, map: &mut dyn FnMut(&crate::Context, Attribute) -> Attribute) {
        let state = op.state(self);
        let name_slots = usize::from(!op.is_registered(self));
        for (slot, &old) in state.properties.iter().enumerate().skip(name_slots) {
            let new = old.map(|old| map(self, old));
            if new != old {
                self.set_property(op, slot, new);
            }
        }
        let entries = state.attributes.entries().iter().map(|&(name, value)| (name, map(self, value)));
        let attributes = Dictionary::new(self, entries);
        if attributes != state.attributes {
            self.set_attributes(op, attributes);
        }
    }

    #[track_caller]
    fn move_op(&mut self, op: Op, point: InsertionPoint) {
        assert!(op.block(self).is_some(), "the root cannot be moved");
        let (arena, list, before) = point.resolve(self);
        self.require_local("op", op.0, arena);
        let encloses = op.region_count(self) > 0 && op.contains(self, point.block(self).parent(self));
        assert!(!encloses, "`{}` cannot be moved into itself", op.name(self));
        if before != op.0.slot {
            let arena = self.arena_mut(arena);
            arena.remove_op(op.0.slot);
            arena.insert_op(op.0.slot, list, before);
            self.record(Change::Modified(op));
        }
    }

    #[track_caller]
    fn swap_regions(&mut self, a: Op, b: Op) {
        assert!(a.region_count(self) > 0 && b.region_count(self) > 0, "both ops must have regions to swap");
        let [(a_slot, a_body, a_regions), (b_slot, b_body, b_regions)] = [a, b].map(|op| {
            let (arena, data) = self.op_data(op);
            let structure = &arena.structures[data.extra];
            (data.extra, structure.body, structure.regions.clone())
        });
        let isolated = a_body != a.0.arena;
        assert!(isolated == (b_body != b.0.arena), "only one of `{}` and `{}` is isolated", a.name(self), b.name(self));
        if !isolated {
            self.require_local("op", b.0, a.0.arena);
        }
        let apart = a.block(self) == b.block(self) || !(a.contains(self, b) || b.contains(self, a));
        assert!(apart, "an op cannot take the regions of one that it is inside");
        for (op, slot, body, regions) in [(a, a_slot, b_body, b_regions), (b, b_slot, a_body, a_regions)] {
            self.adopt(op, body, &regions);
            let structure = &mut self.arena_mut(op.0.arena).structures[slot];
            (structure.body, structure.regions) = (body, regions);
            self.record(Change::Modified(op));
        }
    }
}
