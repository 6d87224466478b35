//! The passes that name no dialect.

mod canonicalize;
mod cse;
pub(crate) mod inline;
mod op_graph;
pub(crate) mod reconcile;
mod report;
mod strip_debuginfo;
mod symbol_dce;

use stratir_ir::prelude::*;

pub use self::canonicalize::{Canonicalize, RegionSimplify};
pub use self::cse::Cse;
pub use self::inline::{Inline, InlineCast, InlineLimit, InlineReturn, InlineRules, InlineWith, InlinedBody};
pub use self::op_graph::ViewOpGraph;
pub use self::reconcile::ReconcileUnrealizedCasts;
pub use self::report::{PrintIr, PrintOpStats};
pub use self::strip_debuginfo::StripDebugInfo;
pub use self::symbol_dce::SymbolDce;
use crate::{PassDefinition, PassKind};

pub(crate) static ALL: [PassDefinition; 9] = [
    Canonicalize::DEFINITION,
    Cse::DEFINITION,
    Inline::DEFINITION,
    PrintIr::DEFINITION,
    PrintOpStats::DEFINITION,
    ReconcileUnrealizedCasts::DEFINITION,
    StripDebugInfo::DEFINITION,
    SymbolDce::DEFINITION,
    ViewOpGraph::DEFINITION,
];

/// Runs `work` on each op inside `root` that is isolated from above, in parallel and innermost first, and then
/// on `root`. `work` should not enter isolated ops itself.
pub fn for_each_scope(ir: &mut Ir, root: Op, work: &(dyn Fn(&mut Ir, Op) -> Result<()> + Sync)) -> Result<()> {
    if !root.may_hold_isolated(ir) {
        return work(ir, root);
    }
    let mut isolated = Vec::new();
    root.walk(ir, |op| {
        let is_scope = op != root && op.has::<IsolatedFromAbove>(ir);
        isolated.extend(is_scope.then(|| (op.block(ir), op)));
        if is_scope { Walk::Skip } else { Walk::Enter }
    });
    for siblings in isolated.chunk_by(|a, b| a.0 == b.0) {
        let ops: Vec<_> = siblings.iter().map(|sibling| sibling.1).collect();
        ir.for_each_isolated(&ops, &|ir, op| stratir_ir::deeper(|| for_each_scope(ir, op, work)))?;
    }
    work(ir, root)
}
