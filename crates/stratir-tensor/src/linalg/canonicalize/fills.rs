//! Patterns for the users of a `linalg.fill`: however a uniform tensor is rearranged, it stays uniform.

use stratir::prelude::*;
use stratir_dialects::affine::Apply;
use stratir_ir::affine::AffineExpr;

use crate::linalg::structured::element;
use crate::linalg::{Copy, Fill, Pack, Transpose};
use crate::tensor::{self, Cast, Concat, Empty, Extract, InsertSlice, Mixed, Pad, Slice};

/// The scalar and the output of the fill that makes `tensor`, unless it converts the scalar.
fn filling(ir: &Ir, tensor: Value) -> Option<(Value, Value)> {
    let fill = tensor.defined_by::<Fill>(ir)?;
    let (value, output) = (fill.operand(ir, 0), fill.operand(ir, 1));
    (value.ty(ir) == element(ir, output)).then_some((value, output))
}

fn is_same(ir: &Ir, a: Value, b: Value) -> bool {
    a == b || a.ty(ir) == b.ty(ir) && a.constant(ir).is_some_and(|constant| b.constant(ir) == Some(constant))
}

fn refill(op: Op, rewriter: &mut Rewriter, value: Value, output: Value) -> Rewrite {
    let (ty, fill) = (op.result(rewriter, 0).ty(rewriter), Fill::of(rewriter, &[value], output));
    let filled = Op::result(*fill, rewriter, 0);
    let result = Cast::if_needed(rewriter, ty, filled);
    rewriter.replace(op, [result])
}

pub fn extract(op: Extract, rewriter: &mut Rewriter) -> Rewrite {
    let (value, _) = filling(rewriter, op.tensor(rewriter))?;
    rewriter.replace(op, [value])
}

/// For `tensor.expand_shape` and `tensor.collapse_shape`.
pub fn reshape(op: Op, rewriter: &mut Rewriter) -> Rewrite {
    let (value, output) = filling(rewriter, op.operand(rewriter, 0))?;
    let mut state = op.state(rewriter);
    state.operands[0] = output;
    let reshaped = rewriter.insert(&state).result(rewriter, 0);
    refill(op, rewriter, value, reshaped)
}

pub fn pad(op: Pad, rewriter: &mut Rewriter) -> Rewrite {
    let ((value, _), result) = (filling(rewriter, op.source(rewriter))?, op.result(rewriter));
    is_same(rewriter, value, op.padding_value(rewriter)?).then_some(())?;
    let (sizes, ty) = (tensor::result_sizes(rewriter, result)?, result.ty(rewriter));
    let empty = Empty::of_type(rewriter, ty, &sizes);
    refill(*op, rewriter, value, empty)
}

pub fn concat(op: Concat, rewriter: &mut Rewriter) -> Rewrite {
    let fills: Vec<_> = op.inputs(rewriter).iter().map(|&input| filling(rewriter, input)).collect::<Option<_>>()?;
    let (values, outputs): (Values, Values) = fills.into_iter().unzip();
    values.iter().all(|&value| is_same(rewriter, value, values[0])).then_some(())?;
    let dimension = op.dim(rewriter) as usize;
    let joined = Concat::of(rewriter, dimension, &outputs);
    refill(*op, rewriter, values[0], joined)
}

pub fn transpose(op: Transpose, rewriter: &mut Rewriter) -> Rewrite {
    let ((value, _), init) = (filling(rewriter, op.input(rewriter))?, op.init(rewriter));
    refill(*op, rewriter, value, init)
}

pub fn pack(op: Pack, rewriter: &mut Rewriter) -> Rewrite {
    let ((value, _), dest) = (filling(rewriter, op.source(rewriter))?, op.dest(rewriter));
    let is_uniform = op.padding_value(rewriter).is_none_or(|padding| is_same(rewriter, padding, value));
    (is_uniform && dest.has_one_use(rewriter)).then(|| refill(*op, rewriter, value, dest))?
}

/// A copy of a fill is a fill, and a fill that a copy overwrites is not needed.
pub fn copy(op: Op, rewriter: &mut Rewriter) -> Rewrite {
    let (input, output) = (op.cast::<Copy>(rewriter)?.operand(rewriter, 0), op.operand(rewriter, 1));
    match filling(rewriter, input).filter(|(value, _)| value.ty(rewriter) == element(rewriter, output)) {
        Some((value, _)) => refill(op, rewriter, value, output),
        None => filling(rewriter, output).map(|(_, before)| op.set_operand(rewriter, 1, before)),
    }
}

fn are_disjoint(a: &Slice, b: &Slice) -> bool {
    let span = |slice: &Slice, at: usize| match (slice.offsets[at], slice.sizes[at], slice.strides[at]) {
        (Mixed::Static(first), Mixed::Static(size), Mixed::Static(stride @ 1..)) => {
            Some((first, first.checked_add((size - 1).checked_mul(stride)?)?))
        }
        _ => None,
    };
    (0..a.sizes.len()).any(|at| span(a, at).zip(span(b, at)).is_some_and(|(a, b)| a.1 < b.0 || b.1 < a.0))
}

/// Inserts a tensor without its padding, where the destination holds the padding's value already.
pub fn insert_padded(op: InsertSlice, rewriter: &mut Rewriter) -> Rewrite {
    /// How many earlier insertions are looked through, which keeps a long chain of them linear.
    const FARTHEST: usize = 64;
    let pad = op.source(rewriter).defined_by::<Pad>(rewriter)?;
    let (mut slice, dest, source) = (op.slice(rewriter), op.dest(rewriter), pad.source(rewriter));
    let (low, high) = (pad.low_padding(rewriter), pad.high_padding(rewriter));
    let is_plain = low.len() == slice.sizes.len() && slice.strides.iter().all(|it| it.folded(rewriter) == 1.into());
    let cuts = low.iter().chain(&high).any(|amount| matches!(amount.folded(rewriter), Mixed::Static(..0)));
    (is_plain && !cuts).then_some(())?;
    let before = |&tensor: &Value| {
        let earlier = tensor.defined_by::<InsertSlice>(rewriter)?;
        are_disjoint(&earlier.slice(rewriter), &slice).then(|| earlier.dest(rewriter))
    };
    let (value, _) = filling(rewriter, std::iter::successors(Some(dest), before).take(FARTHEST).last()?)?;
    is_same(rewriter, value, pad.padding_value(rewriter)?).then_some(())?;
    for (offset, low) in slice.offsets.iter_mut().zip(low) {
        *offset = Apply::folded(rewriter, AffineExpr::dim(0) + AffineExpr::dim(1), &[low, *offset], &[]);
    }
    slice.sizes = tensor::sizes(rewriter, source);
    let new = InsertSlice::of(rewriter, source, dest, &slice);
    rewriter.replace(op, [new])
}
