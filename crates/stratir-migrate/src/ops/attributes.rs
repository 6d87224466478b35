//! Attributes that have changed their names or their form, as tables.

use super::Editor;
use crate::Outcome;
use crate::file::{commas, dense_array};
use crate::tokens::{Kind, Span};

enum Change {
    /// Only the name differs.
    Name,
    /// A list or elements attribute is now a dense array of this type.
    Array(&'static str),
    /// As `Array("i64")`, where -1 stood for a size that is an operand.
    Sizes,
    /// A number is now a `#llvm.linkage`.
    Linkage,
    /// Strings are now attributes with this name.
    Cases(&'static str),
}

const DIALECTS: &str = "affine bufferization cf linalg llvm memref scf tensor vector";

const SLICES: &str =
    "memref.subview memref.reinterpret_cast tensor.extract_slice tensor.insert_slice tensor.parallel_insert_slice";

/// The ops by today's names, the old and the new name of the attribute, and the change. Custom syntax shows these
/// attributes in other ways.
const GENERIC: &[(&str, &str, &str, Change)] = &[
    ("affine.for", "lower_bound", "lowerBoundMap", Change::Name),
    ("affine.for", "upper_bound", "upperBoundMap", Change::Name),
    ("cf.switch llvm.switch", "case_operand_segments", "case_operand_segments", Change::Array("i32")),
    ("func.func llvm.func", "type", "function_type", Change::Name),
    ("linalg.generic", "iterator_types", "iterator_types", Change::Cases("#linalg.iterator_type")),
    ("llvm.extractvalue llvm.insertvalue", "position", "position", Change::Array("i64")),
    ("llvm.func llvm.mlir.global", "linkage", "linkage", Change::Linkage),
    ("llvm.mlir.global", "type", "global_type", Change::Name),
    ("llvm.shufflevector", "mask", "mask", Change::Array("i32")),
    (SLICES, "static_offsets", "static_offsets", Change::Array("i64")),
    (SLICES, "static_sizes", "static_sizes", Change::Sizes),
    (SLICES, "static_strides", "static_strides", Change::Array("i64")),
    ("tensor.pad", "static_high", "static_high", Change::Sizes),
    ("tensor.pad", "static_low", "static_low", Change::Sizes),
    ("vector.constant_mask", "mask_dim_sizes", "mask_dim_sizes", Change::Array("i64")),
    ("vector.contract", "iterator_types", "iterator_types", Change::Cases("#vector.iterator_type")),
    ("vector.extract vector.insert", "position", "static_position", Change::Array("i64")),
    ("vector.multi_reduction", "reduction_dims", "reduction_dims", Change::Array("i64")),
    ("vector.shuffle", "mask", "mask", Change::Array("i64")),
    ("vector.transpose", "transp", "permutation", Change::Array("i64")),
];

/// The same for attributes that are in the dictionary of the custom syntax too.
const ANY_SYNTAX: &[(&str, &str, &str, Change)] = &[
    ("llvm.cond_br llvm.switch llvm.invoke", "branch_weights", "branch_weights", Change::Array("i32")),
    ("llvm.func", "memory", "memory_effects", Change::Name),
];

/// Ops that have gained or lost groups of operands at the end, and how many groups they have now.
const SEGMENT_COUNTS: [(&str, usize); 3] = [("bufferization.alloc_tensor", 3), ("llvm.invoke", 4), ("tensor.pad", 3)];

/// In the order of their old numbers.
const LINKAGES: [&str; 11] = [
    "private",
    "internal",
    "available_externally",
    "linkonce",
    "weak",
    "common",
    "appending",
    "extern_weak",
    "linkonce_odr",
    "weak_odr",
    "external",
];

pub(super) fn rewrite(op: &mut Editor, name: &str) -> Outcome {
    for (ops, old, new, change) in ANY_SYNTAX.iter().chain(if op.op.is_generic { GENERIC } else { &[] }) {
        let Some(value) = op.attribute(old) else { continue };
        if !ops.split(' ').any(|known| known == name) || old != new && op.has(new) {
            continue;
        }
        if old != new {
            op.rename_attribute(old, new);
        }
        let (tokens, at) = (op.tokens, op.file.resolve(value).start);
        let text = match change {
            Change::Array(_) | Change::Sizes if tokens.is(at, "array") => continue,
            Change::Array(element) => dense_array(element, &op.file.integers(value)?),
            Change::Sizes => {
                let sizes = op.file.integers(value)?.into_iter().map(|size| if size == -1 { i64::MIN } else { size });
                dense_array("i64", &sizes.collect::<Vec<_>>())
            }
            Change::Linkage if tokens.kind(at) == Kind::Number => {
                let linkage = tokens.integer(at).and_then(|number| LINKAGES.get(number as usize));
                format!("#llvm.linkage<{}>", op.expect(linkage, "a linkage from 0 to 10")?)
            }
            Change::Cases(attribute) if tokens.kind(at + 1) == Kind::String => {
                let cases = tokens.list(at).into_iter().map(|case| format!("{attribute}<{}>", tokens.name(case.start)));
                format!("[{}]", commas(cases))
            }
            _ => continue,
        };
        op.replace(value, text);
    }
    segments(op, name)
}

/// Whether sizes under the old name need the new one. A dialect defined at run time may use that name today.
fn is_outdated(op: &mut Editor, sizes: Span) -> bool {
    let dialect = op.op.name.split('.').next().unwrap_or_default();
    !op.tokens.is(sizes.start, "array") || DIALECTS.split(' ').any(|known| known == dialect) || op.file.is_old()
}

fn segments(op: &mut Editor, name: &str) -> Outcome {
    if let Some(sizes) = op.attribute("result_segment_sizes").filter(|&sizes| is_outdated(op, sizes)) {
        let sizes_now = dense_array("i32", &op.file.integers(sizes)?);
        op.rename_attribute("result_segment_sizes", "resultSegmentSizes");
        op.replace(sizes, sizes_now);
    }
    let Some(mut sizes) = op.segments()? else { return Ok(()) };
    let count = SEGMENT_COUNTS.iter().find(|row| row.0 == name).map_or(sizes.len(), |row| row.1);
    if sizes.iter().skip(count).any(|&size| size != 0) {
        return op.refuse("it takes no output operand now");
    }
    if op.attribute("operand_segment_sizes").is_some_and(|sizes| is_outdated(op, sizes)) || sizes.len() != count {
        sizes.resize(count, 0);
        op.set_segments(&sizes);
    }
    // MLIR 13 said where the operands of each case start, and not how many they are.
    if let Some((offsets, &total)) = op.attribute("case_operand_offsets").zip(sizes.get(2)) {
        let starts = op.file.integers(offsets)?;
        let ends = starts.iter().skip(1).chain([&total]);
        let lengths: Vec<_> = starts.iter().zip(ends).map(|(start, end)| end.saturating_sub(*start)).collect();
        op.rename_attribute("case_operand_offsets", "case_operand_segments");
        op.replace(offsets, dense_array("i32", &lengths));
    } else if matches!(name, "cf.switch" | "llvm.switch") && op.op.is_generic && !op.has("case_operand_segments") {
        op.set("case_operand_segments", "array<i32>");
    }
    Ok(())
}
