use stratir::prelude::*;

use super::layout::{self, kept, ranked};
use super::reassociation::is_determined;
use super::{
    Alloc, Alloca, AssumeAlignment, AtomicRmw, Cast, CollapseShape, Dim, ExpandShape, ExtractStridedMetadata,
    MemorySpaceCast, Mixed, ReinterpretCast, Store, SubView, Transpose, View,
};
use crate::shaped::{take_source, unchanged};

/// The ranked memref that `value` is a cast of.
pub(super) fn before_cast(ir: &Ir, value: Value) -> Option<Value> {
    let source = value.defined_by::<Cast>(ir)?.source(ir);
    (source != value && source.ty(ir).as_memref(ir).is_some()).then_some(source)
}

/// The memref that `value` is a cast of, if the cast only forgets what the type said.
pub(super) fn before_forgetting(ir: &Ir, value: Value) -> Option<Value> {
    let source = before_cast(ir, value)?;
    let numbers = |ty: &MemRefType| {
        ty.strided_layout(ir).map(|layout| [&ty.shape[..], &layout.strides, &[layout.offset]].concat())
    };
    let (from, to) = (numbers(ranked(ir, source))?, numbers(value.ty(ir).as_memref(ir)?)?);
    from.iter().zip(to).all(|(&from, to)| from == to || to == DYNAMIC).then_some(source)
}

fn replace_operands(
    op: Op,
    folder: &mut Folder,
    first: usize,
    simpler: impl Fn(&Ir, Value) -> Option<Value>,
) -> Option<Folded> {
    let mut folded = None;
    for index in first..op.operand_count(folder) {
        let operand = op.operand(folder, index);
        if let Some(value) = simpler(folder, operand).filter(|&value| value != operand) {
            op.set_operand(folder, index, value);
            folded = Some(Folded::InPlace);
        }
    }
    folded
}

/// Lets an op that takes memrefs of any sizes and layout use them as they were before a cast.
pub(crate) fn casts(op: Op, folder: &mut Folder) -> Option<Folded> {
    // A stored value keeps its type, even if it is a memref.
    let first = usize::from(op.is::<Store>(folder) || op.is::<AtomicRmw>(folder));
    replace_operands(op, folder, first, before_cast)
}

/// As [`casts`], for an op whose operands must agree with each other.
pub(super) fn copy(op: super::Copy, folder: &mut Folder) -> Option<Folded> {
    let [source, target] =
        [op.source(folder), op.target(folder)].map(|side| before_forgetting(folder, side).unwrap_or(side));
    source.ty(folder).has_compatible_shape(folder, target.ty(folder)).then_some(())?;
    replace_operands(*op, folder, 0, before_forgetting)
}

pub(super) fn cast(op: Cast, folder: &mut Folder) -> Option<Folded> {
    unchanged(*op, folder).or_else(|| {
        let source = before_cast(folder, op.source(folder))?;
        layout::cast_fault(folder, source.ty(folder), op.dest(folder).ty(folder)).is_none().then_some(())?;
        take_source(*op, folder, source)
    })
}

pub(super) fn memory_space_cast(op: MemorySpaceCast, folder: &mut Folder) -> Option<Folded> {
    unchanged(*op, folder).or_else(|| {
        let inner: MemorySpaceCast = op.source(folder).defined_by(folder)?;
        take_source(*op, folder, inner.source(folder))
    })
}

pub(super) fn assume_alignment(op: AssumeAlignment, folder: &mut Folder) -> Option<Folded> {
    let inner: AssumeAlignment = op.memref(folder).defined_by(folder)?;
    (inner.alignment(folder) == op.alignment(folder)).then(|| op.memref(folder).into())
}

/// The sizes that the op which makes a ranked memref was given.
fn given_sizes(ir: &Ir, memref: Value) -> Option<Vec<Mixed>> {
    let op = memref.defining_op(ir)?;
    if let Some(subview) = op.cast::<SubView>(ir) {
        return Some(kept(&subview.slice(ir).sizes, &subview.dropped_dimensions(ir)));
    }
    let dynamic = (op.cast::<Alloc>(ir).map(|op| op.dynamic_sizes(ir)))
        .or_else(|| op.cast::<Alloca>(ir).map(|op| op.dynamic_sizes(ir)))
        .or_else(|| op.cast::<View>(ir).map(|op| op.sizes(ir)))?;
    Some(Mixed::join(&ranked(ir, memref).shape, &dynamic))
}

fn known_size(op: Dim, folder: &Folder) -> Option<Folded> {
    let index = usize::try_from(folder.constant(op.index(folder))?.as_i64(folder)?).ok()?;
    match *op.source(folder).ty(folder).shape(folder)?.get(index)? {
        DYNAMIC => Some(given_sizes(folder, op.source(folder))?.get(index)?.as_value()?.into()),
        size => Some(Attribute::integer(folder, Type::INDEX, size).into()),
    }
}

pub(super) fn dim(op: Dim, folder: &mut Folder) -> Option<Folded> {
    known_size(op, folder).or_else(|| {
        folder.constant(op.index(folder))?;
        let source =
            before_cast(folder, op.source(folder)).filter(|&source| !ranked(folder, source).shape.is_empty())?;
        take_source(*op, folder, source)
    })
}

pub(super) fn metadata(op: ExtractStridedMetadata, folder: &mut Folder) -> Option<Folded> {
    take_source(*op, folder, before_cast(folder, op.source(folder))?)
}

/// Whether the type alone fixes where each element is.
fn is_static(ir: &Ir, memref: Value) -> bool {
    let ty = ranked(ir, memref);
    let is_fixed = |layout: stratir_ir::StridedLayout| layout.offset != DYNAMIC && !layout.strides.contains(&DYNAMIC);
    !ty.shape.contains(&DYNAMIC) && ty.strided_layout(ir).is_some_and(is_fixed)
}

pub(super) fn subview(op: SubView, folder: &mut Folder) -> Option<Folded> {
    let (source, same) = (op.source(folder), unchanged(*op, folder)?);
    let repeats = |inner: SubView| {
        op.slice(folder) == super::Slice::prefix(kept(&inner.slice(folder).sizes, &inner.dropped_dimensions(folder)))
    };
    (is_static(folder, source) || source.defined_by(folder).is_some_and(repeats)).then_some(same)
}

pub(super) fn reinterpret_cast(op: ReinterpretCast, folder: &mut Folder) -> Option<Folded> {
    let starts_at_zero = |view: SubView| view.slice(folder).offsets.iter().all(|at| at.folded(folder) == 0.into());
    let is_ignored = |inner: &Op| {
        inner.is::<ReinterpretCast>(folder)
            || inner.is::<Cast>(folder)
            || inner.cast(folder).is_some_and(starts_at_zero)
    };
    match op.source(folder).defining_op(folder).filter(is_ignored) {
        Some(inner) => take_source(*op, folder, inner.operand(folder, 0)),
        None => unchanged(*op, folder).filter(|_| is_static(folder, op.result(folder))),
    }
}

pub(super) fn view(op: View, folder: &mut Folder) -> Option<Folded> {
    let shift = folder.constant(op.byte_shift(folder))?.as_i64(folder)?;
    unchanged(*op, folder).filter(|_| shift == 0 && op.sizes(folder).is_empty())
}

pub(super) fn transpose(op: Transpose, folder: &mut Folder) -> Option<Folded> {
    let permutation = op.permutation(folder);
    unchanged(*op, folder).filter(|_| permutation.is_identity()).or_else(|| {
        let inner: Transpose = op.input(folder).defined_by(folder)?;
        let (both, folded) =
            (permutation.compose(&inner.permutation(folder)), take_source(*op, folder, inner.input(folder))?);
        op.set_permutation(folder, both);
        Some(folded)
    })
}

pub(super) fn expand_shape(op: ExpandShape, folder: &mut Folder) -> Option<Folded> {
    unchanged(*op, folder).or_else(|| {
        let inner: CollapseShape = op.src(folder).defined_by(folder)?;
        let (source, groups) = (inner.src(folder), op.reassociation(folder));
        let undoes = groups == inner.reassociation(folder) && is_determined(&ranked(folder, source).shape, &groups);
        let same_type = source.ty(folder) == op.result(folder).ty(folder);
        (same_type && (undoes || is_static(folder, source))).then_some(source.into())
    })
}

pub(super) fn collapse_shape(op: CollapseShape, folder: &mut Folder) -> Option<Folded> {
    unchanged(*op, folder).or_else(|| {
        let inner: ExpandShape = op.src(folder).defined_by(folder)?;
        let (source, undoes) = (inner.src(folder), op.reassociation(folder) == inner.reassociation(folder));
        let same_type = source.ty(folder) == op.result(folder).ty(folder);
        (same_type && (undoes || is_static(folder, source))).then_some(source.into())
    })
}
