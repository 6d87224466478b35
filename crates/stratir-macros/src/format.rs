//! The assembly-format language: its syntax tree, and where its printed form has spaces.

use std::ops::Range;

use syn::{Error, LitStr, Result};

pub struct Node {
    pub kind: Kind,
    pub span: Range<usize>,
    /// Whether a `^` follows.
    pub is_anchor: bool,
}

pub enum Kind {
    /// `` `to` ``; also `` ` ` ``, ``` `` ``` and `` `\n` ``.
    Literal(String),
    /// `$name`
    Variable(String),
    /// `attr-dict`, `type(…)`, `custom<Name>(…)`
    Directive { name: String, parameter: String, arguments: Vec<Node> },
    /// `(then) : (otherwise)?`
    Optional { then: Vec<Node>, otherwise: Vec<Node> },
    /// `oilist(a | b)`
    Clauses(Vec<Vec<Node>>),
}

/// The text of a format, which errors point into.
pub struct Format {
    literal: LitStr,
    text: String,
    at: usize,
}

impl Format {
    pub fn parse(literal: LitStr) -> Result<(Self, Vec<Node>)> {
        let mut format = Self { text: literal.value(), literal, at: 0 };
        let nodes = format.sequence()?;
        if format.at < format.text.len() {
            return Err(format.error(format.at..format.at + 1, "expected a `literal`, a $field or a directive"));
        }
        Ok((format, nodes))
    }

    /// An error that shows the line of the format, with carets under `span`.
    pub fn error(&self, span: Range<usize>, message: impl std::fmt::Display) -> Error {
        let start = self.text[..span.start].rfind('\n').map_or(0, |newline| newline + 1);
        let line = self.text[start..].lines().next().unwrap_or_default();
        let (indent, width) = (self.text[start..span.start].chars().count(), span.len().min(line.len()).max(1));
        Error::new(self.literal.span(), format!("{message}\n  {line}\n  {}{}", " ".repeat(indent), "^".repeat(width)))
    }

    pub fn error_at_end(&self, message: impl std::fmt::Display) -> Error {
        self.error(self.text.len()..self.text.len(), message)
    }

    fn rest(&mut self) -> &str {
        self.at = self.text.len() - self.text[self.at..].trim_start().len();
        &self.text[self.at..]
    }

    fn eat(&mut self, mark: char) -> bool {
        let found = self.rest().starts_with(mark);
        self.at += usize::from(found);
        found
    }

    fn expect(&mut self, mark: char) -> Result<()> {
        if self.eat(mark) { Ok(()) } else { Err(self.error(self.at..self.at + 1, format!("expected `{mark}`"))) }
    }

    fn take_while(&mut self, accept: impl Fn(char) -> bool) -> String {
        let taken: String = self.text[self.at..].chars().take_while(|&c| accept(c)).collect();
        self.at += taken.len();
        taken
    }

    fn sequence(&mut self) -> Result<Vec<Node>> {
        let mut nodes = Vec::new();
        while self.rest().starts_with(|c: char| "`$(".contains(c) || c.is_ascii_alphabetic()) {
            let (start, kind) = (self.at, self.kind()?);
            nodes.push(Node { kind, span: start..self.at, is_anchor: self.eat('^') });
        }
        Ok(nodes)
    }

    fn sequences(&mut self, separator: char) -> Result<Vec<Vec<Node>>> {
        let mut lists = vec![self.sequence()?];
        while self.eat(separator) {
            lists.push(self.sequence()?);
        }
        self.expect(')').map(|()| lists)
    }

    fn kind(&mut self) -> Result<Kind> {
        let start = self.at;
        if self.eat('`') {
            let text = self.take_while(|c| c != '`').replace("\\n", "\n");
            self.expect('`')?;
            let is_word = text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
                && text.chars().all(|c| c.is_ascii_alphanumeric() || "_$.".contains(c));
            let is_mark = ["", " ", "\n", "->", "..."].contains(&text.as_str())
                || text.len() == 1 && ":,=<>()[]{}?+*-|/".contains(&text);
            if !is_word && !is_mark {
                return Err(self.error(start..self.at, "a literal is one keyword or one punctuation mark"));
            }
            return Ok(Kind::Literal(text));
        }
        if self.eat('$') {
            return Ok(Kind::Variable(self.take_while(|c| c.is_alphanumeric() || c == '_')));
        }
        if self.eat('(') {
            let then = self.sequence()?;
            self.expect(')')?;
            let otherwise = if self.eat(':') {
                self.expect('(').and_then(|()| self.sequences('\0'))?.remove(0)
            } else {
                Vec::new()
            };
            return self.expect('?').map(|()| Kind::Optional { then, otherwise });
        }
        let name = self.take_while(|c| c.is_ascii_alphabetic() || c == '-');
        if name == "oilist" {
            return self.expect('(').and_then(|()| self.sequences('|')).map(Kind::Clauses);
        }
        let mut parameter = String::new();
        if name == "custom" {
            self.expect('<')?;
            parameter = self.take_while(|c| c != '>');
            self.expect('>')?;
        }
        let takes_arguments =
            ["custom", "type", "functional-type", "qualified", "ref", "struct"].contains(&name.as_str());
        let arguments = if takes_arguments { self.expect('(').and_then(|()| self.sequences(','))? } else { Vec::new() };
        Ok(Kind::Directive { name, parameter, arguments: arguments.into_iter().flatten().collect() })
    }
}

/// Decides where spaces go, by upstream's rules, as the elements of a format go by.
pub struct Spacing {
    wants_space: bool,
    after_punctuation: bool,
}

impl Spacing {
    pub fn new() -> Self {
        Self { wants_space: true, after_punctuation: false }
    }

    /// The white space to print for a literal, and the token if it is one.
    pub fn literal<'a>(&mut self, text: &'a str) -> (&'a str, Option<&'a str>) {
        if text.trim().is_empty() {
            (self.wants_space, self.after_punctuation) = (false, text.is_empty());
            return (text, None);
        }
        let clings = text.len() == 1 && if self.after_punctuation { ">)}]," } else { "<>(){}[]," }.contains(text);
        let space = if self.wants_space && !clings { " " } else { "" };
        self.wants_space = !(text.len() == 1 && "<({[".contains(text));
        self.after_punctuation = !text.starts_with(|c: char| c == '_' || c.is_ascii_alphabetic());
        (space, Some(text))
    }

    /// The white space to print before a variable or directive.
    pub fn value(&mut self) -> &'static str {
        let space = if self.wants_space || !self.after_punctuation { " " } else { "" };
        *self = Self::new();
        space
    }

    /// An attribute dictionary prints its own space.
    pub fn dictionary(&mut self) {
        self.after_punctuation = false;
    }
}
