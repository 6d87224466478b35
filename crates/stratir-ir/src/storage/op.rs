//! Reading an op.

use std::fmt::Display;
use std::ops::Range;

use smallvec::SmallVec;

use super::pool::NONE;
use super::{Block, Ir, Op, Region, Value, Values};
use crate::{Attribute, Diagnostic, Dictionary, Field, Location, OpDefinition, OpKind, Trait, Type, Types};

/// `collect`, for lists that are nearly always a few items long; that spends most of its time on reserving room.
#[inline(always)]
pub(super) fn short_list<T, const N: usize>(items: impl Iterator<Item = T>) -> SmallVec<[T; N]> {
    let mut list = SmallVec::new();
    for item in items {
        list.push(item);
    }
    list
}

impl Ir {
    #[inline]
    #[track_caller]
    pub(crate) fn operand_types(&self, op: Op) -> impl ExactSizeIterator<Item = Type> + Clone {
        let (arena, data) = self.op_data(op);
        arena.uses.run(data.operands, data.operand_count).iter().map(|operand| arena.values[operand.target].ty)
    }

    #[inline]
    #[track_caller]
    pub(crate) fn result_types(&self, op: Op) -> impl ExactSizeIterator<Item = Type> + Clone {
        let (arena, data) = self.op_data(op);
        arena.values.run(data.results, data.result_count.into()).iter().map(|result| result.ty)
    }
}

impl Op {
    /// The descriptor of the op's kind. All unregistered ops share one, whose name is empty.
    #[inline]
    #[track_caller]
    pub fn definition(self, ir: &Ir) -> &'static OpDefinition {
        ir.op_data(self).1.definition
    }

    /// The full name, such as `arith.addi`.
    #[inline]
    #[track_caller]
    pub fn name(self, ir: &Ir) -> &str {
        let (arena, data) = ir.op_data(self);
        let unregistered = data.definition.is_unregistered().then(|| arena.property(data, 0)?.as_str(ir));
        unregistered.flatten().unwrap_or(data.definition.name())
    }

    /// The name of the op's dialect.
    #[track_caller]
    pub fn dialect(self, ir: &Ir) -> &str {
        self.name(ir).split_once('.').map_or("", |(dialect, _)| dialect)
    }

    /// Whether the op has a definition. Nothing is known of one that has not.
    #[inline]
    #[track_caller]
    pub fn is_registered(self, ir: &Ir) -> bool {
        !self.definition(ir).is_unregistered()
    }

    /// Whether the op is of kind `O`.
    #[inline]
    #[track_caller]
    pub fn is<O: OpKind>(self, ir: &Ir) -> bool {
        self.definition(ir) == O::definition()
    }

    /// The typed handle, if the op is of kind `O`.
    #[inline]
    #[track_caller]
    pub fn cast<O: OpKind>(self, ir: &Ir) -> Option<O> {
        self.is::<O>(ir).then(|| O::wrap(self))
    }

    /// Whether the op has a trait.
    #[inline]
    #[track_caller]
    pub fn has<T: Trait>(self, ir: &Ir) -> bool {
        self.definition(ir).has::<T>()
    }

    /// The op as an interface, such as `dyn Call`, if it implements it.
    #[track_caller]
    pub fn interface<I: ?Sized + 'static>(self, ir: &Ir) -> Option<Box<I>> {
        let definition = self.definition(ir);
        if let Some(view) = definition.extensions::<fn(Self) -> Box<I>>().next() {
            return Some(view(self));
        }
        ir.context.0.attached.find::<Box<dyn Fn(Self) -> Box<I> + Send + Sync>>(definition).map(|view| view(self))
    }

    /// Where the op comes from.
    #[inline]
    #[track_caller]
    pub fn location(self, ir: &Ir) -> Location {
        ir.op_data(self).1.location
    }

    /// An error at the op's place. The message follows the op's name, so it starts with a verb.
    #[track_caller]
    pub fn error(self, ir: &Ir, message: impl Display) -> Diagnostic {
        Diagnostic::error(format!("`{}` {message}", self.name(ir))).at(ir, self.location(ir))
    }

    /// The number of operands.
    #[inline]
    #[track_caller]
    pub fn operand_count(self, ir: &Ir) -> usize {
        ir.op_data(self).1.operand_count as usize
    }

    /// The operand at `index`.
    #[inline(always)]
    #[track_caller]
    pub fn operand(self, ir: &Ir, index: usize) -> Value {
        let (arena, data) = ir.op_data(self);
        self.require_index(ir, "operand", index, data.operand_count as usize);
        arena.value(arena.uses[data.operands + index as u32].target)
    }

    /// The operands. The list is a copy, so the IR may change while it is in use.
    #[inline]
    #[track_caller]
    pub fn operands(self, ir: &Ir) -> Values {
        self.operands_in(ir, 0..self.operand_count(ir))
    }

    /// The operands at a range of positions.
    #[inline]
    #[track_caller]
    pub fn operands_in(self, ir: &Ir, range: Range<usize>) -> Values {
        let (arena, data) = ir.op_data(self);
        short_list(arena.uses.run(data.operands, data.operand_count)[range].iter().map(|slot| arena.value(slot.target)))
    }

    /// The types of the operands.
    #[inline]
    #[track_caller]
    pub fn operand_types(self, ir: &Ir) -> Types {
        short_list(ir.operand_types(self))
    }

    /// The number of results.
    #[inline]
    #[track_caller]
    pub fn result_count(self, ir: &Ir) -> usize {
        ir.op_data(self).1.result_count.into()
    }

    /// The result at `index`.
    #[inline(always)]
    #[track_caller]
    pub fn result(self, ir: &Ir, index: usize) -> Value {
        let (arena, data) = ir.op_data(self);
        self.require_index(ir, "result", index, data.result_count.into());
        arena.value(data.results + index as u32)
    }

    /// The results.
    #[inline]
    #[track_caller]
    pub fn results(self, ir: &Ir) -> Values {
        let (arena, data) = ir.op_data(self);
        short_list((data.results..data.results + u32::from(data.result_count)).map(|slot| arena.value(slot)))
    }

    /// The types of the results.
    #[inline]
    #[track_caller]
    pub fn result_types(self, ir: &Ir) -> Types {
        short_list(ir.result_types(self))
    }

    /// Whether no result has a use.
    #[inline]
    #[track_caller]
    pub fn is_unused(self, ir: &Ir) -> bool {
        let (arena, data) = ir.op_data(self);
        arena.values.run(data.results, data.result_count.into()).iter().all(|result| result.first_use == NONE)
    }

    /// The number of regions.
    #[inline]
    #[track_caller]
    pub fn region_count(self, ir: &Ir) -> usize {
        let (arena, data) = ir.op_data(self);
        arena.structure(data).map_or(0, |structure| structure.regions.len())
    }

    /// The region at `index`.
    #[inline]
    #[track_caller]
    pub fn region(self, ir: &Ir, index: usize) -> Region {
        self.require_index(ir, "region", index, self.region_count(ir));
        let (arena, data) = ir.op_data(self);
        let structure = &arena.structures[data.extra];
        ir.arena(structure.body).region(structure.regions[index])
    }

    /// The regions.
    #[inline]
    #[track_caller]
    pub fn regions(self, ir: &Ir) -> SmallVec<[Region; 2]> {
        let (arena, data) = ir.op_data(self);
        let Some(structure) = arena.structure(data) else { return SmallVec::new() };
        let body = ir.arena(structure.body);
        short_list(structure.regions.iter().map(|&region| body.region(region)))
    }

    /// The number of successors.
    #[inline]
    #[track_caller]
    pub fn successor_count(self, ir: &Ir) -> usize {
        let (arena, data) = ir.op_data(self);
        arena.structure(data).map_or(0, |structure| structure.successor_count as usize)
    }

    /// The successor at `index`.
    #[inline]
    #[track_caller]
    pub fn successor(self, ir: &Ir, index: usize) -> Block {
        self.require_index(ir, "successor", index, self.successor_count(ir));
        let (arena, data) = ir.op_data(self);
        arena.block(arena.uses[arena.structures[data.extra].successors + index as u32].target)
    }

    /// The blocks that the op may branch to.
    #[inline]
    #[track_caller]
    pub fn successors(self, ir: &Ir) -> SmallVec<[Block; 2]> {
        let (arena, data) = ir.op_data(self);
        let Some(structure) = arena.structure(data) else { return SmallVec::new() };
        let edges = arena.uses.run(structure.successors, structure.successor_count);
        short_list(edges.iter().map(|edge| arena.block(edge.target)))
    }

    #[inline]
    #[track_caller]
    pub(super) fn require_index(self, ir: &Ir, what: &str, index: usize, count: usize) {
        if index >= count {
            self.refuse_index(ir, what, index, count);
        }
    }

    #[cold]
    #[track_caller]
    fn refuse_index(self, ir: &Ir, what: &str, index: usize, count: usize) -> ! {
        panic!("`{}` has no {what} #{index}: it has {count}", self.name(ir))
    }

    /// The positions of a field's members among the op's operands, results, regions or successors.
    #[inline]
    #[track_caller]
    pub fn field_range(self, ir: &Ir, field: Field) -> Range<usize> {
        let data = ir.op_data(self).1;
        let one = |index: u8, count: usize| usize::from(index).min(count)..(usize::from(index) + 1).min(count);
        match field {
            Field::Operand(index) if data.definition.is_fixed => one(index, data.operand_count as usize),
            Field::Result(index) if data.definition.is_fixed => one(index, data.result_count.into()),
            _ => self.varying_range(ir, field),
        }
    }

    fn varying_range(self, ir: &Ir, field: Field) -> Range<usize> {
        let (arena, data) = ir.op_data(self);
        let definition = data.definition;
        match field {
            Field::Operand(field) => {
                let segments = definition.operand_segments.and_then(|slot| arena.property(data, slot.into()));
                definition.operand_range(ir, field.into(), data.operand_count as usize, segments)
            }
            Field::Result(field) => definition.result_range(field.into(), data.result_count.into()),
            Field::Region(field) => OpDefinition::list_range(definition.regions, field.into(), self.region_count(ir)),
            Field::Successor(field) => {
                OpDefinition::list_range(definition.successors, field.into(), self.successor_count(ir))
            }
            Field::Property(slot) => 0..arena.property(data, slot.into()).is_some().into(),
            Field::Operands => 0..data.operand_count as usize,
            Field::Results => 0..data.result_count.into(),
        }
    }

    /// The values of an operand or result field.
    #[track_caller]
    pub fn values(self, ir: &Ir, field: Field) -> Values {
        let range = self.field_range(ir, field);
        match field {
            Field::Operand(_) | Field::Operands => self.operands_in(ir, range),
            Field::Result(_) | Field::Results => short_list(range.map(|index| self.result(ir, index))),
            _ => panic!("{field:?} is not an operand or result field"),
        }
    }

    /// The attribute in a property field.
    #[inline]
    #[track_caller]
    pub fn field_attribute(self, ir: &Ir, field: Field) -> Option<Attribute> {
        let ((arena, data), slot) = (ir.op_data(self), field.property_slot());
        self.require_index(ir, "property", slot, data.definition.properties.len());
        arena.property(data, slot)
    }

    /// The property (inherent attribute) of that name.
    #[track_caller]
    pub fn property(self, ir: &Ir, name: &str) -> Option<Attribute> {
        let (arena, data) = ir.op_data(self);
        if data.definition.is_unregistered() {
            return arena.property(data, 1)?.as_dictionary(ir)?.get(ir, name);
        }
        arena.property(data, data.definition.property_slot(name)?)
    }

    /// The properties (inherent attributes) that are set, sorted by name.
    #[track_caller]
    pub fn properties(self, ir: &Ir) -> impl Iterator<Item = (&str, Attribute)> {
        let (arena, data) = ir.op_data(self);
        let unregistered = data.definition.is_unregistered();
        let fields = if unregistered { &[] } else { data.definition.properties };
        let opaque = unregistered.then(|| arena.property(data, 1)?.as_dictionary(ir)).flatten();
        let opaque =
            opaque.unwrap_or(Dictionary::EMPTY).entries().iter().map(|(name, value)| (name.as_str(ir), *value));
        fields
            .iter()
            .enumerate()
            .filter_map(|(slot, field)| Some((field.name, arena.property(data, slot)?)))
            .chain(opaque)
    }

    /// The discardable attributes.
    #[inline]
    #[track_caller]
    pub fn attributes(self, ir: &Ir) -> &Dictionary {
        ir.op_data(self).1.attributes.and_then(|all| all.as_dictionary(ir)).unwrap_or(Dictionary::EMPTY)
    }

    /// The property of that name, or else the discardable attribute.
    #[track_caller]
    pub fn attribute(self, ir: &Ir, name: &str) -> Option<Attribute> {
        self.property(ir, name).or_else(|| self.attributes(ir).get(ir, name))
    }

    /// The block that holds the op; the root has none.
    #[inline]
    #[track_caller]
    pub fn block(self, ir: &Ir) -> Option<Block> {
        let (arena, data) = ir.op_data(self);
        arena.block_at(arena.block_of(data))
    }

    /// The region that holds the op.
    #[inline]
    #[track_caller]
    pub fn parent_region(self, ir: &Ir) -> Option<Region> {
        Some(self.block(ir)?.region(ir))
    }

    /// The op that holds this one.
    #[inline]
    #[track_caller]
    pub fn parent(self, ir: &Ir) -> Option<Self> {
        Some(self.block(ir)?.parent(ir))
    }

    /// The ops around this one, innermost first.
    #[track_caller]
    pub fn ancestors(self, ir: &Ir) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(ir), |op| op.parent(ir))
    }

    /// The innermost op of kind `O` around this one.
    #[track_caller]
    pub fn enclosing<O: OpKind>(self, ir: &Ir) -> Option<O> {
        self.ancestors(ir).find_map(|op| op.cast(ir))
    }

    /// Whether `other` is this op, or is inside it.
    #[track_caller]
    pub fn contains(self, ir: &Ir, other: Self) -> bool {
        self == other || other.ancestors(ir).any(|op| op == self)
    }

    /// The next op in the block.
    #[inline]
    #[track_caller]
    pub fn next(self, ir: &Ir) -> Option<Self> {
        let (arena, data) = ir.op_data(self);
        arena.op_at(data.next)
    }

    /// The op before this one in the block.
    #[inline]
    #[track_caller]
    pub fn previous(self, ir: &Ir) -> Option<Self> {
        let (arena, data) = ir.op_data(self);
        arena.op_at(data.previous)
    }

    /// Whether both ops are in one block, and this one comes first. O(1).
    #[inline]
    #[track_caller]
    pub fn is_before(self, ir: &Ir, other: Self) -> bool {
        let (this, that) = (ir.op_data(self).1, ir.op_data(other).1);
        self.0.arena == other.0.arena && this.list == that.list && this.order < that.order
    }
}

/// Matches on the kind of an op, and binds its typed handle. The last arm takes any other op.
///
/// ```
/// use stratir_ir::builtin::{Module, UnrealizedCast};
/// use stratir_ir::prelude::*;
///
/// let ir = Ir::new(&Context::new());
/// let size = match_op!(ir.root(), &ir, {
///     cast: UnrealizedCast => cast.inputs(&ir).len(),
///     module: Module => module.body(&ir).ops(&ir).count(),
///     _ => 1,
/// });
/// assert_eq!(size, 0);
/// ```
#[macro_export]
macro_rules! match_op {
    ($op:expr, $ir:expr, { _ => $otherwise:expr $(,)? }) => {
        $otherwise
    };
    ($op:expr, $ir:expr, { $name:tt: $kind:ty $(where $guard:expr)? => $body:expr, $($rest:tt)+ }) => {{
        let op: $crate::Op = $op.into();
        match op.cast::<$kind>($ir) {
            Some($name) $(if $guard)? => $body,
            _ => $crate::match_op!(op, $ir, { $($rest)+ }),
        }
    }};
}
