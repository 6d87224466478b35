//! Lowerings that take many passes, and what decides which.

use stratir_ir::prelude::*;

use super::Pipeline;

/// How hard a derived pipeline should optimise, and for what machine.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Tuning {
    /// From 0, which keeps the written order of float operations, to 3.
    pub level: u32,
    /// How many threads the compiled program may use.
    pub threads: u32,
    /// The width of a vector register.
    pub vector_bits: u32,
    /// How many vector registers there are.
    pub vector_registers: u32,
    /// The size of the largest cache that a core has to itself.
    pub cache_bytes: u32,
}

/// No optimisation, for one thread of the least that a 64-bit processor has.
impl Default for Tuning {
    fn default() -> Self {
        Self { level: 0, threads: 1, vector_bits: 128, vector_registers: 16, cache_bytes: 512 << 10 }
    }
}

/// A lowering that is a sequence of passes, as bufferization is. A dialect lists it among its `extensions(…)`.
///
/// It is chosen by looking at ops and not only at their names, and it runs before the passes that lower those ops.
pub struct Recipe {
    pub(super) consumes: &'static [&'static str],
    pub(super) produces: &'static [&'static str],
    pub(super) wants: fn(Op, &Ir) -> bool,
    pub(super) add: fn(&mut Pipeline, &Tuning),
}

impl Recipe {
    /// `add` adds passes that lower the dialects in `consumes`, and change the ops of other dialects that `wants`
    /// accepts, to what `produces` lists. Both lists are as those of a [`#[pass]`](macro@crate::pass).
    pub const fn new(
        consumes: &'static [&'static str],
        produces: &'static [&'static str],
        wants: fn(Op, &Ir) -> bool,
        add: fn(&mut Pipeline, &Tuning),
    ) -> Self {
        Self { consumes, produces, wants, add }
    }
}
