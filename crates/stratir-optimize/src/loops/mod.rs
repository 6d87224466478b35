//! Passes that change the shape of loops.

mod parallel_tiling;

pub use parallel_tiling::ScfParallelLoopTiling;
