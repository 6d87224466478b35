//! Exact numbers: integers of any width and floats of every MLIR format.
//!
//! Nothing here needs a context. Integers of up to 64 bits and all floats are stored inline; wider integers allocate.
//! An operation on two numbers panics if their widths or formats differ.
//!
//! ```
//! use stratir_ir::number::{ApFloat, ApInt, FloatKind};
//!
//! let sum = ApInt::from_i64(8, 127).wrapping_add(&ApInt::from_i64(8, 1));
//! assert_eq!(sum.signed().to_string(), "-128");
//!
//! let third = ApFloat::from_f64(FloatKind::BF16, 1.0) / ApFloat::from_f64(FloatKind::BF16, 3.0);
//! assert_eq!(third.to_string(), "3.339840e-01");
//! ```

mod float;
mod float_arithmetic;
mod float_convert;
mod float_kind;
mod float_text;
mod int;
mod int_arithmetic;
mod rounding;
#[cfg(test)]
mod tests;

pub use float::ApFloat;
pub use float_kind::FloatKind;
pub use int::ApInt;
pub use rounding::RoundingMode;
