//! The `memref` dialect.

use stratir::prelude::*;

/// The `memref` dialect.
#[dialect("memref")]
pub struct MemRef;
