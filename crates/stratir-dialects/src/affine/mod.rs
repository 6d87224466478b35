//! The `affine` dialect.

use stratir::prelude::*;

/// The `affine` dialect.
#[dialect("affine")]
pub struct Affine;
