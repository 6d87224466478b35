//! Masks with known bounds, parts of masks, and `vector.mask` ops that do nothing.

use stratir::prelude::*;

use crate::arith;
use crate::memref::Mixed;
use crate::vector::lanes::*;
use crate::vector::*;

/// For each dimension of a mask, how many lanes are set: numbers for `constant_mask`, values for `create_mask`.
fn bounds(ir: &Ir, mask: Value) -> Option<Vec<Mixed>> {
    (!dims(ir, mask).is_empty()).then_some(())?;
    match mask.defined_by::<ConstantMask>(ir) {
        Some(constant) => Some(constant.mask_dim_sizes(ir).into_iter().map(Mixed::Static).collect()),
        None => Some(mask.defined_by::<CreateMask>(ir)?.operands(ir).into_iter().map(Mixed::Dynamic).collect()),
    }
}

/// Replaces `op` by the mask with these bounds, which are all numbers or all values.
fn replace_with_mask(op: Op, rewriter: &mut Rewriter, bounds: &[Mixed]) -> Rewrite {
    let (result, (mut numbers, values)) = (op.result(rewriter, 0), Mixed::split(bounds));
    let (ty, dims) = (result.ty(rewriter), dims(rewriter, result));
    let mask = if values.is_empty() {
        let is_empty = numbers.iter().any(|&bound| bound <= 0);
        for (axis, bound) in numbers.iter_mut().enumerate() {
            *bound = if is_empty { 0 } else { dims.get(axis).map_or(1, |dim| dim.0).min(*bound) };
        }
        ConstantMask::build(rewriter, ty, numbers)
    } else {
        CreateMask::build(rewriter, ty, &values)
    };
    rewriter.replace(op, [mask])
}

/// `n`, if `value` is `n * vscale`.
fn multiple_of_vscale(ir: &Ir, value: Value) -> Option<i64> {
    let is_vscale = |value: Value| value.defined_by::<VectorScale>(ir).is_some();
    let Some(product) = value.defined_by::<arith::MulI>(ir) else { return is_vscale(value).then_some(1) };
    let (lhs, rhs) = (product.lhs(ir), product.rhs(ir));
    if is_vscale(lhs) { rhs.constant_i64(ir) } else { lhs.constant_i64(ir).filter(|_| is_vscale(rhs)) }
}

pub fn mask_of_constants(op: CreateMask, rewriter: &mut Rewriter) -> Rewrite {
    let dims = dims(rewriter, op.result(rewriter));
    // A constant mask has all of a scalable dimension or none.
    let known = |(axis, bound): (usize, Value)| {
        let (size, is_scalable) = dims.get(axis).copied().unwrap_or((1, false));
        let number = bound.constant_i64(rewriter).filter(|&number| !is_scalable || number < 0);
        number
            .or_else(|| multiple_of_vscale(rewriter, bound).filter(|&factor| factor >= size))
            .map(|number| Mixed::Static(number.max(0)))
    };
    let bounds: Vec<_> = op.operands(rewriter).into_iter().enumerate().map(known).collect::<Option<_>>()?;
    replace_with_mask(*op, rewriter, &bounds)
}

pub fn extract_of_mask(op: Extract, rewriter: &mut Rewriter) -> Rewrite {
    let (source, ty, position) = (op.source(rewriter), op.result(rewriter).ty(rewriter), op.static_position(rewriter));
    ty.as_vector(rewriter).and(source.defined_by::<CreateMask>(rewriter))?;
    let bounds = bounds(rewriter, source)?;
    // Whether the part is within the bound in a dimension that it drops.
    let is_within = |((&index, bound), (size, is_scalable)): ((&i64, &Mixed), (i64, bool))| {
        let Mixed::Static(limit) = bound.folded(rewriter) else { return None };
        if index >= 0 { Some(index < limit) } else { (limit >= size && !is_scalable).then_some(true) }
    };
    let within: Vec<_> = position.iter().zip(&bounds).zip(dims(rewriter, source)).map(is_within).collect();
    if within.contains(&Some(false)) || uniform_mask(rewriter, source) == Some(false) {
        let empty = arith::Constant::splat(rewriter, ty, Attribute::bool(false));
        return rewriter.replace(op, [empty]);
    }
    (!within.contains(&None)).then_some(())?;
    replace_with_mask(*op, rewriter, &bounds[position.len()..])
}

pub fn slice_of_mask(op: ExtractStridedSlice, rewriter: &mut Rewriter) -> Rewrite {
    let mut bounds = bounds(rewriter, op.source(rewriter))?;
    for (bound, offset) in bounds.iter_mut().zip(op.offsets(rewriter)) {
        *bound = match *bound {
            Mixed::Static(number) => Mixed::Static(number - offset),
            Mixed::Dynamic(value) => {
                let offset = arith::Constant::index(rewriter, offset);
                Mixed::Dynamic(arith::SubI::build(rewriter, value, offset))
            }
        };
    }
    replace_with_mask(*op, rewriter, &bounds)
}

pub fn transpose_of_mask(op: Transpose, rewriter: &mut Rewriter) -> Rewrite {
    let bounds = bounds(rewriter, op.vector(rewriter))?;
    let moved: Vec<_> = op.permutation(rewriter).into_iter().map(|axis| bounds[axis as usize]).collect();
    replace_with_mask(*op, rewriter, &moved)
}

/// For a cast that drops all the last dimensions of size 1, whose one lane is set.
pub fn shape_cast_of_mask(op: ShapeCast, rewriter: &mut Rewriter) -> Rewrite {
    let (source, to) = (op.source(rewriter), dims(rewriter, op.result(rewriter)));
    let drops_all = to.len() == 1 || to.last().is_some_and(|&dim| dim != (1, false));
    let bounds = bounds(rewriter, source).filter(|_| drops_all && dims(rewriter, source).starts_with(&to))?;
    let (kept, dropped) = bounds.split_at(to.len());
    dropped.iter().all(|bound| bound.folded(rewriter) == Mixed::Static(1)).then_some(())?;
    replace_with_mask(*op, rewriter, kept)
}

pub fn idle_mask(op: Mask, rewriter: &mut Rewriter) -> Rewrite {
    let (mask, inner) = (op.mask(rewriter), op.masked_op(rewriter));
    let mut results = op.mask_region(rewriter).entry(rewriter)?.last_op(rewriter)?.operands(rewriter);
    if let Some(inner) = inner {
        uniform_mask(rewriter, mask).filter(|&is_full| is_full)?;
        inner.move_to(rewriter, InsertionPoint::Before(*op));
    } else if let (Some(passthru), [result]) = (op.passthru(rewriter), results.as_mut_slice()) {
        (dims(rewriter, mask) == dims(rewriter, passthru)).then_some(())?;
        *result = arith::Select::build(rewriter, mask, *result, passthru);
    }
    rewriter.replace(op, results)
}
