//! Ops that put vectors together from parts, or take them apart.

use stratir::prelude::*;
use stratir_ir::DenseElements;

use super::{is_poison, poison, with_constants};
use crate::memref::Mixed;
use crate::vector::lanes::*;
use crate::vector::*;

pub fn insert(op: Insert, folder: &mut Folder) -> Option<Folded> {
    let (value, dest) = (op.value_to_store(folder), op.dest(folder));
    if value.ty(folder) == dest.ty(folder) {
        return Some(value.into());
    }
    let sharpened = with_constants(folder, &op.position(folder), dest).map(|position| {
        let (constants, values) = Mixed::split(&position);
        op.set_operands(folder, &[&[value, dest], &values[..]].concat());
        op.set_static_position(folder, constants);
        Folded::InPlace
    });
    let hidden = dest.defined_by::<Insert>(folder).filter(|earlier| earlier.position(folder) == op.position(folder));
    if let Some(before) = hidden.map(|earlier| earlier.dest(folder)).filter(|&before| before != dest) {
        op.set_operand(folder, 1, before);
        return Some(Folded::InPlace);
    }
    let position = op.static_position(folder);
    if position.contains(&POISON) {
        return Some(poison(folder));
    }
    let constant = || {
        let (old, new) = (folder.constant(dest)?, folder.constant(value)?);
        (is_plain(&position) && is_cheap_to_rewrite(folder, dest)).then_some(())?;
        let shape = fixed_shape(folder, dest)?;
        overwritten(folder, old, new, lanes_of_block(&shape, &position, &shape[position.len()..]))
    };
    constant().map(Folded::from).or(sharpened)
}

pub fn shuffle(op: Shuffle, folder: &mut Folder) -> Option<Folded> {
    let (v1, v2, mask) = (op.v1(folder), op.v2(folder), op.mask(folder));
    let (shape, second) = (fixed_shape(folder, v1)?, fixed_shape(folder, v2)?);
    let length = *shape.first()?;
    for (whole, lanes) in [(v1, 0..length), (v2, length..length + second[0])] {
        if mask.iter().copied().eq(lanes) {
            return Some(whole.into());
        }
    }
    if is_poison(folder, v1) && is_poison(folder, v2) {
        return Some(poison(folder));
    }
    // Any number may stand for a poison lane, and the first that there is does.
    let side = |side| match is_poison(folder, side) {
        true => Some(None),
        false => folder.constant(side)?.as_dense(folder).map(Some),
    };
    let (left, right) = (side(v1).filter(|_| shape.len() == 1)?, side(v2)?);
    let filler = left.or(right)?.scalar(folder, 0)?;
    let lane = |&index: &i64| {
        let (side, index) = if index < length { (left, index) } else { (right, index - length) };
        side.and_then(|side| side.scalar(folder, index.try_into().ok()?)).unwrap_or(filler)
    };
    let lanes = DenseElements::from_scalars(folder, op.vector(folder).ty(folder), mask.iter().map(lane));
    Some(lanes.ok()?.intern(folder).into())
}

pub fn to_elements(op: ToElements, folder: &mut Folder) -> Option<Folded> {
    let source = op.source(folder);
    if let Some(listed) = source.defined_by::<FromElements>(folder) {
        return Some(Folded::Each(listed.elements(folder).into_iter().map(Folded::from).collect()));
    }
    let scalar = repeated_scalar(folder, source)?;
    Some(Folded::Each(vec![scalar.into(); op.result_count(folder)]))
}

pub fn from_elements(op: FromElements, folder: &mut Folder) -> Option<Folded> {
    let (elements, ty) = (op.elements(folder), op.dest(folder).ty(folder));
    if let Some(split) = elements.first()?.defined_by::<ToElements>(folder) {
        let source = split.source(folder);
        return (source.ty(folder) == ty && split.elements(folder) == elements).then_some(source.into());
    }
    let constants: Vec<_> = elements.iter().map(|&element| folder.constant(element)).collect::<Option<_>>()?;
    Some(DenseElements::from_scalars(folder, ty, constants).ok()?.intern(folder).into())
}

pub fn constant_mask(op: ConstantMask, folder: &mut Folder) -> Option<Folded> {
    let mask = op.result(folder);
    Attribute::splat(folder, mask.ty(folder), Attribute::bool(uniform_mask(folder, mask)?)).map(Folded::from)
}
