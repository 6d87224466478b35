//! Where the commands read from and write to.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::io::{self, BufWriter, ErrorKind, Read, Write};
use std::ops::{Deref, Range};
use std::path::{Path, PathBuf};

use clap::{ArgAction, Args};
use stratir_exec::runner::mapping::{self, Mapping};

use super::program::Program;
use super::replace::replace_file;
use super::{Driver, upstream};
use crate::{Context, Diagnostic, Ir, Result, Source, bytecode};

pub(super) struct Streams<'a> {
    pub out: &'a mut dyn Write,
    pub errors: &'a mut dyn Write,
    /// Whether `errors` takes colours; it strips them itself where they are not wanted.
    pub coloured: bool,
    /// Whether `errors` is the process's standard error, and that a terminal.
    pub is_terminal: bool,
}

impl Streams<'_> {
    /// There is nowhere left to say that this failed.
    pub fn report(&mut self, diagnostic: &Diagnostic) {
        _ = writeln!(self.errors, "{}", diagnostic.render(self.coloured));
    }

    /// Prints clap's help or complaint, and gives the exit status.
    pub fn report_usage(&mut self, message: &clap::Error) -> Result<u8> {
        let text = message.render();
        _ = match (message.use_stderr(), self.coloured) {
            (false, _) => return Output::standard().write(self, |out| write!(out, "{text}")).map(|()| 0),
            (true, true) => write!(self.errors, "{}", text.ansi()),
            (true, false) => write!(self.errors, "{text}"),
        };
        Ok(2)
    }
}

/// A boolean flag as upstream has them: `--flag`, `--flag=true` or `--flag=0`.
pub(super) trait Switch {
    fn switch(self, default: bool) -> Self;
}

impl Switch for clap::Arg {
    fn switch(self, default: bool) -> Self {
        self.action(ArgAction::Set)
            .required(false)
            .value_name("BOOL")
            .value_parser(clap::builder::BoolishValueParser::new())
            .hide_possible_values(true)
            .num_args(0..=1)
            .require_equals(true)
            .default_missing_value("true")
            .default_value(if default { "true" } else { "false" })
            .hide_default_value(!default)
    }
}

/// What every command that reads MLIR takes.
#[derive(Args)]
pub(super) struct Input {
    /// The file to read; `-` is standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// Accept ops, types and attributes of unknown dialects
    #[arg(long, switch = false)]
    allow_unregistered_dialect: bool,
    /// Compile on one thread
    #[arg(long, switch = false)]
    mlir_disable_threading: bool,
}

impl Input {
    pub fn configure(&self, context: &Context) {
        context.set_allows_unregistered_dialects(self.allow_unregistered_dialect);
        context.set_threading(!self.mlir_disable_threading);
    }

    /// Sets the context up as the flags say, and reads the file into it.
    pub fn read(&self, driver: Driver, context: &Context) -> Result<Contents> {
        self.configure(context);
        if let Some(mapping) = self.mapped(driver) {
            let (bytes, is_bytecode) = (mapping.bytes(), bytecode::is_bytecode(mapping.bytes()));
            let source =
                Source::from_static(context, &self.file.to_string_lossy(), if is_bytecode { &[] } else { bytes })?;
            return Ok(Contents { source, bytecode: is_bytecode.then_some(bytes.into()), mapping: Some(mapping) });
        }
        let (name, bytes) = read_file(&self.file)?;
        Contents::new(context, &name, bytes)
    }

    /// A mapping is never given back, so it is only for a process that is about to end. Opening a pipe here would eat its input.
    fn mapped(&self, driver: Driver) -> Option<Mapping> {
        let path = Some(&self.file).filter(|path| driver.exits && *path != Path::new("-") && path.is_file())?;
        mapping::map(&std::fs::File::open(path).ok()?)
    }

    /// As [`Self::read`], but bitcode is turned into text.
    pub fn read_llvm_ir(&self, context: &Context) -> Result<Source> {
        self.configure(context);
        let (name, bytes) = read_file(&self.file)?;
        Source::new(context, &name, stratir_exec::llvm_ir_text(&name, bytes)?)
    }

    /// Imports the file as an ONNX model.
    pub fn import_onnx(&self, context: &Context) -> Result<Ir> {
        self.configure(context);
        if self.file != Path::new("-") {
            return crate::onnx::import(context, &self.file);
        }
        let (name, bytes) = read_file(&self.file)?;
        crate::onnx::import_bytes(context, &name, bytes, None)
    }

    /// Reads an ONNX model, known by its extension or by how it starts, or else MLIR.
    pub fn load_program(&self, context: &Context) -> Result<Program> {
        /// The tag of a model's first field, and a backspace in text.
        const MODEL_START: u8 = 8;
        if self.file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("onnx")) {
            return Ok(Program { ir: self.import_onnx(context)?, source: None });
        }
        self.configure(context);
        let (name, bytes) = read_file(&self.file)?;
        if bytes.first() == Some(&MODEL_START) {
            let folder = std::path::absolute(&self.file).ok().filter(|_| self.stem().is_some());
            let ir = crate::onnx::import_bytes(context, &name, bytes, folder.as_deref().and_then(Path::parent))?;
            return Ok(Program { ir, source: None });
        }
        let contents = Contents::new(context, &name, bytes)?;
        let ir = parse(context, &contents, 0..contents.text().len())?;
        Ok(Program { ir, source: contents.bytecode.is_none().then_some(contents.source) })
    }

    /// The file's name without its folder and its extension. Standard input has none.
    pub fn stem(&self) -> Option<&OsStr> {
        self.file.file_stem().filter(|_| self.file != Path::new("-"))
    }
}

/// A file of MLIR. As a source, bytecode has no text.
pub(super) struct Contents {
    source: Source,
    bytecode: Option<Cow<'static, [u8]>>,
    mapping: Option<Mapping>,
}

impl Contents {
    fn new(context: &Context, name: &str, bytes: Vec<u8>) -> Result<Self> {
        let (text, bytecode) =
            if bytecode::is_bytecode(&bytes) { (Vec::new(), Some(bytes.into())) } else { (bytes, None) };
        Ok(Self { source: Source::new(context, name, text)?, bytecode, mapping: None })
    }
}

impl Deref for Contents {
    type Target = Source;

    fn deref(&self) -> &Source {
        &self.source
    }
}

/// Parses and verifies a part of a text, or all of some bytecode.
pub(super) fn parse(context: &Context, source: &Contents, part: Range<usize>) -> Result<Ir> {
    if let Some(bytes) = &source.bytecode {
        return bytecode::read(context, source.name(), bytes).map_err(|error| upstream::explain(context, error));
    }
    let explain = |error| upstream::explain(context, stratir_migrate::explain_syntax(context, source, error));
    let ir = Ir::parse_unverified(context, source, part.clone()).map_err(explain)?;
    source.mapping.filter(|_| part.end == source.text().len()).into_iter().for_each(Mapping::evict);
    ir.verify().map(|()| ir)
}

/// The name for diagnostics, and the contents, of a file or of standard input.
pub(super) fn read_file(path: &Path) -> Result<(String, Vec<u8>)> {
    let (name, bytes) = if path == Path::new("-") {
        let mut bytes = Vec::new();
        ("<stdin>".into(), io::stdin().read_to_end(&mut bytes).map(|_| bytes))
    } else {
        (path.to_string_lossy(), std::fs::read(path))
    };
    let bytes = bytes.map_err(|error| Diagnostic::error(format!("cannot read `{name}`: {error}")))?;
    Ok((name.into_owned(), bytes))
}

#[derive(Args)]
pub(super) struct Output {
    /// The file to write; it is replaced only when all has succeeded
    #[arg(short = 'o', long = "output", value_name = "FILE", default_value = "-")]
    path: PathBuf,
}

impl Output {
    pub fn standard() -> Self {
        Self { path: "-".into() }
    }

    pub fn file(path: &Path) -> Self {
        Self { path: path.into() }
    }

    pub fn is_standard(&self) -> bool {
        self.path == Path::new("-")
    }

    /// The file beside this one with another extension. A device or pipe has none.
    pub fn sibling(&self, extension: &str) -> Option<Self> {
        let path = self.path.with_extension(extension);
        (self.path.is_file() && path != self.path).then_some(Self { path })
    }

    /// Writes a file that whoever may read it can run. A device or pipe keeps its mode.
    pub fn write_executable(&self, bytes: &[u8]) -> Result<()> {
        explain(&format!("`{}`", self.path.display()), replace_file(&self.path, true, |out| out.write_all(bytes)))
    }

    /// A reader that has gone away, as `head` does, is no error.
    pub fn write(&self, streams: &mut Streams, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        if self.is_standard() {
            explain("standard output", buffered(streams.out, write))
        } else {
            write_file(&self.path, write)
        }
    }
}

pub(super) fn write_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    explain(&format!("`{}`", path.display()), replace_file(path, false, |out| buffered(out, write)))
}

fn buffered(out: &mut dyn Write, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 15, out);
    write(&mut out).and_then(|()| out.flush())
}

fn explain(target: &str, outcome: io::Result<()>) -> Result<()> {
    match outcome {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Diagnostic::error(format!("cannot write to {target}: {error}")))
        }
        _ => Ok(()),
    }
}
