//! Checking an op against the fields of its definition.

use crate::definition::{Arity, ListField, TypeRule, ValueField};
use crate::text::to_text;
use crate::{Field, Ir, Op, Result, Type, ensure};

pub(super) fn verify(op: Op, ir: &Ir) -> Result<()> {
    let (arena, data) = ir.op_data(op);
    let definition = data.definition;
    verify_list(op, ir, "region", definition.regions, op.region_count(ir))?;
    verify_list(op, ir, "successor", definition.successors, op.successor_count(ir))?;
    let counts = (data.operand_count as usize, usize::from(data.result_count));
    if !definition.is_fixed || counts != (definition.operands.len(), definition.results.len()) {
        verify_count(op, ir, "result", definition.results, counts.1)?;
        match definition.operand_segments {
            Some(slot) => verify_segments(op, ir, slot)?,
            None => verify_count(op, ir, "operand", definition.operands, counts.0)?,
        }
    }
    for (slot, field) in definition.properties.iter().enumerate() {
        let name = field.name;
        match arena.property(data, slot) {
            Some(value) => {
                let fits = (field.accepts)(ir, value);
                ensure!(fits, op, ir, "needs `{name}` to be {}, not `{}`", (field.describe)(), value.display(ir));
            }
            None => ensure!(field.optional, op, ir, "needs the property `{name}`: {}", (field.describe)()),
        }
    }
    verify_types(op, ir, definition.operands, Field::Operand, ir.operand_types(op))?;
    verify_types(op, ir, definition.results, Field::Result, ir.result_types(op))?;
    let fixed_type = |field| match field {
        Field::Operand(index) => Some(arena.values[arena.uses[data.operands + u32::from(index)].target].ty),
        Field::Result(index) => Some(arena.values[data.results + u32::from(index)].ty),
        _ => None,
    };
    for rule in definition.type_rules {
        if !(definition.is_fixed && rule.derive.is_none() && fixed_type(rule.source) == fixed_type(rule.target)) {
            verify_rule(op, ir, rule)?;
        }
    }
    for (field, info) in (0..).map(Field::Region).zip(definition.regions).filter(|(_, info)| info.single_block) {
        let sized = op.field_range(ir, field).all(|index| op.region(ir, index).single_block(ir).is_some());
        ensure!(sized, op, ir, "needs exactly one block in its region `{}`", info.name);
    }
    if let Some(infer) = definition.hooks.infer {
        let (inferred, actual) = (infer(&op.state(ir), ir)?, op.result_types(ir));
        ensure!(inferred == actual, op, ir, "must give `{}`, not `{}`", to_text(ir, &inferred), to_text(ir, &actual));
    }
    Ok(())
}

fn plural(count: usize, what: &str) -> String {
    format!("{count} {what}{}", if count == 1 { "" } else { "s" })
}

#[inline]
fn verify_list(op: Op, ir: &Ir, what: &str, fields: &[ListField], count: usize) -> Result<()> {
    if fields.last().is_some_and(|last| last.variadic) {
        ensure!(
            count + 1 >= fields.len(),
            op,
            ir,
            "needs at least {}, but has {count}",
            plural(fields.len() - 1, what)
        );
    } else {
        ensure!(count == fields.len(), op, ir, "needs {}, but has {count}", plural(fields.len(), what));
    }
    Ok(())
}

#[inline]
fn verify_count(op: Op, ir: &Ir, what: &str, fields: &[ValueField], count: usize) -> Result<()> {
    let fixed = fields.iter().filter(|field| field.arity == Arity::One).count();
    let varying = fields.len() - fixed;
    if varying == 0 {
        ensure!(count == fixed, op, ir, "needs {}, but has {count}", plural(fixed, what));
        return Ok(());
    }
    ensure!(count >= fixed, op, ir, "needs at least {}, but has {count}", plural(fixed, what));
    ensure!((count - fixed).is_multiple_of(varying), op, ir, "needs equally many values in each of its {what} lists");
    let bounded = fields.iter().any(|field| field.arity == Arity::Optional);
    ensure!(!bounded || count <= fields.len(), op, ir, "takes at most {}, but has {count}", plural(fields.len(), what));
    Ok(())
}

fn verify_segments(op: Op, ir: &Ir, slot: u8) -> Result<()> {
    let fields = op.definition(ir).operands;
    let sizes = op.field_attribute(ir, Field::Property(slot)).and_then(|sizes| sizes.as_i32_array(ir));
    let Some(sizes) = sizes.filter(|sizes| sizes.len() == fields.len()) else {
        return Err(
            op.error(ir, format_args!("needs `operandSegmentSizes`, an `array<i32>` of {} sizes", fields.len()))
        );
    };
    for (size, field) in sizes.clone().zip(fields) {
        let allowed = match field.arity {
            Arity::One => 1..=1,
            Arity::Optional => 0..=1,
            Arity::Many => 0..=i32::MAX,
        };
        ensure!(allowed.contains(&size), op, ir, "cannot have {size} operands for `{}`", field.name);
    }
    let (total, count) = (sizes.map(|size| size as usize).sum::<usize>(), op.operand_count(ir));
    ensure!(total == count, op, ir, "has {}, but `operandSegmentSizes` adds up to {total}", plural(count, "operand"));
    Ok(())
}

#[inline]
fn verify_types(
    op: Op,
    ir: &Ir,
    fields: &[ValueField],
    field: fn(u8) -> Field,
    mut types: impl Iterator<Item = Type>,
) -> Result<()> {
    for (index, info) in (0..).zip(fields) {
        let count = if info.arity == Arity::One { 1 } else { op.field_range(ir, field(index)).len() };
        for ty in types.by_ref().take(count) {
            let fits = (info.accepts)(ir, ty);
            ensure!(fits, op, ir, "needs `{}` to be {}, not `{}`", info.name, (info.describe)(), ty.display(ir));
        }
    }
    Ok(())
}

fn verify_rule(op: Op, ir: &Ir, rule: &TypeRule) -> Result<()> {
    let type_at = |field, index| match field {
        Field::Operand(_) => Some(op.operand(ir, index).ty(ir)),
        Field::Result(_) => Some(op.result(ir, index).ty(ir)),
        _ => op.field_attribute(ir, field).and_then(|value| value.as_type(ir).or(value.ty(ir))),
    };
    let Some(source) = op.field_range(ir, rule.source).next().and_then(|index| type_at(rule.source, index)) else {
        return Ok(());
    };
    let expected = rule.derive.map_or(Some(source), |derive| derive(ir, source));
    for actual in op.field_range(ir, rule.target).filter_map(|index| type_at(rule.target, index)) {
        if Some(actual) != expected {
            let [target, from] = [rule.target, rule.source].map(|field| op.definition(ir).field_name(field));
            let (source, actual) = (source.display(ir), actual.display(ir));
            return Err(op.error(
                ir,
                match expected.map(|ty| ty.display(ir)) {
                    Some(_) if rule.derive.is_none() => {
                        format!("needs `{target}` to have the type of `{from}`, `{source}`, not `{actual}`")
                    }
                    Some(expected) => {
                        format!("needs `{target}` to be `{expected}`, since `{from}` is `{source}`, not `{actual}`")
                    }
                    None => format!("cannot have `{from}` of type `{source}`"),
                },
            ));
        }
    }
    Ok(())
}
