//! The names of values and blocks, and uses that come before their definitions.

use foldhash::HashMap;

use super::op::Reader;
use super::values::ValueTable;
use super::{Parser, Position, TokenKind};
use crate::storage::arena::Arena;
use crate::storage::pool::NONE;
use crate::{Block, Diagnostic, Result, Type, Value};

/// The name of a value where it is used or defined. Two are equal if they name the same value.
#[derive(Clone, Copy, Debug)]
pub struct ValueRef<'s> {
    pub(super) name: &'s str,
    /// The `1` of `%name#1`.
    pub(super) number: u32,
    pub(super) position: Position,
}

impl ValueRef<'_> {
    /// Where the name is in the text.
    pub fn position(self) -> Position {
        self.position
    }
}

impl PartialEq for ValueRef<'_> {
    fn eq(&self, other: &Self) -> bool {
        (self.name.len(), self.number) == (other.name.len(), other.number)
            && self.name.bytes().zip(other.name.bytes()).all(|(a, b)| a == b)
    }
}

impl Eq for ValueRef<'_> {}

impl std::hash::Hash for ValueRef<'_> {
    #[inline]
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        hasher.write(self.name.as_bytes());
        hasher.write_u32(self.number);
    }
}

impl std::fmt::Display for ValueRef<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.number == 0 { write!(f, "`{}`", self.name) } else { write!(f, "`{}#{}`", self.name, self.number) }
    }
}

impl<'s> Parser<'s> {
    /// Whether the name of a value is next.
    #[inline]
    pub fn at_operand(&self) -> bool {
        self.kind() == TokenKind::Value
    }

    /// `%name`, where a value is defined.
    #[inline]
    pub fn value_name(&mut self) -> Result<ValueRef<'s>> {
        if !self.at_operand() {
            return Err(self.expected("a value such as `%x`"));
        }
        Ok(ValueRef { position: self.position(), name: self.advance(), number: 0 })
    }

    /// `%name` or `%name#1`
    #[inline]
    pub fn operand(&mut self) -> Result<ValueRef<'s>> {
        let mut value = self.value_name()?;
        if self.kind() == TokenKind::Hash {
            value.number = self.peek()[1..].parse().map_err(|_| self.unexpected("a result number after `#`"))?;
            self.advance();
        }
        Ok(value)
    }

    /// Any number of operands with commas between them.
    pub fn operands(&mut self) -> Result<Vec<ValueRef<'s>>> {
        if self.at_operand() { self.separated(Self::operand) } else { Ok(Vec::new()) }
    }
}

pub(super) struct Scopes<'s> {
    values: ValueTable<'s>,
    /// The values that are used and not yet defined: a placeholder, and the first use.
    awaited: HashMap<ValueRef<'s>, (Value, Position)>,
    regions: Vec<RegionScope<'s>>,
}

struct RegionScope<'s> {
    defined_before: usize,
    /// Each block, with its first mention until it is defined.
    blocks: HashMap<&'s str, (Block, Option<Position>)>,
}

impl<'s> Scopes<'s> {
    pub fn new(text: &'s str) -> Self {
        Self { values: ValueTable::new(text), awaited: HashMap::default(), regions: Vec::new() }
    }

    pub fn has_no_values(&self) -> bool {
        self.values.len() + self.awaited.len() == 0
    }

    #[inline(always)]
    pub fn defined(&self, name: &ValueRef) -> Option<Value> {
        self.values.get(name).map(|(value, _)| value)
    }

    pub fn known_block(&mut self, name: &str) -> Option<Block> {
        self.blocks().get(name).map(|block| block.0)
    }

    /// The block of that name in the innermost region. It is made when it is first mentioned.
    pub fn block(&mut self, name: &'s str, position: Position, arena: &mut Arena) -> Block {
        let new = || {
            let slot = arena.new_block();
            (arena.block(slot), Some(position))
        };
        self.blocks().entry(name).or_insert_with(new).0
    }

    pub fn open(&mut self) {
        self.regions.push(RegionScope { defined_before: self.values.len(), blocks: HashMap::default() });
    }

    fn blocks(&mut self) -> &mut HashMap<&'s str, (Block, Option<Position>)> {
        &mut self.regions.last_mut().expect("the top level is a region too").blocks
    }
}

impl<'s> Reader<'s> {
    pub fn close_scope(&mut self) -> Result<()> {
        let Some(scope) = self.scopes.regions.pop() else { return Ok(()) };
        self.scopes.values.truncate(scope.defined_before);
        let undefined = scope.blocks.iter().filter_map(|(name, block)| Some((block.1?, name)));
        match undefined.min_by_key(|(position, _)| position.0) {
            Some((position, name)) => {
                Err(self.parser.error_at(position, format!("the block `{name}` is not defined in this region")))
            }
            None => Ok(()),
        }
    }

    /// Fails if some value was used and never defined.
    pub fn check_all_defined(&self) -> Result<()> {
        match self.scopes.awaited.iter().min_by_key(|(_, (_, position))| position.0) {
            Some((name, &(_, position))) => Err(self
                .parser
                .error_at(position, format!("{name} is not defined, or not where it can be seen from here"))),
            None => Ok(()),
        }
    }

    #[inline(always)]
    pub fn resolve(&mut self, name: ValueRef<'s>, ty: Type) -> Result<Value> {
        match self.scopes.values.get(&name) {
            Some((value, _)) if value.0.arena == self.arena && value.ty(&self.ir) == ty => Ok(value),
            found => self.resolve_otherwise(name, ty, found),
        }
    }

    #[inline(never)]
    fn resolve_otherwise(&mut self, name: ValueRef<'s>, ty: Type, found: Option<(Value, Position)>) -> Result<Value> {
        let placeholder = || (self.ir.placeholder(self.arena, ty), name.position);
        let (value, position) = found.unwrap_or_else(|| *self.scopes.awaited.entry(name).or_insert_with(placeholder));
        if value.0.arena != self.arena {
            return Err(self.crossing(name, name.position, position));
        }
        match value.ty(&self.ir) {
            actual if actual == ty => Ok(value),
            actual => Err(self.mismatch(name, ty, actual, position)),
        }
    }

    #[cold]
    fn crossing(&self, name: ValueRef, used: Position, other: Position) -> Diagnostic {
        let error =
            self.parser.error_at(used, format!("{name} belongs to another function; a function cannot capture values"));
        error.note(self.parser.location_of(other), "it is here").help("pass it as an argument")
    }

    #[cold]
    fn mismatch(&self, name: ValueRef, here: Type, there: Type, other: Position) -> Diagnostic {
        let [here, there] = [here, there].map(|ty| ty.display(&self.ir));
        let error =
            self.parser.error_at(name.position, format!("{name} is a `{here}` here, but a `{there}` elsewhere"));
        error.note(self.parser.location_of(other), format!("here it is a `{there}`"))
    }

    /// Fails if a name that an op gives to an argument of its region is taken, even by a use that awaits its definition.
    pub fn check_unused(&self, name: ValueRef<'s>) -> Result<()> {
        let defined = self.scopes.values.get(&name).map(|(_, at)| (at, "it is defined here"));
        let used = || self.scopes.awaited.get(&name).map(|&(_, at)| (at, "it is used here"));
        let Some((earlier, what)) = defined.or_else(used) else { return Ok(()) };
        let error = self.parser.error_at(name.position, format!("the name {name} is taken already"));
        Err(error.note(self.parser.location_of(earlier), what))
    }

    #[inline(always)]
    pub fn define(&mut self, name: ValueRef<'s>, value: Value) -> Result<()> {
        match self.scopes.values.add(&name, value) {
            None if self.scopes.awaited.is_empty() => Ok(()),
            earlier => self.define_otherwise(name, value, earlier),
        }
    }

    #[inline(never)]
    fn define_otherwise(&mut self, name: ValueRef<'s>, value: Value, earlier: Option<Position>) -> Result<()> {
        if let Some(earlier) = earlier {
            let error = self.parser.error_at(name.position, format!("{name} is defined twice"));
            return Err(error.note(self.parser.location_of(earlier), "the first definition is here"));
        }
        let Some((placeholder, used)) = self.scopes.awaited.remove(&name) else { return Ok(()) };
        let (ty, expected) = (value.ty(&self.ir), placeholder.ty(&self.ir));
        if placeholder.0.arena != value.0.arena {
            let error = self.parser.error_at(used, format!("{name} is not defined in this function"));
            return Err(error.note(self.parser.location_of(name.position), "this one belongs to another"));
        } else if ty != expected {
            return Err(self.mismatch(name, ty, expected, used));
        }
        placeholder.replace_uses(&mut self.ir, value);
        self.ir.arena_mut(value.0.arena).free_values(placeholder.0.slot, 1);
        Ok(())
    }

    /// `^name`, which need not be defined yet.
    pub fn block_name(&mut self) -> Result<Block> {
        if self.parser.kind() != TokenKind::Block {
            return Err(self.parser.expected("a block such as `^bb1`"));
        }
        let (position, name) = (self.parser.position(), self.parser.advance());
        Ok(self.scopes.block(name, position, self.ir.arena_mut(self.arena)))
    }

    /// `^name`, as the label of a block that goes at the end of `region`.
    pub fn define_block(&mut self, region: u32) -> Result<Block> {
        let (position, name, block) = (self.parser.position(), self.parser.peek(), self.block_name()?);
        if self.scopes.blocks().insert(name, (block, None)).is_some_and(|(_, mention)| mention.is_none()) {
            return Err(self.parser.error_at(position, format!("the block `{name}` is defined twice")));
        }
        self.ir.arena_mut(self.arena).insert_block(block.0.slot, region, NONE);
        Ok(block)
    }
}
