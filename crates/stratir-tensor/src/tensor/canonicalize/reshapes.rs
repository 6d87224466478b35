//! Patterns for `expand_shape` and `collapse_shape`.

use stratir::prelude::*;
use stratir_dialects::memref::reassociation::{collapse, compose, merged_sizes, regroup};

use super::{join, replace_through_cast};
use crate::tensor::sizes::before_forgetting;
use crate::tensor::{CollapseShape, ExpandShape, FromElements, Mixed, Splat, ranked};

/// Makes a list of elements, or one that is repeated, in the new shape right away.
pub fn of_elements(op: Op, rewriter: &mut Rewriter) -> Rewrite {
    let (source, ty) = (op.operand(rewriter, 0), op.result(rewriter, 0).ty(rewriter));
    let (maker, count) = (source.defining_op(rewriter)?, ty.element_count(rewriter)?);
    (source.ty(rewriter).element_count(rewriter) == Some(count)).then_some(())?;
    let new = match maker.cast::<Splat>(rewriter) {
        Some(splat) => Splat::build(rewriter, ty, splat.input(rewriter), &[]),
        None => {
            let elements = maker.cast::<FromElements>(rewriter)?.elements(rewriter);
            FromElements::build(rewriter, ty, &elements)
        }
    };
    rewriter.replace(op, [new])
}

pub fn collapse_twice(op: CollapseShape, rewriter: &mut Rewriter) -> Rewrite {
    let inner = op.src(rewriter).defined_by::<CollapseShape>(rewriter).filter(|&inner| inner != op)?;
    op.set_reassociation(rewriter, compose(&op.reassociation(rewriter), &inner.reassociation(rewriter)));
    op.set_operand(rewriter, 0, inner.src(rewriter));
    Some(())
}

pub fn expand_twice(op: ExpandShape, rewriter: &mut Rewriter) -> Rewrite {
    let inner = op.src(rewriter).defined_by::<ExpandShape>(rewriter).filter(|&inner| inner != op)?;
    op.set_reassociation(rewriter, compose(&inner.reassociation(rewriter), &op.reassociation(rewriter)));
    op.set_operand(rewriter, 0, inner.src(rewriter));
    Some(())
}

/// Goes from the source of an `expand_shape` to the result in one step.
pub fn collapse_of_expand(op: CollapseShape, rewriter: &mut Rewriter) -> Rewrite {
    let inner: ExpandShape = op.src(rewriter).defined_by(rewriter)?;
    let (source, ty) = (inner.src(rewriter), op.result(rewriter).ty(rewriter));
    let (split, merged) = (inner.reassociation(rewriter), op.reassociation(rewriter));
    let new = if split.len() > merged.len() {
        CollapseShape::build(rewriter, ty, source, regroup(&merged, &split)?)
    } else if split.len() < merged.len() {
        let (groups, shape) = (regroup(&split, &merged)?, ty.shape(rewriter)?.to_vec());
        let sizes = merged_sizes(rewriter, &inner.sizes(rewriter), &merged, &shape);
        ExpandShape::build(rewriter, ty, source, groups, &sizes, shape)
    } else {
        (split == merged).then_some(source)?
    };
    replace_through_cast(*op, rewriter, new)
}

/// How many of the next `sizes` it takes to make each of the `products`, all of which are static.
fn run_lengths<'a>(
    mut sizes: impl Iterator<Item = &'a i64>,
    products: impl Iterator<Item = &'a i64>,
) -> Option<Vec<usize>> {
    let run = |&wanted: &i64| {
        let mut product = 1i64;
        for length in 1.. {
            product = product.checked_mul(*sizes.next().filter(|&&size| size > 0)?)?;
            if product >= wanted {
                return (product == wanted).then_some(length);
            }
        }
        None
    };
    products.map(run).collect()
}

/// How many of the `fine` sizes make each of the `coarse` ones, which have the same product, if the sizes tell.
///
/// They do if one of the coarse sizes at most is dynamic: the others are matched from both ends.
fn grouping(fine: &[i64], coarse: &[i64]) -> Option<Vec<usize>> {
    let Some(unknown) = coarse.iter().position(|&size| size == DYNAMIC) else {
        let mut lengths = run_lengths(fine.iter(), coarse.iter())?;
        *lengths.last_mut()? += fine.len() - lengths.iter().sum::<usize>();
        return Some(lengths);
    };
    let before = run_lengths(fine.iter(), coarse[..unknown].iter())?;
    let after = run_lengths(fine.iter().rev(), coarse[unknown + 1..].iter().rev())?;
    let rest = fine.len().checked_sub(before.iter().chain(&after).sum()).filter(|&rest| rest > 0)?;
    Some(before.into_iter().chain([rest]).chain(after.into_iter().rev()).collect())
}

/// Goes from the source of a `collapse_shape` to the result in one step.
pub fn expand_of_collapse(op: ExpandShape, rewriter: &mut Rewriter) -> Rewrite {
    let inner: CollapseShape = op.src(rewriter).defined_by(rewriter)?;
    let (source, result) = (inner.src(rewriter), op.result(rewriter));
    let mut sides = [(source, inner.reassociation(rewriter)), (result, op.reassociation(rewriter))].map(|side| {
        let (shape, groups) = (&ranked(rewriter, side.0).shape, side.1);
        let sizes = |group: Vec<i64>| group.iter().map(|&at| shape[at as usize]).collect();
        let parts: Vec<Vec<i64>> =
            if groups.is_empty() { vec![shape.to_vec()] } else { groups.into_iter().map(sizes).collect() };
        (shape.len(), parts)
    });
    let collapses = sides[0].0 > sides[1].0;
    (sides[0].0 != sides[1].0).then_some(())?;
    sides.sort_by_key(|side| side.0);
    let (mut groups, mut dimensions) = (Vec::<Vec<i64>>::new(), 0..);
    for (coarse, fine) in sides[0].1.iter().zip(&sides[1].1) {
        let lengths = grouping(fine, coarse)?;
        groups.extend(lengths.into_iter().map(|length| dimensions.by_ref().take(length).collect()));
    }
    let [coarse, fine] = if collapses { [result, source] } else { [source, result] };
    (collapse(&ranked(rewriter, fine).shape, &groups) == ranked(rewriter, coarse).shape[..]).then_some(())?;
    if collapses {
        let new = CollapseShape::build(rewriter, result.ty(rewriter), source, groups);
        return rewriter.replace(op, [new]);
    }
    op.set_reassociation(rewriter, groups);
    op.set_operand(rewriter, 0, source);
    Some(())
}

pub fn collapse_of_cast(op: CollapseShape, rewriter: &mut Rewriter) -> Rewrite {
    let source = before_forgetting(rewriter, op.src(rewriter))?;
    let new = CollapseShape::of(rewriter, source, op.reassociation(rewriter));
    replace_through_cast(*op, rewriter, new)
}

/// Makes static the constant parts of each dimension whose size a cast has forgotten.
pub fn expand_of_cast(op: ExpandShape, rewriter: &mut Rewriter) -> Rewrite {
    let (source, groups, old) = (op.src(rewriter), op.reassociation(rewriter), op.sizes(rewriter));
    let (known, mut sizes) = (&ranked(rewriter, before_forgetting(rewriter, source)?).shape, old.clone());
    for &at in groups.iter().zip(known).filter(|&(_, &size)| size != DYNAMIC).flat_map(|(group, _)| group) {
        let size = &mut sizes[at as usize];
        *size = Some(size.folded(rewriter)).filter(|size| size.or_dynamic() >= 0).unwrap_or(*size);
    }
    let shape = Mixed::split(&sizes).0;
    join(&shape, &ranked(rewriter, op.result(rewriter)).shape)?;
    (sizes != old && join(&collapse(&shape, &groups), known).is_some()).then_some(())?;
    let new = ExpandShape::of(rewriter, source, groups, &sizes);
    replace_through_cast(*op, rewriter, new)
}
