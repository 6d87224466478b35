//! The `complex` dialect: arithmetic on complex numbers.

mod attributes;
mod canonicalize;
mod division;
mod fold;
mod formula;
mod ops;
mod to_llvm;
mod to_standard;
mod verify;

use stratir::prelude::*;
use stratir_llvm::lower::ToLlvm;

pub use self::attributes::Number;
pub use self::division::ComplexRange;
pub use self::ops::*;
pub use self::to_llvm::ConvertComplexToLlvm;
pub use self::to_standard::ConvertComplexToStandard;

/// Arithmetic on complex numbers.
#[dialect(
    "complex",
    ops(Constant, Create, Bitcast, Powi, ..TABLE),
    attributes(Number),
    passes(ConvertComplexToStandard, ConvertComplexToLlvm),
    extensions(ToLlvm::new("complex", |conversion, _| to_llvm::populate(conversion, ComplexRange::Basic))),
    constant = constant,
    inlinable
)]
pub struct ComplexDialect;

fn constant(builder: &mut Builder, value: Attribute, ty: Type) -> Option<Value> {
    match verify::are_parts_of(builder, value, ty) {
        true => Some(Constant::build(builder, ty, value)),
        false => builder.constant_of("arith", value, ty),
    }
}
