//! Reading the builtin attributes, but for elements, affine structures and locations.

use super::{Parser, Position, TokenKind};
use crate::number::{ApFloat, ApInt, FloatKind};
use crate::{
    Attribute, AttributeKind, DYNAMIC, Dictionary, Name, Result, Signedness, StridedLayout, SymbolRef, Type, TypeKind,
};

const KEYWORDS: [&str; 12] = [
    "affine_map",
    "affine_set",
    "array",
    "dense",
    "dense_resource",
    "distinct",
    "false",
    "loc",
    "sparse",
    "strided",
    "true",
    "unit",
];

/// A number, or `true` or `false`, whose type is not known yet.
#[derive(Clone, Copy)]
pub(super) struct Literal<'s> {
    pub position: Position,
    pub negative: bool,
    pub kind: TokenKind,
    pub text: &'s str,
}

impl<'s> Parser<'s> {
    /// Whether the next token is an attribute alias or a dialect's attribute in full.
    pub fn at_alias(&self) -> bool {
        self.kind() == TokenKind::Hash
    }

    /// An attribute.
    pub fn attribute(&mut self) -> Result<Attribute> {
        self.attribute_of(None)
    }

    /// An attribute whose type, if given, is left out of the text.
    pub fn attribute_of(&mut self, ty: Option<Type>) -> Result<Attribute> {
        match self.kind() {
            TokenKind::Integer | TokenKind::Float => self.number(ty),
            _ => self.nested(|parser| parser.any_attribute(ty)),
        }
    }

    pub(super) fn optional_colon_type(&mut self, known: Option<Type>) -> Result<Option<Type>> {
        if known.is_none() && self.eat(":") { self.ty().map(Some) } else { Ok(known) }
    }

    fn any_attribute(&mut self, ty: Option<Type>) -> Result<Attribute> {
        let kind = match (self.kind(), self.peek()) {
            (TokenKind::Hash, _) => return self.dialect_attribute(ty),
            (_, "-") => return self.number(ty),
            (TokenKind::String, _) => match (self.string()?, self.optional_colon_type(ty)?) {
                (text, None | Some(Type::NONE)) => return Ok(text.attribute()),
                (text, Some(ty)) => AttributeKind::TypedString(text, ty),
            },
            (TokenKind::Symbol, _) => AttributeKind::SymbolRef(self.symbol_ref()?),
            (_, "[") => AttributeKind::Array(self.list("[", "]", Self::attribute)?.into()),
            (_, "{") => AttributeKind::Dictionary(self.dictionary()?),
            (_, word) if KEYWORDS.contains(&word) => return self.keyword_attribute(ty),
            _ if self.at_type() => AttributeKind::Type(self.ty()?),
            (_, word) => return Err(self.expected("an attribute").suggest(word, KEYWORDS)),
        };
        Ok(Attribute::new(self.context, kind))
    }

    fn keyword_attribute(&mut self, ty: Option<Type>) -> Result<Attribute> {
        let position = self.position();
        let kind = match self.advance() {
            "unit" => return Ok(Attribute::UNIT),
            "true" => return Ok(Attribute::TRUE),
            "false" => return Ok(Attribute::FALSE),
            "loc" => return Ok(self.between("(", ")", Self::location)?.to_attribute(self.context)),
            "distinct" => return self.distinct(position),
            "dense" => return self.dense(position, ty),
            "sparse" => self.sparse(position, ty)?,
            "dense_resource" => self.dense_resource(ty)?,
            "array" => self.between("<", ">", Self::dense_array)?,
            "affine_map" => AttributeKind::AffineMap(self.between("<", ">", Self::affine_map)?),
            "affine_set" => AttributeKind::IntegerSet(self.between("<", ">", Self::integer_set)?),
            _ => AttributeKind::Strided(self.between("<", ">", Self::strided)?),
        };
        Ok(Attribute::new(self.context, kind))
    }

    fn symbol_ref(&mut self) -> Result<SymbolRef> {
        let (root, mut nested) = (self.symbol_name()?, Vec::new());
        while self.text[self.token.start..].starts_with("::") {
            self.restart_at(self.token.start + 2);
            nested.push(self.symbol_name()?);
        }
        Ok(SymbolRef { root, nested: nested.into() })
    }

    /// `{name = attribute, flag}`
    pub fn dictionary(&mut self) -> Result<Dictionary> {
        let mut seen = foldhash::HashSet::<Name>::default();
        let entries = self.list("{", "}", |parser| {
            if !matches!(parser.kind(), TokenKind::Word | TokenKind::String) || parser.at("\"\"") {
                return Err(parser.expected("an attribute's name"));
            }
            let (position, name) = (parser.position(), parser.word_or_string()?);
            if !seen.insert(name) {
                return Err(
                    parser.error_at(position, format!("`{}` is in this dictionary twice", name.as_str(parser.context)))
                );
            }
            Ok((name, if parser.eat("=") { parser.attribute()? } else { Attribute::UNIT }))
        })?;
        Ok(Dictionary::new(self.context, entries))
    }

    /// A dictionary if one starts here, else an empty one.
    pub fn optional_dictionary(&mut self) -> Result<Dictionary> {
        if self.at("{") { self.dictionary() } else { Ok(Dictionary::default()) }
    }

    fn strided(&mut self) -> Result<StridedLayout> {
        let number = |parser: &mut Self| {
            let (position, value) =
                (parser.position(), if parser.eat("?") { return Ok(DYNAMIC) } else { parser.integer()? });
            if value == DYNAMIC {
                Err(parser.error_at(position, "this integer is too small for a layout"))
            } else {
                Ok(value)
            }
        };
        let mut layout = StridedLayout { strides: self.list("[", "]", number)?, offset: 0 };
        if self.eat(",") {
            self.expect("offset")?;
            self.expect(":")?;
            layout.offset = number(self)?;
        }
        Ok(layout)
    }

    fn distinct(&mut self, position: Position) -> Result<Attribute> {
        let id = self.between("[", "]", Self::integer)?;
        let inner =
            self.between("<", ">", |parser| if parser.at(">") { Ok(Attribute::UNIT) } else { parser.attribute() })?;
        let attribute = *self.distinct.entry(id).or_insert_with(|| Attribute::distinct(self.context, inner));
        match attribute.kind(self.context) {
            AttributeKind::Distinct(_, first) if *first != inner => {
                Err(self.error_at(position, format!("distinct[{id}] held `{}` before", first.display(self.context))))
            }
            _ => Ok(attribute),
        }
    }

    pub(super) fn literal(&mut self) -> Result<Literal<'s>> {
        let (position, negative, kind) = (self.position(), self.eat("-"), self.kind());
        if matches!(kind, TokenKind::Integer | TokenKind::Float) || !negative && (self.at("true") || self.at("false")) {
            return Ok(Literal { position, negative, kind, text: self.advance() });
        }
        Err(self.unexpected("a number"))
    }

    fn number(&mut self, ty: Option<Type>) -> Result<Attribute> {
        let literal = self.literal()?;
        let default = if literal.kind == TokenKind::Float { Type::F64 } else { Type::I64 };
        let ty = self.optional_colon_type(ty)?.unwrap_or(default);
        Ok(Attribute::new(
            self.context,
            match ty.float_kind(self.context) {
                Some(kind) => AttributeKind::Float(self.to_float(literal, kind)?, ty),
                None => AttributeKind::Integer(self.to_integer(literal, ty)?, ty),
            },
        ))
    }

    /// An integer that fits the integer type or `index` `ty`, which the text leaves out.
    pub fn integer_of(&mut self, ty: Type) -> Result<ApInt> {
        let literal = self.literal()?;
        self.to_integer(literal, ty)
    }

    pub(super) fn to_integer(&self, literal: Literal, ty: Type) -> Result<ApInt> {
        let fault = |what| self.error_at(literal.position, format!("{what} `{}`", ty.display(self.context)));
        let (width, signedness) = match ty.kind(self.context) {
            TypeKind::Integer { width, signedness } => (*width, *signedness),
            TypeKind::Index => (64, Signedness::Signed),
            _ => return Err(fault("a number cannot have the type")),
        };
        match literal.kind {
            TokenKind::Integer => {}
            TokenKind::Word if width == 1 => return Ok(ApInt::from_bool(literal.text == "true")),
            _ => return Err(fault("expected an integer for the type")),
        }
        let magnitude = ApInt::from_literal(literal.text, width);
        let value = magnitude.map(|magnitude| if literal.negative { magnitude.wrapping_neg() } else { magnitude });
        let fits = |value: &ApInt| match signedness {
            Signedness::Unsigned => !literal.negative,
            _ if literal.negative => value.is_negative() || value.is_zero(),
            Signedness::Signed => !value.is_negative(),
            Signedness::Signless => true,
        };
        value.filter(fits).ok_or_else(|| fault("this integer is out of range for"))
    }

    pub(super) fn to_float(&self, literal: Literal, kind: FloatKind) -> Result<ApFloat> {
        let fault = |message: &str| self.error_at(literal.position, message);
        match literal.kind {
            TokenKind::Float => Ok(ApFloat::from_literal(kind, literal.text, literal.negative)),
            TokenKind::Integer if !literal.text.starts_with("0x") => {
                Err(fault("a float needs a decimal point").help(format!("write `{}.0`", literal.text)))
            }
            TokenKind::Integer if literal.negative => {
                Err(fault("a hexadecimal float gives all the bits, so it takes no sign"))
            }
            TokenKind::Integer => ApInt::from_literal(literal.text, kind.width())
                .and_then(|bits| Some(ApFloat::from_bits(kind, bits.to_u128()?)))
                .ok_or_else(|| fault(&format!("this has more bits than `{}`", kind.name()))),
            _ => Err(fault("expected a float")),
        }
    }
}
