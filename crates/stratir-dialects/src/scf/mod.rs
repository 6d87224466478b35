//! The `scf` dialect.

use stratir::prelude::*;

/// The `scf` dialect.
#[dialect("scf")]
pub struct Scf;
