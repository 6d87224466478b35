//! The types that views have. Sizes, strides and offsets here may be [`DYNAMIC`].

use stratir::prelude::*;
use stratir_ir::StridedLayout;
use stratir_ir::affine::AffineMap;

pub(super) use super::slice::kept;
use super::slice::{self, Slice};

/// A product that is dynamic if it is unknown or overflows.
pub(super) fn product(a: i64, b: i64) -> i64 {
    match (a, b) {
        (0, _) | (_, 0) => 0,
        (DYNAMIC, _) | (_, DYNAMIC) => DYNAMIC,
        _ => a.checked_mul(b).unwrap_or(DYNAMIC),
    }
}

fn sum(a: i64, b: i64) -> i64 {
    if a == DYNAMIC || b == DYNAMIC { DYNAMIC } else { a.checked_add(b).unwrap_or(DYNAMIC) }
}

/// Whether the two can be equal at run time.
pub(super) fn may_equal(a: i64, b: i64) -> bool {
    a == b || a == DYNAMIC || b == DYNAMIC
}

/// The type of a value that its op's constraints have shown to be a ranked memref.
#[track_caller]
pub(super) fn ranked(ir: &Ir, value: Value) -> &MemRefType {
    value.ty(ir).as_memref(ir).expect("the value is a ranked memref")
}

/// A memref with the elements and memory space of `source`.
pub(super) fn like(context: &Context, source: &MemRefType, shape: &[i64], layout: Option<StridedLayout>) -> MemRefType {
    MemRefType { shape: shape.into(), layout: layout.map(|layout| layout.intern(context)), ..*source }
}

/// The type of a slice of `source`, with all its dimensions.
pub fn sliced(context: &Context, source: &MemRefType, slice: &Slice) -> Option<MemRefType> {
    let StridedLayout { strides, offset } = source.strided_layout(context)?;
    let scaled = |list: &[slice::Mixed]| -> Vec<_> {
        list.iter().zip(&strides).map(|(item, &stride)| product(item.or_dynamic(), stride)).collect()
    };
    let layout =
        StridedLayout { offset: scaled(&slice.offsets).into_iter().fold(offset, sum), strides: scaled(&slice.strides) };
    Some(like(context, source, &slice::Mixed::split(&slice.sizes).0, Some(layout)))
}

/// Which dimensions of size 1 must go from `full` to leave the sizes and strides of `reduced`.
pub(super) fn dropped_dimensions(context: &Context, full: &MemRefType, reduced: &MemRefType) -> Option<Vec<bool>> {
    let dimensions = |ty: &MemRefType| -> Option<Vec<_>> {
        Some(ty.shape.iter().copied().zip(ty.strided_layout(context)?.strides).collect())
    };
    slice::dropped(&dimensions(full)?, &dimensions(reduced)?, |&(size, _)| size == 1)
}

/// MLIR's choice where several sets of dimensions could go: those of size 1 whose stride in `source` is less common in
/// `reduced`. `None` if that does not leave `reduced`.
pub(super) fn dropped_by_strides(
    context: &Context,
    source: &MemRefType,
    full: &MemRefType,
    reduced: &MemRefType,
) -> Option<Vec<bool>> {
    let strides = |ty: &MemRefType| Some(ty.strided_layout(context)?.strides);
    let (given, wanted) = (strides(source)?, strides(reduced)?);
    let mut surplus = foldhash::HashMap::<i64, isize>::default();
    given.iter().for_each(|&stride| *surplus.entry(stride).or_default() += 1);
    wanted.iter().for_each(|&stride| *surplus.entry(stride).or_default() -= 1);
    let goes = |(&size, stride)| {
        let left = surplus.get_mut(stride).filter(|left| size == 1 && **left > 0);
        left.map(|left| *left -= 1).is_some()
    };
    let dropped: Vec<bool> = full.shape.iter().zip(&given).map(goes).collect();
    (kept(&full.shape, &dropped)[..] == reduced.shape[..] && kept(&strides(full)?, &dropped) == wanted)
        .then_some(dropped)
}

/// `full` without some of its dimensions.
pub fn reduced(context: &Context, full: &MemRefType, dropped: &[bool]) -> Option<MemRefType> {
    let layout = full.strided_layout(context)?;
    let layout = StridedLayout { strides: kept(&layout.strides, dropped), ..layout };
    Some(like(context, full, &kept(&full.shape, dropped), Some(layout)))
}

/// For each result of a permutation, the dimension that it is.
pub(super) fn order(permutation: &AffineMap) -> impl Iterator<Item = usize> {
    permutation.results().iter().filter_map(|result| Some(result.as_dim()? as usize))
}

/// The type of `source` with its dimensions permuted.
pub(super) fn transposed(context: &Context, source: &MemRefType, permutation: &AffineMap) -> Option<MemRefType> {
    let layout = source.strided_layout(context)?;
    let permute = |list: &[i64]| order(permutation).map(|dimension| list[dimension]).collect::<Vec<_>>();
    let layout = StridedLayout { strides: permute(&layout.strides), ..layout };
    Some(like(context, source, &permute(&source.shape), Some(layout)))
}

/// The type of `source` with each dimension split into its group of `shape`.
pub fn expanded(context: &Context, source: &MemRefType, shape: &[i64], groups: &[Vec<i64>]) -> Option<MemRefType> {
    if source.has_identity_layout(context) {
        return Some(like(context, source, shape, None));
    }
    let layout = source.strided_layout(context)?;
    let mut strides = vec![1; shape.len()];
    for (group, mut stride) in groups.iter().zip(layout.strides) {
        for &dimension in group.iter().rev() {
            strides[dimension as usize] = stride;
            stride = product(stride, shape[dimension as usize]);
        }
    }
    Some(like(context, source, shape, Some(StridedLayout { strides, offset: layout.offset })))
}

/// The type of `source` with each group of dimensions merged, unless a group is known to have gaps.
pub fn collapsed(context: &Context, source: &MemRefType, groups: &[Vec<i64>]) -> Option<MemRefType> {
    let shape = super::reassociation::collapse(&source.shape, groups);
    if source.has_identity_layout(context) {
        return Some(like(context, source, &shape, None));
    }
    let layout = source.strided_layout(context)?;
    let merge = |group: &Vec<i64>| {
        let (first, last) = (*group.first()? as usize, *group.last()? as usize);
        // The stride of a dimension of size 1 means nothing, and one of dynamic size may turn out to be such.
        let inner = (first..=last).rfind(|&dimension| source.shape[dimension] != 1).unwrap_or(first);
        let merged = if source.shape[inner] != DYNAMIC || inner == first { layout.strides[inner] } else { DYNAMIC };
        let mut stride = merged;
        let is_dense = (first..last).rev().all(|outer| {
            stride = product(stride, source.shape[outer + 1]);
            source.shape[outer] == 1 || may_equal(stride, layout.strides[outer])
        });
        is_dense.then_some(merged)
    };
    let strides = groups.iter().map(merge).collect::<Option<_>>()?;
    Some(like(context, source, &shape, Some(StridedLayout { strides, offset: layout.offset })))
}

/// Why `memref.cast` cannot turn `from` into `to`, if it cannot.
pub fn cast_fault(context: &Context, from: Type, to: Type) -> Option<&'static str> {
    if from.element(context) != to.element(context) {
        return Some("the elements differ");
    } else if from.memory_space(context) != to.memory_space(context) {
        return Some("the memory spaces differ");
    } else if !from.has_compatible_shape(context, to) {
        return Some("the shapes differ");
    }
    match (from.as_memref(context), to.as_memref(context)) {
        (None, None) => Some("neither has a rank"),
        (Some(from), Some(to)) if from.layout != to.layout => {
            let agree = from.strided_layout(context).zip(to.strided_layout(context)).is_some_and(|(a, b)| {
                may_equal(a.offset, b.offset) && a.strides.iter().zip(&b.strides).all(|(&a, &b)| may_equal(a, b))
            });
            (!agree).then_some("the layouts differ")
        }
        _ => None,
    }
}
