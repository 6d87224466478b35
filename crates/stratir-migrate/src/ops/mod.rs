//! Rewrites the ops whose names, syntax or attributes have changed.

mod attributes;
mod casts;
mod control;
mod editor;
mod functions;
mod intrinsics;
mod memory;
mod metadata;
mod shaped;
mod vector;

use self::editor::Editor;
use self::functions::Callees;
use self::metadata::Metadata;
use crate::file::File;
use crate::renames::removed_op;
use crate::tokens::Kind;
use crate::{Outcome, renamed_op};

/// Dialects in whose regions a name without a dialect is one of their own.
const DEFAULT_DIALECTS: [&str; 7] = ["emitc.", "irdl.", "pdl.", "pdl_interp.", "smt.", "transform.", "wasmssa."];

pub(crate) fn rewrite(file: &mut File) {
    let ops = &file.outline.ops;
    let mut is_gone = vec![false; ops.len()];
    casts::remove(file, &mut is_gone);
    let metadata = Metadata::gather(file, &mut is_gone);
    let callees = Callees::gather(file);
    for (op, _) in ops.iter().zip(is_gone).filter(|(_, is_gone)| !is_gone) {
        let mut editor = Editor::new(file, op);
        match rewrite_op(&mut editor, &callees, &metadata) {
            Ok(()) => editor.finish(),
            Err(refusal) => file.refusals.push(refusal),
        }
    }
    // This moves regions, so all that is in them must have been rewritten.
    for op in ops.iter().rev().filter(|op| op.name == "scf.parallel") {
        let outcome = control::parallel(&mut Editor::new(file, op));
        file.refusals.extend(outcome.err());
    }
}

fn rewrite_op(op: &mut Editor, callees: &Callees, metadata: &Metadata) -> Outcome {
    if let Some(reason) = removed_op(op.op.name) {
        return op.refuse(reason);
    }
    let renamed = new_name(op)?;
    if let Some(name) = &renamed {
        // In a function's own body, the func dialect's ops still go without their prefix.
        let in_function = !op.op.is_generic && matches!(op.op.host, "func" | "builtin.func" | "func.func");
        if !(in_function && name.strip_prefix("func.") == Some(op.op.name)) {
            op.rename(name);
        }
    }
    let name = renamed.as_deref().unwrap_or(op.op.name);
    attributes::rewrite(op, name)?;
    match name.split_once('.').unwrap_or_default() {
        ("llvm", "func") | ("func", "func") => functions::function(op),
        ("llvm", "call" | "invoke") => functions::call(op, callees),
        ("llvm", name) => match name.strip_prefix("intr.") {
            Some(name) => intrinsics::rewrite(op, name),
            None => metadata.attach(op).and_then(|()| memory::rewrite(op, name)).and_then(|()| control::llvm(op, name)),
        },
        ("affine" | "scf", _) => control::structured(op, name),
        ("vector", name) => vector::rewrite(op, name),
        _ => shaped::rewrite(op, name),
    }
}

/// Some old ops became one of several, by their types or their place.
fn new_name(op: &Editor) -> Outcome<Option<String>> {
    let (old, is_generic) = (op.op.name, op.op.is_generic);
    let parent = op.op.parent.map_or("", |parent| op.file.outline.ops[parent].name);
    let name = match old {
        "module" | "unrealized_conversion_cast" if is_generic => return Ok(Some(format!("builtin.{old}"))),
        "linalg.yield" if parent == "linalg.pad_tensor" => return Ok(Some("tensor.yield".into())),
        _ if old.contains('.') => renamed_op(old),
        _ if is_generic => renamed_op(old).filter(|_| old == "func"),
        _ => renamed_op(old).filter(|_| !DEFAULT_DIALECTS.iter().any(|dialect| op.op.host.starts_with(dialect))),
    };
    let special = match name.as_deref() {
        None if old.starts_with("std.") => return op.refuse("the `std` dialect of MLIR 13 and 14 had no such op"),
        Some("arith.constant") => {
            let value = op.attribute("value").filter(|_| is_generic).unwrap_or(op.op.body);
            match op.tokens.text(value.start) {
                _ if op.tokens.kind(value.start) == Kind::Symbol => "func.constant",
                "[" => "complex.constant",
                text if text == "unit" || value.is_empty() => return op.refuse("no op makes a `unit` constant today"),
                _ => return Ok(name),
            }
        }
        Some("tensor.rank") if op.file.head(op.source_type()?).0 == "memref" => "memref.rank",
        Some("vector.broadcast") if op.file.head(op.result_type()?).0 == "tensor" => "tensor.splat",
        _ => return Ok(name),
    };
    Ok(Some(special.into()))
}
