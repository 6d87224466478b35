use stratir::prelude::*;

use super::ops::{Bitcast, Constant, part_of};

/// Whether `value` is an array of two numbers that make up a complex number of type `ty`.
pub fn are_parts_of(context: &Context, value: Attribute, ty: Type) -> bool {
    let fits = |part: &Attribute| {
        (part.as_float(context).is_some() || part.as_integer(context).is_some())
            && part.ty(context) == part_of(context, ty)
    };
    value.as_array(context).is_some_and(|parts| parts.len() == 2 && parts.iter().all(fits))
}

pub fn constant(op: Constant, ir: &Ir) -> Result<()> {
    let ty = op.complex(ir).ty(ir);
    if are_parts_of(ir, op.value(ir), ty) {
        return Ok(());
    }
    let part = part_of(ir, ty).unwrap_or(ty).display(ir);
    Err(op.error(ir, format_args!("needs an array of two `{part}` numbers: the real part and the imaginary one")))
}

pub fn bitcast(op: Bitcast, ir: &Ir) -> Result<()> {
    let (from, to) = (op.operand(ir).ty(ir), op.result(ir).ty(ir));
    if from == to {
        return Ok(());
    }
    let (part, other) = match (part_of(ir, from), part_of(ir, to)) {
        (Some(part), None) => (part, to),
        (None, Some(part)) => (part, from),
        _ => return Err(op.error(ir, "needs a complex type on exactly one side")),
    };
    let width = 2 * part.bit_width(ir).unwrap_or(0);
    if other == Type::INDEX || other.bit_width(ir) != Some(width) {
        let other = other.display(ir);
        return Err(op.error(ir, format_args!("needs an integer or float of {width} bits, not `{other}`")));
    }
    Ok(())
}
