//! Values and their uses.

use super::arena::{ARGUMENT, Arena, ArgumentData, Target, UseData, ValueData};
use super::pool::NONE;
use super::{Block, Change, Edit, Ir, Op, Value};
use crate::{Location, OpKind, Type};

/// One operand of an op, or one of its edges to a successor.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Use {
    /// The op.
    pub op: Op,
    /// The position among its operands, or among its successors.
    pub index: usize,
}

impl Arena {
    #[inline]
    pub(crate) fn argument(&self, value: &ValueData) -> Option<&ArgumentData> {
        (value.owner & ARGUMENT != 0 && value.owner != NONE).then(|| &self.arguments[value.owner & !ARGUMENT])
    }

    fn operand_use(&self, slot: u32) -> Use {
        let op = self.uses[slot].op;
        Use { op: self.op(op), index: (slot - self.ops[op].operands) as usize }
    }
}

impl Value {
    /// The type.
    #[inline]
    #[track_caller]
    pub fn ty(self, ir: &Ir) -> Type {
        ir.value_data(self).1.ty
    }

    /// The op whose result this is; `None` for a block argument.
    #[inline]
    #[track_caller]
    pub fn defining_op(self, ir: &Ir) -> Option<Op> {
        let (arena, data) = ir.value_data(self);
        (data.owner & ARGUMENT == 0).then(|| arena.op(data.owner))
    }

    /// The op whose result this is, if that is of kind `O`.
    #[inline]
    #[track_caller]
    pub fn defined_by<O: OpKind>(self, ir: &Ir) -> Option<O> {
        self.defining_op(ir)?.cast(ir)
    }

    /// The block whose argument this is; `None` for a result.
    #[inline]
    #[track_caller]
    pub fn argument_of(self, ir: &Ir) -> Option<Block> {
        let (arena, data) = ir.value_data(self);
        Some(arena.block(arena.argument(data)?.block))
    }

    /// The position among the results of its op, or the arguments of its block.
    #[track_caller]
    pub fn index(self, ir: &Ir) -> usize {
        let (arena, data) = ir.value_data(self);
        let result = || arena.ops.get(data.owner).map_or(0, |op| self.0.slot - op.results);
        arena.argument(data).map_or_else(result, |argument| argument.index) as usize
    }

    /// The block in which the value is defined.
    #[inline]
    #[track_caller]
    pub fn block(self, ir: &Ir) -> Block {
        let (arena, data) = ir.value_data(self);
        let of_op = || arena.ops.get(data.owner).map_or(NONE, |op| arena.block_of(op));
        let block = arena.block_at(arena.argument(data).map_or_else(of_op, |argument| argument.block));
        block.expect("this value is defined outside the op that the pass runs on")
    }

    /// Where the value comes from.
    #[track_caller]
    pub fn location(self, ir: &Ir) -> Location {
        let (arena, data) = ir.value_data(self);
        let of_op = || self.defining_op(ir).map_or(Location::UNKNOWN, |op| op.location(ir));
        arena.argument(data).map_or_else(of_op, |argument| argument.location)
    }

    /// The uses, newest first.
    #[track_caller]
    pub fn uses(self, ir: &Ir) -> impl Iterator<Item = Use> {
        let (arena, data) = ir.value_data(self);
        arena.use_chain(data.first_use).map(|slot| arena.operand_use(slot))
    }

    /// The ops that use the value, once for each use.
    #[inline]
    #[track_caller]
    pub fn users(self, ir: &Ir) -> impl Iterator<Item = Op> {
        let (arena, data) = ir.value_data(self);
        arena.use_chain(data.first_use).map(|slot| arena.op(arena.uses[slot].op))
    }

    /// Whether the value has no use.
    #[inline]
    #[track_caller]
    pub fn is_unused(self, ir: &Ir) -> bool {
        ir.value_data(self).1.first_use == NONE
    }

    /// Whether the value has exactly one use.
    #[inline]
    #[track_caller]
    pub fn has_one_use(self, ir: &Ir) -> bool {
        self.users(ir).take(2).count() == 1
    }

    /// Changes the type. Nothing checks that the users still fit until the verifier runs.
    #[track_caller]
    pub fn set_type(self, ir: &mut impl Edit, ty: Type) {
        let ir = ir.ir_mut();
        let owner = self.defining_op(ir).unwrap_or_else(|| self.block(ir).parent(ir));
        ir.arena_mut(self.0.arena).values[self.0.slot].ty = ty;
        ir.record(Change::Modified(owner));
    }

    /// Changes where a block argument, or the op of a result, is said to come from.
    #[track_caller]
    pub fn set_location(self, ir: &mut impl Edit, location: Location) {
        let ir = ir.ir_mut();
        if let Some(op) = self.defining_op(ir) {
            return op.set_location(ir, location);
        }
        let arena = ir.arena_mut(self.0.arena);
        arena.arguments[arena.values[self.0.slot].owner & !ARGUMENT].location = location;
    }

    /// Makes every user use `new` instead.
    #[track_caller]
    pub fn replace_uses(self, ir: &mut impl Edit, new: Self) {
        ir.ir_mut().replace_uses(self, new, None);
    }

    /// Makes the uses that `select` accepts use `new` instead.
    #[track_caller]
    pub fn replace_uses_if(self, ir: &mut impl Edit, new: Self, mut select: impl FnMut(&Ir, Use) -> bool) {
        ir.ir_mut().replace_uses(self, new, Some(&mut select));
    }
}

type Selector<'a> = &'a mut dyn FnMut(&Ir, Use) -> bool;

impl Ir {
    #[track_caller]
    fn replace_uses(&mut self, old: Value, new: Value, mut select: Option<Selector>) {
        let mut slot = self.value_data(old).1.first_use;
        self.require_values(&[new], old.0.arena);
        if old == new || slot == NONE {
            return;
        }
        if select.is_none() {
            let (arena, journal) = self.arena_and_journal(old.0.arena);
            while slot != NONE {
                let UseData { op, next, .. } = arena.uses[slot];
                arena.link(Target::Value, slot, op, new.0.slot);
                journal.iter_mut().for_each(|log| log.push(Change::Modified(arena.op(op))));
                slot = next;
            }
            arena.values[old.0.slot].first_use = NONE;
        }
        while slot != NONE {
            let arena = self.arena(old.0.arena);
            let (operand, next) = (arena.operand_use(slot), arena.uses[slot].next);
            if select.as_mut().is_none_or(|select| select(self, operand)) {
                self.arena_mut(old.0.arena).retarget(Target::Value, slot, new.0.slot);
                self.record(Change::Modified(operand.op));
            }
            slot = next;
        }
        self.record(Change::Released(old));
    }
}
