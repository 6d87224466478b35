//! The `math` dialect: elementary functions, rounding and bit counting, on scalars, vectors and tensors.

mod calls;
mod fold;
mod ops;
mod to_funcs;
mod to_libm;

use stratir::prelude::*;

pub use self::ops::*;
pub use self::to_funcs::ConvertMathToFuncs;
pub use self::to_libm::ConvertMathToLibm;

/// Elementary functions, rounding and bit counting, on scalars, vectors and tensors.
#[dialect(
    "math",
    ops(..TABLE, Fma, ClampF, FPowI, Sincos),
    passes(ConvertMathToFuncs, ConvertMathToLibm),
    constant = constant,
    inlinable
)]
pub struct MathDialect;

fn constant(builder: &mut Builder, value: Attribute, ty: Type) -> Option<Value> {
    builder.constant_of("arith", value, ty)
}
