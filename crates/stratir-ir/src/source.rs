//! Source files. Each gets a range of one offset space, so that a place in any of them is a single number.

use std::ops::Range;
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use crate::{Context, Diagnostic, Location, Result};

/// A named text that locations can point into.
#[derive(Clone)]
pub struct Source(Arc<File>);

struct File {
    name: String,
    text: String,
    base: u32,
    line_starts: OnceLock<Vec<u32>>,
}

#[derive(Default)]
pub(crate) struct SourceMap(RwLock<Vec<Source>>);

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
        let mut files = context.0.sources.0.write().unwrap_or_else(PoisonError::into_inner);
        let base = files.last().map_or(0, |last| last.0.base as usize + last.0.text.len() + 1);
        if base + text.len() >= 1 << 31 {
            return Err(Diagnostic::error(format!("`{name}` is too large: a context holds at most 2 GiB of text")));
        }
        let file = File { name: name.to_owned(), text, base: base as u32, line_starts: OnceLock::new() };
        let source = Self(Arc::new(file));
        files.push(source.clone());
        Ok(source)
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
    pub fn resolve(&self, offset: u32) -> Option<(Source, usize)> {
        let files = self.0.read().unwrap_or_else(PoisonError::into_inner);
        let file = files.get(files.partition_point(|file| file.0.base <= offset).checked_sub(1)?)?;
        Some((file.clone(), ((offset - file.0.base) as usize).min(file.text().len())))
    }

    pub fn named(&self, name: &str) -> Option<Source> {
        let files = self.0.read().unwrap_or_else(PoisonError::into_inner);
        files.iter().rev().find(|file| file.name() == name).cloned()
    }
}
