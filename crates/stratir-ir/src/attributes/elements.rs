//! Constants of many numbers: dense elements, dense arrays and resources.

use std::hash::{Hash, Hasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::bytes::{Bytes, Payload};
use super::{Attribute, AttributeKind};
use crate::number::{ApFloat, ApInt};
use crate::{Context, Diagnostic, Result, Type, TypeKind};

/// Dense elements of at least this many bytes are freed with their last user.
const LARGE_BYTES: usize = 4096;

/// The bytes that one element takes: whole bytes for each number, and two numbers for a complex one.
pub(crate) fn element_size(context: &Context, element: Type) -> Option<usize> {
    match element.kind(context) {
        TypeKind::Complex(part) => Some(2 * element_size(context, *part)?),
        _ => Some(element.bit_width(context)?.div_ceil(8).max(1) as usize),
    }
}

/// Reads the number in `bytes`; a complex one becomes an array of its two parts.
fn decode(context: &Context, ty: Type, bytes: &[u8]) -> Attribute {
    let kind = match ty.kind(context) {
        TypeKind::Complex(part) => {
            return Attribute::array(context, bytes.chunks(bytes.len() / 2).map(|half| decode(context, *part, half)));
        }
        TypeKind::Float(kind) => AttributeKind::Float(decode_float(*kind, bytes), ty),
        _ => AttributeKind::Integer(ApInt::from_le_bytes(ty.bit_width(context).unwrap_or(64), bytes), ty),
    };
    Attribute::new(context, kind)
}

pub(crate) fn decode_float(kind: crate::number::FloatKind, bytes: &[u8]) -> ApFloat {
    let mut word = [0; 16];
    word[..bytes.len()].copy_from_slice(bytes);
    ApFloat::from_bits(kind, u128::from_le_bytes(word) & (u128::MAX >> (128 - kind.width())))
}

fn encode(context: &Context, ty: Type, scalar: Attribute, bytes: &mut [u8]) -> Option<()> {
    match (scalar.kind(context), ty.kind(context)) {
        (AttributeKind::Integer(value, of), _) if *of == ty => value.write_le_bytes(bytes),
        (AttributeKind::Float(value, of), _) if *of == ty => {
            bytes.copy_from_slice(&value.bits().to_le_bytes()[..bytes.len()]);
        }
        (AttributeKind::Array(parts), TypeKind::Complex(part)) if parts.len() == 2 => {
            let (real, imaginary) = bytes.split_at_mut(bytes.len() / 2);
            encode(context, *part, parts[0], real)?;
            encode(context, *part, parts[1], imaginary)?;
        }
        _ => return None,
    }
    Some(())
}

/// The numbers of a vector or tensor constant, in row-major order. If all are equal, one is stored: a splat.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct DenseElements {
    ty: Type,
    count: usize,
    element_size: u32,
    data: Data,
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
enum Data {
    Small(Bytes),
    Large(Arc<Payload>),
}

impl DenseElements {
    fn measure(context: &Context, ty: Type) -> Result<(usize, usize)> {
        let size = ty.element(context).and_then(|element| element_size(context, element));
        ty.element_count(context).zip(size).ok_or_else(|| {
            Diagnostic::error(format!("dense elements need a static shape of numbers, not `{}`", ty.display(context)))
        })
    }

    /// From little-endian bytes, of every element or of one to repeat. Each number takes whole bytes, `i1` too.
    pub fn from_bytes(context: &Context, ty: Type, mut bytes: Bytes) -> Result<Self> {
        let (count, size) = Self::measure(context, ty)?;
        if bytes.len() != size && Some(bytes.len()) != count.checked_mul(size) {
            let ty = ty.display(context);
            let message =
                format!("`{ty}` has {count} elements of {size} bytes, but the data has {} bytes", bytes.len());
            return Err(Diagnostic::error(message));
        }
        if bytes.len() > size && bytes[size..] == bytes[..bytes.len() - size] {
            bytes = bytes[..size].into();
        }
        let large = bytes.len() >= LARGE_BYTES && bytes.len() > size;
        let data = if large { Data::Large(Arc::new(Payload::new(Some(bytes)))) } else { Data::Small(bytes) };
        Ok(Self { ty, count, element_size: size as u32, data })
    }

    /// The same elements in another shape, with the bytes shared and not read; `None` if `ty` does not fit them.
    pub fn reshaped(&self, context: &Context, ty: Type) -> Option<Self> {
        (ty.element_count(context)? == self.count && ty.element(context) == self.ty.element(context)).then_some(())?;
        let data = match &self.data {
            Data::Large(payload) => Data::Large(Arc::new(payload.twin())),
            small => small.clone(),
        };
        Some(Self { ty, data, ..*self })
    }

    /// From a number attribute for every element, or one to repeat. A complex number is an array of two.
    pub fn from_scalars(context: &Context, ty: Type, scalars: impl IntoIterator<Item = Attribute>) -> Result<Self> {
        let (_, size) = Self::measure(context, ty)?;
        let mut bytes = Vec::new();
        for scalar in scalars {
            let start = bytes.len();
            bytes.resize(start + size, 0);
            encode(context, ty.scalar(context), scalar, &mut bytes[start..]).ok_or_else(|| {
                Diagnostic::error(format!("`{}` is no element of `{}`", scalar.display(context), ty.display(context)))
            })?;
        }
        Self::from_bytes(context, ty, bytes.as_slice().into())
    }

    /// The [`Attribute`] that stands for these elements.
    pub fn intern(self, context: &Context) -> Attribute {
        Attribute::new(context, AttributeKind::Dense(self))
    }

    /// The shaped type.
    pub fn ty(&self) -> Type {
        self.ty
    }

    /// The number of elements that the type has.
    pub fn len(&self) -> usize {
        self.count
    }

    /// Whether the type has no elements.
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// Whether one element stands for all.
    pub fn is_splat(&self) -> bool {
        matches!(&self.data, Data::Small(bytes) if bytes.len() == self.element_size())
    }

    /// The bytes of one element.
    pub fn element_size(&self) -> usize {
        self.element_size as usize
    }

    /// The stored bytes: those of one element for a splat.
    ///
    /// # Panics
    /// If the constant was large and has been freed, because a pass ended with no op using it.
    #[track_caller]
    pub fn bytes(&self) -> Bytes {
        match &self.data {
            Data::Small(bytes) => bytes.clone(),
            Data::Large(payload) => payload.bytes().expect("this large constant was freed when its last op was erased"),
        }
    }

    fn map<T, F: Fn(&[u8]) -> T>(&self, read: F) -> impl ExactSizeIterator<Item = T> + use<T, F> {
        let (bytes, size) = (self.bytes(), self.element_size());
        let step = if self.is_splat() { 0 } else { size };
        (0..self.count).map(move |index| read(&bytes[index * step..][..size]))
    }

    /// Every element as an attribute; a complex number is an array of two.
    pub fn scalars<'a>(&self, context: &'a Context) -> impl ExactSizeIterator<Item = Attribute> + use<'a> {
        let element = self.ty.scalar(context);
        self.map(move |bytes| decode(context, element, bytes))
    }

    /// The element at a row-major index, as an attribute.
    pub fn scalar(&self, context: &Context, index: usize) -> Option<Attribute> {
        let start = (index < self.count).then(|| if self.is_splat() { 0 } else { index * self.element_size() })?;
        Some(decode(context, self.ty.scalar(context), &self.bytes()[start..][..self.element_size()]))
    }

    /// The element that a splat repeats.
    pub fn splat_value(&self, context: &Context) -> Option<Attribute> {
        self.is_splat().then(|| decode(context, self.ty.scalar(context), &self.bytes()))
    }

    /// Every element, if they are integers or indices.
    pub fn integers(&self, context: &Context) -> Option<impl ExactSizeIterator<Item = ApInt> + use<>> {
        let element = self.ty.scalar(context);
        let width = element.bit_width(context).filter(|_| !element.is_float(context))?;
        Some(self.map(move |bytes| ApInt::from_le_bytes(width, bytes)))
    }

    /// Every element, if they are floats.
    pub fn floats(&self, context: &Context) -> Option<impl ExactSizeIterator<Item = ApFloat> + use<>> {
        let kind = self.ty.scalar(context).float_kind(context)?;
        Some(self.map(move |bytes| decode_float(kind, bytes)))
    }

    pub(super) fn payload(&self) -> Option<&Payload> {
        if let Data::Large(payload) = &self.data { Some(payload) } else { None }
    }
}

/// A flat list of integers or floats: `array<i32: 1, 2>`.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct DenseArray {
    /// The type of an element.
    pub element: Type,
    /// The elements, little-endian, in whole bytes each.
    pub bytes: smallvec::SmallVec<[u8; 24]>,
}

impl Attribute {
    /// `array<i32: ...>`
    pub fn i32_array(context: &Context, values: &[i32]) -> Self {
        let bytes = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        Self::new(context, AttributeKind::DenseArray(DenseArray { element: Type::I32, bytes }))
    }

    /// `array<i64: ...>`
    pub fn i64_array(context: &Context, values: &[i64]) -> Self {
        let bytes = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        Self::new(context, AttributeKind::DenseArray(DenseArray { element: Type::I64, bytes }))
    }

    fn array_items<const N: usize>(self, context: &Context, element: Type) -> Option<&[[u8; N]]> {
        match self.kind(context) {
            AttributeKind::DenseArray(array) if array.element == element => Some(array.bytes.as_chunks().0),
            _ => None,
        }
    }

    /// The values of an `array<i32: ...>`.
    pub fn as_i32_array(self, context: &Context) -> Option<impl ExactSizeIterator<Item = i32> + Clone> {
        Some(self.array_items(context, Type::I32)?.iter().copied().map(i32::from_le_bytes))
    }

    /// The values of an `array<i64: ...>`.
    pub fn as_i64_array(self, context: &Context) -> Option<impl ExactSizeIterator<Item = i64> + Clone> {
        Some(self.array_items(context, Type::I64)?.iter().copied().map(i64::from_le_bytes))
    }
}

/// Named bytes that the text keeps at the end of the file. Two resources are equal only if they are the same one.
#[derive(Clone, Debug)]
pub struct Resource(Arc<Blob>);

#[derive(Debug)]
struct Blob {
    name: String,
    alignment: AtomicU32,
    payload: Payload,
}

impl Resource {
    /// A resource with no data yet. If several in one text have the same name, all but the first print with a suffix.
    pub fn new(name: &str) -> Self {
        Self(Arc::new(Blob { name: name.to_owned(), alignment: AtomicU32::new(1), payload: Payload::new(None) }))
    }

    /// The name.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The data, unless the file left it out or it was freed with its last user.
    pub fn bytes(&self) -> Option<Bytes> {
        self.0.payload.bytes()
    }

    /// The alignment that the data asks for when it is compiled.
    pub fn alignment(&self) -> u32 {
        self.0.alignment.load(Relaxed)
    }

    /// Sets the data.
    pub fn set(&self, bytes: Bytes, alignment: u32) {
        self.0.alignment.store(alignment, Relaxed);
        self.0.payload.set(bytes);
    }

    pub(super) fn payload(&self) -> &Payload {
        &self.0.payload
    }
}

impl PartialEq for Resource {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Resource {}

impl Hash for Resource {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        Arc::as_ptr(&self.0).hash(hasher);
    }
}
