//! What the instructions give for constant scalars.

use std::cmp::Ordering::*;

use stratir::prelude::*;
use stratir_ir::__private::MAX_FOLDED_WIDTH;
use stratir_ir::Signedness;
use stratir_ir::number::{ApFloat, ApInt, RoundingMode};

use super::{ICmp, ICmpPredicate, Opcode, ZeroValue};

/// An integer attribute of type `of`, as a constant that is `width` bits wide.
pub(crate) fn resize(context: &Context, number: &ApInt, of: Type, width: u32) -> ApInt {
    match width.cmp(&number.width()) {
        Equal => number.clone(),
        Less => number.trunc(width),
        Greater if of == Type::I1 || of.signedness(context) == Some(Signedness::Unsigned) => number.zext(width),
        Greater => number.sext(width),
    }
}

/// The result of an op whose operands are `constants`, unless it is not a number, or is poison or undefined.
pub(crate) fn evaluate(op: Op, ir: &Ir, opcode: Opcode, constants: &[Attribute]) -> Option<Attribute> {
    let ty = *op.result_types(ir).first()?;
    let integer = |index: usize| {
        let (constant, width) = (*constants.get(index)?, op.operand(ir, index).ty(ir).integer_width(ir)?);
        match constant.kind(ir) {
            _ if width > MAX_FOLDED_WIDTH => None,
            AttributeKind::Integer(number, of) => Some(resize(ir, number, *of, width)),
            _ => ZeroValue::accepts(ir, constant).then(|| ApInt::zero(width)),
        }
    };
    let float = |index: usize| {
        let (constant, kind) = (*constants.get(index)?, op.operand(ir, index).ty(ir).float_kind(ir)?);
        constant.as_float(ir).or(ZeroValue::accepts(ir, constant).then(|| ApFloat::zero(kind)))
    };
    let kind = match (ty.integer_width(ir), ty.float_kind(ir)) {
        (Some(width), _) => AttributeKind::Integer(
            match opcode {
                Opcode::ICmp => ApInt::from_bool(compare(ICmp::wrap(op).predicate(ir), &integer(0)?, &integer(1)?)),
                Opcode::Trunc => integer(0).filter(|number| number.width() >= width)?.trunc(width),
                Opcode::ZExt => integer(0)?.zext(width),
                Opcode::SExt => integer(0)?.sext(width),
                Opcode::FPToSI => float(0)?.to_signed(width)?,
                Opcode::FPToUI => float(0)?.to_unsigned(width)?,
                _ => combine(opcode, &integer(0)?, &integer(1)?)?,
            },
            ty,
        ),
        (_, Some(kind)) => AttributeKind::Float(
            match opcode {
                Opcode::FAdd => float(0)? + float(1)?,
                Opcode::FSub => float(0)? - float(1)?,
                Opcode::FMul => float(0)? * float(1)?,
                Opcode::FDiv => float(0)? / float(1)?,
                Opcode::FRem => float(0)? % float(1)?,
                Opcode::FNeg => -float(0)?,
                Opcode::FPExt | Opcode::FPTrunc => float(0)?.convert(kind, RoundingMode::NearestEven).0,
                Opcode::SIToFP => ApFloat::from_signed(kind, &integer(0)?, RoundingMode::NearestEven).0,
                Opcode::UIToFP => ApFloat::from_unsigned(kind, &integer(0)?, RoundingMode::NearestEven).0,
                _ => return None,
            },
            ty,
        ),
        _ => return None,
    };
    Some(Attribute::new(ir, kind))
}

fn combine(opcode: Opcode, a: &ApInt, b: &ApInt) -> Option<ApInt> {
    let amount = || b.to_u64().filter(|&amount| amount < a.width().into()).map(|amount| amount as u32);
    match opcode {
        Opcode::Add => Some(a.wrapping_add(b)),
        Opcode::Sub => Some(a.wrapping_sub(b)),
        Opcode::Mul => Some(a.wrapping_mul(b)),
        Opcode::And => Some(a.and(b)),
        Opcode::Or => Some(a.or(b)),
        Opcode::Xor => Some(a.xor(b)),
        Opcode::Shl => Some(a.shl_by(amount()?)),
        Opcode::LShr => Some(a.lshr_by(amount()?)),
        Opcode::AShr => Some(a.ashr_by(amount()?)),
        Opcode::UDiv => a.unsigned_div(b),
        Opcode::SDiv => a.signed_div(b),
        Opcode::URem => a.unsigned_rem(b),
        Opcode::SRem => a.signed_rem(b),
        _ => None,
    }
}

fn compare(predicate: ICmpPredicate, a: &ApInt, b: &ApInt) -> bool {
    use ICmpPredicate::*;
    let order = if matches!(predicate, Slt | Sle | Sgt | Sge) { a.signed_cmp(b) } else { a.unsigned_cmp(b) };
    match predicate {
        Eq => order.is_eq(),
        Ne => order.is_ne(),
        Slt | Ult => order.is_lt(),
        Sle | Ule => order.is_le(),
        Sgt | Ugt => order.is_gt(),
        Sge | Uge => order.is_ge(),
    }
}
