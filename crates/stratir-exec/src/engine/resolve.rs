//! Deciding who supplies a symbol that the module only declares.

use std::path::{Path, PathBuf};

use stratir_ir::{Diagnostic, Ir, Op, Result};

use super::Options;
use super::host::{C_INTERFACE, Host};
use crate::runtime;
use crate::symbols::{self, SharedLibraries};

pub(super) enum Source {
    Host(Host),
    Library(usize),
    Runtime,
}

pub(super) struct Resolver<'a> {
    options: &'a Options,
    libraries: SharedLibraries,
    /// Upstream's runner libraries, which are loaded only for what the runtime lacks.
    spare_paths: Vec<&'a PathBuf>,
    spare: Vec<SharedLibraries>,
}

impl<'a> Resolver<'a> {
    /// # Safety
    ///
    /// The initialisers and finalisers of the libraries in `options` must be sound to run.
    pub unsafe fn new(options: &'a Options) -> Result<Self> {
        let (spare_paths, named): (Vec<_>, Vec<_>) = options.libraries.iter().partition(|path| is_built_in(path));
        // SAFETY: the caller vouches for the libraries.
        let libraries = unsafe { SharedLibraries::open(&named) };
        let libraries = libraries.map_err(|error| Diagnostic::error(error.to_string()))?;
        Ok(Self { options, libraries, spare_paths, spare: Vec::new() })
    }

    /// What must stay loaded for the addresses to stay valid.
    pub fn into_libraries(mut self) -> Vec<SharedLibraries> {
        self.spare.push(self.libraries);
        self.spare
    }

    pub fn find(&mut self, name: &str) -> Option<Source> {
        let hosts = &self.options.hosts;
        if let Some(host) = hosts.get(name).or_else(|| hosts.get(name.strip_prefix(C_INTERFACE)?)) {
            return Some(Source::Host(*host));
        }
        (self.libraries.find(name).map(Source::Library))
            .or_else(|| runtime::source(name).map(|_| Source::Runtime))
            .or_else(|| symbols::system(name).or_else(|| self.find_in_spare(name)).map(Source::Library))
    }

    fn find_in_spare(&mut self, name: &str) -> Option<usize> {
        // SAFETY: the caller of `new` vouched for these libraries too.
        self.spare.extend(self.spare_paths.drain(..).filter_map(|path| unsafe { SharedLibraries::open(&[path]) }.ok()));
        self.spare.iter().find_map(|library| library.find(name))
    }

    /// The error for a declaration that nothing supplies, and that `user` uses.
    pub fn unresolved(&self, ir: &Ir, declaration: Op, user: Op) -> Diagnostic {
        let name = declaration.symbol_name(ir).map_or("", |name| name.as_str(ir));
        let (used, declared) = (user.location(ir), declaration.location(ir));
        let mut error = Diagnostic::error(format!("nothing defines the symbol `{name}`")).at(ir, used);
        if declared != used && declared.position(ir).is_some() && declared != ir.root().location(ir) {
            error = error.note(declared, "it is declared here");
        }
        let definitions = ir.body().ops(ir).filter(|op| op.regions(ir).first().is_some_and(|body| !body.is_empty(ir)));
        let definitions = definitions.filter_map(|op| Some(op.symbol_name(ir)?.as_str(ir)));
        let built_in = runtime::names();
        let plain = name.strip_prefix(C_INTERFACE).unwrap_or(name);
        // The loader cannot list a library's symbols, but it can be asked for each near miss.
        let in_library = near_misses(plain).find(|name| self.libraries.find(name).or(symbols::system(name)).is_some());
        let known = self.options.hosts.keys().chain(&built_in).map(String::as_str).chain(definitions);
        let known = known.chain(in_library.as_deref());
        error
            .suggest(plain, known.filter(|&known| known != plain))
            .help("it is not a host function, nor in the shared libraries, the built-in runtime or the C library")
    }
}

/// The C names that are one slip of the keyboard away from `name`, likeliest first; none if that is very long.
fn near_misses(name: &str) -> impl Iterator<Item = String> {
    let name = if name.is_ascii() && name.len() <= 64 { name } else { "" };
    let letters = || ('a'..='z').chain('A'..='Z').chain('0'..='9').chain(['_']);
    let splice = move |at: usize, removed: usize, inserted: String| {
        Some(format!("{}{inserted}{}", &name[..at], name.get(at + removed..)?))
    };
    let swapped = (1..name.len()).map(move |at| splice(at - 1, 2, name[at - 1..=at].chars().rev().collect()));
    let shorter = (0..name.len()).map(move |at| splice(at, 1, String::new()));
    let others = (0..=name.len())
        .flat_map(move |at| letters().flat_map(move |letter| [0, 1].map(|removed| splice(at, removed, letter.into()))));
    swapped.chain(shorter).chain(others).flatten()
}

pub(super) fn is_built_in(path: &Path) -> bool {
    let stem = path.file_name().and_then(|name| name.to_str()?.split('.').next());
    matches!(stem, Some("libmlir_runner_utils" | "libmlir_c_runner_utils"))
}
