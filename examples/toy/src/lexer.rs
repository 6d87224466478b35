//! Splits Toy source into tokens.

use stratir::{Context, Diagnostic, Location, Result, Source};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    Punctuation,
    End,
}

#[derive(Clone, Copy)]
pub struct Token<'s> {
    pub kind: Kind,
    pub text: &'s str,
    pub location: Location,
}

/// The tokens of a file. The last one is always an `End`.
pub fn tokens<'s>(context: &Context, source: &'s Source) -> Result<Vec<Token<'s>>> {
    let (mut tokens, mut rest) = (Vec::new(), source.text());
    loop {
        rest = rest.trim_start();
        let location = source.location(source.text().len() - rest.len());
        let span = |accepts: fn(char) -> bool| rest.find(|it| !accepts(it)).unwrap_or(rest.len());
        let (kind, length) = match rest.chars().next() {
            None => (Kind::End, 0),
            Some('#') => {
                rest = &rest[span(|it| it != '\n' && it != '\r')..];
                continue;
            }
            Some('0'..='9') => (Kind::Number, span(|it| it.is_ascii_digit() || it == '.')),
            Some(first) if first.is_alphabetic() || first == '_' => {
                (Kind::Word, span(|it| it.is_alphanumeric() || it == '_'))
            }
            Some('-') if rest.starts_with("->") => (Kind::Punctuation, 2),
            Some(first) if "(){}[]<>,;=+*.".contains(first) => (Kind::Punctuation, 1),
            Some(other) => {
                let message = format!("`{}` has no meaning in Toy", other.escape_debug());
                return Err(Diagnostic::error(message).at(context, location));
            }
        };
        tokens.push(Token { kind, text: &rest[..length], location });
        rest = &rest[length..];
        if kind == Kind::End {
            return Ok(tokens);
        }
    }
}
