//! The `tensor` dialect: making tensors, and taking them apart.

use stratir::prelude::*;

/// Making tensors, and taking them apart.
#[dialect("tensor", inlinable)]
pub struct Tensor;
