//! What the real parser and verifier say of a file, copied out so that the IR and its context can be dropped.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use foldhash::HashMap;
use serde_json::{Value as Json, json};
use stratir_ir::{Context, Diagnostic, Ir, Location, LocationKind, Result, Source, Type, Value};

use crate::text::Text;
use crate::tokens::{Kind, Part, Token};

#[derive(Default)]
pub struct Checked {
    pub diagnostics: Vec<Json>,
    /// For each part, whether it parses.
    pub parses: Vec<bool>,
    /// The type of each argument, by the offset of its name.
    pub arguments: HashMap<usize, Rc<str>>,
    /// The types of each op's results, by the offset of its name.
    pub results: HashMap<usize, Vec<Rc<str>>>,
}

pub fn check(new_context: &dyn Fn() -> Context, uri: &str, text: &Text, parts: &[Part]) -> Checked {
    let context = new_context();
    // Spaces in place of a byte-order mark keep the offsets as they are.
    let content = text.as_str().strip_prefix('\u{FEFF}').map_or(text.as_str().to_owned(), |rest| format!("   {rest}"));
    let unlocated = without_locations(&content, parts).and_then(|text| Source::new(&context, uri, text).ok());
    let source = Source::new(&context, uri, content);
    let mut checker = Checker { context, uri, text, spellings: HashMap::default(), checked: Checked::default() };
    for part in parts {
        checker.checked.parses.push(false);
        let outcome = catch_unwind(AssertUnwindSafe(|| checker.part(&source.clone()?, unlocated.as_ref(), part)));
        let crashed = |_| Err(Diagnostic::error("a dialect's parser or verifier panicked; see the server's log"));
        if let Err(error) = outcome.unwrap_or_else(crashed) {
            checker.report(part, &error);
        }
    }
    checker.checked
}

/// The text with spaces for each `loc(…)` after an op or argument, if it has any. Such a location replaces the place in
/// this file, which is the one that an editor needs.
fn without_locations(text: &str, parts: &[Part]) -> Option<Vec<u8>> {
    let mut blanked = None;
    let is_loc = |token: &Token| &text[token.range.clone()] == "loc";
    for part in parts {
        for (index, token) in part.tokens.iter().enumerate().skip(1) {
            if is_loc(token)
                && part.kind(index + 1) == Kind::Mark(b'(')
                && !matches!(part.kind(index - 1), Kind::Mark(b'=' | b',' | b':' | b'[' | b'(' | b'<'))
                && let Some(close) = part.closing(index + 1, is_loc)
            {
                let bytes = blanked.get_or_insert_with(|| text.as_bytes().to_vec());
                let location = bytes[token.range.start..part.tokens[close].range.end].iter_mut();
                location.filter(|byte| !matches!(byte, b'\n' | b'\r')).for_each(|byte| *byte = b' ');
            }
        }
    }
    blanked
}

struct Checker<'a> {
    context: Context,
    uri: &'a str,
    text: &'a Text,
    spellings: HashMap<Type, Rc<str>>,
    checked: Checked,
}

impl Checker<'_> {
    fn part(&mut self, source: &Source, unlocated: Option<&Source>, part: &Part) -> Result<()> {
        let parse = |source| Ir::parse_unverified(&self.context, source, part.range.clone());
        let as_written = parse(source)?;
        let ir = unlocated.and_then(|source| parse(source).ok()).unwrap_or(as_written);
        self.checked.parses.last_mut().into_iter().for_each(|parses| *parses = true);
        ir.root().walk(&ir, |op| {
            let types: Vec<_> = op.results(&ir).iter().map(|&result| self.spelling(&ir, result)).collect();
            if let Some(offset) = self.offset(op.location(&ir)).filter(|_| !types.is_empty()) {
                self.checked.results.entry(offset).or_insert(types);
            }
            for block in op.regions(&ir).into_iter().flat_map(|region| region.blocks(&ir)) {
                for &argument in block.arguments(&ir).iter() {
                    let ty = self.spelling(&ir, argument);
                    self.checked.arguments.extend(self.offset(argument.location(&ir)).map(|offset| (offset, ty)));
                }
            }
        });
        ir.verify()
    }

    fn spelling(&mut self, ir: &Ir, value: Value) -> Rc<str> {
        let ty = value.ty(ir);
        self.spellings.entry(ty).or_insert_with(|| ty.display(ir).to_string().into()).clone()
    }

    fn offset(&self, location: Location) -> Option<usize> {
        let LocationKind::File(place) = location.position(&self.context)?.kind(&self.context) else { return None };
        let line = self.text.line((place.start.0 as usize).checked_sub(1)?);
        let offset = (line.start + (place.start.1 as usize).saturating_sub(1)).min(line.end);
        (place.file.as_str(&self.context) == self.uri).then_some(offset)
    }

    fn range(&self, part: &Part, location: Location) -> Option<Range<usize>> {
        let offset = self.offset(location)?;
        Some(offset..part.token_at(offset).map_or(offset, |token| token.range.end))
    }

    fn report(&mut self, part: &Part, error: &Diagnostic) {
        let start = || part.tokens.first().map_or(part.range.start..part.range.start, |token| token.range.clone());
        let range = self.text.range(&self.range(part, error.location()).unwrap_or_else(start));
        let (mut message, mut related) = (error.message().to_owned(), Vec::new());
        for (location, note) in error.notes() {
            match self.range(part, location).map(|range| self.text.range(&range)) {
                Some(range) => {
                    related.push(json!({ "location": { "uri": self.uri, "range": range }, "message": note }))
                }
                None => message += &format!("\nnote: {note}"),
            }
        }
        message.extend(error.advice().flat_map(|help| ["\nhelp: ", help]));
        self.checked.diagnostics.push(json!({
            "range": range, "severity": 1, "source": "stratir", "message": message, "relatedInformation": related,
        }));
    }
}
