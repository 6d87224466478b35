//! The ops of the vector dialect.

use super::Editor;
use crate::Outcome;
use crate::file::{commas, dense_array};
use crate::tokens::{Kind, Span};

pub(super) fn rewrite(op: &mut Editor, name: &str) -> Outcome {
    let (tokens, is_renamed) = (op.tokens, op.op.name.strip_prefix("vector.") != Some(name));
    match (name, op.op.is_generic) {
        ("broadcast", false) if is_renamed => op.prepend_type(format!("{} to ", element(op)?)),
        ("extract" | "insert", _) if is_renamed => single_element(op, name)?,
        ("extract", false) if tokens.find(op.types, "from").is_none() => {
            let (shape, depth) = (op.file.shape(op.first_type()?)?, position(op)?);
            let result = if depth < shape.sizes.len() { shape.spell("vector", depth) } else { shape.element };
            op.prepend_type(format!("{result} from "));
        }
        ("insert", false) => _ = position(op)?,
        ("contract", _) if op.operands().len() == 5 => {
            return op.refuse("it takes no masks now; put it in a `vector.mask`");
        }
        ("contract" | "outerproduct" | "reduction" | "multi_reduction" | "scan", _) => combining(op, name)?,
        ("transfer_read" | "transfer_write", true) if !op.has("in_bounds") => {
            let map = op.file.resolve(op.expect(op.attribute("permutation_map"), "`permutation_map`")?);
            let arrow = op.expect(tokens.find(tokens.inside(map.start + 1), "->"), "an affine map")?;
            let in_bounds = tokens.list(arrow + 1).into_iter().map(|result| tokens.is(result.start, "0"));
            op.set("in_bounds", format!("[{}]", commas(in_bounds)));
        }
        _ => {}
    }
    Ok(())
}

fn element(op: &Editor) -> Outcome<String> {
    Ok(op.file.shape(op.first_type()?)?.element)
}

/// Drops the types from a list of positions, and gives its length.
fn position(op: &mut Editor) -> Outcome<usize> {
    let open = op.expect(op.tokens.find(op.head(), "["), "a position")?;
    if op.tokens.find(op.tokens.inside(open), ":").is_some() {
        op.replace(op.tokens.inside(open), commas(op.file.integers(op.tokens.group(open))?));
    }
    Ok(op.tokens.list(open).len())
}

/// `extractelement` and `insertelement` took a position of any integer type.
fn single_element(op: &mut Editor, name: &str) -> Outcome {
    let tokens = op.tokens;
    let as_index = |op: &mut Editor, value: Span, ty: Span| match (op.copy(value), op.copy(ty)) {
        (value, ty) if ty == "index" => value,
        (value, ty) => op.define("%position", &format!("arith.index_cast {value} : {ty} to index")),
    };
    if op.op.is_generic {
        let (operands, kept) = (op.typed_operands()?, if name == "extract" { 1 } else { 2 });
        let Some(&(value, ty)) = operands.get(kept) else {
            op.set("static_position", dense_array("i64", &[]));
            return Ok(());
        };
        let position = as_index(op, value, ty);
        op.set("static_position", dense_array("i64", &[i64::MIN]));
        return op.set_operands(&operands[..kept], &[(position, "index")]);
    }
    let inside = tokens.inside(op.expect(tokens.find(op.head(), "["), "a position")?);
    if !inside.is_empty() {
        let position = as_index(op, Span::one(inside.start), inside.from(inside.start + 2));
        op.replace(inside, position);
    }
    op.prepend_type(format!("{} {} ", element(op)?, if name == "extract" { "from" } else { "into" }));
    Ok(())
}

/// The ops with a combining kind, which was a string, and in MLIR 13 left the sort of number to the types.
fn combining(op: &mut Editor, name: &str) -> Outcome {
    let tokens = op.tokens;
    let leads = !op.op.is_generic && !matches!(name, "contract" | "outerproduct");
    let Some(written) = (if leads { Some(op.op.body) } else { op.attribute("kind") }) else { return Ok(()) };
    let at = written.start
        + ["<", "#vector.kind"]
            .iter()
            .position(|&start| tokens.is(written.start, start))
            .map_or(0, |skipped| skipped + 1);
    let old = tokens.name(at);
    let lacks_accumulator = name == "multi_reduction" && op.operands().len() == 1;
    let is_string = tokens.kind(at) == Kind::String;
    if !(is_string || lacks_accumulator || matches!(old, "min" | "max" | "minf" | "maxf")) {
        return Ok(());
    }
    let element = op.file.shape(op.source_type()?)?.element;
    let is_float = element.starts_with(['f', 'b']);
    let kind = match old {
        "minf" | "maxf" => format!("{}numf", &old[..3]),
        "min" | "max" if is_float => format!("{old}numf"),
        "min" | "max" => format!("{old}{}", if element.starts_with('u') { "ui" } else { "si" }),
        _ => old.to_owned(),
    };
    match (is_string, leads) {
        (true, true) => op.replace(Span::one(at), format!("<{kind}>")),
        (true, false) => op.replace(Span::one(at), format!("#vector.kind<{kind}>")),
        (false, _) => op.replace(Span::one(at), &kind),
    }
    if lacks_accumulator {
        let (ty, neutral) =
            (op.result_type()?, op.expect(neutral(&kind, &element), "a kind and type with a neutral value")?);
        let value = if op.file.head(ty).0 == "vector" { format!("dense<{neutral}>") } else { neutral };
        let ty = op.copy(ty);
        let accumulator = op.define("%neutral", &format!("arith.constant {value} : {ty}"));
        if op.op.is_generic {
            return op.set_operands(&op.typed_operands()?, &[(accumulator, &ty)]);
        }
        op.file.edits.insert_after(op.operands()[0].start, format!(", {accumulator}"));
    }
    Ok(())
}

/// The value that a kind of reduction leaves others unchanged by.
fn neutral(kind: &str, element: &str) -> Option<String> {
    let quiet_nan = match element {
        "f16" => Some("0x7E00"),
        "bf16" => Some("0x7FC0"),
        "f32" => Some("0x7FC00000"),
        "f64" => Some("0x7FF8000000000000"),
        _ => None,
    };
    if let Some(quiet_nan) = quiet_nan {
        return Some(
            match kind {
                "add" => "-0.0",
                "mul" => "1.0",
                _ => quiet_nan,
            }
            .to_owned(),
        );
    }
    let width = if element == "index" { 64 } else { element.strip_prefix('i')?.parse().ok()? };
    let lowest = i128::MIN.checked_shr(128_u32.checked_sub(width)?)?;
    let value = match kind {
        "add" | "or" | "xor" | "maxui" => 0,
        "mul" => 1,
        "and" | "minui" => -1,
        "maxsi" => lowest,
        "minsi" => !lowest,
        _ => return None,
    };
    Some(value.to_string())
}
