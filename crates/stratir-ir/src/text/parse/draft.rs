//! An op in custom form while it is being read, and how the types that its text leaves out are worked out.

use smallvec::SmallVec;

use super::op::{Body, check_result_count};
use super::{OpParser, Position, ValueRef};
use crate::definition::Arity;
use crate::storage::pool::NONE;
use crate::{Block, Field, InsertionPoint, Location, OpDefinition, OpState, Result, Type};

pub(super) struct Draft<'s> {
    pub state: OpState,
    pub position: Position,
    /// Each list is in the order of the text, with the field that each item belongs to.
    pub operands: SmallVec<[(Field, ValueRef<'s>); 4]>,
    pub types: SmallVec<[(Field, Type); 4]>,
    pub successors: SmallVec<[(Field, Block); 2]>,
    pub body: Body,
    /// The field of each region in `body`.
    pub region_fields: SmallVec<[u8; 8]>,
}

impl Draft<'_> {
    #[inline]
    pub fn new(definition: &'static OpDefinition, position: Position, location: Location) -> Self {
        let (operands, types, successors, region_fields) = Default::default();
        Self {
            state: OpState::new(definition, location),
            position,
            operands,
            types,
            successors,
            body: None,
            region_fields,
        }
    }

    #[inline]
    fn types_of(&self, field: Field) -> impl Iterator<Item = Type> {
        self.types.iter().filter(move |entry| entry.0 == field).map(|entry| entry.1)
    }

    #[inline]
    fn operand_count(&self, field: Field) -> usize {
        self.operands.iter().filter(|entry| entry.0 == field).count()
    }
}

fn index_of(field: Field) -> u8 {
    match field {
        Field::Operand(index) | Field::Successor(index) => index,
        _ => 0,
    }
}

impl OpParser<'_, '_> {
    /// Turns the draft's names and types into a state that an op can be made from.
    pub(super) fn complete(&mut self) -> Result<()> {
        self.draft.operands.sort_by_key(|entry| index_of(entry.0));
        self.spread_operand_types()?;
        self.apply_type_rules();
        self.resolve_operands()?;
        self.settle_results()?;
        if !self.draft.successors.is_empty() {
            self.draft.successors.sort_by_key(|entry| index_of(entry.0));
            self.draft.state.successors = self.draft.successors.iter().map(|entry| entry.1).collect();
        }
        if !self.draft.state.definition.regions.is_empty() {
            self.settle_regions();
        }
        Ok(())
    }

    fn count_mismatch(&self, field: Field, values: usize, types: usize) -> crate::Diagnostic {
        let name = self.draft.state.definition.field_name(field);
        self.op_error(format_args!("has {values} values for `{name}`, but {types} types"))
    }

    /// Gives each operand field its share of the types that were written for all operands.
    fn spread_operand_types(&mut self) -> Result<()> {
        let (values, types) = (self.draft.operands.len(), self.draft.types_of(Field::Operands).count());
        if types > 0 && types != values {
            return Err(self.count_mismatch(Field::Operands, values, types));
        }
        let all = self.draft.types.iter_mut().filter(|entry| entry.0 == Field::Operands);
        all.zip(&self.draft.operands).for_each(|(entry, operand)| entry.0 = operand.0);
        Ok(())
    }

    /// How many types a field gets when they are inferred.
    fn inferred_count(&self, field: Field) -> usize {
        match field {
            Field::Operand(_) => self.draft.operand_count(field),
            Field::Result(_) => (self.draft.state.definition.arity(field) == Arity::One).into(),
            _ => 0,
        }
    }

    fn apply_type_rules(&mut self) {
        let (context, definition) = (self.context(), self.draft.state.definition);
        let known = |draft: &Draft, field| match field {
            Field::Property(_) => {
                draft.state.property(field).and_then(|value| value.as_type(context).or(value.ty(context)))
            }
            Field::Result(0) => draft.types_of(field).next().or_else(|| draft.types_of(Field::Results).next()),
            _ => draft.types_of(field).next(),
        };
        let mut unsettled = true;
        while std::mem::take(&mut unsettled) {
            let before = self.draft.types.len();
            for rule in definition.type_rules {
                let (field, ty) = match (known(&self.draft, rule.source), known(&self.draft, rule.target), rule.derive)
                {
                    (Some(_), Some(_), _) => continue,
                    (Some(source), None, derive) => {
                        (rule.target, derive.map_or(Some(source), |derive| derive(context, source)))
                    }
                    (None, Some(target), None) => (rule.source, Some(target)),
                    _ => (rule.target, None),
                };
                unsettled |= ty.is_none();
                let count = self.inferred_count(field);
                self.draft.types.extend(ty.into_iter().flat_map(|ty| std::iter::repeat_n((field, ty), count)));
            }
            unsettled &= self.draft.types.len() > before;
        }
    }

    /// The error for a field whose type neither the text nor a rule gave.
    #[cold]
    fn untyped(&self, field: Field, values: usize) -> crate::Diagnostic {
        let definition = self.draft.state.definition;
        let sources = definition.type_rules.iter().filter(|rule| rule.target == field).map(|rule| rule.source);
        for source in sources {
            let name = definition.field_name(source);
            if let (Some(ty), Some(info)) = (self.draft.types_of(source).next(), definition.value_field(source)) {
                return self.op_error(format_args!(
                    "needs `{name}` to be {}, not `{}`",
                    (info.describe)(),
                    ty.display(self.context())
                ));
            } else if let Field::Property(_) = source {
                return self.op_error(format_args!("needs `{name}` to be an attribute that has a type"));
            }
        }
        self.count_mismatch(field, values, 0)
    }

    fn resolve_operands(&mut self) -> Result<()> {
        let (context, definition) = (self.context(), self.draft.state.definition);
        let (mut start, mut counts) = (0, SmallVec::<[usize; 8]>::new());
        let as_one_list = self.draft.operands.first().is_some_and(|entry| entry.0 == Field::Operands);
        let fields = (0..if as_one_list { 1 } else { definition.operands.len() as u8 }).map(Field::Operand);
        for field in fields.map(|field| if as_one_list { Field::Operands } else { field }) {
            let values = self.draft.operand_count(field);
            let mut types: SmallVec<[Type; 4]> = self.draft.types_of(field).collect();
            if types.is_empty() && values > 0 {
                let exact = definition.value_field(field).and_then(|info| info.exact);
                types.resize(values, exact.ok_or_else(|| self.untyped(field, values))?(context));
            }
            if types.len() != values {
                return Err(self.count_mismatch(field, values, types.len()));
            }
            for (&(_, name), ty) in self.draft.operands[start..].iter().zip(types) {
                self.draft.state.operands.push(self.reader.resolve(name, ty)?);
            }
            start += values;
            counts.push(values);
        }
        if !as_one_list {
            self.draft.state.set_operand_counts(context, &counts);
        }
        Ok(())
    }

    fn settle_results(&mut self) -> Result<()> {
        let (context, definition) = (self.context(), self.draft.state.definition);
        let mut types: crate::Types = self.draft.types_of(Field::Results).collect();
        let has_types =
            |draft: &Draft| draft.types.iter().any(|entry| matches!(entry.0, Field::Result(_) | Field::Results));
        if let Some(infer) = definition.hooks.infer.filter(|_| !has_types(&self.draft)) {
            types = infer(&self.draft.state, &self.reader.ir)?;
        } else if types.is_empty() {
            for (field, info) in (0..).map(Field::Result).zip(definition.results) {
                let before = types.len();
                types.extend(self.draft.types_of(field));
                if types.len() == before && info.arity == Arity::One {
                    types.push(info.exact.ok_or_else(|| self.untyped(field, 1))?(context));
                }
            }
        }
        self.draft.state.result_types = types;
        check_result_count(&self.draft.state, context)
    }

    /// Makes the regions that the text left out, and puts all in the order of their fields.
    fn settle_regions(&mut self) {
        let definition = self.draft.state.definition;
        for (field, _) in (0..).zip(definition.regions).filter(|(_, info)| !info.variadic) {
            if !self.draft.region_fields.contains(&field) {
                self.reader.new_region(definition, &mut self.draft.body);
                self.draft.region_fields.push(field);
            }
        }
        self.draft.state.regions = 0;
        if let Some((_, regions)) = self.draft.body.as_mut().filter(|_| !self.draft.region_fields.is_sorted()) {
            let mut order: Vec<_> = self.draft.region_fields.iter().zip(regions.iter().copied()).collect();
            order.sort_by_key(|entry| *entry.0);
            *regions = order.into_iter().map(|entry| entry.1).collect();
        }
    }

    /// Ends the last block of a region that was just read with an op of kind `terminator`, unless it has a terminator.
    pub(super) fn terminate(&mut self, region: crate::Region, terminator: &'static OpDefinition) {
        let block = region.last_block(&self.reader.ir).unwrap_or_else(|| self.reader.new_block(region));
        let ir = &mut self.reader.ir;
        if !block.last_op(ir).is_some_and(|last| last.has::<crate::traits::Terminator>(ir)) {
            let op = ir.create(InsertionPoint::End(block), &OpState::new(terminator, self.draft.state.location));
            // A terminator that must have one block in a region, as some do, gets an empty one.
            for (region, _) in op.regions(ir).into_iter().zip(terminator.regions).filter(|(_, info)| info.single_block)
            {
                let arena = ir.arena_mut(region.0.arena);
                let slot = arena.new_block();
                arena.insert_block(slot, region.0.slot, NONE);
            }
        }
    }
}
