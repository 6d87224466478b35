//! The part of LLVM's C interface that we call.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};

/// Any of LLVM's opaque handles.
pub(super) type Ref = *mut c_void;
/// An `LLVMErrorRef`: null for success, and otherwise to be consumed by [`Api::check`].
pub(super) type ErrorRef = *mut c_void;
/// A string that the caller owns, to be consumed by [`Api::take_message`].
pub(super) type Message = *mut c_char;
type Bool = c_int;
type Str = *const c_char;

pub(super) const SEVERITY_ERROR: c_int = 0;
pub(super) const VERIFIER_RETURNS_STATUS: c_int = 2;
pub(super) const RELOCATION_PIC: c_int = 2;
pub(super) const CODE_MODEL_DEFAULT: c_int = 0;
pub(super) const FILE_ASSEMBLY: c_int = 0;
pub(super) const FILE_OBJECT: c_int = 1;
pub(super) const SYMBOL_EXPORTED: u8 = 1;
pub(super) const LOOKUP_REQUIRED: c_int = 0;
/// The linkages that leave a symbol in the object: external, link-once, weak and common.
pub(super) const VISIBLE_LINKAGES: [c_int; 6] = [0, 2, 3, 5, 6, 14];

/// `LLVMOrcCLookupSetElement`.
#[repr(C)]
pub(super) struct Wanted {
    pub(super) name: Ref,
    pub(super) flags: c_int,
}

/// `LLVMOrcCSymbolMapPair`, flattened.
#[repr(C)]
pub(super) struct Definition {
    pub(super) name: Ref,
    pub(super) address: u64,
    pub(super) flags: u8,
    pub(super) target_flags: u8,
}

pub(super) type Parse = unsafe extern "C" fn(Ref, Ref, *mut Ref, *mut Message) -> Bool;
type Generator = unsafe extern "C" fn(Ref, *mut c_void, *mut Ref, c_int, Ref, c_int, *const Wanted, usize) -> ErrorRef;

macro_rules! c_functions {
    ($(fn $name:ident($($parameter:ident: $ty:ty),*) $(-> $result:ty)?;)*) => {
        /// The functions, under their C names. They may be called while their library stays loaded.
        #[allow(non_snake_case)]
        pub(super) struct Api {
            $(pub(super) $name: unsafe extern "C" fn($($parameter: $ty),*) $(-> $result)?,)*
        }

        impl Api {
            /// # Safety
            ///
            /// `library` must be an LLVM of a supported version.
            pub(super) unsafe fn load(library: &libloading::Library) -> Result<Self, String> {
                // SAFETY: the signatures below are those of LLVM's headers.
                unsafe { Ok(Self { $($name: function(library, stringify!($name))?,)* }) }
            }
        }
    };
}

c_functions! {
    fn LLVMDisposeMessage(message: Message);
    fn LLVMGetErrorMessage(error: ErrorRef) -> *mut c_char;
    fn LLVMDisposeErrorMessage(message: *mut c_char);
    fn LLVMInstallFatalErrorHandler(handler: unsafe extern "C" fn(Str));

    fn LLVMContextCreate() -> Ref;
    fn LLVMContextDispose(context: Ref);
    fn LLVMContextSetDiagnosticHandler(
        context: Ref, handler: unsafe extern "C" fn(Ref, *mut c_void), state: *mut c_void
    );
    fn LLVMGetDiagInfoSeverity(diagnostic: Ref) -> c_int;
    fn LLVMGetDiagInfoDescription(diagnostic: Ref) -> Message;

    fn LLVMCreateMemoryBufferWithMemoryRangeCopy(bytes: *const u8, length: usize, name: Str) -> Ref;
    fn LLVMGetBufferStart(buffer: Ref) -> *const u8;
    fn LLVMGetBufferSize(buffer: Ref) -> usize;
    fn LLVMDisposeMemoryBuffer(buffer: Ref);

    fn LLVMDisposeModule(module: Ref);
    fn LLVMPrintModuleToString(module: Ref) -> Message;
    fn LLVMVerifyModule(module: Ref, action: c_int, message: *mut Message) -> Bool;
    fn LLVMSetTarget(module: Ref, triple: Str);
    fn LLVMSetModuleDataLayout(module: Ref, layout: Ref);
    fn LLVMGetFirstFunction(module: Ref) -> Ref;
    fn LLVMGetNextFunction(function: Ref) -> Ref;
    fn LLVMGetFirstGlobal(module: Ref) -> Ref;
    fn LLVMGetNextGlobal(global: Ref) -> Ref;
    fn LLVMGetFirstGlobalAlias(module: Ref) -> Ref;
    fn LLVMGetNextGlobalAlias(alias: Ref) -> Ref;
    fn LLVMGetNamedGlobal(module: Ref, name: Str) -> Ref;
    fn LLVMDeleteGlobal(global: Ref);
    fn LLVMIsDeclaration(global: Ref) -> Bool;
    fn LLVMIsThreadLocal(global: Ref) -> Bool;
    fn LLVMGetLinkage(global: Ref) -> c_int;
    fn LLVMGetValueName2(value: Ref, length: *mut usize) -> *const u8;

    fn LLVMGetDefaultTargetTriple() -> Message;
    fn LLVMGetHostCPUName() -> Message;
    fn LLVMGetHostCPUFeatures() -> Message;
    fn LLVMGetTargetFromTriple(triple: Str, target: *mut Ref, message: *mut Message) -> Bool;
    fn LLVMCreateTargetMachine(
        target: Ref, triple: Str, cpu: Str, features: Str, level: c_int, relocation: c_int, code_model: c_int
    ) -> Ref;
    fn LLVMDisposeTargetMachine(machine: Ref);
    fn LLVMCreateTargetDataLayout(machine: Ref) -> Ref;
    fn LLVMCopyStringRepOfTargetData(layout: Ref) -> Message;
    fn LLVMDisposeTargetData(layout: Ref);
    fn LLVMTargetMachineEmitToMemoryBuffer(
        machine: Ref, module: Ref, file: c_int, message: *mut Message, buffer: *mut Ref
    ) -> Bool;

    fn LLVMCreatePassBuilderOptions() -> Ref;
    fn LLVMPassBuilderOptionsSetLoopVectorization(options: Ref, enable: Bool);
    fn LLVMPassBuilderOptionsSetSLPVectorization(options: Ref, enable: Bool);
    fn LLVMDisposePassBuilderOptions(options: Ref);
    fn LLVMRunPasses(module: Ref, passes: Str, machine: Ref, options: Ref) -> ErrorRef;

    fn LLVMOrcCreateLLJIT(jit: *mut Ref, builder: Ref) -> ErrorRef;
    fn LLVMOrcDisposeLLJIT(jit: Ref) -> ErrorRef;
    fn LLVMOrcLLJITGetExecutionSession(jit: Ref) -> Ref;
    fn LLVMOrcLLJITGetMainJITDylib(jit: Ref) -> Ref;
    fn LLVMOrcLLJITGetGlobalPrefix(jit: Ref) -> u8;
    fn LLVMOrcLLJITAddObjectFile(jit: Ref, dylib: Ref, buffer: Ref) -> ErrorRef;
    fn LLVMOrcLLJITLookup(jit: Ref, address: *mut u64, name: Str) -> ErrorRef;
    fn LLVMOrcExecutionSessionSetErrorReporter(
        session: Ref, reporter: unsafe extern "C" fn(*mut c_void, ErrorRef), state: *mut c_void
    );
    fn LLVMOrcCreateCustomCAPIDefinitionGenerator(
        generator: Generator, state: *mut c_void, dispose: Option<unsafe extern "C" fn(*mut c_void)>
    ) -> Ref;
    fn LLVMOrcJITDylibAddGenerator(dylib: Ref, generator: Ref);
    fn LLVMOrcSymbolStringPoolEntryStr(name: Ref) -> Str;
    fn LLVMOrcRetainSymbolStringPoolEntry(name: Ref);
    fn LLVMOrcAbsoluteSymbols(definitions: *mut Definition, count: usize) -> Ref;
    fn LLVMOrcJITDylibDefine(dylib: Ref, unit: Ref) -> ErrorRef;
    fn LLVMOrcDisposeMaterializationUnit(unit: Ref);
}

impl Api {
    /// Copies and frees a message. Null gives an empty string.
    ///
    /// # Safety
    ///
    /// `message` must come from this library, and must not be used again.
    pub(super) unsafe fn take_message(&self, message: Message) -> String {
        if message.is_null() {
            return String::new();
        }
        // SAFETY: the caller hands over a live C string.
        unsafe {
            let text = copy_text(message);
            (self.LLVMDisposeMessage)(message);
            text
        }
    }

    /// Turns an error into a `Result`, and frees it.
    ///
    /// # Safety
    ///
    /// `error` must come from this library, and must not be used again.
    pub(super) unsafe fn check(&self, error: ErrorRef) -> Result<(), String> {
        if error.is_null() {
            return Ok(());
        }
        // SAFETY: the caller hands over a live error, which asking for its message consumes.
        unsafe {
            let message = (self.LLVMGetErrorMessage)(error);
            let text = copy_text(message);
            (self.LLVMDisposeErrorMessage)(message);
            Err(text)
        }
    }
}

/// Copies a message without its last newline.
///
/// # Safety
///
/// `text` must be a live C string.
pub(super) unsafe fn copy_text(text: Str) -> String {
    // SAFETY: the caller promises it.
    unsafe { CStr::from_ptr(text) }.to_string_lossy().trim_end().to_owned()
}

/// # Safety
///
/// `F` must be the type of a pointer to the function `name`, and must not be called once `library` is unloaded.
pub(super) unsafe fn function<F: Copy>(library: &libloading::Library, name: &str) -> Result<F, String> {
    // SAFETY: the caller promises the type.
    unsafe { library.get::<F>(name.as_bytes()) }.map(|symbol| *symbol).map_err(|_| format!("it has no `{name}`"))
}

/// A handle that is disposed of on drop.
pub(super) struct Owned {
    pub(super) raw: Ref,
    dispose: unsafe extern "C" fn(Ref),
}

impl Owned {
    /// # Safety
    ///
    /// It must be sound to call `dispose` on `raw` when this is dropped.
    pub(super) unsafe fn new(raw: Ref, dispose: unsafe extern "C" fn(Ref)) -> Self {
        Self { raw, dispose }
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: the caller of `new` promised it.
        unsafe { (self.dispose)(self.raw) }
    }
}

pub(super) type GetVersion = unsafe extern "C" fn(*mut c_uint, *mut c_uint, *mut c_uint);
