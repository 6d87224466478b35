//! Reading what starts with `!` or `#`: an alias, or a type or attribute of some dialect.

use foldhash::HashMap;

use super::{MAX_NESTING, Parser, Position};
use crate::definition::TypeDefinition;
use crate::text::lexer::string_end;
use crate::{Attribute, AttributeKind, Diagnostic, DialectAttribute, DialectDefinition, Name, Result, Type, TypeKind};

enum Extended<T> {
    Known(T),
    Opaque { dialect: Name, body: Name },
}

impl<'s> Parser<'s> {
    pub(super) fn dialect_type(&mut self) -> Result<Type> {
        Ok(match self.extended("type", |parser| &parser.type_aliases, |dialect| dialect.types)? {
            Extended::Known(ty) => ty,
            Extended::Opaque { dialect, body } => Type::new(self.context, TypeKind::Opaque { dialect, body }),
        })
    }

    pub(super) fn dialect_attribute(&mut self, ty: Option<Type>) -> Result<Attribute> {
        Ok(match self.extended("attribute", |parser| &parser.attribute_aliases, |dialect| dialect.attributes)? {
            Extended::Known(attribute) => attribute,
            Extended::Opaque { dialect, body } => {
                let ty = self.optional_colon_type(ty)?.unwrap_or(Type::NONE);
                Attribute::new(self.context, AttributeKind::Opaque { dialect, body, ty })
            }
        })
    }

    /// An attribute of kind `A`: in full, as an alias, or with `#dialect.name` left out.
    pub fn stripped_attribute<A: DialectAttribute>(&mut self) -> Result<A> {
        if !self.at_alias() {
            return self.parameters();
        }
        let (position, attribute) = (self.position(), self.attribute()?);
        let wrong = || format!("expected a `#{}`, found `{}`", A::NAME, attribute.display(self.context));
        attribute.downcast(self.context).cloned().ok_or_else(|| self.error_at(position, wrong()))
    }

    /// Whether the next token is the name of an alias: it has no dot, and no `<` follows at once.
    pub(super) fn at_plain_name(&self) -> bool {
        !self.peek().contains('.') && !self.text[self.token.end..].starts_with('<')
    }

    fn extended<T: Copy>(
        &mut self,
        what: &str,
        aliases: for<'a> fn(&'a Self) -> &'a HashMap<&'s str, T>,
        definitions: fn(&DialectDefinition) -> &'static [TypeDefinition<T>],
    ) -> Result<Extended<T>> {
        let (position, is_alias, spelling) = (self.position(), self.at_plain_name(), self.advance());
        let name = &spelling[1..];
        if is_alias {
            if let Some((bytes, deepest)) = self.expansion
                && let Some(&(more, levels)) = self.alias_sizes.get(spelling)
            {
                // The alias itself has been counted as a level.
                let depth = (self.depth + levels).saturating_sub(1);
                if depth > MAX_NESTING {
                    return Err(self.too_deep(position));
                }
                self.expansion = Some((bytes.saturating_add(more), deepest.max(depth)));
            }
            return aliases(self).get(name).map(|&known| Extended::Known(known)).ok_or_else(|| {
                let mut known: Vec<_> = aliases(self).keys().copied().collect();
                known.sort_unstable();
                self.error_at(position, format!("the {what} alias `{spelling}` is not defined before this"))
                    .suggest(name, known)
            });
        }
        let (prefix, mnemonic) = name.split_once('.').map_or((name, None), |(prefix, rest)| (prefix, Some(rest)));
        let Some(dialect) = self.context.dialect(prefix) else { return self.opaque(position, prefix, mnemonic) };
        let bracketed = mnemonic.is_none();
        let mnemonic = mnemonic.map_or_else(|| self.expect("<").and_then(|()| self.word()), Ok)?;
        let definition = definitions(dialect).iter().find(|known| known.mnemonic() == mnemonic).ok_or_else(|| {
            let known = definitions(dialect).iter().map(TypeDefinition::mnemonic);
            self.error_at(position, format!("the dialect `{prefix}` has no {what} `{mnemonic}`"))
                .suggest(mnemonic, known)
        })?;
        let value = (definition.parse)(self)?;
        if bracketed {
            self.expect(">")?;
        }
        Ok(Extended::Known(value))
    }

    pub(super) fn unknown_dialect(&self, position: Position, dialect: &str) -> Diagnostic {
        self.error_at(position, format!("the dialect `{dialect}` is not registered"))
            .suggest(dialect, self.context.dialects().map(DialectDefinition::name))
            .help("`--allow-unregistered-dialect` keeps types, attributes and generic ops of unknown dialects as they are")
    }

    fn opaque<T>(&mut self, position: Position, dialect: &str, mnemonic: Option<&str>) -> Result<Extended<T>> {
        let open = self.previous_end;
        let end = if self.text[open..].starts_with('<') { self.balanced_end(open)? } else { open };
        if !self.context.allows_unregistered_dialects() {
            return Err(self.unknown_dialect(position, dialect));
        }
        if dialect.starts_with(|c: char| c.is_ascii_digit() || c == '$') || dialect.is_empty() || dialect.contains('-')
        {
            return Err(self.error_at(position, format!("`{dialect}` cannot be the name of a dialect")));
        }
        self.restart_at(end);
        let body =
            mnemonic.map_or_else(|| &self.text[open + 1..end - 1], |mnemonic| &self.text[open - mnemonic.len()..end]);
        let [dialect, body] = [dialect, &body.replace("\r\n", "\n")].map(|text| Name::new(self.context, text));
        Ok(Extended::Opaque { dialect, body })
    }

    /// The offset after the bracket that closes the one at `open`.
    fn balanced_end(&self, open: usize) -> Result<usize> {
        let (text, mut at, mut unclosed) = (self.text.as_bytes(), open, Vec::new());
        loop {
            match text[at..] {
                [b'-', b'>', ..] => at += 1,
                [b'<' | b'[' | b'(' | b'{', ..] => unclosed.push(at),
                [b'"', ..] => at = string_end(text, at).map_err(|(at, fault)| self.error_at(Position(at), fault))? - 1,
                [] | [b'>' | b']' | b')' | b'}', ..] => {
                    let opener = unclosed.pop().unwrap_or(open);
                    if !matches!(
                        (text[opener], text.get(at)),
                        (b'<', Some(b'>')) | (b'[', Some(b']')) | (b'(', Some(b')')) | (b'{', Some(b'}'))
                    ) {
                        return Err(
                            self.error_at(Position(opener), format!("this `{}` is not closed", text[opener] as char))
                        );
                    }
                    if unclosed.is_empty() {
                        return Ok(at + 1);
                    }
                }
                _ => {}
            }
            at += 1;
        }
    }
}
