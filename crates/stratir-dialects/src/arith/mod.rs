//! The `arith` dialect.

use stratir::prelude::*;

/// The `arith` dialect.
#[dialect("arith")]
pub struct Arith;
