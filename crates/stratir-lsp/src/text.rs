//! A file's text, and the protocol's positions in it: lines from zero, and columns in UTF-16 units.

use std::ops::Range;

use serde_json::{Value as Json, json};

use crate::protocol::{Answer, Refusal};

pub struct Text {
    content: String,
    line_starts: Vec<usize>,
}

impl Text {
    pub fn new(content: String) -> Self {
        let ends = content.match_indices(['\n', '\r']).filter(|&(at, _)| !content[at..].starts_with("\r\n"));
        let line_starts = std::iter::once(0).chain(ends.map(|(at, _)| at + 1)).collect();
        Self { content, line_starts }
    }

    pub fn as_str(&self) -> &str {
        &self.content
    }

    /// Applies an entry of `contentChanges`.
    pub fn change(&mut self, change: &Json) -> Answer<()> {
        let new = change["text"].as_str().ok_or_else(|| Refusal::missing("text"))?;
        let range = match &change["range"] {
            Json::Null => 0..self.content.len(),
            range => self.offset(&range["start"])?..self.offset(&range["end"])?,
        };
        self.content.replace_range(range.start.min(range.end)..range.start.max(range.end), new);
        *self = Self::new(std::mem::take(&mut self.content));
        Ok(())
    }

    /// The bytes of a line without its ending. A line past the last is empty, and at the end.
    pub fn line(&self, line: usize) -> Range<usize> {
        let [start, next] =
            [line, line.saturating_add(1)].map(|line| *self.line_starts.get(line).unwrap_or(&self.content.len()));
        start..start + self.content[start..next].trim_end_matches(['\n', '\r']).len()
    }

    pub fn line_of(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset) - 1
    }

    /// The offset of a position. One past the end of its line is at that end, as the protocol asks.
    pub fn offset(&self, position: &Json) -> Answer<usize> {
        let number = |name| position[name].as_u64().map(|n| n as usize).ok_or_else(|| Refusal::missing(name));
        let (line, column, mut units) = (self.line(number("line")?), number("character")?, 0);
        let found = self.content[line.clone()].char_indices().find(|(_, c)| {
            units += c.len_utf16();
            units > column
        });
        Ok(found.map_or(line.end, |(at, _)| line.start + at))
    }

    pub fn range(&self, range: &Range<usize>) -> Json {
        let position = |offset| {
            let line = self.line_of(offset);
            let before = &self.content[self.line_starts[line]..self.content.floor_char_boundary(offset)];
            let column = if before.is_ascii() { before.len() } else { before.encode_utf16().count() };
            json!({ "line": line, "character": column })
        };
        json!({ "start": position(range.start), "end": position(range.end) })
    }
}
