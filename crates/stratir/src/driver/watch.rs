//! The flags of `stratir opt` that show what each pass does. They run the pipeline a pass at a time over the whole
//! module, so the output is the same on any number of threads.

use std::io::Write;
use std::time::Instant;

use clap::Args;

use super::io::{Streams, Switch};
use crate::text::PrintOptions;
use crate::{Context, Ir, Pipeline, Result};

#[derive(Args, Default, PartialEq)]
pub(super) struct Watch {
    /// Print the module before these passes
    #[arg(long, value_name = "PASSES", value_delimiter = ',')]
    mlir_print_ir_before: Vec<String>,
    /// Print the module after these passes
    #[arg(long, value_name = "PASSES", value_delimiter = ',')]
    mlir_print_ir_after: Vec<String>,
    /// Print the module before each pass
    #[arg(long, switch = false)]
    mlir_print_ir_before_all: bool,
    /// Print the module after each pass
    #[arg(long, switch = false)]
    mlir_print_ir_after_all: bool,
    /// Of the dumps after passes, keep only those that show a change
    #[arg(long, switch = false)]
    mlir_print_ir_after_change: bool,
    /// Print the module after a pass that fails
    #[arg(long, switch = false)]
    mlir_print_ir_after_failure: bool,
    /// Print each pass's change as a diff
    #[arg(long, switch = false)]
    print_ir_diff: bool,
    /// Print the time that each pass takes
    #[arg(long, switch = false)]
    mlir_timing: bool,
}

impl Watch {
    pub fn run(
        &self,
        context: &Context,
        pipeline: &Pipeline,
        ir: &mut Ir,
        options: &PrintOptions,
        streams: &mut Streams,
    ) -> Result<()> {
        if *self == Self::default() {
            return pipeline.run(ir);
        }
        let text = |ir: &Ir, valid| {
            let (mut options, mut text) = (options.clone(), Vec::new());
            options.assume_verified = valid;
            _ = ir.print(&options, &mut text);
            String::from_utf8_lossy(&text).into_owned()
        };
        let (steps, mut times) = (steps(&pipeline.to_string()), String::new());
        for (name, step) in &steps {
            let dumps_after = self.mlir_print_ir_after_all || self.mlir_print_ir_after.contains(name);
            if self.mlir_print_ir_before_all || self.mlir_print_ir_before.contains(name) {
                _ = writeln!(streams.errors, "// -----// IR Dump Before ({name}) //----- //\n{}", text(ir, true));
            }
            let before = (self.print_ir_diff || self.mlir_print_ir_after_change).then(|| text(ir, true));
            let (step, start) = (Pipeline::parse(context, step)?, Instant::now());
            let outcome = step.run(ir);
            times += &format!("  {:9.4}  {name}\n", start.elapsed().as_secs_f64());
            if outcome.is_err() && (dumps_after || self.mlir_print_ir_after_failure) {
                _ = writeln!(
                    streams.errors,
                    "// -----// IR Dump After Failed ({name}) //----- //\n{}",
                    text(ir, false)
                );
            }
            outcome?;
            if !dumps_after && !self.print_ir_diff {
                continue;
            }
            let after = text(ir, true);
            let changed = before.filter(|before| *before != after);
            if dumps_after && (changed.is_some() || !self.mlir_print_ir_after_change) {
                _ = writeln!(streams.errors, "// -----// IR Dump After ({name}) //----- //\n{after}");
            }
            if let Some(before) = changed.filter(|_| self.print_ir_diff) {
                _ = writeln!(streams.errors, "// -----// IR Diff ({name}) //----- //");
                write_diff(&before, &after, streams.coloured, streams.errors);
            }
        }
        if self.mlir_timing {
            _ = write!(streams.errors, "... Execution time report ...\n    Seconds  Name\n{times}");
        }
        Ok(())
    }
}

fn write_diff(before: &str, after: &str, coloured: bool, out: &mut dyn Write) {
    for line in similar::TextDiff::from_lines(before, after).unified_diff().to_string().lines() {
        _ = match line.as_bytes().first() {
            Some(b'-') if coloured => writeln!(out, "\x1b[31m{line}\x1b[0m"),
            Some(b'+') if coloured => writeln!(out, "\x1b[32m{line}\x1b[0m"),
            _ => writeln!(out, "{line}"),
        };
    }
}

/// The name of each pass in a printed pipeline, and a pipeline of that pass alone under the same anchors.
fn steps(pipeline: &str) -> Vec<(String, String)> {
    let (mut steps, mut anchors, mut start, mut braces) = (Vec::new(), Vec::new(), 0, 0);
    for (at, mark) in pipeline.char_indices() {
        match mark {
            '{' => braces += 1,
            '}' => braces -= 1,
            '(' if braces == 0 => anchors.push(&pipeline[std::mem::replace(&mut start, at + 1)..=at]),
            ',' | ')' if braces == 0 => {
                let pass = &pipeline[std::mem::replace(&mut start, at + 1)..at];
                if !pass.is_empty() {
                    let name = pass.split_once('{').map_or(pass, |(name, _)| name);
                    steps.push((name.to_owned(), format!("{}{pass}{}", anchors.concat(), ")".repeat(anchors.len()))));
                }
                anchors.truncate(anchors.len() - usize::from(mark == ')'));
            }
            _ => {}
        }
    }
    steps
}
