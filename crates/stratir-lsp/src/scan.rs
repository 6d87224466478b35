//! Builds the index from tokens, knowing no op's syntax and needing no part of the text to be right.
//!
//! A value that is written before an op's region may be an operand or the region's argument. The IR says which, if the
//! text parses. If not, it is an argument unless its name is defined already, since MLIR has no shadowing.

use std::ops::Range;

use stratir_ir::text::MAX_NESTING;
use stratir_ir::{Context, OpDefinition, traits};

use crate::check::Checked;
use crate::index::{Entity, Index, Mention, Role, Scope, Statement};
use crate::tokens::Kind::{self, Mark, Sigil, Word};
use crate::tokens::{Part, symbol_name};

pub fn scan(context: &Context, text: &str, parts: &[Part], checked: &Checked) -> Index {
    let mut index = Index::default();
    for (part, &parses) in parts.iter().zip(&checked.parses) {
        let (scope, range) = (index.scopes.len(), part.range.clone());
        index.scopes.push(Scope { range, table: scope, default_dialect: "builtin", ..Scope::default() });
        let (frame, checked) = (Frame { scope, ..Frame::default() }, parses.then_some(checked));
        Scanner { context, text, part, checked, index: &mut index, frame, outer: Vec::new(), at: 0 }.run();
    }
    for at in 0..index.mentions.len() {
        if let (None, Some(scope)) = (index.mentions[at].entity, index.scope_of(at)) {
            index.mentions[at].entity = index.look_up(&name_of(&text[index.mentions[at].range.clone()]), scope);
        }
    }
    index
}

fn name_of(spelling: &str) -> String {
    if spelling.starts_with(['@', '"']) { format!("@{}", symbol_name(spelling)) } else { spelling.to_owned() }
}

/// The state of the scan in one open region.
#[derive(Default)]
struct Frame {
    scope: usize,
    statement: Option<usize>,
    /// The closers of the open brackets and dictionaries.
    brackets: Vec<u8>,
    /// The mentions of values since the op's name or last region, each with whether `=` follows it.
    header: Vec<(usize, bool)>,
}

struct Scanner<'a> {
    context: &'a Context,
    text: &'a str,
    part: &'a Part,
    /// Present if the part parses.
    checked: Option<&'a Checked>,
    index: &'a mut Index,
    frame: Frame,
    outer: Vec<Frame>,
    at: usize,
}

impl<'a> Scanner<'a> {
    fn run(mut self) {
        while self.at < self.part.tokens.len() {
            let may_start = self.frame.brackets.is_empty() || self.starts_line(self.at);
            if !(may_start && (self.op() || self.label() || self.alias())) {
                self.token();
            }
            self.at += 1;
        }
        while self.close(self.part.range.end) {}
    }

    fn range(&self, at: usize) -> Range<usize> {
        self.part.tokens.get(at).map_or(self.part.range.end..self.part.range.end, |token| token.range.clone())
    }

    fn spelling(&self, at: usize) -> &'a str {
        &self.text[self.range(at)]
    }

    fn starts_line(&self, at: usize) -> bool {
        self.part.tokens.get(at).is_none_or(|token| token.starts_line)
    }

    fn is(&self, at: usize, mark: u8) -> bool {
        self.part.kind(at) == Mark(mark)
    }

    /// The registered op that a token names.
    fn definition(&self, at: usize) -> Option<&'static OpDefinition> {
        let (name, dialect) = (self.spelling(at), self.index.scopes[self.frame.scope].default_dialect);
        match self.part.kind(at) {
            Kind::String if self.is(at + 1, b'(') => self.context.op_definition(name.trim_matches('"')),
            Word if name.contains('.') => self.context.op_definition(name),
            Word => self.context.op_definition(&format!("{dialect}.{name}")),
            _ => None,
        }
    }

    /// Whether a token could be an op's name, registered or not.
    fn looks_like_op(&self, at: usize) -> bool {
        match self.part.kind(at) {
            Kind::String => self.is(at + 1, b'('),
            Word => self.spelling(at).contains('.') || self.definition(at).is_some(),
            _ => false,
        }
    }

    /// Takes the results and the name of an op, if one starts here.
    fn op(&mut self) -> bool {
        let (first, mut name, mut results) = (self.at, self.at, Vec::new());
        let (is_nested, follows_comma) = (!self.frame.brackets.is_empty(), self.is(first.wrapping_sub(1), b','));
        while self.part.kind(name) == Sigil(b'%') && !follows_comma {
            let count = self.spelling(name + 2).parse::<u32>().ok().filter(|_| self.is(name + 1, b':'));
            results.push((name, count.unwrap_or(1) as usize));
            name += if count.is_some() { 4 } else { 2 };
            match self.part.kind(name - 1) {
                Mark(b',') if self.part.kind(name) == Sigil(b'%') => {}
                Mark(b'=') => break,
                _ => return false,
            }
        }
        let is_first = self.starts_line(first) || self.is(first.wrapping_sub(1), b'{');
        let is_whole = self.looks_like_op(name);
        let starts = if !results.is_empty() {
            let is_half_typed = self.starts_line(name) || self.part.kind(name) == Word;
            is_whole || is_first && !is_nested && is_half_typed
        } else if is_nested {
            self.definition(name).is_some() && !matches!(self.part.kind(name + 1), Mark(b'=' | b',' | b'}'))
        } else {
            is_whole && (is_first || self.part.kind(name) == Kind::String || self.definition(name).is_some())
        };
        if !starts {
            return false;
        }
        self.at = if is_whole { name } else { name - 1 };
        self.begin(first, self.definition(self.at));
        let mut taken = 0;
        for (at, count) in results {
            self.define_token(at, self.frame.scope, Role::Results(taken..taken + count), self.frame.statement);
            taken += count;
        }
        true
    }

    /// Takes a block's label with its arguments, if one starts here.
    fn label(&mut self) -> bool {
        if self.part.kind(self.at) != Sigil(b'^') {
            return false;
        }
        let closing = || self.part.closing(self.at + 1, |token| token.kind == Sigil(b'^'));
        let Some(last) = (if self.is(self.at + 1, b'(') { closing() } else { Some(self.at) }) else { return false };
        // A colon after a successor leads to a type.
        let op_follows = self.starts_line(last + 2)
            || self.looks_like_op(last + 2)
            || matches!(self.part.kind(last + 2), Sigil(b'%' | b'^') | Mark(b'}'));
        if !self.is(last + 1, b':') || !op_follows {
            return false;
        }
        self.finish(self.at);
        let (scope, owner) = (self.frame.scope, self.index.scopes[self.frame.scope].owner);
        self.define_token(self.at, scope, Role::Block, owner);
        while self.at < last {
            self.at += 1;
            match self.part.kind(self.at) {
                Sigil(b'%') => self.define_token(self.at, scope, Role::Argument, owner),
                Sigil(_) => self.token(),
                _ => {}
            }
        }
        true
    }

    fn alias(&mut self) -> bool {
        let starts = self.outer.is_empty()
            && matches!(self.part.kind(self.at), Sigil(b'#' | b'!'))
            && self.is(self.at + 1, b'=');
        if starts {
            self.begin(self.at, None);
            self.define_token(self.at, self.frame.scope, Role::Alias, self.frame.statement);
        }
        starts
    }

    /// Takes a token inside a statement.
    fn token(&mut self) {
        let (at, brackets) = (self.at, self.frame.brackets.len());
        match self.part.kind(at) {
            Sigil(b'%') => {
                let entry = (self.mention(at), self.is(at + 1, b'='));
                self.frame.header.push(entry);
            }
            Sigil(b'@') if brackets == 0 && self.awaits_symbol() => self.symbol(),
            Kind::String if brackets == 1 && at >= 2 && self.spelling(at - 2) == "sym_name" => self.symbol(),
            // These name a dialect, not an alias.
            Sigil(b'#' | b'!') if self.is(at + 1, b'<') && self.range(at).end == self.range(at + 1).start => {}
            Sigil(b'#') if self.part.kind(at.wrapping_sub(1)) == Sigil(b'%') && !self.starts_line(at) => {}
            Sigil(_) => _ = self.mention(at),
            Mark(b'(') => self.frame.brackets.push(b')'),
            Mark(b'[') => self.frame.brackets.push(b']'),
            Mark(b'{') if self.is_dictionary() || self.outer.len() > MAX_NESTING => self.frame.brackets.push(b'}'),
            Mark(b'{') => self.open(),
            Mark(closer @ (b')' | b']')) => _ = self.frame.brackets.pop_if(|last| *last == closer),
            Mark(b'}') => {
                let in_dictionary = std::iter::from_fn(|| self.frame.brackets.pop()).any(|closer| closer == b'}');
                if !in_dictionary && !self.outer.is_empty() {
                    self.close(self.range(at).start);
                }
            }
            _ => {}
        }
    }

    fn awaits_symbol(&self) -> bool {
        self.frame.statement.map(|statement| &self.index.statements[statement]).is_some_and(|statement| {
            statement.symbol.is_none() && statement.definition.is_some_and(|op| op.has_property("sym_name"))
        })
    }

    fn symbol(&mut self) {
        let Some(statement) = self.frame.statement else { return };
        self.index.statements[statement].symbol = Some(self.index.entities.len());
        self.define_token(self.at, self.index.scopes[self.frame.scope].table, Role::Symbol, Some(statement));
    }

    /// Whether the `{` here opens something other than a region.
    fn is_dictionary(&self) -> bool {
        let at = self.at;
        match (self.part.kind(at + 1), self.part.kind(at + 2)) {
            _ if self.is(at.wrapping_sub(1), b'<') || self.spelling(at.wrapping_sub(1)) == "attributes" => true,
            _ if self.frame.brackets.last() == Some(&b'}') => true,
            (Mark(b'-'), _) | (Word | Kind::String, Mark(b'=' | b',')) => true,
            (Word | Kind::String, Mark(b'}')) => {
                let name = self.spelling(at + 1);
                let owner = self.frame.statement.and_then(|statement| self.index.statements[statement].definition);
                let in_full = format!("{}.{name}", owner.map_or("", |op| op.default_dialect));
                let is_op = self.context.op_definition(name).or_else(|| self.context.op_definition(&in_full)).is_some();
                !is_op && !self.starts_line(at + 1)
            }
            _ => false,
        }
    }

    fn open(&mut self) {
        let (scope, parent, owner) = (self.index.scopes.len(), self.frame.scope, self.frame.statement);
        let statement = owner.map(|owner| &self.index.statements[owner]);
        let (definition, is_symbol) = statement.map_or((None, false), |op| (op.definition, op.symbol.is_some()));
        let is_generic = statement.is_some_and(|op| self.text[op.name.clone()].starts_with('"'));
        let is_table = definition.is_some_and(|op| op.has::<traits::SymbolScope>());
        let around = &self.index.scopes[parent];
        self.index.scopes.push(Scope {
            range: self.range(self.at).end..self.part.range.end,
            parent: Some(parent),
            owner,
            table: if is_table { scope } else { around.table },
            is_isolated: definition.is_some_and(|op| op.has::<traits::IsolatedFromAbove>()),
            default_dialect: definition.filter(|_| !is_generic).map_or(around.default_dialect, |op| op.default_dialect),
            names: Default::default(),
        });
        if let Some(owner) = owner {
            self.index.statements[owner].body.get_or_insert(scope);
        }
        for (mention, is_assigned) in std::mem::take(&mut self.frame.header).into_iter().filter(|_| !is_generic) {
            let range = self.index.mentions[mention].range.clone();
            let is_argument = match self.checked {
                Some(checked) => checked.arguments.contains_key(&range.start),
                None => is_symbol || !self.is_defined(&self.text[range]),
            };
            if is_assigned || is_argument {
                self.define(mention, scope, Role::Argument, owner);
            }
        }
        self.outer.push(std::mem::replace(&mut self.frame, Frame { scope, ..Frame::default() }));
    }

    /// The results of an op are not defined until it ends.
    fn is_defined(&self, name: &str) -> bool {
        self.index.look_up(name, self.frame.scope).map(|entity| &self.index.entities[entity]).is_some_and(|entity| {
            let has_ended = |maker: usize| self.index.statements[maker].range.end < self.part.range.end;
            entity.role == Role::Argument || entity.maker.is_some_and(has_ended)
        })
    }

    /// Ends the current scope, and gives whether there is one around it.
    fn close(&mut self, end: usize) -> bool {
        self.finish(self.at.min(self.part.tokens.len()));
        self.index.scopes[self.frame.scope].range.end = end;
        self.outer.pop().map(|outer| self.frame = outer).is_some()
    }

    /// Starts a statement at the token `first`. Its name is the current token.
    fn begin(&mut self, first: usize, definition: Option<&'static OpDefinition>) {
        self.finish(first);
        self.frame.statement = Some(self.index.statements.len());
        let (range, name) = (self.range(first).start..self.part.range.end, self.range(self.at));
        self.index.statements.push(Statement { range, name, definition, body: None, symbol: None });
    }

    /// Ends the current statement before the token `next`, and forgets the brackets that it left open.
    fn finish(&mut self, next: usize) {
        if let Some(statement) = self.frame.statement.take() {
            self.index.statements[statement].range.end = self.range(next - 1).end;
        }
        self.frame.brackets.clear();
        self.frame.header.clear();
    }

    fn mention(&mut self, at: usize) -> usize {
        let is_nested = at >= 3
            && [Sigil(b'@'), Mark(b':'), Mark(b':'), Sigil(b'@')] == [3, 2, 1, 0].map(|n| self.part.kind(at - n));
        self.index.mentions.push(Mention { range: self.range(at), scope: self.frame.scope, entity: None, is_nested });
        self.index.mentions.len() - 1
    }

    fn define_token(&mut self, at: usize, scope: usize, role: Role, maker: Option<usize>) {
        let mention = self.mention(at);
        self.define(mention, scope, role, maker);
    }

    /// Of two definitions of a name in one scope, the first gets the uses.
    fn define(&mut self, mention: usize, scope: usize, role: Role, maker: Option<usize>) {
        let (entity, range) = (self.index.entities.len(), self.index.mentions[mention].range.clone());
        let name = name_of(&self.text[range.clone()]);
        self.index.mentions[mention].entity = Some(entity);
        self.index.scopes[scope].names.entry(name.clone()).or_insert(entity);
        self.index.entities.push(Entity { name, range, scope, role, maker });
    }
}
