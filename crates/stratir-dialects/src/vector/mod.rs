//! The `vector` dialect: so far, printing, and the loads and stores that affine ones lower to.

mod ops;
mod verify;

use stratir::prelude::*;

pub use self::ops::*;

/// Loads and stores of whole vectors, and printing.
#[dialect("vector", ops(Load, Store, Print), attributes(Punctuation))]
pub struct Vector;
