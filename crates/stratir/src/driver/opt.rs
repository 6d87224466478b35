//! `stratir opt`

use std::ops::Range;

use clap::Args;
use stratir_migrate::{explain_pass, without_pointer_options};

use super::expectations::check_expectations;
use super::inspect::{Listings, verify_roundtrip};
use super::io::{Input, Output, Streams, Switch, parse};
use super::watch::Watch;
use super::{Driver, Failure};
use crate::text::PrintOptions;
use crate::{Context, Diagnostic, Ir, Pipeline, Result};

const SPLIT_MARKER: &str = "// -----";

#[derive(Args)]
#[command(args_override_self = true)]
pub(super) struct Opt {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    output: Output,
    /// The passes to run, such as `builtin.module(func.func(cse),symbol-dce)`
    #[arg(long, short = 'p', value_name = "PIPELINE")]
    pass_pipeline: Option<String>,
    /// Treat the parts between `// -----` lines as files of their own
    #[arg(long, switch = false)]
    split_input_file: bool,
    /// Succeed only if the errors are those that `expected-error {{text}}` comments announce
    #[arg(long, switch = false)]
    verify_diagnostics: bool,
    /// Verify the IR after each pass, and not only after the last
    #[arg(long, switch = true)]
    verify_each: bool,
    /// Write MLIR bytecode in place of text
    #[arg(long, switch = false)]
    emit_bytecode: bool,
    /// Check that the input, printed and read again, is the same IR
    #[arg(long, switch = false)]
    verify_roundtrip: bool,
    /// Print the pipeline to standard error before it runs
    #[arg(long, switch = false)]
    dump_pass_pipeline: bool,
    #[command(flatten)]
    listings: Listings,
    #[command(flatten)]
    watch: Watch,
    /// Print every op in the generic form
    #[arg(long, switch = false)]
    mlir_print_op_generic: bool,
    /// Print the location of every op
    #[arg(long, switch = false)]
    mlir_print_debuginfo: bool,
    /// Print attributes and types in place, with no aliases
    #[arg(long, switch = false)]
    mlir_print_local_scope: bool,
}

impl Opt {
    pub fn execute(
        self,
        driver: Driver,
        context: Context,
        passes: &[String],
        streams: &mut Streams,
    ) -> Result<(), Failure> {
        if self.listings.are_wanted() {
            return Ok(Output::standard().write(streams, |out| self.listings.write(&context, out))?);
        }
        let pipeline =
            self.pipeline(&context, passes).map_err(|error| Failure::Usage(explain_pass(&context, error)))?;
        if self.dump_pass_pipeline {
            _ = writeln!(streams.errors, "{pipeline}");
        }
        let source = self.input.read(&context)?;
        let (mut results, mut errors) = (Vec::new(), Vec::new());
        for part in
            if self.split_input_file { parts(source.text()) } else { std::iter::once(0..source.text().len()).collect() }
        {
            let (ir, error) = parse(&context, &source, part.clone())
                .and_then(|ir| self.transform(&context, ir, &pipeline, streams))
                .map_or_else(|error| (None, Some(error)), |ir| (Some(ir), None));
            errors.extend(if self.verify_diagnostics {
                check_expectations(&context, &source, part, error)
            } else {
                error.into_iter().collect()
            });
            results.push(ir);
        }
        if errors.is_empty() || self.output.is_standard() {
            let options = self.print_options();
            self.output.write(streams, |out| {
                results.iter().enumerate().try_for_each(|(index, ir)| {
                    if index > 0 {
                        writeln!(out, "{SPLIT_MARKER}")?;
                    }
                    if self.emit_bytecode {
                        return ir.iter().try_for_each(|ir| out.write_all(&crate::bytecode::write(ir)));
                    }
                    ir.iter().try_for_each(|ir| ir.print(&options, out).and_then(|()| writeln!(out)))
                })
            })?;
        }
        driver.discard((results, context));
        if errors.is_empty() { Ok(()) } else { Err(Failure::Input(errors)) }
    }

    fn pipeline(&self, context: &Context, passes: &[String]) -> Result<Pipeline> {
        let mut pipeline = match &self.pass_pipeline {
            Some(_) if !passes.is_empty() => {
                return Err(Diagnostic::error("give either `--pass-pipeline` or flags for passes, not both"));
            }
            Some(text) => Pipeline::parse(context, &without_pointer_options(text)?)?,
            None => Pipeline::new(),
        };
        passes.iter().try_for_each(|pass| pipeline.add_text(context, &without_pointer_options(pass)?).map(drop))?;
        pipeline.verify_each(self.verify_each);
        Ok(pipeline)
    }

    fn transform(&self, context: &Context, mut ir: Ir, pipeline: &Pipeline, streams: &mut Streams) -> Result<Ir> {
        if self.verify_roundtrip {
            verify_roundtrip(context, &ir)?;
        }
        self.watch.run(context, pipeline, &mut ir, &self.print_options(), streams).map(|()| ir)
    }

    fn print_options(&self) -> PrintOptions {
        let mut options = PrintOptions::default();
        options.generic = self.mlir_print_op_generic;
        options.locations = self.mlir_print_debuginfo;
        options.local_scope = self.mlir_print_local_scope;
        options.assume_verified = true;
        options
    }
}

/// The ranges between the lines that hold just the marker.
fn parts(text: &str) -> Vec<Range<usize>> {
    let (mut parts, mut start, mut end) = (Vec::new(), 0, 0);
    for line in text.split_inclusive(['\n', '\r']) {
        if line.trim() == SPLIT_MARKER {
            parts.push(std::mem::replace(&mut start, end + line.len())..end);
        }
        end += line.len();
    }
    parts.push(start..end);
    parts
}
