//! Which types the ops of the dialect take and give.

use std::marker::PhantomData;

use stratir::prelude::*;
use stratir_ir::Constraint;
use stratir_ir::number::FloatKind;

use super::{Array, Function, Pointer, PpcFp128, Struct, TargetExtension, Void};

/// Whether LLVM has this kind of type. The members of a struct or an array are not looked at.
pub fn is_compatible(context: &Context, ty: Type) -> bool {
    match ty.kind(context) {
        TypeKind::Dialect(instance) => instance.name().starts_with("llvm."),
        TypeKind::Vector(vector) => vector.shape.len() == 1 && Scalar::accepts(context, vector.element),
        _ => Scalar::accepts(context, ty),
    }
}

/// Whether `ty` belongs to another dialect. Only a conversion can say what such a type is in memory.
fn is_foreign(context: &Context, ty: Type) -> bool {
    matches!(ty.kind(context), TypeKind::Dialect(_) | TypeKind::Opaque { .. }) && !is_compatible(context, ty)
}

/// The advice for an op that was given a type which has not been converted.
pub(super) fn needs_conversion(context: &Context, ty: Type) -> Option<String> {
    let how = if is_foreign(context, ty) {
        "add a rule, such as `conversion.types.add(|_: &MyType, context| llvm::Pointer::ty(context))`, and in patterns"
    } else if ty == Type::INDEX || ty.is_memref(context) {
        "start from `LlvmOptions::conversion()`, which has a rule for it, and in patterns"
    } else {
        return None;
    };
    let ty = ty.display(context);
    Some(format!(
        "`{ty}` needs a conversion to an LLVM type: {how} use `rewriter.converted(value)` and `rewriter.convert_type(ty)`"
    ))
}

constraint! {
    /// Any type but one of another dialect.
    pub NotForeign = "one that LLVM has", |context, ty| !is_foreign(context, ty);
    pub(super) Compatible = "a type that LLVM has", is_compatible;
    pub(super) FirstClass = "a type that a value in LLVM can have", |context, ty| {
        is_compatible(context, ty) && !ty.is::<Void>(context) && !ty.is::<Function>(context)
    };
    pub(super) Loadable = "an LLVM type that has a size", |context, ty| {
        FirstClass::accepts(context, ty) && !ty.downcast::<Struct>(context).is_some_and(Struct::is_opaque)
 && ty.downcast::<TargetExtension>(context).is_none_or(|target| target.suits_memory(context))
    };
    pub(super) Float = "a float that LLVM has", |context, ty| {
        use FloatKind::*;
        matches!(ty.float_kind(context), Some(F16 | BF16 | F32 | F64 | F80 | F128)) || ty.is::<PpcFp128>(context)
    };
    pub(super) Scalar = "a signless integer, a float or a pointer", |context, ty| {
        ty.is_signless_integer(context) || Float::accepts(context, ty) || ty.is::<Pointer>(context)
    };
    pub(super) NotAggregate = "an LLVM type other than a struct or an array", |context, ty| {
        FirstClass::accepts(context, ty) && !Aggregate::accepts(context, ty)
    };
    pub(super) Aggregate = "an LLVM struct or array", |context, ty| ty.is::<Struct>(context) || ty.is::<Array>(context);
}

/// A vector of one dimension whose elements are `E`.
pub(super) struct VectorOf<E>(PhantomData<E>);

impl<E: Constraint> Constraint for VectorOf<E> {
    fn accepts(context: &Context, ty: Type) -> bool {
        ty.as_vector(context).is_some_and(|vector| vector.shape.len() == 1 && E::accepts(context, vector.element))
    }

    fn describe() -> String {
        format!("a 1-D vector whose element is {}", E::describe())
    }
}

pub(super) type Lanes<E> = Either<E, VectorOf<E>>;
pub(super) type Integers = Lanes<SignlessInteger>;
pub(super) type Floats = Lanes<Float>;
pub(super) type Pointers = Lanes<Pointer>;
pub(super) type Vector = VectorOf<Scalar>;

/// An `i1` for each lane of `ty`.
pub(super) fn booleans_like(context: &Context, ty: Type) -> Option<Type> {
    Some(if ty.as_vector(context).is_some() { ty.with_scalar(context, Type::I1) } else { Type::I1 })
}

/// A struct of `ty` and a flag for each of its lanes.
pub(super) fn with_flag(context: &Context, ty: Type) -> Option<Type> {
    Some(Struct::literal(context, &[ty, booleans_like(context, ty)?]))
}

pub(super) fn lane_of(context: &Context, ty: Type) -> Option<Type> {
    Some(ty.as_vector(context)?.element)
}

pub(super) fn pair_of(context: &Context, ty: Type) -> Option<Type> {
    Some(Struct::literal(context, &[ty, ty]))
}
