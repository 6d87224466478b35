//! The LLVM ops that took a type from their pointer, constants, and the ops on aggregates.

use super::Editor;
use crate::Outcome;
use crate::file::{commas, dense_array};
use crate::tokens::{Kind, Span};

/// Stands among the constant indices of a `getelementptr` for one that is an operand.
const DYNAMIC: i64 = i32::MIN as i64;

pub(super) fn rewrite(op: &mut Editor, name: &str) -> Outcome {
    match (name, op.op.is_generic) {
        ("load", false) if op.tokens.find(op.types, "->").is_none() => {
            let pointee = pointee(op, op.first_type()?)?;
            op.append(format!(" -> {pointee}"));
        }
        ("store", false) if op.type_list().len() == 1 => {
            let pointee = pointee(op, op.first_type()?)?;
            op.prepend_type(format!("{pointee}, "));
        }
        // The old syntax could only name a pointer of the default address space.
        ("atomicrmw" | "cmpxchg", false) if op.type_list().len() == 1 => op.prepend_type("!llvm.ptr, "),
        ("alloca", true) if !op.has("elem_type") => {
            let pointee = pointee(op, op.result_type()?)?;
            op.set("elem_type", pointee);
        }
        ("mlir.constant", _) => float_constant(op)?,
        ("getelementptr", false) => custom_element_pointer(op)?,
        ("getelementptr", true) => generic_element_pointer(op)?,
        ("extractvalue" | "insertvalue" | "shufflevector", false) => {
            let open = op.expect(op.tokens.find(op.head(), "["), "a list of integers")?;
            if op.tokens.find(op.tokens.inside(open), ":").is_some() {
                let integers = op.file.integers(op.tokens.group(open))?;
                op.replace(op.tokens.inside(open), commas(integers));
            }
            if let [first, second] = op.type_list()[..] {
                op.replace(second.from(first.end), "");
            }
        }
        _ => {}
    }
    Ok(())
}

fn pointee(op: &Editor, pointer: Span) -> Outcome<String> {
    match op.file.pointee(pointer) {
        Some(pointee) => Ok(op.file.spell(pointee)),
        None => op.refuse(format_args!("it names no element type, and `{}` is not a typed pointer", op.copy(pointer))),
    }
}

/// The value of a float constant must now have the type of its result.
fn float_constant(op: &mut Editor) -> Outcome {
    let tokens = op.tokens;
    let value = if op.op.is_generic { op.attribute("value") } else { Some(tokens.inside(op.op.body.start)) };
    let is_decimal = |value: &Span| {
        let digits = value.start + usize::from(tokens.is(value.start, "-"));
        tokens.kind(digits) == Kind::Number && tokens.text(digits).contains('.')
    };
    let Some(value) = value.filter(is_decimal) else { return Ok(()) };
    let name = |ty: Span| tokens.text(op.file.resolve(ty).start);
    let (colon, result) = (tokens.find(value, ":"), name(op.result_type()?));
    let written = colon.map_or("f64", |colon| name(value.from(colon + 1)));
    if written != result && matches!(result, "bf16" | "f16" | "f32" | "f64" | "f80" | "f128") {
        match colon {
            Some(colon) => op.replace(value.from(colon + 1), result),
            None => op.file.edits.insert_after(value.end - 1, format!(" : {result}")),
        }
    }
    Ok(())
}

fn custom_element_pointer(op: &mut Editor) -> Outcome {
    let signature = op.signature()?;
    if signature.end < op.types.end {
        return Ok(());
    }
    let base = op.expect(signature.inputs.first().copied(), "a base")?;
    let element = pointee(op, base)?;
    let indices = op.tokens.list(op.expect(op.tokens.find(op.head(), "["), "indices")?);
    let indices: Vec<_> = indices.iter().map(|index| index.start).collect();
    let fields = field_numbers(op, base, indices.iter().map(|&at| op.tokens.integer(at).ok_or(at)))?;
    let dynamic = indices.iter().zip(fields).filter(|(at, _)| op.tokens.kind(**at) == Kind::Value);
    for ((&at, field), ty) in dynamic.zip(&signature.inputs[1..]).collect::<Vec<_>>() {
        if field != DYNAMIC {
            op.replace(Span::one(at), field.to_string());
            op.replace(ty.from(ty.start - 1), "");
        }
    }
    op.append(format!(", {element}"));
    Ok(())
}

fn generic_element_pointer(op: &mut Editor) -> Outcome {
    if op.has("inbounds") {
        op.remove("inbounds");
        op.add_property("noWrapFlags", "3 : i32");
    }
    if op.has("elem_type") && op.has("rawConstantIndices") {
        return Ok(());
    }
    let operands = op.typed_operands()?;
    let base = op.expect(operands.first(), "a base")?.1;
    let written = match op.attribute("rawConstantIndices").or(op.attribute("structIndices")) {
        Some(indices) => op.file.integers(indices)?,
        None => vec![DYNAMIC; operands.len() - 1],
    };
    let dynamic_count = written.iter().filter(|&&index| index == DYNAMIC).count();
    op.expect((dynamic_count == operands.len() - 1).then_some(()), "an operand for each dynamic index")?;
    let mut values = operands[1..].iter().map(|operand| operand.0.start);
    let indices =
        written.iter().map(|&index| if index == DYNAMIC { Err(values.next().unwrap_or(0)) } else { Ok(index) });
    let indices = field_numbers(op, base, indices)?;
    if indices != written {
        let stays = written.iter().zip(&indices).filter(|pair| *pair.0 == DYNAMIC).map(|pair| *pair.1 == DYNAMIC);
        let kept = operands.iter().zip([true].into_iter().chain(stays)).filter(|pair| pair.1).map(|pair| *pair.0);
        op.set_operands(&kept.collect::<Vec<_>>(), &[])?;
    }
    if !op.has("elem_type") {
        let element = pointee(op, base)?;
        op.set("elem_type", element);
    }
    op.remove("structIndices");
    op.set("rawConstantIndices", dense_array("i32", &indices));
    Ok(())
}

/// The indices, each given as a number or as the token of a value, with every value that selects a field of a struct
/// replaced by its constant, and the other values by [`DYNAMIC`].
fn field_numbers(op: &Editor, base: Span, indices: impl Iterator<Item = Result<i64, usize>>) -> Outcome<Vec<i64>> {
    let (mut numbers, mut ty) = (Vec::new(), None);
    for index in indices {
        let Some(body) = ty.and_then(|ty| op.file.parameters(ty, "struct")?.pop()) else {
            ty = if numbers.is_empty() { op.file.pointee(base) } else { ty.and_then(|ty| op.file.element(ty)) };
            numbers.push(index.unwrap_or(DYNAMIC));
            continue;
        };
        let field = index.or_else(|value| {
            let reason = "the index of a struct's field must be a constant";
            op.file.constant(value).map_or_else(|| op.tokens.refuse(value, reason), Ok)
        })?;
        ty = op.tokens.find(body, "(").and_then(|open| op.tokens.list(open).get(usize::try_from(field).ok()?).copied());
        numbers.push(field);
    }
    Ok(numbers)
}
