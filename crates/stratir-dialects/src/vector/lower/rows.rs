//! Ops on many rows that are the same op on each.

use stratir::prelude::*;

use super::parts::*;
use crate::arith::{self, CmpIPredicate};
use crate::memref::Mixed;
use crate::ub;
use crate::vector::{Broadcast, Extract, FromElements, Insert, Mask, Step, ToElements};

/// What the rows of a result are put into. They cover all of it, so this only keeps the text as upstream's.
#[derive(Clone, Copy)]
pub enum Blank {
    Zero,
    Poison,
}

impl Blank {
    pub fn build(self, builder: &mut impl Build, ty: Type) -> Value {
        let element = ty.scalar(builder);
        let has_zero = element == Type::INDEX || element.is_float(builder) || element.is_signless_integer(builder);
        match self {
            Self::Zero if has_zero => arith::Constant::zero(builder, ty),
            _ => ub::Poison::build(builder, ty),
        }
    }
}

/// Repeats `op` for each index of the first dimension of its vectors.
pub fn peel(op: Op, rewriter: &mut Rewriter, blank: Blank) -> Rewrite {
    repeat(op, rewriter, blank, 1)
}

/// Repeats `op` for each row of its vectors.
pub fn unroll(op: Op, rewriter: &mut Rewriter, blank: Blank) -> Rewrite {
    repeat(op, rewriter, blank, usize::MAX)
}

fn repeat(op: Op, rewriter: &mut Rewriter, blank: Blank, most: usize) -> Rewrite {
    let is_vector = |ir: &Ir, value: Value| value.ty(ir).as_vector(ir).is_some();
    let ty = type_of(rewriter, *op.operands(rewriter).last()?);
    let depth = ty.scalable.split_last()?.1.iter().take(most).take_while(|&&scalable| !scalable).count();
    let gives_vectors = op.results(rewriter).iter().all(|&result| is_vector(rewriter, result));
    (depth > 0 && gives_vectors && Mask::of(rewriter, op).is_none()).then_some(())?;

    let mut wholes: Values = op.result_types(rewriter).into_iter().map(|ty| blank.build(rewriter, ty)).collect();
    for position in positions(&ty.shape[..depth]) {
        let mut state = op.state(rewriter);
        for operand in &mut state.operands {
            if is_vector(rewriter, *operand) {
                *operand = extract(rewriter, *operand, &position);
            }
        }
        state.result_types =
            wholes.iter().map(|&whole| part_type(rewriter, &type_of(rewriter, whole), depth)).collect();
        for (whole, row) in wholes.iter_mut().zip(rewriter.insert(&state).results(rewriter)) {
            *whole = insert(rewriter, row, *whole, &position);
        }
    }
    rewriter.replace(op, wholes)
}

/// Leaves only broadcasts of scalars.
pub fn broadcast(op: Broadcast, rewriter: &mut Rewriter) -> Rewrite {
    let (source, result) = (op.source(rewriter), op.vector(rewriter));
    let (from, to) = (source.ty(rewriter).as_vector(rewriter)?.clone(), type_of(rewriter, result));
    let ty = result.ty(rewriter);
    if from == to {
        return rewriter.replace(op, [source]);
    } else if to.shape.len() == 1 {
        let element = extract(rewriter, source, &[0][..from.shape.len()]);
        let row = Broadcast::build(rewriter, ty, element);
        return rewriter.replace(op, [row]);
    }
    let (count, row_type) = (fixed_rows(&to)?, part_type(rewriter, &to, 1));
    let row_at = |rewriter: &mut Rewriter, position: &[i64]| {
        let part = if position.is_empty() { source } else { extract(rewriter, source, position) };
        Broadcast::build(rewriter, row_type, part)
    };
    let repeated = match from.shape.len() < to.shape.len() {
        true => Some(row_at(rewriter, &[])),
        false => (from.shape[0] != count).then(|| row_at(rewriter, &[0])),
    };
    let blank = ub::Poison::build(rewriter, ty);
    let whole = fill(rewriter, blank, count, |rewriter, index| repeated.unwrap_or_else(|| row_at(rewriter, &[index])));
    rewriter.replace(op, [whole])
}

pub fn from_elements(op: FromElements, rewriter: &mut Rewriter) -> Rewrite {
    let (ty, elements) = (type_of(rewriter, op.dest(rewriter)), op.elements(rewriter));
    let count = fixed_rows(&ty).filter(|_| ty.shape.len() > 1)?;
    let (row_type, length) = (part_type(rewriter, &ty, 1), elements.len() / count as usize);
    let blank = ub::Poison::build(rewriter, op.dest(rewriter).ty(rewriter));
    let whole = fill(rewriter, blank, count, |rewriter, index| {
        FromElements::build(rewriter, row_type, &elements[index as usize * length..][..length])
    });
    rewriter.replace(op, [whole])
}

pub fn to_elements(op: ToElements, rewriter: &mut Rewriter) -> Rewrite {
    let (source, ty) = (op.source(rewriter), type_of(rewriter, op.source(rewriter)));
    let count = fixed_rows(&ty).filter(|_| ty.shape.len() > 1)?;
    let rows: Values = (0..count).map(|index| extract(rewriter, source, &[index])).collect();
    let elements: Values =
        rows.into_iter().flat_map(|row| ToElements::create(rewriter, row).elements(rewriter)).collect();
    rewriter.replace(op, elements)
}

pub fn step(op: Step, rewriter: &mut Rewriter) -> Rewrite {
    let steps = counting(rewriter, op.result(rewriter).ty(rewriter))?;
    rewriter.replace(op, [steps])
}

/// The constant 0, 1, 2 and so on, if `ty` has a fixed length.
pub fn counting(builder: &mut impl Build, ty: Type) -> Option<Value> {
    let vector = ty.as_vector(builder).filter(|vector| !vector.is_scalable())?;
    let numbers = (0..vector.shape.iter().product()).map(|lane| Attribute::integer(builder, vector.element, lane));
    let numbers = stratir_ir::DenseElements::from_scalars(builder, ty, numbers).ok()?.intern(builder);
    Some(arith::Constant::build(builder, numbers))
}

/// A position that picks a row at run time, which no register file can do.
struct Choice {
    position: Vec<Mixed>,
    /// The first place in it that is not fixed, and the index there.
    at: usize,
    index: Value,
    count: i64,
}

impl Choice {
    fn of(ty: &VectorType, position: Vec<Mixed>) -> Option<Self> {
        let (at, index) = position.iter().enumerate().find_map(|(at, index)| Some((at, index.as_value()?)))?;
        let is_poison = position.iter().any(|index| index.or_dynamic() == -1);
        (at + 1 < ty.shape.len() && !ty.scalable[at] && !is_poison).then(|| Self {
            position,
            at,
            index,
            count: ty.shape[at],
        })
    }

    /// The position, if the index were `row`.
    fn assuming(&self, row: i64) -> Vec<Mixed> {
        let mut position = self.position.clone();
        position[self.at] = row.into();
        position
    }

    fn select(&self, builder: &mut impl Build, row: i64, chosen: Value, other: Value) -> Value {
        let row = arith::Constant::index(builder, row);
        let is_chosen = arith::CmpI::build(builder, CmpIPredicate::Eq, self.index, row);
        arith::Select::build(builder, is_chosen, chosen, other)
    }
}

pub fn extract_chosen(op: Extract, rewriter: &mut Rewriter) -> Rewrite {
    let source = op.source(rewriter);
    let choice = Choice::of(&type_of(rewriter, source), op.position(rewriter))?;
    let mut chosen = None;
    for row in 0..choice.count {
        let part = Extract::at(rewriter, source, &choice.assuming(row));
        chosen = Some(chosen.map_or(part, |other| choice.select(rewriter, row, part, other)));
    }
    rewriter.replace(op, [chosen?])
}

pub fn insert_chosen(op: Insert, rewriter: &mut Rewriter) -> Rewrite {
    let (part, dest) = (op.value_to_store(rewriter), op.dest(rewriter));
    let choice = Choice::of(&type_of(rewriter, dest), op.position(rewriter))?;
    let mut whole = dest;
    for row in 0..choice.count {
        let position = choice.assuming(row);
        let (outer, inner) = position.split_at(choice.at + 1);
        let old = Extract::at(rewriter, dest, outer);
        let new = if inner.is_empty() { part } else { Insert::at(rewriter, part, old, inner) };
        let new = choice.select(rewriter, row, new, old);
        whole = Insert::at(rewriter, new, whole, outer);
    }
    rewriter.replace(op, [whole])
}
