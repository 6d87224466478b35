//! The `scf` dialect: loops and conditionals whose bodies are regions.

mod build;
mod canonicalize;
mod fold;
mod inline;
mod ops;
mod syntax;
mod to_cf;
mod verify;

use stratir::prelude::*;

pub use self::ops::*;
pub use self::to_cf::ConvertScfToCf;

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
    ),
    passes(ConvertScfToCf),
    inlinable
)]
pub struct ScfDialect;
