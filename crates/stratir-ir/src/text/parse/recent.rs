//! Small tables of the op names and types that were read last, since a file spells the same few again and again.
//! Each forgets one entry when another needs its place.

use super::values::packed;
use super::{Parser, TokenKind};
use crate::intern::hash_of;
use crate::{OpDefinition, Result, Type};

const PLACES: usize = 256;
/// A longer type is read each time.
const LONGEST_TYPE: usize = 256;

/// An op's name as its first and last eight bytes, which for most names is all of it.
#[derive(Clone, Copy)]
struct OpName<'s> {
    ends: (u64, u64),
    text: &'s str,
    /// What the name relies on, if it has no dialect of its own.
    default_dialect: Option<&'static str>,
    definition: &'static OpDefinition,
    is_regular: bool,
}

pub(super) struct RecentOps<'s>(Vec<Option<OpName<'s>>>);

impl<'s> RecentOps<'s> {
    pub fn new() -> Self {
        Self(vec![None; PLACES])
    }

    /// The op whose name is the parser's next token, and whether it can have a stencil.
    #[inline(always)]
    pub fn find(
        &mut self,
        parser: &Parser<'s>,
        default_dialect: &'static str,
    ) -> Option<(&'static OpDefinition, bool)> {
        let (text, start, end) = (parser.peek(), parser.token.start, parser.token.end);
        let (bytes, length) = (parser.text.as_bytes(), text.len().min(8));
        let ends = (packed(bytes, start, length), packed(bytes, end - length, length));
        let place = &mut self.0[((ends.0.rotate_left(29) ^ ends.1).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 56) as usize];
        if let Some(known) = place
            && (known.ends, known.text.len()) == (ends, text.len())
            && (text.len() <= 16 || known.text == text)
            && known.default_dialect.is_none_or(|dialect| dialect == default_dialect)
        {
            return Some((known.definition, known.is_regular));
        }
        let default_dialect = Some(default_dialect).filter(|_| !text.contains('.'));
        let definition = match default_dialect {
            Some(dialect) => parser.context.op_definition(&format!("{dialect}.{text}")),
            None => parser.context.op_definition(text),
        }?;
        let is_regular = definition.syntax.is_regular() && definition.hooks.infer.is_none();
        *place = Some(OpName { ends, text, default_dialect, definition, is_regular });
        Some((definition, is_regular))
    }
}

impl Parser<'_> {
    /// A type that is not one of the constants.
    #[inline(never)]
    pub(super) fn recent_type(&mut self) -> Result<Type> {
        // Inside a recursive type, the same text can mean something else or be an error. Inside an alias, every
        // other alias must be counted.
        let is_worth_it = self.depth < 100
            && self.open_types.is_empty()
            && self.expansion.is_none()
            && self.text.len() > 4 * LONGEST_TYPE;
        if !is_worth_it || !matches!(self.kind(), TokenKind::Word | TokenKind::Bang) {
            return self.nested(Self::any_type);
        }
        let (start, rest, name) = (self.token.start, &self.text[self.token.start..], self.peek());
        let ahead = &rest.as_bytes()[..rest.len().min(LONGEST_TYPE)];
        let has_brackets = rest[name.len()..].trim_ascii_start().starts_with(['<', '/']);
        let key = if has_brackets { &ahead[..memchr::memchr(b'>', ahead).unwrap_or(0)] } else { name.as_bytes() };
        let (place, is_whole) = (hash_of(key) as usize % PLACES, |text: &str| text.ends_with('>') == has_brackets);
        if let Some(&Some((text, ty))) = self.recent_types.get(place)
            && is_whole(text)
            && if has_brackets { rest.starts_with(text) } else { text == name }
        {
            self.restart_at(start + text.len());
            return Ok(ty);
        }
        let ty = self.nested(Self::any_type)?;
        let text = &self.text[start..self.previous_end];
        if is_whole(text) && text.len() <= LONGEST_TYPE {
            self.recent_types.resize(PLACES, None);
            self.recent_types[place] = Some((text, ty));
        }
        Ok(ty)
    }
}
