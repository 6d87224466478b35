//! The canonicalisation patterns: simplifications that need a new op.

mod arithmetic;
mod elements;
mod masks;
mod memory;
mod shapes;
mod slices;

use stratir::prelude::*;

pub use self::arithmetic::*;
pub use self::elements::*;
pub use self::masks::*;
pub use self::memory::*;
pub use self::shapes::*;
pub use self::slices::*;
use super::lanes::repeated_scalar;
use super::{Broadcast, ShapeCast};

fn replace_with_broadcast(op: Op, rewriter: &mut Rewriter, source: Value) -> Rewrite {
    let result = Broadcast::build(rewriter, op.result(rewriter, 0).ty(rewriter), source);
    rewriter.replace(op, [result])
}

fn replace_with_shape_cast(op: Op, rewriter: &mut Rewriter, source: Value) -> Rewrite {
    let result = ShapeCast::build(rewriter, op.result(rewriter, 0).ty(rewriter), source);
    rewriter.replace(op, [result])
}

/// For an op that only moves the lanes of its first `N` operands, when those all repeat one scalar.
pub fn of_splats<const N: usize>(op: Op, rewriter: &mut Rewriter) -> Rewrite {
    let scalar_of = |index| {
        let operand = op.operand(rewriter, index);
        repeated_scalar(rewriter, operand).or(operand.ty(rewriter).as_vector(rewriter).is_none().then_some(operand))
    };
    let scalar = scalar_of(0)?;
    (1..N).all(|index| scalar_of(index) == Some(scalar)).then_some(())?;
    replace_with_broadcast(op, rewriter, scalar)
}
