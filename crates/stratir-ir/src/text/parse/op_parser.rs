//! What the hand-written syntax of an op calls.

use std::fmt::Display;

use super::draft::Draft;
use super::op::{Reader, Trailing, add_attributes};
use super::{Parser, ValueRef};
use crate::definition::Arity;
use crate::{Attribute, Diagnostic, Dictionary, Field, Ir, Op, OpKind, PropertyKind, Region, Result, Type};

/// A block argument that an op's own syntax names, such as the induction variable of a loop.
#[derive(Clone, Debug)]
pub struct Argument<'s> {
    /// The name.
    pub name: ValueRef<'s>,
    /// The type.
    pub ty: Type,
    /// The attributes written after the type.
    pub attributes: Dictionary,
    pub(super) location: Option<Trailing<'s>>,
}

impl<'s> Argument<'s> {
    /// An argument whose type is written elsewhere, or not at all.
    pub fn new(name: ValueRef<'s>, ty: Type) -> Self {
        Self { name, ty, attributes: Dictionary::default(), location: None }
    }
}

impl<'s> Parser<'s> {
    /// `%name: type`, then a dictionary if `with_attributes`, then perhaps a location.
    pub fn argument(&mut self, with_attributes: bool) -> Result<Argument<'s>> {
        let (name, ty) = (self.value_name()?, self.colon_type()?);
        let attributes = if with_attributes { self.optional_dictionary()? } else { Dictionary::default() };
        Ok(Argument { name, ty, attributes, location: self.trailing_location()? })
    }

    /// `%name` and perhaps a location, for an argument of a type that is written elsewhere.
    pub fn untyped_argument(&mut self, ty: Type) -> Result<Argument<'s>> {
        let name = self.value_name()?;
        Ok(Argument { location: self.trailing_location()?, ..Argument::new(name, ty) })
    }

    /// Reads and drops `loc(…)`, if it is next.
    pub(crate) fn skip_location(&mut self) -> Result<()> {
        self.trailing_location().map(drop)
    }
}

/// Reads one op, from just after its name. It dereferences to a [`Parser`].
///
/// The syntax hands over operands, types, properties and regions by [`Field`], in any order. Types that follow
/// from the op's definition may be left out, and `operandSegmentSizes` is worked out.
pub struct OpParser<'r, 's> {
    pub(super) reader: &'r mut Reader<'s>,
    pub(super) draft: Draft<'s>,
}

impl<'s> std::ops::Deref for OpParser<'_, 's> {
    type Target = Parser<'s>;

    #[inline]
    fn deref(&self) -> &Parser<'s> {
        &self.reader.parser
    }
}

impl std::ops::DerefMut for OpParser<'_, '_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.reader.parser
    }
}

impl<'s> OpParser<'_, 's> {
    /// An error at the op's name. The message follows that name, so it starts with a verb.
    pub fn op_error(&self, message: impl Display) -> Diagnostic {
        self.error_at(self.draft.position, format!("`{}` {message}", self.draft.state.definition.name()))
    }

    pub(crate) fn definition(&self) -> &'static crate::OpDefinition {
        self.draft.state.definition
    }

    /// Adds operands to a field.
    pub fn add_operands(&mut self, field: Field, names: impl IntoIterator<Item = ValueRef<'s>>) {
        self.draft.operands.extend(names.into_iter().map(|name| (field, name)));
    }

    /// Adds types for the values of an operand or result field.
    pub fn add_types(&mut self, field: Field, types: impl IntoIterator<Item = Type>) {
        self.draft.types.extend(types.into_iter().map(|ty| (field, ty)));
    }

    /// Gives one type to all the operands that a field has so far.
    pub fn type_all(&mut self, field: Field, ty: Type) {
        self.add_types(field, std::iter::repeat_n(ty, self.operand_count(field)));
    }

    /// How many operands a field has so far.
    pub fn operand_count(&self, field: Field) -> usize {
        self.draft.operands.iter().filter(|entry| entry.0 == field).count()
    }

    /// The first type that a field has been given.
    pub fn type_of(&self, field: Field) -> Option<Type> {
        self.draft.types.iter().find(|entry| entry.0 == field).map(|entry| entry.1)
    }

    /// What a property field has been set to.
    pub fn property(&self, field: Field) -> Option<Attribute> {
        self.draft.state.property(field)
    }

    /// Sets a property field.
    pub fn set_property(&mut self, field: Field, value: impl Into<Option<Attribute>>) {
        self.draft.state.set_property(field, value);
    }

    /// Sets a property field of kind `P` from its Rust value.
    pub fn set<P: PropertyKind>(&mut self, field: Field, value: P::Value) {
        self.set_property(field, P::encode(self.context(), value));
    }

    /// Sets the property of that name if the op has one, and a discardable attribute if not.
    pub fn set_attribute(&mut self, name: &str, value: Attribute) {
        self.draft.state.set(self.reader.parser.context, name, value);
    }

    /// Reads a field as `$field` in a format would: as many operands, regions or successors as it takes, or a property.
    #[inline]
    pub fn field(&mut self, field: Field) -> Result<()> {
        if matches!(field, Field::Operand(_)) && self.draft.state.definition.is_fixed {
            return self.reader.parser.operand().map(|name| self.draft.operands.push((field, name)));
        }
        self.any_field(field)
    }

    fn any_field(&mut self, field: Field) -> Result<()> {
        let definition = self.draft.state.definition;
        let arity = definition.arity(field);
        let at_item = match field {
            Field::Property(slot) => {
                let parse = definition.properties[slot as usize].parse;
                let value = if arity == Arity::Optional { self.optional(parse)? } else { Some(parse(self)?) };
                self.set_property(field, value);
                return Ok(());
            }
            Field::Region(_) => self.at("{"),
            Field::Successor(_) => self.kind() == super::TokenKind::Block,
            _ => self.at_operand(),
        };
        let mut more = at_item || arity == Arity::One;
        while more {
            match field {
                Field::Region(_) => self.region(field, &[]).map(drop)?,
                Field::Successor(_) => self.successor(field)?,
                _ => self.reader.parser.operand().map(|name| self.draft.operands.push((field, name)))?,
            }
            more = arity == Arity::Many && self.eat(",");
        }
        Ok(())
    }

    /// Reads the types of a field as `type($field)` in a format would.
    pub fn field_types(&mut self, field: Field) -> Result<()> {
        let arity = self.draft.state.definition.arity(field);
        let mut more = arity == Arity::One || self.at_type();
        while more {
            let ty = self.ty()?;
            self.draft.types.push((field, ty));
            more = arity == Arity::Many && self.eat(",");
        }
        Ok(())
    }

    /// Reads one `^block` into a successor field.
    pub fn successor(&mut self, field: Field) -> Result<()> {
        let block = self.reader.block_name()?;
        self.draft.successors.push((field, block));
        Ok(())
    }

    /// Reads `(%a, %b : t, u)` into an operand field, if it is next, and says how many operands there were.
    pub fn successor_operands(&mut self, field: Field) -> Result<usize> {
        if !self.eat("(") {
            return Ok(0);
        }
        let names = self.operands()?;
        let types = if names.is_empty() { Default::default() } else { self.expect(":").and_then(|()| self.types())? };
        if names.len() != types.len() {
            return Err(self.error(format!("there are {} values, but {} types", names.len(), types.len())));
        }
        self.expect(")")?;
        self.add_types(field, types);
        self.add_operands(field, names.iter().copied());
        Ok(names.len())
    }

    /// Reads one `{ … }` into a region field. If there are `arguments`, the entry block gets them.
    ///
    /// An op with an implicit terminator gets that added where it is missing. A region that is never read is empty.
    pub fn region(&mut self, field: Field, arguments: &[Argument<'s>]) -> Result<Region> {
        let (Field::Region(index), definition) = (field, self.draft.state.definition) else {
            panic!("{field:?} is not a region field")
        };
        let region = self.reader.region(definition, &mut self.draft.body, arguments)?;
        self.draft.region_fields.push(index);
        if let Some(terminator) = definition.traits.iter().find_map(|info| info.terminator) {
            self.terminate(region, terminator());
        }
        Ok(region)
    }

    /// Has `finish` run on the op once that is made, to build what the text only implies, such as a body.
    ///
    /// The op has not been verified by then.
    #[doc(hidden)]
    pub fn finish_with(&mut self, finish: impl FnOnce(Op, &mut Ir) -> Result<()> + 'static) {
        self.draft.finish = Some(Box::new(finish));
    }

    /// Whether a region that was just read has no blocks.
    pub fn is_empty(&self, region: Region) -> bool {
        region.is_empty(&self.reader.ir)
    }

    /// Gives a region that was just read a block, if it has none.
    pub fn ensure_block(&mut self, region: Region) {
        if self.is_empty(region) {
            self.reader.new_block(region);
        }
    }

    /// Ends a region that was just read with a `T`, unless it has a terminator.
    pub fn ensure_terminator<T: OpKind>(&mut self, region: Region) {
        self.terminate(region, T::definition());
    }

    /// As [`ensure_terminator`](Self::ensure_terminator), but a new terminator takes the results of the op before it.
    #[doc(hidden)]
    pub fn ensure_forwarding_terminator<T: OpKind>(&mut self, region: Region) {
        let last_op = |ir: &crate::Ir| region.last_block(ir)?.last_op(ir);
        let written = last_op(&self.reader.ir);
        self.terminate(region, T::definition());
        let ir = &mut self.reader.ir;
        if let Some((written, terminator)) = written.zip(last_op(ir)).filter(|(written, last)| written != last) {
            let results = written.results(ir);
            terminator.set_operands(ir, &results);
        }
    }

    /// Reads `{name = value}` if it is next, as `attr-dict` in a format would.
    #[inline]
    pub fn attributes(&mut self) -> Result<()> {
        if !self.at("{") {
            return Ok(());
        }
        let attributes = self.dictionary()?;
        add_attributes(&mut self.draft.state, self.reader.parser.context, attributes)
    }

    /// Reads `attributes {name = value}` if it is next.
    pub fn attributes_with_keyword(&mut self) -> Result<()> {
        match self.eat("attributes") {
            true if !self.at("{") => Err(self.expected("`{`")),
            true => self.attributes(),
            false => Ok(()),
        }
    }

    /// As [`Parser::list`], for items that need the op parser.
    pub fn each(&mut self, open: &str, close: &str, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        self.expect(open)?;
        let mut more = !self.at(close);
        while more {
            item(self)?;
            more = self.eat(",");
        }
        self.close_list(close)
    }
}
