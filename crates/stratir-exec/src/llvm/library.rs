//! Finding and loading LLVM.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::{env, fmt, fs};

use super::api::{self, Api, GetVersion, Parse};
use super::fatal;
use crate::platform;

const VARIABLE: &str = "STRATIR_LLVM";
const OLDEST: u32 = 19;
/// Bounds only the file names that are tried; a later version that is found in another way is accepted.
const NEWEST_SOUGHT: u32 = 30;

/// A loaded LLVM, with the host's back end initialised. It is never unloaded, which LLVM does not support.
pub(crate) struct Library {
    handle: &'static libloading::Library,
    pub(super) api: Api,
    pub(super) parse: Parse,
    /// Whether `parse` frees its buffer, as the function that LLVM 22 deprecates does.
    pub(super) parse_takes_buffer: bool,
}

/// What `LLVMInitialize...` must set up for each architecture.
const TARGET_PARTS: [&str; 5] = ["TargetInfo", "Target", "TargetMC", "AsmPrinter", "AsmParser"];

/// The code generators that have 64-bit targets.
const TARGETS: [&str; 12] = [
    "AArch64",
    "AMDGPU",
    "BPF",
    "LoongArch",
    "Mips",
    "NVPTX",
    "PowerPC",
    "RISCV",
    "Sparc",
    "SystemZ",
    "WebAssembly",
    "X86",
];

impl Library {
    /// The library that `STRATIR_LLVM` names; or, when that is unset or empty, the system's, or else the Rust
    /// toolchain's. The search runs once a process.
    pub(crate) fn find() -> Result<&'static Self, &'static NotFound> {
        static FOUND: LazyLock<Result<Library, NotFound>> = LazyLock::new(|| Library::search(env::var_os(VARIABLE)));
        FOUND.as_ref()
    }

    pub(super) fn search(chosen: Option<OsString>) -> Result<Self, NotFound> {
        if let Some(path) = chosen.filter(|path| !path.is_empty()) {
            return Self::open(&path).map_err(|reason| NotFound::Chosen { path: path.into(), reason });
        }
        Self::in_system()
            .or_else(|system| Self::in_toolchain().map_err(|toolchain| NotFound::Anywhere { system, toolchain }))
    }

    /// Sets up the code generators for other architectures, as far as the library has them.
    pub(super) fn enable_all_targets(&self) {
        for target in TARGETS.into_iter().filter(|&target| target != platform::LLVM_TARGET) {
            for part in TARGET_PARTS {
                let name = format!("LLVMInitialize{target}{part}");
                // SAFETY: these functions take nothing, and may be called again.
                _ = unsafe { api::function::<unsafe extern "C" fn()>(self.handle, &name).map(|set_up| set_up()) };
            }
        }
    }

    fn in_system() -> Result<Self, String> {
        let mut report = format!("no libLLVM {OLDEST} to {NEWEST_SOUGHT} loads from the dynamic loader's path");
        for name in platform::llvm_names(OLDEST..=NEWEST_SOUGHT) {
            let Ok(library) = load(name.as_ref()) else { continue };
            match Self::bind(library) {
                Ok(library) => return Ok(library),
                Err(reason) => report += &format!("; `{name}` is there, but {reason}"),
            }
        }
        Err(report)
    }

    fn in_toolchain() -> Result<Self, String> {
        let output = Command::new("rustc").args(["--print", "sysroot"]).stdin(Stdio::null()).output();
        let output = output.ok().filter(|output| output.status.success()).ok_or("`rustc --print sysroot` fails")?;
        let folder = Path::new(String::from_utf8_lossy(&output.stdout).trim_end()).join("lib");
        let mut files = fs::read_dir(&folder).into_iter().flatten().flatten();
        let file = files.find(|file| platform::is_toolchain_llvm(&file.file_name().to_string_lossy()));
        let path = file.ok_or_else(|| format!("`{}` has no libLLVM", folder.display()))?.path();
        Self::open(path.as_ref()).map_err(|reason| format!("`{}`: {reason}", path.display()))
    }

    fn open(path: &OsStr) -> Result<Self, String> {
        Self::bind(load(path)?)
    }

    fn bind(library: &'static libloading::Library) -> Result<Self, String> {
        // SAFETY: each function gets the type that LLVM's headers give it, and the library stays loaded.
        unsafe {
            let version: GetVersion =
                api::function(library, "LLVMGetVersion").map_err(|_| format!("it is not LLVM {OLDEST} or later"))?;
            let (mut major, mut minor, mut patch) = (0, 0, 0);
            version(&mut major, &mut minor, &mut patch);
            if major < OLDEST {
                return Err(format!("it is LLVM {major}.{minor}.{patch}, and {OLDEST} or later is needed"));
            }
            let api = Api::load(library)?;
            let (parse, parse_takes_buffer) = match api::function(library, "LLVMParseIRInContext2") {
                Ok(parse) => (parse, false),
                Err(_) => (api::function(library, "LLVMParseIRInContext")?, true),
            };
            for part in TARGET_PARTS {
                let name = format!("LLVMInitialize{}{part}", platform::LLVM_TARGET);
                api::function::<unsafe extern "C" fn()>(library, &name)?();
            }
            (api.LLVMInstallFatalErrorHandler)(fatal::handler);
            Ok(Self { handle: library, api, parse, parse_takes_buffer })
        }
    }
}

fn load(path: &OsStr) -> Result<&'static libloading::Library, String> {
    // SAFETY: the file is an installed LLVM, or one that the user chose, and it is never unloaded.
    let library = unsafe { libloading::Library::new(path) }.map_err(|error| error.to_string())?;
    Ok(Box::leak(Box::new(library)))
}

/// Why there is no LLVM to use.
#[derive(Debug)]
pub(crate) enum NotFound {
    /// `STRATIR_LLVM` is wrong. The user asked for this library, so nothing should stand in for it.
    Chosen { path: PathBuf, reason: String },
    /// The search came up empty, for these reasons.
    Anywhere { system: String, toolchain: String },
}

impl NotFound {
    /// The reason in brief, if Cranelift may stand in.
    pub(crate) fn excuse(&self) -> Option<&'static str> {
        matches!(self, Self::Anywhere { .. }).then_some("no LLVM was found")
    }
}

impl fmt::Display for NotFound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Chosen { path, reason } => {
                write!(f, "{VARIABLE} names `{}`, which is not a usable LLVM shared library: {reason}", path.display())
            }
            Self::Anywhere { system, toolchain } => write!(
                f,
                "cannot find LLVM {OLDEST} or later; install it, or set {VARIABLE} to its shared library\n  \
                 {VARIABLE}: not set\n  the system: {system}\n  the Rust toolchain: {toolchain}"
            ),
        }
    }
}

impl std::error::Error for NotFound {}
