//! `stratir build`

use clap::{Args, ValueEnum};

use super::Failure;
use super::io::{Input, Output, Streams};
use super::run::Compiler;
use crate::exec::{Emit, Options, Standalone};
use crate::{Context, Diagnostic};

#[derive(Args)]
#[command(args_override_self = true)]
pub(super) struct Build {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    output: Output,
    /// What to make
    #[arg(long, value_name = "KIND", default_value = "executable")]
    emit: Kind,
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
    pub fn execute(self, context: &Context, streams: &mut Streams) -> Result<(), Failure> {
        let emit = match self.emit {
            Kind::Executable => Emit::Executable,
            Kind::Object => Emit::Object,
            Kind::Shared => Emit::Shared,
            Kind::Header => Emit::Header,
            Kind::Llvm => Emit::Llvm,
            Kind::Asm => Emit::Assembly,
        };
        let is_linked = matches!(emit, Emit::Executable | Emit::Shared);
        if (is_linked || emit == Emit::Object) && self.output.is_standard() {
            return Err(Failure::Usage(Diagnostic::error("the result is not text, so name a file with `-o FILE`")));
        }
        let standalone = self.target.iter().fold(Standalone::new(emit), Standalone::target);
        let standalone = self.cpu.iter().fold(standalone, Standalone::cpu);
        let options = self.entry.iter().fold(self.compiler.options(std::num::NonZeroU32::MIN), Options::export);
        let artifact = standalone.build(self.input.load(context)?, &options)?;
        artifact.warnings.iter().for_each(|warning| streams.report(warning));
        self.output.write(streams, |out| out.write_all(&artifact.bytes))?;
        if is_linked {
            self.output.make_executable()?;
        }
        Ok(())
    }
}
