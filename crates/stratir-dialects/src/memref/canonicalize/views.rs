use stratir::prelude::*;

use crate::arith;
use crate::memref::fold::{before_cast, before_forgetting};
use crate::memref::layout::{self, ranked};
use crate::memref::metadata::Metadata;
use crate::memref::reassociation::{self, compose, merged_sizes, regroup};
use crate::memref::slice::sharpened;
use crate::memref::{
    Cast, CollapseShape, Dim, ExpandShape, ExtractStridedMetadata, Load, Mixed, ReinterpretCast, Reshape, Slice,
    SubView, View,
};

/// Replaces a view by one of type `ty`, which `build` makes, unless that cannot be cast to the old type.
fn retype(
    op: Op,
    rewriter: &mut Rewriter,
    ty: MemRefType,
    build: impl FnOnce(&mut Rewriter, Type) -> Value,
) -> Rewrite {
    let (old, new) = (op.result(rewriter, 0).ty(rewriter), ty.intern(rewriter));
    layout::cast_fault(rewriter, new, old).is_none().then_some(())?;
    let view = build(rewriter, new);
    let view = Cast::if_needed(rewriter, old, view);
    rewriter.replace(op, [view])
}

fn rebuild_subview(op: SubView, rewriter: &mut Rewriter, source: Value, slice: &Slice) -> Rewrite {
    slice.overrun(&ranked(rewriter, source).shape).is_none().then_some(())?;
    let full = layout::sliced(rewriter, ranked(rewriter, source), slice)?;
    let ty = layout::reduced(rewriter, &full, &op.dropped_dimensions(rewriter))?;
    retype(*op, rewriter, ty, |rewriter, ty| SubView::from_slice(rewriter, ty, source, slice))
}

pub fn subview_of_constants(op: SubView, rewriter: &mut Rewriter) -> Rewrite {
    let (old, mut new) = (op.slice(rewriter), op.slice(rewriter).with_constants(rewriter)?);
    // As in MLIR, a stride of 0 stays an operand.
    new.strides.iter_mut().zip(&old.strides).filter(|(new, _)| **new == 0.into()).for_each(|(new, &old)| *new = old);
    (new != old).then_some(())?;
    rebuild_subview(op, rewriter, op.source(rewriter), &new)
}

pub fn subview_of_cast(op: SubView, rewriter: &mut Rewriter) -> Rewrite {
    rebuild_subview(op, rewriter, before_forgetting(rewriter, op.source(rewriter))?, &op.slice(rewriter))
}

/// Replaces a subview of everything by its source.
pub fn whole_subview(op: SubView, rewriter: &mut Rewriter) -> Rewrite {
    let (source, ty) = (op.source(rewriter), op.result(rewriter).ty(rewriter));
    let whole = Slice::prefix(ranked(rewriter, source).shape.iter().map(|&size| size.into()).collect());
    (op.slice(rewriter) == whole).then_some(())?;
    layout::cast_fault(rewriter, source.ty(rewriter), ty).is_none().then_some(())?;
    let cast = Cast::if_needed(rewriter, ty, source);
    rewriter.replace(op, [cast])
}

pub fn view_of_constants(op: View, rewriter: &mut Rewriter) -> Rewrite {
    let ty = ranked(rewriter, op.result(rewriter));
    let (shape, sizes) = sharpened(rewriter, &ty.shape, &op.sizes(rewriter))?;
    let ty = layout::like(rewriter, ty, &shape, None);
    retype(*op, rewriter, ty, |rewriter, ty| {
        View::build(rewriter, ty, op.source(rewriter), op.byte_shift(rewriter), &sizes)
    })
}

pub fn view_of_cast(op: View, rewriter: &mut Rewriter) -> Rewrite {
    let source = before_cast(rewriter, op.source(rewriter))?;
    ranked(rewriter, source).layout.is_none().then(|| op.set_operand(rewriter, 0, source))
}

pub fn reinterpret_constants(op: ReinterpretCast, rewriter: &mut Rewriter) -> Rewrite {
    let slice = op.slice(rewriter).with_constants(rewriter)?;
    let [sizes, strides] = [&slice.sizes, &slice.strides].map(|list| Mixed::split(list).0);
    let layout = stratir_ir::StridedLayout { strides, offset: slice.offsets[0].or_dynamic() };
    let ty = layout::like(rewriter, ranked(rewriter, op.result(rewriter)), &sizes, Some(layout));
    retype(*op, rewriter, ty, |rewriter, ty| ReinterpretCast::from_slice(rewriter, ty, op.source(rewriter), &slice))
}

/// Sees through a memref that was taken apart and put together again, in the same way or another.
pub fn reinterpret_metadata(op: ReinterpretCast, rewriter: &mut Rewriter) -> Rewrite {
    let parts: ExtractStridedMetadata = op.source(rewriter).defined_by(rewriter)?;
    let (source, result) = (parts.source(rewriter), op.result(rewriter));
    let [before, after] = [(Metadata::of_results(rewriter, parts), source), (Metadata::of_cast(rewriter, op), result)]
        .map(|(metadata, memref)| metadata.sharpened(rewriter, memref).into_slice());
    let ty = result.ty(rewriter);
    if before != after || layout::cast_fault(rewriter, source.ty(rewriter), ty).is_some() {
        op.set_operand(rewriter, 0, source);
        return Some(());
    }
    let cast = Cast::if_needed(rewriter, ty, source);
    rewriter.replace(op, [cast])
}

/// Gives the users of an offset, size or stride that the type states that constant.
pub fn constant_metadata(op: ExtractStridedMetadata, rewriter: &mut Rewriter) -> Rewrite {
    let known = Metadata::of_results(rewriter, op).sharpened(rewriter, op.source(rewriter));
    let mut changed = None;
    for (&result, known) in op.results(rewriter)[1..].iter().zip(known.numbers()) {
        if known != result.into() && !result.is_unused(rewriter) {
            let constant = known.materialize(rewriter);
            result.replace_uses(rewriter, constant);
            changed = Some(());
        }
    }
    changed
}

/// Reads a size of a reshaped memref from the buffer of sizes, before anything can have changed that.
pub fn dim_of_reshape(op: Dim, rewriter: &mut Rewriter) -> Rewrite {
    let (reshape, index): (Reshape, _) = (op.source(rewriter).defined_by(rewriter)?, op.index(rewriter));
    stratir_ir::Dominance::new().is_available(rewriter, index, *reshape).then_some(())?;
    // The load must not run where the `dim` might not, unless it is known to be in bounds.
    let rank = ranked(rewriter, reshape.shape(rewriter)).shape[0];
    let in_bounds = index.constant_i64(rewriter).is_some_and(|index| (0..rank).contains(&index));
    (in_bounds || op.block(rewriter) == reshape.block(rewriter)).then_some(())?;
    rewriter.move_to(InsertionPoint::after(rewriter, *reshape));
    let mut size = Load::build(rewriter, reshape.shape(rewriter), &[index]);
    if size.ty(rewriter) != Type::INDEX {
        size = arith::IndexCast::build(rewriter, Type::INDEX, size);
    }
    rewriter.replace(op, [size])
}

fn is_row_major(ir: &Ir, memref: Value) -> bool {
    ranked(ir, memref).has_identity_layout(ir)
}

pub fn collapse_twice(op: CollapseShape, rewriter: &mut Rewriter) -> Rewrite {
    let inner: CollapseShape = op.src(rewriter).defined_by(rewriter)?;
    is_row_major(rewriter, inner.src(rewriter)).then_some(())?;
    let groups = compose(&op.reassociation(rewriter), &inner.reassociation(rewriter));
    let both = CollapseShape::build(rewriter, op.result(rewriter).ty(rewriter), inner.src(rewriter), groups);
    rewriter.replace(op, [both])
}

pub fn expand_twice(op: ExpandShape, rewriter: &mut Rewriter) -> Rewrite {
    let inner: ExpandShape = op.src(rewriter).defined_by(rewriter)?;
    is_row_major(rewriter, inner.src(rewriter)).then_some(())?;
    op.set_reassociation(rewriter, compose(&inner.reassociation(rewriter), &op.reassociation(rewriter)));
    op.set_operand(rewriter, 0, inner.src(rewriter));
    Some(())
}

/// Goes from the source of an `expand_shape` to the result in one step.
pub fn collapse_of_expand(op: CollapseShape, rewriter: &mut Rewriter) -> Rewrite {
    let inner: ExpandShape = op.src(rewriter).defined_by(rewriter)?;
    let (source, ty) = (inner.src(rewriter), op.result(rewriter).ty(rewriter));
    is_row_major(rewriter, source).then_some(())?;
    let (split, merged) = (inner.reassociation(rewriter), op.reassociation(rewriter));
    let view = if split.len() > merged.len() {
        CollapseShape::build(rewriter, ty, source, regroup(&merged, &split)?)
    } else if split.len() < merged.len() {
        let (groups, shape) = (regroup(&split, &merged)?, ty.shape(rewriter)?.to_vec());
        let sizes = merged_sizes(rewriter, &inner.sizes(rewriter), &merged, &shape);
        ExpandShape::build(rewriter, ty, source, groups, &sizes, shape)
    } else {
        (split == merged).then_some(())?;
        Cast::if_needed(rewriter, ty, source)
    };
    rewriter.replace(op, [view])
}

pub fn collapse_of_cast(op: CollapseShape, rewriter: &mut Rewriter) -> Rewrite {
    let (source, groups) = (before_forgetting(rewriter, op.src(rewriter))?, op.reassociation(rewriter));
    let ty = layout::collapsed(rewriter, ranked(rewriter, source), &groups)?;
    retype(*op, rewriter, ty, |rewriter, ty| CollapseShape::build(rewriter, ty, source, groups))
}

/// Goes from the source of a `collapse_shape` to the result in one step.
pub fn expand_of_collapse(op: ExpandShape, rewriter: &mut Rewriter) -> Rewrite {
    let inner: CollapseShape = op.src(rewriter).defined_by(rewriter)?;
    let (source, result) = (inner.src(rewriter), op.result(rewriter));
    (is_row_major(rewriter, source) && is_row_major(rewriter, result)).then_some(())?;
    let (from, to) = (&ranked(rewriter, source).shape, &ranked(rewriter, result).shape);
    let (merged, split) = (inner.reassociation(rewriter), op.reassociation(rewriter));
    if from.len() > to.len() {
        let (groups, ty) = (reassociation::between(from, &merged, to, &split)?, result.ty(rewriter));
        let view = CollapseShape::build(rewriter, ty, source, groups);
        return rewriter.replace(op, [view]);
    }
    let groups = reassociation::between(to, &split, from, &merged)?;
    op.set_reassociation(rewriter, groups);
    op.set_operand(rewriter, 0, source);
    Some(())
}

/// Expands the source of a cast, if the sizes of the result are known wherever that has a known size.
pub fn expand_of_cast(op: ExpandShape, rewriter: &mut Rewriter) -> Rewrite {
    let (source, groups) = (before_forgetting(rewriter, op.src(rewriter))?, op.reassociation(rewriter));
    (is_row_major(rewriter, source) && is_row_major(rewriter, op.result(rewriter))).then_some(())?;
    let sizes: Vec<_> = op.sizes(rewriter).into_iter().map(|size| size.folded(rewriter)).collect();
    let ((shape, values), from) = (Mixed::split(&sizes), ranked(rewriter, source));
    let fits = shape.iter().all(|&size| size >= 0 || size == DYNAMIC)
        && reassociation::collapse(&shape, &groups) == from.shape[..];
    let ty = fits.then(|| layout::like(rewriter, from, &shape, None))?;
    retype(*op, rewriter, ty, |rewriter, ty| ExpandShape::build(rewriter, ty, source, groups, &values, shape))
}
