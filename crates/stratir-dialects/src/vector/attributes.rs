use stratir::prelude::*;

use crate::arith::AtomicRmwKind;

/// How a reduction, scan or contraction combines two numbers.
#[enumeration("vector.kind")]
#[non_exhaustive]
pub enum CombiningKind {
    /// The sum.
    Add,
    /// The product.
    Mul,
    /// The smaller of two unsigned integers.
    #[keyword("minui")]
    MinUI,
    /// The smaller of two signed integers.
    #[keyword("minsi")]
    MinSI,
    /// The smaller float, which is a NaN only if both are.
    #[keyword("minnumf")]
    MinNumF,
    /// The larger of two unsigned integers.
    #[keyword("maxui")]
    MaxUI,
    /// The larger of two signed integers.
    #[keyword("maxsi")]
    MaxSI,
    /// The larger float, which is a NaN only if both are.
    #[keyword("maxnumf")]
    MaxNumF,
    /// The bits that both have.
    And,
    /// The bits that either has.
    Or,
    /// The bits that just one has.
    Xor,
    /// The smaller float, which is a NaN if either is.
    #[keyword("minimumf")]
    MinimumF,
    /// The larger float, which is a NaN if either is.
    #[keyword("maximumf")]
    MaximumF,
}

impl CombiningKind {
    /// The same combination as `arith` names it, if it applies to the elements of `ty`.
    #[doc(hidden)]
    pub fn for_type(self, context: &Context, ty: Type) -> Option<AtomicRmwKind> {
        let element = ty.scalar(context);
        let is_float = element.is_float(context);
        let is_integer = element == Type::INDEX || element.integer_width(context).is_some();
        let kind = match self {
            Self::Add if is_float => AtomicRmwKind::AddF,
            Self::Add => AtomicRmwKind::AddI,
            Self::Mul if is_float => AtomicRmwKind::MulF,
            Self::Mul => AtomicRmwKind::MulI,
            Self::MinUI => AtomicRmwKind::MinU,
            Self::MinSI => AtomicRmwKind::MinS,
            Self::MinNumF => AtomicRmwKind::MinNumF,
            Self::MaxUI => AtomicRmwKind::MaxU,
            Self::MaxSI => AtomicRmwKind::MaxS,
            Self::MaxNumF => AtomicRmwKind::MaxNumF,
            Self::And => AtomicRmwKind::AndI,
            Self::Or => AtomicRmwKind::OrI,
            Self::Xor => AtomicRmwKind::XOrI,
            Self::MinimumF => AtomicRmwKind::MinimumF,
            Self::MaximumF => AtomicRmwKind::MaximumF,
        };
        (if kind.is_float() { is_float } else { is_integer }).then_some(kind)
    }

    /// Makes the `arith` op that combines two scalars or vectors.
    ///
    /// # Panics
    /// If this kind does not apply to their elements.
    #[track_caller]
    pub fn combine(self, builder: &mut impl Build, lhs: Value, rhs: Value) -> Value {
        let kind = self.for_type(builder, lhs.ty(builder)).expect("a combining kind must suit the elements");
        kind.combine(builder, lhs, rhs)
    }
}

/// What a loop of a `vector.contract` does.
#[enumeration("vector.iterator_type")]
pub enum IteratorType {
    /// Each iteration has an element of the result to itself.
    Parallel,
    /// The iterations are combined into one element.
    Reduction,
}
