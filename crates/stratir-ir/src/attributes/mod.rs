//! Attributes: the four-byte handle and the builtin kinds behind it.

mod bytes;
mod dictionary;
mod elements;
mod name;
mod typed;

use std::fmt::Display;
use std::num::NonZeroU32;
use std::sync::atomic::Ordering::Relaxed;

pub use self::bytes::Bytes;
pub use self::dictionary::Dictionary;
pub use self::elements::{DenseArray, DenseElements, Resource};
pub(crate) use self::elements::{decode_float, element_size};
pub use self::name::{Name, Text};
pub use self::typed::{ElementSlice, ElementType};
use crate::affine::{AffineMap, IntegerSet};
use crate::number::{ApFloat, ApInt};
use crate::{
    Child, Context, DYNAMIC, DialectAttribute, Instance, Location, LocationKind, Parameter, Signedness, Type, TypeKind,
};

/// An interned constant. Two attributes of one context are equal exactly when their handles are.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Attribute(NonZeroU32);

/// Set in the handle of an attribute that is, or holds, a large constant, so that ops can tell without a lookup.
const LARGE: u32 = 1 << 30;

/// What an [`Attribute`] is; match on [`Attribute::kind`].
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum AttributeKind {
    /// `unit`
    Unit,
    /// `42 : i32`, and `true` and `false`, which are of type `i1`. The value is as wide as the type.
    Integer(ApInt, Type),
    /// `1.5 : f32`
    Float(ApFloat, Type),
    /// `"text"`; made by [`Name::new`].
    String(Text),
    /// `"text" : i32`
    TypedString(Name, Type),
    /// A type used as an attribute.
    Type(Type),
    /// `[1, "two"]`
    Array(Box<[Attribute]>),
    /// `{a = 1, b}`
    Dictionary(Dictionary),
    /// `@outer::@inner`
    SymbolRef(SymbolRef),
    /// `affine_map<(d0) -> (d0 + 1)>`
    AffineMap(AffineMap),
    /// `affine_set<(d0) : (d0 >= 0)>`
    IntegerSet(IntegerSet),
    /// `strided<[4, 1], offset: ?>`
    Strided(StridedLayout),
    /// `array<i32: 1, 2>`
    DenseArray(DenseArray),
    /// `dense<[1, 2]> : tensor<2xi32>`
    Dense(DenseElements),
    /// `dense<["a", "b"]> : tensor<2x!some.string>`, with one string if all are the same.
    DenseStrings(Box<[Name]>, Type),
    /// `sparse<[[0, 1]], [5]> : tensor<2x2xi32>`
    Sparse {
        /// Dense `i64` elements: a row of coordinates for each value.
        indices: Attribute,
        /// Dense elements: the values that are not zero.
        values: Attribute,
        /// The type of the whole.
        ty: Type,
    },
    /// `dense_resource<name> : tensor<2xi32>`
    DenseResource(Resource, Type),
    /// `distinct[0]<attribute>`; made by [`Attribute::distinct`].
    Distinct(u64, Attribute),
    /// `loc("file":1:2)`
    Location(LocationKind),
    /// An attribute of an unregistered dialect, kept as text.
    Opaque {
        /// The dialect's name.
        dialect: Name,
        /// The text after it.
        body: Name,
        /// The type written after it, or `none`.
        ty: Type,
    },
    /// An attribute of a registered dialect; see [`Attribute::downcast`].
    Dialect(Instance),
}

/// A reference to a symbol, perhaps through nested symbol tables.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct SymbolRef {
    /// The first name, looked up in the nearest symbol table.
    pub root: Name,
    /// The names after it, each looked up in the op before.
    pub nested: Box<[Name]>,
}

/// A memref layout: element `[i, j]` is at `offset + i * strides[0] + j * strides[1]`. Any part may be [`DYNAMIC`].
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct StridedLayout {
    /// The step for each dimension, in elements.
    pub strides: Vec<i64>,
    /// Where the first element is.
    pub offset: i64,
}

impl StridedLayout {
    /// The layout with no gaps, in which the last index varies fastest.
    pub fn row_major(shape: &[i64]) -> Self {
        let mut strides = vec![1i64; shape.len()];
        for outer in (1..shape.len()).rev() {
            let (stride, size) = (strides[outer], shape[outer]);
            let known = stride != DYNAMIC && size > 0;
            strides[outer - 1] = stride.checked_mul(size).filter(|_| known).unwrap_or(DYNAMIC);
        }
        Self { strides, offset: 0 }
    }

    /// The [`Attribute`] that stands for this layout.
    pub fn intern(self, context: &Context) -> Attribute {
        Attribute::new(context, AttributeKind::Strided(self))
    }
}

pub(crate) fn intern_well_known(context: &Context) {
    let boolean = |value| AttributeKind::Integer(ApInt::from_u64(1, value), Type::I1);
    let kinds = [AttributeKind::Unit, boolean(0), boolean(1), AttributeKind::Location(LocationKind::Unknown)];
    let handles = [Attribute::UNIT, Attribute::FALSE, Attribute::TRUE, Attribute::UNKNOWN_LOCATION];
    assert_eq!(kinds.map(|kind| Attribute::new(context, kind)), handles);
}

impl Attribute {
    /// `unit`, in any context.
    pub const UNIT: Self = Self::from_index(0);
    /// `false`, in any context.
    pub const FALSE: Self = Self::from_index(1);
    /// `true`, in any context.
    pub const TRUE: Self = Self::from_index(2);
    pub(crate) const UNKNOWN_LOCATION: Self = Self::from_index(3);

    const fn from_index(index: u32) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index))
    }

    pub(crate) const fn bits(self) -> u32 {
        self.0.get()
    }

    #[inline]
    pub(crate) fn index(self) -> usize {
        (self.bits() & !LARGE) as usize - 1
    }

    #[inline]
    pub(crate) fn from_bits(bits: u32) -> Option<Self> {
        NonZeroU32::new(bits).map(Self)
    }

    #[inline]
    pub(crate) fn is_large(self) -> bool {
        self.bits() & LARGE != 0
    }

    /// Interns an attribute.
    pub fn new(context: &Context, mut kind: AttributeKind) -> Self {
        if let AttributeKind::String(text) = &kind {
            return Name::from_bytes(context, text.as_bytes()).attribute();
        }
        let mut large = kind.payload().is_some();
        kind.visit_children(&mut |child| large |= matches!(child, Child::Attribute(inner) if inner.is_large()));
        let attribute = Self::from_index(context.0.attributes.intern(kind));
        if let Some(payload) = attribute.kind(context).payload() {
            payload.pin();
        }
        Self(attribute.0 | if large { LARGE } else { 0 })
    }

    /// `true` or `false`.
    pub fn bool(value: bool) -> Self {
        if value { Self::TRUE } else { Self::FALSE }
    }

    /// An integer of an integer type or `index`; `value` is sign-extended or cut to fit.
    #[track_caller]
    pub fn integer(context: &Context, ty: Type, value: i64) -> Self {
        let width = ty.bit_width(context).filter(|_| !ty.is_float(context));
        let width = width.unwrap_or_else(|| panic!("an integer cannot have the type `{}`", ty.display(context)));
        Self::new(context, AttributeKind::Integer(ApInt::from_i64(width, value), ty))
    }

    /// A float, rounded to the format of `ty`.
    #[track_caller]
    pub fn float(context: &Context, ty: Type, value: f64) -> Self {
        let Some(kind) = ty.float_kind(context) else {
            panic!("a float cannot have the type `{}`", ty.display(context))
        };
        Self::new(context, AttributeKind::Float(ApFloat::from_f64(kind, value), ty))
    }

    /// A string.
    pub fn string(context: &Context, text: &str) -> Self {
        Name::new(context, text).attribute()
    }

    /// A type as an attribute.
    pub fn of_type(context: &Context, ty: Type) -> Self {
        Self::new(context, AttributeKind::Type(ty))
    }

    /// A list of attributes.
    pub fn array(context: &Context, items: impl IntoIterator<Item = Self>) -> Self {
        Self::new(context, AttributeKind::Array(items.into_iter().collect()))
    }

    /// A reference to a symbol of the nearest symbol table.
    pub fn symbol(context: &Context, name: Name) -> Self {
        Self::new(context, AttributeKind::SymbolRef(SymbolRef { root: name, nested: Box::default() }))
    }

    /// An affine map as an attribute.
    pub fn affine_map(context: &Context, map: AffineMap) -> Self {
        Self::new(context, AttributeKind::AffineMap(map))
    }

    /// A new attribute that refers to `inner` and is equal to no other.
    pub fn distinct(context: &Context, inner: Self) -> Self {
        Self::new(context, AttributeKind::Distinct(context.0.next_distinct.fetch_add(1, Relaxed), inner))
    }

    /// What the attribute is.
    #[inline]
    #[track_caller]
    pub fn kind(self, context: &Context) -> &AttributeKind {
        context.0.attributes.get(self.index() as u32)
    }

    /// The type of a typed attribute: a number, a set of elements, or a dialect's attribute that has one.
    #[inline]
    pub fn ty(self, context: &Context) -> Option<Type> {
        use AttributeKind::*;
        match self.kind(context) {
            Integer(_, ty) | Float(_, ty) | TypedString(_, ty) | DenseStrings(_, ty) | DenseResource(_, ty) => {
                Some(*ty)
            }
            Sparse { ty, .. } | Opaque { ty, .. } => Some(*ty),
            String(_) => Some(crate::Type::NONE),
            Dense(elements) => Some(elements.ty()),
            Dialect(instance) => instance.0.value_type(),
            _ => None,
        }
    }

    /// The parameters of a dialect's attribute, if this is a `T`.
    pub fn downcast<T: DialectAttribute>(self, context: &Context) -> Option<&T> {
        if let AttributeKind::Dialect(instance) = self.kind(context) { instance.downcast() } else { None }
    }

    /// The value of `true` or `false`.
    pub fn as_bool(self) -> Option<bool> {
        (self == Self::TRUE || self == Self::FALSE).then_some(self == Self::TRUE)
    }

    /// The value of an integer if it fits: read as signed, except for unsigned types and `i1`.
    pub fn as_i64(self, context: &Context) -> Option<i64> {
        let AttributeKind::Integer(value, ty) = self.kind(context) else { return None };
        let unsigned = *ty == Type::I1 || ty.signedness(context) == Some(Signedness::Unsigned);
        if unsigned { value.to_u64()?.try_into().ok() } else { value.to_i64() }
    }

    /// The value of an integer.
    #[inline]
    pub fn as_integer(self, context: &Context) -> Option<&ApInt> {
        if let AttributeKind::Integer(value, _) = self.kind(context) { Some(value) } else { None }
    }

    /// The value of a float.
    pub fn as_float(self, context: &Context) -> Option<ApFloat> {
        if let AttributeKind::Float(value, _) = self.kind(context) { Some(*value) } else { None }
    }

    /// A string, as a name.
    #[inline]
    pub fn as_name(self, context: &Context) -> Option<Name> {
        matches!(self.kind(context), AttributeKind::String(_)).then_some(Name(self))
    }

    /// The text of a string.
    pub fn as_str(self, context: &Context) -> Option<&str> {
        self.as_name(context).map(|name| name.as_str(context))
    }

    /// The type that a type attribute holds.
    pub fn as_type(self, context: &Context) -> Option<Type> {
        if let AttributeKind::Type(ty) = self.kind(context) { Some(*ty) } else { None }
    }

    /// The items of an array.
    pub fn as_array(self, context: &Context) -> Option<&[Self]> {
        if let AttributeKind::Array(items) = self.kind(context) { Some(items) } else { None }
    }

    /// The entries of a dictionary.
    #[inline]
    pub fn as_dictionary(self, context: &Context) -> Option<&Dictionary> {
        if let AttributeKind::Dictionary(dictionary) = self.kind(context) { Some(dictionary) } else { None }
    }

    /// The path of a symbol reference.
    pub fn as_symbol(self, context: &Context) -> Option<&SymbolRef> {
        if let AttributeKind::SymbolRef(symbol) = self.kind(context) { Some(symbol) } else { None }
    }

    /// The map of an affine map attribute.
    pub fn as_affine_map(self, context: &Context) -> Option<&AffineMap> {
        if let AttributeKind::AffineMap(map) = self.kind(context) { Some(map) } else { None }
    }

    /// The elements of a dense attribute of numbers.
    pub fn as_dense(self, context: &Context) -> Option<&DenseElements> {
        if let AttributeKind::Dense(elements) = self.kind(context) { Some(elements) } else { None }
    }

    /// The location of a location attribute.
    #[inline]
    pub fn as_location(self, context: &Context) -> Option<Location> {
        matches!(self.kind(context), AttributeKind::Location(_)).then(|| Location::from_attribute(self))
    }

    /// Whether this is dense, sparse or resource elements.
    pub fn is_elements(self, context: &Context) -> bool {
        use AttributeKind::*;
        matches!(self.kind(context), Dense(_) | DenseStrings(..) | Sparse { .. } | DenseResource(..))
    }

    /// The constant of type `ty` whose every element is the number `scalar`; `scalar` itself unless `ty` is shaped.
    pub fn splat(context: &Context, ty: Type, scalar: Self) -> Option<Self> {
        match ty.kind(context) {
            TypeKind::Vector(_) | TypeKind::Tensor(_) => {
                Some(DenseElements::from_scalars(context, ty, [scalar]).ok()?.intern(context))
            }
            _ => (scalar.ty(context) == Some(ty)).then_some(scalar),
        }
    }

    /// This attribute with `visit` applied to each type and attribute directly inside it.
    pub fn map_children(self, context: &Context, mut visit: impl FnMut(Child)) -> Self {
        let mut kind = self.kind(context).clone();
        kind.visit_children(&mut visit);
        if kind == *self.kind(context) { self } else { Self::new(context, kind) }
    }

    /// Calls `visit` on this attribute and on every attribute inside it, outermost first. Types are not entered.
    pub fn walk(self, context: &Context, mut visit: impl FnMut(Self)) {
        let mut pending = smallvec::SmallVec::<[Self; 8]>::from_elem(self, 1);
        let mut seen = foldhash::HashSet::default();
        while let Some(attribute) = pending.pop() {
            visit(attribute);
            let kind = attribute.kind(context);
            use AttributeKind::*;
            if matches!(kind, Array(_) | Dictionary(_) | Sparse { .. } | Distinct(..) | Location(_) | Dialect(_)) {
                kind.clone().visit_children(&mut |child| match child {
                    Child::Attribute(inner) if seen.insert(*inner) => pending.push(*inner),
                    _ => {}
                });
            }
        }
    }

    /// The attribute's text, for messages.
    pub fn display(self, context: &Context) -> impl Display + use<> {
        crate::text::to_text(context, self)
    }
}

impl AttributeKind {
    /// The type of a number or of dense elements is not offered: the data would no longer fit it.
    fn visit_children(&mut self, visit: &mut dyn FnMut(Child)) {
        match self {
            Self::Type(ty) | Self::TypedString(_, ty) | Self::Opaque { ty, .. } => ty.visit_children(visit),
            Self::Array(items) => items.iter_mut().for_each(|item| item.visit_children(visit)),
            Self::Dictionary(dictionary) => dictionary.values_mut().for_each(|value| value.visit_children(visit)),
            Self::Sparse { indices, values, .. } => [indices, values].into_iter().for_each(|a| a.visit_children(visit)),
            Self::Distinct(_, inner) => inner.visit_children(visit),
            Self::Location(LocationKind::Fused { metadata, .. }) => metadata.visit_children(visit),
            Self::Dialect(instance) => instance.0.visit_children(visit),
            _ => {}
        }
    }
}
