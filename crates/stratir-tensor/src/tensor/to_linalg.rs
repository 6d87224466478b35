//! The pass that puts `tensor.pad` in terms of a fill and an insertion.

use stratir::prelude::*;
use stratir_dialects::arith::AddI;

use super::build::element_body;
use super::canonicalize::pad::amounts;
use super::{Empty, Generate, InsertSlice, Mixed, Pad, Slice, ranked, size, sizes};
use crate::linalg::Fill;

/// Turns each `tensor.pad` into a `linalg.fill`, or a `tensor.generate` if the padding varies, and a
/// `tensor.insert_slice` of the source.
#[pass("convert-tensor-to-linalg")]
#[non_exhaustive]
pub struct ConvertTensorToLinalg {}

impl Pass for ConvertTensorToLinalg {
    fn run(&self, op: Op, ir: &mut Ir) -> Result<()> {
        Patterns::new().add(pad).apply_once(ir, op).map(drop)
    }
}

fn add(builder: &mut impl Build, a: Mixed, b: Mixed) -> Mixed {
    match (a, b) {
        (Mixed::Static(a), Mixed::Static(b)) => a.wrapping_add(b).into(),
        (Mixed::Static(0), other) | (other, Mixed::Static(0)) => other,
        (Mixed::Dynamic(value), other) | (other, Mixed::Dynamic(value)) => {
            let other = other.materialize(builder);
            AddI::build(builder, value, other).into()
        }
    }
}

fn pad(op: Pad, rewriter: &mut Rewriter) -> Rewrite {
    let (source, result, [low, high]) = (op.source(rewriter), op.result(rewriter), amounts(rewriter, op));
    let (ty, shape) = (result.ty(rewriter), ranked(rewriter, result).shape.clone());
    if low.iter().chain(&high).any(|amount| matches!(amount, Mixed::Static(..0))) {
        return rewriter.fail(op.error(rewriter, "cannot be lowered with negative padding"));
    }
    let padded = |at: usize| {
        let inner = size(rewriter, source, at);
        [low[at], high[at]].into_iter().fold(inner, |sum, amount| add(rewriter, sum, amount)).materialize(rewriter)
    };
    let dynamic: Values = (0..shape.len()).filter(|&at| shape[at] == DYNAMIC).map(padded).collect();
    let background = if let Some(value) = op.padding_value(rewriter) {
        let empty = Empty::build(rewriter, ty, &dynamic);
        if value.block(rewriter) == element_body(rewriter, *op).0 {
            value.defining_op(rewriter)?.move_to(rewriter, InsertionPoint::Before(*op));
        }
        Op::result(*Fill::of(rewriter, &[value], empty), rewriter, 0)
    } else {
        let generate = Generate::create(rewriter, ty, &dynamic);
        generate.swap_regions(rewriter, *op);
        generate.result(rewriter)
    };
    let slice = Slice { offsets: low, ..Slice::prefix(sizes(rewriter, source)) };
    let padded = InsertSlice::of(rewriter, source, background, &slice);
    rewriter.replace(op, [padded])
}
