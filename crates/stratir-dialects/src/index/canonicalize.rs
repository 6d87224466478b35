use stratir::prelude::*;

use super::{Cmp, CmpPredicate, Sub};

/// `(x + 1) + 2` becomes `x + (1 + 2)`. Each commutative op of the dialect is associative too.
pub fn gather_constants(outer: Op, rewriter: &mut Rewriter) -> Rewrite {
    outer.has::<Commutative>(rewriter).then_some(())?;
    let inner = outer.operand(rewriter, 0).defining_op(rewriter)?;
    (inner != outer && inner.definition(rewriter) == outer.definition(rewriter)).then_some(())?;
    let (x, first, second) = (inner.operand(rewriter, 0), inner.operand(rewriter, 1), outer.operand(rewriter, 1));
    // Three constants that do not fold would be regrouped for ever.
    ([x, first, second].map(|value| value.constant(rewriter).is_some()) == [false, true, true]).then_some(())?;
    let both = rewriter.copy(outer, &mut Mapping::new());
    both.set_operands(rewriter, &[first, second]);
    let both = both.result(rewriter, 0);
    outer.set_operands(rewriter, &[x, both]);
    Some(())
}

/// `x - y == 0` becomes `x == y`. The difference can wrap, so the like is not true of `<`.
pub fn compare_without_subtracting(op: Cmp, rewriter: &mut Rewriter) -> Rewrite {
    let predicate = Some(op.pred(rewriter)).filter(|pred| matches!(pred, CmpPredicate::Eq | CmpPredicate::Ne))?;
    let difference = |value: Value, zero: Value| {
        value.defined_by::<Sub>(rewriter).filter(|_| zero.constant_i64(rewriter) == Some(0))
    };
    let (lhs, rhs) = (op.lhs(rewriter), op.rhs(rewriter));
    let (x, y) = match difference(lhs, rhs) {
        Some(sub) => (sub.lhs(rewriter), sub.rhs(rewriter)),
        None => difference(rhs, lhs).map(|sub| (sub.rhs(rewriter), sub.lhs(rewriter)))?,
    };
    let direct = Cmp::build(rewriter, predicate, x, y);
    rewriter.replace(op, [direct])
}
