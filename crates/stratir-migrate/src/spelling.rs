//! Respells types and attributes, which needs no knowledge of the op that holds them.

use foldhash::HashMap;

use crate::Outcome;
use crate::file::File;
use crate::tokens::{Kind, Span};

pub(crate) fn respell(file: &mut File) {
    let tokens = file.tokens;
    let (mut llvm_type_end, mut identities) = (0, HashMap::default());
    for at in 0..tokens.len() {
        let (text, has_parameters) = (tokens.text(at), tokens.is(at + 1, "<"));
        if has_parameters && (text == "!llvm" || text.starts_with("!llvm.")) {
            llvm_type_end = llvm_type_end.max(tokens.after(at + 1));
        }
        let outcome = match text.strip_prefix("!llvm.").or((at < llvm_type_end).then_some(text)) {
            Some(keyword) => llvm_type(file, at, keyword),
            None if text == "type" && at > 1 && tokens.is(at - 1, "=") && tokens.kind(at - 2) == Kind::Type => {
                let blanks = tokens.source[tokens.end(at)..].bytes().take_while(|&byte| byte == b' ').count();
                file.edits.respell_bytes(tokens.start(at)..tokens.end(at) + blanks, "");
                Ok(())
            }
            None if text == "#llvm.di_void_result_type" => {
                file.edits.respell(Span::one(at), "#llvm.di_null_type");
                Ok(())
            }
            None if has_parameters => with_parameters(file, at, &mut identities),
            None => Ok(()),
        };
        file.refusals.extend(outcome.err());
    }
}

fn llvm_type(file: &mut File, at: usize, keyword: &str) -> Outcome {
    let (tokens, ty) = (file.tokens, file.type_at(at));
    match keyword {
        "ptr" => match file.pointer(ty) {
            Some((Some(_), 0)) => file.edits.respell(tokens.group(at + 1), ""),
            Some((Some(_), space)) => file.edits.respell(tokens.group(at + 1), format!("<{space}>")),
            _ => {}
        },
        "vec" => {
            let is_scalable = tokens.is(at + 2, "?");
            let size = tokens.integer(at + if is_scalable { 4 } else { 2 });
            let Some((size, element)) = size.zip(file.element(ty)) else {
                return tokens.refuse(at, "expected `!llvm.vec<4 x T>` or `!llvm.vec<? x 4 x T>`");
            };
            let size = if is_scalable { format!("[{size}]") } else { size.to_string() };
            let prefix = if file.lacks_prefix(element) { "!llvm." } else { "" };
            file.edits.respell_bytes(tokens.start(at)..tokens.start(element.start), format!("vector<{size}x{prefix}"));
        }
        // The `x` must now be a word of its own.
        "array"
            if tokens.is(at + 3, "x")
                && tokens.kind(at + 4) == Kind::Word
                && tokens.end(at + 3) == tokens.start(at + 4) =>
        {
            file.edits.respell_bytes(tokens.end(at + 2)..tokens.end(at + 3), " x ");
        }
        "x86_mmx" => file.edits.respell(ty, "vector<1xi64>"),
        "!llvm" if tokens.kind(at + 2) == Kind::String => {
            return tokens.refuse(at, "an LLVM type written as a string is older than MLIR 13");
        }
        _ => {}
    }
    Ok(())
}

/// `identities` holds the identity given to each debug info node, since equal text meant one node.
fn with_parameters<'a>(file: &mut File<'a>, at: usize, identities: &mut HashMap<&'a str, String>) -> Outcome {
    let (tokens, open) = (file.tokens, at + 1);
    let close = tokens.after(open) - 1;
    match tokens.text(at) {
        "memref" => strided_layout(file, open),
        "#llvm.fastmath" if close == open + 1 => file.edits.respell(tokens.group(open), "<none>"),
        "#vector.kind" => match tokens.text(open + 1) {
            "minf" => file.edits.respell(Span::one(open + 1), "minnumf"),
            "maxf" => file.edits.respell(Span::one(open + 1), "maxnumf"),
            _ => {}
        },
        "#llvm.memory_effects" if tokens.field(open, "errnoMem").is_none() => {
            // The newer kinds of memory were split from these two.
            if let Some((other, hidden)) = tokens.field(open, "other").zip(tokens.field(open, "inaccessibleMem")) {
                let (other, hidden) = (tokens.text(other.start), tokens.text(hidden.start));
                let rest = format!(", errnoMem = {other}, targetMem0 = {hidden}, targetMem1 = {hidden}>");
                file.edits.respell(Span::one(close), rest);
            }
        }
        name @ ("#llvm.di_compile_unit" | "#llvm.di_subprogram") if tokens.field(open, "id").is_none() => {
            let flags = tokens.field(open, "subprogramFlags");
            let is_definition = flags.is_some_and(|flags| tokens.text(flags.start).contains("Definition"));
            if name == "#llvm.di_compile_unit" || is_definition && file.is_old() {
                let text = &tokens.source[tokens.bytes(tokens.group(open))];
                let identity = identities.entry(text).or_insert_with(|| file.fresh_identity());
                file.edits.respell(Span::one(open), format!("<id = {identity}, "));
            }
        }
        "#dlti.dl_entry" => {
            if let [key, value] = tokens.list(open)[..]
                && tokens.kind(key.start) != Kind::String
                && tokens.is(value.start, "dense")
                && tokens.is(value.end - 2, "i32")
            {
                file.edits.respell(Span::one(value.end - 2), "i64");
            }
        }
        "opaque" if tokens.kind(open + 1) == Kind::String && tokens.is(close + 1, ":") => {
            if !matches!(tokens.name(open + 1), "_" | "elided_large_const") {
                return tokens.refuse(at, "`opaque` elements are gone, and only their dialect could decode these");
            }
            file.edits.respell(Span::new(at, close + 1), "dense_resource<__elided__>");
        }
        _ => {}
    }
    Ok(())
}

/// `offset: 2, strides: [4, 1]` is now `strided<[4, 1], offset: 2>`.
fn strided_layout(file: &mut File, open: usize) {
    let tokens = file.tokens;
    if let [_, offset, strides, ..] = tokens.list(open)[..]
        && tokens.is(offset.start, "offset")
        && tokens.is(strides.start, "strides")
    {
        let [start, list] = [offset, strides].map(|part| file.edits.copy(part.from(part.start + 2)));
        let layout =
            if start == "0" { format!("strided<{list}>") } else { format!("strided<{list}, offset: {start}>") };
        file.edits.respell(offset.until(strides.end), layout);
    }
}
