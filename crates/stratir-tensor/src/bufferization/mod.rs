//! The `bufferization` dialect: the passage from tensors to buffers.

mod interface;
mod one_shot;
mod ops;
mod verify;

use stratir::prelude::*;
use stratir_ir::AttributeCheck;

pub use self::interface::{Alias, Aliases, Bufferizable, Sources, Subset};
pub use self::one_shot::{Bufferizer, Facts, LayoutChoice, OneShotBufferize};
pub(crate) use self::one_shot::{always_casts, attach as attach_control_flow, cast_or_copy, dynamic_buffer, identity_buffer};
pub use self::ops::{AllocTensor, CloneBuffer, Dealloc, DeallocTensor, MaterializeInDestination, ToBuffer, ToTensor};

/// The unit attribute on an op that allocates or frees, by which the deallocation passes leave its buffer alone.
pub const MANUAL_DEALLOCATION: &str = "bufferization.manual_deallocation";

const ATTRIBUTE_CHECK: AttributeCheck = AttributeCheck(verify::attribute);

/// The passage from tensors to buffers.
#[dialect(
    "bufferization",
    ops(AllocTensor, CloneBuffer, Dealloc, DeallocTensor, MaterializeInDestination, ToBuffer, ToTensor),
    passes(OneShotBufferize),
    extensions(ATTRIBUTE_CHECK),
    inlinable
)]
pub struct Bufferization;
