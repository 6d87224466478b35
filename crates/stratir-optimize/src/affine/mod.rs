//! Dependence analysis of affine loops, and the passes that rest on it.
//!
//! `memory` says what an op touches, `space` turns indices into linear forms, `dependence` asks whether two accesses
//! can meet, and `solver` answers. Each step has a budget, past which the answer is that they may.

mod dependence;
mod fusion;
mod hoist;
mod memory;
mod parallelize;
mod scalrep;
mod solver;
mod space;

use stratir::prelude::*;

pub use self::fusion::AffineLoopFusion;
pub use self::hoist::AffineLoopInvariantCodeMotion;
pub use self::parallelize::AffineParallelize;
pub use self::scalrep::AffineScalarReplacement;

/// The ops with regions in a scope, each before those within it, without the insides of other scopes.
fn structure(ir: &Ir, scope: Op) -> Vec<Op> {
    let mut ops = Vec::new();
    scope.walk(ir, |op| {
        ops.extend((op != scope && op.region_count(ir) > 0).then_some(op));
        if op != scope && op.has::<IsolatedFromAbove>(ir) { Walk::Skip } else { Walk::Enter }
    });
    ops
}
