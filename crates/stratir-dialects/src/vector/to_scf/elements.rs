//! Transfers that go one element at a time.

use stratir::prelude::*;

use super::access::{Access, Direction, bounds, guarded, updated};
use crate::arith::MinSI;
use crate::vector::infer::vector_of;
use crate::vector::{Broadcast, ConstantMask, CreateMask, Extract, FromElements, Insert, Transpose};
use crate::{memref, scf};

/// Lowers a row that is not contiguous in a memref and, if `thoroughly`, all else that is no vector load or store.
pub fn lower(access: &Access, rewriter: &mut Rewriter, thoroughly: bool) -> Rewrite {
    let memref = access.place.base.ty(rewriter).as_memref(rewriter)?;
    let is_plain = access.has_plain_elements(rewriter);
    let has_unit_stride = memref.strided_layout(rewriter).is_some_and(|layout| layout.strides.last() == Some(&1));
    // A vector packs its lanes bit by bit, but a memref rounds each element up to a power of two of bytes.
    let is_padded = memref.element.bit_width(rewriter).is_some_and(|width| width < 8 || !width.is_power_of_two());
    let is_contiguous = access.place.is_minor_identity() && has_unit_stride && !(thoroughly && is_padded);
    let is_single = access.rank() <= 1 && access.place.dims.iter().all(Option::is_none);
    if is_single && (is_plain || memref.element == access.ty) && (thoroughly || access.rank() == 1) {
        return single(access, rewriter, memref.element);
    }
    (access.rank() == 1 && is_plain && !is_contiguous).then_some(())?;

    let lanes = access.dimensions(rewriter)[0];
    let [lower, upper, step] = bounds(rewriter, lanes);
    let start = match access.direction {
        Direction::Read(padding) => Some(Broadcast::build(rewriter, access.ty, padding)),
        Direction::Write(_) => None,
    };
    let each = scf::For::with_body(rewriter, lower, upper, step, start.as_slice(), |rewriter, index, state| {
        let place = access.row(rewriter, index).place;
        let condition = access.row_condition(rewriter, index);
        updated(rewriter, condition, state, |rewriter| match access.direction {
            Direction::Read(_) => {
                let element = memref::Load::build(rewriter, place.base, &place.indices);
                Values::from_elem(Insert::at(rewriter, element, state[0], &[index]), 1)
            }
            Direction::Write(vector) => {
                let element = Extract::at(rewriter, vector, &[index]);
                memref::Store::create(rewriter, element, place.base, &place.indices).results(rewriter)
            }
        })
    });
    rewriter.replace_with(access.op, each)
}

/// A transfer of one element of the memref, which a read may repeat.
fn single(access: &Access, rewriter: &mut Rewriter, element: Type) -> Rewrite {
    let place = &access.place;
    let condition = place.mask.map(|mask| Extract::at(rewriter, mask, &[0]));
    match access.direction {
        Direction::Read(padding) => {
            let load = |rewriter: &mut Rewriter| {
                Values::from_elem(memref::Load::build(rewriter, place.base, &place.indices), 1)
            };
            let value = guarded(rewriter, condition, &[element], load, |_| Values::from_elem(padding, 1))[0];
            let vector = Broadcast::build(rewriter, access.ty, value);
            rewriter.replace(access.op, [vector])
        }
        Direction::Write(vector) => {
            let value = if element == access.ty { vector } else { Extract::at(rewriter, vector, &[0; 0]) };
            updated(rewriter, condition, &[], |rewriter| {
                memref::Store::create(rewriter, value, place.base, &place.indices).results(rewriter)
            });
            rewriter.erase(access.op)
        }
    }
}

/// Writes the transpose of a `vector<4x[4]xT>`, which no register can hold, by gathering each of its rows in turn.
pub fn write_transposed(access: &Access, rewriter: &mut Rewriter) -> Rewrite {
    let Direction::Write(vector) = access.direction else { return None };
    let [rows @ (_, true), (columns, false)] = access.dimensions(rewriter)[..] else { return None };
    (access.rank() == 2 && access.place.is_minor_identity() && !access.place.in_bounds.contains(&false))
        .then_some(())?;
    let transpose = vector.defined_by::<Transpose>(rewriter).filter(|op| op.permutation(rewriter) == [1, 0])?;
    let (mut rows, mut limits) = (rows, [None::<memref::Mixed>; 2]);
    if let Some(mask) = access.place.mask {
        if let Some(mask) = mask.defined_by::<CreateMask>(rewriter) {
            limits = [0, 1].map(|dim| Some(mask.operand(rewriter, dim).into()));
        } else {
            let sizes = mask.defined_by::<ConstantMask>(rewriter)?.mask_dim_sizes(rewriter);
            (rows.0, limits[1]) = (sizes[0], Some(sizes[1].into()));
        }
    }

    let source = transpose.vector(rewriter);
    let columns: Values = (0..columns).map(|column| Extract::at(rewriter, source, &[column])).collect();
    let [lower, mut upper, step] = bounds(rewriter, rows);
    if let Some(limit) = limits[0].and_then(memref::Mixed::as_value) {
        upper = MinSI::build(rewriter, upper, limit);
    }
    let mask = limits[1].map(|limit| {
        let limit = limit.materialize(rewriter);
        CreateMask::build(rewriter, vector_of(rewriter, [(columns.len() as i64, false)], Type::I1), &[limit])
    });
    let tensor = access.tensor(rewriter);
    let each = scf::For::with_body(rewriter, lower, upper, step, &tensor, |rewriter, index, tensor| {
        let mut row = access.on(tensor).row(rewriter, index);
        let elements: Values = columns.iter().map(|&column| Extract::at(rewriter, column, &[index])).collect();
        (row.direction, row.place.mask) = (Direction::Write(FromElements::build(rewriter, row.ty, &elements)), mask);
        row.create(rewriter)
    });
    rewriter.replace_with(access.op, each)
}
