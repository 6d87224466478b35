//! An op in custom form while it is being read, and how the types that its text leaves out are worked out.

use smallvec::SmallVec;

use super::op::{Body, check_result_count};
use super::{OpParser, Position, ValueRef};
use crate::definition::Arity;
use crate::storage::pool::NONE;
use crate::traits::SameType;
use crate::{Block, Context, Field, InsertionPoint, Ir, Location, Op, OpDefinition, OpState, Result, Type};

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
    pub finish: Option<Finish>,
}

type Finish = Box<dyn FnOnce(Op, &mut Ir) -> Result<()>>;

impl Draft<'_> {
    #[inline(always)]
    pub fn new(definition: &'static OpDefinition, position: Position, location: Location) -> Self {
        Self {
            state: OpState::new(definition, location),
            position,
            operands: SmallVec::new(),
            types: SmallVec::new(),
            successors: SmallVec::new(),
            body: None,
            region_fields: SmallVec::new(),
            finish: None,
        }
    }

    #[inline]
    fn types_of(&self, field: Field) -> impl Iterator<Item = Type> {
        self.types.iter().filter(move |entry| entry.0 == field).map(|entry| entry.1)
    }
}

/// What the text gave one operand or result field.
#[derive(Clone, Copy, Default)]
struct Tally {
    values: u32,
    types: u32,
    /// The first of the types or, if there are none, what a rule says that they all are.
    ty: Option<Type>,
}

/// The operand fields, then the result fields, then `operands` and `results` as wholes.
struct Tallies {
    all: SmallVec<[Tally; 8]>,
    operand_fields: usize,
}

impl std::ops::Index<Field> for Tallies {
    type Output = Tally;

    #[inline]
    fn index(&self, field: Field) -> &Tally {
        &self.all[self.position(field)]
    }
}

impl std::ops::IndexMut<Field> for Tallies {
    #[inline]
    fn index_mut(&mut self, field: Field) -> &mut Tally {
        let position = self.position(field);
        &mut self.all[position]
    }
}

impl Tallies {
    #[inline]
    fn position(&self, field: Field) -> usize {
        match field {
            Field::Operand(index) => index.into(),
            Field::Result(index) => self.operand_fields + usize::from(index),
            Field::Operands => self.all.len() - 2,
            _ => self.all.len() - 1,
        }
    }

    #[inline]
    fn of(draft: &Draft) -> Self {
        let definition = draft.state.definition;
        let operand_fields = definition.operands.len();
        let all = SmallVec::from_elem(Tally::default(), operand_fields + definition.results.len() + 2);
        let mut this = Self { all, operand_fields };
        draft.operands.iter().for_each(|&(field, _)| this[field].values += 1);
        for &(field, ty) in &draft.types {
            let tally = &mut this[field];
            (tally.types, tally.ty) = (tally.types + 1, tally.ty.or(Some(ty)));
        }
        if let Some(ty) = this[Field::Results].ty.filter(|_| !definition.results.is_empty()) {
            this[Field::Result(0)].ty = Some(ty);
        }
        this
    }

    #[inline]
    fn apply_rules(&mut self, state: &OpState, context: &Context) {
        let (mut unsettled, mut learnt) = (true, true);
        while std::mem::take(&mut unsettled) & std::mem::take(&mut learnt) {
            for rule in state.definition.type_rules {
                let source = match rule.source {
                    Field::Property(_) => {
                        state.property(rule.source).and_then(|it| it.as_type(context).or(it.ty(context)))
                    }
                    field => self[field].ty,
                };
                let (field, ty) = match (source, self[rule.target].ty, rule.derive) {
                    (Some(_), Some(_), _) => continue,
                    (Some(source), None, Some(derive)) => (rule.target, derive(context, source)),
                    (_, None, _) => (rule.target, source),
                    (None, target, None) if !matches!(rule.source, Field::Property(_)) => (rule.source, target),
                    (None, ..) => continue,
                };
                self[field].ty = ty;
                (unsettled, learnt) = (unsettled || ty.is_none(), learnt || ty.is_some());
            }
        }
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
    #[inline]
    pub(super) fn complete(&mut self) -> Result<()> {
        let Draft { state, operands, types, .. } = &mut self.draft;
        if !operands.is_sorted_by_key(|entry| index_of(entry.0)) {
            operands.sort_by_key(|entry| index_of(entry.0));
        }
        let definition = state.definition;
        let is_plain = definition.is_fixed && definition.regions.is_empty() && definition.successors.is_empty();
        // Most ops of most programs: there is one type, and nothing to work out.
        if let [(_, ty)] = **types
            && is_plain
            && definition.has::<SameType>()
        {
            for &(_, name) in operands.iter() {
                state.operands.push(self.reader.resolve(name, ty)?);
            }
            definition.results.iter().for_each(|_| state.result_types.push(ty));
            return Ok(());
        }
        self.complete_by_rules()
    }

    #[inline(never)]
    fn complete_by_rules(&mut self) -> Result<()> {
        if self.draft.types.iter().any(|entry| entry.0 == Field::Operands) {
            self.spread_operand_types()?;
        }
        let mut tallies = Tallies::of(&self.draft);
        tallies.apply_rules(&self.draft.state, self.context());
        self.resolve_operands(&tallies)?;
        self.settle_results(&tallies)?;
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
        if types != values {
            return Err(self.count_mismatch(Field::Operands, values, types));
        }
        let all = self.draft.types.iter_mut().filter(|entry| entry.0 == Field::Operands);
        all.zip(&self.draft.operands).for_each(|(entry, operand)| entry.0 = operand.0);
        Ok(())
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

    /// The type of all values of a field for which the text gave at most one.
    #[inline]
    fn common_type(&self, field: Field, tally: Tally) -> Result<Type> {
        let exact = || Some(self.draft.state.definition.value_field(field)?.exact?(self.context()));
        tally.ty.or_else(exact).ok_or_else(|| self.untyped(field, tally.values.max(1) as usize))
    }

    #[inline]
    fn resolve_operands(&mut self, tallies: &Tallies) -> Result<()> {
        let definition = self.draft.state.definition;
        let fields = (0..definition.operands.len() as u8).map(Field::Operand);
        let mut next = 0;
        for field in fields.clone().chain([Field::Operands]) {
            let tally @ Tally { values, types, .. } = tallies[field];
            if types != 0 && types != values {
                return Err(self.count_mismatch(field, values as usize, types as usize));
            }
            let mut written = 0;
            for _ in 0..values {
                let ty = if types > 1 {
                    written += self.draft.types[written..].iter().take_while(|entry| entry.0 != field).count() + 1;
                    self.draft.types[written - 1].1
                } else {
                    self.common_type(field, tally)?
                };
                self.draft.state.operands.push(self.reader.resolve(self.draft.operands[next].1, ty)?);
                next += 1;
            }
        }
        if definition.operand_segments.is_some() && tallies[Field::Operands].values == 0 {
            let counts: SmallVec<[usize; 8]> = fields.map(|field| tallies[field].values as usize).collect();
            self.draft.state.set_operand_counts(self.reader.parser.context, &counts);
        }
        Ok(())
    }

    #[inline]
    fn settle_results(&mut self, tallies: &Tallies) -> Result<()> {
        let definition = self.draft.state.definition;
        let fields = (0..).map(Field::Result).zip(definition.results);
        let is_unwritten = || fields.clone().all(|(field, _)| tallies[field].types == 0);
        if tallies[Field::Results].types > 0 {
            self.draft.state.result_types = self.draft.types_of(Field::Results).collect();
        } else if let Some(infer) = definition.hooks.infer.filter(|_| is_unwritten()) {
            self.draft.state.result_types = infer(&self.draft.state, &self.reader.ir)?;
        } else {
            for (field, info) in fields {
                if tallies[field].types > 1 {
                    let types: crate::Types = self.draft.types_of(field).collect();
                    self.draft.state.result_types.extend(types);
                } else if tallies[field].types == 1 || info.arity == Arity::One {
                    let ty = self.common_type(field, tallies[field])?;
                    self.draft.state.result_types.push(ty);
                }
            }
        }
        check_result_count(&self.draft.state, self.context())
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
