//! Reading a whole file: aliases, top-level ops and the resources at its end.

use std::ops::Range;

use super::op::{Reader, Trailing};
use super::{Parser, TokenKind};
use crate::builtin::Module;
use crate::text::print::alias_stem;
use crate::{Context, Ir, Location, Result, Source};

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
        let mut reader = Reader::new(Parser::new(context, source, range), ir);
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
                _ if self.parser.at("{-#") => self.parser.metadata(&mut self.ir.external_resources)?,
                _ => self.outer_op(body)?,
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
        self.expansion = Some((0, 0));
        let (is_new, stays_alias) = if kind == TokenKind::Bang {
            (self.ty().map(|ty| self.type_aliases.insert(name, ty).is_none())?, false)
        } else {
            let value = self.attribute()?;
            (self.attribute_aliases.insert(name, value).is_none(), alias_stem(value.kind(self.context)).is_some())
        };
        let (named, levels) = self.expansion.take().unwrap_or_default();
        let size = named.saturating_add(self.previous_end - position.0);
        self.check_expansion(position, size)?;
        if !stays_alias {
            self.alias_sizes.insert(spelling, (size, levels));
        }
        if is_new { Ok(()) } else { Err(self.error_at(position, format!("the alias `{spelling}` is defined twice"))) }
    }
}
