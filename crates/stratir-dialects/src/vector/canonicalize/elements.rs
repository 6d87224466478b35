//! Ops on single elements and rows.

use stratir::prelude::*;

use super::{replace_with_broadcast, replace_with_shape_cast};
use crate::vector::lanes::*;
use crate::vector::*;

pub fn extract_of_broadcast(op: Extract, rewriter: &mut Rewriter) -> Rewrite {
    let (input, result) = (repeated(rewriter, op.source(rewriter))?, op.result(rewriter));
    result.ty(rewriter).as_vector(rewriter)?;
    can_broadcast(&dims(rewriter, input), &dims(rewriter, result)).then_some(())?;
    replace_with_broadcast(*op, rewriter, input)
}

pub fn extract_all_of_shape_cast(op: Extract, rewriter: &mut Rewriter) -> Rewrite {
    let (source, result) = (op.source(rewriter), op.result(rewriter));
    let input = source.defined_by::<ShapeCast>(rewriter)?.source(rewriter);
    result.ty(rewriter).as_vector(rewriter)?;
    let dropped = op.static_position(rewriter).len();
    dims(rewriter, source)[..dropped].iter().all(|&dim| dim == (1, false)).then_some(())?;
    replace_with_shape_cast(*op, rewriter, input)
}

pub fn extract_of_listed(op: Extract, rewriter: &mut Rewriter) -> Rewrite {
    let (source, result, position) = (op.source(rewriter), op.result(rewriter), op.static_position(rewriter));
    let listed = source.defined_by::<FromElements>(rewriter).filter(|_| is_plain(&position))?;
    let first = lane_at(&fixed_shape(rewriter, source)?, &position);
    let elements = listed.operands_in(rewriter, first..first + count(&fixed_shape(rewriter, result)?));
    let part = FromElements::build(rewriter, result.ty(rewriter), &elements);
    rewriter.replace(op, [part])
}

pub fn insert_all(op: Insert, rewriter: &mut Rewriter) -> Rewrite {
    let (value, dropped) = (op.value_to_store(rewriter), op.static_position(rewriter).len());
    value.ty(rewriter).as_vector(rewriter)?;
    dims(rewriter, op.dest(rewriter))[..dropped].iter().all(|&dim| dim == (1, false)).then_some(())?;
    replace_with_broadcast(*op, rewriter, value)
}

/// Lists the elements, at the end of a chain of inserts that leaves nothing of the first vector.
pub fn list_inserts(op: Insert, rewriter: &mut Rewriter) -> Rewrite {
    const MAX_LANES: usize = 1 << 16;
    let ir: &Ir = rewriter;
    let result = op.result(ir);
    let continues = |user: Op| user.cast::<Insert>(ir).is_some_and(|next| next.dest(ir) == result);
    (!result.users(ir).any(continues)).then_some(())?;
    let shape = fixed_shape(ir, result).filter(|shape| count(shape) <= MAX_LANES)?;
    let (mut parts, mut is_set, mut missing) = (Vec::new(), vec![false; count(&shape)], count(&shape));
    for insert in std::iter::successors(Some(op), |insert| insert.dest(ir).defined_by::<Insert>(ir)) {
        let position = insert.static_position(ir);
        (is_plain(&position) && (insert == op || insert.result(ir).has_one_use(ir))).then_some(())?;
        if missing > 0 {
            let first = lane_at(&shape, &position);
            let lanes = &mut is_set[first..first + count(&shape[position.len()..])];
            missing -= lanes.iter().filter(|&&is_set| !is_set).count();
            lanes.fill(true);
            parts.push((first, insert.value_to_store(ir)));
        }
    }
    (missing == 0).then_some(())?;
    let mut elements = vec![result; is_set.len()];
    for (first, part) in parts.into_iter().rev() {
        let scalars = match part.ty(rewriter).as_vector(rewriter) {
            Some(_) => ToElements::create(rewriter, part).elements(rewriter),
            None => Values::from_elem(part, 1),
        };
        elements[first..first + scalars.len()].copy_from_slice(&scalars);
    }
    let listed = FromElements::build(rewriter, result.ty(rewriter), &elements);
    rewriter.replace(op, [listed])
}

pub fn elements_of_broadcast(op: ToElements, rewriter: &mut Rewriter) -> Rewrite {
    let source = op.source(rewriter);
    let input = source.defined_by::<Broadcast>(rewriter)?.source(rewriter);
    let (from, to) = (fixed_shape(rewriter, input)?, fixed_shape(rewriter, source)?);
    let scalars = ToElements::create(rewriter, input).elements(rewriter);
    let element = |lane| {
        let position = &position_of(&to, lane)[to.len() - from.len()..];
        scalars[lane_at(&from, &position.iter().zip(&from).map(|(index, size)| index % size).collect::<Vec<_>>())]
    };
    rewriter.replace(op, (0..count(&to)).map(element).collect::<Values>())
}

pub fn list_of_one_value(op: FromElements, rewriter: &mut Rewriter) -> Rewrite {
    let elements = op.elements(rewriter);
    elements.iter().all(|&element| element == elements[0]).then_some(())?;
    replace_with_broadcast(*op, rewriter, elements[0])
}

/// For elements that are, in order, all those of one part of another vector.
pub fn list_of_extracts(op: FromElements, rewriter: &mut Rewriter) -> Rewrite {
    let elements = op.elements(rewriter);
    let source = elements[0].defined_by::<Extract>(rewriter).filter(|_| elements.len() > 1)?.source(rewriter);
    let shape = fixed_shape(rewriter, source)?;
    let lane_of = |element: &Value| {
        let extract = element.defined_by::<Extract>(rewriter).filter(|extract| extract.source(rewriter) == source)?;
        Some(extract.static_position(rewriter)).filter(|position| is_plain(position)).map(|at| lane_at(&shape, &at))
    };
    let first = lane_of(&elements[0]).filter(|first| first % elements.len() == 0)?;
    let outer = (0..shape.len()).rfind(|&outer| count(&shape[outer..]) == elements.len())?;
    elements.iter().map(lane_of).eq((first..first + elements.len()).map(Some)).then_some(())?;
    let part = if outer == 0 { source } else { Extract::at(rewriter, source, &position_of(&shape, first)[..outer]) };
    replace_with_shape_cast(*op, rewriter, part)
}

pub fn shuffle_of_scalars(op: Shuffle, rewriter: &mut Rewriter) -> Rewrite {
    let &[side @ (0 | 1)] = op.mask(rewriter).as_slice() else { return None };
    dims(rewriter, op.v1(rewriter)).is_empty().then_some(())?;
    replace_with_broadcast(*op, rewriter, op.operand(rewriter, side as usize))
}

pub fn shuffle_to_interleave(op: Shuffle, rewriter: &mut Rewriter) -> Rewrite {
    let (v1, v2) = (op.v1(rewriter), op.v2(rewriter));
    let &[(length, _)] = dims(rewriter, v1).as_slice() else { return None };
    let alternates = op.mask(rewriter).into_iter().eq((0..length).flat_map(|lane| [lane, length + lane]));
    (alternates && v1.ty(rewriter) == v2.ty(rewriter)).then_some(())?;
    let result = Interleave::build(rewriter, v1, v2);
    rewriter.replace(op, [result])
}
