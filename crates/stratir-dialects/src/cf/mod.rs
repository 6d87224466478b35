//! The `cf` dialect.

use stratir::prelude::*;

/// The `cf` dialect.
#[dialect("cf")]
pub struct ControlFlow;
