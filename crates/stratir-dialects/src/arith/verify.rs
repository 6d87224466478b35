use std::cmp::Ordering;

use stratir::prelude::*;

use super::{Constant, Select};

/// Why `arith.constant` cannot make this value of type `ty`.
pub fn constant_fault(context: &Context, value: Attribute, ty: Type) -> Option<&'static str> {
    let is_number = matches!(value.kind(context), AttributeKind::Integer(..) | AttributeKind::Float(..));
    let is_splat = || value.as_dense(context).is_some_and(|dense| dense.is_splat());
    if ty.integer_width(context).is_some() && !ty.is_signless_integer(context) {
        Some("makes only signless integers, such as `i32`")
    } else if !is_number && !value.is_elements(context) {
        Some("needs an integer, a float or elements as its value")
    } else if ty.as_vector(context).is_some_and(VectorType::is_scalable) && !is_splat() {
        Some("can fill a scalable vector only by repeating one element")
    } else {
        None
    }
}

pub fn constant(constant: Constant, ir: &Ir) -> Result<()> {
    constant_fault(ir, constant.value(ir), constant.result(ir).ty(ir))
        .map_or(Ok(()), |fault| Err(constant.error(ir, fault)))
}

fn has_one_bool_for_each(op: Op, ir: &Ir, role: &str, bools: Type, numbers: Type) -> Result<()> {
    let wanted = numbers.with_scalar(ir, Type::I1);
    ensure!(bools == wanted, op, ir, "needs its {role} to be `{}`, not `{}`", wanted.display(ir), bools.display(ir));
    Ok(())
}

pub fn select(select: Select, ir: &Ir) -> Result<()> {
    match select.condition(ir).ty(ir) {
        Type::I1 => Ok(()),
        condition => has_one_bool_for_each(*select, ir, "condition", condition, select.result(ir).ty(ir)),
    }
}

/// Checks that a cast changes only the element type, and that `accepts` the two element types.
fn cast_where(op: Op, ir: &Ir, rule: &str, accepts: impl FnOnce(Type, Type) -> bool) -> Result<()> {
    let (from, to) = (op.operand(ir, 0).ty(ir), op.result(ir, 0).ty(ir));
    let fault = |why: &str| {
        Err(op.error(ir, format_args!("cannot cast `{}` to `{}`: {why}", from.display(ir), to.display(ir))))
    };
    let encoding = |ty: Type| ty.as_tensor(ir).and_then(|tensor| tensor.encoding);
    let scalable = |ty: Type| ty.as_vector(ir).map(|vector| &vector.scalable);
    let same_sizes =
        if from.is_tensor(ir) { from.shape(ir) == to.shape(ir) } else { from.has_compatible_shape(ir, to) };
    let same_container = from.is_memref(ir) == to.is_memref(ir) && scalable(from) == scalable(to);
    if !same_sizes || !same_container || encoding(from) != encoding(to) {
        return fault("only the element type may change");
    }
    if accepts(from.scalar(ir), to.scalar(ir)) { Ok(()) } else { fault(rule) }
}

fn resize(op: Op, ir: &Ir, rule: &str, change: Ordering) -> Result<()> {
    cast_where(op, ir, rule, |from, to| to.bit_width(ir).cmp(&from.bit_width(ir)) == change)
}

pub fn conversion(op: Op, ir: &Ir) -> Result<()> {
    cast_where(op, ir, "", |_, _| true)
}

pub fn extension(op: Op, ir: &Ir) -> Result<()> {
    resize(op, ir, "the result must be wider", Ordering::Greater)
}

pub fn truncation(op: Op, ir: &Ir) -> Result<()> {
    resize(op, ir, "the result must be narrower", Ordering::Less)
}

pub fn bitcast(op: Op, ir: &Ir) -> Result<()> {
    resize(op, ir, "the two must be equally wide", Ordering::Equal)
}

pub fn index_cast(op: Op, ir: &Ir) -> Result<()> {
    cast_where(op, ir, "exactly one of the two must be `index`", |from, to| {
        (from == Type::INDEX) != (to == Type::INDEX)
    })
}
