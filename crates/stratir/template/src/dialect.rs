//! The dialect: its type, its ops, and how they simplify.

use stratir::prelude::*;

use crate::lowering::LowerPoints;

/// Points in the plane.
#[dialect("starter", ops(Make, Add, Flip, Dot), types(Point), passes(LowerPoints), inlinable)]
pub struct Points;

/// Two `f64` coordinates.
#[ty("starter.point")]
pub struct Point;

/// Makes a point.
#[op("starter.make", traits(Pure), format = "$x `,` $y attr-dict")]
pub struct Make {
    x: Operand<F64>,
    y: Operand<F64>,
    output: Output<Point>,
}

/// Adds two points, coordinate by coordinate.
#[op("starter.add", traits(Pure), format = "$lhs `,` $rhs attr-dict")]
pub struct Add {
    lhs: Operand<Point>,
    rhs: Operand<Point>,
    output: Output<Point>,
}

/// Exchanges the coordinates.
#[op("starter.flip", traits(Pure), format = "$input attr-dict", canonicalize(cancel_flips))]
pub struct Flip {
    input: Operand<Point>,
    output: Output<Point>,
}

/// The dot product.
#[op("starter.dot", traits(Pure), format = "$lhs `,` $rhs attr-dict")]
pub struct Dot {
    lhs: Operand<Point>,
    rhs: Operand<Point>,
    output: Output<F64>,
}

/// `flip(flip(p))` is `p`. A `?` declines the match.
fn cancel_flips(outer: Flip, rewriter: &mut Rewriter) -> Rewrite {
    let inner: Flip = outer.input(rewriter).defined_by(rewriter)?;
    rewriter.replace(outer, [inner.input(rewriter)])
}
