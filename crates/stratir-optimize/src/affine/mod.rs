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
use stratir_dialects::affine;

use self::dependence::any_conflict;
pub use self::fusion::AffineLoopFusion;
pub use self::hoist::AffineLoopInvariantCodeMotion;
use self::memory::{Arguments, Footprint};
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

/// Whether the loops of a perfect nest, the outermost first, may be tiled or put in any order.
///
/// Different arguments of a function count as different memory, and an unregistered op that is given no memref
/// counts as touching none.
#[allow(dead_code)]
pub(crate) fn is_fully_permutable(ir: &Ir, band: &[affine::For]) -> bool {
    let [outer, _, ..] = *band else { return true };
    let footprint = Footprint::of(ir, *outer);
    if footprint.is_unknown || band.iter().any(|level| level.result_count(ir) > 0) {
        return false;
    }
    let counters: Values = band.iter().map(|level| level.induction_variable(ir)).collect();
    let side = (*outer, &footprint.accesses[..]);
    !any_conflict(ir, side, side, Arguments::Distinct, |meeting| {
        counters.iter().enumerate().any(|(level, &forward)| {
            let mut inner = counters[level + 1..].iter();
            inner.any(|&backward| meeting.is_possible(&[[(forward, 0), (forward, 1)], [(backward, 1), (backward, 0)]]))
        })
    })
}
