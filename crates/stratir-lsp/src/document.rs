//! An open file, and what is known of it and of the dialects.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ops::Range;

use serde_json::{Value as Json, json};
use stratir_ir::{Context, Page};

use crate::check::{Checked, check};
use crate::index::Index;
use crate::protocol::Answer;
use crate::scan::scan;
use crate::text::Text;
use crate::tokens::{Part, parts};

pub struct Dialects<'a> {
    pub new_context: &'a dyn Fn() -> Context,
    /// For looking definitions up. Nothing is parsed into it.
    pub context: Context,
    /// The reference of every op, type and attribute, by its name as written.
    pub pages: BTreeMap<String, Page>,
}

impl<'a> Dialects<'a> {
    pub fn new(new_context: &'a dyn Fn() -> Context) -> Self {
        let context = new_context();
        let pages = context.dialects().flat_map(|dialect| dialect.pages());
        let pages = pages.map(|page| (page.name.clone(), page)).collect();
        Self { new_context, context, pages }
    }
}

pub struct Document {
    text: Text,
    pub version: Option<i64>,
    analysis: OnceCell<(Vec<Part>, Checked, Index)>,
}

impl Document {
    pub fn new(text: &str, version: Option<i64>) -> Self {
        Self { text: Text::new(text.to_owned()), version, analysis: OnceCell::new() }
    }

    pub fn change(&mut self, changes: &[Json], version: Option<i64>) -> Answer<()> {
        (self.version, self.analysis) = (version, OnceCell::new());
        changes.iter().try_for_each(|change| self.text.change(change))
    }

    /// Analyses the text, unless that has been done since it changed.
    pub fn view<'a>(&'a self, uri: &'a str, dialects: &'a Dialects) -> View<'a> {
        let text = &self.text;
        let (parts, checked, index) = self.analysis.get_or_init(|| {
            let parts = parts(text.as_str());
            let checked = check(dialects.new_context, uri, text, &parts);
            let index = scan(&dialects.context, text.as_str(), &parts, &checked);
            (parts, checked, index)
        });
        View { uri, text, parts, checked, index, pages: &dialects.pages }
    }
}

/// All that a request is answered from.
pub struct View<'a> {
    pub uri: &'a str,
    pub text: &'a Text,
    pub parts: &'a [Part],
    pub checked: &'a Checked,
    pub index: &'a Index,
    pub pages: &'a BTreeMap<String, Page>,
}

impl View<'_> {
    pub fn cursor(&self, params: &Json) -> Answer<usize> {
        self.text.offset(&params["position"])
    }

    pub fn spelling(&self, range: &Range<usize>) -> &str {
        &self.text.as_str()[range.clone()]
    }

    pub fn location(&self, range: &Range<usize>) -> Json {
        json!({ "uri": self.uri, "range": self.text.range(range) })
    }

    pub fn part(&self, offset: usize) -> &Part {
        &self.parts[self.parts.partition_point(|part| part.range.start <= offset) - 1]
    }
}
