//! Writing attributes and locations.

use super::aliases::{Aliased, Hole};
use super::{Print, Printer};
use crate::number::ApInt;
use crate::{
    Attribute, AttributeKind, DYNAMIC, DialectAttribute, Dictionary, Location, LocationKind, Signedness, Type,
};

/// When the `: type` after a typed attribute is left out.
#[derive(Clone, Copy, PartialEq)]
enum Elide {
    Never,
    /// If it is what a bare number would get.
    IfDefault,
    Always,
}

/// How the alias of such an attribute starts, if it is printed under one.
#[inline]
pub fn alias_stem(kind: &AttributeKind) -> Option<&'static str> {
    match kind {
        AttributeKind::AffineMap(_) => Some("map"),
        AttributeKind::IntegerSet(_) => Some("set"),
        AttributeKind::Location(_) => Some("loc"),
        AttributeKind::Distinct(_, inner) if *inner != Attribute::UNIT => Some("distinct"),
        AttributeKind::Dialect(instance) => instance.0.alias(),
        _ => None,
    }
}

impl Print for Attribute {
    fn print_to(&self, printer: &mut Printer) {
        printer.attribute(*self, Elide::Never);
    }
}

impl Print for Dictionary {
    fn print_to(&self, printer: &mut Printer) {
        let context = printer.context;
        printer.put("{");
        printer.separated(self.entries(), |printer, &(name, value)| printer.entry(name.as_bytes(context), value));
        printer.put("}");
    }
}

impl Printer<'_> {
    /// Writes an attribute without the `: type` after it.
    pub fn attribute_without_type(&mut self, attribute: Attribute) {
        self.attribute(attribute, Elide::Always);
    }

    pub(super) fn brief_attribute(&mut self, attribute: Attribute) {
        self.attribute(attribute, Elide::IfDefault);
    }

    /// Writes an attribute of kind `A` without its `#dialect.name`, unless it has an alias or nothing would be left.
    pub fn stripped_attribute<A: DialectAttribute>(&mut self, attribute: Attribute) {
        let start = self.out.text.len();
        if let Some(value) =
            attribute.downcast::<A>(self.context).filter(|value| value.alias().is_none() || self.options.local_scope)
        {
            self.composite(Aliased::Attribute(attribute), None, |printer| value.print(printer));
        }
        if self.out.text.len() == start {
            self.put(attribute);
        }
    }

    /// Writes ` {name = value}`, unless there are no entries.
    pub fn optional_dictionary(&mut self, dictionary: &Dictionary) {
        self.put((!dictionary.is_empty()).then_some((" ", dictionary)));
    }

    pub(super) fn entry(&mut self, name: &[u8], value: Attribute) {
        self.word_or_string(name);
        self.put((value != Attribute::UNIT).then_some((" = ", value)));
    }

    /// Writes an integer of the integer type or `index` `ty`: `true` or `false` for `i1`, else signed unless `ty` is unsigned.
    pub fn integer(&mut self, value: &ApInt, ty: Type) {
        match value.to_i64() {
            _ if ty == Type::I1 => self.put(if value.is_zero() { "false" } else { "true" }),
            _ if value.is_negative() && ty.signedness(self.context) == Some(Signedness::Unsigned) => {
                self.display(value.unsigned())
            }
            Some(small) => self.put(small),
            None => self.display(value.signed()),
        }
    }

    fn attribute(&mut self, attribute: Attribute, elide: Elide) {
        let stem = match attribute.kind(self.context) {
            AttributeKind::Integer(..) | AttributeKind::String(_) => return self.attribute_body(attribute, elide),
            kind => alias_stem(kind),
        };
        self.composite(Aliased::Attribute(attribute), stem, |printer| printer.attribute_body(attribute, elide));
    }

    fn attribute_body(&mut self, attribute: Attribute, mut elide: Elide) {
        let context = self.context;
        let mut is_default = false;
        match attribute.kind(context) {
            AttributeKind::Unit => self.put("unit"),
            AttributeKind::Integer(value, ty) => {
                self.integer(value, *ty);
                (is_default, elide) = (*ty == Type::I64, if *ty == Type::I1 { Elide::Always } else { elide });
            }
            AttributeKind::Float(value, ty) => {
                self.display(value);
                is_default = *ty == Type::F64 && elide == Elide::IfDefault && !value.prints_as_hex();
            }
            AttributeKind::String(text) => self.string(text.as_bytes()),
            AttributeKind::TypedString(text, _) => self.string(text.as_bytes(context)),
            AttributeKind::Type(ty) => self.put(ty),
            AttributeKind::Array(items) => {
                self.put("[");
                self.separated(items.iter().copied(), Self::brief_attribute);
                self.put("]");
            }
            AttributeKind::Dictionary(dictionary) => self.put(dictionary),
            AttributeKind::SymbolRef(symbol) => {
                self.symbol_name(symbol.root);
                for &name in &symbol.nested {
                    self.put("::");
                    self.symbol_name(name);
                }
            }
            AttributeKind::AffineMap(map) => self.display(format_args!("affine_map<{map}>")),
            AttributeKind::IntegerSet(set) => self.display(format_args!("affine_set<{set}>")),
            AttributeKind::Strided(layout) => {
                let number =
                    |printer: &mut Self, value| if value == DYNAMIC { printer.put("?") } else { printer.put(value) };
                self.put("strided<[");
                self.separated(layout.strides.iter().copied(), number);
                self.put("]");
                if layout.offset != 0 {
                    self.put(", offset: ");
                    number(self, layout.offset);
                }
                self.put(">");
            }
            AttributeKind::DenseArray(array) => self.dense_array(array),
            _ if self.is_elided(attribute) => self.put("dense_resource<__elided__>"),
            AttributeKind::Dense(_) | AttributeKind::DenseStrings(..) => {
                self.put("dense<");
                self.elements_literal(attribute, true);
                self.put(">");
            }
            AttributeKind::Sparse { indices, values, .. } => self.sparse(*indices, *values),
            AttributeKind::DenseResource(resource, _) => {
                self.put("dense_resource<");
                let name = self.aliases.resources.name_of(resource);
                self.word_or_string(name.as_bytes());
                self.put(">");
            }
            AttributeKind::Distinct(id, inner) => {
                self.put("distinct[");
                self.hole(Hole::Distinct(*id));
                self.put(("]<", (*inner != Attribute::UNIT).then_some(inner), ">"));
            }
            AttributeKind::Location(kind) => self.location_in_full(kind),
            AttributeKind::Opaque { dialect, body, .. } => {
                self.dialect_symbol("#", dialect.as_str(context), |printer| printer.put(body.as_str(context)));
            }
            AttributeKind::Dialect(instance) => return self.instance("#", instance),
        }
        if elide == Elide::Never || elide == Elide::IfDefault && !is_default {
            self.put(attribute.ty(context).filter(|&ty| ty != Type::NONE).map(|ty| (" : ", ty)));
        }
    }

    pub(super) fn location_in_full(&mut self, kind: &LocationKind) {
        self.put("loc(");
        self.location_body(kind);
        self.put(")");
    }

    fn inner_location(&mut self, location: Location) {
        if self.options.local_scope {
            if !self.elides_alias() {
                crate::deeper(|| self.location_body(&location.kind(self.context)));
            }
        } else {
            self.put(location.to_attribute(self.context));
        }
    }

    fn location_body(&mut self, kind: &LocationKind) {
        match kind {
            LocationKind::Unknown => self.put("unknown"),
            LocationKind::File(range) => {
                self.put((range.file.attribute(), ":", range.start.0, ":", range.start.1));
                let end_line = (range.end.0 != range.start.0).then_some(range.end.0);
                self.put((range.end != range.start).then_some((" to ", end_line, ":", range.end.1)));
            }
            LocationKind::Named { name, child } => {
                self.put(name.attribute());
                if *child != Location::UNKNOWN {
                    self.put("(");
                    self.inner_location(*child);
                    self.put(")");
                }
            }
            LocationKind::CallSite { callee, caller } => {
                self.put("callsite(");
                self.inner_location(*callee);
                self.put(" at ");
                self.inner_location(*caller);
                self.put(")");
            }
            LocationKind::Fused { locations, metadata } => {
                self.put(("fused", metadata.map(|metadata| ("<", metadata, ">")), "["));
                self.separated(locations.iter().copied(), Self::inner_location);
                self.put("]");
            }
        }
    }
}
