//! Finding the address of a C symbol, for both back ends.

use std::error::Error;
use std::ffi::c_void;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use libloading::Library;

use crate::{libcalls, platform};

/// The shared libraries that a user named. Their addresses are valid until this is dropped.
#[derive(Debug, Default)]
pub(crate) struct SharedLibraries(Vec<Library>);

impl SharedLibraries {
    /// Loads the libraries. A bare file name is left to the dynamic loader's search.
    ///
    /// # Safety
    ///
    /// Loading a library runs its initialisers, and dropping it its finalisers; both must be sound.
    pub(crate) unsafe fn open(paths: &[impl AsRef<Path>]) -> Result<Self, OpenError> {
        let open = |path: &Path| {
            // SAFETY: the caller vouches for the library.
            unsafe { Library::new(path) }.map_err(|error| OpenError { path: path.into(), reason: error.to_string() })
        };
        paths.iter().map(|path| open(path.as_ref())).collect::<Result<_, _>>().map(Self)
    }

    /// The address of `name` in the first of these libraries that has it, or whose dependencies do.
    pub(crate) fn find(&self, name: &str) -> Option<usize> {
        self.0.iter().find_map(|library| address(library, name))
    }
}

/// The address of `name` in the process, in the system's C, mathematics and compiler libraries, or among the helpers
/// that we supply. It stays valid for the life of the process.
pub(crate) fn system(name: &str) -> Option<usize> {
    // The process comes first so that a preloaded allocator or a sanitizer serves compiled code too.
    static SYSTEM: LazyLock<SharedLibraries> = LazyLock::new(|| {
        // SAFETY: these are the system's own libraries, and they are never unloaded.
        let named = platform::SYSTEM_LIBRARIES.iter().filter_map(|name| unsafe { Library::new(name) }.ok());
        SharedLibraries([platform::this_process()].into_iter().chain(named).collect())
    });
    SYSTEM.find(name).or_else(|| libcalls::address(name))
}

fn address(library: &Library, name: &str) -> Option<usize> {
    // SAFETY: the symbol is only read as an address, which every symbol is.
    let symbol = unsafe { library.get::<*mut c_void>(name.as_bytes()) }.ok()?;
    Some(*symbol as usize).filter(|&address| address != 0)
}

/// A shared library that would not load.
#[derive(Debug)]
pub(crate) struct OpenError {
    path: PathBuf,
    reason: String,
}

impl fmt::Display for OpenError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot load the shared library `{}`: {}", self.path.display(), self.reason)
    }
}

impl Error for OpenError {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_system_has_what_code_generation_calls() {
        for name in ["memcpy", "tanhf", "fmod", "__divti3", "__powisf2", "__truncsfbf2", "__extendhfsf2"] {
            assert!(system(name).is_some(), "{name}");
        }
        assert_eq!(system("no such symbol"), None);
        assert_eq!(system("mem\0cpy"), None);
    }

    #[test]
    fn only_the_named_libraries_are_searched() {
        // SAFETY: this is the C library, which is loaded already.
        let libraries = unsafe { SharedLibraries::open(&platform::SYSTEM_LIBRARIES[..1]) }.unwrap();
        assert!(libraries.find("strlen").is_some());
        assert_eq!(SharedLibraries::default().find("strlen"), None);
    }

    #[test]
    fn a_missing_library_is_named() {
        // SAFETY: nothing is loaded.
        let error = unsafe { SharedLibraries::open(&["./no-such-library.so"]) }.unwrap_err();
        assert!(error.to_string().starts_with("cannot load the shared library `./no-such-library.so`: "));
    }
}
