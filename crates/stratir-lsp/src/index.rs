//! The names that a file defines, their scopes, and where each is mentioned. Ids are places in the lists of [`Index`].

use std::ops::Range;

use foldhash::HashMap;
use stratir_ir::OpDefinition;

#[derive(Default)]
pub struct Index {
    /// In the order in which they open.
    pub scopes: Vec<Scope>,
    /// In the order of the text, as are the two lists below.
    pub statements: Vec<Statement>,
    pub entities: Vec<Entity>,
    pub mentions: Vec<Mention>,
}

/// A region, or the top level of a part.
#[derive(Default)]
pub struct Scope {
    pub range: Range<usize>,
    pub parent: Option<usize>,
    /// The statement whose region this is.
    pub owner: Option<usize>,
    /// The nearest scope that is a symbol table, which may be this one.
    pub table: usize,
    pub is_isolated: bool,
    pub default_dialect: &'static str,
    /// Entities by their names, which have a sigil and no quotes.
    pub names: HashMap<String, usize>,
}

/// An op, or the definition of an alias.
pub struct Statement {
    pub range: Range<usize>,
    pub name: Range<usize>,
    pub definition: Option<&'static OpDefinition>,
    /// The scope of its first region.
    pub body: Option<usize>,
    /// The entity of the symbol that it defines.
    pub symbol: Option<usize>,
}

pub struct Entity {
    pub name: String,
    pub range: Range<usize>,
    pub scope: usize,
    pub role: Role,
    /// The statement that defines it, or in whose region it is a block or an argument.
    pub maker: Option<usize>,
}

#[derive(Clone, PartialEq)]
pub enum Role {
    /// These results of the maker: several for `%name:2`.
    Results(Range<usize>),
    Argument,
    Block,
    Symbol,
    Alias,
}

/// A definition or a use.
pub struct Mention {
    pub range: Range<usize>,
    pub scope: usize,
    pub entity: Option<usize>,
    /// Whether it follows `::`, and so is looked up in the symbol of the mention before it.
    pub is_nested: bool,
}

impl Index {
    /// A scope and those around it, innermost first.
    pub fn outwards(&self, scope: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(scope), |&scope| self.scopes[scope].parent)
    }

    /// The scopes in which a name with this sigil is looked for.
    pub fn searched(&self, sigil: u8, scope: usize) -> impl Iterator<Item = usize> {
        let first = if sigil == b'@' { self.scopes[scope].table } else { scope };
        self.outwards(first).take(if matches!(sigil, b'@' | b'^') { 1 } else { usize::MAX })
    }

    pub fn look_up(&self, name: &str, scope: usize) -> Option<usize> {
        self.searched(name.as_bytes()[0], scope).find_map(|scope| self.scopes[scope].names.get(name).copied())
    }

    /// The scope that the mention at this place in the list is looked up from.
    pub fn scope_of(&self, mention: usize) -> Option<usize> {
        if !self.mentions[mention].is_nested {
            return Some(self.mentions[mention].scope);
        }
        self.statements[self.entities[self.mentions[mention.checked_sub(1)?].entity?].maker?].body
    }

    pub fn scope_at(&self, offset: usize) -> usize {
        let last = self.scopes.partition_point(|scope| scope.range.start <= offset) - 1;
        self.outwards(last).find(|&scope| offset <= self.scopes[scope].range.end).unwrap_or(last)
    }

    /// The mention that the cursor is in, or else just after.
    pub fn mention_at(&self, offset: usize) -> Option<usize> {
        let last = self.mentions.partition_point(|mention| mention.range.start <= offset).checked_sub(1)?;
        (offset <= self.mentions[last].range.end).then_some(last)
    }

    /// The text of the mention at the cursor, and the entity that it names.
    pub fn entity_at(&self, offset: usize) -> Option<(&Range<usize>, usize)> {
        let mention = &self.mentions[self.mention_at(offset)?];
        Some((&mention.range, mention.entity?))
    }

    pub fn mentions_of(&self, entity: usize) -> impl Iterator<Item = &Range<usize>> {
        self.mentions.iter().filter(move |mention| mention.entity == Some(entity)).map(|mention| &mention.range)
    }
}
