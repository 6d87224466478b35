//! Canonicalisation patterns. Most of them move what is known of shapes into types, and push the casts that
//! this leaves towards the users, until they cancel.

pub mod casts;
pub mod elements;
pub mod pad;
pub mod reshapes;
pub mod slices;
pub mod transfers;

use stratir::prelude::*;

use super::Cast;

/// Replaces an op by a tensor whose type may say more, or less, than that of its result.
fn replace_through_cast(op: Op, rewriter: &mut Rewriter, new: Value) -> Rewrite {
    let cast = Cast::if_needed(rewriter, op.result(rewriter, 0).ty(rewriter), new);
    rewriter.replace(op, [cast])
}

/// All that two shapes of one tensor say; `None` if they disagree.
fn join(a: &[i64], b: &[i64]) -> Option<Vec<i64>> {
    let size = |(&a, &b): (&i64, &i64)| if a == DYNAMIC { Some(b) } else { (a == b || b == DYNAMIC).then_some(a) };
    a.iter().zip(b).map(size).collect::<Option<_>>().filter(|_| a.len() == b.len())
}
