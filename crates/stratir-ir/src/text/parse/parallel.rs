//! Reading the functions of a large module on several threads, with the same result as on one.
//!
//! Each thread starts at a line that looks like the start of a function, and reads on until it gets to where the next
//! thread started, or to something that involves the rest of the file. The main reader takes over a part only if it
//! arrives exactly at its start, so a wrong guess costs nothing but time. All the rest, errors included, it reads itself.

use rayon::prelude::*;

use super::op::{Located, Reader};
use super::{Parser, Position, TokenKind};
use crate::{Block, InsertionPoint, Ir, Op, Result};

/// Less text than this is not worth a part.
const SMALLEST_PART: usize = 128 << 10;
const PARTS_PER_THREAD: usize = 8;

/// Ops that have been read ahead.
pub(super) struct Part<'s> {
    start: usize,
    /// Where the last of the ops ends.
    end: usize,
    ir: Ir,
    /// Each op, with how many of the `later_locations` are its own or of those before it.
    ops: Vec<(Op, usize)>,
    later_locations: Vec<(Located, &'s str, Position)>,
}

impl<'s> Reader<'s> {
    /// Reads one op of the outermost module, or takes several that have been read ahead.
    pub(super) fn outer_op(&mut self, block: Block) -> Result<()> {
        let here = self.parser.token.start;
        if self.parts.is_none() && !self.parser.peek().trim_end_matches('"').ends_with("module") {
            self.parts = Some(self.read_ahead());
        }
        let parts = self.parts.iter_mut().flat_map(|parts| std::iter::from_fn(|| parts.pop_if(|it| it.start <= here)));
        let fits = |part: &Part| part.start == here && !part.ops.is_empty() && self.scopes.has_no_values();
        let Some(mut part) = parts.last().filter(fits) else { return self.op(block) };
        let (mut later, mut taken) = (part.later_locations.into_iter(), 0);
        for (op, count) in part.ops {
            let moved = self.ir.take_op(&mut part.ir, op, InsertionPoint::End(block));
            for (what, alias, position) in later.by_ref().take(count - std::mem::replace(&mut taken, count)) {
                let what = if matches!(what, Located::Op(it) if it == op) { Located::Op(moved) } else { what };
                self.later_locations.push((what, alias, position));
            }
        }
        self.parser.restart_at(part.end);
        Ok(())
    }

    /// The parts, last first.
    fn read_ahead(&self) -> Vec<Part<'s>> {
        let (text, here) = (self.parser.text, self.parser.token.start);
        if !self.ir.threading() || text.len() - here < 2 * SMALLEST_PART || rayon::current_num_threads() == 1 {
            return Vec::new();
        }
        let before = text[..here].trim_end_matches([' ', '\t']);
        let line_start = format!("\n{}", &text[before.len()..here]);
        let stride = ((text.len() - here) / (PARTS_PER_THREAD * rayon::current_num_threads())).max(SMALLEST_PART);
        let next_start = |&from: &usize| {
            let rest = text.as_bytes().get(from + stride..)?;
            let mut lines = memchr::memmem::find_iter(rest, &line_start).map(|at| at + line_start.len());
            let at =
                lines.find(|&at| rest.get(at).is_some_and(|&first| first.is_ascii_lowercase() || first == b'"'))?;
            Some(from + stride + at)
        };
        let starts: Vec<_> = std::iter::successors(Some(here), next_start).chain([text.len()]).collect();
        if starts.len() == 2 {
            return Vec::new();
        }
        let read = |bounds: &[usize]| self.fork(bounds[0]).read_part(bounds[1]);
        let mut parts: Vec<_> = starts.par_windows(2).with_max_len(1).map(read).collect();
        parts.reverse();
        parts
    }

    fn fork(&self, start: usize) -> Self {
        let outer = &self.parser;
        let parser = Parser {
            depth: outer.depth,
            is_ahead: true,
            type_aliases: outer.type_aliases.clone(),
            attribute_aliases: outer.attribute_aliases.clone(),
            distinct: outer.distinct.clone(),
            resources: outer.resources.clone(),
            ..Parser::new(outer.context, outer.source, start..outer.text.len())
        };
        Self { default_dialect: self.default_dialect, parts: Some(Vec::new()), ..Self::new(parser, self.ir.sibling()) }
    }

    fn read_part(mut self, limit: usize) -> Part<'s> {
        let shared = |parser: &Parser| parser.distinct.len() + parser.resources.len();
        let (start, known, block) = (self.parser.token.start, shared(&self.parser), self.ir.body());
        let (mut ops, mut end) = (Vec::new(), start);
        self.scopes.open();
        while self.parser.token.start < limit
            && matches!(self.parser.kind(), TokenKind::Word | TokenKind::String)
            && self.op(block).is_ok()
            && shared(&self.parser) == known
            && self.scopes.has_no_values()
            && let Some(op) = block.last_op(&self.ir).filter(|&op| self.ir.can_be_taken(op))
        {
            ops.push((op, self.later_locations.len()));
            end = self.parser.previous_end;
        }
        Part { start, end, ir: self.ir, ops, later_locations: self.later_locations }
    }
}
