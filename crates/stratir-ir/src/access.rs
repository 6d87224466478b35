//! What the accessors that `#[op]` generates call, so that each of them is one line.

#![allow(missing_docs, reason = "reachable only through `__private`")]

use crate::{Attribute, Field, Ir, Op, PropertyKind, Value};

#[cold]
#[track_caller]
fn malformed(op: Op, ir: &Ir, field: Field) -> ! {
    let name = op.definition(ir).field_name(field);
    panic!("`{}` has no valid `{name}`; the verifier would say why", op.name(ir))
}

/// The position of a field's one member.
#[inline]
#[track_caller]
pub fn position(op: Op, ir: &Ir, field: Field) -> usize {
    op.field_range(ir, field).next().unwrap_or_else(|| malformed(op, ir, field))
}

#[track_caller]
pub fn optional_value(op: Op, ir: &Ir, field: Field) -> Option<Value> {
    op.values(ir, field).first().copied()
}

#[inline]
#[track_caller]
pub fn optional_property<P: PropertyKind>(op: Op, ir: &Ir, field: Field) -> Option<P::Value> {
    P::decode(ir, op.field_attribute(ir, field)?)
}

#[inline]
#[track_caller]
pub fn property<P: PropertyKind>(op: Op, ir: &Ir, field: Field) -> P::Value {
    let Some(value) = optional_property::<P>(op, ir, field) else { malformed(op, ir, field) };
    value
}

#[track_caller]
pub fn set_property<P: PropertyKind>(op: Op, ir: &mut Ir, field: Field, value: Option<P::Value>) {
    let value: Option<Attribute> = value.map(|value| P::encode(ir, value));
    op.set_field_attribute(ir, field, value);
}
