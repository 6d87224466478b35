//! Compiling a module to a file that needs nothing of Stratir.
//!
//! | file | job |
//! | --- | --- |
//! | `unit` | lowering, and adding the runtime |
//! | `entry` | the `main` of an executable |
//! | `data` | adding large constants to the object file |
//! | `header` | C declarations |
//! | `link` | calling the system's linker |

mod data;
mod entry;
mod header;
mod link;
mod unit;

use stratir_ir::{Attribute, Diagnostic, Ir, Result};
use stratir_llvm::export;
use target_lexicon::{Architecture, HOST, PointerWidth, Triple};

use self::unit::Unit;
use super::code::Compiler;
use super::{Backend, OptLevel, Options, Stage, weights};
use crate::cranelift;
use crate::llvm::{self, Format, Processor};

/// The kind of file that [`Standalone`] makes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Emit {
    /// A program that runs the one [export](Options::export), which is `main` unless another is named.
    Executable,
    /// Position-independent code, to link with the C and mathematics libraries.
    Object,
    /// A shared library.
    Shared,
    /// The C declarations of what the object file or the library exports.
    Header,
    /// LLVM IR text. Only the LLVM back end optimises it.
    Llvm,
    /// Assembly text, which only the LLVM back end writes.
    Assembly,
}

/// Compiles a module to a file that works where Stratir is not installed.
///
/// ```
/// use stratir_exec::{Emit, Options, Standalone};
/// # let context = stratir_ir::Context::new();
/// # stratir_dialects::register(&context);
///
/// let ir = stratir_ir::Ir::parse(&context, "id.mlir", "func.func @id(%x: f32) -> f32 { return %x : f32 }")?;
/// let header = Standalone::new(Emit::Header).build(ir, &Options::new())?;
/// assert!(String::from_utf8_lossy(&header.bytes).contains("float id(float);"));
/// # Ok::<(), stratir_ir::Diagnostic>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Standalone {
    emit: Emit,
    target: Option<String>,
    cpu: Option<String>,
}

/// What [`Standalone::build`] made.
#[derive(Debug)]
#[non_exhaustive]
pub struct Artifact {
    /// The contents of the file.
    pub bytes: Vec<u8>,
    /// For an object file or a library, what [`Emit::Header`] gives.
    pub header: Option<String>,
    /// What the user should be told, such as that no LLVM was found.
    pub warnings: Vec<Diagnostic>,
}

impl Standalone {
    /// Makes this kind of file, for this system and for any processor of its architecture.
    pub fn new(emit: Emit) -> Self {
        Self { emit, target: None, cpu: None }
    }

    /// Compiles for the 64-bit system that a triple such as `aarch64-unknown-linux-gnu` names. Any but this one takes
    /// the LLVM back end.
    pub fn target(mut self, triple: impl Into<String>) -> Self {
        self.target = Some(triple.into());
        self
    }

    /// Uses all that a processor can do. `native` is this machine's.
    pub fn cpu(mut self, name: impl Into<String>) -> Self {
        self.cpu = Some(name.into());
        self
    }

    /// Verifies a module, lowers it, adds what it uses of the runtime, and compiles it.
    ///
    /// An executable or a library is linked by the command in the environment variable `CC`, or else by `cc`, against
    /// the shared libraries in `options`. Those must have no host functions, which exist only in this process.
    pub fn build(&self, ir: Ir, options: &Options) -> Result<Artifact> {
        ir.verify()?;
        if let Some(name) = options.hosts.keys().next() {
            return Err(Diagnostic::error(format!("`{name}` is an address in this process, which no file can use")));
        }
        let triple = self.triple()?;
        let is_foreign = (triple.architecture, triple.operating_system) != (HOST.architecture, HOST.operating_system);
        let mut warnings = Vec::new();
        options.enter(Stage::Lowering);
        if self.emit == Emit::Header {
            let unit = Unit::library(ir, options, &Default::default())?;
            return Ok(Artifact { bytes: header::write(&unit).into_bytes(), header: None, warnings });
        }
        let compiler = self.compiler(&ir, options, is_foreign, &mut warnings)?;
        let unit = if self.emit == Emit::Executable { Unit::executable } else { Unit::library };
        let mut unit = unit(ir, options, &compiler.tuning(options, self.cpu.as_deref()))?;
        let header = matches!(self.emit, Emit::Object | Emit::Shared).then(|| header::write(&unit));
        // Elsewhere the helpers have another calling convention, and are left to the system.
        if matches!(triple.architecture, Architecture::X86_64 | Architecture::Aarch64(_)) {
            unit.add_libcalls(compiler.llvm.is_some() || self.emit == Emit::Llvm)?;
        }
        if compiler.llvm.is_none() && self.emit != Emit::Llvm {
            super::ifunc::forward_all(&mut unit.ir)?;
        }
        options.enter(Stage::Generating);
        let mut weights = Vec::new();
        if !matches!(self.emit, Emit::Llvm | Emit::Assembly) && data::is_possible(&unit.ir, &triple) {
            weights = weights::detach(&mut unit.ir, &unit.exports.iter().copied().collect());
        }
        let mut bytes = data::define(self.compile(&mut unit.ir, &compiler, &triple)?, weights)?;
        if matches!(self.emit, Emit::Executable | Emit::Shared) {
            options.enter(Stage::Linking);
            bytes = link::link(&unit, bytes, self.emit, &options.libraries, is_foreign)?;
        }
        Ok(Artifact { bytes, header, warnings })
    }

    fn triple(&self) -> Result<Triple> {
        let Some(text) = &self.target else { return Ok(HOST) };
        let refuse = |reason: &str| Diagnostic::error(format!("cannot compile for the target `{text}`: {reason}"));
        let triple: Triple = text.parse().map_err(|error: target_lexicon::ParseError| {
            refuse(&error.to_string()).help("a target is a triple such as `aarch64-unknown-linux-gnu`")
        })?;
        match triple.pointer_width() {
            Ok(PointerWidth::U64) => Ok(triple),
            _ => Err(refuse("the lowerings and the runtime need 64-bit pointers")),
        }
    }

    fn compiler(
        &self,
        ir: &Ir,
        options: &Options,
        is_foreign: bool,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Compiler> {
        if is_foreign && self.cpu.as_deref() == Some("native") {
            return Err(Diagnostic::error("the processor `native` is this machine's, but the target is another"));
        }
        let beyond_cranelift = match self.emit {
            Emit::Llvm => None,
            Emit::Assembly => Some("writes no assembly text"),
            _ => is_foreign.then_some("compiles only for this system"),
        };
        match (beyond_cranelift, options.backend) {
            (Some(limit), Some(Backend::Cranelift)) => {
                Err(Diagnostic::error(format!("the Cranelift back end {limit}")).help("use `--backend=llvm`"))
            }
            (Some(_), _) => Compiler::choose(ir, &options.clone().backend(Backend::Llvm), warnings),
            (None, _) => Compiler::choose(ir, options, warnings),
        }
    }

    fn compile(&self, ir: &mut Ir, compiler: &Compiler, triple: &Triple) -> Result<Vec<u8>> {
        let format = match self.emit {
            Emit::Llvm => Format::Ir,
            Emit::Assembly => Format::Assembly,
            _ => Format::Object,
        };
        // LLVM wants all parts spelt out, and takes RISC-V's extensions apart from the triple.
        let triple = self.target.as_ref().map(|_| triple.to_string().replace("riscv64gc", "riscv64"));
        match (compiler.llvm, format) {
            (None, Format::Ir) => {}
            (Some(_), _) if triple.is_some() => crate::expand::portable(ir)?,
            _ => crate::expand::all(ir)?,
        }
        match (compiler.llvm, format) {
            (Some(library), _) => {
                let processor = Processor { triple, name: self.cpu.clone().unwrap_or_default() };
                let text = export::to_llvm_ir_without_flags(ir)?;
                llvm::compile_file(library, text, compiler.level, processor, format)
                    .map_err(|error| Diagnostic::error(error.to_string()))
            }
            (None, Format::Ir) => {
                if let Some(triple) = triple {
                    ir.root().set_attribute(ir, "llvm.target_triple", Attribute::string(ir, &triple));
                }
                export::to_llvm_ir(ir).map(String::into_bytes)
            }
            (None, _) => cranelift::compile_object(ir, compiler.level > OptLevel::O0, self.cpu.as_deref()),
        }
    }
}
