//! What to compile with, and what to link against.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::fmt;
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::sync::Arc;

use stratir_ir::{Ir, Result};
use stratir_transform::Pipeline;

use super::code::Compiler;
use super::host::{Host, HostFunction};

/// What turns the lowered module into machine code.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Backend {
    /// Built in, and the fastest to compile.
    Cranelift,
    /// Makes the fastest code. LLVM 19 or later is loaded at run time: the library that `STRATIR_LLVM` names, or the
    /// system's, or the Rust toolchain's.
    Llvm,
}

/// How hard the back end optimises. To Cranelift, all levels above `O0` are the same.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
#[non_exhaustive]
pub enum OptLevel {
    /// Not at all.
    O0 = 0,
    /// Where it costs little time.
    O1 = 1,
    /// With inlining and vectorisation.
    O2 = 2,
    /// As hard as it can.
    O3 = 3,
}

/// The parts of a compile, in their order. The first two are the driver's.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Stage {
    /// Parsing or importing.
    Reading,
    /// Fixing a model's shapes.
    Specializing,
    /// Lowering to the LLVM dialect.
    Lowering,
    /// The back end's work.
    Generating,
    /// The system linker's work.
    Linking,
}

#[derive(Clone)]
struct Observer(Arc<dyn Fn(Stage) + Send + Sync>);

impl fmt::Debug for Observer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Observer")
    }
}

/// The choices for [`Engine::compile`](super::Engine::compile).
///
/// A symbol that the module uses and does not define is sought among the host's functions and addresses, then in the
/// shared libraries, then in the built-in runtime, and last in the process and the C library.
#[derive(Clone, Default, Debug)]
#[must_use]
pub struct Options {
    pub(super) backend: Option<Backend>,
    pub(super) level: Option<OptLevel>,
    pub(super) threads: Option<NonZeroU32>,
    pub(super) libraries: Vec<PathBuf>,
    pub(super) hosts: BTreeMap<String, Host>,
    pub(super) exports: Vec<String>,
    observer: Option<Observer>,
}

impl Options {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Insists on a back end.
    ///
    /// The default is Cranelift at [`OptLevel::O0`] and LLVM above it; or, if there is no LLVM, Cranelift with a
    /// [warning](super::Engine::warnings). Without the Cargo feature `cranelift`, it is LLVM at every level.
    pub fn backend(mut self, backend: Backend) -> Self {
        self.backend = Some(backend);
        self
    }

    /// Sets the level. The default is `O3` for a module with `linalg` or `onnx` ops, and `O0` for any other.
    pub fn opt_level(mut self, level: OptLevel) -> Self {
        self.level = Some(level);
        self
    }

    /// Lets the parallel loops that `linalg` ops become use this many threads, above `O0`. The default is one.
    pub fn threads(mut self, threads: NonZeroU32) -> Self {
        self.threads = Some(threads);
        self
    }

    /// The passes by which an [`Engine`](super::Engine) with these options lowers the module.
    pub fn pipeline(&self, ir: &Ir) -> Result<Pipeline> {
        let tuning = Compiler::choose(ir, self, &mut Vec::new())?.tuning(self, Some("native"));
        Pipeline::tuned_lowering(ir, "llvm", &tuning)
    }

    /// Adds a library to find symbols in. A bare file name is left to the dynamic loader's search.
    ///
    /// The runtime stands in for MLIR's `mlir_runner_utils` and `mlir_c_runner_utils`, so those need not exist; they
    /// are loaded only for a symbol that nothing else has.
    pub fn shared_library(mut self, path: impl Into<PathBuf>) -> Self {
        self.libraries.push(path.into());
        self
    }

    /// Supplies the function that the module declares as `name`. Compiling checks its type against the declaration.
    ///
    /// ```
    /// extern "C" fn twice(x: i32) -> i32 {
    ///     2 * x
    /// }
    /// let options = stratir_exec::Options::new().host_function("twice", twice as extern "C" fn(_) -> _);
    /// ```
    pub fn host_function(mut self, name: impl Into<String>, function: impl HostFunction) -> Self {
        self.hosts.insert(name.into(), Host::function(function));
        self
    }

    /// Supplies the address of the function or global that the module declares as `name`, with no check of its type.
    pub fn host_address(mut self, name: impl Into<String>, address: *const c_void) -> Self {
        self.hosts.insert(name.into(), Host { address: address.expose_provenance(), signature: None });
        self
    }

    /// Names a function or global to look up later, whether it is public or not.
    ///
    /// Only the exports and what they use are compiled. If none is named, they are all the public definitions.
    pub fn export(mut self, name: impl Into<String>) -> Self {
        self.exports.push(name.into());
        self
    }

    /// Calls `observer` as each stage begins.
    #[doc(hidden)]
    pub fn on_stage(mut self, observer: impl Fn(Stage) + Send + Sync + 'static) -> Self {
        self.observer = Some(Observer(Arc::new(observer)));
        self
    }

    pub(super) fn enter(&self, stage: Stage) {
        self.observer.iter().for_each(|Observer(observe)| observe(stage));
    }

    pub(super) fn exports(&self, ir: &Ir, function: &super::Header) -> bool {
        let name = function.name.as_str(ir);
        if self.exports.is_empty() { function.is_public } else { self.exports.iter().any(|export| export == name) }
    }
}
