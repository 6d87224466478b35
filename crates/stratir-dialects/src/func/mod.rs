//! The `func` dialect: functions, calls and returns.

mod ops;
mod verify;

use stratir::prelude::*;

pub use self::ops::*;

/// Functions, calls and returns.
#[dialect("func", ops(Func, Return, Call, CallIndirect, Constant), constant = constant, inlinable)]
pub struct FuncDialect;

fn constant(builder: &mut Builder, value: Attribute, ty: Type) -> Option<Value> {
    let name = FlatSymbol::decode(builder, value).filter(|_| ty.as_function(builder).is_some())?;
    Some(Constant::build(builder, ty, name))
}
