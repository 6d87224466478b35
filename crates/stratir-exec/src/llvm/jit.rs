//! Linking compiled code into the process.

use std::collections::{BTreeSet, HashMap};
use std::ffi::{CStr, CString, c_int, c_void};
use std::ptr::null_mut;
use std::slice;
use std::sync::{Arc, Mutex, MutexGuard};

use super::api::{self, Api, Definition, ErrorRef, Ref, Wanted};
use super::codegen::{self, Object};
use super::{Error, Library, OptLevel, fatal};
use crate::symbols;

/// A module's machine code and data, in memory until this is dropped.
pub(crate) struct Jit {
    lljit: Ref,
    /// LLVM holds pointers to this until `lljit` is disposed of.
    linker: Arc<Linker>,
    addresses: HashMap<String, usize>,
}

// SAFETY: an LLJIT is not tied to a thread.
unsafe impl Send for Jit {}
// SAFETY: through a shared reference, only `addresses` is read.
unsafe impl Sync for Jit {}

impl Jit {
    /// Compiles all of `text` for the host, whatever target it names.
    ///
    /// What the code refers to is looked up in `externals`, and then in [`symbols::system`], which also serves the
    /// calls that LLVM introduces. Nothing is run: `llvm.global_ctors` and `llvm.global_dtors` are ignored, and the
    /// caller, who runs those functions, must give them external linkage to find them.
    pub(crate) fn compile(
        library: &'static Library,
        text: String,
        level: OptLevel,
        externals: impl IntoIterator<Item = (String, usize)>,
    ) -> Result<Self, Error> {
        let externals = externals.into_iter().collect();
        fatal::contain(move || Self::link(&library.api, codegen::compile(library, &text, level)?, externals))
    }

    /// The address of a function or global that the module defines with external, weak or common linkage.
    pub(crate) fn lookup(&self, name: &str) -> Option<usize> {
        self.addresses.get(name).copied()
    }

    fn link(api: &'static Api, object: Object, externals: HashMap<String, usize>) -> Result<Self, Error> {
        let mut lljit = null_mut();
        // SAFETY: a null builder asks for the defaults. The session and the dylib belong to the LLJIT, which takes over
        // the generator and the buffer, and which `Drop` disposes of before `linker`.
        let mut jit = unsafe {
            api.check((api.LLVMOrcCreateLLJIT)(&mut lljit, null_mut())).map_err(Error::Link)?;
            let prefix = (api.LLVMOrcLLJITGetGlobalPrefix)(lljit);
            let linker = Arc::new(Linker { api, externals, prefix, problems: Mutex::default() });
            let state = Arc::as_ptr(&linker).cast_mut().cast();
            let jit = Self { lljit, linker, addresses: HashMap::new() };

            (api.LLVMOrcExecutionSessionSetErrorReporter)((api.LLVMOrcLLJITGetExecutionSession)(lljit), report, state);
            let dylib = (api.LLVMOrcLLJITGetMainJITDylib)(lljit);
            let generator = (api.LLVMOrcCreateCustomCAPIDefinitionGenerator)(define, state, None);
            (api.LLVMOrcJITDylibAddGenerator)(dylib, generator);
            let bytes = &object.bytes;
            let buffer =
                (api.LLVMCreateMemoryBufferWithMemoryRangeCopy)(bytes.as_ptr(), bytes.len(), c"module".as_ptr());
            api.check((api.LLVMOrcLLJITAddObjectFile)(lljit, dylib, buffer)).map_err(Error::Link)?;
            jit
        };
        // The first lookup links the whole object.
        for name in object.exports {
            let c_name = CString::new(&*name).map_err(|_| Error::Link(format!("the name {name:?} holds a NUL")))?;
            let mut address = 0;
            // SAFETY: the LLJIT is live.
            let found = unsafe { api.check((api.LLVMOrcLLJITLookup)(lljit, &mut address, c_name.as_ptr())) };
            found.map_err(|summary| jit.linker.explain(summary))?;
            jit.addresses.insert(name, address as usize);
        }
        Ok(jit)
    }
}

impl Drop for Jit {
    fn drop(&mut self) {
        let api = self.linker.api;
        // SAFETY: we own the LLJIT. Nothing could be done about a failure to free it.
        let _ = unsafe { api.check((api.LLVMOrcDisposeLLJIT)(self.lljit)) };
    }
}

/// What ORC's callbacks work with.
struct Linker {
    api: &'static Api,
    externals: HashMap<String, usize>,
    /// What the object format puts before C names, or zero.
    prefix: u8,
    problems: Mutex<Problems>,
}

#[derive(Default)]
struct Problems {
    undefined: BTreeSet<String>,
    reported: Vec<String>,
}

impl Linker {
    fn problems(&self) -> MutexGuard<'_, Problems> {
        self.problems.lock().expect("nothing panics while it holds the lock")
    }

    fn resolve(&self, symbol: &CStr, required: bool) -> Option<usize> {
        let symbol = symbol.to_bytes();
        let name = String::from_utf8_lossy(symbol.strip_prefix(&[self.prefix]).unwrap_or(symbol));
        let address = self.externals.get(&*name).copied().or_else(|| symbols::system(&name));
        if address.is_none() && required {
            self.problems().undefined.insert(name.into_owned());
        }
        address
    }

    /// A failed lookup says only that linking failed; the cause went to a callback.
    fn explain(&self, summary: String) -> Error {
        let Problems { undefined, reported } = std::mem::take(&mut *self.problems());
        if !undefined.is_empty() {
            return Error::Undefined(undefined.into_iter().collect());
        }
        Error::Link(if reported.is_empty() { summary } else { reported.join("\n") })
    }
}

unsafe extern "C" fn report(state: *mut c_void, error: ErrorRef) {
    // SAFETY: `state` is the `Linker` that outlives the session, and the error is ours to consume.
    let (linker, outcome) = unsafe {
        let linker = &*state.cast::<Linker>();
        (linker, linker.api.check(error))
    };
    linker.problems().reported.extend(outcome.err());
}

/// Defines those of the symbols that the object wants for which there is an address.
unsafe extern "C" fn define(
    _generator: Ref,
    state: *mut c_void,
    _lookup: *mut Ref,
    _kind: c_int,
    dylib: Ref,
    _flags: c_int,
    wanted: *const Wanted,
    count: usize,
) -> ErrorRef {
    if count == 0 {
        return null_mut();
    }
    // SAFETY: `state` is the `Linker` that outlives the session, and `wanted` has `count` entries. The unit takes over
    // a reference to each name, and the dylib takes over the unit unless it fails.
    unsafe {
        let linker = &*state.cast::<Linker>();
        let api = linker.api;
        let mut definitions = Vec::new();
        for &Wanted { name, flags } in slice::from_raw_parts(wanted, count) {
            let symbol = CStr::from_ptr((api.LLVMOrcSymbolStringPoolEntryStr)(name));
            let Some(address) = linker.resolve(symbol, flags == api::LOOKUP_REQUIRED) else { continue };
            (api.LLVMOrcRetainSymbolStringPoolEntry)(name);
            definitions.push(Definition {
                name,
                address: address as u64,
                flags: api::SYMBOL_EXPORTED,
                target_flags: 0,
            });
        }
        if definitions.is_empty() {
            return null_mut();
        }
        let unit = (api.LLVMOrcAbsoluteSymbols)(definitions.as_mut_ptr(), definitions.len());
        let error = (api.LLVMOrcJITDylibDefine)(dylib, unit);
        if !error.is_null() {
            (api.LLVMOrcDisposeMaterializationUnit)(unit);
        }
        error
    }
}
