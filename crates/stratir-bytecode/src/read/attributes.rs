//! Decoding the builtin attributes and the locations, with the checks that their text gets.

use smallvec::SmallVec;
use stratir_ir::TypeKind::Complex;
use stratir_ir::number::ApFloat;
use stratir_ir::{
    Attribute, AttributeKind, Bytes, DenseArray, DenseElements, Dictionary, FileRange, LocationKind, Name, Result,
    SymbolRef, Type,
};

use super::Tables;
use crate::format::attribute as code;
use crate::wire::Input;

impl Tables<'_> {
    pub(super) fn builtin_attribute(&mut self, input: &mut Input) -> Result<Attribute> {
        let context = self.context;
        let kind = match input.number()? {
            code::UNIT => AttributeKind::Unit,
            code::STRING => return Ok(self.string(input)?.attribute()),
            code::TYPED_STRING => match (self.string(input)?, self.ty(input)?) {
                (text, Type::NONE) => return Ok(text.attribute()),
                (text, ty) => AttributeKind::TypedString(text, ty),
            },
            code::TYPE => AttributeKind::Type(self.ty(input)?),
            code::ARRAY => AttributeKind::Array(input.list(|input| self.attribute(input))?),
            code::DICTIONARY => {
                let entries: Vec<_> = input.list(|input| Ok((self.name(input)?, self.attribute(input)?)))?;
                input.require(entries.iter().all(|(name, _)| !name.as_bytes(context).is_empty()), "a key is empty")?;
                AttributeKind::Dictionary(Dictionary::new(context, entries))
            }
            code::FLAT_SYMBOL => return Ok(Attribute::symbol(context, self.name(input)?)),
            code::SYMBOL => {
                let root = self.name(input)?;
                let nested = input.list(|input| {
                    self.attribute_as(input, "a symbol", |symbol, context| Some(symbol.as_symbol(context)?.root))
                })?;
                AttributeKind::SymbolRef(SymbolRef { root, nested })
            }
            code::INTEGER => {
                let ty = self.ty(input)?;
                let width = ty.bit_width(context).filter(|_| !ty.is_float(context));
                let width = width.ok_or_else(|| input.damaged("expected an integer type"))?;
                AttributeKind::Integer(input.integer(width)?, ty)
            }
            code::FLOAT => {
                let ty = self.ty(input)?;
                let kind = ty.float_kind(context).ok_or_else(|| input.damaged("expected a float type"))?;
                let bits = input.integer(kind.width())?.to_u128().unwrap_or_default();
                AttributeKind::Float(ApFloat::from_bits(kind, bits), ty)
            }
            code::DISTINCT => return Ok(Attribute::distinct(context, self.attribute(input)?)),
            code::DENSE_ARRAY => self.dense_array(input)?,
            code::DENSE => self.dense(input)?,
            code::DENSE_STRINGS => self.dense_strings(input)?,
            code::SPARSE => self.sparse(input)?,
            code::DENSE_RESOURCE => {
                let ty = self.ty(input)?;
                input.require(ty.element(context).is_some(), "expected a shaped type")?;
                AttributeKind::DenseResource(input.item(&self.resources, "resource")?.clone(), ty)
            }
            code => AttributeKind::Location(self.location_kind(input, code)?),
        };
        Ok(Attribute::new(context, kind))
    }

    fn location_kind(&mut self, input: &mut Input, code: u64) -> Result<LocationKind> {
        Ok(match code {
            code::UNKNOWN => LocationKind::Unknown,
            code::FILE_POINT => {
                let (file, point) = (self.name(input)?, (input.narrow()?, input.narrow()?));
                LocationKind::File(FileRange { file, start: point, end: point })
            }
            code::FILE_RANGE => {
                let (file, numbers): (_, SmallVec<[u32; 4]>) = (self.name(input)?, input.list(Input::narrow)?);
                let (start, end) = match numbers[..] {
                    [] => ((0, 0), (0, 0)),
                    [line] => ((line, 0), (line, 0)),
                    [line, column] => ((line, column), (line, column)),
                    [line, column, end_column] => ((line, column), (line, end_column)),
                    [line, column, end_line, end_column] => ((line, column), (end_line, end_column)),
                    _ => return Err(input.damaged("a range in a file has more than four numbers")),
                };
                LocationKind::File(FileRange { file, start, end })
            }
            code::NAMED => LocationKind::Named { name: self.name(input)?, child: self.location(input)? },
            code::CALL_SITE => LocationKind::CallSite { callee: self.location(input)?, caller: self.location(input)? },
            code::FUSED | code::FUSED_WITH_METADATA => LocationKind::Fused {
                locations: input.list(|input| self.location(input))?,
                metadata: (code == code::FUSED_WITH_METADATA).then(|| self.attribute(input)).transpose()?,
            },
            _ => return Err(input.damaged(format_args!("no builtin attribute has the code {code}"))),
        })
    }

    fn dense_array(&mut self, input: &mut Input) -> Result<AttributeKind> {
        let (element, count, bytes) = (self.ty(input)?, input.number()?, input.blob()?.rest);
        let width = element.bit_width(self.context).filter(|&width| width == 1 || width > 0 && width % 8 == 0);
        let size =
            width.filter(|_| element != Type::INDEX).and_then(|width| count.checked_mul(width.div_ceil(8).into()));
        input.require(size == Some(bytes.len() as u64), "the data of a dense array does not fit its type")?;
        Ok(AttributeKind::DenseArray(DenseArray { element, bytes: bytes.into() }))
    }

    /// The type of some elements, and their number.
    fn static_type(&mut self, input: &mut Input) -> Result<(Type, usize)> {
        let ty = self.ty(input)?;
        Ok((ty, ty.element_count(self.context).ok_or_else(|| input.damaged("expected a type with a static shape"))?))
    }

    fn dense(&mut self, input: &mut Input) -> Result<AttributeKind> {
        let ((ty, count), data) = (self.static_type(input)?, input.blob()?.rest);
        let bytes = match (ty.element(self.context).and_then(|element| element.bit_width(self.context)), data) {
            (Some(0), _) if count > 0 => [0][..].into(),
            (Some(1), &[all @ (0 | 0xFF)]) => [all & 1][..].into(),
            (Some(1), _) => {
                input.require(data.len() == count.div_ceil(8), "the number of bits does not fit their type")?;
                Bytes::with(count, |bits| {
                    bits.iter_mut().enumerate().for_each(|(index, bit)| *bit = data[index / 8] >> (index % 8) & 1);
                })
            }
            _ => data.into(),
        };
        let elements = DenseElements::from_bytes(self.context, ty, bytes);
        Ok(AttributeKind::Dense(elements.map_err(|error| input.damaged(error.message()))?))
    }

    fn dense_strings(&mut self, input: &mut Input) -> Result<AttributeKind> {
        let (ty, count) = self.static_type(input)?;
        let element = ty.scalar(self.context);
        let is_number = element.bit_width(self.context).is_some() || matches!(element.kind(self.context), Complex(_));
        input.require(!is_number, "strings are given for numbers")?;
        let count = if input.number()? != 0 { 1 } else { count };
        let mut strings: Vec<Name> = (0..count).map(|_| self.string(input)).collect::<Result<_>>()?;
        if strings.iter().all(|&string| string == strings[0]) {
            strings.truncate(1);
        }
        Ok(AttributeKind::DenseStrings(strings.into(), ty))
    }

    fn sparse(&mut self, input: &mut Input) -> Result<AttributeKind> {
        let context = self.context;
        let ((ty, _), indices, values) = (self.static_type(input)?, self.attribute(input)?, self.attribute(input)?);
        let is_valid = || {
            let (shape, dense, value_type) = (ty.shape(context)?, indices.as_dense(context)?, values.ty(context)?);
            let &[count] = value_type.shape(context)? else { return None };
            let (rows, rank) = (dense.ty().shape(context)?, shape.len() as i64);
            // A splat may stand for any number of rows, and the first speaks for all.
            let checked = if dense.is_splat() { shape.len() } else { dense.len() };
            let mut coordinates = dense.integers(context)?.take(checked).zip(shape.iter().cycle());
            Some(
                matches!(values.kind(context), AttributeKind::Dense(_) | AttributeKind::DenseStrings(..))
                    && dense.ty().element(context) == Some(Type::I64)
                    && value_type.element(context) == ty.element(context)
                    && (rows == [count, rank] || rows == [count] && rank == 1)
                    && coordinates.all(|(at, &size)| at.to_i64().is_some_and(|at| (0..size).contains(&at))),
            )
        };
        input.require(is_valid() == Some(true), "sparse elements do not fit their type")?;
        // Whatever uses the indices lists them, even if they are a splat.
        let listed = indices.as_dense(context).filter(|dense| dense.is_splat()).map_or(0, DenseElements::len);
        self.expansion = self.expansion.saturating_add(listed.saturating_mul(size_of::<i64>()));
        Ok(AttributeKind::Sparse { indices, values, ty })
    }
}
