//! Stratir's optimiser: dataflow analyses, promotion of memory, and loop passes.

// The macros name everything through `stratir`, which is the crate that users depend on.
extern crate stratir_transform as stratir;

pub mod affine;
pub mod alias;
pub mod dataflow;
pub mod loops;
pub mod motion;
pub mod slots;

use stratir::prelude::*;

/// Holds the optimiser's passes, which the dialects that they work on know nothing of. The dash keeps the name from
/// clashing with that of a user's dialect.
#[dialect(
    "optimizer-passes",
    passes(
        affine::AffineLoopFusion,
        affine::AffineLoopInvariantCodeMotion,
        affine::AffineLoopNormalize,
        affine::AffineLoopTile,
        affine::AffineLoopUnroll,
        affine::AffineParallelize,
        affine::AffineScalrep,
        affine::AffineSimplifyStructures,
        alias::AffineFoldMemRefAliasOps,
        alias::FoldMemRefAliasOps,
        dataflow::ArithUnsignedWhenEquivalent,
        dataflow::IntRangeOptimizations,
        dataflow::Sccp,
        loops::ScfForLoopCanonicalization,
        loops::ScfForLoopPeeling,
        loops::ScfForToWhile,
        loops::ScfParallelLoopTiling,
        motion::ControlFlowSink,
        motion::LoopInvariantCodeMotion,
        motion::SymbolPrivatize,
        slots::Mem2Reg,
        slots::Sroa,
    )
)]
struct Optimizer;

/// Registers the passes, and attaches their interfaces to the built-in ops.
pub fn register(context: &Context) {
    context.register::<Optimizer>();
    motion::register(context);
    slots::register(context);
    dataflow::register(context);
}
