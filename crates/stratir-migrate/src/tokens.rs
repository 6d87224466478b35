//! The text as tokens with their brackets matched, which is all the grammar that every version shares.

use std::ops::Range;

use crate::{Outcome, refuse};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Word,
    Number,
    String,
    /// `%name` or `%name#1`.
    Value,
    /// `^name`.
    Block,
    /// `@name`.
    Symbol,
    /// `!name`.
    Type,
    /// `#name`.
    Attribute,
    Other,
}

/// A run of tokens, `end` not included.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start, end: end.max(start) }
    }

    pub fn one(at: usize) -> Self {
        Self::new(at, at + 1)
    }

    pub fn from(self, start: usize) -> Self {
        Self::new(start, self.end)
    }

    pub fn until(self, end: usize) -> Self {
        Self::new(self.start, end)
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }
}

struct Token {
    kind: Kind,
    start: u32,
    end: u32,
    /// The closing bracket of an opening one; else the token itself.
    last: u32,
}

/// Any index may be asked about: past the end are empty tokens.
pub(crate) struct Tokens<'a> {
    pub source: &'a str,
    tokens: Vec<Token>,
    /// In bytes, without the line end.
    pub comments: Vec<Range<usize>>,
}

impl<'a> Tokens<'a> {
    pub fn new(source: &'a str) -> Outcome<Self> {
        let mut this = Self { source, tokens: Vec::new(), comments: Vec::new() };
        let mut at = 0;
        while let Some(byte) = source.as_bytes().get(at) {
            if byte.is_ascii_whitespace() {
                at += 1;
            } else if source[at..].starts_with("//") {
                let end = this.skip(at, |byte| !matches!(byte, b'\n' | b'\r'));
                this.comments.push(at..end);
                at = end;
            } else {
                let (kind, end) = this.scan(at)?;
                this.tokens.push(Token { kind, start: at as u32, end: end as u32, last: this.len() as u32 });
                at = end;
            }
        }
        this.match_brackets().map(|()| this)
    }

    fn skip(&self, at: usize, accepts: impl Fn(u8) -> bool) -> usize {
        at + self.source.as_bytes()[at..].iter().take_while(|&&byte| accepts(byte)).count()
    }

    fn scan(&self, at: usize) -> Outcome<(Kind, usize)> {
        let in_word = |byte: u8| byte.is_ascii_alphanumeric() || b"_$.".contains(&byte);
        let digits = |at| self.skip(at, |byte| byte.is_ascii_digit());
        let name = || match digits(at + 1) {
            end if end > at + 1 => end,
            _ => self.skip(at + 1, |byte| in_word(byte) || byte == b'-'),
        };
        let back = |count| self.len().wrapping_sub(count);
        let follows_size = || {
            let is_size = self.kind(back(1)) == Kind::Number || matches!(self.text(back(1)), "?" | "*");
            is_size && (self.end(back(1)) == at || matches!(self.text(back(2)), "<" | "x"))
        };
        Ok(match self.source.as_bytes()[at..] {
            [b'"', ..] => (Kind::String, self.string_end(at)?),
            [b'@', b'"', ..] => (Kind::Symbol, self.string_end(at + 1)?),
            [b'@', ..] => (Kind::Symbol, self.skip(at + 1, in_word)),
            [b'%', ..] => match name() {
                end if self.source[end..].starts_with('#') && digits(end + 1) > end + 1 => {
                    (Kind::Value, digits(end + 1))
                }
                end => (Kind::Value, end),
            },
            [b'^', ..] => (Kind::Block, name()),
            [b'!', ..] => (Kind::Type, name()),
            [b'#', ..] => (Kind::Attribute, name()),
            [b'0', b'x', digit, ..] if digit.is_ascii_hexdigit() && !self.text(back(2)).ends_with("array") => {
                (Kind::Number, self.skip(at + 2, |byte| byte.is_ascii_hexdigit()))
            }
            [b'0'..=b'9', ..] => (Kind::Number, self.skip(at, |byte| byte.is_ascii_digit() || byte == b'.')),
            // The `x` of `4xptr<i8>`; but `xor` and `x86vector.op` may follow a number that ends an op.
            [b'x', ..] if follows_size() => (Kind::Word, at + 1),
            [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => (Kind::Word, self.skip(at, in_word)),
            [b'{', b'-', b'#', ..] => match self.source[at..].find("#-}") {
                Some(length) => (Kind::Other, at + length + 3),
                None => return refuse(at, "this `{-#` is never closed"),
            },
            [b'-', b'>', ..] | [b':', b':', ..] => (Kind::Other, at + 2),
            [b'.', b'.', b'.', ..] => (Kind::Other, at + 3),
            [0, ..] => return refuse(at, "this is not MLIR text: it holds a zero byte"),
            _ => (Kind::Other, self.source.ceil_char_boundary(at + 1)),
        })
    }

    fn string_end(&self, quote: usize) -> Outcome<usize> {
        let mut at = quote + 1;
        loop {
            match self.source.as_bytes().get(at) {
                Some(b'"') => return Ok(at + 1),
                Some(b'\\') => at += 2,
                None | Some(b'\n') => return refuse(quote, "this string is never closed"),
                _ => at += 1,
            }
        }
    }

    /// An angle bracket without a partner is a comparison, as in an integer set.
    fn match_brackets(&mut self) -> Outcome {
        let mut open: Vec<usize> = Vec::new();
        for at in 0..self.len() {
            let opener = match self.text(at) {
                "(" | "[" | "{" | "<" => {
                    open.push(at);
                    continue;
                }
                ">" if open.last().is_some_and(|&top| self.is(top, "<")) => "<",
                ")" => "(",
                "]" => "[",
                "}" => "{",
                _ => continue,
            };
            while opener != "<" && open.pop_if(|top| self.is(*top, "<")).is_some() {}
            match open.pop() {
                Some(top) if self.is(top, opener) => self.tokens[top].last = at as u32,
                _ => return self.refuse(at, format!("this `{}` closes no `{opener}`", self.text(at))),
            }
        }
        open.last().map_or(Ok(()), |&top| self.refuse(top, format!("this `{}` is never closed", self.text(top))))
    }

    pub fn refuse<T>(&self, at: usize, reason: impl Into<String>) -> Outcome<T> {
        refuse(self.start(at), reason)
    }

    pub fn len(&self) -> usize {
        self.tokens.len()
    }

    pub fn kind(&self, at: usize) -> Kind {
        self.tokens.get(at).map_or(Kind::Other, |token| token.kind)
    }

    pub fn start(&self, at: usize) -> usize {
        self.tokens.get(at).map_or(self.source.len(), |token| token.start as usize)
    }

    pub fn end(&self, at: usize) -> usize {
        self.tokens.get(at).map_or(self.source.len(), |token| token.end as usize)
    }

    pub fn bytes(&self, span: Span) -> Range<usize> {
        self.start(span.start)..if span.is_empty() { self.start(span.start) } else { self.end(span.end - 1) }
    }

    pub fn text(&self, at: usize) -> &'a str {
        &self.source[self.start(at)..self.end(at)]
    }

    pub fn is(&self, at: usize, text: &str) -> bool {
        self.text(at) == text
    }

    /// The text of a word, string or symbol without `@` and quotes.
    pub fn name(&self, at: usize) -> &'a str {
        self.text(at).trim_start_matches('@').trim_matches('"')
    }

    /// The blanks before a token, if it is the first on its line.
    pub fn indent(&self, at: usize) -> Option<&'a str> {
        let before = &self.source[..self.start(at)];
        let line = before.trim_end_matches([' ', '\t']);
        (line.is_empty() || line.ends_with(['\n', '\r'])).then(|| &before[line.len()..])
    }

    /// The token after this one, or after the group that it opens.
    pub fn after(&self, at: usize) -> usize {
        self.tokens.get(at).map_or(at, |token| token.last as usize) + 1
    }

    pub fn group(&self, open: usize) -> Span {
        Span::new(open, self.after(open))
    }

    pub fn inside(&self, open: usize) -> Span {
        Span::new(open + 1, self.after(open) - 1)
    }

    /// The tokens of a span that are in no group, and those that open one.
    pub fn items(&self, span: Span) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(span.start), |&at| Some(self.after(at))).take_while(move |&at| at < span.end)
    }

    pub fn find(&self, span: Span, text: &str) -> Option<usize> {
        self.items(span).find(|&at| self.is(at, text))
    }

    /// The parts between commas.
    pub fn split(&self, span: Span) -> Vec<Span> {
        let mut start = span.start;
        let ends = self.items(span).filter(|&at| self.is(at, ",")).chain((!span.is_empty()).then_some(span.end));
        ends.map(|end| Span::new(std::mem::replace(&mut start, end + 1), end)).collect()
    }

    /// The parts between the commas of a group.
    pub fn list(&self, open: usize) -> Vec<Span> {
        self.split(self.inside(open))
    }

    /// What `key` is set to among the `key = value` parts of a group.
    pub fn field(&self, open: usize, key: &str) -> Option<Span> {
        let part = self.list(open).into_iter().find(|part| self.name(part.start) == key)?;
        Some(part.from(part.start + 2))
    }

    pub fn integer(&self, at: usize) -> Option<i64> {
        let (sign, digits) = if self.is(at, "-") { (-1, self.text(at + 1)) } else { (1, self.text(at)) };
        let magnitude = match digits {
            "true" => 1,
            "false" => 0,
            _ => digits.strip_prefix("0x").map_or_else(|| digits.parse(), |hex| u64::from_str_radix(hex, 16)).ok()?,
        };
        i64::try_from(sign * i128::from(magnitude)).ok()
    }
}
