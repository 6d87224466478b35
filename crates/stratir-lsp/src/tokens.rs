//! A lexer that accepts any text, half-typed names and strings included.

use std::ops::Range;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// A name after `%`, `^`, `@`, `!` or `#`.
    Sigil(u8),
    Word,
    Number,
    String,
    Mark(u8),
    End,
}

#[derive(Clone)]
pub struct Token {
    pub kind: Kind,
    pub range: Range<usize>,
    pub starts_line: bool,
}

/// What lies between two `// -----` lines, and is a file of its own.
#[derive(Default)]
pub struct Part {
    pub range: Range<usize>,
    pub tokens: Vec<Token>,
    pub comments: Vec<Range<usize>>,
}

impl Part {
    pub fn kind(&self, index: usize) -> Kind {
        self.tokens.get(index).map_or(Kind::End, |token| token.kind)
    }

    /// The token that holds the byte at `offset`.
    pub fn token_at(&self, offset: usize) -> Option<&Token> {
        let next = self.tokens.get(self.tokens.partition_point(|token| token.range.end <= offset));
        next.filter(|token| token.range.start <= offset)
    }

    /// The index of the `)` for the `(` at `open`. The search ends at a token that `cannot_be_inside`.
    pub fn closing(&self, open: usize, cannot_be_inside: impl Fn(&Token) -> bool) -> Option<usize> {
        let mut depth = 0;
        let length = self.tokens[open..].iter().take_while(|token| !cannot_be_inside(token)).position(|token| {
            depth += i32::from(token.kind == Kind::Mark(b'(')) - i32::from(token.kind == Kind::Mark(b')'));
            depth == 0
        });
        Some(open + length?)
    }
}

pub fn in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '$' | '.')
}

/// Whether `c` may be in the name of a value, block or alias.
pub fn in_name(c: char) -> bool {
    in_word(c) || c == '-'
}

/// There is always at least one part.
pub fn parts(text: &str) -> Vec<Part> {
    let (mut parts, mut part) = (Vec::new(), Part::default());
    let (bytes, mut at, mut starts_line) = (text.as_bytes(), 0, true);
    let skip = |from: usize, is_in: fn(char) -> bool| text[from..].find(|c| !is_in(c)).map_or(text.len(), |n| from + n);
    while let Some(c) = text[at..].chars().next() {
        let (kind, end) = match bytes[at..] {
            _ if c.is_whitespace() || c == '\u{FEFF}' => {
                starts_line |= matches!(c, '\n' | '\r');
                at += c.len_utf8();
                continue;
            }
            [b'/', b'/', ..] => {
                let end = skip(at, |c| !matches!(c, '\n' | '\r'));
                part.comments.push(at..end);
                if starts_line && text[at..end].trim_end() == "// -----" {
                    part.range.end = end;
                    let next = (end + 1).min(text.len());
                    parts.push(std::mem::replace(&mut part, Part { range: next..next, ..Part::default() }));
                }
                at = end;
                continue;
            }
            [b'"', ..] => (Kind::String, string_end(bytes, at)),
            [b'@', b'"', ..] => (Kind::Sigil(b'@'), string_end(bytes, at + 1)),
            [b'@', ..] => (Kind::Sigil(b'@'), skip(at + 1, in_word)),
            [sigil @ (b'%' | b'^' | b'!' | b'#'), b'0'..=b'9', ..] => {
                (Kind::Sigil(sigil), skip(at + 1, |c| c.is_ascii_digit()))
            }
            [sigil @ (b'%' | b'^' | b'!' | b'#'), ..] => (Kind::Sigil(sigil), skip(at + 1, in_name)),
            [b'0'..=b'9', ..] => (Kind::Number, skip(at, in_word)),
            _ if in_word(c) => (Kind::Word, skip(at, in_word)),
            _ => (Kind::Mark(bytes[at]), at + c.len_utf8()),
        };
        part.tokens.push(Token { kind, range: at..end, starts_line: std::mem::take(&mut starts_line) });
        at = end;
    }
    part.range.end = text.len();
    parts.push(part);
    parts
}

/// A string that is not closed ends with its line.
fn string_end(bytes: &[u8], quote: usize) -> usize {
    let mut at = quote + 1;
    loop {
        match bytes[at..] {
            [] | [b'\n' | b'\r', ..] => return at,
            [b'"', ..] => return at + 1,
            [b'\\', b'"' | b'\\', ..] => at += 2,
            _ => at += 1,
        }
    }
}

/// The name in `@name`, `@"name"` or `"name"`.
pub fn symbol_name(spelling: &str) -> String {
    let name = spelling.strip_prefix('@').unwrap_or(spelling);
    let Some(quoted) = name.strip_prefix('"') else { return name.to_owned() };
    let (mut rest, mut bytes) = (quoted.as_bytes(), Vec::new());
    loop {
        let hex = |digit: u8| (digit as char).to_digit(16).map(|digit| digit as u8);
        let (byte, length) = match *rest {
            [] | [b'"', ..] => return String::from_utf8_lossy(&bytes).into_owned(),
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', byte @ (b'"' | b'\\'), ..] => (byte, 2),
            [b'\\', high, low, ..] => hex(high).zip(hex(low)).map_or((b'\\', 1), |(high, low)| (high << 4 | low, 3)),
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}
