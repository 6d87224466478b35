//! The parser's cursor over tokens, and the small pieces that all syntax is made from.

mod affine;
mod attributes;
mod dialect;
mod draft;
mod elements;
mod file;
mod format;
mod location;
mod metadata;
mod op;
mod op_parser;
mod parallel;
mod recent;
mod scopes;
mod stencil;
mod types;
mod values;

use foldhash::HashMap;

pub use self::op_parser::{Argument, OpParser};
pub use self::scopes::ValueRef;
use super::lexer::{self, Token, TokenKind};
use crate::limits::check_expansion;
use crate::{Attribute, Context, Diagnostic, Location, Name, Parametric, Resource, Result, Source, Type, deeper};

/// How deeply regions, types, attributes and expressions may nest in text, all counted together.
pub const MAX_NESTING: usize = 10_000;

/// A place in the text, kept to report an error there later.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Position(usize);

/// Reads types, attributes and the tokens around them. Keywords and punctuation are matched by their text.
pub struct Parser<'s> {
    context: &'s Context,
    source: &'s Source,
    /// The source's text, up to where parsing ends.
    text: &'s str,
    token: Token,
    previous_end: usize,
    depth: usize,
    type_aliases: HashMap<&'s str, Type>,
    attribute_aliases: HashMap<&'s str, Attribute>,
    /// The bytes and levels that each alias stands for, by its sigil and name, unless it is printed under an alias.
    alias_sizes: HashMap<&'s str, (usize, usize)>,
    /// While an alias is being defined: the bytes that the aliases in it stand for, and its deepest level so far.
    expansion: Option<(usize, usize)>,
    distinct: HashMap<u64, Attribute>,
    resources: HashMap<Name, Resource>,
    /// The types that may contain themselves and are being read.
    open_types: Vec<Type>,
    /// Whether text before this is still to be read, on another thread.
    is_ahead: bool,
    recent_types: Vec<Option<(&'s str, Type)>>,
}

impl<'s> Parser<'s> {
    fn new(context: &'s Context, source: &'s Source, range: std::ops::Range<usize>) -> Self {
        let text = &source.text()[..range.end];
        let (type_aliases, attribute_aliases, distinct, resources) = Default::default();
        let (token, previous_end) = (lexer::token_at(text.as_bytes(), range.start), range.start);
        Self {
            context,
            source,
            text,
            token,
            previous_end,
            depth: 0,
            type_aliases,
            attribute_aliases,
            alias_sizes: HashMap::default(),
            expansion: None,
            distinct,
            resources,
            open_types: Vec::new(),
            is_ahead: false,
            recent_types: Vec::new(),
        }
    }

    /// The context.
    #[inline]
    pub fn context(&self) -> &'s Context {
        self.context
    }

    /// The kind of the next token.
    #[inline]
    pub fn kind(&self) -> TokenKind {
        self.token.kind
    }

    /// The text of the next token.
    #[inline]
    pub fn peek(&self) -> &'s str {
        &self.text[self.token.start..self.token.end]
    }

    /// Consumes the next token, and gives its text.
    #[inline]
    pub fn advance(&mut self) -> &'s str {
        let text = self.peek();
        if self.token.kind != TokenKind::Invalid {
            self.restart_at(self.token.end);
        }
        text
    }

    fn restart_at(&mut self, offset: usize) {
        self.previous_end = offset;
        self.token = lexer::token_at(self.text.as_bytes(), offset);
    }

    /// Where the next token is.
    #[inline]
    pub fn position(&self) -> Position {
        Position(self.token.start)
    }

    /// A position as a location.
    #[inline]
    pub fn location_of(&self, position: Position) -> Location {
        self.source.location(position.0)
    }

    /// Whether the next token is `text`.
    #[inline]
    pub fn at(&self, text: &str) -> bool {
        // Tokens are a few bytes long, and a call to `memcmp` would cost more than the loop.
        self.token.end - self.token.start == text.len()
            && match *text.as_bytes() {
                [only] => self.token.first == only,
                _ => self.text.as_bytes()[self.token.start..].iter().zip(text.as_bytes()).all(|(a, b)| a == b),
            }
    }

    /// Consumes the next token if it is `text`.
    #[inline]
    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.at(text);
        if found {
            self.restart_at(self.token.end);
        }
        found
    }

    /// Consumes the next token, which must be `text`.
    #[inline]
    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.missing(text)) }
    }

    /// Punctuation is usually forgotten at the end of a line, while a keyword is usually misspelt where it stands.
    #[cold]
    fn missing(&self, text: &str) -> Diagnostic {
        let what = format!("`{text}`");
        if lexer::is_word(text.as_bytes()) { self.unexpected(&what) } else { self.expected(&what) }
    }

    /// An error at the next token.
    #[cold]
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        match self.token.kind {
            TokenKind::Invalid => {
                self.error_at(self.position(), lexer::fault_after(self.text.as_bytes(), self.previous_end))
            }
            _ => self.error_at(self.position(), message),
        }
    }

    /// An error at an earlier place.
    #[cold]
    pub fn error_at(&self, position: Position, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.context, self.location_of(position))
    }

    /// The error that `what` should come next. If the line has ended, it points there and not at the next line.
    #[cold]
    pub fn expected(&self, what: &str) -> Diagnostic {
        let gap = &self.text[self.previous_end.min(self.token.start)..self.token.start];
        let message = format!("expected {what}, found {}", self.found());
        if self.token.kind != TokenKind::Invalid
            && self.previous_end > 0
            && (gap.contains(['\n', '\r']) || self.kind() == TokenKind::End)
        {
            return self.error_at(Position(self.previous_end), message);
        }
        self.error(message)
    }

    /// As [`expected`](Self::expected), but always at the next token.
    #[cold]
    fn unexpected(&self, what: &str) -> Diagnostic {
        self.error(format!("expected {what}, found {}", self.found()))
    }

    fn found(&self) -> String {
        match self.peek() {
            "" => "the end of the text".to_owned(),
            text if text.len() > 40 => format!("`{}…`", &text[..text.floor_char_boundary(40)]),
            text => format!("`{text}`"),
        }
    }

    /// Runs `parse`, and gives `None` if it fails without consuming anything.
    pub fn optional<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        let start = self.position();
        parse(self).map(Some).or_else(|error| if self.position() == start { Ok(None) } else { Err(error) })
    }

    /// One or more items with commas between them.
    pub fn separated<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Consumes a comma, unless `name =` follows it: that ends a list which is the value of another such pair.
    pub(crate) fn eat_comma_in_value(&mut self) -> bool {
        let after = self.text[self.token.end..].trim_start();
        let rest = after.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
        !(rest.len() < after.len() && rest.trim_start().starts_with('=')) && self.eat(",")
    }

    /// Any number of items between two brackets, with commas between them.
    pub fn list<T>(&mut self, open: &str, close: &str, item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.expect(open)?;
        let items = if self.at(close) { Vec::new() } else { self.separated(item)? };
        self.close_list(close)?;
        Ok(items)
    }

    fn close_list(&mut self, close: &str) -> Result<()> {
        if self.eat(close) { Ok(()) } else { Err(self.expected(&format!("`,` or `{close}`"))) }
    }

    /// What `inner` reads, between two brackets.
    pub fn between<T>(&mut self, open: &str, close: &str, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect(open)?;
        let value = inner(self)?;
        self.expect(close)?;
        Ok(value)
    }

    /// Any bare word.
    pub fn word(&mut self) -> Result<&'s str> {
        if self.kind() == TokenKind::Word { Ok(self.advance()) } else { Err(self.unexpected("a name")) }
    }

    /// One of `words`, bare or in quotes; gives its position among them. Consumes nothing if it fails.
    pub fn one_of(&mut self, words: &[&str]) -> Result<usize> {
        let text = if self.kind() == TokenKind::String { self.peek().trim_matches('"') } else { self.peek() };
        let index = words.iter().position(|&word| word == text).ok_or_else(|| {
            let choices: Vec<_> = words.iter().map(|word| format!("`{word}`")).collect();
            self.unexpected(&format!("one of {}", choices.join(", "))).suggest(text, words.iter().copied())
        })?;
        self.advance();
        Ok(index)
    }

    /// An integer, perhaps negative, that fits a `T`.
    pub fn integer<T: TryFrom<i128>>(&mut self) -> Result<T> {
        let (position, sign) = (self.position(), if self.eat("-") { -1 } else { 1 });
        if self.kind() != TokenKind::Integer {
            return Err(self.unexpected("an integer"));
        }
        let text = self.advance();
        let magnitude = text.strip_prefix("0x").map_or_else(|| text.parse(), |hex| i128::from_str_radix(hex, 16));
        magnitude.ok().and_then(|magnitude| T::try_from(sign * magnitude).ok()).ok_or_else(|| {
            self.error_at(position, format!("this integer does not fit in `{}`", std::any::type_name::<T>()))
        })
    }

    /// A string in quotes.
    pub fn string(&mut self) -> Result<Name> {
        if self.kind() != TokenKind::String {
            return Err(self.expected("a string"));
        }
        Ok(Name::from_bytes(self.context, &lexer::unescape(self.advance())))
    }

    /// A bare word or a string.
    pub fn word_or_string(&mut self) -> Result<Name> {
        if self.kind() == TokenKind::String { self.string() } else { Ok(Name::new(self.context, self.word()?)) }
    }

    /// `@name`
    pub fn symbol_name(&mut self) -> Result<Name> {
        if self.kind() != TokenKind::Symbol {
            return Err(self.unexpected("a symbol such as `@name`"));
        }
        let name = &self.advance()[1..];
        Ok(Name::from_bytes(
            self.context,
            &if name.starts_with('"') { lexer::unescape(name) } else { name.as_bytes().into() },
        ))
    }

    /// What follows the name of a dialect's type or attribute, checked by its verifier.
    pub fn parameters<P: Parametric>(&mut self) -> Result<P> {
        let position = self.position();
        let value = self.nested(P::parse)?;
        value.verify(self.context).map_err(|error| error.or_at(self.context, self.location_of(position)))?;
        Ok(value)
    }

    fn check_expansion(&self, position: Position, bytes: usize) -> Result<()> {
        check_expansion(bytes, self.text.len()).map_err(|error| error.at(self.context, self.location_of(position)))
    }

    #[cold]
    fn too_deep(&self, position: Position) -> Diagnostic {
        self.error_at(position, format!("this is nested more than {MAX_NESTING} levels deep, which is the limit"))
    }

    fn descend(&mut self) -> Result<()> {
        if self.depth == MAX_NESTING {
            return Err(self.too_deep(self.position()));
        }
        self.depth += 1;
        if let Some((_, deepest)) = &mut self.expansion {
            *deepest = self.depth.max(*deepest);
        }
        Ok(())
    }

    /// Runs `parse` for the inside of a type that may contain itself, and whose body is set once it has been read.
    pub fn within<T>(&mut self, ty: Type, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        // Of two bodies that differ, the first in the text must win.
        crate::ensure!(!self.is_ahead, "a thread that reads ahead leaves this type to the main one");
        self.open_types.push(ty);
        let result = parse(self);
        self.open_types.pop();
        result
    }

    /// Whether the parser is [`within`](Self::within) `ty`, however many other types lie between.
    pub fn is_within(&self, ty: Type) -> bool {
        self.open_types.contains(&ty)
    }

    /// Runs a parser that may call itself, counting against [`MAX_NESTING`] and growing the stack as needed.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.descend()?;
        let result = deeper(|| parse(self));
        self.depth -= 1;
        result
    }
}

/// Reads all of `text` with `parse`.
fn parse_whole<T>(context: &Context, text: &str, parse: impl FnOnce(&mut Parser) -> Result<T>) -> Result<T> {
    let source = Source::new(context, "<string>", text)?;
    let mut parser = Parser::new(context, &source, 0..source.text().len());
    let value = parse(&mut parser)?;
    if parser.kind() == TokenKind::End { Ok(value) } else { Err(parser.unexpected("nothing more")) }
}

impl Type {
    /// Reads a type from its text.
    pub fn parse(context: &Context, text: &str) -> Result<Self> {
        parse_whole(context, text, |parser| parser.ty())
    }
}

impl Attribute {
    /// Reads an attribute from its text.
    pub fn parse(context: &Context, text: &str) -> Result<Self> {
        parse_whole(context, text, |parser| parser.attribute())
    }
}
