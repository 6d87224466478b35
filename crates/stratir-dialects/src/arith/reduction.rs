//! The ways to combine two numbers that reductions and atomic updates name.

use stratir::prelude::*;
use stratir_ir::number::{ApFloat, ApInt};

use super::ops::*;

/// How an atomic update or a reduction combines the old value with a new one.
#[enumeration]
#[non_exhaustive]
pub enum AtomicRmwKind {
    #[keyword("addf")]
    AddF,
    #[keyword("addi")]
    AddI,
    #[keyword("andi")]
    AndI,
    /// The new value replaces the old.
    Assign,
    #[keyword("maximumf")]
    MaximumF,
    #[keyword("maxnumf")]
    MaxNumF,
    #[keyword("maxs")]
    MaxS,
    #[keyword("maxu")]
    MaxU,
    #[keyword("minimumf")]
    MinimumF,
    #[keyword("minnumf")]
    MinNumF,
    #[keyword("mins")]
    MinS,
    #[keyword("minu")]
    MinU,
    #[keyword("mulf")]
    MulF,
    #[keyword("muli")]
    MulI,
    #[keyword("ori")]
    OrI,
    #[keyword("xori")]
    XOrI,
}

impl AtomicRmwKind {
    /// Whether it works on floats alone.
    pub fn is_float(self) -> bool {
        matches!(self, Self::AddF | Self::MulF | Self::MaximumF | Self::MaxNumF | Self::MinimumF | Self::MinNumF)
    }

    /// Whether it works on integers alone.
    pub(crate) fn is_integer(self) -> bool {
        !self.is_float() && self != Self::Assign
    }

    /// The constant of type `ty` that a reduction starts from. There is none for `assign` or a type of the wrong sort.
    pub fn identity(self, context: &Context, ty: Type) -> Option<Attribute> {
        let element = ty.scalar(context);
        let kind = if let Some(format) = element.float_kind(context) {
            let top = ApFloat::infinity(format).unwrap_or(ApFloat::largest(format));
            let number = match self {
                Self::AddF => ApFloat::zero(format),
                Self::MulF => ApFloat::one(format),
                Self::MaximumF => -top,
                Self::MinimumF => top,
                Self::MaxNumF => -ApFloat::nan(format).unwrap_or(top),
                Self::MinNumF => ApFloat::nan(format).unwrap_or(top),
                _ => return None,
            };
            AttributeKind::Float(number, element)
        } else {
            let width = element.bit_width(context)?;
            let number = match self {
                Self::AddI | Self::OrI | Self::XOrI | Self::MaxU => ApInt::zero(width),
                Self::MulI => ApInt::from_u64(width, 1),
                Self::AndI | Self::MinU => ApInt::all_ones(width),
                Self::MaxS => ApInt::signed_min(width),
                Self::MinS => ApInt::signed_max(width),
                _ => return None,
            };
            AttributeKind::Integer(number, element)
        };
        Attribute::splat(context, ty, Attribute::new(context, kind))
    }
}

/// Both directions between a kind and its op.
macro_rules! combiners {
    ($($kind:ident $op:ident),*) => {
        impl AtomicRmwKind {
            /// The kind that [`combine`](Self::combine) makes such an op for.
            pub fn of(ir: &Ir, op: Op) -> Option<Self> {
                [$((Self::$kind, $op::definition())),*].into_iter().find(|it| it.1 == op.definition(ir)).map(|it| it.0)
            }

            /// Makes the op that combines `old` and `new`. For `assign` that is `new` itself.
            pub fn combine(self, builder: &mut impl Build, old: Value, new: Value) -> Value {
                match self {
                    Self::Assign => new,
                    $(Self::$kind => $op::build(builder, old, new),)*
                }
            }
        }
    };
}

combiners! {
    AddF AddF, AddI AddI, AndI AndI, MaximumF MaximumF, MaxNumF MaxNumF, MaxS MaxSI, MaxU MaxUI, MinimumF MinimumF,
    MinNumF MinNumF, MinS MinSI, MinU MinUI, MulF MulF, MulI MulI, OrI OrI, XOrI XOrI
}
