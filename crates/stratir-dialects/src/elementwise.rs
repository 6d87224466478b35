//! Constant folding for ops that work on one number at a time.
//!
//! A fold hook says what the op does to numbers, and this module applies that to scalars, splats and dense elements.
//! If an operand is poison, so is the result. If the function declines any element, nothing is folded.
//!
//! ```
//! use stratir_dialects::elementwise;
//! use stratir_ir::number::ApInt;
//! use stratir_ir::prelude::*;
//!
//! fn fold_quotient(op: Op, folder: &mut Folder) -> Option<Folded> {
//!     elementwise::binary(op, folder, |a: &ApInt, b: &ApInt| a.signed_div(b))
//! }
//! ```

use smallvec::SmallVec;
use stratir::prelude::*;
use stratir_ir::__private::MAX_FOLDED_WIDTH;
use stratir_ir::number::{ApFloat, ApInt, FloatKind};
use stratir_ir::{Bytes, DenseElements};

use crate::ub::is_poison;

/// One number of a constant. Integers of type `index` have 64 bits.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Scalar {
    /// An integer or index.
    Integer(ApInt),
    /// A float.
    Float(ApFloat),
}

impl From<ApInt> for Scalar {
    fn from(value: ApInt) -> Self {
        Self::Integer(value)
    }
}

impl From<ApFloat> for Scalar {
    fn from(value: ApFloat) -> Self {
        Self::Float(value)
    }
}

impl From<bool> for Scalar {
    fn from(value: bool) -> Self {
        Self::Integer(ApInt::from_bool(value))
    }
}

/// What an operand can be read as: an [`ApInt`], an [`ApFloat`], or a [`Scalar`] for either.
pub trait Number: sealed::Sealed + Clone {
    /// The number, if it is of this sort.
    fn of(scalar: &Scalar) -> Option<&Self>;
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for super::Scalar {}
    impl Sealed for super::ApInt {}
    impl Sealed for super::ApFloat {}
}

impl Number for Scalar {
    fn of(scalar: &Scalar) -> Option<&Self> {
        Some(scalar)
    }
}

impl Number for ApInt {
    fn of(scalar: &Scalar) -> Option<&Self> {
        if let Scalar::Integer(value) = scalar { Some(value) } else { None }
    }
}

impl Number for ApFloat {
    fn of(scalar: &Scalar) -> Option<&Self> {
        if let Scalar::Float(value) = scalar { Some(value) } else { None }
    }
}

/// Folds an op of one operand and one result.
pub fn unary<A: Number, R: Into<Scalar>>(op: Op, folder: &Folder, f: impl Fn(&A) -> Option<R>) -> Option<Folded> {
    result(op, folder, 0, &|x| f(A::of(&x[0])?).map(R::into))
}

/// Folds an op of two operands and one result.
pub fn binary<A: Number, B: Number, R: Into<Scalar>>(
    op: Op,
    folder: &Folder,
    f: impl Fn(&A, &B) -> Option<R>,
) -> Option<Folded> {
    result(op, folder, 0, &|x| f(A::of(&x[0])?, B::of(&x[1])?).map(R::into))
}

/// What to do with one number of each operand.
pub type Function<'a> = &'a dyn Fn(&[Scalar]) -> Option<Scalar>;

/// Folds the result at `index` of an op with any number of operands.
pub fn result(op: Op, folder: &Folder, index: usize, f: Function) -> Option<Folded> {
    let mut constants = SmallVec::<[Attribute; 3]>::new();
    let count = op.operand_count(folder);
    for constant in (0..count).filter_map(|index| folder.constant(op.operand(folder, index))) {
        if is_poison(folder, constant) {
            return Some(constant.into());
        }
        constants.push(constant);
    }
    (constants.len() == count).then_some(())?;
    let ty = op.result(folder, index).ty(folder);
    ty.scalar(folder).integer_width(folder).is_none_or(|width| width <= MAX_FOLDED_WIDTH).then_some(())?;
    evaluate(folder, &constants, ty, f).map(Into::into)
}

/// The number that is every element of a constant: a scalar, or a splat.
pub fn uniform<N: Number>(context: &Context, constant: Attribute) -> Option<N> {
    match Source::of(context, constant)? {
        Source::Same(scalar) => N::of(&scalar).cloned(),
        Source::Each { .. } => None,
    }
}

/// The constant of type `ty` whose every element is `number`, unless the shape is dynamic or the number does not fit.
pub fn splat(context: &Context, ty: Type, number: impl Into<Scalar>) -> Option<Attribute> {
    let number = number.into();
    evaluate(context, &[], ty, &|_| Some(number.clone()))
}

/// Applies `f` to constants, giving one of type `ty`. Scalars among them stand for every element.
pub fn evaluate(context: &Context, constants: &[Attribute], ty: Type, f: Function) -> Option<Attribute> {
    let sources = constants.iter().map(|&constant| Source::of(context, constant));
    let sources = sources.collect::<Option<SmallVec<[_; 3]>>>()?;
    let format = Format::of(context, ty.scalar(context))?;
    let at = |index| f(&sources.iter().map(|source| source.at(index)).collect::<Option<SmallVec<[_; 3]>>>()?);
    if ty.element(context).is_none() {
        let kind = match at(0).filter(|scalar| format.fits(scalar))? {
            Scalar::Integer(value) => AttributeKind::Integer(value, ty),
            Scalar::Float(value) => AttributeKind::Float(value, ty),
        };
        return Some(Attribute::new(context, kind));
    }
    let count = ty.element_count(context).filter(|_| !ty.is_memref(context))?;
    let count = if sources.iter().all(|source| matches!(source, Source::Same(_))) { 1 } else { count };
    let mut bytes = vec![0; count * format.size()];
    for (index, place) in bytes.chunks_exact_mut(format.size()).enumerate() {
        match at(index).filter(|scalar| format.fits(scalar))? {
            Scalar::Integer(value) => value.write_le_bytes(place),
            Scalar::Float(value) => place.copy_from_slice(&value.bits().to_le_bytes()[..place.len()]),
        }
    }
    Some(DenseElements::from_bytes(context, ty, bytes.as_slice().into()).ok()?.intern(context))
}

/// The sort and width of a number.
#[derive(Clone, Copy)]
enum Format {
    Integer(u32),
    Float(FloatKind),
}

impl Format {
    fn of(context: &Context, ty: Type) -> Option<Self> {
        ty.float_kind(context).map(Self::Float).or_else(|| ty.bit_width(context).map(Self::Integer))
    }

    fn size(self) -> usize {
        let width = match self {
            Self::Integer(width) => width,
            Self::Float(kind) => kind.width(),
        };
        width.div_ceil(8).max(1) as usize
    }

    fn fits(self, scalar: &Scalar) -> bool {
        match (self, scalar) {
            (Self::Integer(width), Scalar::Integer(value)) => value.width() == width,
            (Self::Float(kind), Scalar::Float(value)) => value.kind() == kind,
            _ => false,
        }
    }

    fn read(self, bytes: &[u8]) -> Scalar {
        match self {
            Self::Integer(width) => ApInt::from_le_bytes(width, bytes).into(),
            Self::Float(kind) => {
                let word = bytes.iter().rev().fold(0, |word, &byte| word << 8 | u128::from(byte));
                ApFloat::from_bits(kind, word & (u128::MAX >> (128 - kind.width()))).into()
            }
        }
    }
}

/// The numbers of one operand.
enum Source {
    Same(Scalar),
    Each { format: Format, bytes: Bytes },
}

impl Source {
    fn of(context: &Context, constant: Attribute) -> Option<Self> {
        match constant.kind(context) {
            AttributeKind::Integer(value, _) => Some(Self::Same(value.clone().into())),
            AttributeKind::Float(value, _) => Some(Self::Same((*value).into())),
            AttributeKind::Dense(dense) => {
                let (format, bytes) = (Format::of(context, dense.ty().scalar(context))?, dense.bytes());
                Some(if dense.is_splat() { Self::Same(format.read(&bytes)) } else { Self::Each { format, bytes } })
            }
            _ => None,
        }
    }

    fn at(&self, index: usize) -> Option<Scalar> {
        match self {
            Self::Same(scalar) => Some(scalar.clone()),
            Self::Each { format, bytes } => {
                Some(format.read(bytes.get(index * format.size()..)?.get(..format.size())?))
            }
        }
    }
}
