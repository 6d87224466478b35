//! A transfer for each row, with no loop and no buffer.

use stratir::prelude::*;

use super::access::{Access, Direction, guarded, updated};
use crate::arith::Constant;
use crate::vector::infer::vector_of;
use crate::vector::{Broadcast, Extract, Insert};

/// Each row costs several ops.
const MAX_ROWS: i64 = 1 << 20;

fn may_unroll(access: &Access, rewriter: &mut Rewriter, rank: usize) -> Option<()> {
    let leading = &access.dimensions(rewriter)[..access.rank() - rank];
    let rows = leading.iter().fold(1, |rows: i64, &(size, _)| rows.saturating_mul(size));
    rewriter.require(rows <= MAX_ROWS, "it has too many rows to unroll")
}

/// The row at `position`, with its part of the mask, and of `whole` if that is written.
fn row_at(rewriter: &mut Rewriter, access: &Access, whole: Direction, position: &[i64], index: Value) -> Access {
    let mut row = access.row(rewriter, index);
    if let Direction::Write(whole) = whole {
        let part = Extract::at(rewriter, whole, position);
        let is_scalar = part.ty(rewriter) != row.ty;
        row.direction = Direction::Write(if is_scalar { Broadcast::build(rewriter, row.ty, part) } else { part });
    }
    if let Some(mask) = access.mask_of_rows(rewriter) {
        row.place.mask = Some(Extract::at(rewriter, mask, &position[position.len() - 1..]));
    }
    row
}

/// `vector.insert` takes a scalar in place of a vector with no dimensions.
fn insert(rewriter: &mut Rewriter, row: Value, whole: Value, position: &[i64]) -> Value {
    let is_scalar = row.ty(rewriter).shape(rewriter).is_some_and(<[i64]>::is_empty);
    let row = if is_scalar { Extract::at(rewriter, row, &[0; 0]) } else { row };
    Insert::at(rewriter, row, whole, position)
}

/// Unrolls down to `rank`. The whole vector that is being read passes through every condition.
pub fn lower(access: &Access, rewriter: &mut Rewriter, rank: usize) -> Rewrite {
    may_unroll(access, rewriter, rank)?;
    let state = match access.direction {
        Direction::Read(padding) => Values::from_elem(Broadcast::build(rewriter, access.ty, padding), 1),
        Direction::Write(_) => access.tensor(rewriter),
    };
    let results = unroll(rewriter, access, access.direction, &[], state, rank);
    rewriter.replace(access.op, results)
}

fn unroll(
    rewriter: &mut Rewriter,
    access: &Access,
    whole: Direction,
    outer: &[i64],
    state: Values,
    rank: usize,
) -> Values {
    (0..access.dimensions(rewriter)[0].0).fold(state, |state, number| {
        let (index, position) = (Constant::index(rewriter, number), [outer, &[number]].concat());
        let (condition, is_read) = (access.row_condition(rewriter, index), matches!(whole, Direction::Read(_)));
        updated(rewriter, condition, &state, |rewriter| {
            let row = row_at(rewriter, &access.on(if is_read { &[] } else { &state }), whole, &position, index);
            if row.has_fixed_rows(rewriter, rank) {
                return stratir_ir::deeper(|| unroll(rewriter, &row, whole, &position, state.clone(), rank));
            }
            let mut results = row.create(rewriter);
            if is_read {
                results[0] = insert(rewriter, results[0], state[0], &position);
            }
            results
        })
    })
}

/// Takes off the first dimension. Only a row passes through each condition, which keeps the code linear in size.
///
/// A base whose elements are vectors loses all its dimensions in this way, and any other all but the last.
pub fn by_rows(access: &Access, rewriter: &mut Rewriter) -> Rewrite {
    let element = access.place.base.ty(rewriter).scalar(rewriter);
    let rank = usize::from(element.as_vector(rewriter).is_none());
    access.has_fixed_rows(rewriter, rank).then_some(())?;
    let dimensions = access.dimensions(rewriter);
    let tail = vector_of(rewriter, dimensions[access.rank()..].iter().copied(), access.ty.scalar(rewriter));
    (tail == element || access.has_plain_elements(rewriter)).then_some(())?;
    (access.place.mask.is_none() || access.place.dims.iter().flatten().is_sorted()).then_some(())?;
    may_unroll(access, rewriter, rank)?;
    let Direction::Read(padding) = access.direction else {
        let results = unroll(rewriter, access, access.direction, &[], access.tensor(rewriter), access.rank() - 1);
        return rewriter.replace(access.op, results);
    };

    let row_type = access.row_type(rewriter);
    let read = |rewriter: &mut Rewriter, number| {
        let index = Constant::index(rewriter, number);
        let condition = access.row_condition(rewriter, index);
        let inside =
            |rewriter: &mut Rewriter| row_at(rewriter, access, access.direction, &[number], index).create(rewriter);
        let outside = |rewriter: &mut Rewriter| Values::from_elem(Broadcast::build(rewriter, row_type, padding), 1);
        guarded(rewriter, condition, &[row_type], inside, outside)[0]
    };
    let whole = if access.place.dims[0].is_none() {
        let row = read(rewriter, 0);
        Broadcast::build(rewriter, access.ty, row)
    } else {
        (0..dimensions[0].0).fold(crate::ub::Poison::build(rewriter, access.ty), |whole, number| {
            let row = read(rewriter, number);
            insert(rewriter, row, whole, &[number])
        })
    };
    rewriter.replace(access.op, [whole])
}
