//! Writing the end of a module as it is printed, so that its text is never all in memory.
//!
//! Aliases are defined at the top of a file, so nothing can be written before the last op that may need one has been
//! printed. The ops after that one, which are often all of them, are left until their turn comes to be written.

use std::io;
use std::sync::Arc;

use rayon::prelude::*;

use super::aliases::Hole;
use super::labels::Names;
use super::{Print, PrintOptions, Printer};
use crate::storage::arena::{Arena, OpData};
use crate::{Attribute, AttributeKind, Ir, Op, Type};

/// About how many ops a thread prints before they are written.
const RUN: usize = 2500;

/// Ops that are yet to be printed, and the printer's state at their place.
pub(super) struct Tail {
    /// How many chunks of text come before them.
    pub position: usize,
    ops: Vec<Op>,
    indent: usize,
    default_dialect: &'static str,
    names: Arc<Names>,
}

/// Finds what needs a definition outside the op that holds it, by printing each type and attribute once.
struct Scan<'a> {
    printer: Printer<'a>,
    plain_types: Vec<bool>,
    plain_attributes: Vec<bool>,
}

impl Scan<'_> {
    #[inline(never)]
    fn try_out(&mut self, known: fn(&mut Self) -> &mut Vec<bool>, index: usize, item: &dyn Print) -> bool {
        self.printer.out.text.clear();
        item.print_to(&mut self.printer);
        let is_plain = self.printer.out.holes.drain(..).all(|(_, hole)| matches!(hole, Hole::Hex(_)))
            && self.printer.aliases.resources.is_empty();
        let known = known(self);
        known.resize(known.len().max(index + 1), false);
        known[index] = is_plain;
        is_plain
    }

    #[inline(always)]
    fn is_plain_type(&mut self, ty: Type) -> bool {
        self.plain_types.get(ty.index()) == Some(&true) || self.try_out(|scan| &mut scan.plain_types, ty.index(), &ty)
    }

    #[inline(always)]
    fn is_plain_attribute(&mut self, attribute: Option<Attribute>) -> bool {
        let Some(attribute) = attribute.filter(|it| self.plain_attributes.get(it.index()) != Some(&true)) else {
            return true;
        };
        // A number is known to be plain, and would only be printed twice.
        let is_number =
            matches!(attribute.kind(self.printer.context), AttributeKind::Integer(..) | AttributeKind::Float(..));
        self.try_out(|scan| &mut scan.plain_attributes, attribute.index(), if is_number { &"" } else { &attribute })
    }

    #[inline(always)]
    fn has_plain_attributes(&mut self, arena: &Arena, op: &OpData) -> bool {
        self.is_plain_attribute(op.attributes)
            && match op.definition.properties.len() {
                0 => true,
                1 => self.is_plain_attribute(arena.property(op, 0)),
                count => (0..count).all(|slot| self.is_plain_attribute(arena.property(op, slot))),
            }
    }

    /// Only an op that keeps to itself, as a function or a global does, can be plain.
    fn is_plain_op(&mut self, ir: &Ir, op: Op) -> bool {
        let ((arena, data), body) = (ir.op_data(op), ir.body_of(op));
        let is_plain_arena = |scan: &mut Self, arena: &Arena| {
            arena.values.slots().iter().all(|value| scan.is_plain_type(value.ty))
                && arena.ops.slots().iter().all(|op| op.doomed || scan.has_plain_attributes(arena, op))
        };
        data.operand_count + u32::from(data.result_count) == 0
            && (body.is_some() || !data.has_structure)
            && self.has_plain_attributes(arena, data)
            && body.is_none_or(|(id, _)| ir.arenas_from(id).into_iter().all(|id| is_plain_arena(self, ir.arena(id))))
    }
}

impl<'a> Printer<'a> {
    /// Takes the ops that can wait off the end of `ops`.
    pub(super) fn split_tail(&self, ops: &mut Vec<Op>) -> Vec<Op> {
        let (plain_types, plain_attributes) = Default::default();
        let mut scan = Scan { printer: Self::new(self.context, None, self.options), plain_types, plain_attributes };
        ops.split_off(ops.iter().rposition(|&op| !scan.is_plain_op(self.ir(), op)).map_or(0, |last| last + 1))
    }

    /// Leaves a place for `ops` here.
    pub(super) fn leave_tail(&mut self, ops: Vec<Op>) {
        self.full_chunks.push(std::mem::take(&mut self.out));
        let (indent, default_dialect, names) = (self.indent, self.default_dialect, self.names.clone());
        self.tail = Some(Tail { position: self.full_chunks.len(), ops, indent, default_dialect, names });
    }
}

impl Tail {
    pub fn write(&self, ir: &Ir, options: &PrintOptions, out: &mut dyn io::Write) -> io::Result<()> {
        // Hand-written syntax could still come up with something that has an alias, and it is too late to define one.
        let options = &PrintOptions { local_scope: true, ..options.clone() };
        let new_printer = || {
            let (indent, default_dialect, names) = (self.indent, self.default_dialect, self.names.clone());
            Printer { indent, default_dialect, names, ..Printer::new(ir, Some(ir), options) }
        };
        if !ir.is_worth_threads(&self.ops) {
            let mut printer = new_printer();
            for &op in &self.ops {
                printer.lines([op].into_iter());
                if printer.out.text.len() > 16 << 10 || !printer.full_chunks.is_empty() {
                    printer.flush(out)?;
                }
            }
            return printer.flush(out);
        }
        let mut weight = 0;
        let ends_run = |&op: &Op| {
            weight = if weight >= RUN { 0 } else { weight } + 1 + ir.size_of(op);
            weight >= RUN
        };
        let runs: Vec<_> = self.ops.split_inclusive(ends_run).collect();
        let mut printed = Vec::new();
        // One wave of runs is written while the next is printed.
        for wave in runs.chunks(2 * rayon::current_num_threads()).chain([&[][..]]) {
            let mut next: Vec<Printer> = Vec::new();
            rayon::in_place_scope(|scope| {
                scope.spawn(|_| {
                    let print = |run: &&[Op]| {
                        let mut printer = new_printer();
                        printer.lines(run.iter().copied());
                        printer
                    };
                    next = wave.par_iter().map(print).collect();
                });
                printed.drain(..).try_for_each(|mut printer: Printer| printer.flush(out))
            })?;
            printed = next;
        }
        Ok(())
    }
}
