//! Passes that change the shape of loops.

mod canonicalization;
mod parallel_tiling;
mod peeling;
mod to_while;

use stratir::GreedyOptions;
use stratir::prelude::*;
use stratir_ir::Field;

pub use self::canonicalization::ScfForLoopCanonicalization;
pub use self::parallel_tiling::ScfParallelLoopTiling;
pub use self::peeling::ScfForLoopPeeling;
pub use self::to_while::ScfForToWhile;

/// Counts the ops that a pass has added to a function by copying loops.
#[derive(Default)]
pub(crate) struct Growth(u64);

impl Growth {
    const LIMIT: u64 = 1 << 20;

    /// Accounts for ops that copying the loop `op` will add, before they are made.
    pub(crate) fn allow(&mut self, ir: &Ir, op: Op, added: u64) -> Result<()> {
        self.0 = self.0.saturating_add(added);
        let limit = Self::LIMIT;
        ensure!(self.0 <= limit, op, ir, "cannot be copied: the pass would add more than {limit} ops to the function");
        Ok(())
    }
}

/// Puts a copy of a loop after it, which starts from its results and takes over their users.
pub(crate) fn continuation(ir: &mut Ir, op: Op, inits: Field) -> Op {
    let (point, location, results) = (InsertionPoint::after(ir, op), op.location(ir), op.results(ir));
    let copy = Builder::new(ir, point, location).copy(op, &mut Mapping::new());
    results.iter().zip(copy.results(ir)).for_each(|(old, new)| old.replace_uses(ir, new));
    copy.set_values(ir, inits, &results);
    copy
}

/// Folds the ops of a scope, and erases the dead ones.
fn fold(ir: &mut Ir, scope: Op) -> Result<()> {
    let mut options = GreedyOptions::default();
    options.enter_isolated = false;
    Patterns::new().apply_greedily_with(ir, scope, &options).map(drop)
}

/// The ops within `root`, each before those within it, without the insides of other scopes.
pub(crate) fn ops_within(ir: &Ir, root: Op) -> Vec<Op> {
    let mut ops = Vec::new();
    root.walk(ir, |op| {
        ops.extend((op != root).then_some(op));
        if op != root && op.has::<IsolatedFromAbove>(ir) { Walk::Skip } else { Walk::Enter }
    });
    ops
}
