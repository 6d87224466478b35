//! `--verify-diagnostics`: comments that announce errors.
//!
//! `// expected-error {{text}}` is about its own line. `@+2`, `@-1`, `@below` and `@above` before the text name
//! another, the last two skipping lines that hold expectations themselves, and `@unknown` names no place. After
//! `expected-error-re`, the text may have regular expressions in double braces. `expected-note` works alike.
//! Nothing that is checked here gives a warning or a remark, so to expect one is to fail.

use std::ops::Range;

use regex_lite::Regex;

use crate::{Context, Diagnostic, Location, LocationKind, Result, Source};

const KINDS: [&str; 4] = ["error", "note", "warning", "remark"];

struct Expectation<'a> {
    kind: &'static str,
    line: Option<usize>,
    text: &'a str,
    pattern: Option<Regex>,
    place: Location,
}

fn line_of(context: &Context, location: Location) -> Option<usize> {
    if let LocationKind::File(range) = location.position(context)?.kind(context) {
        Some(range.start.0 as usize)
    } else {
        None
    }
}

/// The kind that a line expects, what stands between that and the braces, and what is in them.
fn marked(line: &str) -> Option<(&'static str, &str, &str)> {
    line.match_indices("expected-").find_map(|(at, word)| {
        let rest = &line[at + word.len()..];
        let kind = KINDS.into_iter().find(|kind| rest.starts_with(kind))?;
        let (target, text) = rest[kind.len()..].split_once("{{")?;
        Some((kind, target, text.rsplit_once("}}")?.0))
    })
}

fn pattern(text: &str) -> Result<Regex> {
    let mut pieces = text.split("{{");
    let mut pattern = regex_lite::escape(pieces.next().unwrap_or_default());
    for piece in pieces {
        let (inner, plain) = piece.rsplit_once("}}").ok_or_else(|| Diagnostic::error("a `{{` here is not closed"))?;
        pattern += &format!("(?:{inner}){}", regex_lite::escape(plain));
    }
    Regex::new(&pattern).map_err(|error| Diagnostic::error(format!("this is no regular expression: {error}")))
}

fn expectations<'a>(context: &Context, source: &'a Source, part: Range<usize>) -> Result<Vec<Expectation<'a>>> {
    let lines: Vec<_> = source.text()[part].lines().flat_map(|line| line.split('\r')).collect();
    let read = |index: usize| {
        let (kind, target, text) = marked(lines[index])?;
        let place =
            source.location(target.as_ptr().addr() - source.text().as_ptr().addr() - kind.len() - "expected-".len());
        let pattern = target.starts_with("-re").then(|| pattern(text)).transpose();
        let is_code = |line: &&str| marked(line).is_none();
        let distance = match target.trim_start_matches("-re").trim() {
            "" => Some(0),
            "@below" => Some(1 + lines[index + 1..].iter().position(is_code)? as isize),
            "@above" => Some(-1 - lines[..index].iter().rev().position(is_code)? as isize),
            "@unknown" => None,
            offset => Some(offset.strip_prefix('@')?.parse().ok()?),
        };
        let line = distance.and_then(|distance| line_of(context, place)?.checked_add_signed(distance));
        Some(
            pattern.map(|pattern| Expectation { kind, line, text, pattern, place }).map_err(|it| it.at(context, place)),
        )
    };
    (0..lines.len()).filter_map(read).collect()
}

/// What is wrong when `error` is held against the comments of a part of the source. Notes need not be announced,
/// and errors only if `strict`.
pub(super) fn check_expectations(
    context: &Context,
    source: &Source,
    part: Range<usize>,
    error: Option<Diagnostic>,
    strict: bool,
) -> Vec<Diagnostic> {
    let fits = |expected: &Expectation, at, message: &str| {
        line_of(context, at) == expected.line
            && expected.pattern.as_ref().map_or(message.contains(expected.text), |pattern| pattern.is_match(message))
    };
    let is_met = |expected: &Expectation| {
        error.as_ref().is_some_and(|error| match expected.kind {
            "note" => error.notes().any(|(at, message)| fits(expected, at, message)),
            kind => kind == "error" && fits(expected, error.location(), error.message()),
        })
    };
    let (met, unmet): (Vec<_>, Vec<_>) = match expectations(context, source, part) {
        Ok(all) => all.into_iter().partition(is_met),
        Err(error) => return vec![error],
    };
    let unexpected = error.filter(|_| strict && met.iter().all(|expected| expected.kind == "note"));
    let missing = unmet.iter().map(|expected| {
        let place = expected.line.map_or("without a place".to_owned(), |line| format!("on line {line}"));
        Diagnostic::error(format!("nothing {place} said \"{}\"", expected.text)).at(context, expected.place)
    });
    unexpected.into_iter().chain(missing).collect()
}
