//! Freeing buffers: which ones, where, and the code that does it.

mod ledger;
mod lifetimes;
mod lower;
mod manual;
mod ownership;
mod simplify;

use stratir::prelude::*;
use stratir_dialects::memref;

pub use self::lower::{BufferizationLowerDeallocations, ConvertBufferizationToMemRef};
pub use self::manual::MarkManualDeallocation;
pub use self::ownership::OwnershipBasedBufferDeallocation;
pub use self::simplify::BufferDeallocationSimplification;
use super::MANUAL_DEALLOCATION;

/// Frees each heap buffer once, right after its last use, with `memref.dealloc`.
///
/// It is `expand-realloc`, `ownership-based-buffer-deallocation` and `bufferization-lower-deallocations`. It may leave
/// a `bufferization.clone` where a function returns a buffer that it does not own.
#[pass("buffer-deallocation-pipeline")]
#[non_exhaustive]
pub struct BufferDeallocationPipeline {}

impl Pass for BufferDeallocationPipeline {
    fn run(&self, op: Op, ir: &mut Ir) -> Result<()> {
        // Expanding would make allocations without the mark.
        let reallocs = op.find_all::<memref::Realloc>(ir);
        if !reallocs.is_empty() && reallocs.iter().all(|op| op.attribute(ir, MANUAL_DEALLOCATION).is_none()) {
            memref::ExpandRealloc::default().run(op, ir)?;
        }
        OwnershipBasedBufferDeallocation::default().run(op, ir)?;
        BufferizationLowerDeallocations::default().run(op, ir)
    }
}
