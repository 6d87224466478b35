use stratir::prelude::*;
use stratir_ir::number::{ApFloat, ApInt, FloatKind, RoundingMode};

use super::{input_of, width};
use crate::arith::{ExtF, ExtSI, ExtUI, FastMath, Overflow, TruncF, TruncI};
use crate::elementwise::{self, Scalar};

/// The float format of the elements of `value`.
pub fn format(value: Value, ir: &Ir) -> Option<FloatKind> {
    value.ty(ir).scalar(ir).float_kind(ir)
}

fn to_integer<A: elementwise::Number>(op: Op, folder: &Folder, f: impl Fn(&A, u32) -> Option<ApInt>) -> Option<Folded> {
    let width = width(op.result(folder, 0), folder);
    elementwise::unary(op, folder, |x| f(x, width))
}

fn read_from(op: Op, folder: &mut Folder, input: Value) -> Option<Folded> {
    // In a graph region a cast can be its own operand.
    (input != op.operand(folder, 0)).then(|| {
        op.set_operand(folder, 0, input);
        Folded::InPlace
    })
}

pub fn zero_extend(op: Op, folder: &mut Folder) -> Option<Folded> {
    match input_of::<ExtUI>(op.operand(folder, 0), folder) {
        Some(source) => read_from(op, folder, source),
        None => unsigned_resize(op, folder),
    }
}

pub fn sign_extend(op: Op, folder: &mut Folder) -> Option<Folded> {
    match input_of::<ExtSI>(op.operand(folder, 0), folder) {
        Some(source) => read_from(op, folder, source),
        None => signed_resize(op, folder),
    }
}

pub fn unsigned_resize(op: Op, folder: &mut Folder) -> Option<Folded> {
    to_integer(op, folder, |x: &ApInt, width| Some(x.zext(width)))
}

pub fn signed_resize(op: Op, folder: &mut Folder) -> Option<Folded> {
    to_integer(op, folder, |x: &ApInt, width| Some(x.sext(width)))
}

pub fn truncate(cast: TruncI, folder: &mut Folder) -> Option<Folded> {
    let (input, output) = (cast.input(folder), cast.output(folder));
    // A promise that only the second of two truncations made says nothing of the bits that the first dropped.
    let (source, promised) = if let Some(first) = input.defined_by::<TruncI>(folder) {
        (first.input(folder), first.overflow_flags(folder))
    } else if let Some(source) = input_of::<ExtUI>(input, folder).or_else(|| input_of::<ExtSI>(input, folder)) {
        (source, Overflow::NSW | Overflow::NUW)
    } else {
        return unsigned_resize(*cast, folder);
    };
    if source.ty(folder) == output.ty(folder) {
        return Some(source.into());
    }
    if width(source, folder) <= width(output, folder) {
        return None;
    }
    let flags = cast.overflow_flags(folder) & promised;
    cast.set_overflow_flags(folder, flags);
    read_from(*cast, folder, source)
}

/// Evaluates a change of format, unless that would lose something.
fn reformat(op: Op, folder: &Folder) -> Option<Folded> {
    let to = format(op.result(folder, 0), folder)?;
    elementwise::unary(op, folder, |x: &ApFloat| {
        let (converted, exact) = x.convert(to, RoundingMode::NearestEven);
        exact.then_some(converted)
    })
}

pub fn float_extend(cast: ExtF, folder: &mut Folder) -> Option<Folded> {
    let contracts = |flags: Option<FastMath>| flags.is_some_and(|flags| flags.contains(FastMath::CONTRACT));
    if let Some(rounding) = cast.input(folder).defined_by::<TruncF>(folder)
        && rounding.input(folder).ty(folder) == cast.output(folder).ty(folder)
        && contracts(rounding.fastmath(folder))
        && contracts(cast.fastmath(folder))
    {
        return Some(rounding.input(folder).into());
    }
    reformat(*cast, folder)
}

/// Whether every value of `narrow` is one of `wide`. More bits are not enough: `f16` lacks the range of `f8E8M0FNU`.
fn holds_all_of(wide: FloatKind, narrow: FloatKind) -> bool {
    wide.precision() >= narrow.precision()
        && wide.max_exponent() >= narrow.max_exponent()
        && wide.min_exponent() <= narrow.min_exponent()
        && ApFloat::infinity(wide).is_some()
}

pub fn float_truncate(cast: TruncF, folder: &mut Folder) -> Option<Folded> {
    let (input, output) = (cast.input(folder), cast.output(folder));
    if let Some(source) = input_of::<ExtF>(input, folder)
        && holds_all_of(format(input, folder)?, format(source, folder)?)
    {
        if source.ty(folder) == output.ty(folder) {
            return Some(source.into());
        }
        if width(source, folder) > width(output, folder) {
            return read_from(*cast, folder, source);
        }
    }
    reformat(*cast, folder)
}

fn to_float(op: Op, folder: &Folder, f: fn(FloatKind, &ApInt, RoundingMode) -> (ApFloat, bool)) -> Option<Folded> {
    let to = format(op.result(folder, 0), folder)?;
    elementwise::unary(op, folder, |x| Some(f(to, x, RoundingMode::NearestEven).0))
}

pub fn unsigned_to_float(op: Op, folder: &mut Folder) -> Option<Folded> {
    to_float(op, folder, ApFloat::from_unsigned)
}

pub fn signed_to_float(op: Op, folder: &mut Folder) -> Option<Folded> {
    to_float(op, folder, ApFloat::from_signed)
}

pub fn float_to_unsigned(op: Op, folder: &mut Folder) -> Option<Folded> {
    to_integer(op, folder, |x: &ApFloat, width| x.to_unsigned(width))
}

pub fn float_to_signed(op: Op, folder: &mut Folder) -> Option<Folded> {
    to_integer(op, folder, |x: &ApFloat, width| x.to_signed(width))
}

pub fn bitcast(op: Op, folder: &mut Folder) -> Option<Folded> {
    let (input, output) = (op.operand(folder, 0), op.result(folder, 0));
    if input.ty(folder) == output.ty(folder) {
        return Some(input.into());
    }
    let to = format(output, folder);
    elementwise::unary(op, folder, |x: &Scalar| match (x, to) {
        (Scalar::Integer(x), Some(to)) => Some(Scalar::Float(ApFloat::from_bits(to, x.to_u128()?))),
        (Scalar::Float(x), Some(to)) => Some(ApFloat::from_bits(to, x.bits()).into()),
        (Scalar::Float(x), None) => Some(ApInt::from_u128(x.kind().width(), x.bits()).into()),
        (Scalar::Integer(_), None) => Some(x.clone()),
    })
}
