//! The `bufferization` dialect: the passage from tensors to buffers.

use stratir::prelude::*;

/// The passage from tensors to buffers.
#[dialect("bufferization", inlinable)]
pub struct Bufferization;
