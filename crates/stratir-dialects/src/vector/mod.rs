//! The `vector` dialect: loads and stores of whole vectors, access to their elements, and printing.

mod ops;
mod verify;

use stratir::prelude::*;

pub use self::ops::*;

/// Loads and stores of whole vectors, access to their elements, and printing.
#[dialect("vector", ops(Load, Store, Extract, Insert, Print), attributes(Punctuation), inlinable)]
pub struct Vector;
