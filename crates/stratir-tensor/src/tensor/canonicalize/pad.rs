//! Patterns for `pad`.

use stratir::prelude::*;
use stratir_dialects::affine::Apply;
use stratir_ir::affine::AffineExpr;

use super::{join, replace_through_cast};
use crate::tensor::build::padded_shape;
use crate::tensor::sizes::before_forgetting;
use crate::tensor::{ExtractSlice, Mixed, Pad, ranked, with_shape};

const ZERO: Mixed = Mixed::Static(0);

/// The low and the high padding, with constant operands made static.
pub(in crate::tensor) fn amounts(ir: &Ir, op: Pad) -> [Vec<Mixed>; 2] {
    [op.low_padding(ir), op.high_padding(ir)].map(|list| list.iter().map(|amount| amount.folded(ir)).collect())
}

/// All that is known of the result's shape if the source has `shape`; `None` if that contradicts its type.
fn result_shape(ir: &Ir, op: Pad, shape: &[i64], amounts: &[Vec<Mixed>; 2]) -> Option<Vec<i64>> {
    let [low, high] = amounts.each_ref().map(|list| Mixed::split(list).0);
    let shape = join(&padded_shape(shape, &low, &high), &ranked(ir, op.result(ir)).shape)?;
    shape.iter().all(|&size| size >= 0 || size == DYNAMIC).then_some(shape)
}

/// Replaces `op` by one that takes over its region.
fn repad(op: Pad, rewriter: &mut Rewriter, shape: &[i64], source: Value, amounts: &[Vec<Mixed>; 2]) -> Rewrite {
    let [low, high] = amounts.each_ref().map(|list| Mixed::split(list));
    let ty = with_shape(rewriter, op.result(rewriter), shape);
    let new = Pad::create(rewriter, ty, source, &low.1, &high.1, low.0, high.0);
    new.set_nofold(rewriter, op.nofold(rewriter));
    new.set_attributes(rewriter, op.attributes(rewriter).clone());
    new.swap_regions(rewriter, *op);
    replace_through_cast(*op, rewriter, new.result(rewriter))
}

pub fn nothing(op: Pad, rewriter: &mut Rewriter) -> Rewrite {
    let (source, ty) = (op.source(rewriter), op.result(rewriter).ty(rewriter));
    let is_idle = !op.nofold(rewriter) && amounts(rewriter, op).iter().flatten().all(|&amount| amount == ZERO);
    (is_idle && source.ty(rewriter).has_compatible_shape(rewriter, ty)).then_some(())?;
    replace_through_cast(*op, rewriter, source)
}

pub fn of_cast(op: Pad, rewriter: &mut Rewriter) -> Rewrite {
    let source = before_forgetting(rewriter, op.source(rewriter))?;
    let amounts = [op.low_padding(rewriter), op.high_padding(rewriter)];
    let shape = result_shape(rewriter, op, &ranked(rewriter, source).shape, &amounts)?;
    repad(op, rewriter, &shape, source, &amounts)
}

/// Makes constant amounts static, if that tells more about the result.
pub fn constants(op: Pad, rewriter: &mut Rewriter) -> Rewrite {
    let (source, amounts) = (op.source(rewriter), amounts(rewriter, op));
    let shape = result_shape(rewriter, op, &ranked(rewriter, source).shape, &amounts)?;
    (shape[..] != ranked(rewriter, op.result(rewriter)).shape[..]).then_some(())?;
    repad(op, rewriter, &shape, source, &amounts)
}

fn same_padding(ir: &Ir, a: Pad, b: Pad) -> Option<()> {
    let (a, b) = (a.padding_value(ir)?, b.padding_value(ir)?);
    (a == b || a.constant(ir)? == b.constant(ir)?).then_some(())
}

/// Adds up two paddings with one value.
pub fn twice(op: Pad, rewriter: &mut Rewriter) -> Rewrite {
    let inner = op.source(rewriter).defined_by::<Pad>(rewriter).filter(|&inner| inner != op)?;
    same_padding(rewriter, op, inner).filter(|()| !op.nofold(rewriter) && !inner.nofold(rewriter))?;
    let (source, [first, second]) = (inner.source(rewriter), [inner, op].map(|pad| amounts(rewriter, pad)));
    // What a negative amount has cut off does not come back.
    first.iter().flatten().all(|amount| !matches!(amount, Mixed::Static(..0))).then_some(())?;
    let between = padded_shape(&ranked(rewriter, source).shape, &Mixed::split(&first[0]).0, &Mixed::split(&first[1]).0);
    let known = result_shape(rewriter, op, &between, &second)?;
    let [high, low] = [1, 0].map(|side| {
        let sum = || AffineExpr::dim(0) + AffineExpr::dim(1);
        second[side].iter().zip(&first[side]).map(|(&a, &b)| Apply::folded(rewriter, sum(), &[a, b], &[])).collect()
    });
    let sums = [low, high];
    let shape = result_shape(rewriter, op, &ranked(rewriter, source).shape, &sums).unwrap_or(known);
    repad(op, rewriter, &shape, source, &sums)
}

/// A plain slice of full rank that is padded at its high end only: the slice, and the amounts.
fn padded_tile(ir: &Ir, op: Pad) -> Option<(ExtractSlice, Vec<Mixed>)> {
    let (tile, [low, high]) = (op.source(ir).defined_by::<ExtractSlice>(ir)?, amounts(ir, op));
    let strides = tile.slice(ir).strides;
    let is_plain = strides.len() == low.len() && strides.iter().all(|stride| stride.folded(ir) == 1.into());
    (is_plain && low.iter().all(|&amount| amount == ZERO)).then_some((tile, high))
}

/// Merges two steps of slicing and padding that work on different dimensions, as tiling twice leaves them.
pub fn of_padded_tile(op: Pad, rewriter: &mut Rewriter) -> Rewrite {
    let (tile, mut high) = padded_tile(rewriter, op)?;
    let outer = tile.source(rewriter).defined_by::<Pad>(rewriter).filter(|outer| !outer.nofold(rewriter))?;
    let (outer_tile, outer_high) = padded_tile(rewriter, outer)?;
    same_padding(rewriter, op, outer)?;
    let (mut slice, outer_slice) = (tile.slice(rewriter), outer_tile.slice(rewriter));
    for (at, &size) in ranked(rewriter, outer.result(rewriter)).shape.iter().enumerate() {
        if high[at] == ZERO && slice.offsets[at].folded(rewriter) == ZERO {
            slice.offsets[at] = outer_slice.offsets[at];
        } else {
            (outer_high[at] == ZERO && outer_slice.offsets[at].folded(rewriter) == ZERO).then_some(())?;
        }
        if outer_high[at] != ZERO {
            (slice.sizes[at].folded(rewriter) == size.into()).then_some(())?;
            (slice.sizes[at], high[at]) = (outer_slice.sizes[at], outer_high[at]);
        }
    }
    let (whole, amounts) = (outer_tile.source(rewriter), [vec![ZERO; high.len()], high]);
    slice.overrun(&ranked(rewriter, whole).shape).is_none().then_some(())?;
    let shape = result_shape(rewriter, op, &Mixed::split(&slice.sizes).0, &amounts)?;
    let source = ExtractSlice::of(rewriter, whole, &slice);
    repad(op, rewriter, &shape, source, &amounts)
}
