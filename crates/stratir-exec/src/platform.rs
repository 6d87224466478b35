//! What differs between operating systems and processors.

use std::ops::RangeInclusive;
use std::{io, ptr};

const MACOS: bool = cfg!(target_os = "macos");

/// The libraries that hold C's functions, its mathematics and the helpers that compilers call.
pub(crate) const SYSTEM_LIBRARIES: &[&str] =
    if MACOS { &["libSystem.B.dylib"] } else { &["libc.so.6", "libm.so.6", "libgcc_s.so.1"] };

/// The host's back end, as LLVM spells it in `LLVMInitialize...Target`.
pub(crate) const LLVM_TARGET: &str = if cfg!(target_arch = "aarch64") {
    "AArch64"
} else if cfg!(target_arch = "riscv64") {
    "RISCV"
} else {
    "X86"
};

/// What to give the dynamic loader to find an installed LLVM, best first.
pub(crate) fn llvm_names(versions: RangeInclusive<u32>) -> Vec<String> {
    if MACOS {
        let folders = ["", "/opt/homebrew/opt/llvm/lib/", "/usr/local/opt/llvm/lib/"];
        return folders.map(|folder| format!("{folder}libLLVM.dylib")).into();
    }
    let versioned = versions.rev().flat_map(|major| [format!("libLLVM.so.{major}.1"), format!("libLLVM-{major}.so")]);
    versioned.chain(["libLLVM.so".to_owned()]).collect()
}

/// Whether a file in a Rust toolchain's `lib` is LLVM. The `libLLVM-*.so` there is only a linker script.
pub(crate) fn is_toolchain_llvm(file_name: &str) -> bool {
    if MACOS { file_name == "libLLVM.dylib" } else { file_name.starts_with("libLLVM.so.") }
}

/// The width and the number of the vector registers of the processor that LLVM knows by this name, or of any.
pub(crate) fn vector_unit(processor: Option<&str>) -> (u32, u32) {
    #[cfg(target_arch = "x86_64")]
    let (has_512, has_256) = (is_x86_feature_detected!("avx512vl"), is_x86_feature_detected!("avx2"));
    #[cfg(not(target_arch = "x86_64"))]
    let (has_512, has_256) = (false, false);
    match processor.unwrap_or_default() {
        "native" if has_512 => (512, 32),
        "native" if has_256 => (256, 16),
        "native" if cfg!(target_arch = "aarch64") => (128, 32),
        "x86-64-v4" | "skylake-avx512" | "icelake-server" | "sapphirerapids" | "znver4" | "znver5" => (512, 32),
        "x86-64-v3" | "haswell" | "skylake" | "alderlake" | "znver2" | "znver3" => (256, 16),
        _ => (128, 16),
    }
}

/// The size of this machine's second-level cache, where the C library tells it.
pub(crate) fn private_cache_bytes() -> Option<u32> {
    // SAFETY: `sysconf` takes any number, and only reads.
    #[cfg(target_env = "gnu")]
    let bytes = unsafe { libc::sysconf(libc::_SC_LEVEL2_CACHE_SIZE) };
    #[cfg(not(target_env = "gnu"))]
    let bytes = 0;
    u32::try_from(bytes).ok().filter(|&bytes| bytes > 0)
}

/// An f16 or a bf16 as C passes it: in the low bits of a floating-point register.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct HalfRegister(f32);

impl HalfRegister {
    pub(crate) fn from_bits(bits: u16) -> Self {
        // RISC-V wants the unused bits set; the others ignore them.
        Self(f32::from_bits(0xFFFF_0000 | u32::from(bits)))
    }

    pub(crate) fn to_bits(self) -> u16 {
        self.0.to_bits() as u16
    }
}

/// The symbols that the process has already loaded.
pub(crate) fn this_process() -> libloading::Library {
    libloading::os::unix::Library::this().into()
}

/// Flushes all of C's streams, and fails if writing to `stdout` has, now or before.
pub(crate) fn flush_c_streams() -> io::Result<()> {
    unsafe extern "C" {
        #[cfg_attr(target_os = "macos", link_name = "__stdoutp")]
        static mut stdout: *mut libc::FILE;
    }
    // SAFETY: a null stream means all streams, and the C library sets `stdout` up before any of our code runs.
    let has_failed = unsafe {
        libc::fflush(ptr::null_mut());
        libc::ferror(stdout) != 0
    };
    if has_failed { Err(io::Error::last_os_error()) } else { Ok(()) }
}
