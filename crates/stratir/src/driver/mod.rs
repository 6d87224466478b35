//! The command line, as a library, so that a compiler with dialects of its own gets the same commands.

mod arguments;
mod build;
mod completions;
mod doc;
mod expectations;
mod inspect;
mod io;
mod lsp;
mod migrate;
mod new;
mod npy;
mod opt;
mod parts;
mod printing;
mod program;
mod progress;
mod replace;
mod reproducer;
mod run;
mod timing;
mod translate;
mod upstream;
mod watch;

use std::ffi::OsString;
use std::fs::File;
use std::io::{IsTerminal, Write};
use std::os::fd::AsFd;
use std::process::ExitCode;
use std::sync::mpsc;

use clap::{CommandFactory, FromArgMatches, Parser};

use self::io::Streams;
use crate::{Context, Diagnostic};

/// MLIR, rebuilt in Rust.
#[derive(Parser)]
#[command(name = "stratir", version)]
enum Command {
    /// Lowers a program or an ONNX model, compiles it and runs it
    Run(run::Run),
    /// Reads MLIR, runs passes on it, and prints it
    Opt(opt::Opt),
    /// Turns MLIR into another format, or another format into MLIR
    Translate(translate::Translate),
    /// Prints the reference of a dialect, op, type, attribute or pass
    Doc(doc::Doc),
    /// Compiles a program or an ONNX model to an executable, a library or its C header
    Build(build::Build),
    /// Rewrites MLIR 13 to 17 text as MLIR 22 text
    Migrate(migrate::Migrate),
    /// Makes a Cargo project with a working dialect, lowering, driver and tests
    New(new::New),
    /// Runs the language server for an editor
    Lsp(lsp::Lsp),
    /// Prints the script with which a shell completes commands, flags and passes
    Completions(completions::Completions),
}

/// Why a command did not succeed, which decides the exit status.
enum Failure {
    /// Bad input or a failed pass.
    Input(Vec<Diagnostic>),
    /// A wrong command line.
    Usage(Diagnostic),
}

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Self {
        Self::Input(vec![error])
    }
}

/// The `stratir` commands, for the dialects that a function registers.
#[derive(Clone, Copy)]
pub struct Driver {
    new_context: fn() -> Context,
    /// Whether the process ends with the command, so that freeing the IR would be wasted time.
    exits: bool,
}

impl Driver {
    /// A driver that gets each context from `new_context`, such as [`context`](crate::context).
    pub fn new(new_context: fn() -> Context) -> Self {
        Self { new_context, exits: false }
    }

    /// Runs the command that the process was started with. It handles the signals that would end the process, unless
    /// they have a handler, so that temporary files are removed first.
    pub fn main(self) -> ExitCode {
        stratir_exec::runner::interrupts::install();
        // `Stdout` would search all output for line ends, and split each write at the last.
        let (mut file, mut stdout) =
            (std::io::stdout().as_fd().try_clone_to_owned().map(File::from), std::io::stdout());
        let (mut out, mut errors) =
            (file.as_mut().map_or(&mut stdout as &mut dyn Write, |file| file), anstream::stderr());
        let is_terminal = std::io::stderr().is_terminal();
        let mut streams = Streams { out: &mut out, errors: &mut errors, coloured: true, is_terminal };
        Self { exits: true, ..self }.dispatch(std::env::args_os().collect(), &mut streams).into()
    }

    /// Runs a command given as its words, the program's name first. Gives the exit status: 0 for success,
    /// 1 for bad input or a failed pass, 2 for wrong usage.
    pub fn execute(
        self,
        words: impl IntoIterator<Item: Into<OsString>>,
        out: &mut dyn Write,
        errors: &mut dyn Write,
    ) -> u8 {
        self.dispatch(
            words.into_iter().map(Into::into).collect(),
            &mut Streams { out, errors, coloured: false, is_terminal: false },
        )
    }

    fn dispatch(self, words: Vec<OsString>, streams: &mut Streams) -> u8 {
        let (context, (to_log, log)) = ((self.new_context)(), mpsc::channel::<String>());
        if self.exits {
            context.set_log(|text| _ = anstream::stderr().write_all(text.as_bytes()));
        } else {
            // The caller's stream can neither be shared with other threads nor outlive this call.
            context.set_log(move |text| _ = to_log.send(anstream::adapter::strip_str(text).to_string()));
        }
        let (status, errors) = match self.interpret(context, words, streams) {
            Ok(status) => (status, Vec::new()),
            Err(Failure::Input(errors)) => (1, errors),
            Err(Failure::Usage(error)) => (2, vec![error]),
        };
        log.try_iter().for_each(|text| _ = streams.errors.write_all(text.as_bytes()));
        errors.iter().for_each(|error| streams.report(error));
        status
    }

    fn interpret(self, context: Context, words: Vec<OsString>, streams: &mut Streams) -> Result<u8, Failure> {
        let grammar = Command::command();
        let (words, passes) = arguments::normalise(words, &grammar, &context).map_err(Failure::Usage)?;
        let grammar = grammar.mut_subcommands(|command| arguments::describe_passes(command, &words, &context));
        match grammar.try_get_matches_from(&words).and_then(|matches| Command::from_arg_matches(&matches)) {
            Ok(Command::Run(run)) => run.execute(&context, streams)?,
            Ok(Command::Opt(opt)) => opt.execute(self, context, &passes, streams)?,
            Ok(Command::Translate(translate)) => translate.execute(self, context, streams)?,
            Ok(Command::Doc(doc)) => doc.execute(&context, streams)?,
            Ok(Command::Build(build)) => build.execute(&context, streams)?,
            Ok(Command::Migrate(migrate)) => migrate.execute(self, streams)?,
            Ok(Command::New(new)) => new.execute(&context, streams)?,
            Ok(Command::Lsp(lsp)) => return lsp.execute(self, streams),
            Ok(Command::Completions(completions)) => completions.execute(&words[0], &context, streams)?,
            Err(message) => return Ok(streams.report_usage(&message)?),
        }
        Ok(0)
    }

    /// Drops something large, unless the process is about to end anyway.
    fn discard<T>(self, value: T) {
        if self.exits {
            std::mem::forget(value);
        }
    }
}
