//! Flags, rounding modes and the predicates of comparisons.

use std::cmp::Ordering;

use stratir::prelude::*;
use stratir_ir::number::{self, ApFloat, ApInt};

/// The liberties that may be taken with a float op.
#[enumeration("arith.fastmath", flags = ",")]
pub enum FastMath {
    /// No liberty.
    None = 0,
    /// Operations may be regrouped.
    Reassoc = 1,
    /// No operand or result is NaN.
    Nnan = 2,
    /// No operand or result is infinite.
    Ninf = 4,
    /// The sign of a zero does not matter.
    Nsz = 8,
    /// A division may become a product with the reciprocal.
    Arcp = 16,
    /// Operations may be fused, and so rounded less often.
    Contract = 32,
    /// Functions may be approximated.
    Afn = 64,
    /// Every liberty.
    Fast = 127,
}

/// Promises that an integer op does not wrap. If it does, its result is poison.
#[enumeration("arith.overflow", flags = ", ")]
pub enum Overflow {
    /// No promise.
    None = 0,
    /// It does not wrap when read as signed.
    Nsw = 1,
    /// It does not wrap when read as unsigned.
    Nuw = 2,
}

/// Which neighbour stands for a number that a float format cannot hold.
#[enumeration(stored = i32)]
pub enum RoundingMode {
    /// The nearer one; on a tie, the one whose last bit is zero.
    ToNearestEven,
    /// The lesser one.
    Downward,
    /// The greater one.
    Upward,
    /// The one nearer to zero.
    TowardZero,
    /// The nearer one; on a tie, the one farther from zero.
    ToNearestAway,
}

impl From<RoundingMode> for number::RoundingMode {
    fn from(mode: RoundingMode) -> Self {
        match mode {
            RoundingMode::ToNearestEven => Self::NearestEven,
            RoundingMode::Downward => Self::Downward,
            RoundingMode::Upward => Self::Upward,
            RoundingMode::TowardZero => Self::TowardZero,
            RoundingMode::ToNearestAway => Self::NearestAway,
        }
    }
}

/// How to compare two integers. An `s` reads them as signed, and a `u` as unsigned.
#[enumeration]
pub enum CmpIPredicate {
    Eq,
    Ne,
    Slt,
    Sle,
    Sgt,
    Sge,
    Ult,
    Ule,
    Ugt,
    Uge,
}

impl CmpIPredicate {
    /// Whether the comparison is true of two integers of one width.
    pub fn holds(self, lhs: &ApInt, rhs: &ApInt) -> bool {
        self.accepts(if self.is_signed() { lhs.signed_cmp(rhs) } else { lhs.unsigned_cmp(rhs) })
    }

    /// Whether the comparison is true of operands that are in this order.
    pub fn accepts(self, order: Ordering) -> bool {
        match self {
            Self::Eq => order.is_eq(),
            Self::Ne => order.is_ne(),
            Self::Slt | Self::Ult => order.is_lt(),
            Self::Sle | Self::Ule => order.is_le(),
            Self::Sgt | Self::Ugt => order.is_gt(),
            Self::Sge | Self::Uge => order.is_ge(),
        }
    }

    /// Whether it reads the operands as signed.
    pub fn is_signed(self) -> bool {
        matches!(self, Self::Slt | Self::Sle | Self::Sgt | Self::Sge)
    }

    /// The predicate that is true exactly when this one is false.
    pub fn inverse(self) -> Self {
        use CmpIPredicate::*;
        [Ne, Eq, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult][self as usize]
    }

    /// The predicate that says the same with the operands exchanged.
    pub fn swapped(self) -> Self {
        use CmpIPredicate::*;
        [Eq, Ne, Sgt, Sge, Slt, Sle, Ugt, Uge, Ult, Ule][self as usize]
    }
}

/// How to compare two floats. If either is NaN, those with an `o` (ordered) are false and those with a `u` are true.
#[enumeration]
pub enum CmpFPredicate {
    #[keyword("false")]
    AlwaysFalse,
    Oeq,
    Ogt,
    Oge,
    Olt,
    Ole,
    One,
    /// Neither is NaN.
    Ord,
    Ueq,
    Ugt,
    Uge,
    Ult,
    Ule,
    Une,
    /// Either is NaN.
    Uno,
    #[keyword("true")]
    AlwaysTrue,
}

impl CmpFPredicate {
    /// Whether the comparison is true of two floats of one format.
    pub fn holds(self, lhs: ApFloat, rhs: ApFloat) -> bool {
        self.accepts(lhs.compare(rhs))
    }

    /// Whether the comparison is true of operands that are in this order; `None` if either is NaN.
    pub fn accepts(self, order: Option<Ordering>) -> bool {
        let Some(order) = order else { return self as u8 >= Self::Ueq as u8 };
        match self {
            Self::AlwaysFalse | Self::Uno => false,
            Self::Oeq | Self::Ueq => order.is_eq(),
            Self::Ogt | Self::Ugt => order.is_gt(),
            Self::Oge | Self::Uge => order.is_ge(),
            Self::Olt | Self::Ult => order.is_lt(),
            Self::Ole | Self::Ule => order.is_le(),
            Self::One | Self::Une => order.is_ne(),
            Self::Ord | Self::AlwaysTrue => true,
        }
    }
}
