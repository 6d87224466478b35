//! Analyses and passes for programs on memrefs.

pub mod aliases;
pub mod flow;
mod placement;
mod results;

use stratir::prelude::*;
use stratir_dialects::memref;

pub use self::placement::{BufferHoisting, BufferLoopHoisting, PromoteBuffersToStack};
pub use self::results::{BufferResultsToOutParams, DropEquivalentBufferResults};

pub fn is_castable(context: &Context, from: Type, to: Type) -> bool {
    from == to || memref::layout::cast_fault(context, from, to).is_none()
}

pub fn allocate(b: &mut impl Build, ty: MemRefType, dynamic_sizes: &[Value]) -> Value {
    memref::Alloc::build(b, ty.intern(b), dynamic_sizes, &[])
}
