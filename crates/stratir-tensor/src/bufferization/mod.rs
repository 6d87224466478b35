//! The `bufferization` dialect: the passage from tensors to buffers.

mod ops;
mod verify;

use stratir::prelude::*;
use stratir_ir::AttributeCheck;

pub use self::ops::{AllocTensor, CloneBuffer, Dealloc, DeallocTensor, MaterializeInDestination, ToBuffer, ToTensor};

/// The unit attribute on an op that allocates or frees, by which the deallocation passes leave its buffer alone.
pub const MANUAL_DEALLOCATION: &str = "bufferization.manual_deallocation";

const ATTRIBUTE_CHECK: AttributeCheck = AttributeCheck(verify::attribute);

/// The passage from tensors to buffers.
#[dialect(
    "bufferization",
    ops(AllocTensor, CloneBuffer, Dealloc, DeallocTensor, MaterializeInDestination, ToBuffer, ToTensor),
    extensions(ATTRIBUTE_CHECK),
    inlinable
)]
pub struct Bufferization;
