//! LLVM intrinsics that now spell their types, or take as attributes what were constant operands.

use super::Editor;
use crate::Outcome;
use crate::tokens::{Kind, Span};

/// Each intrinsic, how many operands it still has, and the attributes that the rest have become.
const IMMEDIATES: [(&str, usize, &[&str]); 9] = [
    ("abs", 1, &["is_int_min_poison"]),
    ("ctlz", 1, &["is_zero_poison"]),
    ("cttz", 1, &["is_zero_poison"]),
    ("is.fpclass", 1, &["bit"]),
    ("memcpy", 3, &["isVolatile"]),
    ("memcpy.inline", 2, &["len", "isVolatile"]),
    ("memmove", 3, &["isVolatile"]),
    ("memset", 3, &["isVolatile"]),
    ("prefetch", 1, &["rw", "hint", "cache"]),
];

/// The operand types of those whose syntax gave the result type alone.
const OPERAND_TYPES: [(&str, &str); 6] = [
    ("coro.begin", "!llvm.token, !llvm.ptr"),
    ("coro.end", "!llvm.ptr, i1"),
    ("coro.free", "!llvm.token, !llvm.ptr"),
    ("coro.id", "i32, !llvm.ptr, !llvm.ptr, !llvm.ptr"),
    ("coro.save", "!llvm.ptr"),
    ("eh.typeid.for", "!llvm.ptr"),
];

const DEREFERENCE: &str = "#llvm.di_expression<[DW_OP_deref]>";

pub(super) fn rewrite(op: &mut Editor, name: &str) -> Outcome {
    let (tokens, first) = (op.tokens, op.op.body.start);
    let lacks_none = name == "coro.end" && op.operands().len() == 2;
    let none = lacks_none.then(|| op.define("%none", "llvm.mlir.none : !llvm.token"));
    if op.op.is_generic {
        if let Some(none) = none {
            op.set_operands(&op.typed_operands()?, &[(none, "!llvm.token")])?;
        }
        return generic(op, name);
    }
    let extra_type = if lacks_none { ", !llvm.token" } else { "" };
    if let Some(none) = none {
        op.append_to_head(format!(", {none}"));
    }
    if let Some((_, types)) = OPERAND_TYPES.iter().find(|row| row.0 == name) {
        if !tokens.is(op.first_type()?.start, "(") {
            op.prepend_type(format!("({types}{extra_type}) -> "));
        } else if lacks_none {
            op.file.edits.insert_before(tokens.after(op.types.start) - 1, extra_type);
        }
    }
    match name {
        "coro.resume" | "stackrestore" | "vaend" | "vastart" if op.types.is_empty() => op.append(" : !llvm.ptr"),
        "vacopy" if op.types.is_empty() => op.append(" : !llvm.ptr, !llvm.ptr"),
        "lifetime.start" | "lifetime.end" if tokens.kind(first) != Kind::Value => {
            let pointer = op.expect(op.operands().pop(), "a pointer")?;
            op.file.edits.replace_bytes(tokens.start(first)..tokens.start(pointer.start), "");
        }
        "dbg.value" if op.op.name == "llvm.intr.dbg.addr" => {
            let equals = op.expect(tokens.find(op.head(), "="), "`=`")?;
            op.file.edits.insert_before(equals, format!("{DEREFERENCE} "));
        }
        "matrix.transpose" => {
            if let Some(arrow) = tokens.find(op.types, "->") {
                op.replace(Span::one(arrow), "into");
            }
        }
        _ => {}
    }
    Ok(())
}

fn generic(op: &mut Editor, name: &str) -> Outcome {
    match name {
        "assume" if !op.has("op_bundle_sizes") => op.set("op_bundle_sizes", "array<i32>"),
        "dbg.value" if op.op.name == "llvm.intr.dbg.addr" => op.set("locationExpr", DEREFERENCE),
        "lifetime.start" | "lifetime.end" => op.remove("size"),
        // The destination, whose type is the result's, came second.
        "vector.insert" => {
            if let [first, second] = op.typed_operands()?[..] {
                let result = op.copy(op.result_type()?);
                if op.copy(second.1) == result && (op.copy(first.1) != result || op.file.is_old()) {
                    op.set_operands(&[second, first], &[])?;
                }
            }
        }
        "vector.reduce.fadd" | "vector.reduce.fmul" => {
            if let Some(flag) = op.attribute("reassoc").filter(|_| op.file.is_old()) {
                op.remove("reassoc");
                if op.tokens.integer(flag.start) == Some(1) {
                    op.set("fastmathFlags", "#llvm.fastmath<reassoc>");
                }
            }
        }
        _ => {}
    }
    let Some(&(_, kept, keys)) = IMMEDIATES.iter().find(|row| row.0 == name) else { return Ok(()) };
    let operands = op.typed_operands()?;
    if operands.len() <= kept {
        return Ok(());
    }
    for (&key, &(value, ty)) in keys.iter().zip(&operands[kept..]) {
        let attribute = match (op.file.constant(value.start), op.copy(ty).as_str()) {
            (Some(flag), "i1") => (flag != 0).to_string(),
            (Some(number), ty) => format!("{number} : {ty}"),
            // Being volatile, and giving no poison, are right whatever the flag is when the program runs.
            (None, "i1") => (key == "isVolatile").to_string(),
            (None, _) => {
                return op
                    .tokens
                    .refuse(value.start, format!("`{key}` is now an attribute, so this must be a constant"));
            }
        };
        op.set(key, attribute);
    }
    op.set_operands(&operands[..kept], &[])
}
