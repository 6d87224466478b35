//! Reading locations.

use super::{Parser, TokenKind};
use crate::{FileRange, Location, LocationKind, Name, Result};

impl Parser<'_> {
    /// What is inside `loc(…)`.
    pub fn location(&mut self) -> Result<Location> {
        self.nested(|parser| match (parser.kind(), parser.peek()) {
            (TokenKind::Hash, _) => {
                let (position, attribute) = (parser.position(), parser.attribute()?);
                attribute
                    .as_location(parser.context)
                    .ok_or_else(|| parser.error_at(position, "this attribute is not a location"))
            }
            (TokenKind::String, _) => parser.file_or_name(),
            _ if parser.eat("unknown") => Ok(Location::UNKNOWN),
            _ if parser.eat("callsite") => parser.between("(", ")", |parser| {
                let callee = parser.location()?;
                parser.expect("at")?;
                Ok(Location::call_site(parser.context, callee, parser.location()?))
            }),
            _ if parser.eat("fused") => {
                let metadata = parser.at("<").then(|| parser.between("<", ">", Self::attribute)).transpose()?;
                Ok(Location::fused(parser.context, parser.list("[", "]", Self::location)?, metadata))
            }
            _ => Err(parser.expected("a location")),
        })
    }

    fn file_or_name(&mut self) -> Result<Location> {
        let name = self.string()?;
        let kind = if self.eat(":") {
            LocationKind::File(self.file_range(name)?)
        } else {
            let child = if self.at("(") { self.between("(", ")", Self::location)? } else { Location::UNKNOWN };
            LocationKind::Named { name, child }
        };
        Ok(Location::new(self.context, kind))
    }

    fn file_range(&mut self, file: Name) -> Result<FileRange> {
        let line = self.integer()?;
        let start = (line, if self.eat(":") { self.integer()? } else { 0 });
        if !self.eat("to") {
            return Ok(FileRange { file, start, end: start });
        }
        let end_line = if self.at(":") { line } else { self.integer()? };
        self.expect(":")?;
        Ok(FileRange { file, start, end: (end_line, self.integer()?) })
    }
}
