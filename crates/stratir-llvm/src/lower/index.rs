//! Arithmetic on `index`, once its width is known.

use std::cmp::Ordering;

use llvm::ICmpPredicate::{self, *};
use stratir::prelude::*;
use stratir_dialects::index;

use super::arith::lower_to;
use super::{LlvmOptions, index_type};
use crate::dialect as llvm;

/// Lowers the `index` dialect to the LLVM dialect.
#[pass("convert-index-to-llvm", consumes("index"), produces("llvm"))]
#[non_exhaustive]
pub struct ConvertIndexToLlvm {
    /// The width of `index`; 0 for what the data layout says, which is 64 by default.
    pub index_bitwidth: u32,
}

impl Pass for ConvertIndexToLlvm {
    fn run(&self, op: Op, ir: &mut Ir) -> Result<()> {
        LlvmOptions::with_index_bitwidth(self.index_bitwidth).lower(op, ir, populate)
    }
}

macro_rules! counterparts {
    ($($source:ident => $target:ident),*) => { [$((index::$source::definition(), llvm::$target::definition())),*] };
}

pub(super) fn populate(conversion: &mut Conversion, _: LlvmOptions) {
    let patterns = &mut conversion.patterns;
    let direct = counterparts! {
        Add => Add, Sub => Sub, Mul => Mul, DivS => SDiv, DivU => UDiv, RemS => SRem, RemU => URem, MaxS => SMax,
        MaxU => UMax, MinS => SMin, MinU => UMin, Shl => Shl, ShrS => AShr, ShrU => LShr, And => And, Or => Or, XOr => Xor
    };
    for (source, target) in direct {
        patterns.add_for(source, move |op, rewriter| lower_to(op, rewriter, target));
    }
    patterns.add_for(index::CeilDivS::definition(), |op, rewriter| lower_rounding_division(op, rewriter, 1));
    patterns.add_for(index::FloorDivS::definition(), |op, rewriter| lower_rounding_division(op, rewriter, -1));
    patterns.add_for(index::CastS::definition(), |op, rewriter| lower_cast(op, rewriter, true));
    patterns.add_for(index::CastU::definition(), |op, rewriter| lower_cast(op, rewriter, false));
    patterns.add(lower_ceil_div_u).add(lower_cmp).add(lower_size_of).add(lower_constant).add(lower_bool_constant);
}

fn operand_pair(op: Op, rewriter: &mut Rewriter) -> Option<(Value, Value)> {
    Some((rewriter.converted(op.operand(rewriter, 0))?, rewriter.converted(op.operand(rewriter, 1))?))
}

/// Divides toward zero, and takes a `step` of 1 or -1 if that rounded the other way.
///
/// The operands go into the division as they are. Negating or offsetting them first, to save the remainder,
/// overflows at the ends of the range.
fn lower_rounding_division(op: Op, rewriter: &mut Rewriter, step: i64) -> Rewrite {
    let ((n, m), ty) = (operand_pair(op, rewriter)?, index_type(rewriter));
    let sign_of_step = if step > 0 { Sge } else { Slt };
    let [zero, step] = [0, step].map(|value| llvm::Constant::integer(rewriter, ty, value));
    let quotient = llvm::SDiv::build(rewriter, n, m);
    let remainder = llvm::SRem::build(rewriter, n, m);
    let is_inexact = llvm::ICmp::build(rewriter, Ne, remainder, zero);
    let sign = llvm::Xor::build(rewriter, n, m);
    let has_sign_of_step = llvm::ICmp::build(rewriter, sign_of_step, sign, zero);
    let falls_short = llvm::And::build(rewriter, is_inexact, has_sign_of_step);
    let stepped = llvm::Add::build(rewriter, quotient, step);
    let result = llvm::Select::build(rewriter, falls_short, stepped, quotient);
    rewriter.replace(op, [result])
}

fn lower_ceil_div_u(op: index::CeilDivU, rewriter: &mut Rewriter) -> Rewrite {
    let ((n, m), ty) = (operand_pair(*op, rewriter)?, index_type(rewriter));
    let [zero, one] = [0, 1].map(|value| llvm::Constant::integer(rewriter, ty, value));
    let before = llvm::Sub::build(rewriter, n, one);
    let quotient = llvm::UDiv::build(rewriter, before, m);
    let rounded = llvm::Add::build(rewriter, quotient, one);
    let is_zero = llvm::ICmp::build(rewriter, Eq, n, zero);
    let result = llvm::Select::build(rewriter, is_zero, zero, rounded);
    rewriter.replace(op, [result])
}

fn lower_cast(op: Op, rewriter: &mut Rewriter, is_signed: bool) -> Rewrite {
    let input = rewriter.converted(op.operand(rewriter, 0))?;
    let ty = rewriter.convert_type(op.result(rewriter, 0).ty(rewriter))?;
    let (from, to) = (input.ty(rewriter).integer_width(rewriter)?, ty.integer_width(rewriter)?);
    let result = match from.cmp(&to) {
        Ordering::Equal => input,
        Ordering::Greater => llvm::Trunc::build(rewriter, ty, input),
        Ordering::Less if is_signed => llvm::SExt::build(rewriter, ty, input),
        Ordering::Less => llvm::ZExt::build(rewriter, ty, input),
    };
    rewriter.replace(op, [result])
}

fn lower_cmp(op: index::Cmp, rewriter: &mut Rewriter) -> Rewrite {
    let (lhs, rhs) = operand_pair(*op, rewriter)?;
    let predicate = ICmpPredicate::from_keyword(op.pred(rewriter).keyword())?;
    let result = llvm::ICmp::build(rewriter, predicate, lhs, rhs);
    rewriter.replace(op, [result])
}

fn lower_size_of(op: index::SizeOf, rewriter: &mut Rewriter) -> Rewrite {
    let ty = index_type(rewriter);
    let result = llvm::Constant::integer(rewriter, ty, ty.integer_width(rewriter)?.into());
    rewriter.replace(op, [result])
}

fn lower_constant(op: index::Constant, rewriter: &mut Rewriter) -> Rewrite {
    let ty = index_type(rewriter);
    let result = llvm::Constant::integer(rewriter, ty, op.value(rewriter));
    rewriter.replace(op, [result])
}

fn lower_bool_constant(op: index::BoolConstant, rewriter: &mut Rewriter) -> Rewrite {
    let result = llvm::Constant::build(rewriter, Type::I1, Attribute::bool(op.value(rewriter)));
    rewriter.replace(op, [result])
}
