//! Reading ops, blocks and regions: all that the generic form has, and what every custom form shares.

use smallvec::SmallVec;

use super::draft::Draft;
use super::parallel::Part;
use super::recent::RecentOps;
use super::scopes::Scopes;
use super::stencil::Stencils;
use super::{Argument, MAX_NESTING, OpParser, Parser, Position, TokenKind, ValueRef};
use crate::builtin::Module;
use crate::definition::Syntax;
use crate::storage::pool::{LARGE, NONE};
use crate::text::lexer::Token;
use crate::traits::IsolatedFromAbove;
use crate::{
    Attribute, Block, Diagnostic, Dictionary, InsertionPoint, Ir, Location, Op, OpDefinition, OpKind, OpState, Region,
    Result, Value, deeper,
};

/// Regions made so far for the op being read, and their arena.
pub(super) type Body = Option<(u32, SmallVec<[u32; 4]>)>;

/// `loc(…)` after an op or an argument.
#[derive(Clone, Copy, Debug)]
pub(super) enum Trailing<'s> {
    Known(Location),
    /// An alias that the end of the file may yet define.
    Later(&'s str, Position),
}

pub(super) enum Located {
    Op(Op),
    Argument(Value),
}

/// The state of reading one file.
pub(super) struct Reader<'s> {
    pub parser: Parser<'s>,
    pub ir: Ir,
    /// The arena that ops are being made in.
    pub arena: u32,
    /// Where the text of that arena starts.
    pub arena_start: usize,
    pub scopes: Scopes<'s>,
    pub default_dialect: &'static str,
    pub definitions: RecentOps<'s>,
    pub stencils: Stencils<'s>,
    /// What other threads have read ahead, once they have been asked to.
    pub parts: Option<Vec<Part<'s>>>,
    pub later_locations: Vec<(Located, &'s str, Position)>,
}

impl<'s> Parser<'s> {
    pub(super) fn trailing_location(&mut self) -> Result<Option<Trailing<'s>>> {
        if !self.eat("loc") {
            return Ok(None);
        }
        self.between("(", ")", |parser| {
            if parser.at_alias()
                && parser.at_plain_name()
                && !parser.attribute_aliases.contains_key(&parser.peek()[1..])
            {
                let position = parser.position();
                return Ok(Some(Trailing::Later(&parser.advance()[1..], position)));
            }
            Ok(Some(Trailing::Known(parser.location()?)))
        })
    }
}

impl<'s> Reader<'s> {
    pub fn new(parser: Parser<'s>, ir: Ir) -> Self {
        let (arena, scopes, definitions) = (ir.body().0.arena, Scopes::new(parser.text), RecentOps::new());
        Self {
            parser,
            ir,
            arena,
            arena_start: 0,
            scopes,
            default_dialect: "builtin",
            definitions,
            stencils: Stencils::default(),
            parts: None,
            later_locations: Vec::new(),
        }
    }

    /// Reads one op into the end of `block`.
    #[inline(always)]
    pub fn op(&mut self, block: Block) -> Result<()> {
        // Most ops have one result or none, and are laid out as the printer does it.
        let Token { kind, start, end, .. } = self.parser.token;
        let is_named = kind == TokenKind::Value && self.parser.text.as_bytes()[end..].starts_with(b" = ");
        let Some(op) = self.op_by_stencil(if is_named { end + " = ".len() } else { start }, block) else {
            return self.any_op(block);
        };
        let name = ValueRef { name: &self.parser.text[start..end], number: 0, position: Position(start) };
        self.finish_op(op, Position(start), &[(name, 1)][..is_named.into()])
    }

    #[inline(never)]
    fn any_op(&mut self, block: Block) -> Result<()> {
        let start = self.parser.position();
        let mut names = SmallVec::<[(ValueRef, u32); 2]>::new();
        while !names.is_empty() || self.parser.at_operand() {
            let name = self.parser.value_name()?;
            let count = if self.parser.eat(":") { self.parser.integer()? } else { 1 };
            if count == 0 {
                return Err(self.parser.error_at(name.position, "a group of results cannot be empty"));
            }
            names.push((name, count));
            if !self.parser.eat(",") {
                self.parser.expect("=")?;
                break;
            }
        }
        let op = match self.parser.kind() {
            TokenKind::Word => self.custom_op(block)?,
            TokenKind::String => self.generic_op(block)?,
            _ => return Err(self.parser.expected("an op")),
        };
        self.finish_op(op, start, &names)
    }

    /// Reads the op's location, and gives its results the names that stood before it, each with its count.
    #[inline(always)]
    fn finish_op(&mut self, op: Op, start: Position, names: &[(ValueRef<'s>, u32)]) -> Result<()> {
        if self.parser.at("loc")
            && let Some(trailing) = self.parser.trailing_location()?
        {
            self.locate(Located::Op(op), trailing);
        }
        let (named, count) = (names.iter().map(|name| name.1 as usize).sum::<usize>(), op.result_count(&self.ir));
        if named != 0 && named != count {
            return Err(self
                .parser
                .error_at(start, format!("`{}` has {count} results, but {named} are named", op.name(&self.ir))));
        }
        if op.0.slot == LARGE {
            let (here, end) = (self.parser.token.start, self.parser.text.len());
            self.ir.arena_mut(self.arena).reserve_times((end - here) / (here - self.arena_start) + 1);
        }
        let mut index = 0;
        for &(name, count) in names {
            for number in 0..count {
                self.define(ValueRef { number, ..name }, op.result(&self.ir, index))?;
                index += 1;
            }
        }
        Ok(())
    }

    pub fn locate(&mut self, what: Located, trailing: Trailing<'s>) {
        match (trailing, what) {
            (Trailing::Known(location), Located::Op(op)) => op.set_location(&mut self.ir, location),
            (Trailing::Known(location), Located::Argument(value)) => value.set_location(&mut self.ir, location),
            (Trailing::Later(alias, position), what) => self.later_locations.push((what, alias, position)),
        }
    }

    #[cold]
    fn unknown_op(&self, position: Position, name: &str) -> Diagnostic {
        let known = self.ir.dialects().flat_map(|dialect| dialect.ops()).map(OpDefinition::name);
        let error = self.parser.error_at(position, format!("unknown op `{name}`")).suggest(name, known);
        match name.split_once('.') {
            Some((dialect, _)) if self.ir.dialect(dialect).is_none() => error
                .note(Location::UNKNOWN, format!("the dialect `{dialect}` is not registered"))
                .help("with `--allow-unregistered-dialect`, ops of unknown dialects are accepted in generic form"),
            _ => error,
        }
    }

    fn custom_op(&mut self, block: Block) -> Result<Op> {
        let definition = self.definitions.find(&self.parser, self.default_dialect);
        let (position, name) = (self.parser.position(), self.parser.advance());
        let (definition, is_regular) = definition.ok_or_else(|| self.unknown_op(position, name))?;
        let outer_dialect = std::mem::replace(&mut self.default_dialect, definition.default_dialect);
        let location = self.parser.location_of(position);
        let mut parser = OpParser { reader: self, draft: Draft::new(definition, position, location) };
        match definition.syntax {
            Syntax::Format(elements) => parser.elements(elements)?,
            Syntax::Custom { parse, .. } => parse(&mut parser)?,
            Syntax::Generic => return Err(parser.op_error("has only the generic form, with its name in quotes")),
        }
        parser.complete()?;
        let OpParser { draft, reader } = &mut parser;
        let op =
            reader.ir.create_unchecked(InsertionPoint::End(block).resolve(&reader.ir), &draft.state, draft.body.take());
        if let Some(finish) = draft.finish.take() {
            finish(op, &mut reader.ir)?;
        } else if is_regular && reader.parser.depth < MAX_NESTING / 2 {
            let offsets: SmallVec<[_; 4]> = draft.operands.iter().map(|(_, name)| name.position.0).collect();
            reader.cut_stencil(op, position.0, &offsets);
        }
        self.default_dialect = outer_dialect;
        Ok(op)
    }

    fn generic_op(&mut self, block: Block) -> Result<Op> {
        let (position, context) = (self.parser.position(), self.parser.context);
        let name = self.parser.string()?.as_str(context);
        let mut state = OpState::named(context, name, self.parser.location_of(position));
        let (definition, dialect) = (state.definition, name.split_once('.').map_or("", |(dialect, _)| dialect));
        if name.is_empty() || name.contains('\0') {
            return Err(self.parser.error_at(position, "an op's name cannot be empty or hold a null byte"));
        } else if definition.is_unregistered()
            && (context.dialect(dialect).is_some() || !context.allows_unregistered_dialects())
        {
            return Err(self.unknown_op(position, name));
        }
        let operands = self.parser.between("(", ")", Parser::operands)?;
        if self.parser.eat("[") {
            state.successors.push(self.block_name()?);
            while self.parser.eat(",") {
                state.successors.push(self.block_name()?);
            }
            self.parser.close_list("]")?;
        }
        if self.parser.at("<") {
            match self.parser.between("<", ">", Parser::attribute)? {
                properties if definition.is_unregistered() => state.properties[1] = Some(properties),
                properties => {
                    let not_a_dictionary = || state.error(context, "needs a dictionary for its properties");
                    let properties = properties.as_dictionary(context).ok_or_else(not_a_dictionary)?;
                    set_properties(&mut state, context, properties)?;
                }
            }
        }
        let mut body = None;
        if self.parser.eat("(") {
            self.region(definition, &mut body, &[])?;
            while self.parser.eat(",") {
                self.region(definition, &mut body, &[])?;
            }
            self.parser.close_list(")")?;
        }
        add_attributes(&mut state, context, self.parser.optional_dictionary()?)?;
        self.parser.expect(":")?;
        let (type_position, signature) = (self.parser.position(), self.parser.function_type()?);
        if operands.len() != signature.inputs.len() {
            let message =
                format!("the op has {} operands, but its type has {}", operands.len(), signature.inputs.len());
            return Err(self.parser.error_at(type_position, message));
        }
        state.operands =
            operands.iter().zip(signature.inputs).map(|(&name, ty)| self.resolve(name, ty)).collect::<Result<_>>()?;
        if let Some(slot) = definition.property_slot("operandSegmentSizes").filter(|_| operands.is_empty()) {
            state.properties[slot]
                .get_or_insert_with(|| Attribute::i32_array(context, &vec![0; definition.operands.len()]));
        }
        (state.result_types, state.regions) = (signature.results, 0);
        check_result_count(&state, context)?;
        Ok(self.ir.create_with(InsertionPoint::End(block), &state, body))
    }

    /// Adds an empty region to those of an op that is yet to be made.
    pub fn new_region(&mut self, definition: &OpDefinition, body: &mut Body) -> Region {
        let (arena, regions) = body.get_or_insert_with(|| {
            (if definition.has::<IsolatedFromAbove>() { self.ir.new_arena() } else { self.arena }, SmallVec::new())
        });
        let arena = self.ir.arena_mut(*arena);
        let slot = arena.new_region(NONE);
        regions.push(slot);
        arena.region(slot)
    }

    pub fn new_block(&mut self, region: Region) -> Block {
        let arena = self.ir.arena_mut(region.0.arena);
        let slot = arena.new_block();
        arena.insert_block(slot, region.0.slot, NONE);
        arena.block(slot)
    }

    /// `{ blocks }`. If there are `arguments`, they are those of the entry block, which then has no label.
    pub fn region(&mut self, definition: &OpDefinition, body: &mut Body, arguments: &[Argument<'s>]) -> Result<Region> {
        self.parser.expect("{")?;
        self.parser.descend()?;
        let (region, start) = (self.new_region(definition, body), self.parser.token.start);
        let outer_arena = std::mem::replace(&mut self.arena, region.0.arena);
        let outer_start = self.arena_start;
        self.arena_start = if self.arena == outer_arena { outer_start } else { start };
        self.scopes.open();
        let is_outermost = self.parser.depth == 1 && definition == Module::definition();
        deeper(|| self.blocks(region, arguments, is_outermost))?;
        self.parser.expect("}")?;
        self.close_scope()?;
        if self.arena != outer_arena {
            self.ir.trim(region);
        }
        (self.arena, self.arena_start, self.parser.depth) = (outer_arena, outer_start, self.parser.depth - 1);
        Ok(region)
    }

    fn blocks(&mut self, region: Region, arguments: &[Argument<'s>], is_outermost: bool) -> Result<()> {
        let at_label = |parser: &Parser| parser.kind() == TokenKind::Block;
        if !arguments.is_empty() && at_label(&self.parser) {
            return Err(self.parser.error("the entry block cannot have a label, since the op names its arguments"));
        }
        let mut unlabelled = !arguments.is_empty() || !at_label(&self.parser) && !self.parser.at("}");
        while unlabelled || !self.parser.at("}") {
            let block = if std::mem::take(&mut unlabelled) {
                arguments.iter().try_for_each(|argument| self.check_unused(argument.name))?;
                let entry = self.new_block(region);
                self.add_arguments(entry, arguments).map(|()| entry)?
            } else {
                self.labelled_block(region)?
            };
            while !at_label(&self.parser) && !self.parser.at("}") {
                if is_outermost { self.outer_op(block) } else { self.op(block) }?;
            }
        }
        Ok(())
    }

    fn labelled_block(&mut self, region: Region) -> Result<Block> {
        let block = self.define_block(region.0.slot)?;
        if self.parser.at("(") {
            let arguments = self.parser.list("(", ")", |parser| parser.argument(false))?;
            self.add_arguments(block, &arguments)?;
        }
        self.parser.expect(":")?;
        Ok(block)
    }

    fn add_arguments(&mut self, block: Block, arguments: &[Argument<'s>]) -> Result<()> {
        for argument in arguments {
            let location = self.parser.location_of(argument.name.position);
            let value = block.add_argument(&mut self.ir, argument.ty, location);
            argument.location.into_iter().for_each(|trailing| self.locate(Located::Argument(value), trailing));
            self.define(argument.name, value)?;
        }
        Ok(())
    }
}

pub(super) fn check_result_count(state: &OpState, context: &crate::Context) -> Result<()> {
    match state.result_types.len() {
        0..=OpState::MAX_RESULTS => Ok(()),
        _ => {
            Err(state
                .error(context, format_args!("has more than {} results, which is the limit", OpState::MAX_RESULTS)))
        }
    }
}

fn slot_of(definition: &OpDefinition, name: &str) -> Option<usize> {
    definition.property_slot(if name == "operand_segment_sizes" { "operandSegmentSizes" } else { name })
}

pub(super) fn set_properties(state: &mut OpState, context: &crate::Context, properties: &Dictionary) -> Result<()> {
    for &(name, value) in properties.entries() {
        let (name, definition) = (name.as_str(context), state.definition);
        let slot = slot_of(definition, name).ok_or_else(|| {
            let known = definition.properties.iter().map(|property| property.name);
            state.error(context, format_args!("has no property `{name}`")).suggest(name, known)
        })?;
        state.properties[slot] = Some(value);
    }
    Ok(())
}

/// Entries that name a property set it; the rest are discardable.
pub(super) fn add_attributes(state: &mut OpState, context: &crate::Context, mut attributes: Dictionary) -> Result<()> {
    let (mut repeated, mut misfit) = (None, None);
    attributes.retain(|name, value| {
        let Some(slot) = slot_of(state.definition, name.as_str(context)) else { return true };
        let field = &state.definition.properties[slot];
        if misfit.is_none() && !(field.accepts)(context, value) {
            misfit = Some((field.name, (field.describe)(), value.display(context)));
        }
        if state.properties[slot].replace(value).is_some() {
            repeated = Some(name);
        }
        false
    });
    // The verifier would say so too, but only if all that follows can be read.
    if let Some((name, wanted, found)) = misfit {
        return Err(state.error(context, format_args!("needs `{name}` to be {wanted}, not `{found}`")));
    }
    if let Some(name) = repeated {
        return Err(state.error(context, format_args!("is given `{}` twice", name.as_str(context))));
    }
    if !state.attributes.is_empty() {
        attributes = Dictionary::new(context, [state.attributes.entries(), attributes.entries()].concat());
    }
    state.attributes = attributes;
    Ok(())
}
