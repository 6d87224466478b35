//! Ops that only move elements: transposes, changes of shape, and slices.

use stratir::prelude::*;

use super::TransposeLowering;
use super::parts::*;
use super::rows::Blank;
use crate::ub;
use crate::vector::{
    ExtractStridedSlice, InsertStridedSlice, ScalableExtract, ScalableInsert, ShapeCast, Shuffle, Transpose,
};

fn shuffle(builder: &mut impl Build, first: Value, second: Value, lanes: impl IntoIterator<Item = i64>) -> Value {
    Shuffle::build(builder, first, second, lanes.into_iter().collect::<Vec<_>>())
}

pub fn transpose(op: Transpose, rewriter: &mut Rewriter, lowering: TransposeLowering) -> Rewrite {
    let (source, result) = (op.vector(rewriter), op.result(rewriter));
    let (from, to) = (type_of(rewriter, source), type_of(rewriter, result));
    let order: Vec<_> = op.permutation(rewriter).into_iter().map(|at| at as usize).collect();
    let long: Vec<_> = order.iter().copied().filter(|&at| from.shape[at] > 1 || from.scalable[at]).collect();
    let moved = order.iter().enumerate().rposition(|(to, &from)| to != from).map_or(0, |last| last + 1);
    let shuffles = matches!(lowering, TransposeLowering::Shuffle1d | TransposeLowering::Shuffle16x16);

    let transposed = if long.is_sorted() && (order.len() <= 2 || from.is_scalable()) {
        reshape(rewriter, source, &to)
    } else if from.scalable[..moved].contains(&true) {
        return None;
    } else if let [columns, rows] = *long
        && shuffles
        && rows < columns
        && !from.is_scalable()
    {
        let (rows, columns) = (from.shape[rows], from.shape[columns]);
        let shuffled = if lowering == TransposeLowering::Shuffle16x16 && (rows, columns) == (16, 16) {
            let square = reshape(rewriter, source, &VectorType::new(&[rows, columns], from.element));
            transpose_square(rewriter, square, rows)
        } else {
            let flat = reshape(rewriter, source, &VectorType::new(&[rows * columns], from.element));
            shuffle(rewriter, flat, flat, (0..rows * columns).map(|at| at % rows * columns + at / rows))
        };
        reshape(rewriter, shuffled, &to)
    } else {
        let blank = ub::Poison::build(rewriter, result.ty(rewriter));
        positions(&from.shape[..moved]).fold(blank, |whole, position| {
            let part = extract(rewriter, source, &position);
            insert(rewriter, part, whole, &order[..moved].iter().map(|&at| position[at]).collect::<Vec<_>>())
        })
    };
    rewriter.replace(op, [transposed])
}

/// Zipping each row of the upper half with its like in the lower half rotates the bits of every element's position
/// by one, so doing it once for each bit of `size`, a power of two, swaps row and column.
fn transpose_square(rewriter: &mut Rewriter, square: Value, size: i64) -> Value {
    let mut rows: Vec<_> = (0..size).map(|row| extract(rewriter, square, &[row])).collect();
    for _ in 0..size.ilog2() {
        let (upper, lower) = rows.split_at(rows.len() / 2);
        let zip = |(&upper, &lower)| {
            [0..size / 2, size / 2..size]
                .map(|half| shuffle(rewriter, upper, lower, half.flat_map(|at| [at, size + at])))
        };
        rows = upper.iter().zip(lower).flat_map(zip).collect();
    }
    let blank = ub::Poison::build(rewriter, square.ty(rewriter));
    fill(rewriter, blank, size, |_, row| rows[row as usize])
}

/// Moves the elements in the largest pieces that lie together in both shapes.
pub fn shape_cast(op: ShapeCast, rewriter: &mut Rewriter) -> Rewrite {
    let (source, result) = (op.source(rewriter), op.result(rewriter));
    let (from, to) = (type_of(rewriter, source), type_of(rewriter, result));
    let backwards = |ty: &VectorType| ty.shape.clone().into_iter().zip(ty.scalable.clone()).rev();
    let common = backwards(&from).zip(backwards(&to)).take_while(|(from, to)| from == to).count();
    let (from_outer, to_outer) = (&from.shape[..from.shape.len() - common], &to.shape[..to.shape.len() - common]);
    let is_scalable = from.scalable[..from_outer.len()].contains(&true);
    let only_last =
        |ty: &VectorType| ty.scalable.iter().position(|&scalable| scalable) == ty.shape.len().checked_sub(1);
    (!is_scalable || common == 0 && only_last(&from) && only_last(&to)).then_some(())?;

    let mut whole = ub::Poison::build(rewriter, result.ty(rewriter));
    let (from_size, to_size) = (from_outer.last().copied().unwrap_or(1), to_outer.last().copied().unwrap_or(1));
    let (size, count) = (greatest_common_divisor(from_size, to_size), from_outer.iter().product::<i64>());
    if size == 1 && !is_scalable {
        for index in 0..count {
            let part = extract(rewriter, source, &position_in(from_outer, index));
            whole = insert(rewriter, part, whole, &position_in(to_outer, index));
        }
        return rewriter.replace(op, [whole]);
    }
    let (from_rows, to_rows) = (&from_outer[..from_outer.len() - 1], &to_outer[..to_outer.len() - 1]);
    let blank = ub::Poison::build(rewriter, part_type(rewriter, &to, to_rows.len()));
    let (mut from_row, mut to_row) = (source, blank);
    for index in (0..count).step_by(size as usize) {
        let (from_offset, to_offset) = (index % from_size, index % to_size);
        if from_offset == 0 {
            from_row = extract(rewriter, source, &position_in(from_rows, index / from_size));
        }
        let piece = match is_scalable {
            _ if size == from_size => from_row,
            true => {
                let ty = VectorType { shape: [size].into_iter().collect(), ..type_of(rewriter, from_row) };
                ScalableExtract::build(rewriter, ty.intern(rewriter), from_row, from_offset)
            }
            false => ExtractStridedSlice::at(rewriter, from_row, &[from_offset], &[size]),
        };
        to_row = match is_scalable {
            _ if size == to_size => piece,
            true => ScalableInsert::build(rewriter, piece, to_row, to_offset),
            false => InsertStridedSlice::at(rewriter, piece, to_row, &[vec![to_offset], vec![0; common]].concat()),
        };
        if to_offset + size == to_size {
            whole = insert(rewriter, to_row, whole, &position_in(to_rows, index / to_size));
            to_row = blank;
        }
    }
    rewriter.replace(op, [whole])
}

fn greatest_common_divisor(a: i64, b: i64) -> i64 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}

pub fn extract_slice(op: ExtractStridedSlice, rewriter: &mut Rewriter) -> Rewrite {
    let (source, result) = (op.source(rewriter), op.result(rewriter));
    let (offsets, sizes, ty) = (op.offsets(rewriter), op.sizes(rewriter), type_of(rewriter, result));
    if source.ty(rewriter) == result.ty(rewriter) {
        return rewriter.replace(op, [source]);
    }
    let (first, count) = (*offsets.first()?, fixed_rows(&ty)?);
    let part = if offsets.len() == 1 && !ty.is_scalable() {
        shuffle(rewriter, source, source, first..first + count)
    } else {
        let blank = Blank::Zero.build(rewriter, result.ty(rewriter));
        let row_at = |rewriter: &mut Rewriter, index| extract(rewriter, source, &[first + index]);
        if offsets.len() == 1 {
            let rows: Values = (0..count).map(|index| row_at(rewriter, index)).collect();
            fill(rewriter, blank, count, |_, index| rows[index as usize])
        } else {
            fill(rewriter, blank, count, |rewriter, index| {
                let row = row_at(rewriter, index);
                ExtractStridedSlice::at(rewriter, row, &offsets[1..], &sizes[1..])
            })
        }
    };
    rewriter.replace(op, [part])
}

pub fn insert_slice(op: InsertStridedSlice, rewriter: &mut Rewriter) -> Rewrite {
    let (part, dest, offsets) = (op.value_to_store(rewriter), op.dest(rewriter), op.offsets(rewriter));
    let (from, to) = (type_of(rewriter, part), type_of(rewriter, dest));
    let (outer, inner) = offsets.split_at(to.shape.len() - from.shape.len());
    let whole = if from == to {
        part
    } else if !outer.is_empty() {
        let old = extract(rewriter, dest, outer);
        let new = InsertStridedSlice::at(rewriter, part, old, inner);
        insert(rewriter, new, dest, outer)
    } else if let (&[first], Some(count), Some(length)) = (inner, fixed_rows(&from), fixed_rows(&to)) {
        let widened = shuffle(rewriter, part, part, (0..length).map(|lane| if lane < count { lane } else { 0 }));
        let lanes =
            (0..length).map(|lane| if (first..first + count).contains(&lane) { lane - first } else { length + lane });
        shuffle(rewriter, widened, dest, lanes)
    } else {
        (0..fixed_rows(&from).filter(|_| inner.len() > 1)?).fold(dest, |whole, index| {
            let (row, old) = (extract(rewriter, part, &[index]), extract(rewriter, dest, &[inner[0] + index]));
            let new = InsertStridedSlice::at(rewriter, row, old, &inner[1..]);
            insert(rewriter, new, whole, &[inner[0] + index])
        })
    };
    rewriter.replace(op, [whole])
}
