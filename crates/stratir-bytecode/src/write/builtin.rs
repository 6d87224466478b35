//! Encoding the builtin attributes, locations and types.

use stratir_ir::affine::AffineMap;
use stratir_ir::number::ApInt;
use stratir_ir::{Attribute, AttributeKind, DenseElements, FileRange, LocationKind, Signedness, TypeKind};

use super::Entries;
use crate::format::{FLOATS, attribute, ty};
use crate::wire::Output;

impl<'a> Entries<'a> {
    /// Says whether the attribute has an encoding.
    pub(super) fn builtin_attribute(&mut self, out: &mut Output, kind: &'a AttributeKind) -> bool {
        let context = self.context;
        match kind {
            AttributeKind::Unit => out.number(attribute::UNIT),
            AttributeKind::Integer(value, ty) => {
                out.number(attribute::INTEGER);
                self.ty(out, *ty);
                out.integer(value);
            }
            AttributeKind::Float(value, ty) => {
                out.number(attribute::FLOAT);
                self.ty(out, *ty);
                out.integer(&ApInt::from_u128(value.kind().width(), value.bits()));
            }
            AttributeKind::String(text) => {
                out.number(attribute::STRING);
                self.string(out, text.as_bytes());
            }
            AttributeKind::TypedString(text, ty) => {
                out.number(attribute::TYPED_STRING);
                self.string(out, text.as_bytes(context));
                self.ty(out, *ty);
            }
            AttributeKind::Type(ty) => {
                out.number(attribute::TYPE);
                self.ty(out, *ty);
            }
            AttributeKind::Array(items) => {
                out.number(attribute::ARRAY);
                out.list(items, |out, item| self.attribute(out, item));
            }
            AttributeKind::Dictionary(dictionary) => {
                out.number(attribute::DICTIONARY);
                out.list(dictionary.entries(), |out, (name, value)| {
                    self.attribute(out, name.attribute());
                    self.attribute(out, value);
                });
            }
            AttributeKind::SymbolRef(symbol) => {
                out.number(if symbol.nested.is_empty() { attribute::FLAT_SYMBOL } else { attribute::SYMBOL });
                self.attribute(out, symbol.root.attribute());
                if !symbol.nested.is_empty() {
                    out.list(&symbol.nested, |out, name| self.attribute(out, Attribute::symbol(context, name)));
                }
            }
            AttributeKind::DenseArray(array) => {
                out.number(attribute::DENSE_ARRAY);
                self.ty(out, array.element);
                out.count(
                    array.bytes.len() / array.element.bit_width(context).unwrap_or(8).div_ceil(8).max(1) as usize,
                );
                out.blob(&array.bytes);
            }
            AttributeKind::Dense(elements) => self.dense(out, elements),
            AttributeKind::DenseStrings(strings, ty) => {
                out.number(attribute::DENSE_STRINGS);
                self.ty(out, *ty);
                out.number((strings.len() == 1).into());
                strings.iter().for_each(|string| self.string(out, string.as_bytes(context)));
            }
            AttributeKind::Sparse { indices, values, ty } => {
                out.number(attribute::SPARSE);
                self.ty(out, *ty);
                self.attribute(out, *indices);
                self.attribute(out, *values);
            }
            AttributeKind::DenseResource(resource, ty) => {
                out.number(attribute::DENSE_RESOURCE);
                self.ty(out, *ty);
                out.number(self.resources.number(resource));
            }
            AttributeKind::Distinct(_, inner) => {
                out.number(attribute::DISTINCT);
                self.attribute(out, *inner);
            }
            AttributeKind::Location(kind) => self.builtin_location(out, kind),
            _ => return false,
        }
        true
    }

    /// Elements of one bit are packed, and a splat of them fills a byte.
    fn dense(&mut self, out: &mut Output, elements: &DenseElements) {
        out.number(attribute::DENSE);
        self.ty(out, elements.ty());
        let bytes = elements.bytes();
        match (elements.ty().scalar(self.context).bit_width(self.context), &*bytes) {
            (Some(0), _) => out.blob(&[]),
            (Some(1), [all]) => out.blob(&[(all & 1) * 0xFF]),
            (Some(1), bits) => {
                out.count(bits.len().div_ceil(8));
                out.0.extend(bits.chunks(8).map(|eight| eight.iter().rfold(0, |byte, bit| byte << 1 | bit & 1)));
            }
            (_, bytes) => out.blob(bytes),
        }
    }

    pub(super) fn builtin_location(&mut self, out: &mut Output, kind: &LocationKind) {
        match *kind {
            LocationKind::File(FileRange { file, start, end }) => {
                out.number(if start == end { attribute::FILE_POINT } else { attribute::FILE_RANGE });
                self.attribute(out, file.attribute());
                let number = |out: &mut Output, number: u32| out.number(number.into());
                if start == end {
                    number(out, start.0);
                    number(out, start.1);
                } else if start.0 == end.0 {
                    out.list(&[start.0, start.1, end.1], number);
                } else {
                    out.list(&[start.0, start.1, end.0, end.1], number);
                }
            }
            LocationKind::Named { name, child } => {
                out.number(attribute::NAMED);
                self.attribute(out, name.attribute());
                self.location(out, child);
            }
            LocationKind::CallSite { callee, caller } => {
                out.number(attribute::CALL_SITE);
                self.location(out, callee);
                self.location(out, caller);
            }
            LocationKind::Fused { ref locations, metadata } => {
                out.number(if metadata.is_some() { attribute::FUSED_WITH_METADATA } else { attribute::FUSED });
                out.list(locations, |out, location| self.location(out, location));
                metadata.into_iter().for_each(|metadata| self.attribute(out, metadata));
            }
            _ => out.number(attribute::UNKNOWN),
        }
    }

    /// Says whether the type has an encoding.
    pub(super) fn builtin_type(&mut self, out: &mut Output, kind: &TypeKind) -> bool {
        match kind {
            TypeKind::Integer { width, signedness } => {
                let signedness = match signedness {
                    Signedness::Signless => 0,
                    Signedness::Signed => 1,
                    Signedness::Unsigned => 2,
                };
                out.number(ty::INTEGER);
                out.number(u64::from(*width) << 2 | signedness);
            }
            TypeKind::Index => out.number(ty::INDEX),
            TypeKind::None => out.number(ty::NONE),
            TypeKind::Float(kind) => match FLOATS.iter().position(|known| known == kind) {
                Some(position) => out.number(ty::FIRST_FLOAT + position as u64),
                None => return false,
            },
            TypeKind::Complex(element) => {
                out.number(ty::COMPLEX);
                self.ty(out, *element);
            }
            TypeKind::Tuple(members) => {
                out.number(ty::TUPLE);
                out.list(members, |out, ty| self.ty(out, ty));
            }
            TypeKind::Function(function) => {
                out.number(ty::FUNCTION);
                out.list(&function.inputs, |out, ty| self.ty(out, ty));
                out.list(&function.results, |out, ty| self.ty(out, ty));
            }
            TypeKind::Vector(vector) => {
                out.number(if vector.is_scalable() { ty::SCALABLE_VECTOR } else { ty::VECTOR });
                if vector.is_scalable() {
                    out.list(&vector.scalable, |out, scalable| out.byte(scalable.into()));
                }
                out.list(&vector.shape, Output::signed);
                self.ty(out, vector.element);
            }
            TypeKind::Tensor(tensor) => {
                self.code(out, tensor.encoding, ty::TENSOR, ty::ENCODED_TENSOR);
                out.list(&tensor.shape, Output::signed);
                self.ty(out, tensor.element);
            }
            TypeKind::UnrankedTensor(element) => {
                out.number(ty::UNRANKED_TENSOR);
                self.ty(out, *element);
            }
            TypeKind::MemRef(memref) => {
                self.code(out, memref.memory_space, ty::MEMREF, ty::MEMREF_IN_SPACE);
                out.list(&memref.shape, Output::signed);
                self.ty(out, memref.element);
                let identity = || Attribute::affine_map(self.context, AffineMap::identity(memref.shape.len() as u32));
                self.attribute(out, memref.layout.unwrap_or_else(identity));
            }
            TypeKind::UnrankedMemRef { element, memory_space } => {
                self.code(out, *memory_space, ty::UNRANKED_MEMREF, ty::UNRANKED_MEMREF_IN_SPACE);
                self.ty(out, *element);
            }
            _ => return false,
        }
        true
    }

    /// Starts a type whose code says whether an attribute follows.
    fn code(&mut self, out: &mut Output, attribute: Option<Attribute>, without: u64, with: u64) {
        out.number(if attribute.is_some() { with } else { without });
        attribute.into_iter().for_each(|attribute| self.attribute(out, attribute));
    }
}
