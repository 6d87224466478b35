//! The `math` dialect: elementary functions, rounding and bit counting, on scalars, vectors and tensors.

mod fold;
mod ops;

use stratir::prelude::*;

pub use self::ops::*;

/// Elementary functions, rounding and bit counting, on scalars, vectors and tensors.
#[dialect("math", ops(..TABLE, Fma, ClampF, FPowI, Sincos), constant = constant)]
pub struct Math;

fn constant(builder: &mut Builder, value: Attribute, ty: Type) -> Option<Value> {
    builder.constant_of("arith", value, ty)
}
