//! The `math` dialect.

use stratir::prelude::*;

/// The `math` dialect.
#[dialect("math")]
pub struct Math;
