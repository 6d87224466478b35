//! Functions, whose argument attributes now name a type, and calls, which now name a variadic callee's type.

use foldhash::HashMap;

use super::Editor;
use crate::Outcome;
use crate::file::{File, commas};
use crate::tokens::{Kind, Span};

/// Argument attributes that took their type from the pointer.
const TYPED_ATTRIBUTES: [&str; 5] = ["llvm.byref", "llvm.byval", "llvm.inalloca", "llvm.preallocated", "llvm.sret"];

/// The type of each variadic function, by its symbol table and name.
pub(super) struct Callees<'a>(HashMap<((usize, Option<usize>), &'a str), String>);

impl<'a> Callees<'a> {
    pub fn gather(file: &mut File<'a>) -> Self {
        let functions = file.outline.ops.iter().filter(|op| op.name == "llvm.func");
        let variadic = functions.filter_map(|op| {
            let (name, ty) = variadic_function(&Editor::new(file, op))?;
            Some(((op.symbol_table, name), ty))
        });
        Self(variadic.collect())
    }
}

fn variadic_function<'a>(op: &Editor<'a, '_>) -> Option<(&'a str, String)> {
    let tokens = op.tokens;
    if op.op.is_generic {
        return Some((tokens.name(op.attribute("sym_name")?.start), variadic_type(op, function_type(op)?)?));
    }
    let name = symbol(op)?;
    let arguments = tokens.list(name + 1);
    let (_, fixed) = arguments.split_last().filter(|(last, _)| tokens.is(last.start, "..."))?;
    let inputs = fixed.iter().map(|&argument| op.copy(argument_type(op, argument))).chain(["...".to_owned()]);
    let arrow = tokens.after(name + 1);
    let result = arrow + 1 + usize::from(tokens.is(arrow + 1, "("));
    let has_result = tokens.is(arrow, "->") && !tokens.is(result, ")");
    let result = if has_result { op.copy(op.file.type_at(result)) } else { "void".to_owned() };
    let short = |ty: String| ty.strip_prefix("!llvm.").map_or_else(|| ty.clone(), str::to_owned);
    Some((tokens.name(name), format!("!llvm.func<{} ({})>", short(result), commas(inputs.map(short)))))
}

fn symbol(op: &Editor) -> Option<usize> {
    op.tokens.items(op.op.body).find(|&at| op.tokens.kind(at) == Kind::Symbol)
}

fn function_type(op: &Editor) -> Option<Span> {
    op.attribute("function_type").or(op.attribute("type"))
}

fn argument_type(op: &Editor, argument: Span) -> Span {
    op.file.type_at(argument.start + if op.tokens.kind(argument.start) == Kind::Value { 2 } else { 0 })
}

/// The inputs of an LLVM or builtin function type.
fn inputs(op: &Editor, ty: Span) -> Option<Vec<Span>> {
    let span = op.file.parameters(ty, "func").map_or(Some(op.file.resolve(ty)), |mut parameters| parameters.pop())?;
    op.tokens.find(span, "(").map(|open| op.tokens.list(open))
}

fn variadic_type(op: &Editor, ty: Span) -> Option<String> {
    op.tokens.is(inputs(op, ty)?.last()?.start, "...").then(|| op.file.spell(ty))
}

pub(super) fn function(op: &mut Editor) -> Outcome {
    let tokens = op.tokens;
    // Each argument's type, and the brace of its attributes.
    let arguments: Vec<(Span, usize)> = if op.op.is_generic {
        let types = function_type(op).and_then(|ty| inputs(op, ty)).unwrap_or_default();
        let dictionaries = op.attribute("arg_attrs").map(|list| tokens.list(list.start)).unwrap_or_default();
        types.into_iter().zip(dictionaries.iter().map(|dictionary| dictionary.start)).collect()
    } else {
        let arguments = symbol(op).map(|name| tokens.list(name + 1)).unwrap_or_default().into_iter();
        arguments.filter_map(|argument| Some((argument_type(op, argument), tokens.find(argument, "{")?))).collect()
    };
    for (ty, dictionary) in arguments {
        for entry in tokens.list(dictionary) {
            let key = tokens.name(entry.start);
            let has_no_type = entry.end == entry.start + 1 || matches!(tokens.text(entry.start + 2), "true" | "unit");
            if has_no_type && TYPED_ATTRIBUTES.contains(&key) && op.file.pointer(ty).is_some() {
                let Some(pointee) = op.file.pointee(ty) else {
                    return tokens.refuse(entry.start, format!("`{key}` now needs a type, and this pointer has none"));
                };
                op.replace(entry, format!("{key} = {}", op.file.spell(pointee)));
            }
        }
    }
    Ok(())
}

/// A `llvm.call` or `llvm.invoke`.
pub(super) fn call(op: &mut Editor, callees: &Callees) -> Outcome {
    let (tokens, is_generic) = (op.tokens, op.op.is_generic);
    // MLIR 13 gave an indirect call of a void function a result.
    let result =
        op.type_list().pop().and_then(|ty| tokens.find(ty, "->")).map(|arrow| Span::new(arrow + 1, op.types.end));
    if let Some(void) = result.filter(|result| tokens.is(result.start, "!llvm.void")) {
        op.file.edits.replace_bytes(tokens.start(op.op.whole.start)..tokens.start(op.op.name_at()), "");
        op.replace(void, "()");
    }
    let callee = if is_generic { op.attribute("callee").map(|callee| callee.start) } else { symbol(op) };
    let variadic = match callee {
        Some(name) => callees.0.get(&(op.op.symbol_table, tokens.name(name))).cloned(),
        None if !is_generic && op.type_list().len() == 1 => {
            op.prepend_type("!llvm.ptr, ");
            None
        }
        None => op.file.pointee(op.source_type()?).and_then(|ty| variadic_type(op, ty)),
    };
    if !is_generic {
        if let Some(ty) = variadic.filter(|_| tokens.find(op.head(), "vararg").is_none()) {
            op.append_to_head(format!(" vararg({ty})"));
        }
        return Ok(());
    }
    if let Some(ty) = variadic.filter(|_| !op.has("var_callee_type")) {
        op.set("var_callee_type", ty);
    }
    no_bundles(op)
}

/// Says of a generic call that it has no operand bundles.
pub(super) fn no_bundles(op: &mut Editor) -> Outcome {
    if !op.has("op_bundle_sizes") {
        op.set("op_bundle_sizes", "array<i32>");
        if op.segments()?.is_none() {
            op.set_segments(&[op.operands().len() as i64, 0]);
        }
    }
    Ok(())
}
