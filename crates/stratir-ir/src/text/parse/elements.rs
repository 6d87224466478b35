//! Reading dense, sparse and resource elements, and dense arrays.
//!
//! A literal comes before its type, so it is read twice: once for its shape and, when the type is known, for
//! its values. That keeps a large one from being held as tokens.

use super::{Parser, Position, TokenKind};
use crate::attributes::element_size;
use crate::{
    Attribute, AttributeKind, Bytes, DenseArray, DenseElements, Resource, Result, Shape, TensorType, Type, TypeKind,
};

/// The most bytes that the numbers of one literal may take.
const MAX_LITERAL_BYTES: usize = 1 << 32;

/// A literal that has been skimmed.
struct Skimmed<'s> {
    start: Position,
    /// The token, if the literal is one string.
    string: Option<&'s str>,
    /// `None` for a lone value.
    shape: Option<Shape>,
    values: usize,
}

impl<'s> Parser<'s> {
    fn skim(&mut self) -> Result<Skimmed<'s>> {
        let (start, string) = (self.position(), (self.kind() == TokenKind::String).then(|| self.peek()));
        let mut values = 0;
        let shape = if self.at("[") {
            Some(self.skim_list(&mut values)?)
        } else {
            self.skim_element(&mut values).map(|()| None)?
        };
        Ok(Skimmed { start, string, shape, values })
    }

    fn skim_element(&mut self, values: &mut usize) -> Result<()> {
        if self.eat("(") {
            self.literal()?;
            self.expect(",")?;
            self.literal()?;
            *values += 2;
            return self.expect(")");
        }
        *values += 1;
        if self.kind() == TokenKind::String { self.string_token().map(drop) } else { self.literal().map(drop) }
    }

    fn string_token(&mut self) -> Result<&'s str> {
        if self.kind() == TokenKind::String { Ok(self.advance()) } else { Err(self.expected("a string")) }
    }

    fn skim_list(&mut self, values: &mut usize) -> Result<Shape> {
        let mut inner: Option<Shape> = None;
        let items = self.list("[", "]", |parser| {
            let position = parser.position();
            let shape = match parser.at("[") {
                true => parser.nested(|parser| parser.skim_list(values))?,
                false => parser.skim_element(values).map(|()| Shape::new())?,
            };
            if *inner.get_or_insert_with(|| shape.clone()) != shape {
                return Err(parser.error_at(position, "this item has another shape than the one before it"));
            }
            Ok(())
        })?;
        Ok(std::iter::once(items.len() as i64).chain(inner.unwrap_or_default()).collect())
    }

    /// Calls `value` at each number or string of a skimmed literal, and returns to the present token.
    fn reread(&mut self, literal: &Skimmed, mut value: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        let resume = (self.token, self.previous_end);
        self.restart_at(literal.start.0);
        for _ in 0..literal.values {
            while self.kind() == TokenKind::Punctuation && !self.at("-") {
                self.advance();
            }
            value(self)?;
        }
        (self.token, self.previous_end) = resume;
        Ok(())
    }

    /// Reads one number into `bytes`.
    fn number_into(&mut self, ty: Type, bytes: &mut [u8]) -> Result<()> {
        let literal = self.literal()?;
        match ty.float_kind(self.context) {
            Some(kind) => bytes.copy_from_slice(&self.to_float(literal, kind)?.bits().to_le_bytes()[..bytes.len()]),
            None => self.to_integer(literal, ty)?.write_le_bytes(bytes),
        }
        Ok(())
    }

    fn elements_type(&mut self, position: Position, known: Option<Type>) -> Result<Type> {
        let ty = known.map_or_else(|| self.colon_type(), Ok)?;
        if ty.element_count(self.context).is_none() {
            let ty = ty.display(self.context);
            return Err(self
                .error_at(position, format!("elements need a type of static shape, below 2^63 elements, not `{ty}`")));
        }
        Ok(ty)
    }

    /// The digits of `"0x…"`, decoded.
    pub(super) fn hex_bytes(&self, position: Position, token: &str) -> Result<Bytes> {
        let digits = token.strip_prefix("\"0x").and_then(|rest| rest.strip_suffix('"'));
        let mut valid = false;
        let bytes = digits.map(|digits| {
            Bytes::with(digits.len() / 2, |bytes| valid = const_hex::decode_to_slice(digits, bytes).is_ok())
        });
        bytes
            .filter(|_| valid)
            .ok_or_else(|| self.error_at(position, "expected `0x` and pairs of hex digits in this string"))
    }

    fn elements(&mut self, at: Position, literal: &Skimmed, ty: Type) -> Result<Attribute> {
        let (context, element) = (self.context, ty.scalar(self.context));
        let (shape, count) = (ty.shape(context).unwrap_or_default(), ty.element_count(context).unwrap_or_default());
        if let Some(written) = literal.shape.as_ref().filter(|written| ***written != *shape) {
            return Err(self.error_at(at, format!("the literal has the shape {written:?}, but its type has {shape:?}")));
        }
        let part = if let TypeKind::Complex(part) = element.kind(context) { *part } else { element };
        let Some(size) = element_size(context, part) else { return self.string_elements(at, literal, ty) };
        let parts = if part == element { 1 } else { 2 };
        let bytes = if let Some(token) = literal.string {
            let bytes = self.hex_bytes(literal.start, token)?;
            if element.bit_width(context) == Some(1) { self.unpack_bits(at, &bytes, count)? } else { bytes }
        } else {
            let splat = literal.shape.is_none() && literal.values == parts;
            if !splat && Some(literal.values) != count.checked_mul(parts) {
                let (values, ty) = (literal.values, ty.display(context));
                return Err(self.error_at(
                    at,
                    format!("the literal has {values} numbers, but `{ty}` needs {}", count as u128 * parts as u128),
                ));
            }
            if literal.values * size > MAX_LITERAL_BYTES {
                return Err(self.error_at(at, "the numbers of one literal may take at most 4 GiB"));
            }
            self.check_expansion(at, literal.values * size)?;
            let mut outcome = Ok(());
            let bytes = Bytes::with(literal.values * size, |bytes| {
                let mut slots = bytes.chunks_mut(size);
                outcome =
                    self.reread(literal, |parser| slots.next().map_or(Ok(()), |slot| parser.number_into(part, slot)));
            });
            outcome.map(|()| bytes)?
        };
        let elements =
            DenseElements::from_bytes(context, ty, bytes).map_err(|error| error.at(context, self.location_of(at)))?;
        Ok(elements.intern(context))
    }

    /// In hexadecimal, one-bit elements are packed eight to a byte, and a splat is `00` or `FF`.
    fn unpack_bits(&self, at: Position, packed: &[u8], count: usize) -> Result<Bytes> {
        let count = if matches!(packed, [0 | 0xFF]) { 1 } else { count };
        if packed.len() != count.div_ceil(8) {
            return Err(
                self.error_at(at, format!("{count} bits need {} bytes, not {}", count.div_ceil(8), packed.len()))
            );
        }
        Ok(Bytes::with(count, |bits| {
            (0..).zip(bits).for_each(|(index, bit)| *bit = packed[index / 8] >> (index % 8) & 1)
        }))
    }

    fn string_elements(&mut self, at: Position, literal: &Skimmed, ty: Type) -> Result<Attribute> {
        let mut strings = Vec::new();
        self.reread(literal, |parser| parser.string().map(|string| strings.push(string)))?;
        if strings.is_empty() && ty.element_count(self.context) != Some(0) {
            return Err(self.error_at(at, "the literal is empty, but its type is not"));
        }
        if strings.iter().all(|&string| string == strings[0]) {
            strings.truncate(1);
        }
        Ok(Attribute::new(self.context, AttributeKind::DenseStrings(strings.into(), ty)))
    }

    fn nothing(&self) -> Skimmed<'s> {
        Skimmed { start: self.position(), string: None, shape: None, values: 0 }
    }

    pub(super) fn dense(&mut self, at: Position, ty: Option<Type>) -> Result<Attribute> {
        let literal =
            self.between("<", ">", |parser| if parser.at(">") { Ok(parser.nothing()) } else { parser.skim() })?;
        let ty = self.elements_type(at, ty)?;
        self.elements(at, &literal, ty)
    }

    pub(super) fn sparse(&mut self, at: Position, ty: Option<Type>) -> Result<AttributeKind> {
        let (indices, values) = self.between("<", ">", |parser| {
            if parser.at(">") {
                return Ok((parser.nothing(), parser.nothing()));
            }
            Ok((parser.skim()?, parser.expect(",").and_then(|()| parser.skim())?))
        })?;
        let (context, ty) = (self.context, self.elements_type(at, ty)?);
        let shape = ty.shape(context).unwrap_or_default();
        let rank = shape.len() as i64;
        let index_shape = indices.shape.clone().unwrap_or_else(|| [indices.values as i64, rank][..].into());
        let value_shape = values.shape.clone().unwrap_or_else(|| index_shape[..1].into());
        let coordinates_fit = index_shape[1..] == [rank] || index_shape.len() == 1 && rank == 1;
        if !coordinates_fit || *value_shape != index_shape[..1] || indices.string.is_some() {
            let message = format!("sparse elements need one row of {rank} coordinates for each value in a flat list");
            return Err(self.error_at(at, message));
        }
        let indices = self.elements(at, &indices, TensorType::new(&index_shape, Type::I64).intern(context))?;
        let values = self.elements(at, &values, TensorType::new(&value_shape, ty.scalar(context)).intern(context))?;
        let coordinates = indices.as_dense(context).and_then(|dense| dense.integers(context)).into_iter().flatten();
        let outside = coordinates
            .zip(shape.iter().cycle())
            .position(|(at, &size)| !at.to_i64().is_some_and(|at| (0..size).contains(&at)));
        match outside {
            Some(index) => {
                Err(self.error_at(at, format!("sparse index #{} is outside the shape {shape:?}", index / shape.len())))
            }
            None => Ok(AttributeKind::Sparse { indices, values, ty }),
        }
    }

    pub(super) fn resource(&mut self) -> Result<Resource> {
        let name = self.word_or_string()?;
        Ok(self.resources.entry(name).or_insert_with(|| Resource::new(name.as_str(self.context))).clone())
    }

    pub(super) fn dense_resource(&mut self, ty: Option<Type>) -> Result<AttributeKind> {
        let resource = self.between("<", ">", Self::resource)?;
        let (position, ty) = (self.position(), ty.map_or_else(|| self.colon_type(), Ok)?);
        if ty.element(self.context).is_none() {
            return Err(
                self.error_at(position, format!("a resource needs a shaped type, not `{}`", ty.display(self.context)))
            );
        }
        Ok(AttributeKind::DenseResource(resource, ty))
    }

    pub(super) fn dense_array(&mut self) -> Result<AttributeKind> {
        let (position, element) = (self.position(), self.ty()?);
        let width = element
            .bit_width(self.context)
            .filter(|&width| element != Type::INDEX && (width == 1 || width > 0 && width % 8 == 0));
        let Some(size) = width.map(|width| width.div_ceil(8) as usize) else {
            return Err(self.error_at(position, "a dense array holds `i1`, or integers or floats of whole bytes"));
        };
        let mut array = DenseArray { element, bytes: Default::default() };
        if !self.at(">") {
            self.expect(":")?;
            self.separated(|parser| {
                if element == Type::I1 && !parser.at("true") && !parser.at("false") {
                    return Err(parser.unexpected("`true` or `false`"));
                }
                let start = array.bytes.len();
                parser.check_expansion(position, start + size)?;
                array.bytes.resize(start + size, 0);
                parser.number_into(element, &mut array.bytes[start..])
            })?;
        }
        Ok(AttributeKind::DenseArray(array))
    }
}
