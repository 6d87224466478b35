//! Changes to the text, in two layers.
//!
//! The lower layer respells types, attributes and value names wherever they are. The upper one rearranges ops, and
//! copies from the lower. An edit hides those inside it, which can still be copied: that is how a pointee leaves its
//! pointer already migrated. No edit loses a comment.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashSet;

use crate::tokens::{Span, Tokens};

/// At one place, insertions come first, in the order that they were made, and then the longest replacement.
type Key = (usize, Option<Reverse<usize>>, usize);

#[derive(Default)]
struct Layer(BTreeMap<Key, String>);

impl Layer {
    fn add(&mut self, bytes: Range<usize>, text: String) {
        let key = if bytes.is_empty() {
            (bytes.start, None, self.0.len())
        } else {
            (bytes.start, Some(Reverse(bytes.end)), 0)
        };
        self.0.insert(key, text);
    }

    /// Calls `visit` with each stretch of `bytes` in turn, and with its replacement if it has one.
    fn walk(&self, bytes: Range<usize>, mut visit: impl FnMut(Range<usize>, Option<&str>)) {
        let (mut done, mut next) = (bytes.start, (bytes.start, None, 0));
        while let Some((&(start, end, order), text)) = self.0.range(next..).next().filter(|edit| edit.0.0 <= bytes.end)
        {
            next = (start, end, order + 1);
            let end = end.map_or(start, |end| end.0);
            if end <= bytes.end {
                visit(done..start, None);
                visit(start..end, Some(text));
                (done, next) = (end, next.max((end, None, 0)));
            }
        }
        visit(done..bytes.end, None);
    }
}

pub(crate) struct Edits<'a> {
    tokens: &'a Tokens<'a>,
    spelling: Layer,
    structure: Layer,
    /// Where the comments start that have been written elsewhere.
    moved: HashSet<usize>,
    /// The line end that the file uses.
    pub newline: &'static str,
}

impl<'a> Edits<'a> {
    pub fn new(tokens: &'a Tokens<'a>) -> Self {
        let newline = match tokens.source.find(['\n', '\r']).map(|at| &tokens.source.as_bytes()[at..]) {
            Some([b'\r', b'\n', ..]) => "\r\n",
            Some([b'\r', ..]) => "\r",
            _ => "\n",
        };
        Self { tokens, spelling: Layer::default(), structure: Layer::default(), moved: HashSet::default(), newline }
    }

    pub fn is_empty(&self) -> bool {
        self.spelling.0.is_empty() && self.structure.0.is_empty()
    }

    pub fn respell(&mut self, span: Span, text: impl Into<String>) {
        self.respell_bytes(self.tokens.bytes(span), text);
    }

    pub fn respell_bytes(&mut self, bytes: Range<usize>, text: impl Into<String>) {
        self.spelling.add(bytes, text.into());
    }

    pub fn replace(&mut self, span: Span, text: impl Into<String>) {
        self.replace_bytes(self.tokens.bytes(span), text);
    }

    pub fn replace_bytes(&mut self, bytes: Range<usize>, text: impl Into<String>) {
        self.structure.add(bytes, text.into());
    }

    pub fn insert_before(&mut self, at: usize, text: impl Into<String>) {
        self.replace(Span::new(at, at), text);
    }

    pub fn insert_after(&mut self, at: usize, text: impl Into<String>) {
        self.replace_bytes(self.tokens.end(at)..self.tokens.end(at), text);
    }

    /// Puts a line before the statement that starts at a token.
    pub fn insert_line(&mut self, at: usize, line: &str) {
        self.insert_before(at, format!("{line}{}{}", self.newline, self.tokens.indent(at).unwrap_or_default()));
    }

    /// Removes tokens with the blanks before them.
    pub fn remove(&mut self, span: Span) {
        let bytes = self.tokens.bytes(span);
        self.replace_bytes(self.tokens.source[..bytes.start].trim_end_matches([' ', '\t']).len()..bytes.end, "");
    }

    /// Removes a statement, and its line if nothing else is on it.
    pub fn remove_statement(&mut self, span: Span) {
        self.replace_bytes(self.statement(span), "");
    }

    /// Removes a statement, and gives a part of it, edits and comments included, for use elsewhere.
    pub fn cut(&mut self, statement: Span, part: Span) -> String {
        let (whole, part) = (self.statement(statement), self.tokens.bytes(part));
        let text = self.render(part.clone());
        self.moved.extend(self.comments(part).map(|comment| comment.start).collect::<Vec<_>>());
        self.replace_bytes(whole, "");
        text
    }

    fn statement(&self, span: Span) -> Range<usize> {
        let (source, bytes) = (self.tokens.source, self.tokens.bytes(span));
        let rest = source[bytes.end..].trim_start_matches([' ', '\t']);
        let next_line = ["\r\n", "\n", "\r"].iter().find_map(|end| rest.strip_prefix(end));
        match self.tokens.indent(span.start).zip(next_line) {
            Some((indent, next)) => bytes.start - indent.len()..source.len() - next.len(),
            None => bytes.start..source.len() - rest.len(),
        }
    }

    fn comments(&self, bytes: Range<usize>) -> impl Iterator<Item = &Range<usize>> {
        let comments = &self.tokens.comments;
        let first = comments.partition_point(|comment| comment.start < bytes.start);
        comments[first..].iter().take_while(move |comment| comment.start < bytes.end)
    }

    /// Respelled tokens for use elsewhere: on one line, without their comments.
    pub fn copy(&self, span: Span) -> String {
        let mut copy = String::new();
        self.spelling.walk(self.tokens.bytes(span), |bytes, replacement| {
            if let Some(text) = replacement {
                return copy += text;
            }
            let mut done = bytes.start;
            for comment in self.comments(bytes.clone()) {
                copy += &self.tokens.source[std::mem::replace(&mut done, comment.end)..comment.start];
            }
            copy += &self.tokens.source[done..bytes.end];
        });
        let lines: Vec<_> = copy.split(['\n', '\r']).map(str::trim_ascii).filter(|line| !line.is_empty()).collect();
        lines.join(" ")
    }

    /// Writes a replacement, and then the comments of what it replaces, each ending its line.
    fn write_replacement(&self, out: &mut String, bytes: Range<usize>, text: &str) {
        *out += text;
        for comment in self.comments(bytes).filter(|comment| !self.moved.contains(&comment.start)) {
            let blanks_before = self.tokens.source[..comment.start].trim_end_matches([' ', '\t']).len();
            out.truncate(out.trim_end_matches([' ', '\t']).len());
            *out += &self.tokens.source[blanks_before..comment.end];
            *out += self.newline;
        }
    }

    /// A stretch of the text with all edits made.
    pub fn render(&self, bytes: Range<usize>) -> String {
        let mut out = String::with_capacity(bytes.len());
        self.structure.walk(bytes, |bytes, replacement| match replacement {
            Some(text) => self.write_replacement(&mut out, bytes, text),
            None => self.spelling.walk(bytes, |bytes, replacement| match replacement {
                Some(text) => self.write_replacement(&mut out, bytes, text),
                None => out += &self.tokens.source[bytes],
            }),
        });
        out
    }
}
