//! Stratir for C and C++: parse MLIR, run passes on it, compile it into the process, and call it.
//!
//! `include/stratir.h` is generated from this file, comments included, and opens with the rules that all calls share.
//! A handle that is only borrowed is an `Option` of a reference here, which C sees as a pointer that may be null.

#![allow(unsafe_code, reason = "C passes raw pointers")]

mod boundary;

use std::ffi::{CString, c_char, c_void};
use std::{mem, slice};

use stratir::exec::{Backend, Engine, OptLevel, Options};
use stratir::{Context, Diagnostic, Ir, Pipeline};

use self::boundary::{c_string, call, destroy, handle, report, required, string};

/// The built-in dialects and passes, and the types and attributes of the modules that are parsed with it.
pub struct StratirContext(Context);

/// A valid module.
pub struct StratirModule(Ir);

/// What to compile with, and what to link against.
pub struct StratirOptions(Options);

/// A module compiled into this process.
pub struct StratirEngine(Engine);

// The header lets threads share handles.
const _: () = {
    const fn shareable<T: Send + Sync>() {}
    shareable::<(StratirContext, StratirModule, StratirOptions, StratirEngine)>();
};

impl StratirOptions {
    fn change(&mut self, change: impl FnOnce(Options) -> Options) -> bool {
        self.0 = change(mem::take(&mut self.0));
        true
    }
}

/// The errors and warnings of this thread's latest call, as text for people; empty if there were none, never NULL.
///
/// The text is valid until this thread's next call. This function and those that destroy do not count as calls.
#[unsafe(no_mangle)]
pub extern "C" fn stratir_diagnostics() -> *const c_char {
    boundary::diagnostics()
}

/// Makes a context.
#[unsafe(no_mangle)]
pub extern "C" fn stratir_context_create() -> *mut StratirContext {
    call(|| Ok(handle(StratirContext(stratir::context()))))
}

/// Gives up a context. Its modules and engines stay usable.
///
/// # Safety
///
/// `context` is NULL or a handle, which is not used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stratir_context_destroy(context: *mut StratirContext) {
    // SAFETY: the caller gives up the handle.
    unsafe { destroy(context) }
}

/// Reads and verifies MLIR text, which diagnostics will call `name`.
///
/// # Safety
///
/// `name` is a string. `text` points to `length` bytes, and needs no NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stratir_module_parse(
    context: Option<&StratirContext>,
    name: *const c_char,
    text: *const c_char,
    length: usize,
) -> *mut StratirModule {
    call(|| {
        let context = required(context, "context")?;
        // SAFETY: the caller vouches for the string.
        let name = unsafe { string(name, "name") }?;
        // SAFETY: the pointer is not null, and the caller vouches for the length.
        let text = (!text.is_null()).then(|| unsafe { slice::from_raw_parts(text.cast::<u8>(), length) });
        Ok(handle(StratirModule(Ir::parse(&context.0, name, required(text, "text")?)?)))
    })
}

/// Runs passes, written as for `--pass-pipeline`: `builtin.module(canonicalize,cse)`.
///
/// If that fails, the module stays as it was.
///
/// # Safety
///
/// `pipeline` is a string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stratir_module_run_pipeline(
    module: Option<&mut StratirModule>,
    pipeline: *const c_char,
) -> bool {
    call(|| {
        let module = required(module, "module")?;
        // SAFETY: the caller vouches for the string.
        let pipeline = Pipeline::parse(&module.0, unsafe { string(pipeline, "pipeline") }?)?;
        // A failed pass can leave invalid IR, which no later call is prepared for.
        let mut copy = module.0.clone();
        pipeline.run(&mut copy)?;
        module.0 = copy;
        Ok(true)
    })
}

/// The module as MLIR text, to be freed with `stratir_string_destroy`.
#[unsafe(no_mangle)]
pub extern "C" fn stratir_module_print(module: Option<&StratirModule>) -> *mut c_char {
    call(|| Ok(c_string(&required(module, "module")?.0.to_string()).into_raw()))
}

/// Frees the text of a module.
///
/// # Safety
///
/// `text` is NULL or from `stratir_module_print`, has the length that it had then, and is not used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stratir_string_destroy(text: *mut c_char) {
    if !text.is_null() {
        // SAFETY: it came from `CString::into_raw`, and the caller gives it up.
        drop(unsafe { CString::from_raw(text) });
    }
}

/// Frees a module. Engines that were compiled from it stay usable.
///
/// # Safety
///
/// `module` is NULL or a handle, which is not used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stratir_module_destroy(module: *mut StratirModule) {
    // SAFETY: the caller gives up the handle.
    unsafe { destroy(module) }
}

/// Makes the default options.
#[unsafe(no_mangle)]
pub extern "C" fn stratir_options_create() -> *mut StratirOptions {
    call(|| Ok(handle(StratirOptions(Options::new()))))
}

/// Supplies the function or global that a module declares as `name`. Nothing checks its type.
///
/// # Safety
///
/// `name` is a string. `address` stays valid while compiled code can use it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stratir_options_register_symbol(
    options: Option<&mut StratirOptions>,
    name: *const c_char,
    address: *const c_void,
) -> bool {
    call(|| {
        // SAFETY: the caller vouches for the string.
        let (options, name) = (required(options, "options")?, unsafe { string(name, "name") }?);
        let address = required((!address.is_null()).then_some(address), "address")?;
        Ok(options.change(|options| options.host_address(name, address)))
    })
}

/// Insists on a back end, `cranelift` or `llvm`.
///
/// The default is Cranelift at level 0 and LLVM above it; or, if there is no LLVM, Cranelift with a warning.
///
/// # Safety
///
/// `backend` is a string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stratir_options_set_backend(
    options: Option<&mut StratirOptions>,
    backend: *const c_char,
) -> bool {
    call(|| {
        let options = required(options, "options")?;
        // SAFETY: the caller vouches for the string.
        let backend = match unsafe { string(backend, "backend") }? {
            "cranelift" => Backend::Cranelift,
            "llvm" => Backend::Llvm,
            other => return Err(Diagnostic::error(format!("the back end is `cranelift` or `llvm`, not `{other}`"))),
        };
        Ok(options.change(|options| options.backend(backend)))
    })
}

/// Sets how hard to optimise, from 0 to 3. The default is 3 for a module with `linalg` ops, and 0 for any other.
#[unsafe(no_mangle)]
pub extern "C" fn stratir_options_set_opt_level(options: Option<&mut StratirOptions>, level: u32) -> bool {
    call(|| {
        let options = required(options, "options")?;
        let Some(&level) = [OptLevel::O0, OptLevel::O1, OptLevel::O2, OptLevel::O3].get(level as usize) else {
            return Err(Diagnostic::error(format!("the level is from 0 to 3, not {level}")));
        };
        Ok(options.change(|options| options.opt_level(level)))
    })
}

/// Frees options. Engines that were compiled with them stay usable.
///
/// # Safety
///
/// `options` is NULL or a handle, which is not used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stratir_options_destroy(options: *mut StratirOptions) {
    // SAFETY: the caller gives up the handle.
    unsafe { destroy(options) }
}

/// Lowers a copy of the module, compiles it, and runs its constructors. NULL `options` mean the defaults.
///
/// Even a success can leave warnings in the diagnostics.
///
/// # Safety
///
/// The module's constructors are sound to run now, and its destructors when the engine is destroyed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stratir_engine_compile(
    module: Option<&StratirModule>,
    options: Option<&StratirOptions>,
) -> *mut StratirEngine {
    call(|| {
        let (ir, defaults) = (required(module, "module")?.0.clone(), Options::new());
        // SAFETY: the caller vouches for the constructors and destructors, and no library is loaded.
        let engine = unsafe { Engine::compile(ir, options.map_or(&defaults, |options| &options.0)) }?;
        engine.warnings().iter().for_each(report);
        Ok(handle(StratirEngine(engine)))
    })
}

/// The address of a public function or global, which is valid until the engine is destroyed.
///
/// A function has its lowered signature; `_mlir_ciface_NAME` is there if it has `llvm.emit_c_interface`.
///
/// # Safety
///
/// `name` is a string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stratir_engine_lookup(engine: Option<&StratirEngine>, name: *const c_char) -> *mut c_void {
    // SAFETY: the caller vouches for the string.
    call(|| required(engine, "engine")?.0.address(unsafe { string(name, "name") }?))
}

/// Runs the module's destructors, and frees its code and globals.
///
/// # Safety
///
/// `engine` is NULL or a handle. Neither it nor any address from it is used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn stratir_engine_destroy(engine: *mut StratirEngine) {
    // SAFETY: the caller gives up the handle.
    unsafe { destroy(engine) }
}
