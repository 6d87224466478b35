//! Printing the functions of a large module on several threads, with the same result as on one.

use rayon::prelude::*;

use super::Printer;
use crate::{Ir, Op};

/// Enough runs for each thread that none waits long for another.
const RUNS_PER_THREAD: usize = 8;

impl<'a> Printer<'a> {
    /// Writes each op on a line of its own.
    pub(super) fn lines(&mut self, ops: impl Iterator<Item = Op>) {
        for op in ops {
            self.start_chunk_if_full();
            self.newline();
            self.op(op);
        }
    }

    /// As [`lines`](Self::lines), for the body of a module.
    pub(super) fn symbols(&mut self, mut ops: Vec<Op>) {
        let tail = if std::mem::take(&mut self.streams) { self.split_tail(&mut ops) } else { Vec::new() };
        if self.ir().is_worth_threads(&ops) {
            self.lines_in_parallel(self.ir(), &ops);
        } else {
            self.lines(ops.into_iter());
        }
        if !tail.is_empty() {
            self.leave_tail(tail);
        }
    }

    /// As [`lines`](Self::lines). Runs of neighbours get printers of their own, which are joined in order.
    fn lines_in_parallel(&mut self, ir: &'a Ir, ops: &[Op]) {
        let length = ops.len().div_ceil(RUNS_PER_THREAD * rayon::current_num_threads());
        let print = |run: &[Op]| {
            let (indent, default_dialect, names) = (self.indent, self.default_dialect, self.names.clone());
            let mut printer = Self { indent, default_dialect, names, ..Self::new(ir, Some(ir), self.options) };
            printer.lines(run.iter().copied());
            printer
        };
        let printers: Vec<_> = ops.par_chunks(length).map(print).collect();
        for (mut printer, run) in printers.into_iter().zip(ops.chunks(length)) {
            if printer.aliases.resources.is_empty() {
                let mut chunks = printer.take_chunks();
                self.aliases.absorb(printer.aliases, &mut chunks);
                self.full_chunks.extend([std::mem::take(&mut self.out)].into_iter().chain(chunks));
            } else {
                // A resource's name depends on those before it, which that printer has not seen.
                self.lines(run.iter().copied());
            }
        }
    }
}
