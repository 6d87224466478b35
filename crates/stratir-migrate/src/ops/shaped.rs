//! The ops of memref, tensor, linalg and bufferization.

use super::Editor;
use crate::Outcome;
use crate::file::{commas, dense_array};
use crate::tokens::Span;

/// Today's number for each old kind of atomic update or reduction.
const ATOMIC_KINDS: [i64; 13] = [0, 1, 3, 4, 6, 7, 8, 10, 11, 12, 13, 14, 2];

pub(super) fn rewrite(op: &mut Editor, name: &str) -> Outcome {
    let (tokens, first, is_renamed) = (op.tokens, op.op.body.start, op.op.name != name);
    match (name, op.op.is_generic) {
        ("bufferization.to_tensor", false) if tokens.find(op.types, "to").is_none() => {
            op.append(format!(" to {}", tensor_like(op)?));
        }
        ("bufferization.to_buffer", false) if tokens.find(op.types, "to").is_none() => {
            op.prepend_type(format!("{} to ", tensor_like(op)?));
        }
        ("bufferization.materialize_in_destination", false) if is_renamed => {
            op.replace(Span::one(first + 1), " in writable");
            op.prepend_type(format!("({}, ", tensor_like(op)?));
            op.append(") -> ()");
        }
        ("bufferization.materialize_in_destination", true) if is_renamed => op.set("writable", "unit"),
        ("memref.assume_alignment", true) if op.signature()?.results.is_empty() => {
            let ty = op.copy(op.source_type()?);
            op.replace(op.types, format!("({ty}) -> {ty}"));
        }
        ("memref.atomic_rmw", false) => rename_atomic_kind(op, first),
        ("memref.atomic_rmw", true) if is_renamed || has_old_numbers(op) => {
            let kind = op.expect(op.attribute("kind").and_then(|kind| tokens.integer(kind.start)), "`kind`")?;
            op.remove("kind");
            op.add_property("kind", format!("{} : i64", atomic_kind(op, kind)?));
        }
        ("memref.expand_shape" | "tensor.expand_shape", _) => expand_shape(op, name)?,
        ("tensor.empty", false) if is_renamed => {
            let sizes = commas(op.operands().into_iter().map(|size| op.copy(size)));
            op.file.edits.insert_after(first - 1, format!("({sizes})"));
            op.file.edits.remove(tokens.group(first));
        }
        ("tensor.empty", true) if is_renamed => op.remove("static_sizes"),
        ("linalg.fill" | "linalg.copy", _) if op.has("inputPermutation") || op.has("outputPermutation") => {
            return op.refuse("it permutes no more; use `linalg.transpose`");
        }
        ("linalg.fill" | "linalg.copy", true) if op.segments()?.is_none() => op.set_segments(&[1, 1]),
        ("linalg.fill" | "linalg.copy", false) if tokens.is(first, "(") => {
            let types = op.types.until(tokens.find(op.types, "->").unwrap_or(op.types.end));
            let parts: Vec<_> =
                op.operands().into_iter().chain(tokens.split(types)).map(|part| op.copy(part)).collect();
            let [input, output, from, to] = &parts[..] else { return op.refuse("expected two operands and two types") };
            let attributes = op.dictionary.map(|open| format!(" {}", op.copy(tokens.group(open)))).unwrap_or_default();
            op.replace(
                op.op.body.until(types.end),
                format!("{attributes} ins({input} : {from}) outs({output} : {to})"),
            );
        }
        _ => {}
    }
    Ok(())
}

/// The tensor type that matches the op's memref type.
fn tensor_like(op: &Editor) -> Outcome<String> {
    Ok(op.file.shape(op.first_type()?)?.spell("tensor", 0))
}

/// Whether a generic op is from before the kinds were renumbered. A newer printer would have written properties.
pub(super) fn has_old_numbers(op: &mut Editor) -> bool {
    let is_printed = op.op.parent.is_some_and(|parent| op.file.outline.ops[parent].is_generic);
    is_printed && !op.has_properties() || op.file.is_old()
}

pub(super) fn atomic_kind(op: &Editor, old: i64) -> Outcome<i64> {
    op.expect(ATOMIC_KINDS.get(old as usize).copied(), "a kind from 0 to 12")
}

pub(super) fn rename_atomic_kind(op: &mut Editor, at: usize) {
    if let kind @ ("maxf" | "minf") = op.tokens.name(at) {
        op.replace(Span::one(at), op.tokens.text(at).replace(kind, &format!("{}imumf", &kind[..3])));
    }
}

/// The result's sizes are now spelled out. A group had at most one dynamic size, which its source size decides.
fn expand_shape(op: &mut Editor, name: &str) -> Outcome {
    let tokens = op.tokens;
    if op.has("static_output_shape") || tokens.find(op.head(), "output_shape").is_some() {
        return Ok(());
    }
    let groups =
        if op.op.is_generic { op.attribute("reassociation") } else { Some(op.head().from(op.op.body.start + 1)) };
    let groups = tokens.list(op.file.resolve(op.expect(groups, "a reassociation")?).start);
    let source = op.expect(op.operands().first().copied(), "a source")?;
    let (source, source_type) = (op.copy(source), op.copy(op.source_type()?));
    let mut sizes = op.file.shape(op.result_type()?)?.sizes;
    let numbers: Vec<i64> = sizes.iter().map(|size| size.parse().unwrap_or(i64::MIN)).collect();
    let mut values = Vec::new();
    for (dimension, group) in groups.into_iter().enumerate() {
        let members: Vec<_> = op.file.integers(group)?.into_iter().map(|member| member as usize).collect();
        op.expect(members.iter().all(|&member| member < sizes.len()).then_some(()), "dimensions of the result")?;
        let (dynamic, fixed): (Vec<usize>, Vec<usize>) = members.iter().partition(|&&member| numbers[member] < 0);
        let dynamic = match dynamic[..] {
            [] => continue,
            [dynamic] => dynamic,
            _ => return op.refuse("nothing says how a size is shared among several dynamic ones; add `output_shape`"),
        };
        let index = op.define("%axis", &format!("arith.constant {dimension} : index"));
        let dialect = name.trim_end_matches(".expand_shape");
        let mut size = op.define("%size", &format!("{dialect}.dim {source}, {index} : {source_type}"));
        let factor = fixed.iter().fold(1, |product: i64, &member| product.saturating_mul(numbers[member]));
        if factor > 1 {
            let factor = op.define("%factor", &format!("arith.constant {factor} : index"));
            size = op.define("%size", &format!("arith.divui {size}, {factor} : index"));
        }
        sizes[dynamic].clone_from(&size);
        values.push((size, "index"));
    }
    if op.op.is_generic {
        op.set("static_output_shape", dense_array("i64", &numbers));
        return op.set_operands(&op.typed_operands()?, &values);
    }
    op.append_to_head(format!(" output_shape [{}]", commas(sizes)));
    Ok(())
}
