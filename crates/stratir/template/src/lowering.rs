//! The lowering. `run` and `build` find it by what it consumes and produces.

use stratir::dialects::arith::{AddF, MulF};
use stratir::prelude::*;

use crate::dialect::{Add, Dot, Flip, Make, Point};

/// Turns each point into its two coordinates.
#[pass("lower-starter", consumes("starter"), produces("arith"))]
pub struct LowerPoints;

impl Pass for LowerPoints {
    fn run(&self, op: Op, ir: &mut Ir) -> Result<()> {
        let mut conversion = Conversion::new();
        conversion.types.add_rule(|_, context, ty| match ty.is::<Point>(context) {
            true => Converted::To([Type::F64; 2][..].into()),
            false => Converted::Pass,
        });
        conversion.patterns.add(lower_make).add(lower_add).add(lower_flip).add(lower_dot);
        // Functions, calls, branches and loops follow the type rule.
        conversion.convert_structure();
        conversion.forbid_dialect("starter").apply(ir, op)
    }
}

fn coordinates(rewriter: &mut Rewriter, point: Value) -> Option<[Value; 2]> {
    let parts = rewriter.converted_all(&[point])?;
    Some([parts[0], parts[1]])
}

fn lower_make(op: Make, rewriter: &mut Rewriter) -> Rewrite {
    rewriter.replace_with_groups(op, &[[op.x(rewriter), op.y(rewriter)]])
}

fn lower_add(op: Add, rewriter: &mut Rewriter) -> Rewrite {
    let [x1, y1] = coordinates(rewriter, op.lhs(rewriter))?;
    let [x2, y2] = coordinates(rewriter, op.rhs(rewriter))?;
    let sum = [AddF::build(rewriter, x1, x2), AddF::build(rewriter, y1, y2)];
    rewriter.replace_with_groups(op, &[sum])
}

fn lower_flip(op: Flip, rewriter: &mut Rewriter) -> Rewrite {
    let [x, y] = coordinates(rewriter, op.input(rewriter))?;
    rewriter.replace_with_groups(op, &[[y, x]])
}

fn lower_dot(op: Dot, rewriter: &mut Rewriter) -> Rewrite {
    let [x1, y1] = coordinates(rewriter, op.lhs(rewriter))?;
    let [x2, y2] = coordinates(rewriter, op.rhs(rewriter))?;
    let (xs, ys) = (MulF::build(rewriter, x1, x2), MulF::build(rewriter, y1, y2));
    let sum = AddF::build(rewriter, xs, ys);
    rewriter.replace(op, [sum])
}
