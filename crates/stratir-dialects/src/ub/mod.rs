//! The `ub` dialect: values and places whose behaviour is undefined.

mod ops;

use stratir::prelude::*;

pub use self::ops::*;

/// Values and places whose behaviour is undefined.
#[dialect("ub", ops(Poison, Unreachable), attributes(PoisonValue), constant = constant, inlinable)]
pub struct UbDialect;

fn constant(builder: &mut Builder, value: Attribute, ty: Type) -> Option<Value> {
    is_poison(builder, value).then(|| Poison::build(builder, ty))
}

/// Whether a constant is `#ub.poison`.
pub fn is_poison(context: &Context, constant: Attribute) -> bool {
    constant.downcast::<PoisonValue>(context).is_some()
}
