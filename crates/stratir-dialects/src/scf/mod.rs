//! The `scf` dialect: loops and conditionals whose bodies are regions.

mod build;
mod ops;
mod syntax;
mod verify;

use stratir::prelude::*;

pub use self::ops::*;

/// Loops and conditionals whose bodies are regions.
#[dialect(
    "scf",
    ops(
        Condition,
        ExecuteRegion,
        For,
        Forall,
        If,
        InParallel,
        IndexSwitch,
        Parallel,
        Reduce,
        ReduceReturn,
        While,
        Yield
    )
)]
pub struct Scf;
