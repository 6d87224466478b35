//! Dense and resource elements as slices of Rust numbers.

use std::marker::PhantomData;

use bytemuck::{CheckedBitPattern, NoUninit};

use super::{Attribute, AttributeKind, Bytes, DenseElements, Resource};
use crate::{Context, Diagnostic, Result, Signedness, TensorType, Type, TypeKind};

/// The most bytes that a splat is expanded to for a slice. An iterator has no such limit.
const MAX_EXPANDED_BYTES: usize = 1 << 32;

/// A Rust type that elements can be read as and made from: `bool`, the integers of 8 to 64 bits, `f32` and `f64`.
///
/// A signless integer reads as signed or unsigned, and `index` as a 64-bit one.
pub trait ElementType: Sealed + NoUninit + CheckedBitPattern {
    /// The element type that a slice of these gets.
    const TYPE: Type;
    /// What these can read besides `TYPE`.
    #[doc(hidden)]
    const SIGNEDNESS: Option<Signedness>;
}

/// No other crate can name this, and so none can add an element type.
pub trait Sealed {}

macro_rules! element_types {
    ($($rust:ty: $ty:ident $($signedness:ident)?,)*) => {$(
        impl Sealed for $rust {}
        impl ElementType for $rust {
            const TYPE: Type = Type::$ty;
            const SIGNEDNESS: Option<Signedness> = [$(Signedness::$signedness)?].first().copied();
        }
    )*};
}
element_types! {
    bool: I1, f32: F32, f64: F64,
    i8: I8 Signed, i16: I16 Signed, i32: I32 Signed, i64: I64 Signed,
    u8: I8 Unsigned, u16: I16 Unsigned, u32: I32 Unsigned, u64: I64 Unsigned,
}

fn reads<T: ElementType>(context: &Context, element: Type) -> bool {
    match element.kind(context) {
        TypeKind::Integer { width, signedness } if Some(*signedness) == T::SIGNEDNESS => {
            *width as usize == 8 * size_of::<T>()
        }
        TypeKind::Index => T::TYPE == Type::I64,
        _ => element == T::TYPE,
    }
}

/// The elements of a constant, in row-major order. It dereferences to `[T]`, and shares the constant's memory.
#[derive(Clone, Debug)]
pub struct ElementSlice<T> {
    bytes: Bytes,
    element: PhantomData<T>,
}

impl<T: ElementType> std::ops::Deref for ElementSlice<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        bytemuck::checked::cast_slice(&self.bytes)
    }
}

impl Attribute {
    /// A dense constant of type `tensor<shape x T>`, with every element or one to repeat.
    ///
    /// ```
    /// # use stratir_ir::{Attribute, Context};
    /// let context = Context::new();
    /// let weights = Attribute::dense(&context, &[2, 2], &[1.0f32, 2.0, 3.0, 4.0])?;
    /// assert_eq!(weights.elements::<f32>(&context)?[3], 4.0);
    /// let error = weights.elements::<i32>(&context).unwrap_err();
    /// assert_eq!(error.message(), "the elements of `tensor<2x2xf32>` are `f32`, so they cannot be read as `i32`");
    /// # Ok::<(), stratir_ir::Diagnostic>(())
    /// ```
    pub fn dense<T: ElementType>(context: &Context, shape: &[i64], values: &[T]) -> Result<Self> {
        Self::dense_of_type(context, TensorType::new(shape, T::TYPE).intern(context), values)
    }

    /// As [`dense`](Self::dense), for any shaped type whose elements `T` can stand for.
    pub fn dense_of_type<T: ElementType>(context: &Context, ty: Type, values: &[T]) -> Result<Self> {
        check_count(context, ty, values, true)?;
        Ok(DenseElements::from_bytes(context, ty, bytemuck::cast_slice(values).into())?.intern(context))
    }

    /// A `dense_resource` of type `tensor<shape x T>`, whose data is printed at the end of the file under `name`.
    pub fn resource<T: ElementType>(context: &Context, name: &str, shape: &[i64], values: &[T]) -> Result<Self> {
        let (ty, resource) = (TensorType::new(shape, T::TYPE).intern(context), Resource::new(name));
        check_count(context, ty, values, false)?;
        resource.set(bytemuck::cast_slice(values).into(), align_of::<T>() as u32);
        Ok(Self::new(context, AttributeKind::DenseResource(resource, ty)))
    }

    /// The elements of a dense or resource constant as a slice. Nothing is copied, unless it is a splat.
    ///
    /// If they are not `T`s, the error says what they are.
    pub fn elements<T: ElementType>(self, context: &Context) -> Result<ElementSlice<T>> {
        let (stored, count) = self.stored::<T>(context)?;
        if stored.len() == count {
            return Ok(stored);
        }
        let len = count.checked_mul(size_of::<T>()).filter(|&len| len <= MAX_EXPANDED_BYTES).ok_or_else(|| {
            Diagnostic::error(format!("this splat of {count} elements is too large for a slice"))
                .help("use `iter_elements`")
        })?;
        let bytes =
            Bytes::with(len, |all| all.chunks_mut(size_of::<T>()).for_each(|one| one.copy_from_slice(&stored.bytes)));
        Ok(ElementSlice { bytes, element: PhantomData })
    }

    /// As [`elements`](Self::elements), one by one. A splat takes no memory.
    pub fn iter_elements<T: ElementType>(self, context: &Context) -> Result<impl ExactSizeIterator<Item = T> + use<T>> {
        let (stored, count) = self.stored::<T>(context)?;
        let step = if stored.len() == count { size_of::<T>() } else { 0 };
        Ok((0..count).map(move |index| *bytemuck::checked::from_bytes(&stored.bytes[index * step..][..size_of::<T>()])))
    }

    /// What is stored, which is one element for a splat, and how many elements the type has.
    fn stored<T: ElementType>(self, context: &Context) -> Result<(ElementSlice<T>, usize)> {
        let (bytes, ty, is_splat) = match self.kind(context) {
            AttributeKind::Dense(dense) => (dense.bytes(), dense.ty(), dense.is_splat()),
            AttributeKind::DenseResource(resource, ty) => {
                let absent =
                    || Diagnostic::error(format!("the data of the resource `{}` is not there", resource.name()));
                (resource.bytes().ok_or_else(absent)?, *ty, false)
            }
            _ => {
                let text: String = self.display(context).to_string().chars().take(80).collect();
                return Err(Diagnostic::error(format!("expected dense or resource elements, found `{text}`")));
            }
        };
        check_element::<T>(context, ty, "read as")?;
        let values = bytemuck::checked::try_cast_slice::<u8, T>(&bytes).ok();
        match ty.element_count(context).filter(|&count| values.is_some_and(|values| is_splat || values.len() == count))
        {
            Some(count) => Ok((ElementSlice { bytes, element: PhantomData }, count)),
            None => Err(Diagnostic::error(format!(
                "these {} bytes are not the elements of `{}`",
                bytes.len(),
                ty.display(context)
            ))),
        }
    }
}

fn check_element<T: ElementType>(context: &Context, ty: Type, verb: &str) -> Result<()> {
    if reads::<T>(context, ty.scalar(context)) {
        return Ok(());
    }
    let (element, ty, rust) = (ty.scalar(context).display(context), ty.display(context), std::any::type_name::<T>());
    Err(Diagnostic::error(format!("the elements of `{ty}` are `{element}`, so they cannot be {verb} `{rust}`")))
}

fn check_count<T: ElementType>(context: &Context, ty: Type, values: &[T], may_be_splat: bool) -> Result<()> {
    check_element::<T>(context, ty, "made from")?;
    match ty.element_count(context) {
        Some(count) if count == values.len() || may_be_splat && values.len() == 1 => Ok(()),
        Some(count) => {
            Err(Diagnostic::error(format!("`{}` has {count} elements, not {}", ty.display(context), values.len())))
        }
        None => Err(Diagnostic::error(format!("a constant needs a static shape, not `{}`", ty.display(context)))),
    }
}
