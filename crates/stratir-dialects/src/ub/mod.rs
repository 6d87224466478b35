//! The `ub` dialect.

use stratir::prelude::*;

/// The `ub` dialect.
#[dialect("ub")]
pub struct Ub;
