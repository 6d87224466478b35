//! Where in its source the elements of a view are.

use stratir::prelude::*;
use stratir_dialects::affine::{Apply, DelinearizeIndex, LinearizeIndex};
use stratir_dialects::arith::Constant;
use stratir_dialects::memref::{
    Cast, CollapseShape, ExpandShape, ExtractStridedMetadata, Mixed, Slice, SubView, layout,
};
use stratir_ir::StridedLayout;
use stratir_ir::affine::AffineExpr;

pub fn ranked(ir: &Ir, memref: Value) -> &MemRefType {
    memref.ty(ir).as_memref(ir).expect("views and their sources are ranked memrefs")
}

#[derive(Clone, Copy)]
pub enum View {
    Part(SubView),
    Expanded(ExpandShape),
    Collapsed(CollapseShape),
}

impl View {
    /// The view that `memref` is, and its source.
    pub fn of(ir: &Ir, memref: Value) -> Option<(Self, Value)> {
        let op = memref.defining_op(ir)?;
        let reshape = || op.cast(ir).map(Self::Expanded).or_else(|| op.cast(ir).map(Self::Collapsed));
        Some((op.cast(ir).map(Self::Part).or_else(reshape)?, op.operand(ir, 0)))
    }

    /// Whether a step in each of the last `count` dimensions goes as far as one in those of the source.
    pub fn keeps_last(self, ir: &Ir, count: usize) -> bool {
        let groups = match self {
            Self::Part(op) => {
                let mut last = op.slice(ir).strides.into_iter().zip(op.dropped_dimensions(ir)).rev().take(count);
                let is_point = ranked(ir, op.result(ir)).shape.is_empty();
                return is_point || last.all(|(stride, dropped)| !dropped && stride.folded(ir) == 1.into());
            }
            Self::Expanded(op) => op.reassociation(ir),
            Self::Collapsed(op) => op.reassociation(ir),
        };
        count <= groups.len() && groups.iter().rev().take(count.saturating_sub(1)).all(|group| group.len() == 1)
    }

    /// The indices in the source of the element at `indices`, which is known to exist if `in_bounds`.
    pub fn resolve(self, rewriter: &mut Rewriter, indices: &[Value], in_bounds: bool) -> Values {
        match self {
            Self::Part(op) => {
                let indices = indices.iter().map(|&index| index.into());
                in_source(rewriter, op, indices, |index, rewriter| index.materialize(rewriter)).into()
            }
            Self::Expanded(op) => {
                let (sizes, groups) = (op.sizes(rewriter), op.reassociation(rewriter));
                let join = |group: &Vec<i64>| {
                    let span = group[0] as usize..group[0] as usize + group.len();
                    if let [only] = indices[span.clone()] {
                        return only;
                    }
                    let (constants, values) = basis(rewriter, &sizes[span.clone()]);
                    let joined = LinearizeIndex::create(rewriter, &indices[span], &values, constants);
                    joined.set_disjoint(rewriter, in_bounds);
                    joined.linear_index(rewriter)
                };
                groups.iter().map(join).collect()
            }
            Self::Collapsed(op) => split(rewriter, op, indices),
        }
    }
}

/// `sizes` as the affine index ops hold them. Those take no constant zero.
fn basis(rewriter: &mut Rewriter, sizes: &[Mixed]) -> (Vec<i64>, Values) {
    let item = |&size: &Mixed| if size == 0.into() { size.materialize(rewriter).into() } else { size };
    Mixed::split(&sizes.iter().map(item).collect::<Vec<_>>())
}

fn split(rewriter: &mut Rewriter, op: CollapseShape, indices: &[Value]) -> Values {
    let (source, groups) = (op.src(rewriter), op.reassociation(rewriter));
    let shape = ranked(rewriter, source).shape.clone();
    if groups.is_empty() {
        return Values::from_elem(Constant::index(rewriter, 0), shape.len());
    }
    let (mut metadata, mut place) = (None, Values::new());
    for (group, &index) in groups.iter().zip(indices) {
        if group.len() == 1 {
            place.push(index);
            continue;
        }
        let size = |&dimension: &i64| match shape[dimension as usize] {
            DYNAMIC => {
                let metadata = metadata.get_or_insert_with(|| ExtractStridedMetadata::create(rewriter, source));
                metadata.sizes(rewriter)[dimension as usize].into()
            }
            size => size.into(),
        };
        let sizes: Vec<Mixed> = group.iter().map(size).collect();
        let (constants, values) = basis(rewriter, &sizes);
        let digits = DelinearizeIndex::create(rewriter, &vec![Type::INDEX; group.len()], index, &values, constants);
        place.extend(digits.multi_index(rewriter));
    }
    place
}

/// Each index goes through `finish` before the next is computed, which keeps new ops in the order of the dimensions.
fn in_source<T>(
    rewriter: &mut Rewriter,
    op: SubView,
    mut indices: impl Iterator<Item = Mixed>,
    finish: fn(Mixed, &mut Rewriter) -> T,
) -> Vec<T> {
    let (Slice { offsets, strides, .. }, dropped) = (op.slice(rewriter), op.dropped_dimensions(rewriter));
    let [s0, s1, s2] = [0, 1, 2].map(AffineExpr::symbol);
    let index = |((offset, stride), dropped): ((Mixed, Mixed), bool)| {
        let scale = |index| Apply::folded(rewriter, &s0 + &(&s1 * &s2), &[], &[offset, index, stride]);
        let index = (!dropped).then(|| indices.next()).flatten().map_or(offset, scale);
        finish(index, rewriter)
    };
    offsets.into_iter().zip(strides).zip(dropped).map(index).collect()
}

pub fn has_unit_steps(ir: &Ir, op: SubView) -> bool {
    op.slice(ir).strides.iter().all(|stride| stride.folded(ir) == 1.into())
}

pub fn subview_of_subview(op: SubView, rewriter: &mut Rewriter) -> Rewrite {
    let outer = op.source(rewriter).defined_by::<SubView>(rewriter)?;
    let (inner, mut joined, source) = (op.slice(rewriter), outer.slice(rewriter), outer.source(rewriter));
    let is_dense = inner.strides.iter().chain(&joined.strides).all(|&stride| stride == 1.into());
    rewriter.require(is_dense, "a stride is not 1")?;
    let dropped = outer.dropped_dimensions(rewriter);
    let kept = joined.sizes.iter_mut().zip(dropped).filter(|(_, dropped)| !dropped);
    kept.zip(inner.sizes).for_each(|((size, _), inner)| *size = inner);
    let (from, ty) = (ranked(rewriter, source).clone(), op.result(rewriter).ty(rewriter));
    let offset = |ir: &Ir, ty: &MemRefType| ty.strided_layout(ir).map(|layout| layout.offset);
    let stated = offset(rewriter, ranked(rewriter, op.result(rewriter)))?;
    joined.offsets = in_source(rewriter, outer, inner.offsets.into_iter(), |offset, _| offset);

    // Constants that fold may make the offset known, which the type would have to state, or show it to be invalid.
    let fits = joined.overrun(&from.shape).is_none()
        && joined.offsets.iter().all(|offset| !matches!(offset, Mixed::Static(..0)))
        && layout::sliced(rewriter, &from, &joined).and_then(|full| offset(rewriter, &full)) == Some(stated);
    if !fits {
        joined.offsets.iter_mut().for_each(|offset| *offset = offset.materialize(rewriter).into());
    }
    let view = if fits || stated == DYNAMIC {
        SubView::from_slice(rewriter, ty, source, &joined)
    } else {
        let mut loose = ranked(rewriter, op.result(rewriter)).clone();
        let strides = loose.strided_layout(rewriter)?.strides;
        loose.layout = Some(StridedLayout { strides, offset: DYNAMIC }.intern(rewriter));
        let view = SubView::from_slice(rewriter, loose.intern(rewriter), source, &joined);
        Cast::if_needed(rewriter, ty, view)
    };
    rewriter.replace(op, [view])
}
