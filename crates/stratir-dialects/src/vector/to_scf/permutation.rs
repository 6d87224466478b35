//! Transfers in the order of memory, with transposes and broadcasts around them.

use stratir::prelude::*;

use super::access::{Access, Direction};
use crate::vector::infer::vector_of;
use crate::vector::transfer::{inverse, sorted};
use crate::vector::{Broadcast, ShapeCast, Transpose};

/// Brings a transfer one step closer to the last dimensions of its base, in their order.
pub fn simplify(access: &Access, rewriter: &mut Rewriter) -> Rewrite {
    access.has_plain_elements(rewriter).then_some(())?;
    match (minor_order(access), access.direction) {
        (Some(order), _) if !order.is_sorted() => reorder(access, rewriter, &order),
        (Some(_), _) => drop_leading_repeats(access, rewriter),
        (None, Direction::Write(vector)) => add_unit_dimensions(access, rewriter, vector),
        (None, Direction::Read(_)) => follow_mask(access, rewriter),
    }
}

/// Sorts the dimensions if that gives contiguous rows, or if a mask calls for it.
pub fn put_contiguous_last(access: &Access, rewriter: &mut Rewriter) -> Rewrite {
    access.has_plain_elements(rewriter).then_some(())?;
    let (order, innermost) = (sorted(&access.place.dims), access.place.indices.len().checked_sub(1)?);
    let gains = access.place.dims.contains(&Some(innermost)) || access.place.mask.is_some();
    (gains && !order.is_sorted()).then_some(())?;
    reorder(access, rewriter, &order)
}

/// Rows and their masks can only be taken off together if both have their dimensions in one order.
fn follow_mask(access: &Access, rewriter: &mut Rewriter) -> Rewrite {
    (access.place.mask.is_some() && !access.place.dims.iter().flatten().is_sorted()).then_some(())?;
    reorder(access, rewriter, &sorted(&access.place.dims))
}

/// The order that puts each dimension of the vector as far from the end as the one that it runs along, if there is one.
fn minor_order(access: &Access) -> Option<Vec<usize>> {
    let (dims, rank) = (&access.place.dims, access.place.indices.len());
    let mut order = vec![None; dims.len()];
    for (index, dim) in dims.iter().enumerate().filter_map(|(index, dim)| Some((index, (*dim)?))) {
        order[(dim + dims.len()).checked_sub(rank)?] = Some(index);
    }
    let mut repeats = (0..dims.len()).filter(|&index| dims[index].is_none());
    order.into_iter().map(|index| index.or_else(|| repeats.next())).collect()
}

/// Transfers a vector whose dimension `i` is dimension `order[i]` of the op's. The mask follows the base, and stays.
fn reorder(access: &Access, rewriter: &mut Rewriter, order: &[usize]) -> Rewrite {
    let (mut new, dimensions) = (access.clone(), access.dimensions(rewriter));
    new.place.dims = order.iter().map(|&dim| access.place.dims[dim]).collect();
    new.place.in_bounds = order.iter().map(|&dim| access.place.in_bounds[dim]).collect();
    new.ty = vector_of(rewriter, order.iter().map(|&dim| dimensions[dim]), access.ty.scalar(rewriter));
    if let Direction::Write(vector) = &mut new.direction {
        *vector = Transpose::by(rewriter, *vector, &order.iter().map(|&dim| dim as i64).collect::<Vec<_>>());
    }
    let mut results = new.create(rewriter);
    if let Direction::Read(_) = new.direction {
        results[0] = Transpose::by(rewriter, results[0], &inverse(order));
    }
    rewriter.replace(access.op, results)
}

fn drop_leading_repeats(access: &Access, rewriter: &mut Rewriter) -> Rewrite {
    let (mut new, count) = (access.clone(), access.place.dims.iter().take_while(|dim| dim.is_none()).count());
    (count > 0).then_some(())?;
    new.place.dims.drain(..count);
    new.place.in_bounds.drain(..count);
    new.ty = vector_of(rewriter, access.dimensions(rewriter).into_iter().skip(count), access.ty.scalar(rewriter));
    let part = new.create(rewriter)[0];
    let whole = Broadcast::build(rewriter, access.ty, part);
    rewriter.replace(access.op, [whole])
}

/// Gives a written vector a dimension of size 1 for each inner dimension of the base that it skips.
fn add_unit_dimensions(access: &Access, rewriter: &mut Rewriter, vector: Value) -> Rewrite {
    let (mut new, dims) = (access.clone(), &access.place.dims);
    let inner = (*dims.iter().min()?)?..access.place.indices.len();
    let skipped: Vec<_> = inner.map(Some).filter(|dim| !dims.contains(dim)).collect();
    new.place.in_bounds.splice(..0, skipped.iter().map(|_| true));
    let dimensions = skipped.iter().map(|_| (1, false)).chain(access.dimensions(rewriter));
    new.ty = vector_of(rewriter, dimensions, access.ty.scalar(rewriter));
    new.place.dims.splice(..0, skipped);
    new.direction = Direction::Write(Broadcast::build(rewriter, new.ty, vector));
    let mask_type = new.place.mask_type(rewriter, new.ty);
    new.place.mask = access.place.mask.map(|mask| ShapeCast::build(rewriter, mask_type, mask));
    let results = new.create(rewriter);
    rewriter.replace(access.op, results)
}
