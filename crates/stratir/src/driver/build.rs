//! `stratir build`

use std::ffi::OsString;

use clap::{Args, ValueEnum};

use super::Failure;
use super::io::{Input, Output, Streams};
use super::program::Inputs;
use super::progress::Progress;
use super::run::Compiler;
use crate::exec::runner::Stage;
use crate::exec::{Emit, Options, Standalone};
use crate::{Context, Diagnostic, Ir, Name, Result};

#[derive(Args)]
#[command(args_override_self = true)]
pub(super) struct Build {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    output: Output,
    /// What to make [default: an executable, or for a model a library and its header]
    #[arg(long, value_name = "KIND")]
    emit: Option<Kind>,
    #[command(flatten)]
    samples: Inputs,
    /// What to call a model's function, so that a program can use several [default: main]
    #[arg(long, value_parser = identifier)]
    name: Option<String>,
    /// The function that an executable runs [default: main], or each one that a library exports [default: the public
    /// ones]
    #[arg(short, long, value_name = "NAME")]
    entry: Vec<String>,
    #[command(flatten)]
    compiler: Compiler,
    /// The system to compile for, such as aarch64-unknown-linux-gnu [default: this one]
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,
    /// The processor to compile for, such as x86-64-v3 or native [default: any of the architecture]
    #[arg(long, value_name = "NAME")]
    cpu: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Kind {
    /// A program, linked with $CC
    Executable,
    /// An object file
    Object,
    /// A shared library, linked with $CC
    Shared,
    /// The C header of the object file or library
    Header,
    /// LLVM IR text
    Llvm,
    /// Assembly text
    Asm,
}

impl Build {
    pub fn execute(mut self, context: &Context, streams: &mut Streams) -> Result<(), Failure> {
        let samples = self.samples.read()?;
        let progress = Progress::start(streams, Stage::Linking);
        let mut program = self.input.load_program(context)?;
        let entry = self.entry.first().map_or("main", String::as_str);
        let is_model = program.is_model(entry);
        let emit = match self.emit.unwrap_or(if is_model { Kind::Shared } else { Kind::Executable }) {
            Kind::Executable => Emit::Executable,
            Kind::Object => Emit::Object,
            Kind::Shared => Emit::Shared,
            Kind::Header => Emit::Header,
            Kind::Llvm => Emit::Llvm,
            Kind::Asm => Emit::Assembly,
        };
        if is_model && emit == Emit::Shared && self.output.is_standard() {
            let mut name = OsString::from("lib");
            name.extend([self.input.stem().unwrap_or("model".as_ref()), ".so".as_ref()]);
            self.output = Output::file(name.as_ref());
        }
        let is_linked = matches!(emit, Emit::Executable | Emit::Shared);
        if (is_linked || emit == Emit::Object) && self.output.is_standard() {
            return Err(Failure::Usage(Diagnostic::error("the result is not text, so name a file with `-o FILE`")));
        }
        if is_model {
            progress.enter(Stage::Specializing);
            program.specialize(entry, samples, false)?;
        } else if !samples.is_empty() || self.name.is_some() {
            let message = format!("`--input` and `--name` are for an ONNX model, and @{entry} is not one");
            return Err(Failure::Usage(Diagnostic::error(message)));
        }
        if let Some(name) = self.name {
            rename(&mut program.ir, entry, &name)?;
            self.entry.iter_mut().take(1).for_each(|entry| entry.clone_from(&name));
        }
        let standalone = self.target.iter().fold(Standalone::new(emit), Standalone::target);
        let standalone = self.cpu.iter().fold(standalone, Standalone::cpu);
        let options = self.entry.iter().fold(self.compiler.options(std::num::NonZeroU32::MIN), Options::export);
        let artifact = standalone.build(program.ir, &progress.watch(options))?;
        drop(progress);
        artifact.warnings.iter().for_each(|warning| streams.report(warning));
        if is_linked {
            self.output.write_executable(&artifact.bytes)?;
        } else {
            self.output.write(streams, |out| out.write_all(&artifact.bytes))?;
        }
        if let Some((header, file)) = artifact.header.filter(|_| is_model).zip(self.output.sibling("h")) {
            file.write(streams, |out| out.write_all(header.as_bytes()))?;
        }
        Ok(())
    }
}

fn identifier(text: &str) -> Result<String, &'static str> {
    let is_plain = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    is_plain.then(|| text.to_owned()).ok_or("C takes only ASCII letters, digits and `_`")
}

fn rename(ir: &mut Ir, old: &str, new: &str) -> Result<()> {
    let Some(function) = ir.root().find_symbol(ir, old) else { return Ok(()) };
    let [old, new] = [old, new].map(|name| Name::new(ir, name));
    ir.body().ops(ir).collect::<Vec<_>>().into_iter().for_each(|op| op.rename_symbol_uses(ir, old, new));
    function.set_attribute(ir, "sym_name", new.attribute());
    ir.verify()
}
