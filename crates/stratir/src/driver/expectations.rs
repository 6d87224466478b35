//! `--verify-diagnostics`: comments that announce errors.
//!
//! `// expected-error {{text}}` is about its own line. `@+2`, `@-1`, `@below` and `@above` before the text
//! name another, the last two skipping lines that hold expectations themselves. `expected-note` works alike.

use std::ops::Range;

use crate::{Context, Diagnostic, Location, LocationKind, Source};

struct Expectation<'a> {
    is_note: bool,
    line: usize,
    text: &'a str,
    place: Location,
}

fn line_of(context: &Context, location: Location) -> Option<usize> {
    if let LocationKind::File(range) = location.position(context)?.kind(context) {
        Some(range.start.0 as usize)
    } else {
        None
    }
}

fn expectations<'a>(context: &Context, source: &'a Source, part: Range<usize>) -> Vec<Expectation<'a>> {
    let marked = |line: &'a str| {
        ["expected-error", "expected-note"].iter().find_map(|mark| Some((*mark, line.split_once(mark)?.1)))
    };
    let lines: Vec<_> = source.text()[part].split_inclusive('\n').collect();
    let read = |index: usize| {
        let (mark, rest) = marked(lines[index])?;
        let (target, text) = rest.split_once("{{")?;
        let place = source.location(rest.as_ptr().addr() - source.text().as_ptr().addr() - mark.len());
        let is_code = |line: &&&'a str| marked(line).is_none();
        let distance = match target.trim().trim_start_matches('@') {
            "" => 0,
            "below" => 1 + lines[index + 1..].iter().position(|line| is_code(&line))? as isize,
            "above" => -1 - lines[..index].iter().rev().position(|line| is_code(&line))? as isize,
            offset => offset.parse().ok()?,
        };
        let line = line_of(context, place)?.checked_add_signed(distance)?;
        Some(Expectation { is_note: mark == "expected-note", line, text: text.rsplit_once("}}")?.0, place })
    };
    (0..lines.len()).filter_map(read).collect()
}

/// What is wrong when `error` is held against the comments of a part of the source. Notes need not be announced.
pub(super) fn check_expectations(
    context: &Context,
    source: &Source,
    part: Range<usize>,
    error: Option<Diagnostic>,
) -> Vec<Diagnostic> {
    let fits = |expected: &Expectation, at, message: &str| {
        line_of(context, at) == Some(expected.line) && message.contains(expected.text)
    };
    let is_met = |expected: &Expectation| {
        error.as_ref().is_some_and(|error| match expected.is_note {
            true => error.notes().any(|(at, message)| fits(expected, at, message)),
            false => fits(expected, error.location(), error.message()),
        })
    };
    let (met, unmet): (Vec<_>, Vec<_>) = expectations(context, source, part).into_iter().partition(is_met);
    let unexpected = error.filter(|_| met.iter().all(|expected| expected.is_note));
    let missing = unmet.iter().map(|expected| {
        Diagnostic::error(format!("nothing on line {} said \"{}\"", expected.line, expected.text))
            .at(context, expected.place)
    });
    unexpected.into_iter().chain(missing).collect()
}
