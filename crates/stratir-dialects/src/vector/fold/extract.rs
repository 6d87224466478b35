//! Looking through what made a vector, for the place that an extracted part came from.

use stratir::prelude::*;

use super::{is_poison, poison, uniform, with_constants};
use crate::memref::Mixed;
use crate::vector::lanes::*;
use crate::vector::*;

/// Another vector and position that hold the same part.
type Origin = Option<(Value, Vec<i64>)>;

pub fn extract(op: Extract, folder: &mut Folder) -> Option<Folded> {
    let (source, ty) = (op.source(folder), op.result(folder).ty(folder));
    if source.ty(folder) == ty {
        return Some(source.into());
    }
    let sharpened = with_constants(folder, &op.position(folder), source);
    let sharpened = sharpened.and_then(|position| retarget(op, folder, source, &position));
    let position = op.static_position(folder);
    if is_poison(folder, source) || position.contains(&POISON) {
        return Some(poison(folder));
    }
    let in_place = |folder: &mut Folder| {
        is_plain(&position).then_some(())?;
        let origins = [of_extract, of_inserts, of_shuffle, of_shape_cast, of_slice, of_inserted_slices];
        let (origin, position) = origins.iter().find_map(|origin| origin(folder, source, &position))?;
        retarget(op, folder, origin, &position.into_iter().map(Mixed::Static).collect::<Vec<_>>())
    };
    uniform(*op, folder)
        .or_else(|| of_listed_lanes(op, folder, &position))
        .or_else(|| of_broadcast(op, folder))
        .or_else(|| in_place(folder))
        .or(sharpened)
}

fn retarget(op: Extract, folder: &mut Folder, source: Value, position: &[Mixed]) -> Option<Folded> {
    if source.ty(folder) == op.result(folder).ty(folder) {
        return Some(source.into());
    }
    let is_same = source == op.source(folder) && position == op.position(folder);
    if is_same || source.ty(folder).as_vector(folder).is_none() {
        return None;
    }
    let (constants, mut operands) = Mixed::split(position);
    operands.insert(0, source);
    op.set_operands(folder, &operands);
    op.set_static_position(folder, constants);
    Some(Folded::InPlace)
}

fn of_listed_lanes(op: Extract, folder: &Folder, position: &[i64]) -> Option<Folded> {
    let (source, ty) = (op.source(folder), op.result(folder).ty(folder));
    let shape = fixed_shape(folder, source).filter(|_| is_plain(position))?;
    let (first, is_scalar) = (lane_at(&shape, position), ty.as_vector(folder).is_none());
    if let Some(listed) = source.defined_by::<FromElements>(folder) {
        return is_scalar.then(|| listed.operand(folder, first).into());
    }
    let dense = folder.constant(source)?.as_dense(folder)?;
    let lanes = first..first + count(&shape[position.len()..]);
    if is_scalar { dense.scalar(folder, first) } else { picked(folder, dense, ty, lanes) }.map(Folded::from)
}

fn of_broadcast(op: Extract, folder: &mut Folder) -> Option<Folded> {
    let input = repeated(folder, op.source(folder))?;
    let (from, part, position) = (dims(folder, input), dims(folder, op.result(folder)), op.position(folder));
    let outer = from.strip_suffix(part.as_slice())?;
    let kept = position[position.len() - outer.len()..].iter().zip(outer);
    let position: Vec<_> =
        kept.map(|(&index, &dim)| if dim == (1, false) { Mixed::Static(0) } else { index }).collect();
    retarget(op, folder, input, &position)
}

fn of_extract(ir: &Ir, source: Value, position: &[i64]) -> Origin {
    let inner = source.defined_by::<Extract>(ir).filter(|inner| inner.source(ir) != source)?;
    let outer = inner.static_position(ir);
    is_plain(&outer).then(|| (inner.source(ir), [&outer, position].concat()))
}

/// The most ops that one fold looks through, which also ends the search in a graph region with a cycle.
const MAX_CHAIN: usize = 4096;

/// Goes past transposes and past inserts elsewhere, up to the insert that holds the part or the start of the chain.
fn of_inserts(ir: &Ir, source: Value, position: &[i64]) -> Origin {
    source.defining_op(ir).filter(|op| op.is::<Insert>(ir) || op.is::<Transpose>(ir))?;
    // For each dimension of `vector`, an index, or a negative number that names a dimension of the part.
    let free: Vec<i64> = (1..=dims(ir, source).len() - position.len()).map(|axis| -(axis as i64)).collect();
    let (mut vector, mut place) = (source, [position, &free].concat());
    for _ in 0..MAX_CHAIN {
        if let Some(transpose) = vector.defined_by::<Transpose>(ir) {
            for (axis, index) in transpose.permutation(ir).into_iter().zip(place.clone()) {
                place[axis as usize] = index;
            }
            vector = transpose.vector(ir);
            continue;
        }
        let Some(insert) = vector.defined_by::<Insert>(ir) else { break };
        let written = insert.static_position(ir);
        if is_plain(&written) && place.starts_with(&written) {
            vector = insert.value_to_store(ir);
            place.drain(..written.len());
            break;
        }
        written
            .iter()
            .zip(&place)
            .any(|(&written, &read)| written >= 0 && read >= 0 && written != read)
            .then_some(())?;
        vector = insert.dest(ir);
    }
    Some((vector, place.strip_suffix(free.as_slice())?.to_vec()))
}

fn of_shuffle(ir: &Ir, source: Value, position: &[i64]) -> Origin {
    let shuffle = source.defined_by::<Shuffle>(ir)?;
    let (&[index], &[(length, _)]) = (position, dims(ir, shuffle.v1(ir)).as_slice()) else { return None };
    let lane = *shuffle.mask(ir).get(index as usize)?;
    Some(if lane < length { (shuffle.v1(ir), vec![lane]) } else { (shuffle.v2(ir), vec![lane - length]) })
}

fn of_shape_cast(ir: &Ir, source: Value, position: &[i64]) -> Origin {
    let input = source.defined_by::<ShapeCast>(ir)?.source(ir);
    let (from, to) = (dims(ir, input), dims(ir, source));
    let (outer, part) = to.split_at(position.len());
    // Scalable dimensions may be within the part, but lanes cannot be counted across them.
    let sizes = |dims: &[(i64, bool)]| -> Option<Vec<i64>> {
        dims.iter().try_fold(1_i64, |count, dim| count.checked_mul(dim.0))?;
        dims.iter().map(|&(size, is_scalable)| (!is_scalable).then_some(size)).collect()
    };
    let from = from.strip_suffix(part)?;
    if let ([(_, true)], Some((&(_, true), units))) = (from, outer.split_last()) {
        return units.iter().all(|&dim| dim == (1, false)).then(|| (input, position[units.len()..].to_vec()));
    }
    Some((input, position_of(&sizes(from)?, lane_at(&sizes(outer)?, position))))
}

fn of_slice(ir: &Ir, source: Value, position: &[i64]) -> Origin {
    let slice = source.defined_by::<ExtractStridedSlice>(ir)?;
    let (input, offsets) = (slice.source(ir), slice.offsets(ir));
    let shifted = position.iter().enumerate().map(|(axis, index)| index + offsets.get(axis).unwrap_or(&0));
    (dims(ir, input)[position.len()..] == dims(ir, source)[position.len()..]).then(|| (input, shifted.collect()))
}

fn of_inserted_slices(ir: &Ir, source: Value, position: &[i64]) -> Origin {
    let part = &dims(ir, source)[position.len()..];
    let chain = std::iter::successors(source.defined_by::<InsertStridedSlice>(ir), |op| op.dest(ir).defined_by(ir));
    for insert in chain.take(MAX_CHAIN) {
        let (block, offsets) = (dims(ir, insert.value_to_store(ir)), insert.offsets(ir));
        let added = offsets.len() - block.len();
        (added <= position.len()).then_some(())?;
        let sizes = std::iter::repeat_n(1, added).chain(block.iter().map(|dim| dim.0));
        let within: Vec<i64> = position.iter().zip(&offsets).map(|(index, offset)| index - offset).collect();
        if within.iter().zip(sizes).all(|(index, size)| (0..size).contains(index)) {
            return block.ends_with(part).then(|| (insert.value_to_store(ir), within[added..].to_vec()));
        }
    }
    None
}

pub fn extract_slice(op: ExtractStridedSlice, folder: &mut Folder) -> Option<Folded> {
    let (source, result) = (op.source(folder), op.result(folder));
    if source.ty(folder) == result.ty(folder) {
        return Some(source.into());
    }
    if let Some((inserted, offsets)) = slice_of_inserted_slices(op, folder) {
        op.set_operand(folder, 0, inserted);
        op.set_offsets(folder, offsets);
        return Some(Folded::InPlace);
    }
    let dense = folder.constant(source)?.as_dense(folder)?;
    uniform(*op, folder).or_else(|| {
        let (shape, block, offsets) = (fixed_shape(folder, source)?, fixed_shape(folder, result)?, op.offsets(folder));
        picked(folder, dense, result.ty(folder), lanes_of_block(&shape, &offsets, &block)).map(Folded::from)
    })
}

fn slice_of_inserted_slices(op: ExtractStridedSlice, ir: &Ir) -> Origin {
    let (offsets, part) = (op.offsets(ir), dims(ir, op.result(ir)));
    let first = op.source(ir).defined_by::<InsertStridedSlice>(ir);
    for insert in std::iter::successors(first, |op| op.dest(ir).defined_by(ir)).take(MAX_CHAIN) {
        let (block, starts) = (dims(ir, insert.value_to_store(ir)), insert.offsets(ir));
        (block.len() == part.len()).then_some(())?;
        let within: Vec<i64> = (0..part.len()).map(|axis| offsets.get(axis).unwrap_or(&0) - starts[axis]).collect();
        let spans = || (0..part.len()).map(|axis| (within[axis], within[axis] + part[axis].0, block[axis].0));
        if spans().all(|(start, end, size)| start >= 0 && end <= size) {
            return Some((insert.value_to_store(ir), within[..offsets.len()].to_vec()));
        }
        spans().any(|(start, end, size)| end <= 0 || start >= size).then_some(())?;
    }
    None
}
