//! Reading a whole file: aliases, top-level ops and the resources at its end.

use std::ops::Range;

use super::op::{Reader, Trailing};
use super::{Parser, TokenKind};
use crate::builtin::Module;
use crate::{Context, Ir, Location, Name, Result, Source};

/// An entry of `external_resources`, which means nothing here and is written out as it was read.
#[derive(Clone)]
pub(crate) struct ExternalResource {
    pub group: Name,
    pub key: Name,
    pub value: String,
}

impl Ir {
    /// Reads and verifies MLIR text. Unless it is one module, a module is put around it.
    ///
    /// `name` is what diagnostics call the text, usually the path of its file.
    pub fn parse(context: &Context, name: &str, text: impl Into<Vec<u8>>) -> Result<Self> {
        let source = Source::new(context, name, text)?;
        let ir = Self::parse_unverified(context, &source, 0..source.text().len())?;
        ir.verify()?;
        Ok(ir)
    }

    /// Reads a range of bytes of a source, and leaves verifying to the caller.
    pub fn parse_unverified(context: &Context, source: &Source, range: Range<usize>) -> Result<Self> {
        let mut ir = Self::new(context);
        ir.root().set_location(&mut ir, Location::file(context, source.name(), 0, 0));
        let (scopes, definitions, later_locations) = Default::default();
        let (parser, arena) = (Parser::new(context, source, range), ir.body().0.arena);
        let mut reader = Reader { parser, ir, arena, scopes, default_dialect: "builtin", definitions, later_locations };
        reader.file()?;
        let mut ir = reader.ir;
        if let Some(only) = ir.body().first_op(&ir).filter(|op| op.next(&ir).is_none() && op.is::<Module>(&ir)) {
            ir.promote_to_root(only);
        }
        Ok(ir)
    }
}

impl Reader<'_> {
    fn file(&mut self) -> Result<()> {
        let body = self.ir.body();
        self.scopes.open();
        loop {
            match self.parser.kind() {
                TokenKind::End => break,
                TokenKind::Hash | TokenKind::Bang => self.parser.alias_definition()?,
                _ if self.parser.at("{-#") => self.metadata()?,
                _ => self.op(body)?,
            }
        }
        self.check_all_defined()?;
        for (what, alias, position) in std::mem::take(&mut self.later_locations) {
            let location = self.parser.attribute_aliases.get(alias).and_then(|value| value.as_location(&self.ir));
            let undefined = || self.parser.error_at(position, format!("`#{alias}` is never defined as a location"));
            self.locate(what, Trailing::Known(location.ok_or_else(undefined)?));
        }
        self.close_scope()
    }

    fn metadata(&mut self) -> Result<()> {
        let external = &mut self.ir.external_resources;
        let sections = self.parser.list("{-#", "#-}", |parser| {
            let is_external = parser.one_of(&["dialect_resources", "external_resources"])? == 1;
            parser.expect(":")?;
            parser.list("{", "}", |parser| {
                let (position, group) = (parser.position(), Name::new(parser.context, parser.word()?));
                if !is_external && group.as_str(parser.context) != "builtin" {
                    return Err(parser.error_at(position, "only the builtin dialect has resources"));
                }
                parser.expect(":")?;
                parser.list("{", "}", |parser| match is_external {
                    true => parser.external_resource(group).map(|entry| external.push(entry)),
                    false => parser.blob(),
                })
            })
        });
        sections.map(drop)
    }
}

impl Parser<'_> {
    fn alias_definition(&mut self) -> Result<()> {
        let (position, kind, spelling) = (self.position(), self.kind(), self.advance());
        let name = &spelling[1..];
        if name.contains('.') {
            return Err(
                self.error_at(position, "an alias cannot have a `.` in its name; that is how dialects' names look")
            );
        }
        self.expect("=")?;
        let is_new = match kind {
            TokenKind::Bang => self.ty().map(|ty| self.type_aliases.insert(name, ty).is_none())?,
            _ => self.attribute().map(|value| self.attribute_aliases.insert(name, value).is_none())?,
        };
        if is_new { Ok(()) } else { Err(self.error_at(position, format!("the alias `{spelling}` is defined twice"))) }
    }

    /// `name: "0x…"`, where the first four bytes are the alignment.
    fn blob(&mut self) -> Result<()> {
        let resource = self.resource()?;
        self.expect(":")?;
        let (position, token) = (self.position(), self.peek());
        let bytes = self.hex_bytes(position, token)?;
        let parts = bytes.split_first_chunk().map(|(alignment, data)| (u32::from_le_bytes(*alignment), data));
        let Some((alignment, data)) = parts.filter(|(alignment, _)| *alignment == 0 || alignment.is_power_of_two())
        else {
            return Err(self.error("a resource starts with its alignment: a power of two, in four bytes"));
        };
        if !data.is_empty() {
            resource.set(data.into(), alignment);
        }
        self.advance();
        Ok(())
    }

    fn external_resource(&mut self, group: Name) -> Result<ExternalResource> {
        let key = self.word_or_string()?;
        self.expect(":")?;
        if !(self.kind() == TokenKind::String || self.at("true") || self.at("false")) {
            return Err(self.expected("a string, `true` or `false`"));
        }
        Ok(ExternalResource { group, key, value: self.advance().to_owned() })
    }
}
