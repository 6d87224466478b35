//! From LLVM IR text to machine code.

use std::cell::RefCell;
use std::ffi::{CString, c_int, c_void};
use std::ptr::{self, null_mut};
use std::sync::Once;
use std::{iter, slice};

use super::api::{self, Api, Owned, Ref};
use super::{Error, Library, OptLevel, fatal};

/// Position-independent code for the host's processor.
pub(super) struct Object {
    pub(super) bytes: Vec<u8>,
    /// The functions, globals and aliases that it defines for others.
    pub(super) exports: Vec<String>,
}

/// What to make code for.
pub(crate) struct Processor {
    /// Absent for the host's.
    pub(crate) triple: Option<String>,
    /// One of LLVM's names, or `native` for the host's, or empty for the architecture's baseline.
    pub(crate) name: String,
}

/// What [`compile_file`] makes.
#[derive(Clone, Copy)]
pub(crate) enum Format {
    Object,
    Assembly,
    Ir,
}

/// Compiles for the JIT. Call it inside [`fatal::contain`].
pub(super) fn compile(library: &Library, text: &str, level: OptLevel) -> Result<Object, Error> {
    let machine = Machine::new(&library.api, &Processor { triple: None, name: "native".to_owned() }, level)?;
    with_module(library, &machine, text, |module| {
        module.remove_constructor_lists();
        module.optimise(&machine, level)?;
        module.refuse_thread_locals()?;
        let exports = module.exports();
        Ok(Object { bytes: module.emit(&machine, api::FILE_OBJECT)?, exports })
    })
}

/// Optimises, and gives the contents of a file for the system's tools.
pub(crate) fn compile_file(
    library: &'static Library,
    text: String,
    level: OptLevel,
    processor: Processor,
    format: Format,
) -> Result<Vec<u8>, Error> {
    static ALL_TARGETS: Once = Once::new();
    if processor.triple.is_some() {
        ALL_TARGETS.call_once(|| library.enable_all_targets());
    }
    fatal::contain(move || {
        let machine = Machine::new(&library.api, &processor, level)?;
        with_module(library, &machine, &text, |module| {
            module.optimise(&machine, level)?;
            match format {
                Format::Object => module.emit(&machine, api::FILE_OBJECT),
                Format::Assembly => module.emit(&machine, api::FILE_ASSEMBLY),
                Format::Ir => Ok(module.print().into_bytes()),
            }
        })
    })
}

/// Parses and verifies, and fails if LLVM reports an error during `work`.
fn with_module<T>(
    library: &Library,
    machine: &Machine,
    text: &str,
    work: impl FnOnce(&Module) -> Result<T, Error>,
) -> Result<T, Error> {
    let api = &library.api;
    let diagnostics = Diagnostics { api, errors: RefCell::default() };
    // SAFETY: locals drop in reverse, so the module goes before its context, and that before `diagnostics`.
    let (_context, module) = unsafe {
        let context = Owned::new((api.LLVMContextCreate)(), api.LLVMContextDispose);
        (api.LLVMContextSetDiagnosticHandler)(context.raw, collect, ptr::from_ref(&diagnostics).cast_mut().cast());
        let module = Module::parse(library, &context, machine, text)?;
        (context, module)
    };
    module.verify()?;
    let result = work(&module)?;
    let errors = diagnostics.errors.take();
    if errors.is_empty() { Ok(result) } else { Err(Error::Codegen(errors.join("\n"))) }
}

/// Left alone, a context prints its diagnostics, and exits on an error.
struct Diagnostics<'a> {
    api: &'a Api,
    errors: RefCell<Vec<String>>,
}

unsafe extern "C" fn collect(diagnostic: Ref, state: *mut c_void) {
    // SAFETY: `state` is the `Diagnostics` that outlives the context, which only one thread uses.
    unsafe {
        let Diagnostics { api, errors } = &*state.cast::<Diagnostics>();
        if (api.LLVMGetDiagInfoSeverity)(diagnostic) == api::SEVERITY_ERROR {
            errors.borrow_mut().push(api.take_message((api.LLVMGetDiagInfoDescription)(diagnostic)));
        }
    }
}

struct Machine {
    triple: CString,
    machine: Owned,
    layout: Owned,
}

impl Machine {
    fn new(api: &Api, processor: &Processor, level: OptLevel) -> Result<Self, Error> {
        // SAFETY: the strings outlive the calls that copy them, and each handle is owned once.
        unsafe {
            let ask = |query: unsafe extern "C" fn() -> api::Message| api.take_message(query());
            let triple = processor.triple.clone().unwrap_or_else(|| ask(api.LLVMGetDefaultTargetTriple));
            let (cpu, features) = match processor.name.as_str() {
                "native" => (ask(api.LLVMGetHostCPUName), ask(api.LLVMGetHostCPUFeatures)),
                // LLVM's own baseline has no floats, which the calling convention of these systems needs.
                "" if triple.starts_with("riscv64") => (String::new(), "+m,+a,+f,+d,+c".to_owned()),
                name => (name.to_owned(), String::new()),
            };
            let c_string = |text| CString::new(text).map_err(|_| Error::Codegen("a name holds a NUL".to_owned()));
            let (triple, cpu, features) = (c_string(triple)?, c_string(cpu)?, c_string(features)?);
            let (mut target, mut message) = (null_mut(), null_mut());
            if (api.LLVMGetTargetFromTriple)(triple.as_ptr(), &mut target, &mut message) != 0 {
                return Err(Error::Codegen(api.take_message(message)));
            }
            let machine = (api.LLVMCreateTargetMachine)(
                target,
                triple.as_ptr(),
                cpu.as_ptr(),
                features.as_ptr(),
                level as c_int,
                api::RELOCATION_PIC,
                api::CODE_MODEL_DEFAULT,
            );
            if machine.is_null() {
                return Err(Error::Codegen(format!("it has no code generator for {triple:?}")));
            }
            let machine = Owned::new(machine, api.LLVMDisposeTargetMachine);
            let layout = Owned::new((api.LLVMCreateTargetDataLayout)(machine.raw), api.LLVMDisposeTargetData);
            Ok(Self { triple, machine, layout })
        }
    }
}

/// A live module, set up for its target.
struct Module<'a> {
    api: &'a Api,
    handle: Owned,
}

impl<'a> Module<'a> {
    /// # Safety
    ///
    /// `context` must be a context that outlives the result.
    unsafe fn parse(library: &'a Library, context: &Owned, target: &Machine, text: &str) -> Result<Self, Error> {
        let api = &library.api;
        // SAFETY: all handles are live, and the buffer is freed once, by the parser or by us.
        unsafe {
            // The parser fills in missing alignments, so it needs the layout already. Line numbers stay as they are.
            let layout = api.take_message((api.LLVMCopyStringRepOfTargetData)(target.layout.raw));
            let text = format!("target datalayout = \"{layout}\" {text}");
            let buffer = (api.LLVMCreateMemoryBufferWithMemoryRangeCopy)(text.as_ptr(), text.len(), c"module".as_ptr());
            let (mut module, mut message) = (null_mut(), null_mut());
            let failed = (library.parse)(context.raw, buffer, &mut module, &mut message) != 0;
            if !library.parse_takes_buffer {
                (api.LLVMDisposeMemoryBuffer)(buffer);
            }
            if failed {
                return Err(Error::Invalid(api.take_message(message)));
            }
            (api.LLVMSetTarget)(module, target.triple.as_ptr());
            (api.LLVMSetModuleDataLayout)(module, target.layout.raw);
            Ok(Self { api, handle: Owned::new(module, api.LLVMDisposeModule) })
        }
    }

    fn verify(&self) -> Result<(), Error> {
        let mut message = null_mut();
        // SAFETY: the module is live. There is a message to free on success too.
        unsafe {
            let failed = (self.api.LLVMVerifyModule)(self.handle.raw, api::VERIFIER_RETURNS_STATUS, &mut message) != 0;
            let message = self.api.take_message(message);
            if failed { Err(Error::Invalid(message)) } else { Ok(()) }
        }
    }

    /// The engine calls constructors. The optimiser would run listed ones ahead of time, so that they ran twice.
    fn remove_constructor_lists(&self) {
        for name in [c"llvm.global_ctors", c"llvm.global_dtors"] {
            // SAFETY: the module is live, and the verifier has checked that nothing uses these globals.
            unsafe {
                let list = (self.api.LLVMGetNamedGlobal)(self.handle.raw, name.as_ptr());
                if !list.is_null() {
                    (self.api.LLVMDeleteGlobal)(list);
                }
            }
        }
    }

    fn optimise(&self, target: &Machine, level: OptLevel) -> Result<(), Error> {
        let api = self.api;
        let passes = [c"default<O0>", c"default<O1>", c"default<O2>", c"default<O3>"][level as usize];
        let vectorise = c_int::from(level >= OptLevel::O2);
        // SAFETY: all handles are live.
        unsafe {
            let options = Owned::new((api.LLVMCreatePassBuilderOptions)(), api.LLVMDisposePassBuilderOptions);
            (api.LLVMPassBuilderOptionsSetLoopVectorization)(options.raw, vectorise);
            (api.LLVMPassBuilderOptionsSetSLPVectorization)(options.raw, vectorise);
            let error = (api.LLVMRunPasses)(self.handle.raw, passes.as_ptr(), target.machine.raw, options.raw);
            api.check(error).map_err(Error::Codegen)
        }
    }

    /// Without its own runtime library, ORC links these into code that crashes.
    fn refuse_thread_locals(&self) -> Result<(), Error> {
        let mut globals = self.list(self.api.LLVMGetFirstGlobal, self.api.LLVMGetNextGlobal);
        // SAFETY: the module is live, and so are its globals.
        unsafe {
            let Some(global) = globals.find(|&global| (self.api.LLVMIsThreadLocal)(global) != 0) else { return Ok(()) };
            Err(Error::Codegen(format!("`{}` is thread-local, which the JIT does not support", self.name(global))))
        }
    }

    fn exports(&self) -> Vec<String> {
        let api = self.api;
        let values = (self.list(api.LLVMGetFirstFunction, api.LLVMGetNextFunction))
            .chain(self.list(api.LLVMGetFirstGlobal, api.LLVMGetNextGlobal))
            .chain(self.list(api.LLVMGetFirstGlobalAlias, api.LLVMGetNextGlobalAlias));
        // SAFETY: the module is live, and so are its values.
        unsafe {
            values
                .filter(|&value| (api.LLVMIsDeclaration)(value) == 0)
                .filter(|&value| api::VISIBLE_LINKAGES.contains(&(api.LLVMGetLinkage)(value)))
                .map(|value| self.name(value))
                .filter(|name| !name.is_empty())
                .collect()
        }
    }

    fn print(&self) -> String {
        // SAFETY: the module is live.
        unsafe { self.api.take_message((self.api.LLVMPrintModuleToString)(self.handle.raw)) + "\n" }
    }

    fn emit(&self, target: &Machine, file: c_int) -> Result<Vec<u8>, Error> {
        let api = self.api;
        let (mut message, mut buffer) = (null_mut(), null_mut());
        // SAFETY: all handles are live, and the bytes are copied before their buffer is freed.
        unsafe {
            let emit = api.LLVMTargetMachineEmitToMemoryBuffer;
            let failed = emit(target.machine.raw, self.handle.raw, file, &mut message, &mut buffer) != 0;
            let buffer = Owned::new(buffer, api.LLVMDisposeMemoryBuffer);
            if failed {
                return Err(Error::Codegen(api.take_message(message)));
            }
            Ok(slice::from_raw_parts((api.LLVMGetBufferStart)(buffer.raw), (api.LLVMGetBufferSize)(buffer.raw)).into())
        }
    }

    /// Walks one of the module's lists, given the pair of functions for it.
    fn list(&self, first: Step, next: Step) -> impl Iterator<Item = Ref> {
        let present = |value: Ref| (!value.is_null()).then_some(value);
        // SAFETY: the module is live, and is not changed during a walk.
        unsafe { iter::successors(present(first(self.handle.raw)), move |&value| present(next(value))) }
    }

    /// # Safety
    ///
    /// `value` must belong to this module.
    unsafe fn name(&self, value: Ref) -> String {
        let mut length = 0;
        // SAFETY: LLVM gives the length of the name that it returns.
        unsafe {
            let start = (self.api.LLVMGetValueName2)(value, &mut length);
            if length == 0 {
                String::new()
            } else {
                String::from_utf8_lossy(slice::from_raw_parts(start, length)).into()
            }
        }
    }
}

type Step = unsafe extern "C" fn(Ref) -> Ref;
