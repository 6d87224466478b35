//! Reading the resources in `{-# … #-}` at the end of a file.

use super::{Parser, Position, TokenKind};
use crate::{ExternalResource, ExternalValue, Name, Result};

/// Bytecode and object files are padded to the alignment. This is that of a huge page.
const MAX_ALIGNMENT: u32 = 2 << 20;

const SECTIONS: [&str; 2] = ["dialect_resources", "external_resources"];

impl<'s> Parser<'s> {
    pub(super) fn metadata(&mut self, external: &mut Vec<ExternalResource>) -> Result<()> {
        let sections = self.list("{-#", "#-}", |parser| {
            if !SECTIONS.contains(&parser.peek()) {
                let error = parser.unexpected("`dialect_resources` or `external_resources`");
                return Err(error.suggest(parser.peek(), SECTIONS));
            }
            let is_external = parser.advance() == SECTIONS[1];
            parser.expect(":")?;
            parser.list("{", "}", |parser| parser.resource_group(is_external.then_some(external)))
        });
        sections.map(drop)
    }

    /// `name: {key: value, …}`, whose entries go to `external` or else belong to the dialect of that name.
    fn resource_group(&mut self, mut external: Option<&mut Vec<ExternalResource>>) -> Result<()> {
        if self.kind() != TokenKind::Word {
            return Err(self.unexpected("the name of a group of resources"));
        }
        let (position, name) = (self.position(), self.advance());
        let group = Name::new(self.context, name);
        self.expect(":")?;
        self.list("{", "}", |parser| match &mut external {
            Some(external) => parser.external_resource(group).map(|entry| external.push(entry)),
            None if name == "builtin" => parser.builtin_resource(),
            None => parser.word_or_string().and_then(|_| parser.resource_value()).map(drop),
        })?;
        if external.is_none() && name != "builtin" {
            return Err(self.error_at(position, "only the builtin dialect has resources"));
        }
        Ok(())
    }

    /// `: "text"`; gives the string's token.
    fn resource_value(&mut self) -> Result<(Position, &'s str)> {
        self.expect(":")?;
        if self.kind() != TokenKind::String {
            return Err(self.unexpected("a string"));
        }
        Ok((self.position(), self.advance()))
    }

    /// Decodes `"0x…"`, whose first four bytes are the alignment, and gives that and the rest to `take`.
    fn blob<T>(&self, position: Position, token: &str, take: impl FnOnce(u32, &[u8]) -> T) -> Result<T> {
        let bytes = self.hex_bytes(position, token)?;
        match bytes.split_first_chunk().map(|(alignment, data)| (u32::from_le_bytes(*alignment), data)) {
            Some((alignment, _)) if alignment > MAX_ALIGNMENT => {
                Err(self.error_at(position, "a resource starts with its alignment, which is at most 2 MiB"))
            }
            Some((alignment, data)) if alignment == 0 || alignment.is_power_of_two() => Ok(take(alignment, data)),
            _ => Err(self.error_at(position, "a resource starts with its alignment: a power of two, in four bytes")),
        }
    }

    fn builtin_resource(&mut self) -> Result<()> {
        let (resource, (position, token)) = (self.resource()?, self.resource_value()?);
        self.blob(position, token, |alignment, data| {
            if !data.is_empty() {
                resource.set(data.into(), alignment);
            }
        })
    }

    fn external_resource(&mut self, group: Name) -> Result<ExternalResource> {
        if !matches!(self.kind(), TokenKind::Word | TokenKind::String) {
            return Err(self.unexpected("the name of a resource"));
        }
        let key = self.word_or_string()?;
        self.expect(":")?;
        let value = match (self.position(), self.peek()) {
            (_, "true" | "false") => ExternalValue::Bool(self.advance() == "true"),
            (position, token) if token.starts_with("\"0x") => {
                self.advance();
                self.blob(position, token, |alignment, data| ExternalValue::Blob(data.into(), alignment))?
            }
            _ if self.kind() == TokenKind::String => ExternalValue::String(self.string()?),
            _ => return Err(self.unexpected("a string, `true` or `false`")),
        };
        Ok(ExternalResource { group, key, value })
    }
}
