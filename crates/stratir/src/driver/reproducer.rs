//! Files that hold IR together with the pipeline that fails on it, in upstream's format.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::{Path, PathBuf};

use clap::Args;
use stratir_transform::{Observer, PassRun};

use super::io::{Switch, write_file};
use crate::text::PrintOptions;
use crate::{Diagnostic, ExternalResource, ExternalValue, Ir, Location, Name, Pipeline, Result};

const GROUP: &str = "mlir_reproducer";

#[derive(Args)]
#[command(next_help_heading = "Reproducing a failure")]
pub(super) struct Reproducer {
    /// If a pass fails or panics, write the input and the pipeline to this file
    #[arg(long = "mlir-pass-pipeline-crash-reproducer", value_name = "FILE")]
    on_failure: Option<PathBuf>,
    /// Write only the pass that failed, and the IR as it was just before
    #[arg(long = "mlir-pass-pipeline-local-reproducer", switch = false, requires = "on_failure")]
    local: bool,
    /// Write the input and the pipeline to this file, whatever happens
    #[arg(long = "mlir-generate-reproducer", value_name = "FILE")]
    always: Option<PathBuf>,
    /// Run the pipeline that the input holds
    #[arg(long, switch = false, conflicts_with = "pass_pipeline")]
    pub run_reproducer: bool,
}

impl Reproducer {
    /// Takes the pipeline and its settings out of a reproducer.
    pub fn take_pipeline(ir: &mut Ir) -> Result<Pipeline> {
        let (mut pipeline, mut verify_each, group) = (None, true, Name::new(ir, GROUP));
        for entry in ir.external_resources_mut().extract_if(.., |entry| entry.group == group).collect::<Vec<_>>() {
            match (entry.key.as_str(ir), entry.value) {
                ("pipeline", ExternalValue::String(text)) => pipeline = Some(Pipeline::parse(ir, text.as_str(ir))?),
                ("disable_threading", ExternalValue::Bool(off)) => ir.set_threading(ir.threading() && !off),
                ("verify_each", ExternalValue::Bool(verify)) => verify_each = verify,
                (key, _) => return Err(Diagnostic::error(format!("the reproducer's `{key}` is unknown or ill-typed"))),
            }
        }
        let mut pipeline = pipeline.ok_or_else(|| {
            Diagnostic::error("the input holds no pipeline to run")
                .help("`--mlir-pass-pipeline-crash-reproducer=FILE` writes a file that does")
        })?;
        pipeline.verify_each(verify_each);
        Ok(pipeline)
    }

    /// Runs the pipeline under `observer`, and writes the files that the flags ask for.
    pub fn run(&self, pipeline: &Pipeline, verify_each: bool, ir: &mut Ir, observer: &dyn Observer) -> Result<()> {
        if let Some(path) = &self.always {
            write(path, ir.clone(), &pipeline.to_string(), verify_each)?;
        }
        match self.on_failure.as_deref() {
            None => pipeline.run_observed(ir, observer),
            Some(path) if self.local => pipeline.run_observed(ir, &Local { path, verify_each, inner: observer }),
            Some(path) => guard(path, &pipeline.to_string(), verify_each, ir, |ir| pipeline.run_observed(ir, observer)),
        }
    }
}

struct Local<'a> {
    path: &'a Path,
    verify_each: bool,
    inner: &'a dyn Observer,
}

impl Observer for Local<'_> {
    fn around(&self, pass: &PassRun, ir: &mut Ir) -> Result<()> {
        let anchors = std::iter::once(pass.op()).chain(pass.op().ancestors(ir));
        let pipeline = anchors.fold(pass.to_string(), |inner, op| format!("{}({inner})", op.name(ir)));
        guard(self.path, &pipeline, self.verify_each, ir, |ir| self.inner.around(pass, ir))
    }

    fn needs_whole_ir(&self) -> bool {
        true
    }
}

fn guard(
    path: &Path,
    pipeline: &str,
    verify_each: bool,
    ir: &mut Ir,
    run: impl FnOnce(&mut Ir) -> Result<()>,
) -> Result<()> {
    let (before, context) = (ir.clone(), crate::Context::clone(ir));
    let save = || match write(path, before, pipeline, verify_each) {
        Ok(()) => format!("`--run-reproducer {}` runs this again", path.display()),
        Err(error) => format!("there is no reproducer: {}", error.message()),
    };
    match catch_unwind(AssertUnwindSafe(|| run(ir))) {
        Ok(outcome) => outcome.map_err(|error| error.note(Location::UNKNOWN, save())),
        Err(panic) => {
            context.log(&format!("note: {}\n", save()));
            resume_unwind(panic)
        }
    }
}

fn write(path: &Path, mut ir: Ir, pipeline: &str, verify_each: bool) -> Result<()> {
    let group = Name::new(&ir, GROUP);
    let entries = [
        ("pipeline", ExternalValue::String(Name::new(&ir, pipeline))),
        ("disable_threading", ExternalValue::Bool(!ir.threading())),
        ("verify_each", ExternalValue::Bool(verify_each)),
    ]
    .map(|(key, value)| ExternalResource { group, key: Name::new(&ir, key), value });
    ir.external_resources_mut().retain(|entry| entry.group != group);
    ir.external_resources_mut().extend(entries);
    let mut options = PrintOptions::default();
    options.locations = true;
    write_file(path, |out| ir.print(&options, out))
}
