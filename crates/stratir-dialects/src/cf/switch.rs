//! What `cf.switch` shares with the switches of other dialects, such as `llvm.switch`.
//!
//! Such an op has three operand fields (the flag, the default's operands, and those of all cases), two successor
//! fields (the default and the cases), and the properties `case_values` and `case_operand_segments`.

use std::ops::Range;

use stratir::prelude::*;
use stratir_ir::number::ApInt;
use stratir_ir::{DenseElements, Signedness};

use super::{Case, Switch};

const VALUES: &str = "case_values";
const SEGMENTS: &str = "case_operand_segments";

fn segments(op: Op, ir: &Ir) -> impl Iterator<Item = usize> {
    let sizes = op.property(ir, SEGMENTS).and_then(|sizes| sizes.as_i32_array(ir));
    sizes.into_iter().flatten().map(|size| size.max(0) as usize)
}

fn values_attribute(context: &Context, ty: Type, values: impl ExactSizeIterator<Item = ApInt>) -> Result<Attribute> {
    let vector = VectorType::new(&[values.len() as i64], ty).intern(context);
    let scalars = values.map(|value| Attribute::new(context, AttributeKind::Integer(value, ty)));
    Ok(DenseElements::from_scalars(context, vector, scalars)?.intern(context))
}

/// The cases of a valid switch.
pub fn cases(op: Op, ir: &Ir) -> Vec<Case> {
    let values = op.property(ir, VALUES).and_then(|values| values.as_dense(ir)?.integers(ir));
    let mut start = op.field_range(ir, Switch::CASE_OPERANDS).start;
    let case = |(index, (value, size))| {
        start += size;
        Case { value, destination: op.successor(ir, index), operands: op.operands_in(ir, start - size..start) }
    };
    (1..).zip(values.into_iter().flatten().zip(segments(op, ir))).map(case).collect()
}

/// The successors to make a switch with, before [`fill`] gives it the rest of its cases.
pub fn destinations(cases: &[Case]) -> Vec<Block> {
    cases.iter().map(|case| case.destination).collect()
}

/// Sets the values and operands of the cases of a switch that has their [`destinations`] already.
#[track_caller]
pub fn fill(op: Op, ir: &mut Ir, cases: &[Case]) {
    let ty = op.operand(ir, 0).ty(ir);
    let fits = cases.iter().all(|case| Some(case.value.width()) == ty.integer_width(ir));
    assert!(fits, "the cases of a switch on `{}` need values of that width", ty.display(ir));
    let operands: Vec<_> = cases.iter().flat_map(|case| case.operands.iter().copied()).collect();
    let sizes: Vec<_> = cases.iter().map(|case| case.operands.len() as i32).collect();
    let values = cases.iter().map(|case| case.value.clone());
    let values = (!cases.is_empty()).then(|| values_attribute(ir, ty, values).expect("the widths were checked"));
    op.set_values(ir, Switch::CASE_OPERANDS, &operands);
    op.set_attribute(ir, VALUES, values);
    op.set_attribute(ir, SEGMENTS, Attribute::i32_array(ir, &sizes));
}

/// `Branch::forwarded` for a switch.
pub fn forwarded(op: Op, ir: &Ir, index: usize) -> Range<usize> {
    let Some(case) = index.checked_sub(1) else { return op.field_range(ir, Switch::DEFAULT_OPERANDS) };
    let all = op.field_range(ir, Switch::CASE_OPERANDS);
    if all.is_empty() {
        return all;
    }
    let mut sizes = segments(op, ir);
    let start = all.start + sizes.by_ref().take(case).sum::<usize>();
    start.min(all.end)..(start + sizes.next().unwrap_or(0)).min(all.end)
}

/// `Branch::set_forwarded` for a switch.
pub fn set_forwarded(op: Op, ir: &mut Ir, index: usize, values: &[Value]) {
    let Some(case) = index.checked_sub(1) else { return op.set_values(ir, Switch::DEFAULT_OPERANDS, values) };
    let (all, old) = (op.field_range(ir, Switch::CASE_OPERANDS), forwarded(op, ir, index));
    if old.len() == values.len() {
        return old.zip(values).for_each(|(position, &value)| op.set_operand(ir, position, value));
    }
    let (before, after) = (op.operands_in(ir, all.start..old.start), op.operands_in(ir, old.end..all.end));
    let mut sizes: Vec<_> = segments(op, ir).map(|size| size as i32).collect();
    sizes[case] = values.len() as i32;
    op.set_values(ir, Switch::CASE_OPERANDS, &[&before, values, &after].concat());
    op.set_attribute(ir, SEGMENTS, Attribute::i32_array(ir, &sizes));
}

/// `Branch::all_forwarded` for a switch.
pub fn all_forwarded(op: Op, ir: &Ir, count: usize) -> Vec<Range<usize>> {
    let cases = split(op.field_range(ir, Switch::CASE_OPERANDS), segments(op, ir));
    std::iter::once(op.field_range(ir, Switch::DEFAULT_OPERANDS)).chain(cases).take(count).collect()
}

/// `Branch::set_all_forwarded` for a switch.
pub fn set_all_forwarded(op: Op, ir: &mut Ir, lists: &[Values]) {
    let Some((default, cases)) = lists.split_first() else { return };
    let sizes: Vec<_> = cases.iter().map(|values| values.len() as i32).collect();
    op.set_values(ir, Switch::DEFAULT_OPERANDS, default);
    op.set_values(ir, Switch::CASE_OPERANDS, &cases.iter().flatten().copied().collect::<Vec<_>>());
    op.set_attribute(ir, SEGMENTS, Attribute::i32_array(ir, &sizes));
}

/// Cuts `all` into pieces of these sizes, and then into empty ones without end. The verifier asks before it knows that
/// the sizes are right, so no piece leaves `all`.
pub fn split(mut all: Range<usize>, sizes: impl Iterator<Item = usize>) -> impl Iterator<Item = Range<usize>> {
    sizes.chain(std::iter::repeat(0)).map(move |size| {
        let start = all.start;
        all.start = (start + size).min(all.end);
        start..all.start
    })
}

/// Checks that the values, destinations and operand lists of the cases agree.
pub fn verify(op: Op, ir: &Ir) -> Result<()> {
    let (count, flag) = (op.successor_count(ir) - 1, op.operand(ir, 0).ty(ir));
    let sizes: Vec<_> =
        op.property(ir, SEGMENTS).and_then(|sizes| sizes.as_i32_array(ir)).into_iter().flatten().collect();
    ensure!(sizes.len() == count, op, ir, "has {count} cases, but `{SEGMENTS}` has {} sizes", sizes.len());
    ensure!(sizes.iter().all(|&size| size >= 0), op, ir, "cannot have a negative size in `{SEGMENTS}`");
    let (total, actual) = (segments(op, ir).sum::<usize>(), op.field_range(ir, Switch::CASE_OPERANDS).len());
    ensure!(total == actual, op, ir, "has {actual} case operands, but `{SEGMENTS}` adds up to {total}");
    let Some(values) = op.property(ir, VALUES) else {
        ensure!(count == 0, op, ir, "has {count} cases, but no `{VALUES}`");
        return Ok(());
    };
    let Some(values) = values.as_dense(ir) else { return Err(op.error(ir, "needs dense integers as case values")) };
    let ty = values.ty().scalar(ir);
    ensure!(ty == flag, op, ir, "switches on `{}`, but its case values are `{}`", flag.display(ir), ty.display(ir));
    ensure!(values.len() == count, op, ir, "has {count} cases, but {} case values", values.len());
    Ok(())
}

/// Reads `1: ^a, 2: ^b(%x : i32)` if `any`, and sets the properties of the cases. The flag's type must have been read.
///
/// A value may be written signed or unsigned, whatever the signedness of the flag.
pub fn parse_cases(parser: &mut OpParser, any: bool) -> Result<()> {
    let (context, mut values, mut sizes) = (parser.context(), Vec::new(), Vec::new());
    let flag = parser.type_of(Switch::FLAG).and_then(|ty| Some((ty, ty.integer_width(context)?)));
    let Some((ty, width)) = flag else { return Err(parser.op_error("can only switch on an integer")) };
    let (signless, mut more) = (Type::integer(context, width), any);
    while more {
        values.push(parser.integer_of(signless)?);
        parser.expect(":")?;
        parser.successor(Switch::CASE_DESTINATIONS)?;
        sizes.push(parser.successor_operands(Switch::CASE_OPERANDS)? as i32);
        more = parser.eat(",");
    }
    if any {
        let values =
            values_attribute(context, ty, values.into_iter()).map_err(|error| parser.op_error(error.message()))?;
        parser.set_attribute(VALUES, values);
    }
    parser.set_attribute(SEGMENTS, Attribute::i32_array(context, &sizes));
    Ok(())
}

/// Writes each case on a new, indented line, with commas between them.
///
/// Unless `signed` is set, a value is unsigned wherever upstream could read that back, which is below 2^63.
pub fn print_cases(op: Op, ir: &Ir, printer: &mut Printer, signed: bool) {
    let is_unsigned = op.operand(ir, 0).ty(ir).signedness(ir) == Some(Signedness::Unsigned);
    for (index, Case { value, destination, operands }) in cases(op, ir).into_iter().enumerate() {
        printer.put((index > 0).then_some(","));
        printer.newline();
        if !signed && (is_unsigned || value.active_bits() < 64) {
            printer.display(format_args!("  {}: ", value.unsigned()));
        } else {
            printer.display(format_args!("  {}: ", value.signed()));
        }
        printer.successor(destination, &operands);
    }
}
