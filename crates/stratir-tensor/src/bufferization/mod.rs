//! The `bufferization` dialect: the passage from tensors to buffers.

mod affine;
mod buffers;
mod canonicalize;
mod deallocation;
mod fold;
mod interface;
mod models;
mod one_shot;
mod ops;
mod verify;

use stratir::prelude::*;
use stratir_ir::AttributeCheck;

pub use self::affine::LowerAffineWithTensors;
pub use self::buffers::{
    BufferHoisting, BufferLoopHoisting, BufferResultsToOutParams, DropEquivalentBufferResults, PromoteBuffersToStack,
};
pub use self::deallocation::{
    BufferDeallocationPipeline, BufferDeallocationSimplification, BufferizationLowerDeallocations,
    ConvertBufferizationToMemRef, MarkManualDeallocation, OwnershipBasedBufferDeallocation,
};
pub use self::interface::{Alias, Aliases, Bufferizable, Sources, Subset};
pub(crate) use self::models::model_of;
pub use self::one_shot::{Bufferizer, Facts, LayoutChoice, OneShotBufferize};
pub use self::one_shot::{EliminateEmptyTensors, EmptyTensorToAllocTensor};
pub(crate) use self::one_shot::{attach as attach_control_flow, cast_or_copy, dynamic_buffer, identity_buffer};
pub use self::ops::{AllocTensor, CloneBuffer, Dealloc, DeallocTensor, MaterializeInDestination, ToBuffer, ToTensor};

/// The unit attribute on an op that allocates or frees, by which the deallocation passes leave its buffer alone.
pub const MANUAL_DEALLOCATION: &str = "bufferization.manual_deallocation";

const ATTRIBUTE_CHECK: AttributeCheck = AttributeCheck(verify::attribute);

/// The passage from tensors to buffers.
#[dialect(
    "bufferization",
    ops(AllocTensor, CloneBuffer, Dealloc, DeallocTensor, MaterializeInDestination, ToBuffer, ToTensor),
    passes(
        BufferDeallocationPipeline,
        BufferDeallocationSimplification,
        BufferHoisting,
        BufferLoopHoisting,
        BufferResultsToOutParams,
        ConvertBufferizationToMemRef,
        DropEquivalentBufferResults,
        EliminateEmptyTensors,
        EmptyTensorToAllocTensor,
        LowerAffineWithTensors,
        BufferizationLowerDeallocations,
        MarkManualDeallocation,
        OwnershipBasedBufferDeallocation,
        PromoteBuffersToStack,
        OneShotBufferize
    ),
    extensions(ATTRIBUTE_CHECK),
    inlinable
)]
pub struct BufferizationDialect;
