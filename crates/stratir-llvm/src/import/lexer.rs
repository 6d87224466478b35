//! The tokens of LLVM IR text.
//!
//! A lexer is a few words and borrows its source, so looking ahead is a copy, and any part of the file can be read
//! again from its offset. That is how the importer holds only one function's syntax at a time.

use std::borrow::Cow;

/// A mistake in the input, at a byte offset.
#[derive(Debug)]
pub(super) struct Fault {
    pub at: u32,
    pub message: String,
}

pub(super) type Parsed<T = ()> = Result<T, Box<Fault>>;

#[cold]
pub(super) fn fault<T>(at: u32, message: impl Into<String>) -> Parsed<T> {
    Err(Box::new(Fault { at, message: message.into() }))
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Kind {
    /// A keyword, a type or an enumerator.
    Word,
    /// `name:`, `"name":` or `7:`.
    Label,
    /// `%name`.
    Local,
    /// `@name`.
    Global,
    /// `$name`.
    Comdat,
    /// `!name` or `!7`. A `!` before anything else is punctuation.
    Metadata,
    /// `#7` or `#dbg_value`.
    Hash,
    Number,
    String,
    Punctuation(u8),
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'s> {
    pub kind: Kind,
    /// Whether the text stood in quotes: `%"7"` is a name, and `%7` a number.
    pub quoted: bool,
    pub at: u32,
    /// Without sigil, quotes and colon, but with its escapes.
    pub text: &'s [u8],
}

/// What a name is looked up by.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(super) enum Key<'s> {
    Number(u32),
    Name(Cow<'s, [u8]>),
}

impl<'s> Token<'s> {
    #[inline]
    pub fn key(&self) -> Key<'s> {
        self.number().map_or_else(|| Key::Name(self.bytes()), Key::Number)
    }

    /// The text of a token that is not quoted.
    pub fn word(&self) -> &'s str {
        std::str::from_utf8(self.text).unwrap_or_default()
    }

    /// The number of `%7`, `@7`, `!7`, `#7` or `7:`.
    #[inline]
    pub fn number(&self) -> Option<u32> {
        if self.quoted || self.text.is_empty() {
            return None;
        }
        let digit = |sum: u64, c: &u8| (c.is_ascii_digit() && sum >> 32 == 0).then(|| sum * 10 + u64::from(c - b'0'));
        self.text.iter().try_fold(0, digit)?.try_into().ok()
    }

    /// The text with its escapes resolved.
    pub fn bytes(&self) -> Cow<'s, [u8]> {
        if !self.text.contains(&b'\\') {
            return Cow::Borrowed(self.text);
        }
        let hex = |at: usize| self.text.get(at).and_then(|&c| (c as char).to_digit(16));
        let (mut bytes, mut at) = (Vec::with_capacity(self.text.len()), 0);
        while let Some(&c) = self.text.get(at) {
            let (byte, length) = match c {
                b'\\' if self.text.get(at + 1) == Some(&b'\\') => (c, 2),
                b'\\' => hex(at + 1).zip(hex(at + 2)).map_or((c, 1), |(high, low)| ((high * 16 + low) as u8, 3)),
                _ => (c, 1),
            };
            bytes.push(byte);
            at += length;
        }
        Cow::Owned(bytes)
    }

    /// The text with its escapes resolved, and U+FFFD for what is not UTF-8.
    pub fn string(&self) -> Cow<'s, str> {
        match self.bytes() {
            Cow::Borrowed(bytes) => String::from_utf8_lossy(bytes),
            Cow::Owned(bytes) => Cow::Owned(String::from_utf8_lossy(&bytes).into_owned()),
        }
    }
}

const IN_NAME: [bool; 256] = {
    let (mut table, mut c) = ([false; 256], 0);
    while c < 128 {
        table[c] = (c as u8).is_ascii_alphanumeric() || matches!(c as u8, b'-' | b'$' | b'.' | b'_');
        c += 1;
    }
    table
};

/// How deep types, constants and metadata may nest.
const MAX_DEPTH: u32 = 10_000;

#[derive(Clone)]
pub(super) struct Lexer<'s> {
    source: &'s [u8],
    position: usize,
    depth: u32,
    /// The token that comes next.
    pub token: Token<'s>,
}

impl<'s> Lexer<'s> {
    pub fn new(source: &'s [u8], at: u32) -> Self {
        let token = Token { kind: Kind::End, quoted: false, at, text: b"" };
        let mut lexer = Self { source, position: at as usize, depth: 0, token };
        lexer.advance();
        lexer
    }

    /// A lexer for another place, which is as deeply nested as this one.
    pub fn fork(&self, at: u32) -> Self {
        Self { depth: self.depth, ..Self::new(self.source, at) }
    }

    /// The offset of the next token.
    pub fn at(&self) -> u32 {
        self.token.at
    }

    /// The token after the next.
    pub fn second(&self) -> Token<'s> {
        Self::new(self.source, self.position as u32).token
    }

    #[inline]
    fn byte(&self, at: usize) -> u8 {
        self.source.get(at).copied().unwrap_or(0)
    }

    #[inline]
    fn name_end(&self, mut at: usize) -> usize {
        while at < self.source.len() && IN_NAME[self.source[at] as usize] {
            at += 1;
        }
        at
    }

    fn find(&self, byte: u8, from: usize) -> Option<usize> {
        memchr::memchr(byte, &self.source[from..]).map(|offset| from + offset)
    }

    fn skip_space(&self, mut at: usize) -> usize {
        loop {
            at = match self.byte(at) {
                b' ' | b'\n' | b'\t' | b'\r' => at + 1,
                b';' => memchr::memchr2(b'\n', b'\r', &self.source[at..]).map_or(self.source.len(), |n| at + n),
                b'/' if self.byte(at + 1) == b'*' => match memchr::memmem::find(&self.source[at + 2..], b"*/") {
                    Some(length) => at + length + 4,
                    None => return at,
                },
                0xEF if at == 0 && self.source.starts_with(b"\xEF\xBB\xBF") => 3,
                _ => return at,
            }
        }
    }

    /// Takes the next token. What is no token comes as punctuation, which no rule expects.
    #[inline(always)]
    pub fn advance(&mut self) -> Token<'s> {
        let token = self.token;
        self.step();
        token
    }

    /// The most frequent tokens, with no comment before them and no colon after.
    fn step(&mut self) {
        let mut at = self.position + usize::from(self.byte(self.position) == b' ');
        while matches!(self.byte(at), b' ' | b'\n') {
            at += 1;
        }
        let (kind, start, end) = match self.byte(at) {
            b'%' => (Kind::Local, at + 1, self.name_end(at + 1)),
            b'a'..=b'z' => (Kind::Word, at, self.name_end(at + 1)),
            mark @ (b',' | b'=' | b'[' | b']' | b'(' | b')') => (Kind::Punctuation(mark), at, at + 1),
            _ => return self.step_to_any(),
        };
        if matches!(self.byte(end), b':' | b'"') {
            return self.step_to_any();
        }
        (self.position, self.token) =
            (end, Token { kind, quoted: false, at: at as u32, text: &self.source[start..end] });
    }

    #[inline(never)]
    fn step_to_any(&mut self) {
        let at = self.skip_space(self.position);
        let first = self.byte(at);
        let mut kind = match first {
            _ if at >= self.source.len() => Kind::End,
            b'%' => Kind::Local,
            b'@' => Kind::Global,
            b'$' => Kind::Comdat,
            b'#' => Kind::Hash,
            b'!' if IN_NAME[self.byte(at + 1) as usize] || self.byte(at + 1) == b'\\' => Kind::Metadata,
            b'"' => Kind::String,
            b'0'..=b'9' | b'-' | b'+' => Kind::Number,
            _ if IN_NAME[first as usize] => Kind::Word,
            _ => Kind::Punctuation(first),
        };
        let sigil = matches!(kind, Kind::Local | Kind::Global | Kind::Comdat | Kind::Hash | Kind::Metadata);
        let mut start = at + usize::from(sigil);
        let quoted = self.byte(start) == b'"';
        let mut end = match kind {
            Kind::End => at,
            Kind::Punctuation(_) => at + 1,
            _ if quoted => {
                start += 1;
                self.find(b'"', start).unwrap_or_else(|| {
                    kind = Kind::Punctuation(b'"');
                    start
                })
            }
            _ => self.name_end(start + usize::from(first == b'+')),
        };
        while (kind == Kind::Number && self.byte(end) == b'+') || (kind == Kind::Metadata && self.byte(end) == b'\\') {
            end = self.name_end(end + 1);
        }
        self.position = (end + usize::from(quoted)).min(self.source.len());
        if self.byte(self.position) == b':' && matches!(kind, Kind::Word | Kind::Number | Kind::String | Kind::Comdat) {
            start -= usize::from(kind == Kind::Comdat);
            kind = Kind::Label;
            self.position += 1;
        }
        self.token = Token { kind, quoted, at: at as u32, text: &self.source[start..end] };
    }

    #[inline]
    pub fn is(&self, punctuation: u8) -> bool {
        self.token.kind == Kind::Punctuation(punctuation)
    }

    #[inline]
    pub fn eat(&mut self, punctuation: u8) -> bool {
        self.take(Kind::Punctuation(punctuation)).is_some()
    }

    #[inline]
    pub fn take(&mut self, kind: Kind) -> Option<Token<'s>> {
        (self.token.kind == kind).then(|| self.advance())
    }

    /// The next token's text if it is a word, and else nothing.
    #[inline]
    pub fn keyword(&self) -> &'s [u8] {
        if self.token.kind == Kind::Word { self.token.text } else { b"" }
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        self.keyword() == word.as_bytes() && self.take(Kind::Word).is_some()
    }

    #[cold]
    pub fn expected<T>(&self, what: &str) -> Parsed<T> {
        let text = &self.source[self.at() as usize..self.position];
        let found = match self.token.kind {
            Kind::End => "the end of the file".to_owned(),
            Kind::Punctuation(b'"') => "a string that never ends".to_owned(),
            _ => format!("'{}'", String::from_utf8_lossy(&text[..text.len().min(60)])),
        };
        fault(self.at(), format!("expected {what}, but found {found}"))
    }

    #[inline]
    pub fn expect(&mut self, punctuation: u8) -> Parsed {
        if self.eat(punctuation) { Ok(()) } else { self.expected(&format!("'{}'", punctuation as char)) }
    }

    pub fn expect_word(&mut self, word: &str) -> Parsed {
        if self.eat_word(word) { Ok(()) } else { self.expected(&format!("'{word}'")) }
    }

    pub fn expect_kind(&mut self, kind: Kind, what: &str) -> Parsed<Token<'s>> {
        self.take(kind).map_or_else(|| self.expected(what), Ok)
    }

    /// A decimal number that fits `T`.
    pub fn integer<T: std::str::FromStr>(&mut self) -> Parsed<T> {
        let token = self.expect_kind(Kind::Number, "a number")?;
        token.word().parse().or_else(|_| fault(token.at, format!("the number {} is out of range here", token.word())))
    }

    /// `(7)`
    pub fn bracketed<T: std::str::FromStr>(&mut self) -> Parsed<T> {
        self.expect(b'(')?;
        let number = self.integer()?;
        self.expect(b')').map(|()| number)
    }

    /// `addrspace(7)`, if it is there.
    pub fn address_space(&mut self) -> Parsed<Option<u32>> {
        self.eat_word("addrspace").then(|| self.bracketed()).transpose()
    }

    /// The number after `align`.
    pub fn alignment(&mut self) -> Parsed<u64> {
        let (at, bytes) = (self.at(), if self.is(b'(') { self.bracketed::<u64>()? } else { self.integer()? });
        match bytes.is_power_of_two() && bytes <= 1 << 32 {
            true => Ok(bytes),
            false => fault(at, "an alignment must be a power of two, and at most 4 GiB"),
        }
    }

    pub fn quoted(&mut self) -> Parsed<Token<'s>> {
        self.expect_kind(Kind::String, "a string")
    }

    /// Takes a comma, and tells whether something other than an attachment follows it.
    pub fn more(&mut self) -> bool {
        self.eat(b',') && self.token.kind != Kind::Metadata
    }

    /// Takes the next word if it is a keyword of `E`.
    pub fn enumerator<E: stratir_ir::text::Enumeration>(&mut self) -> Option<E> {
        let word = Some(self.token.word()).filter(|_| self.token.kind == Kind::Word)?;
        // The dialect writes `_and`, `_true` and the like for what are keywords of MLIR.
        let index = E::KEYWORDS.iter().position(|known| known.strip_prefix('_').unwrap_or(known) == word)?;
        self.advance();
        E::from_number(E::NUMBERS[index])
    }

    /// Items between commas, up to and with `close`.
    pub fn list(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Parsed) -> Parsed {
        if self.eat(close) {
            return Ok(());
        }
        loop {
            item(self)?;
            if !self.eat(b',') {
                return self.expect(close);
            }
        }
    }

    /// Runs one level of a rule that can contain itself.
    pub fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_DEPTH {
            return fault(self.at(), format!("this is nested more than {MAX_DEPTH} deep"));
        }
        self.depth += 1;
        let result = stratir_ir::deeper(|| rule(self));
        self.depth -= 1;
        result
    }

    /// Passes over one token, or over all that is between a bracket and its mate.
    pub fn skip(&mut self) -> Parsed {
        let (start, mut open) = (self.at(), 0usize);
        loop {
            match self.advance().kind {
                Kind::Punctuation(b'(' | b'[' | b'{' | b'<') => open += 1,
                Kind::Punctuation(b')' | b']' | b'}' | b'>') => open = open.saturating_sub(1),
                Kind::End => return fault(start, "the file ends before this does"),
                _ => {}
            }
            if open == 0 {
                return Ok(());
            }
        }
    }

    /// Passes over a function's body from its `{`, without making tokens.
    pub fn skip_body(&mut self) -> Parsed {
        let (mut at, mut open, mut mark) = (self.position, 1usize, 0);
        while open > 0 && at < self.source.len() {
            if mark < at {
                mark = memchr::memchr3(b'{', b'}', b'"', &self.source[at..]).map_or(self.source.len(), |n| at + n);
            }
            at = memchr::memchr2(b';', b'/', &self.source[at..mark]).map_or(mark, |n| at + n);
            match self.byte(at) {
                b'{' => open += 1,
                b'}' => open -= 1,
                b'"' => at = self.find(b'"', at + 1).unwrap_or(self.source.len()),
                b';' | b'/' => at = self.skip_space(at).max(at + 1) - 1,
                _ => {}
            }
            at += 1;
        }
        if open > 0 {
            return fault(self.at(), "this function's body has no closing '}'");
        }
        self.position = at;
        self.advance();
        Ok(())
    }
}
