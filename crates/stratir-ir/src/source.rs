//! Source files. Each gets a range of one offset space, so that a place in any of them is a single number.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crate::{Context, Diagnostic, FileRange, Location, Name, Result};

/// A named text that locations can point into.
#[derive(Clone)]
pub struct Source(Arc<File>);

struct File {
    name: String,
    interned_name: Name,
    text: Cow<'static, str>,
    base: u32,
    line_starts: OnceLock<Vec<u32>>,
}

/// A file, a line and a column.
type Point = (Name, u32, u32);

/// Places that come without their text, as in bytecode, each of which is an offset. Interning them one by one would cost
/// more than all else that an op needs.
#[doc(hidden)]
#[derive(Clone)]
pub struct Points(u32, Arc<Vec<Option<Point>>>);

enum Stretch {
    Text(Source),
    Points(Points),
}

#[derive(Default)]
pub(crate) struct SourceMap {
    /// Each with its first offset, in order. They are added under the lock of `end`, and read without it.
    stretches: boxcar::Vec<(u32, Stretch)>,
    end: Mutex<usize>,
}

impl Points {
    pub fn new(context: &Context, points: Vec<Option<Point>>) -> Option<Self> {
        context.0.sources.add(points.len(), |base| Self(base, Arc::new(points)), Stretch::Points)
    }

    #[inline]
    pub fn location(&self, index: usize) -> Option<Location> {
        self.1.get(index)?.map(|_| Location::from_offset(self.0 + index as u32))
    }
}

impl Source {
    /// Adds a file to the context, which keeps it for diagnostics. A byte-order mark is dropped.
    ///
    /// Fails if the bytes are not UTF-8, or if the context would hold more than 2 GiB of text.
    pub fn new(context: &Context, name: &str, bytes: impl Into<Vec<u8>>) -> Result<Self> {
        let mut text = String::from_utf8(bytes.into()).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let line = 1 + memchr::memchr_iter(b'\n', valid).count();
            let column = valid.len() - memchr::memrchr(b'\n', valid).map_or(0, |at| at + 1) + 1;
            Diagnostic::error("the text is not UTF-8")
                .at(context, Location::file(context, name, line as u32, column as u32))
                .help("save the file as UTF-8, or write the byte as an escape such as \\E9 inside a string")
        })?;
        if text.starts_with('\u{FEFF}') {
            text.drain(..'\u{FEFF}'.len_utf8());
        }
        Self::add(context, name, text.into())
    }

    /// As [`new`](Self::new), without a copy if the bytes are text.
    #[doc(hidden)]
    pub fn from_static(context: &Context, name: &str, bytes: &'static [u8]) -> Result<Self> {
        match str::from_utf8(bytes) {
            Ok(text) => Self::add(context, name, text.strip_prefix('\u{FEFF}').unwrap_or(text).into()),
            Err(_) => Self::new(context, name, bytes),
        }
    }

    fn add(context: &Context, name: &str, text: Cow<'static, str>) -> Result<Self> {
        let (length, interned_name, line_starts) = (text.len(), Name::new(context, name), OnceLock::new());
        let make = |base| Self(Arc::new(File { name: name.to_owned(), interned_name, text, base, line_starts }));
        let source = context.0.sources.add(length, make, Stretch::Text);
        source.ok_or_else(|| Diagnostic::error(format!("`{name}` is too large: a context holds at most 2 GiB of text")))
    }

    /// The name that diagnostics show.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The whole text.
    pub fn text(&self) -> &str {
        &self.0.text
    }

    /// The location of a byte offset. This costs nothing; the line and column are worked out when asked for.
    #[inline]
    pub fn location(&self, offset: usize) -> Location {
        Location::from_offset(self.0.base + offset.min(self.0.text.len()) as u32)
    }

    fn line_starts(&self) -> &[u32] {
        self.0.line_starts.get_or_init(|| {
            let text = self.text().as_bytes();
            let ends = memchr::memchr2_iter(b'\n', b'\r', text).filter(|&at| !text[at..].starts_with(b"\r\n"));
            std::iter::once(0).chain(ends.map(|at| at as u32 + 1)).collect()
        })
    }

    /// Both count from one, and the column counts bytes.
    pub(crate) fn line_and_column(&self, offset: usize) -> (u32, u32) {
        let starts = self.line_starts();
        let line = starts.partition_point(|&start| start as usize <= offset);
        (line as u32, offset as u32 - starts[line - 1] + 1)
    }

    /// The bytes of a line, without its ending.
    pub(crate) fn line(&self, line: u32) -> Option<Range<usize>> {
        let start = *self.line_starts().get((line as usize).checked_sub(1)?)? as usize;
        Some(start..start + self.text()[start..].split(['\n', '\r']).next().map_or(0, str::len))
    }
}

impl SourceMap {
    /// Gives `None` if there are not enough offsets left.
    fn add<T: Clone>(&self, length: usize, make: impl FnOnce(u32) -> T, wrap: fn(T) -> Stretch) -> Option<T> {
        let mut end = self.end.lock().unwrap_or_else(PoisonError::into_inner);
        let (base, made) = (*end as u32, (*end + length < 1 << 31).then(|| make(*end as u32))?);
        self.stretches.push((base, wrap(made.clone())));
        *end += length + 1;
        Some(made)
    }

    /// What an offset is in, and how far into it.
    fn find(&self, offset: u32) -> Option<(&Stretch, usize)> {
        let (mut low, mut high) = (0, self.stretches.count());
        while high - low > 1 {
            let middle = low.midpoint(high);
            *(if self.stretches.get(middle).is_some_and(|it| it.0 <= offset) { &mut low } else { &mut high }) = middle;
        }
        self.stretches.get(low).map(|(base, stretch)| (stretch, (offset - base) as usize))
    }

    pub fn range(&self, offset: u32) -> Option<FileRange> {
        let (file, point) = match self.find(offset)? {
            (Stretch::Text(file), at) => (file.0.interned_name, file.line_and_column(at.min(file.text().len()))),
            (Stretch::Points(points), at) => points.1.get(at)?.map(|(file, line, column)| (file, (line, column)))?,
        };
        Some(FileRange { file, start: point, end: point })
    }

    pub fn text_at(&self, offset: u32) -> Option<Source> {
        if let (Stretch::Text(file), _) = self.find(offset)? { Some(file.clone()) } else { None }
    }

    pub fn named(&self, name: &str) -> Option<Source> {
        (0..self.stretches.count()).rev().find_map(|index| match self.stretches.get(index)? {
            (_, Stretch::Text(file)) if file.name() == name => Some(file.clone()),
            _ => None,
        })
    }
}
