//! Lowering an op that works element by element.

use stratir::prelude::*;

use crate::dialect as llvm;

/// Each row or element that is handled by itself costs several ops.
const MAX_PIECES: i64 = 1 << 20;

/// Replaces an op with one result by what `build` makes of its converted result type and operands.
///
/// LLVM's vectors have one dimension, and more become arrays of them. For those, `build` is called for each row,
/// with the row's type and the rows of the operands; an operand that is a scalar is passed as it is.
pub fn elementwise(
    rewriter: &mut Rewriter,
    op: impl Into<Op>,
    mut build: impl FnMut(&mut Rewriter, Type, &[Value]) -> Value,
) -> Rewrite {
    lower(rewriter, op.into(), &mut build)
}

type BuildRow<'a> = &'a mut dyn FnMut(&mut Rewriter, Type, &[Value]) -> Value;

fn lower(rewriter: &mut Rewriter, op: Op, build: BuildRow) -> Rewrite {
    let operands = rewriter.converted_all(&op.operands(rewriter))?;
    let result = by_rows(rewriter, op.result(rewriter, 0).ty(rewriter), &operands, build)?;
    rewriter.replace(op, [result])
}

/// Builds what stands for a value of the type `original`, out of operands that are converted already.
pub(super) fn by_rows(rewriter: &mut Rewriter, original: Type, operands: &[Value], build: BuildRow) -> Option<Value> {
    let ty = rewriter.convert_type(original)?;
    let Some([outer @ .., _]) =
        original.as_vector(rewriter).map(|vector| &*vector.shape).filter(|shape| shape.len() > 1)
    else {
        return Some(build(rewriter, ty, operands));
    };
    let outer = outer.to_vec();
    may_unroll(rewriter, &outer)?;
    let row = outer.iter().try_fold(ty, |ty, _| Some(ty.downcast::<llvm::Array>(rewriter)?.element))?;
    let mut whole = llvm::Poison::build(rewriter, ty);
    for position in positions(&outer) {
        let row_of = |&operand: &Value| match operand.ty(rewriter).is::<llvm::Array>(rewriter) {
            true => llvm::ExtractValue::build(rewriter, operand, position.clone()),
            false => operand,
        };
        let rows: Values = operands.iter().map(row_of).collect();
        let result = build(rewriter, row, &rows);
        whole = llvm::InsertValue::build(rewriter, whole, result, position);
    }
    Some(whole)
}

/// Declines if `shape` has too many positions to make ops for each.
pub(super) fn may_unroll(rewriter: &mut Rewriter, shape: &[i64]) -> Option<()> {
    let pieces = shape.iter().fold(1, |pieces: i64, &size| pieces.saturating_mul(size));
    rewriter.require(pieces <= MAX_PIECES, "its vector would be cut into more than 2^20 pieces, which is the limit")
}

/// Every index into `shape`, in row-major order.
pub(super) fn positions(shape: &[i64]) -> impl Iterator<Item = Vec<i64>> {
    std::iter::successors(Some(vec![0; shape.len()]), |last: &Vec<i64>| {
        let carry = (0..shape.len()).rfind(|&at| last[at] + 1 < shape[at])?;
        Some(
            last[..carry]
                .iter()
                .copied()
                .chain([last[carry] + 1])
                .chain(std::iter::repeat(0))
                .take(shape.len())
                .collect(),
        )
    })
}
