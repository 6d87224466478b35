//! The `llvm` dialect.

use stratir::prelude::*;

/// The `llvm` dialect.
#[dialect("llvm")]
pub struct Llvm;
