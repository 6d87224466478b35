//! The `vector` dialect.

use stratir::prelude::*;

/// The `vector` dialect.
#[dialect("vector")]
pub struct Vector;
