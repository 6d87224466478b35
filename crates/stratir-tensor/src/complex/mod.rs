//! The `complex` dialect: arithmetic on complex numbers.

use stratir::prelude::*;

/// Arithmetic on complex numbers.
#[dialect("complex", inlinable)]
pub struct Complex;
