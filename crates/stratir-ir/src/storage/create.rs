//! Making ops.

use smallvec::SmallVec;

use super::pool::NONE;
use super::{Block, Change, Ir, Op, Value, Values};
use crate::definition::{DefaultValue, Field, UNREGISTERED};
use crate::traits::IsolatedFromAbove;
use crate::{Attribute, Context, Diagnostic, Dictionary, InsertionPoint, Location, OpDefinition, Result, Type, Types};

/// Everything about an op that is yet to be made. Typed builders fill this in; generic code does so by hand.
#[derive(Clone, Debug)]
pub struct OpState {
    pub(crate) definition: &'static OpDefinition,
    pub(crate) properties: SmallVec<[Option<Attribute>; 4]>,
    /// Where the op comes from.
    pub location: Location,
    /// The operands of all fields, in order.
    pub operands: Values,
    /// The types of the results.
    pub result_types: Types,
    /// The blocks that the op may branch to.
    pub successors: SmallVec<[Block; 2]>,
    /// The number of regions, which start out empty.
    pub regions: usize,
    /// The discardable attributes.
    pub attributes: Dictionary,
}

impl OpState {
    /// The most results that one op can have.
    pub const MAX_RESULTS: usize = u16::MAX as usize;

    /// An op with the regions that its definition asks for, and nothing else.
    #[inline(always)]
    pub fn new(definition: &'static OpDefinition, location: Location) -> Self {
        Self {
            definition,
            properties: match definition.properties.len() {
                count @ 0..=4 => SmallVec::from_buf_and_len([None; 4], count),
                count => SmallVec::from_elem(None, count),
            },
            location,
            operands: Values::new(),
            result_types: Types::new(),
            successors: SmallVec::new(),
            regions: definition.regions.iter().filter(|region| !region.variadic).count(),
            attributes: Dictionary::default(),
        }
    }

    /// An op of that name: the registered one if there is one, else an unregistered op.
    pub fn named(context: &Context, name: &str, location: Location) -> Self {
        if let Some(definition) = context.op_definition(name) {
            return Self::new(definition, location);
        }
        let mut state = Self::new(&UNREGISTERED, location);
        state.properties[0] = Some(Attribute::string(context, name));
        state
    }

    /// The kind of op.
    pub fn definition(&self) -> &'static OpDefinition {
        self.definition
    }

    /// The value of a property field.
    #[track_caller]
    pub fn property(&self, field: Field) -> Option<Attribute> {
        self.properties[field.property_slot()]
    }

    /// Sets a property field.
    #[inline]
    #[track_caller]
    pub fn set_property(&mut self, field: Field, value: impl Into<Option<Attribute>>) {
        self.properties[field.property_slot()] = value.into();
    }

    /// Sets the property of that name if the op has one, and a discardable attribute if not.
    pub fn set(&mut self, context: &Context, name: &str, value: Attribute) {
        match self.definition.property_slot(name) {
            Some(slot) => self.properties[slot] = Some(value),
            None => self.attributes.set(context, name, value),
        }
    }

    /// Records how many operands each field has, for an op that needs to be told.
    pub fn set_operand_counts(&mut self, context: &Context, counts: &[usize]) {
        if let Some(slot) = self.definition.operand_segments {
            let counts: SmallVec<[i32; 8]> = counts.iter().map(|&count| count as i32).collect();
            self.properties[slot as usize] = Some(Attribute::i32_array(context, &counts));
        }
    }

    /// The operands of a field.
    #[track_caller]
    pub fn values(&self, context: &Context, field: Field) -> &[Value] {
        let Field::Operand(field) = field else { panic!("{field:?} is not an operand field") };
        let segments = self.definition.operand_segments.and_then(|slot| self.properties[slot as usize]);
        &self.operands[self.definition.operand_range(context, field.into(), self.operands.len(), segments)]
    }

    /// An error about the op to be. The message follows the op's name, so it starts with a verb.
    pub fn error(&self, context: &Context, message: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::error(format!("`{}` {message}", self.definition.name())).at(context, self.location)
    }

    /// The type of a result field that follows from the op's other fields. The results before it must be there.
    pub(crate) fn inferred_type(&self, ir: &Ir, index: u8) -> Result<Type> {
        let definition = self.definition;
        let Some(rule) = definition.type_rules.iter().find(|rule| rule.target == Field::Result(index)) else {
            let exact = definition.results[index as usize].exact;
            return exact.map(|exact| exact(ir)).ok_or_else(|| self.error(ir, "has a result whose type is not known"));
        };
        let source = match rule.source {
            Field::Operand(_) => self.values(ir, rule.source).first().map(|value| value.ty(ir)),
            Field::Result(other) => self.result_types.get(other as usize).copied(),
            _ => self.property(rule.source).and_then(|value| value.as_type(ir).or(value.ty(ir))),
        };
        source.and_then(|ty| rule.derive.map_or(Some(ty), |derive| derive(ir, ty))).ok_or_else(|| {
            let given = source.map_or_else(|| "none".to_owned(), |ty| ty.display(ir).to_string());
            let (result, source) = (definition.field_name(rule.target), definition.field_name(rule.source));
            self.error(ir, format_args!("cannot tell the type of `{result}` from that of `{source}`, `{given}`"))
        })
    }

    /// Reports a stale operand at the caller's line, and not somewhere inside a hook.
    #[inline]
    #[track_caller]
    fn require_operands(&self, ir: &Ir) {
        for &operand in &self.operands {
            ir.value_data(operand);
        }
    }

    /// Adds the type of the result field `index`, which follows from the other fields.
    ///
    /// Where it cannot follow, because an operand has a wrong type, the result is `none` and the verifier says why.
    #[doc(hidden)]
    #[track_caller]
    pub fn infer_result(&mut self, ir: &Ir, index: u8) {
        self.require_operands(ir);
        self.result_types.push(self.inferred_type(ir, index).unwrap_or(Type::NONE));
    }

    /// As [`infer_result`](Self::infer_result), for an op with an `infer` hook.
    #[doc(hidden)]
    #[track_caller]
    pub fn infer_results(&mut self, ir: &Ir) {
        self.require_operands(ir);
        let inferred = self.definition.hooks.infer.and_then(|infer| infer(self, ir).ok());
        self.result_types = inferred.unwrap_or_else(|| Types::from_elem(Type::NONE, self.definition.results.len()));
    }
}

impl Field {
    #[inline]
    #[track_caller]
    pub(crate) fn property_slot(self) -> usize {
        let Self::Property(slot) = self else { panic!("{self:?} is not a property field") };
        slot.into()
    }
}

/// Regions that were made before their op, with the arena that they are in.
pub(crate) type Body = (u32, SmallVec<[u32; 4]>);

impl Ir {
    /// Makes an op at `point`. Properties that have a default and were not set get it.
    #[track_caller]
    pub fn create(&mut self, point: InsertionPoint, state: &OpState) -> Op {
        self.create_with(point, state, None)
    }

    #[track_caller]
    pub(crate) fn create_with(&mut self, point: InsertionPoint, state: &OpState, body: Option<Body>) -> Op {
        let (arena, list, before) = point.resolve(self);
        self.require_values(&state.operands, arena);
        for &successor in &state.successors {
            self.block_data(successor);
            self.require_local("block", successor.0, arena);
        }
        let op = self.create_unchecked((arena, list, before), state, body);
        self.record(Change::Created(op));
        op
    }

    /// For a caller that knows the operands and successors to be live, and of that arena.
    #[track_caller]
    pub(crate) fn create_unchecked(&mut self, place: (u32, u32, u32), state: &OpState, body: Option<Body>) -> Op {
        let ((arena, list, before), op) = (place, self.create_detached(place.0, state, body));
        self.arena_mut(arena).insert_op(op.0.slot, list, before);
        op
    }

    pub(super) fn create_root(&mut self, state: OpState) -> Op {
        let arena = self.new_arena();
        let root = self.create_detached(arena, &state, None);
        *self.root.insert(root)
    }

    #[inline(always)]
    #[track_caller]
    fn create_detached(&mut self, id: u32, state: &OpState, body: Option<Body>) -> Op {
        assert!(state.result_types.len() <= OpState::MAX_RESULTS, "an op has at most 65,535 results");
        let definition = state.definition;
        let arena = self.arena_mut(id);
        let slot = arena.new_op(state);
        let op = arena.op(slot);
        if state.regions > 0 || body.is_some() || !state.successors.is_empty() {
            let (body, regions) = body.unwrap_or_else(|| {
                let isolated = state.regions > 0 && definition.has::<IsolatedFromAbove>();
                let body = if isolated { self.new_arena() } else { id };
                (body, (0..state.regions).map(|_| self.arena_mut(body).new_region(NONE)).collect())
            });
            self.adopt(op, body, &regions);
            self.arena_mut(id).add_structure(slot, body, regions, &state.successors);
        }
        for (index, (field, &value)) in definition.properties.iter().zip(&state.properties).enumerate() {
            let value = value.or_else(|| {
                let default = field.default.as_ref().filter(|_| !field.optional)?;
                Some(self.default_value(default))
            });
            if value.is_some() {
                self.retain(id, value);
                self.arena_mut(id).set_property(slot, index, value);
            }
        }
        if !state.attributes.is_empty() {
            let attributes = Some(state.attributes.clone().intern(self));
            self.retain(id, attributes);
            self.arena_mut(id).ops[slot].attributes = attributes;
        }
        op
    }

    #[inline]
    fn default_value(&mut self, default: &'static DefaultValue) -> Attribute {
        const PLACES: usize = 251;
        let key = std::ptr::from_ref(default).addr();
        match self.defaults.get(key % PLACES) {
            Some(&(known, value)) if known == key => value,
            _ => {
                self.defaults.resize(PLACES, (0, Attribute::UNIT));
                self.defaults[key % PLACES] = (key, (default.make)(&self.context));
                self.defaults[key % PLACES].1
            }
        }
    }

    /// Points regions back at their op. For the body of a function, that does not count as a change.
    pub(super) fn adopt(&mut self, op: Op, body: u32, regions: &[u32]) {
        if body == op.0.arena {
            let arena = self.arena_mut(body);
            regions.iter().for_each(|&region| arena.regions[region].op = op.0.slot);
        } else if let Some(arena) = &mut self.arenas[body as usize] {
            arena.owner = Some(op);
        }
    }

    /// A value that nothing defines, to stand in for one that is not there yet.
    pub(crate) fn placeholder(&mut self, arena: u32, ty: Type) -> Value {
        let arena = self.arena_mut(arena);
        let slot = arena.new_values(&[ty], NONE);
        arena.value(slot)
    }
}

impl Op {
    /// All of the op but the contents of its regions, to change and make again.
    #[track_caller]
    pub fn state(self, ir: &Ir) -> OpState {
        let (arena, data) = ir.op_data(self);
        OpState {
            definition: data.definition,
            properties: (0..data.definition.properties.len()).map(|slot| arena.property(data, slot)).collect(),
            location: data.location,
            operands: self.operands(ir),
            result_types: self.result_types(ir),
            successors: self.successors(ir),
            regions: self.region_count(ir),
            attributes: self.attributes(ir).clone(),
        }
    }
}
