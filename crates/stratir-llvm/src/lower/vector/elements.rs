use stratir::prelude::*;
use stratir_dialects::vector;

use super::row_type;
use crate::dialect as llvm;

/// A place in a converted vector.
pub struct Place {
    /// The way through the arrays.
    path: Vec<i64>,
    /// The place in the row at the end of the path, if a single element is meant.
    lane: Option<Lane>,
}

#[derive(Clone, Copy)]
enum Lane {
    Fixed(i64),
    Computed(Value),
}

impl Lane {
    fn value(self, rewriter: &mut Rewriter) -> Value {
        match self {
            Self::Fixed(index) => llvm::Constant::integer(rewriter, Type::I64, index),
            Self::Computed(value) => value,
        }
    }
}

impl Place {
    /// The place at `position` in a vector that has `rank` dimensions.
    pub fn new(position: &[i64], rank: usize) -> Self {
        match position.split_last() {
            _ if position.len() < rank => Self { path: position.to_vec(), lane: None },
            Some((&lane, path)) => Self { path: path.to_vec(), lane: Some(Lane::Fixed(lane)) },
            None => Self { path: Vec::new(), lane: Some(Lane::Fixed(0)) },
        }
    }

    fn of_op(rewriter: &mut Rewriter, whole: Value, position: &[i64], dynamic: &[Value]) -> Option<Self> {
        let mut place = Self::new(position, whole.ty(rewriter).shape(rewriter)?.len());
        rewriter.require(!place.path.contains(&DYNAMIC), "only the index in the last dimension may be dynamic")?;
        if let [index] = *dynamic {
            place.lane = Some(Lane::Computed(rewriter.converted(index)?));
        }
        Some(place)
    }

    fn follow_path(&self, rewriter: &mut Rewriter, whole: Value) -> Value {
        if self.path.is_empty() { whole } else { llvm::ExtractValue::at(rewriter, whole, &self.path) }
    }

    pub fn extract(&self, rewriter: &mut Rewriter, whole: Value) -> Value {
        let part = self.follow_path(rewriter, whole);
        let Some(lane) = self.lane.map(|lane| lane.value(rewriter)) else { return part };
        llvm::ExtractElement::build(rewriter, part, lane)
    }

    pub fn insert(&self, rewriter: &mut Rewriter, whole: Value, mut part: Value) -> Value {
        if let Some(lane) = self.lane {
            let (row, lane) = (self.follow_path(rewriter, whole), lane.value(rewriter));
            part = llvm::InsertElement::build(rewriter, row, part, lane);
        }
        if self.path.is_empty() { part } else { llvm::InsertValue::at(rewriter, whole, part, &self.path) }
    }
}

const POISON_INDEX: i64 = -1;

fn replace_by_poison(op: Op, rewriter: &mut Rewriter) -> Rewrite {
    let ty = rewriter.convert_type(op.result(rewriter, 0).ty(rewriter))?;
    let poison = llvm::Poison::build(rewriter, ty);
    rewriter.replace(op, [poison])
}

pub fn lower_extract(op: vector::Extract, rewriter: &mut Rewriter) -> Rewrite {
    let (source, position) = (op.source(rewriter), op.static_position(rewriter));
    if position.contains(&POISON_INDEX) {
        return replace_by_poison(*op, rewriter);
    }
    let whole = rewriter.converted(source)?;
    let place = Place::of_op(rewriter, source, &position, &op.dynamic_position(rewriter))?;
    let part = place.extract(rewriter, whole);
    rewriter.replace(op, [part])
}

pub fn lower_insert(op: vector::Insert, rewriter: &mut Rewriter) -> Rewrite {
    let (dest, position) = (op.dest(rewriter), op.static_position(rewriter));
    if position.contains(&POISON_INDEX) {
        return replace_by_poison(*op, rewriter);
    }
    let (part, whole) = (rewriter.converted(op.value_to_store(rewriter))?, rewriter.converted(dest)?);
    let place = Place::of_op(rewriter, dest, &position, &op.dynamic_position(rewriter))?;
    let whole = place.insert(rewriter, whole, part);
    rewriter.replace(op, [whole])
}

pub fn lower_from_elements(op: vector::FromElements, rewriter: &mut Rewriter) -> Rewrite {
    let (ty, elements) = (row_type(rewriter, op.dest(rewriter))?, rewriter.converted_all(&op.elements(rewriter))?);
    let mut row = llvm::Poison::build(rewriter, ty);
    for (lane, element) in (0..).zip(elements) {
        row = Place::new(&[lane], 1).insert(rewriter, row, element);
    }
    rewriter.replace(op, [row])
}

pub fn lower_to_elements(op: vector::ToElements, rewriter: &mut Rewriter) -> Rewrite {
    row_type(rewriter, op.source(rewriter))?;
    let row = rewriter.converted(op.source(rewriter))?;
    for (lane, old) in (0..).zip(op.elements(rewriter)) {
        if !old.is_unused(rewriter) {
            let new = Place::new(&[lane], 1).extract(rewriter, row);
            rewriter.replace_value(old, &[new]);
        }
    }
    rewriter.erase(op)
}
