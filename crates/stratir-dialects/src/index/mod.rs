//! The `index` dialect.

use stratir::prelude::*;

/// The `index` dialect.
#[dialect("index")]
pub struct IndexDialect;
