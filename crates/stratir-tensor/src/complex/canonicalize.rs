use stratir::prelude::*;
use stratir_dialects::arith;

use super::ops::*;

pub fn part_of_negation<const INDEX: usize>(op: Op, rewriter: &mut Rewriter) -> Rewrite {
    let negated = op.operand(rewriter, 0).defined_by::<Neg>(rewriter)?.complex(rewriter);
    let part = negated.defined_by::<Create>(rewriter)?.operand(rewriter, INDEX);
    let result = arith::NegF::build(rewriter, part);
    rewriter.replace(op, [result])
}

/// Casts straight from what an earlier cast started with.
pub fn merge_bitcasts(op: Bitcast, rewriter: &mut Rewriter) -> Rewrite {
    let inner = op.operand(rewriter).defining_op(rewriter)?;
    (inner.is::<Bitcast>(rewriter) || inner.is::<arith::Bitcast>(rewriter)).then_some(())?;
    let (source, ty) = (inner.operand(rewriter, 0), op.result(rewriter).ty(rewriter));
    let sides = [source.ty(rewriter), ty];
    let is_arith = |ty: &Type| ty.is_float(rewriter) || ty.is_signless_integer(rewriter);
    let result = match sides.iter().filter(|&&ty| part_of(rewriter, ty).is_some()).count() {
        _ if sides[0] == ty => source,
        0 if sides.iter().all(is_arith) => arith::Bitcast::build(rewriter, ty, source),
        1 => Bitcast::build(rewriter, ty, source),
        _ => return rewriter.decline("no one op casts between the two ends"),
    };
    rewriter.replace(op, [result])
}

/// Casts straight to what a later `arith.bitcast` ends with.
pub fn absorb_arith_bitcast(op: Bitcast, rewriter: &mut Rewriter) -> Rewrite {
    let source = op.operand(rewriter);
    part_of(rewriter, source.ty(rewriter))?;
    let outer = op.result(rewriter).users(rewriter).find_map(|user| user.cast::<arith::Bitcast>(rewriter))?;
    let ty = outer.output(rewriter).ty(rewriter);
    let result = rewriter.at(InsertionPoint::Before(*outer), |rewriter| Bitcast::build(rewriter, ty, source));
    rewriter.replace(outer, [result])
}
