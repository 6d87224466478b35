//! The canonicalisation patterns: simplifications that need a new op.

mod cast;
mod compare;
mod numeric;

use stratir::prelude::*;

pub use self::cast::*;
pub use self::compare::*;
pub use self::numeric::*;
use super::{ExtSI, ExtUI};

/// The constant of `value`, if it has the value's own type. Those of other dialects need not.
fn known(value: Value, ir: &Ir) -> Option<Attribute> {
    value.constant(ir).filter(|constant| constant.ty(ir) == Some(value.ty(ir)))
}

/// How an integer is widened.
#[derive(Clone, Copy, PartialEq)]
enum Extension {
    Sign,
    Zero,
}

impl Extension {
    /// The extension that defines `value`, and what it extends.
    fn of(value: Value, ir: &Ir) -> Option<(Self, Value)> {
        let op = value.defining_op(ir)?;
        let kind = if op.is::<ExtSI>(ir) { Self::Sign } else { op.is::<ExtUI>(ir).then_some(Self::Zero)? };
        Some((kind, op.operand(ir, 0)))
    }

    /// The same for two values that are extended in one way from one type.
    fn of_both((lhs, rhs): (Value, Value), ir: &Ir) -> Option<(Self, Value, Value)> {
        let ((kind, lhs), (other, rhs)) = (Self::of(lhs, ir)?, Self::of(rhs, ir)?);
        (kind == other && lhs.ty(ir) == rhs.ty(ir)).then_some((kind, lhs, rhs))
    }

    fn build(self, builder: &mut impl Build, ty: Type, value: Value) -> Value {
        match self {
            Self::Sign => ExtSI::build(builder, ty, value),
            Self::Zero => ExtUI::build(builder, ty, value),
        }
    }
}

/// Makes another op like `op` of other operands, with one result of type `ty`.
fn remake(op: Op, builder: &mut impl Build, operands: &[Value], ty: Type) -> Value {
    let mut state = op.state(builder);
    (state.operands, state.result_types) = (operands.into(), [ty].as_slice().into());
    builder.insert(&state).result(builder, 0)
}
