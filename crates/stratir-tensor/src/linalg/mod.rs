//! The `linalg` dialect: loop nests over tensors and buffers, described by affine maps.

use stratir::prelude::*;

/// Loop nests over tensors and buffers, described by affine maps.
#[dialect("linalg", inlinable)]
pub struct Linalg;
