//! The engine: compiling a module, and reaching what it exports.
//!
//! | file | job |
//! | --- | --- |
//! | `options` | what the user chooses |
//! | `program`, `resolve`, `wrapper` | lowering and linking, the same for both back ends |
//! | `code` | choosing and calling a back end |
//! | `value`, `signature` | Rust types, and holding them against the IR's |
//! | `function`, `view`, `tensor` | calls from Rust into compiled code |
//! | `host`, `descriptor` | calls from compiled code into Rust |
//! | `standalone` | compiling to a file instead |

mod code;
mod descriptor;
mod function;
mod host;
mod ifunc;
mod options;
mod program;
mod resolve;
mod signature;
pub(crate) mod standalone;
mod tensor;
mod thread_local;
mod value;
mod view;
mod weights;
mod wrapper;

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::{Arc, OnceLock};
use std::{fmt, io, mem, ptr};

use foldhash::HashMap;
use stratir_ir::{Bytes, Context, Diagnostic, FunctionType, Ir, Name, Result};

use self::code::{Code, Compiler};
pub use self::descriptor::{MemRefDescriptor, UnrankedMemRefDescriptor};
pub use self::function::Function;
pub use self::host::{HostArgument, HostFunction};
pub use self::options::{Backend, OptLevel, Options, Stage};
use self::program::{Entry, Program};
use self::resolve::{Resolver, Source};
pub(crate) use self::signature::Header;
use self::tensor::Free;
pub use self::tensor::Tensor;
pub(crate) use self::tensor::set_writable;
pub use self::value::{Argument, Arguments, Results, Returned, Scalar};
pub(crate) use self::value::{Machine, Slot};
pub use self::view::View;
use self::wrapper::Wrapper;
pub(crate) use self::wrapper::slot_count;
use crate::symbols::SharedLibraries;

/// A module compiled into this process. Dropping it runs the module's destructors and frees its code and globals.
pub struct Engine {
    context: Context,
    addresses: BTreeMap<String, usize>,
    functions: HashMap<Name, Export>,
    /// The functions that are not exported, to explain a failed look-up.
    hidden: HashMap<Name, Header>,
    constructors: Vec<Wrapper>,
    destructors: Vec<Wrapper>,
    is_started: bool,
    may_print: bool,
    /// Why printing first failed.
    output_error: OnceLock<io::Error>,
    /// The `free` that goes with the module's `malloc`.
    free: Free,
    warnings: Vec<Diagnostic>,
    code: Code,
    _weights: Vec<Bytes>,
    _thread_locals: Vec<Arc<thread_local::Variable>>,
    /// Last, so that they are unloaded after the code that calls them.
    _libraries: Vec<SharedLibraries>,
}

/// A function that can be looked up.
pub(crate) struct Export {
    /// As it was written.
    pub header: Header,
    /// With a struct of results taken apart.
    pub lowered: FunctionType,
    /// Absent if slots cannot hold what the function takes or returns.
    pub wrapper: Option<Wrapper>,
}

impl Engine {
    /// Verifies a module, lowers whatever dialects it holds, links it, compiles it, and runs its constructors.
    ///
    /// Fails, at the place in the source, on an op that cannot be lowered, on a symbol that is used and that nothing
    /// defines, and on a host function that does not fit its declaration.
    ///
    /// # Safety
    ///
    /// This runs native code: the initialisers of the shared libraries and the functions in `llvm.mlir.global_ctors`.
    /// Dropping the engine runs their counterparts. All of those must be sound to run, as is trivially so when there
    /// are none.
    pub unsafe fn compile(ir: Ir, options: &Options) -> Result<Self> {
        ir.verify()?;
        // SAFETY: the caller vouches for the libraries and for the constructors.
        unsafe {
            let mut engine = Self::build(ir, options)?;
            engine.start();
            Ok(engine)
        }
    }

    /// Finds an exported function, and checks a Rust signature against the type that it had before lowering.
    ///
    /// `A` is a tuple of [`Argument`]s, such as `(&[f32], i64)` or `(i32,)`, and `R` is `()`, a [`Scalar`], a
    /// [`Tensor`] or a tuple.
    pub fn function<A: Arguments, R: Results>(&self, name: &str) -> Result<Function<'_, A, R>> {
        Function::new(self, self.export(name)?)
    }

    /// The address of an exported function or global, which is valid until the engine is dropped.
    ///
    /// A function has its lowered signature; `_mlir_ciface_NAME` is there if it has `llvm.emit_c_interface`.
    pub fn address(&self, name: &str) -> Result<*mut c_void> {
        let address = self.addresses.get(name).ok_or_else(|| self.not_exported(name))?;
        Ok(ptr::with_exposed_provenance_mut(*address))
    }

    /// The back end that compiled the module.
    pub fn backend(&self) -> Backend {
        self.code.backend()
    }

    /// What the user should be told, such as that no LLVM was found.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Fails if C's `stdout`, through which compiled code prints, has lost any output, as on a full disk. A reader that
    /// has gone away, as `head` does, is no error.
    pub fn check_output(&self) -> Result<()> {
        match self.output_error.get().filter(|error| error.kind() != io::ErrorKind::BrokenPipe) {
            Some(error) => Err(Diagnostic::error(format!("cannot write to standard output: {error}"))),
            None => Ok(()),
        }
    }

    /// Compiles a verified module, and runs none of it.
    ///
    /// # Safety
    ///
    /// The initialisers and finalisers of the shared libraries must be sound to run.
    pub(crate) unsafe fn build(ir: Ir, options: &Options) -> Result<Self> {
        let mut warnings = Vec::new();
        let compiler = Compiler::choose(&ir, options, &mut warnings)?;
        // SAFETY: the caller vouches for the libraries.
        let mut resolver = unsafe { Resolver::new(options) }?;
        options.enter(Stage::Lowering);
        let program = Program::new(ir, options, &compiler.tuning(options, Some("native")), &mut resolver)?;
        options.enter(Stage::Generating);
        let code = compiler.compile(&program)?;

        let Program {
            ir,
            exports,
            constructors,
            destructors,
            weights,
            thread_locals,
            may_print,
            headers: mut hidden,
            ..
        } = program;
        let wrapper = |entry: &Entry| {
            let address = code.lookup(entry.wrapper?.as_str(&ir))?;
            // SAFETY: this is the address of a wrapper, and all have this type.
            Some(unsafe { mem::transmute::<*const (), Wrapper>(ptr::with_exposed_provenance(address)) })
        };
        let without_arguments = |entry: &Entry| {
            let is_plain = entry.header.as_ref().is_some_and(|header| header.ty == FunctionType::default());
            wrapper(entry).filter(|_| is_plain).ok_or_else(|| {
                let name = entry.name.as_str(&ir);
                let error =
                    Diagnostic::error(format!("@{name} is a constructor or destructor, so it must be `() -> ()`"));
                error.at(&ir, entry.header.as_ref().map_or(ir.root().location(&ir), |header| header.location))
            })
        };
        let (mut addresses, mut functions) = (BTreeMap::new(), HashMap::default());
        for entry in &exports {
            let name = entry.name.as_str(&ir);
            // SAFETY: a cell is a global that holds a pointer, and the code is linked.
            let read = |cell| unsafe { *ptr::with_exposed_provenance::<usize>(cell) };
            let address = entry.cell.map_or_else(|| code.lookup(name), |cell| code.lookup(cell.as_str(&ir)).map(read));
            addresses.extend(address.map(|address| (name.to_owned(), address)));
            if let Some(lowered) = &entry.header {
                functions.entry(entry.name).or_insert_with(|| {
                    let header = hidden.remove(&entry.name).unwrap_or_else(|| lowered.clone());
                    Export { header, lowered: lowered.ty.clone(), wrapper: wrapper(entry) }
                });
            }
        }
        let free = match resolver.find("free") {
            // SAFETY: whatever supplies this name to the module's own calls has the type of C's function.
            Some(Source::Host(host::Host { address, .. }) | Source::Library(address)) => unsafe {
                mem::transmute::<*const (), Free>(ptr::with_exposed_provenance(address))
            },
            _ => libc::free,
        };
        Ok(Self {
            context: ir.context().clone(),
            addresses,
            functions,
            hidden,
            constructors: constructors.iter().map(without_arguments).collect::<Result<_>>()?,
            destructors: destructors.iter().map(without_arguments).collect::<Result<_>>()?,
            is_started: false,
            may_print,
            output_error: OnceLock::new(),
            free,
            warnings,
            code,
            _weights: weights,
            _thread_locals: thread_locals,
            _libraries: resolver.into_libraries(),
        })
    }

    /// Runs the constructors.
    ///
    /// # Safety
    ///
    /// They must be sound to run now, and the destructors at [`stop`](Self::stop) or when the engine is dropped.
    pub(crate) unsafe fn start(&mut self) {
        self.is_started = true;
        // SAFETY: constructors have no arguments and no results, and the caller vouches for them.
        self.constructors.iter().for_each(|&constructor| unsafe { self.invoke(constructor, &mut []) });
    }

    /// Runs the destructors, if the constructors have run.
    pub(crate) fn stop(&mut self) {
        if mem::take(&mut self.is_started) {
            // SAFETY: destructors have no arguments and no results, and the caller of `start` vouched for them.
            self.destructors.iter().for_each(|&destructor| unsafe { self.invoke(destructor, &mut []) });
        }
    }

    /// # Safety
    ///
    /// `wrapper` must be this engine's; `slots` must hold its function's arguments and have room for its results; and
    /// the function must be sound to run with them.
    #[inline]
    pub(crate) unsafe fn invoke(&self, wrapper: Wrapper, slots: &mut [Slot]) {
        // SAFETY: the code is in memory while `self` is.
        unsafe { wrapper(slots.as_mut_ptr()) };
        if self.may_print
            && let Err(error) = crate::platform::flush_c_streams()
        {
            _ = self.output_error.set(error);
        }
    }

    pub(crate) fn export(&self, name: &str) -> Result<&Export> {
        self.functions.get(&Name::new(&self.context, name)).ok_or_else(|| self.not_exported(name))
    }

    fn not_exported(&self, name: &str) -> Diagnostic {
        let context = &self.context;
        match self.hidden.get(&Name::new(context, name)) {
            Some(header) if header.is_defined => {
                header.error(context, "is not exported").help("name it with `Options::export`")
            }
            Some(header) => header.error(context, "is declared, but not defined"),
            None if self.addresses.contains_key(name) => Diagnostic::error(format!("@{name} is not a function")),
            None => Diagnostic::error(format!("the module does not export @{name}"))
                .suggest(name, self.addresses.keys().map(String::as_str)),
        }
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.stop();
    }
}

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut engine = f.debug_struct("Engine");
        engine.field("backend", &self.backend()).field("exports", &self.addresses.keys()).finish_non_exhaustive()
    }
}
