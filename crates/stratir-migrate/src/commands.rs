//! The shell commands in the `RUN:` lines of a test, which name passes as flags and in pipelines.

use std::ops::Range;

use crate::passes::{todays_pipeline, todays_steps};

/// The length of the word of a shell command that `text` starts with.
fn word_length(text: &str) -> usize {
    let mut quote = None;
    let ends = |c: char| {
        match quote {
            None if c == '"' || c == '\'' => quote = Some(c),
            Some(open) if open == c => quote = None,
            _ => {}
        }
        quote.is_none() && (c.is_whitespace() || c == '|')
    };
    text.find(ends).unwrap_or(text.len())
}

fn todays_word(word: &str, follows_pipeline_flag: bool, has_implicit_module: bool) -> Option<String> {
    let pipeline = |quoted: &str| {
        let mut new = todays_pipeline(quoted);
        let inner = new.trim_matches(['"', '\'']);
        // Until MLIR 16 a pipeline did not start with the module.
        let head = inner.trim_start();
        let is_bare = head.starts_with("func.func(") || head.split(',').next().is_some_and(|it| !it.contains('('));
        let is_whole = new.len() == inner.len() + 2 && head.starts_with(|c: char| c.is_ascii_lowercase());
        if is_bare && is_whole && has_implicit_module {
            new = format!("{0}builtin.module({inner}){0}", &new[..1]);
        }
        new
    };
    if follows_pipeline_flag {
        return Some(pipeline(word));
    } else if word == "mlir-cpu-runner" {
        return Some("mlir-runner".to_owned());
    }
    let (flag, value) = word.split_once('=').unwrap_or((word, ""));
    let name = flag.strip_prefix('-')?.trim_start_matches('-');
    if name == "pass-pipeline" && !value.is_empty() {
        return Some(format!("{flag}={}", pipeline(value)));
    }
    let dashes = &flag[..flag.len() - name.len()];
    let steps = todays_steps(name, value.trim_matches(['"', '\'']))?;
    Some(steps.iter().map(|step| step.as_flag().replacen("--", dashes, 1)).collect::<Vec<_>>().join(" "))
}

/// Where the command is in a line, if that is a `RUN:` comment.
fn command_in(line: &str) -> Option<Range<usize>> {
    let is_comment = line.trim_start_matches(['\u{feff}', ' ', '\t']).starts_with("//");
    let start = line.find("RUN:").filter(|_| is_comment)? + "RUN:".len();
    Some(start..line.trim_end().len())
}

/// Each command of a file, as its piece in each line. A backslash continues it in the next line, and is in no piece.
fn commands(text: &str) -> Vec<Vec<Range<usize>>> {
    let (mut commands, mut at, mut continues) = (Vec::<Vec<_>>::new(), 0, false);
    for line in text.split_inclusive(['\n', '\r']) {
        if let Some(Range { start, end }) = command_in(line) {
            let has_backslash = line[..end].ends_with('\\');
            let piece = at + start..at + end - usize::from(has_backslash);
            match commands.last_mut().filter(|_| continues) {
                Some(pieces) => pieces.push(piece),
                None => commands.push(vec![piece]),
            }
            continues = has_backslash;
        } else if !line.trim().is_empty() {
            continues = false;
        }
        at += line.len();
    }
    commands
}

/// The text of a file with today's passes in its `RUN:` lines.
pub(crate) fn with_todays_run_lines(text: &str) -> String {
    let (mut new, mut copied) = (String::with_capacity(text.len()), 0);
    for pieces in commands(text) {
        let lines: Vec<_> = pieces.iter().map(|piece| &text[piece.clone()]).collect();
        // Rewriting may join lines but never adds one, so each break that is left has a piece to follow.
        for (piece, line) in pieces.iter().zip(todays_command(&lines.join("\n")).split('\n')) {
            new.extend([&text[copied..piece.start], line]);
            copied = piece.end;
        }
        copied = pieces.last().map_or(copied, |last| last.end);
    }
    new + &text[copied..]
}

fn todays_command(command: &str) -> String {
    let (mut new, mut rest) = (String::new(), command);
    let (has_implicit_module, mut previous) = (!command.contains("no-implicit-module"), "");
    while let Some(gap) = rest.find(|c: char| !c.is_whitespace() && c != '|') {
        let word = &rest[gap..gap + word_length(&rest[gap..])];
        let today = todays_word(word, previous.trim_start_matches('-') == "pass-pipeline", has_implicit_module);
        if today.as_deref() != Some("") || rest[..gap].contains('\n') {
            new.extend([&rest[..gap], today.as_deref().unwrap_or(word)]);
        }
        (previous, rest) = (word, &rest[gap + word.len()..]);
    }
    new + rest
}

#[cfg(test)]
mod tests {
    use super::with_todays_run_lines;

    #[test]
    fn run_lines_take_todays_passes_once() {
        for (old, new) in [
            ("opt %s -convert-scf-to-std|mlir-cpu-runner \\\r\n", "opt %s -convert-scf-to-cf|mlir-runner \\\r\n"),
            ("opt --convert-linalg-to-llvm --cse", "opt --cse"),
            ("opt -convert-func-to-llvm='use-opaque-pointers=1' %s", "opt -convert-func-to-llvm %s"),
            ("opt -canonicalize=region-simplify=false", "opt -canonicalize=region-simplify=disabled"),
            ("opt -tensor-bufferize", "opt -one-shot-bufferize=dialect-filter=tensor"),
            (
                "opt -convert-std-to-llvm=\"emit-c-wrappers=1 index-bitwidth=32 use-bare-ptr-memref-call-conv\"",
                "opt -llvm-request-c-wrappers -convert-arith-to-llvm=index-bitwidth=32 \
                 -convert-func-to-llvm='index-bitwidth=32 use-bare-ptr-memref-call-conv' \
                 -convert-cf-to-llvm=index-bitwidth=32 -reconcile-unrealized-casts",
            ),
            (
                "opt -pass-pipeline='builtin.func(convert-scf-to-std, cse),convert-linalg-to-llvm'",
                "opt -pass-pipeline='builtin.module(func.func(convert-scf-to-cf, cse))'",
            ),
            (
                "opt --pass-pipeline \"builtin.module(convert-cf-to-llvm{use-opaque-pointers=1 index-bitwidth=32})\"",
                "opt --pass-pipeline \"builtin.module(convert-cf-to-llvm{index-bitwidth=32})\"",
            ),
            (
                "opt -pass-pipeline=\"func(cse, \\\r\n// RUN:   convert-scf-to-std), \\\r\n// RUN: std-expand\" %s\r\n",
                "opt -pass-pipeline=\"builtin.module(func.func(cse, \\\r\n// RUN:   convert-scf-to-cf), \\\r\n\
                 // RUN: arith-expand,memref-expand)\" %s\r\n",
            ),
            (
                "opt -pass-pipeline \\\n// RUN: 'cse, \\\n// RUN: finalizing-bufferize' | x\n// RUN: y\n",
                "opt -pass-pipeline \\\n// RUN: 'builtin.module(cse)' | x\n// RUN: y\n",
            ),
            (
                "opt -convert-func-to-llvm='index-bitwidth=32 \\\n// RUN: use-opaque-pointers' %s",
                "opt -convert-func-to-llvm=index-bitwidth=32 %s",
            ),
        ] {
            let new = format!("// RUN: {new}");
            assert_eq!(with_todays_run_lines(&format!("// RUN: {old}")), new);
            assert_eq!(with_todays_run_lines(&new), new);
        }
    }

    #[test]
    fn other_words_and_comments_stay() {
        for line in ["// -convert-scf-to-std", "// RUN: cat std-expand ü | FileCheck --check-prefix=std-expand 'open"]
        {
            assert_eq!(with_todays_run_lines(line), line);
        }
    }
}
