//! Which types an operand or result may have. A constraint is an ordinary Rust type, and they compose.
//!
//! Every type made with [`#[ty]`](macro@crate::ty) is a constraint too, and [`constraint!`](crate::constraint) makes new ones.

use std::marker::PhantomData;

use crate::{Context, DYNAMIC, Type, TypeKind};

/// A set of types.
pub trait Constraint {
    /// The one type in the set, if there is only one. Such a field needs no type in the text.
    const EXACT: Option<fn(&Context) -> Type> = None;

    /// Whether `ty` is in the set.
    fn accepts(context: &Context, ty: Type) -> bool;

    /// The set in words that can follow "must be".
    fn describe() -> String;
}

/// Defines a [`Constraint`](crate::Constraint) from a description and a predicate.
///
/// ```
/// stratir_ir::constraint! {
///     /// A matrix of doubles.
///     pub Matrix = "a 2-D tensor of f64", |context, ty| {
///         ty.as_tensor(context).is_some_and(|t| t.shape.len() == 2 && t.element == stratir_ir::Type::F64)
///     };
/// }
/// ```
#[macro_export]
macro_rules! constraint {
    ($($(#[$doc:meta])* $visibility:vis $name:ident = $text:literal, $accepts:expr;)*) => {$(
        $(#[$doc])*
        $visibility struct $name;

        impl $crate::Constraint for $name {
            fn accepts(context: &$crate::Context, ty: $crate::Type) -> bool {
                let accepts: fn(&$crate::Context, $crate::Type) -> bool = $accepts;
                accepts(context, ty)
            }
            fn describe() -> String {
                $text.to_owned()
            }
        }
    )*};
}

constraint! {
    /// Any type.
    pub AnyType = "any type", |_, _| true;
    /// An integer of any width and signedness.
    pub AnyInteger = "an integer", |context, ty| ty.integer_width(context).is_some();
    /// A signless integer of any width.
    pub SignlessInteger = "a signless integer", |context, ty| ty.is_signless_integer(context);
    /// A signless integer or `index`.
    pub IntegerOrIndex = "a signless integer or index", |context, ty| ty == Type::INDEX || ty.is_signless_integer(context);
    /// A float of any format.
    pub AnyFloat = "a float", |context, ty| ty.is_float(context);
    /// A complex number.
    pub AnyComplex = "a complex number", |context, ty| matches!(ty.kind(context), TypeKind::Complex(_));
    /// A function type.
    pub AnyFunction = "a function", |context, ty| ty.as_function(context).is_some();
    /// A vector.
    pub AnyVector = "a vector", |context, ty| ty.as_vector(context).is_some();
    /// A tensor, ranked or not.
    pub AnyTensor = "a tensor", |context, ty| ty.is_tensor(context);
    /// A ranked tensor.
    pub RankedTensor = "a ranked tensor", |context, ty| ty.as_tensor(context).is_some();
    /// A memref, ranked or not.
    pub AnyMemRef = "a memref", |context, ty| ty.is_memref(context);
    /// A ranked memref.
    pub RankedMemRef = "a ranked memref", |context, ty| ty.as_memref(context).is_some();
    /// A shaped type whose sizes are all known.
    pub StaticShape = "of static shape", |context, ty| ty.shape(context).is_some_and(|shape| !shape.contains(&DYNAMIC));
}

macro_rules! exact {
    ($($name:ident $ty:ident $text:literal)*) => {$(
        #[doc = concat!("Exactly `", $text, "`.")]
        pub struct $name;

        impl Constraint for $name {
            const EXACT: Option<fn(&Context) -> Type> = Some(|_| Type::$ty);

            fn accepts(_: &Context, ty: Type) -> bool {
                ty == Type::$ty
            }
            fn describe() -> String {
                $text.to_owned()
            }
        }
    )*};
}
exact!(I1 I1 "i1" I8 I8 "i8" I16 I16 "i16" I32 I32 "i32" I64 I64 "i64" Index INDEX "index" F32 F32 "f32" F64 F64 "f64");

macro_rules! combinators {
    ($($(#[$doc:meta])* $name:ident<$($part:ident),+> = $text:literal, |$context:ident, $ty:ident| $accepts:expr;)*) => {$(
        $(#[$doc])*
        pub struct $name<$($part),+>(PhantomData<($($part,)+)>);

        impl<$($part: Constraint),+> Constraint for $name<$($part),+> {
            fn accepts($context: &Context, $ty: Type) -> bool {
                $accepts
            }
            fn describe() -> String {
                format!($text, $($part::describe()),+)
            }
        }
    )*};
}

combinators! {
    /// An `A` or a `B`.
    Either<A, B> = "{} or {}", |context, ty| A::accepts(context, ty) || B::accepts(context, ty);
    /// An `A` that is also a `B`.
    Both<A, B> = "{} that is {}", |context, ty| A::accepts(context, ty) && B::accepts(context, ty);
    /// A shaped type `S` whose elements are `E`, such as `Of<AnyTensor, F64>`.
    Of<S, E> = "{} whose element is {}", |context, ty| S::accepts(context, ty) && E::accepts(context, ty.scalar(context));
    /// An `E`, or a vector or tensor of them.
    Like<E> = "{}, or a vector or tensor of that", |context, ty| {
        E::accepts(context, ty) || !ty.is_memref(context) && ty.element(context).is_some_and(|e| E::accepts(context, e))
    };
}
