//! Making masks, and handing a `vector.mask` to the op under it.

use stratir::prelude::*;

use super::parts::*;
use super::rows::counting;
use crate::arith::{self, CmpIPredicate};
use crate::vector::{Broadcast, ConstantMask, CreateMask, Gather, Mask, TransferRead, TransferWrite};

/// How the bound of a mask is compared with the number of each lane.
#[derive(Clone, Copy, PartialEq)]
pub enum Bound {
    /// In 64 bits.
    Wide,
    /// In 32 bits, which it is trusted to fit in.
    Truncated,
    /// In 32 bits, after limiting it to the lanes that there are.
    Clamped,
}

pub fn constant_mask(op: ConstantMask, rewriter: &mut Rewriter) -> Rewrite {
    let (result, bounds) = (op.result(rewriter), op.mask_dim_sizes(rewriter));
    let (ty, vector, bound) = (result.ty(rewriter), type_of(rewriter, result), *bounds.first()?);
    let mask = match *vector.shape {
        [_, _, ..] => {
            fixed_rows(&vector)?;
            let row = ConstantMask::build(rewriter, part_type(rewriter, &vector, 1), bounds[1..].to_vec());
            let blank = arith::Constant::zero(rewriter, ty);
            fill(rewriter, blank, bound, |_, _| row)
        }
        [length] if 0 < bound && bound < length => {
            let lanes = (0..length).map(|lane| Attribute::bool(lane < bound));
            let lanes = stratir_ir::DenseElements::from_scalars(rewriter, ty, lanes).ok()?.intern(rewriter);
            arith::Constant::build(rewriter, lanes)
        }
        _ => arith::Constant::splat(rewriter, ty, Attribute::bool(bound > 0)),
    };
    rewriter.replace(op, [mask])
}

pub fn create_mask(op: CreateMask, rewriter: &mut Rewriter, comparison: Bound) -> Rewrite {
    let (result, bounds) = (op.result(rewriter), op.operands(rewriter));
    let (ty, vector) = (result.ty(rewriter), type_of(rewriter, result));
    let count = if vector.shape.is_empty() { 1 } else { fixed_rows(&vector)? };
    let mask = if vector.shape.len() > 1 {
        let row_type = part_type(rewriter, &vector, 1);
        let row = CreateMask::build(rewriter, row_type, &bounds[1..]);
        let (clear, blank) = (arith::Constant::zero(rewriter, row_type), arith::Constant::zero(rewriter, ty));
        fill(rewriter, blank, count, |rewriter, index| {
            let index = arith::Constant::index(rewriter, index);
            let is_set = arith::CmpI::build(rewriter, CmpIPredicate::Slt, index, bounds[0]);
            arith::Select::build(rewriter, is_set, row, clear)
        })
    } else {
        let (lane, mut bound) = (if comparison == Bound::Wide { Type::I64 } else { Type::I32 }, bounds[0]);
        let numbers = ty.with_scalar(rewriter, lane);
        let steps = counting(rewriter, numbers)?;
        if comparison == Bound::Clamped {
            let (none, all) = (arith::Constant::index(rewriter, 0), arith::Constant::index(rewriter, count));
            bound = arith::MaxSI::build(rewriter, bound, none);
            bound = arith::MinSI::build(rewriter, bound, all);
        }
        let bound = arith::IndexCast::build(rewriter, lane, bound);
        let bound = Broadcast::build(rewriter, numbers, bound);
        arith::CmpI::build(rewriter, CmpIPredicate::Slt, steps, bound)
    };
    rewriter.replace(op, [mask])
}

/// Takes transfers and gathers out of `vector.mask`, and gives them its mask as an operand.
#[pass(
    "lower-vector-mask",
    consumes("vector.mask", "vector.yield"),
    produces("vector.transfer_read", "vector.transfer_write", "vector.gather", "vector.transpose", "arith")
)]
#[non_exhaustive]
pub struct LowerVectorMask {}

impl Pass for LowerVectorMask {
    fn run(&self, op: Op, ir: &mut Ir) -> Result<()> {
        let mut patterns = Patterns::new();
        add_unmasking(&mut patterns);
        super::rewrite(&patterns, ir, op, |op, ir| op.dialect(ir) == "vector")
    }
}

pub fn add_unmasking(patterns: &mut Patterns) {
    patterns.add(|op: TransferRead, rewriter| unmask(*op, rewriter, TransferRead::MASK));
    patterns.add(|op: TransferWrite, rewriter| unmask(*op, rewriter, TransferWrite::MASK));
    patterns.add(|op: Gather, rewriter| unmask(*op, rewriter, Gather::MASK));
}

fn unmask(op: Op, rewriter: &mut Rewriter, field: Field) -> Rewrite {
    let around = Mask::of(rewriter, op)?;
    let (outer, passthru) = (around.mask(rewriter), around.passthru(rewriter));
    rewriter.move_to(InsertionPoint::Before(*around));
    let mask = both(rewriter, outer, op.values(rewriter, field).first().copied());
    let plain = rewriter.copy(op, &mut Mapping::new());
    plain.set_values(rewriter, field, &[mask]);
    match passthru {
        Some(passthru) => {
            let lanes = crate::vector::Transfer::of(rewriter, op)?.lanes_of(rewriter, outer, passthru.ty(rewriter));
            let chosen = arith::Select::build(rewriter, lanes, plain.result(rewriter, 0), passthru);
            rewriter.replace(around, [chosen])
        }
        None => rewriter.replace_with(around, plain),
    }
}

/// The lanes that `mask` picks and, if there is one, `other` too.
pub fn both(builder: &mut impl Build, mask: Value, other: Option<Value>) -> Value {
    other.map_or(mask, |other| arith::AndI::build(builder, mask, other))
}
