//! Upstream's text for pipelines: `builtin.module(func.func(canonicalize{max-iterations=2},cse),symbol-dce)`.

use stratir_ir::prelude::*;
use stratir_ir::{OpDefinition, Source};

use super::{PassDefinition, Pipeline, registered_passes};

const MAX_DEPTH: usize = 100;

/// The offsets and characters of `text` that are in no quotes, each with the number of brackets around it.
fn structure(text: &str) -> impl Iterator<Item = (usize, char, i32)> {
    let (mut depth, mut quote) = (0, None);
    text.char_indices().filter_map(move |(at, c)| {
        match (quote, c) {
            (Some(open), _) if open == c => quote = None,
            (None, '"' | '\'') => quote = Some(c),
            (Some(_), _) => {}
            (None, _) => {
                depth += i32::from("({[".contains(c)) - i32::from(")}]".contains(c));
                return Some((at, c, depth - i32::from("({[".contains(c))));
            }
        }
        None
    })
}

/// The pieces between the separators that are in no brackets or quotes, trimmed, and without empty ones.
pub(super) fn split_outside_brackets(text: &str, is_separator: fn(char) -> bool) -> Vec<&str> {
    let cuts = structure(text)
        .filter(|&(_, c, depth)| depth == 0 && is_separator(c))
        .map(|(at, c, _)| (at, at + c.len_utf8()));
    let mut start = 0;
    let pieces = cuts.chain([(text.len(), 0)]).map(|(end, next)| text[std::mem::replace(&mut start, next)..end].trim());
    pieces.filter(|piece| !piece.is_empty()).collect()
}

/// `text` without one pair of braces or quotes around all of it.
pub(super) fn unwrapped(text: &str) -> &str {
    let is_one_group = structure(text).filter(|&(_, _, depth)| depth == 0).count() <= 2;
    let pairs = [('{', '}'), ('"', '"'), ('\'', '\'')].into_iter().filter(|_| is_one_group);
    pairs.filter_map(|(open, close)| text.strip_prefix(open)?.strip_suffix(close)).next().unwrap_or(text)
}

/// The text being read. All pieces are slices of it, so an error can point at one.
struct Reader<'a> {
    context: &'a Context,
    text: &'a str,
}

impl Reader<'_> {
    fn error(&self, piece: &str, message: String) -> Diagnostic {
        let offset = piece.as_ptr().addr().saturating_sub(self.text.as_ptr().addr());
        let source = Source::new(self.context, "<pipeline>", self.text);
        Diagnostic::error(message).at(self.context, source.map_or(Location::UNKNOWN, |source| source.location(offset)))
    }

    fn check_brackets(&self) -> Result<()> {
        let mut open = Vec::new();
        for (at, c, _) in structure(self.text) {
            let here = &self.text[at..];
            match "({[".find(c).map(Ok).or(")}]".find(c).map(Err)) {
                Some(Ok(_)) if open.len() == MAX_DEPTH => {
                    return Err(self.error(here, format!("a pipeline nests at most {MAX_DEPTH} deep")));
                }
                Some(Ok(kind)) => open.push((here, kind)),
                Some(Err(kind)) if open.pop().is_none_or(|opener| opener.1 != kind) => {
                    return Err(self.error(here, format!("this `{c}` closes nothing")));
                }
                _ => {}
            }
        }
        open.pop().map_or(Ok(()), |(here, _)| Err(self.error(here, "this bracket is not closed".to_owned())))
    }

    /// A name, the bracket that follows it, and what is inside that.
    fn element<'t>(&self, piece: &'t str) -> Result<(&'t str, Option<char>, &'t str)> {
        let Some(open) = piece.find(['(', '{']) else { return Ok((piece, None, "")) };
        let close = structure(piece).find(|&(at, _, depth)| at > open && depth == 0).map_or(piece.len(), |(at, ..)| at);
        match piece.get(close + 1..).map(str::trim_start) {
            Some("") => Ok((piece[..open].trim(), piece[open..].chars().next(), &piece[open + 1..close])),
            rest => Err(self.error(rest.unwrap_or(piece), "expected `,` between passes".to_owned())),
        }
    }

    fn anchor(&self, name: &str) -> Result<Option<&'static str>> {
        let anchors =
            || self.context.dialects().flat_map(|dialect| dialect.ops()).filter(|op| op.has::<IsolatedFromAbove>());
        match self.context.op_definition(name) {
            None if name == "any" => Ok(None),
            Some(op) if op.has::<IsolatedFromAbove>() => Ok(Some(op.name())),
            Some(_) => {
                Err(self.error(name, format!("a pipeline cannot run on `{name}`, which is not isolated from above")))
            }
            None => Err(self
                .error(name, format!("unknown op `{name}` to run a pipeline on"))
                .suggest(name, anchors().map(OpDefinition::name))),
        }
    }

    fn steps(&self, pipeline: &mut Pipeline, text: &str) -> Result<()> {
        split_outside_brackets(text, |c| c == ',').into_iter().try_for_each(|piece| match self.element(piece)? {
            (name, Some('('), inner) => self.steps(pipeline.nest_under(self.anchor(name)?), inner),
            (name, _, options) => self.pass(pipeline, name, options),
        })
    }

    fn pass(&self, pipeline: &mut Pipeline, name: &str, options: &str) -> Result<()> {
        let definition = registered_passes(self.context).find(|pass| pass.name == name).ok_or_else(|| {
            self.error(name, format!("unknown pass `{name}`"))
                .suggest(name, registered_passes(self.context).map(PassDefinition::name))
        })?;
        let outer = pipeline
            .anchor
            .filter(|&outer| self.context.op_definition(outer).is_some_and(|op| !op.has::<SymbolScope>()));
        if let Some((needed, outer)) =
            definition.anchor.map(|op| op().name()).zip(outer).filter(|(needed, outer)| needed != outer)
        {
            return Err(
                self.error(name, format!("`{name}` runs on `{needed}`, so it cannot be in a pipeline for `{outer}`"))
            );
        }
        let mut pass = (definition.new)();
        for setting in split_outside_brackets(options, char::is_whitespace) {
            let (key, value) = setting.split_once('=').unwrap_or((setting, ""));
            let option = definition.options.iter().find(|option| option.name == key).ok_or_else(|| {
                let known: Vec<_> = definition.options.iter().map(|option| option.name).collect();
                let list = if known.is_empty() {
                    "it has no options".to_owned()
                } else {
                    format!("it has `{}`", known.join("`, `"))
                };
                self.error(key, format!("the pass `{name}` has no option `{key}`"))
                    .note(Location::UNKNOWN, list)
                    .suggest(key, known)
            })?;
            let wrong = |expected| self.error(setting, format!("the option `{key}` takes {expected}, not `{value}`"));
            (option.value)(&mut *pass).set(unwrapped(value)).map_err(wrong)?;
        }
        pipeline.add_boxed(definition, pass);
        Ok(())
    }
}

impl Pipeline {
    /// Reads a pipeline in upstream's syntax, with the op that it runs on around it: `builtin.module(cse)`.
    pub fn parse(context: &Context, text: &str) -> Result<Self> {
        let reader = Reader { context, text };
        reader.check_brackets()?;
        let (anchor, Some('('), steps) = reader.element(text.trim())? else {
            let error = reader.error(text, "a pipeline starts with the op that it runs on".to_owned());
            return Err(error.help(format!("write `builtin.module({})`", text.trim())));
        };
        let mut pipeline = Self::on(reader.anchor(anchor)?);
        reader.steps(&mut pipeline, steps).map(|()| pipeline)
    }

    /// Adds passes given as text, with no op around them: `canonicalize{top-down=false},func.func(cse)`.
    pub fn add_text(&mut self, context: &Context, text: &str) -> Result<&mut Self> {
        let reader = Reader { context, text };
        reader.check_brackets()?;
        reader.steps(self, text).map(|()| self)
    }
}
