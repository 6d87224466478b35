//! Dependence analysis of affine loops, and the passes that rest on it.
//!
//! `memory` says what an op touches, `space` turns indices into linear forms, `dependence` asks whether two accesses
//! can meet, and `solver` answers. Each step has a budget, past which the answer is that they may.

mod bound;
mod dependence;
mod facts;
mod fusion;
mod hoist;
mod memory;
mod normalize;
mod parallelize;
mod scalrep;
mod simplify;
mod solver;
mod space;
mod tile;
mod unroll;

use stratir::prelude::*;

pub(crate) use self::facts::Facts;
pub use self::fusion::AffineLoopFusion;
pub use self::hoist::AffineLoopInvariantCodeMotion;
pub use self::normalize::AffineLoopNormalize;
pub use self::parallelize::AffineParallelize;
pub use self::scalrep::AffineScalrep;
pub use self::simplify::AffineSimplifyStructures;
pub use self::tile::AffineLoopTile;
pub use self::unroll::AffineLoopUnroll;

/// The ops with regions in a scope, each before those within it, without the insides of other scopes.
fn structure(ir: &Ir, scope: Op) -> Vec<Op> {
    let mut ops = crate::loops::ops_within(ir, scope);
    ops.retain(|op| op.region_count(ir) > 0);
    ops
}

/// As [`structure`], but each after those within it.
fn structure_inside_out(ir: &Ir, scope: Op) -> Vec<Op> {
    let (mut ops, mut open) = (Vec::new(), Vec::new());
    for op in structure(ir, scope) {
        while let Some(done) = open.pop_if(|last| Some(*last) != op.parent(ir)) {
            ops.push(done);
        }
        open.push(op);
    }
    ops.extend(open.into_iter().rev());
    ops
}

/// Puts one of an op's blocks in its place, and what that yields in place of its results.
fn replace_by_block(ir: &mut Ir, op: Op, block: Block, arguments: &[Value]) -> Result<()> {
    let end = block.last_op(ir).expect("a block ends in a yield");
    block.inline_at(ir, InsertionPoint::Before(op), arguments);
    let results = end.operands(ir);
    end.erase(ir)?;
    op.replace(ir, &results)
}
