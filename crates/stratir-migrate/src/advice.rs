//! What to say when today's tools meet old text. Only errors come here, so valid input pays nothing.

use stratir_ir::{Context, Diagnostic, FileRange, Location, LocationKind, Result, Source};

use crate::passes::{Step, opaque_pointer_settings, todays_steps};
use crate::renamed_op;

/// Adds today's spelling and the `stratir migrate` command to an error from parsing `source`, if old syntax caused it.
///
/// ```
/// use stratir_ir::{Context, Ir, Source};
/// let context = Context::new();
/// let source = Source::new(&context, "old.mlir", "%0 = std.constant 1 : i32")?;
/// let error = Ir::parse_unverified(&context, &source, 0..source.text().len()).err().unwrap();
/// let error = stratir_migrate::explain_syntax(&context, &source, error);
/// assert!(error.to_string().contains("`arith.constant`"));
/// # Ok::<(), stratir_ir::Diagnostic>(())
/// ```
#[doc(hidden)]
pub fn explain_syntax(context: &Context, source: &Source, error: Diagnostic) -> Diagnostic {
    let (message, location) = (error.message(), error.location());
    let name = quoted(message).next().unwrap_or_default();
    let (message, today) = if let Some(space) = typed_pointer(context, source, location) {
        let today = format!("write `!llvm.ptr{space}`; the ops that need the type behind a pointer now name it");
        ("this is a typed pointer, which MLIR has not had since version 17", today)
    } else if message.starts_with("unknown op") && name == "llvm.metadata" {
        (message, "access groups, alias scopes and TBAA are now attributes, such as `#llvm.access_group`".to_owned())
    } else if let Some(new) = renamed_op(name).filter(|_| message.starts_with("unknown op")) {
        (message, format!("`{name}` is now `{new}`"))
    } else if name == "llvm" && message.ends_with("type `vec`") {
        (message, "`!llvm.vec<4 x ptr>` is now `vector<4x!llvm.ptr>`".to_owned())
    } else {
        return error;
    };
    let file = if source.name() == "<stdin>" { "FILE" } else { source.name() };
    let command = format!("`stratir migrate {file}` rewrites MLIR 13 to 17 text as MLIR 22 text");
    Diagnostic::error(message).at(context, location).help(today).help(command)
}

/// Adds today's spelling to an error about a pass, a pass option or the op of a pipeline, if that is an old one.
#[doc(hidden)]
pub fn explain_pass(context: &Context, error: Diagnostic) -> Diagnostic {
    let message = error.message();
    let name = quoted(message).next().unwrap_or_default();
    let advice = |old: &str, steps: Vec<Step>| {
        let (spell, separator): (fn(&Step) -> String, _) =
            if name.starts_with("--") { (Step::as_flag, " ") } else { (Step::in_pipeline, ",") };
        match steps.iter().map(spell).collect::<Vec<_>>().join(separator) {
            today if today.is_empty() => format!("`{old}` is no longer needed; leave it out"),
            today => format!("`{old}` is now `{today}`"),
        }
    };
    let today = if message.starts_with("unknown op") {
        renamed_op(name).map(|new| format!("`{name}` is now `{new}`"))
    } else if message.starts_with("unknown") {
        todays_steps(name.trim_start_matches('-'), "").map(|steps| advice(name, steps))
    } else if let Some(option) = quoted(message).nth(1).filter(|_| message.contains("has no option")) {
        todays_steps(name, option).map(|steps| advice(&format!("{name}{{{option}}}"), steps))
    } else {
        None
    };
    let Some(today) = today else { return error };
    let command = "`stratir migrate FILE` updates the passes in a file's `RUN:` lines";
    Diagnostic::error(message).at(context, error.location()).help(today).help(command)
}

/// A pipeline with blanks for each `use-opaque-pointers=1` on a conversion pass, since all pointers are opaque now.
///
/// `use-opaque-pointers=0` is an error.
#[doc(hidden)]
pub fn without_pointer_options(pipeline: &str) -> Result<String> {
    let mut text = pipeline.to_owned();
    for (range, is_opaque) in opaque_pointer_settings(pipeline) {
        if !is_opaque {
            let message = format!("`{}` asks for typed pointers, which MLIR no longer has", &pipeline[range]);
            return Err(Diagnostic::error(message).help(
                "leave it out; `stratir translate --mlir-to-llvmir --typed-pointers` writes them for an old LLVM",
            ));
        }
        text.replace_range(range.clone(), &" ".repeat(range.len()));
    }
    Ok(text)
}

/// The names that a message has in backticks.
fn quoted(message: &str) -> impl Iterator<Item = &str> {
    message.split('`').skip(1).step_by(2)
}

/// If `location` is at the pointee of a typed pointer, what follows `!llvm.ptr` today: its address space, if any.
fn typed_pointer(context: &Context, source: &Source, location: Location) -> Option<String> {
    let LocationKind::File(FileRange { start: (line, column), .. }) = location.kind(context) else { return None };
    let text = source.text();
    let breaks = text.match_indices(['\n', '\r']).filter(|&(at, _)| !text[at..].starts_with("\r\n"));
    let start = std::iter::once(0).chain(breaks.map(|(at, _)| at + 1)).nth((line as usize).checked_sub(1)?)?;
    let (before, pointee) = text.split_at_checked(start + (column as usize).checked_sub(1)?)?;
    let before = before.trim_end().strip_suffix('<')?.trim_end().strip_suffix("ptr")?;
    let is_llvm = before.ends_with("!llvm.") || !before.ends_with(|c: char| c.is_alphanumeric() || "._!#".contains(c));
    if !is_llvm || !pointee.starts_with(|c: char| c.is_ascii_alphabetic() || c == '!') {
        return None;
    }
    let mut depth = 1;
    let closes = |c| {
        depth += i32::from(c == '<') - i32::from(c == '>');
        depth == 0
    };
    let last = pointee.find(closes).and_then(|end| pointee[..end].rsplit_once(',')?.1.trim().parse::<u32>().ok());
    Some(last.filter(|&space| space != 0).map(|space| format!("<{space}>")).unwrap_or_default())
}
