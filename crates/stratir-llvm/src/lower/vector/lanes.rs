//! Ops that fill, rearrange or compute on the lanes of one row.

use stratir::prelude::*;
use stratir_dialects::arith::{self, CmpIPredicate};
use stratir_dialects::vector;

use super::{lane_count, row_type};
use crate::dialect as llvm;
use crate::lower::elementwise::{may_unroll, positions};
use crate::lower::index_type;

pub fn lower_broadcast(op: vector::Broadcast, rewriter: &mut Rewriter) -> Rewrite {
    let (source, original) = (op.source(rewriter), op.vector(rewriter).ty(rewriter));
    rewriter.require(source.ty(rewriter).as_vector(rewriter).is_none(), "its source is a vector")?;
    let (scalar, ty) = (rewriter.converted(source)?, rewriter.convert_type(original)?);
    let shape = original.shape(rewriter)?.to_vec();
    let outer = &shape[..shape.len().saturating_sub(1)];
    may_unroll(rewriter, outer)?;
    may_unroll(rewriter, &shape[outer.len()..])?;
    let row_type = llvm::member_type(rewriter, ty, outer.iter().map(|_| 0))?;

    let whole = (!outer.is_empty()).then(|| llvm::Poison::build(rewriter, ty));
    let (poison, zero) = (llvm::Poison::build(rewriter, row_type), llvm::Constant::integer(rewriter, Type::I32, 0));
    let mut row = llvm::InsertElement::build(rewriter, poison, scalar, zero);
    if let Some(&lanes) = shape.last() {
        row = llvm::ShuffleVector::build(
            rewriter,
            row,
            if whole.is_some() { row } else { poison },
            vec![0; lanes as usize],
        );
    }
    let filled = whole.map_or(row, |whole| {
        positions(outer).fold(whole, |whole, position| llvm::InsertValue::at(rewriter, whole, row, &position))
    });
    rewriter.replace(op, [filled])
}

pub fn lower_shuffle(op: vector::Shuffle, rewriter: &mut Rewriter) -> Rewrite {
    let (sources, mask) = (rewriter.converted_all(&op.operands(rewriter))?, op.mask(rewriter));
    let shape = op.v1(rewriter).ty(rewriter).shape(rewriter)?;
    let (has_rows, first_length) = (shape.len() > 1, shape.first().copied().unwrap_or(1));
    if !has_rows && sources[0].ty(rewriter) == sources[1].ty(rewriter) {
        let shuffled = shuffle(rewriter, sources[0], sources[1], mask);
        return rewriter.replace(op, [shuffled]);
    }
    let (ty, index) = (rewriter.convert_type(op.vector(rewriter).ty(rewriter))?, index_type(rewriter));
    let mut whole = llvm::Poison::build(rewriter, ty);
    for (to, from) in (0..).zip(mask).filter(|&(_, from)| from >= 0) {
        let (source, from) = if from < first_length { (sources[0], from) } else { (sources[1], from - first_length) };
        whole = if has_rows {
            let row = llvm::ExtractValue::at(rewriter, source, &[from]);
            llvm::InsertValue::at(rewriter, whole, row, &[to])
        } else {
            let from = llvm::Constant::index(rewriter, index, from);
            let element = llvm::ExtractElement::build(rewriter, source, from);
            let to = llvm::Constant::index(rewriter, index, to);
            llvm::InsertElement::build(rewriter, whole, element, to)
        };
    }
    rewriter.replace(op, [whole])
}

fn shuffle(rewriter: &mut Rewriter, first: Value, second: Value, lanes: impl IntoIterator<Item = i64>) -> Value {
    llvm::ShuffleVector::build(rewriter, first, second, lanes.into_iter().map(|lane| lane as i32).collect::<Vec<_>>())
}

pub fn lower_interleave(op: vector::Interleave, rewriter: &mut Rewriter) -> Rewrite {
    let ty = row_type(rewriter, op.lhs(rewriter))?;
    let (lhs, rhs) = (rewriter.converted(op.lhs(rewriter))?, rewriter.converted(op.rhs(rewriter))?);
    let mixed = match lane_count(rewriter, ty) {
        (_, true) => llvm::VectorInterleave2::build(rewriter, lhs, rhs),
        (lanes, false) => {
            may_unroll(rewriter, &[lanes])?;
            shuffle(rewriter, lhs, rhs, (0..lanes).flat_map(|lane| [lane, lanes + lane]))
        }
    };
    rewriter.replace(op, [mixed])
}

pub fn lower_deinterleave(op: vector::Deinterleave, rewriter: &mut Rewriter) -> Rewrite {
    let (ty, source) = (row_type(rewriter, op.source(rewriter))?, rewriter.converted(op.source(rewriter))?);
    let halves = match lane_count(rewriter, ty) {
        (_, true) => {
            let pair = llvm::VectorDeinterleave2::build(rewriter, source);
            [0, 1].map(|half| llvm::ExtractValue::at(rewriter, pair, &[half]))
        }
        (lanes, false) => {
            may_unroll(rewriter, &[lanes])?;
            let poison = llvm::Poison::build(rewriter, ty);
            [0, 1].map(|first| shuffle(rewriter, source, poison, (first..lanes).step_by(2)))
        }
    };
    rewriter.replace(op, halves)
}

pub fn lower_bitcast(op: vector::BitCast, rewriter: &mut Rewriter) -> Rewrite {
    let (ty, source) = (row_type(rewriter, op.result(rewriter))?, rewriter.converted(op.source(rewriter))?);
    let cast = llvm::Bitcast::build(rewriter, ty, source);
    rewriter.replace(op, [cast])
}

pub fn lower_fma(op: vector::Fma, rewriter: &mut Rewriter) -> Rewrite {
    let (ty, x) = (row_type(rewriter, op.result(rewriter))?, rewriter.converted_all(&op.operands(rewriter))?);
    rewriter.require(ty.scalar(rewriter).is_float(rewriter), "LLVM has no arithmetic on this float format")?;
    let sum = llvm::FMulAdd::build(rewriter, x[0], x[1], x[2]);
    rewriter.replace(op, [sum])
}

pub fn lower_scalable_extract(op: vector::ScalableExtract, rewriter: &mut Rewriter) -> Rewrite {
    let (ty, source) = (row_type(rewriter, op.result(rewriter))?, rewriter.converted(op.source(rewriter))?);
    let part = llvm::VectorExtract::build(rewriter, ty, source, op.pos(rewriter));
    rewriter.replace(op, [part])
}

pub fn lower_scalable_insert(op: vector::ScalableInsert, rewriter: &mut Rewriter) -> Rewrite {
    let (part, dest) = (rewriter.converted(op.value_to_store(rewriter))?, rewriter.converted(op.dest(rewriter))?);
    let whole = llvm::VectorInsert::build(rewriter, dest, part, op.pos(rewriter));
    rewriter.replace(op, [whole])
}

pub fn lower_vscale(op: vector::VectorScale, rewriter: &mut Rewriter) -> Rewrite {
    let index = index_type(rewriter);
    let scale = llvm::VScale::build(rewriter, index);
    rewriter.replace(op, [scale])
}

fn require_scalable(rewriter: &mut Rewriter, row: Type) -> Option<()> {
    rewriter.require(lane_count(rewriter, row).1, "its length is fixed; see `vector-expand`")
}

pub fn lower_step(op: vector::Step, rewriter: &mut Rewriter) -> Rewrite {
    let ty = row_type(rewriter, op.result(rewriter))?;
    require_scalable(rewriter, ty)?;
    let steps = llvm::StepVector::build(rewriter, ty);
    rewriter.replace(op, [steps])
}

/// `lane` is the integer type that the lanes are counted in.
pub fn lower_create_mask(op: vector::CreateMask, rewriter: &mut Rewriter, lane: Type) -> Rewrite {
    let ty = row_type(rewriter, op.result(rewriter))?;
    require_scalable(rewriter, ty)?;
    let numbers = ty.with_scalar(rewriter, lane);
    let steps = llvm::StepVector::build(rewriter, numbers);
    let bound = arith::IndexCast::build(rewriter, lane, op.operand(rewriter, 0));
    let bounds = vector::Broadcast::build(rewriter, numbers, bound);
    let mask = arith::CmpI::build(rewriter, CmpIPredicate::Slt, steps, bounds);
    rewriter.replace(op, [mask])
}
