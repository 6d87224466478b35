//! `stratir run`

use std::ffi::OsString;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, ValueEnum};

use super::io::{Input, Output, Streams, Switch};
use super::npy;
use super::program::{Inputs, Program};
use super::progress::Progress;
use crate::exec::runner::{Entry, Outcome, Runner, Stage};
use crate::exec::{Backend, OptLevel, Options};
use crate::{Context, Diagnostic, Result, Type};

#[derive(Args)]
#[command(args_override_self = true)]
pub(super) struct Run {
    #[command(flatten)]
    input: Input,
    /// The function to run
    #[arg(short, long, value_name = "NAME", default_value = "main")]
    entry: String,
    /// What that function returns, which is printed last [default: what its signature says]
    #[arg(long, value_name = "TYPE")]
    entry_point_result: Option<EntryResult>,
    #[command(flatten)]
    inputs: Inputs,
    /// Write the results as DIR/0.npy, DIR/1.npy and so on, in place of printing them
    #[arg(long, value_name = "DIR")]
    output_dir: Option<PathBuf>,
    #[command(flatten)]
    compiler: Compiler,
    /// Print the passes that lower the program, as a `--pass-pipeline`, and stop
    #[arg(long, switch = false)]
    print_pipeline: bool,
    /// Run the function this many times, and report the median time on standard error
    #[arg(long, value_name = "N")]
    repeat: Option<NonZeroU32>,
}

/// The flags that `run` and `build` share.
#[derive(Args)]
pub(super) struct Compiler {
    /// Libraries to find symbols in; MLIR's two runner libraries are built in
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    shared_libs: Vec<OsString>,
    /// How hard to optimise, from -O0 to -O3 [default: 3 for a model or a program with linalg ops, else 0]
    #[arg(short = 'O', value_name = "LEVEL", value_parser = clap::value_parser!(u8).range(..=3))]
    level: Option<u8>,
    /// What makes the machine code [default: cranelift at -O0, llvm above it]
    #[arg(long)]
    backend: Option<BackendName>,
    /// Threads for the compiled program's parallel loops, above -O0 [default: every core in `run`, 1 in `build`]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroU32>,
}

#[derive(Clone, Copy, ValueEnum)]
enum EntryResult {
    Void,
    F32,
    I32,
    I64,
}

#[derive(Clone, Copy, ValueEnum)]
enum BackendName {
    Cranelift,
    Llvm,
}

impl Run {
    pub fn execute(self, context: &Context, streams: &mut Streams) -> Result<()> {
        let mut inputs = self.inputs.read()?;
        let progress = Progress::start(streams, Stage::Generating);
        let mut program = self.input.load_program(context)?;
        // The passes can be told without knowing the shapes.
        if program.is_model(&self.entry) && !(self.print_pipeline && inputs.is_empty()) {
            progress.enter(Stage::Specializing);
            inputs = program.specialize(&self.entry, inputs, !self.print_pipeline)?;
        }
        let Program { ir, source } = program;
        let options = progress.watch(self.compiler.options(cores()));
        if self.print_pipeline {
            let pipeline = options.pipeline(&ir)?;
            drop(progress);
            return Output::standard().write(streams, |out| writeln!(out, "{pipeline}"));
        }
        let results = self.entry_point_result.map(|result| match result {
            EntryResult::Void => &[][..],
            EntryResult::F32 => &[Type::F32],
            EntryResult::I32 => &[Type::I32],
            EntryResult::I64 => &[Type::I64],
        });
        let runner = Runner::new(ir, options, Entry { name: &self.entry, results, inputs, source: source.as_ref() })?;
        drop(progress);
        // Before the run, which may be long.
        if let Some(folder) = &self.output_dir {
            std::fs::create_dir_all(folder).map_err(|error| {
                Diagnostic::error(format!("cannot make the folder `{}`: {error}", folder.display()))
            })?;
        }
        runner.warnings().iter().for_each(|warning| streams.report(warning));
        let outcome = runner.run(self.repeat.unwrap_or(NonZeroU32::MIN))?;
        match &self.output_dir {
            Some(folder) => save(&outcome, folder, streams)?,
            None => Output::standard()
                .write(streams, |out| outcome.results.iter().try_for_each(|it| writeln!(out, "{it}")))?,
        }
        if self.repeat.is_some() {
            _ = writeln!(streams.errors, "median {} ms", milliseconds(median(outcome.times)));
        }
        Ok(())
    }
}

fn save(outcome: &Outcome, folder: &Path, streams: &mut Streams) -> Result<()> {
    let results = outcome.results.iter().map(|result| &result.array).enumerate();
    results.chain(outcome.updated.iter().map(|(position, array)| (*position, array))).try_for_each(|(number, array)| {
        Output::file(&folder.join(format!("{number}.npy"))).write(streams, |out| npy::write(array, out))
    })
}

impl Compiler {
    pub fn options(&self, default_threads: NonZeroU32) -> Options {
        let libraries = self.shared_libs.iter().filter(|path| !path.is_empty());
        let mut options =
            libraries.fold(Options::new().threads(self.threads.unwrap_or(default_threads)), Options::shared_library);
        if let Some(level) = self.level {
            options = options.opt_level([OptLevel::O0, OptLevel::O1, OptLevel::O2, OptLevel::O3][usize::from(level)]);
        }
        match self.backend {
            Some(BackendName::Cranelift) => options.backend(Backend::Cranelift),
            Some(BackendName::Llvm) => options.backend(Backend::Llvm),
            None => options,
        }
    }
}

fn cores() -> NonZeroU32 {
    std::thread::available_parallelism().ok().and_then(|cores| cores.try_into().ok()).unwrap_or(NonZeroU32::MIN)
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort_unstable();
    (times[(times.len() - 1) / 2] + times[times.len() / 2]) / 2
}

/// With three significant digits, and never fewer than one decimal.
fn milliseconds(time: Duration) -> String {
    let value = time.as_secs_f64() * 1e3;
    let decimals = (2.0 - value.log10().floor()).clamp(1.0, 6.0) as usize;
    format!("{value:.decimals$}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_median_keeps_its_digits_at_any_size() {
        let report =
            |nanoseconds: &[u64]| milliseconds(median(nanoseconds.iter().map(|&n| Duration::from_nanos(n)).collect()));
        assert_eq!(report(&[90_000_000, 12_340_000, 1]), "12.3");
        assert_eq!(report(&[1_000, 2_000]), "0.00150");
        assert_eq!(report(&[2_500_000_000]), "2500.0");
        assert_eq!(report(&[0]), "0.000000");
    }
}
