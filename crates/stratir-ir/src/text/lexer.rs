//! Splits text into tokens, one at a time, without copying.

/// What kind of token the parser is at.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum TokenKind {
    /// A keyword or bare name: `to`, `i32`, `arith.addi`.
    Word,
    /// `%name`
    Value,
    /// `^name`
    Block,
    /// `@name` or `@"any text"`
    Symbol,
    /// `#name`
    Hash,
    /// `!name`
    Bang,
    /// `42` or `0x2A`, with no sign.
    Integer,
    /// `1.5e3`, with no sign.
    Float,
    /// `"text"`
    String,
    /// A bracket or an operator, `->`, `...`, `{-#` or `#-}`.
    Punctuation,
    /// The end of the text.
    End,
    /// Text that is no token.
    Invalid,
}

#[derive(Clone, Copy)]
pub(super) struct Token {
    pub kind: TokenKind,
    /// The first byte, which is all of most punctuation.
    pub first: u8,
    pub start: usize,
    pub end: usize,
}

const WORD_START: u8 = 1;
const WORD: u8 = 2;
const SUFFIX: u8 = 4;
const DIGIT: u8 = 8;
const HEX: u8 = 16;
const SPACE: u8 = 32;
/// Punctuation that is a whole token whatever follows it.
const MARK: u8 = 64;

static CLASSES: [u8; 256] = {
    let (mut classes, mut byte) = ([0; 256], 0u8);
    while byte < 128 {
        classes[byte as usize] = match byte {
            b'a'..=b'f' | b'A'..=b'F' => WORD_START | WORD | SUFFIX | HEX,
            b'g'..=b'z' | b'G'..=b'Z' | b'_' => WORD_START | WORD | SUFFIX,
            b'0'..=b'9' => WORD | SUFFIX | DIGIT | HEX,
            b'$' | b'.' => WORD | SUFFIX,
            b'-' => SUFFIX,
            b':' | b',' | b'(' | b')' | b'}' | b'[' | b']' | b'<' | b'>' | b'=' | b'+' | b'*' | b'?' | b'|' => MARK,
            b' ' | b'\t' | b'\n' | b'\r' | 0 => SPACE,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

#[inline]
fn is(text: &[u8], at: usize, class: u8) -> bool {
    text.get(at).is_some_and(|&byte| CLASSES[byte as usize] & class != 0)
}

#[inline]
fn skip(text: &[u8], mut at: usize, class: u8) -> usize {
    while is(text, at, class) {
        at += 1;
    }
    at
}

/// Whether `text` can be written without quotes where a name is expected.
pub(super) fn is_word(text: &[u8]) -> bool {
    is(text, 0, WORD_START) && skip(text, 0, WORD) == text.len()
}

/// The end of the name of a value or a block whose sigil is at `at`.
#[inline(always)]
pub(super) fn name_end(text: &[u8], at: usize) -> Option<usize> {
    let first = CLASSES[*text.get(at + 1)? as usize];
    (first & SUFFIX != 0).then(|| skip(text, at + 2, if first & DIGIT != 0 { DIGIT } else { SUFFIX }))
}

/// The first token at or after `at`.
#[inline(always)]
pub(super) fn token_at(text: &[u8], at: usize) -> Token {
    let start = skip(text, at, SPACE);
    let byte = text.get(start).copied().unwrap_or_default();
    let (kind, end) = match CLASSES[byte as usize] {
        MARK => (TokenKind::Punctuation, start + 1),
        class if class & WORD_START != 0 => (TokenKind::Word, skip(text, start + 1, WORD)),
        _ if byte == b'%' && is(text, start + 1, WORD_START) => (TokenKind::Value, skip(text, start + 2, SUFFIX)),
        _ if byte == b'%' && is(text, start + 1, DIGIT) => (TokenKind::Value, skip(text, start + 2, DIGIT)),
        _ => return any_token_at(text, start).0,
    };
    Token { kind, first: byte, start, end }
}

/// What is wrong with the invalid token that comes first after `at`.
pub(super) fn fault_after(text: &[u8], at: usize) -> &'static str {
    any_token_at(text, at).1
}

/// All of the lexer, of which [`token_at`] has the most frequent part.
#[inline(never)]
fn any_token_at(text: &[u8], mut at: usize) -> (Token, &'static str) {
    loop {
        at = skip(text, at, SPACE);
        if !text[at..].starts_with(b"//") {
            break;
        }
        at = memchr::memchr2(b'\n', b'\r', &text[at..]).map_or(text.len(), |length| at + length);
    }
    let token = |kind, end| (Token { kind, first: text.get(at).copied().unwrap_or_default(), start: at, end }, "");
    let invalid = |start, fault| (Token { kind: TokenKind::Invalid, first: 0, start, end: start }, fault);
    let quoted = |kind, quote| {
        string_end(text, quote).map_or_else(|(start, fault)| invalid(start, fault), |end| token(kind, end))
    };
    let suffixed = |kind, fault| match () {
        () if is(text, at + 1, DIGIT) => token(kind, skip(text, at + 1, DIGIT)),
        () if is(text, at + 1, SUFFIX) => token(kind, skip(text, at + 1, SUFFIX)),
        () => invalid(at, fault),
    };
    match text[at..] {
        [] => token(TokenKind::End, at),
        [b'%', ..] => suffixed(TokenKind::Value, "expected a value's name after `%`"),
        [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => token(TokenKind::Word, skip(text, at + 1, WORD)),
        [b'{', b'-', b'#', ..] | [b'#', b'-', b'}', ..] | [b'.', b'.', b'.', ..] => {
            token(TokenKind::Punctuation, at + 3)
        }
        [b'-', b'>', ..] => token(TokenKind::Punctuation, at + 2),
        [b'{' | b'-' | b'/', ..] => token(TokenKind::Punctuation, at + 1),
        _ if is(text, at, MARK) => token(TokenKind::Punctuation, at + 1),
        [b'0', b'x', ..] if is(text, at + 2, HEX) => token(TokenKind::Integer, skip(text, at + 2, HEX)),
        [b'0'..=b'9', ..] => match skip(text, at, DIGIT) {
            point if text.get(point) == Some(&b'.') => token(TokenKind::Float, float_end(text, point)),
            end => token(TokenKind::Integer, end),
        },
        [b'^', ..] => suffixed(TokenKind::Block, "expected a block's name after `^`"),
        [b'#', ..] => suffixed(TokenKind::Hash, "expected an attribute's name after `#`"),
        [b'!', ..] => suffixed(TokenKind::Bang, "expected a type's name after `!`"),
        [b'"', ..] => quoted(TokenKind::String, at),
        [b'@', b'"', ..] => quoted(TokenKind::Symbol, at + 1),
        [b'@', ..] if is(text, at + 1, WORD_START) => token(TokenKind::Symbol, skip(text, at + 1, WORD)),
        [b'@', ..] => invalid(at, "a symbol's name starts with a letter or `_`, or is in quotes"),
        [0xE2, 0x80, 0x98..=0x9F, ..] => invalid(at, "this is a typographic quote; strings need a plain `\"`"),
        [0x1B, ..] => invalid(at, "this is a terminal's colour code; save the text without colours"),
        [0xC2, 0xA0, ..] => invalid(at, "this is a no-break space; use a plain one"),
        [0x80..=0xFF, ..] => invalid(at, "characters outside ASCII may only appear in strings and comments"),
        _ => invalid(at, "this character cannot start a token"),
    }
}

fn float_end(text: &[u8], point: usize) -> usize {
    let end = skip(text, point + 1, DIGIT);
    let digits = end + 1 + usize::from(matches!(text.get(end + 1), Some(b'+' | b'-')));
    if matches!(text.get(end), Some(b'e' | b'E')) && is(text, digits, DIGIT) { skip(text, digits, DIGIT) } else { end }
}

/// The offset after the string that opens at `quote`, or the place and cause of a fault.
pub(super) fn string_end(text: &[u8], quote: usize) -> Result<usize, (usize, &'static str)> {
    let mut at = quote + 1;
    loop {
        at = memchr::memchr3(b'"', b'\\', b'\n', &text[at..]).map_or(text.len(), |length| at + length);
        match text[at..] {
            [b'"', ..] => return Ok(at + 1),
            [b'\\', b'"' | b'\\' | b'n' | b't', ..] => at += 2,
            [b'\\', ..] if is(text, at + 1, HEX) && is(text, at + 2, HEX) => at += 3,
            [b'\\', ..] => return Err((at, "unknown escape; there are \\\\, \\\", \\n, \\t and two hex digits")),
            _ => return Err((quote, "this string is not closed on its line")),
        }
    }
}

/// The bytes of a string token that the lexer accepted, with its quotes.
pub(super) fn unescape(token: &str) -> std::borrow::Cow<'_, [u8]> {
    let mut rest = &token.as_bytes()[1..token.len() - 1];
    let mut bytes = Vec::new();
    while let Some(at) = memchr::memchr(b'\\', rest) {
        bytes.extend_from_slice(&rest[..at]);
        let digit = |offset: usize| (rest[at + offset] as char).to_digit(16).unwrap_or_default() as u8;
        let (byte, length) = match rest[at + 1] {
            b'n' => (b'\n', 2),
            b't' => (b'\t', 2),
            byte @ (b'"' | b'\\') => (byte, 2),
            _ => (digit(1) << 4 | digit(2), 3),
        };
        bytes.push(byte);
        rest = &rest[at + length..];
    }
    if bytes.is_empty() { rest.into() } else { [&bytes, rest].concat().into() }
}
