//! Turning an object file into an executable or a shared library, with the system's C compiler.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use stratir_ir::{Diagnostic, Result};

use super::Emit;
use super::unit::Unit;
use crate::engine::resolve::is_built_in;
use crate::symbols;

/// Gives the contents of the linked file.
pub(super) fn link(
    unit: &Unit,
    object: Vec<u8>,
    emit: Emit,
    libraries: &[PathBuf],
    is_foreign: bool,
) -> Result<Vec<u8>> {
    let chosen = env::var("CC").ok().filter(|command| !command.trim().is_empty());
    if is_foreign && chosen.is_none() {
        return Err(Diagnostic::error("`cc` links only for this system")
            .help("set CC to a C compiler for the target, or use `--emit=object`"));
    }
    let linker = chosen.as_deref().unwrap_or("cc");
    let scratch = |error: io::Error| Diagnostic::error(format!("cannot use a temporary file for linking: {error}"));
    let _hold = crate::runner::interrupts::hold();
    let folder = tempfile::tempdir().map_err(scratch)?;
    let (input, output) = (folder.path().join("module.o"), folder.path().join("linked"));
    fs::write(&input, object).map_err(scratch)?;

    // As in `make`, the variable may hold flags too.
    let words = if Path::new(linker).is_file() { vec![linker] } else { linker.split_whitespace().collect() };
    let mut command = Command::new(words[0]);
    command.args(&words[1..]).args((emit == Emit::Shared).then_some("-shared")).arg(&input).arg("-o").arg(&output);
    for library in libraries.iter().filter(|path| !is_built_in(path)) {
        command.args(library_arguments(library));
    }
    let outcome = command.args(["-lm", "-pthread"]).output().map_err(|error| {
        Diagnostic::error(format!("cannot run the linker `{linker}`: {error}"))
            .help("install a C compiler, or name one in the environment variable CC")
    })?;
    if outcome.status.success() {
        return fs::read(&output).map_err(|error| Diagnostic::error(format!("`{linker}` made no file: {error}")));
    }
    let (ir, said) = (&unit.ir, String::from_utf8_lossy(&outcome.stderr));
    let is_missing = |name: &str| {
        let is_named = |line: &str| line.contains("undefined") && line.trim_end_matches('\'').ends_with(name);
        symbols::system(name).is_none() && said.lines().any(is_named)
    };
    Err(match unit.imports.iter().find(|(name, _)| is_missing(name.as_str(ir))) {
        Some(&(name, used)) => Diagnostic::error(format!("nothing defines the symbol `{}`", name.as_str(ir)))
            .at(ir, used)
            .help("name its library with `--shared-libs`, or use `--emit=object` and link it yourself"),
        None => {
            Diagnostic::error(format!("`{linker}` failed to link ({})\n{said}", outcome.status).trim_end().to_owned())
        }
    })
}

/// A bare file name is left to the linker's search. Any other library is sought at run time where it is now.
fn library_arguments(library: &Path) -> Vec<OsString> {
    match std::path::absolute(library) {
        Ok(path) if library.components().count() > 1 => {
            let folder = path.parent().unwrap_or(&path).into();
            vec![path.into(), "-Xlinker".into(), "-rpath".into(), "-Xlinker".into(), folder]
        }
        _ => vec![["-l:".as_ref(), library.as_os_str()].into_iter().collect()],
    }
}
