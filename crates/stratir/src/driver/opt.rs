//! `stratir opt`

use clap::Args;
use stratir_migrate::{explain_pass, without_pointer_options};

use super::inspect::{Listings, verify_roundtrip};
use super::io::{Input, Output, Streams, Switch, parse};
use super::parts::{MARKER, Parts};
use super::printing::Printing;
use super::reproducer::Reproducer;
use super::timing::Timing;
use super::watch::{Dumps, Watch};
use super::{Driver, Failure, upstream};
use crate::{Context, Diagnostic, Ir, Pipeline, Result};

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
    /// Verify the IR after each pass, and not only after the last
    #[arg(long, switch = true)]
    verify_each: bool,
    /// Write MLIR bytecode in place of text
    #[arg(long, switch = false)]
    emit_bytecode: bool,
    /// Check that the input, written as text or bytecode and read again, is the same IR
    #[arg(long, switch = false)]
    verify_roundtrip: bool,
    /// Print the pipeline to standard error before it runs
    #[arg(long, switch = false)]
    dump_pass_pipeline: bool,
    /// Print the time that parsing, each pass and printing take
    #[arg(long, switch = false)]
    mlir_timing: bool,
    #[command(flatten)]
    listings: Listings,
    #[command(flatten)]
    parts: Parts,
    #[command(flatten)]
    printing: Printing,
    #[command(flatten)]
    watch: Watch,
    #[command(flatten)]
    reproducer: Reproducer,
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
        let explain = |error| Failure::Usage(upstream::explain(&context, explain_pass(&context, error)));
        let pipeline = self.pipeline(&context, passes).map_err(explain)?;
        let (timing, options) = (Timing::new(self.mlir_timing), self.printing.options());
        let source = timing.measure("Parser", || self.input.read(driver, &context))?;
        self.watch.configure(&context);
        let make = |part| {
            let mut ir = timing.measure("Parser", || parse(&context, &source, part))?;
            self.transform(&mut ir, &pipeline, &timing).map(|()| ir)
        };
        let results = self.parts.process((&context, &source), (&self.output, streams), MARKER, make, |ir, out| {
            timing.measure("Output", || match self.emit_bytecode {
                true => out.write_all(&crate::bytecode::write(ir)),
                false => ir.print(&options, out).and_then(|()| writeln!(out)),
            })
        });
        timing.report().inspect(|report| context.log(report));
        driver.discard((results?, context));
        Ok(())
    }

    fn pipeline(&self, context: &Context, passes: &[String]) -> Result<Pipeline> {
        self.watch.check_names(context)?;
        if !passes.is_empty() && (self.pass_pipeline.is_some() || self.reproducer.run_reproducer) {
            let other = if self.pass_pipeline.is_some() { "--pass-pipeline" } else { "--run-reproducer" };
            return Err(Diagnostic::error(format!("give either `{other}` or flags for passes, not both")));
        }
        let mut pipeline = match &self.pass_pipeline {
            Some(text) => Pipeline::parse(context, &without_pointer_options(text)?)?,
            None => Pipeline::new(),
        };
        passes.iter().try_for_each(|pass| pipeline.add_text(context, &without_pointer_options(pass)?).map(drop))?;
        pipeline.verify_each(self.verify_each);
        Ok(pipeline)
    }

    fn transform(&self, ir: &mut Ir, pipeline: &Pipeline, timing: &Timing) -> Result<()> {
        if self.verify_roundtrip {
            verify_roundtrip(ir)?;
        }
        let stored = self.reproducer.run_reproducer.then(|| Reproducer::take_pipeline(ir)).transpose();
        let stored = stored.map_err(|error| upstream::explain(ir, error))?;
        let pipeline = stored.as_ref().unwrap_or(pipeline);
        if self.dump_pass_pipeline {
            ir.log(&format!("{pipeline:#}\n"));
        }
        let dumps = Dumps { flags: &self.watch, options: &self.printing.options(), inner: timing };
        self.reproducer.run(pipeline, self.verify_each, ir, &dumps)
    }
}
