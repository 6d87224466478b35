//! The parts of one op, and the ways to change them.

use crate::Outcome;
use crate::file::{File, commas, dense_array};
use crate::outline::Op;
use crate::tokens::{Kind, Span, Tokens};

struct Entry<'a> {
    key: &'a str,
    whole: Span,
    /// The brace of its dictionary.
    dictionary: usize,
    is_removed: bool,
}

/// The parts of `(inputs) -> results`.
pub(super) struct Signature {
    pub inputs: Vec<Span>,
    pub results: Vec<Span>,
    /// The token after it.
    pub end: usize,
}

pub(super) struct Editor<'a, 'f> {
    pub file: &'f mut File<'a>,
    pub tokens: &'a Tokens<'a>,
    pub op: &'a Op<'a>,
    /// What follows the colon; empty and at the end if there is none.
    pub types: Span,
    /// The brace of `<{...}>`.
    properties: Option<usize>,
    /// The brace of the attribute dictionary.
    pub dictionary: Option<usize>,
    entries: Vec<Entry<'a>>,
    added: Vec<String>,
    needs_properties: bool,
}

impl<'a, 'f> Editor<'a, 'f> {
    pub fn new(file: &'f mut File<'a>, op: &'a Op<'a>) -> Self {
        let tokens = file.tokens;
        let types = op.body.from(tokens.find(op.body, ":").map_or(op.body.end, |colon| colon + 1));
        let head = if op.is_generic { op.body.until(types.start) } else { op.body };
        let properties = tokens.find(head, "<").map(|at| at + 1).filter(|&at| op.is_generic && tokens.is(at, "{"));
        let has_regions = !op.is_generic && !op.children.is_empty();
        let dictionary = match has_regions {
            true => tokens.find(head, "attributes").map(|at| at + 1),
            false => tokens.find(head, "{"),
        };
        let entries = properties.into_iter().chain(dictionary).flat_map(|dictionary| {
            let entry =
                move |whole: Span| Entry { key: tokens.name(whole.start), whole, dictionary, is_removed: false };
            tokens.list(dictionary).into_iter().map(entry)
        });
        let entries = entries.collect();
        Self { file, tokens, op, types, properties, dictionary, entries, added: Vec::new(), needs_properties: false }
    }

    pub fn refuse<T>(&self, reason: impl std::fmt::Display) -> Outcome<T> {
        self.tokens.refuse(self.op.name_at(), format!("cannot migrate `{}`: {reason}", self.op.name))
    }

    /// Refuses the op unless a part that every version has is there.
    pub fn expect<T>(&self, part: Option<T>, what: &str) -> Outcome<T> {
        part.map_or_else(|| self.refuse(format_args!("expected {what}")), Ok)
    }

    pub fn copy(&self, span: Span) -> String {
        self.file.edits.copy(span)
    }

    pub fn replace(&mut self, span: Span, text: impl Into<String>) {
        self.file.edits.replace(span, text);
    }

    pub fn rename(&mut self, name: &str) {
        let text = if self.op.is_generic { format!("\"{name}\"") } else { name.to_owned() };
        self.replace(Span::one(self.op.name_at()), text);
    }

    /// Adds text to the end of the op, before its location.
    pub fn append(&mut self, text: impl Into<String>) {
        self.file.edits.insert_after(self.op.body.end - 1, text);
    }

    pub fn prepend_type(&mut self, text: impl Into<String>) {
        self.file.edits.insert_before(self.types.start, text);
    }

    /// What precedes the attribute dictionary and the types.
    pub fn head(&self) -> Span {
        let colon = self.types.start - usize::from(!self.types.is_empty());
        self.op.body.until(self.dictionary.map_or(colon, |dictionary| dictionary.min(colon)))
    }

    pub fn append_to_head(&mut self, text: impl Into<String>) {
        self.file.edits.insert_after(self.head().end - 1, text);
    }

    /// Puts a new op before this one, and gives the name of its result.
    pub fn define(&mut self, stem: &str, op: &str) -> String {
        let name = self.file.fresh_name(stem);
        self.file.edits.insert_line(self.op.whole.start, &format!("{name} = {op}"));
        name
    }

    /// The values before the types, in brackets or not.
    pub fn operands(&self) -> Vec<Span> {
        let span = if self.op.is_generic { self.tokens.inside(self.op.body.start) } else { self.head() };
        (span.start..span.end).filter(|&at| self.tokens.kind(at) == Kind::Value).map(Span::one).collect()
    }

    /// The types after the colon, between commas.
    pub fn type_list(&self) -> Vec<Span> {
        self.tokens.split(self.types)
    }

    /// The first type after the colon.
    pub fn first_type(&self) -> Outcome<Span> {
        self.expect((!self.types.is_empty()).then(|| self.file.type_at(self.types.start)), "a type")
    }

    /// The last result of a generic op, or the type that ends a custom one.
    pub fn result_type(&self) -> Outcome<Span> {
        if self.op.is_generic {
            return self.expect(self.signature()?.results.pop(), "a result");
        }
        let last = self.tokens.items(self.types).filter(|&at| !self.tokens.is(at, "<")).last();
        self.expect(last.map(|at| self.file.type_at(at)), "a type")
    }

    /// The first operand type of a generic op, or the first type of a custom one.
    pub fn source_type(&self) -> Outcome<Span> {
        match self.op.is_generic {
            true => self.expect(self.signature()?.inputs.first().copied(), "an operand"),
            false => self.first_type(),
        }
    }

    pub fn signature(&self) -> Outcome<Signature> {
        let (tokens, open) = (self.tokens, self.file.resolve(self.types).start);
        let arrow = tokens.after(open);
        self.expect((tokens.is(open, "(") && tokens.is(arrow, "->")).then_some(()), "a function type")?;
        let (results, end) = match tokens.is(arrow + 1, "(") {
            true => (tokens.list(arrow + 1), tokens.after(arrow + 1)),
            false => (vec![self.file.type_at(arrow + 1)], self.file.type_at(arrow + 1).end),
        };
        let end = if open == self.types.start { end } else { self.types.start + 1 };
        Ok(Signature { inputs: tokens.list(open), results, end })
    }

    /// The operands of a generic op, each with its type.
    pub fn typed_operands(&self) -> Outcome<Vec<(Span, Span)>> {
        let (values, types) = (self.operands(), self.signature()?.inputs);
        self.expect(
            (values.len() == types.len()).then(|| values.into_iter().zip(types).collect()),
            "a type for each operand",
        )
    }

    /// Leaves a generic op with the operands `kept` and then `added`, each a value and a type.
    pub fn set_operands(&mut self, kept: &[(Span, Span)], added: &[(String, &str)]) -> Outcome {
        let (open, signature) = (self.op.body.start, self.signature()?);
        let values = kept.iter().map(|kept| self.copy(kept.0)).chain(added.iter().map(|added| added.0.clone()));
        let types = kept.iter().map(|kept| self.copy(kept.1)).chain(added.iter().map(|added| added.1.to_owned()));
        let (values, types) = (format!("({})", commas(values)), format!("({})", commas(types)));
        self.replace(self.tokens.group(open), values);
        if self.tokens.is(self.types.start, "(") {
            self.replace(self.tokens.group(self.types.start), types);
        } else {
            let results = commas(signature.results.iter().map(|&result| self.copy(result)));
            self.replace(Span::one(self.types.start), format!("{types} -> ({results})"));
        }
        Ok(())
    }

    pub fn has_properties(&self) -> bool {
        self.properties.is_some()
    }

    fn entry(&self, key: &str) -> Option<Span> {
        self.entries.iter().find(|entry| entry.key == key).map(|entry| entry.whole)
    }

    /// An attribute as it was written; a unit is empty.
    pub fn attribute(&self, key: &str) -> Option<Span> {
        self.entry(key).map(|entry| Span::new((entry.start + 2).min(entry.end), entry.end))
    }

    pub fn has(&self, key: &str) -> bool {
        self.entry(key).is_some()
    }

    pub fn rename_attribute(&mut self, old: &str, new: &str) {
        if let Some(entry) = self.entry(old) {
            self.replace(Span::one(entry.start), new);
        }
    }

    pub fn remove(&mut self, key: &str) {
        self.entries.iter_mut().filter(|entry| entry.key == key).for_each(|entry| entry.is_removed = true);
    }

    pub fn set(&mut self, key: &str, value: impl std::fmt::Display) {
        match self.entry(key) {
            Some(entry) => self.replace(entry, format!("{key} = {value}")),
            None => self.added.push(format!("{key} = {value}")),
        }
    }

    /// Adds an attribute that must be in `<{...}>`.
    pub fn add_property(&mut self, key: &str, value: impl std::fmt::Display) {
        self.added.push(format!("{key} = {value}"));
        self.needs_properties = true;
    }

    pub fn set_segments(&mut self, sizes: &[i64]) {
        let sizes = dense_array("i32", sizes);
        match self.entry("operand_segment_sizes") {
            Some(entry) => self.replace(entry, format!("operandSegmentSizes = {sizes}")),
            None => self.set("operandSegmentSizes", sizes),
        }
    }

    pub fn segments(&self) -> Outcome<Option<Vec<i64>>> {
        let sizes = self.attribute("operand_segment_sizes").or(self.attribute("operandSegmentSizes"));
        sizes.map(|sizes| self.file.integers(sizes)).transpose()
    }

    /// Makes the additions to and removals from the dictionaries, which share their commas.
    pub fn finish(mut self) {
        let target = self.properties.or(self.dictionary.filter(|_| !self.needs_properties));
        let added = commas(&self.added);
        for open in self.properties.into_iter().chain(self.dictionary) {
            self.finish_dictionary(open, if target == Some(open) { &added } else { "" });
        }
        if target.is_some() || added.is_empty() {
        } else if self.op.is_generic {
            let after_operands = self.tokens.after(self.op.body.start);
            let has_successors = self.tokens.is(after_operands, "[");
            let end = if has_successors { self.tokens.after(after_operands) } else { after_operands };
            self.file.edits.insert_after(end - 1, format!(" <{{{added}}}>"));
        } else {
            self.append_to_head(format!(" {{{added}}}"));
        }
    }

    fn finish_dictionary(&mut self, open: usize, added: &str) {
        let (tokens, edits) = (self.tokens, &mut self.file.edits);
        let entries: Vec<_> = self.entries.iter().filter(|entry| entry.dictionary == open).collect();
        let Some(first_kept) = entries.iter().position(|entry| !entry.is_removed) else {
            if !added.is_empty() {
                edits.replace(tokens.group(open), format!("{{{added}}}"));
            } else if !entries.is_empty() {
                let has_prefix = self.properties == Some(open) || tokens.is(open - 1, "attributes");
                let start = open - usize::from(has_prefix);
                edits.remove(Span::new(start, tokens.after(start).max(tokens.after(open))));
            }
            return;
        };
        if first_kept > 0 {
            edits.replace_bytes(tokens.start(open + 1)..tokens.start(entries[first_kept].whole.start), "");
        }
        for entry in entries[first_kept..].iter().filter(|entry| entry.is_removed) {
            edits.replace(Span::new(entry.whole.start - 1, entry.whole.end), "");
        }
        if !added.is_empty() {
            edits.insert_after(tokens.after(open) - 2, format!(", {added}"));
        }
    }
}
