//! Errors as values: a place, a cause and, where one is known, the mend.

use std::fmt::{self, Display};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::{Context, Location, LocationKind};

/// The result of anything that can fail on bad input.
pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// An error or a warning. Printing it shows the source lines that it points at.
#[derive(Clone)]
pub struct Diagnostic(Box<Report>);

#[derive(Clone)]
struct Report {
    is_warning: bool,
    context: Option<Context>,
    location: Location,
    message: String,
    notes: Vec<(Location, String)>,
    help: Vec<String>,
}

/// Longer lines are cut to a window around the column before they are shown.
const WINDOW: usize = 400;

impl Diagnostic {
    /// An error with no place yet.
    pub fn error(message: impl Into<String>) -> Self {
        let (location, message) = (Location::UNKNOWN, message.into());
        Self(Box::new(Report { is_warning: false, context: None, location, message, notes: vec![], help: vec![] }))
    }

    /// A warning with no place yet.
    pub fn warning(message: impl Into<String>) -> Self {
        let mut warning = Self::error(message);
        warning.0.is_warning = true;
        warning
    }

    /// Sets the place.
    pub fn at(mut self, context: &Context, location: Location) -> Self {
        self.0.context = Some(context.clone());
        self.0.location = location;
        self
    }

    /// Sets the place unless there is one.
    pub fn or_at(self, context: &Context, location: Location) -> Self {
        if self.0.location == Location::UNKNOWN { self.at(context, location) } else { self }
    }

    /// Adds a remark about another place, or about none if that is [`Location::UNKNOWN`].
    pub fn note(mut self, location: Location, message: impl Into<String>) -> Self {
        self.0.notes.push((location, message.into()));
        self
    }

    /// Adds advice on how to mend the fault.
    pub fn help(mut self, message: impl Into<String>) -> Self {
        self.0.help.push(message.into());
        self
    }

    /// Adds "did you mean" advice if one of the `known` names is near enough to `given`.
    pub fn suggest<'a>(self, given: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let given: String = given.chars().take(100).collect();
        let distance = |name: &str| strsim::damerau_levenshtein(&given, name);
        let near = |name: &&str| {
            let tail = |name: &'_ str| name.split_once('.').map_or(name, |(_, tail)| tail).to_owned();
            distance(name) <= given.len().div_ceil(3) || tail(name) == tail(&given)
        };
        match known.into_iter().filter(near).min_by_key(|name| distance(name)) {
            Some(nearest) => self.help(format!("did you mean `{nearest}`?")),
            None => self,
        }
    }

    /// The cause, without place, notes or advice.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The place.
    pub fn location(&self) -> Location {
        self.0.location
    }

    /// The remarks about other places.
    pub fn notes(&self) -> impl Iterator<Item = (Location, &str)> {
        self.0.notes.iter().map(|(location, message)| (*location, message.as_str()))
    }

    /// The advice on how to mend the fault.
    pub fn advice(&self) -> impl Iterator<Item = &str> {
        self.0.help.iter().map(String::as_str)
    }

    /// Whether this is a warning, and not an error.
    pub fn is_warning(&self) -> bool {
        self.0.is_warning
    }

    /// The whole report, with terminal colours if asked.
    pub fn render(&self, coloured: bool) -> String {
        let report = &*self.0;
        let calls = report.context.iter().flat_map(|context| callers(context, report.location));
        let notes: Vec<_> = calls.map(|call| (call, "called from here")).chain(self.notes()).collect();
        let places = std::iter::once(report.location).chain(notes.iter().map(|note| note.0));
        let places: Vec<_> = places.map(|at| Place::of(report.context.as_ref()?, at)).collect();
        let level = if report.is_warning { Level::WARNING } else { Level::ERROR };
        let mut groups = vec![Place::show(&places[0], Group::with_title(level.primary_title(&report.message)))];
        for (&(_, note), place) in notes.iter().zip(&places[1..]) {
            groups.push(Place::show(place, Group::with_title(Level::NOTE.primary_title(note))));
        }
        groups.extend(report.help.iter().map(|help| Group::with_title(Level::HELP.primary_title(help))));
        let renderer = if coloured { Renderer::styled() } else { Renderer::plain() };
        if places[0].is_some() {
            return renderer.render(&groups);
        }
        // Rendered together, they would get a margin for source lines that are not there.
        groups.chunks(1).map(|group| renderer.render(group)).collect::<Vec<_>>().join("\n")
    }
}

/// The first few calls through which inlining brought something to `location`, innermost first.
fn callers(context: &Context, location: Location) -> Vec<Location> {
    const SHOWN: usize = 5;
    let (mut pending, mut places, mut seen) = (vec![location], Vec::new(), foldhash::HashSet::default());
    while let Some(location) = pending.pop().filter(|_| places.len() <= SHOWN) {
        match location.kind(context) {
            LocationKind::CallSite { .. } if !seen.insert(location) => {}
            LocationKind::CallSite { callee, caller } => pending.extend([caller, callee]),
            _ => places.extend(location.position(context)),
        }
    }
    places.into_iter().skip(1).collect()
}

/// A location made ready to show.
struct Place {
    file: String,
    line: u32,
    column: u32,
    /// The part of the source line to show, the offset of the column in it, and whether the line starts there.
    text: Option<(String, usize, bool)>,
}

impl Place {
    fn of(context: &Context, location: Location) -> Option<Self> {
        let Some(position) = location.position(context) else {
            let LocationKind::Named { name, .. } = location.kind(context) else { return None };
            return Some(Self { file: name.as_str(context).to_owned(), line: 0, column: 0, text: None });
        };
        let LocationKind::File(range) = position.kind(context) else { return None };
        let (file, (line, column)) = (range.file.as_str(context), range.start);
        let source = position.source(context).or_else(|| context.0.sources.named(file));
        let text = source.and_then(|source| {
            let text = &source.text()[source.line(line)?];
            let at = text.floor_char_boundary(column.saturating_sub(1) as usize);
            let start = if at > WINDOW { text.floor_char_boundary(at - 40) } else { 0 };
            Some((text[start..text.floor_char_boundary(at + WINDOW)].to_owned(), at - start, start == 0))
        });
        Some(Self { file: file.to_owned(), line, column, text })
    }

    fn show<'a>(place: &'a Option<Self>, group: Group<'a>) -> Group<'a> {
        let Some(place) = place else { return group };
        let origin = Origin::path(&place.file);
        let origin = if place.line == 0 { origin } else { origin.line(place.line as _).char_column(place.column as _) };
        let Some((text, at, from_line_start)) = &place.text else { return group.element(origin) };
        let in_word = |(index, c): &(usize, char)| *index == 0 || c.is_alphanumeric() || "_.$".contains(*c);
        let word = text[*at..].char_indices().take_while(in_word).map(|(_, c)| c.len_utf8()).sum::<usize>();
        let snippet =
            Snippet::source(text).line_start(place.line as _).annotation(AnnotationKind::Primary.span(*at..at + word));
        if *from_line_start { group.element(snippet.path(&place.file)) } else { group.element(origin).element(snippet) }
    }
}

impl Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

/// The same as `Display`, so that `unwrap` and a `main` that returns the error both show the source.
impl fmt::Debug for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Diagnostic {}

/// Returns an error about an op unless a condition holds. The message follows the op's name, so it starts with a verb.
///
/// ```
/// # use stratir_ir::prelude::*;
/// # fn verify(op: Op, ir: &Ir, indices: &[Value], rank: usize) -> Result<()> {
/// ensure!(indices.len() == rank, op, ir, "needs {rank} indices, but has {}", indices.len());
/// # Ok(())
/// # }
/// ```
///
/// The verifier of a type or an attribute has no op to name, and gives the whole message:
///
/// ```
/// # use stratir_ir::{Result, ensure};
/// fn check(bits: u32) -> Result<()> {
///     ensure!(bits < 32, "at most 31 bits can follow the point, not {bits}");
///     Ok(())
/// }
/// assert_eq!(check(40).unwrap_err().message(), "at most 31 bits can follow the point, not 40");
/// ```
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $message:literal $($arguments:tt)*) => {
        if !$condition {
            return Err($crate::Diagnostic::error(format!($message $($arguments)*)).into());
        }
    };
    ($condition:expr, $op:expr, $ir:expr, $($message:tt)+) => {
        if !$condition {
            return Err($op.error($ir, format_args!($($message)+)).into());
        }
    };
}
