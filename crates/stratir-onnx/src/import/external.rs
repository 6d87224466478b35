//! Weights that are kept in files beside the model.
//!
//! The model names those files, and a model may come from anyone. So only plain files inside its own folder are read.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Component, Path, PathBuf};

use stratir_ir::{Bytes, Diagnostic, Result, ensure};

use super::proto::Entry;

/// The `size` bytes that a tensor's `entries` point at. Errors follow the tensor's name.
pub(super) fn read(folder: Option<&Path>, entries: &[Entry], size: usize) -> Result<Bytes> {
    let entry = |key: &str| entries.iter().rfind(|entry| entry.key == key).map(|entry| entry.value.as_str());
    let number = |key: &str| {
        let text = entry(key).unwrap_or("0");
        text.parse::<u64>()
            .map_err(|_| Diagnostic::error(format!("has the {key} `{text}`, which is no count of bytes")))
    };
    let (location, offset, length) = (entry("location").unwrap_or_default(), number("offset")?, number("length")?);
    // Writers put a length of zero for none.
    ensure!(length == 0 || length == size as u64, "needs {size} bytes, but is said to have {length} in `{location}`");

    let path = locate(folder, location)?;
    let unreadable = |error| Diagnostic::error(format!("is kept in `{location}`, which cannot be read: {error}"));
    let mut file = File::open(path).map_err(unreadable)?;
    let available = file.metadata().map_err(unreadable)?.len();
    ensure!(
        offset.checked_add(size as u64).is_some_and(|end| end <= available),
        "needs {size} bytes from offset {offset} of `{location}`, which has only {available}"
    );
    let mut outcome = Ok(());
    let bytes = Bytes::with(size, |buffer| {
        outcome = file.seek(SeekFrom::Start(offset)).and_then(|_| file.read_exact(buffer));
    });
    outcome.map_err(unreadable)?;
    Ok(bytes)
}

/// The real path of the file `location` in `folder`.
fn locate(folder: Option<&Path>, location: &str) -> Result<PathBuf> {
    ensure!(!location.is_empty(), "is kept in another file, but does not say in which");
    let refused = |why: &str| Diagnostic::error(format!("is kept in `{location}`, {why}"));
    let outside = |why: &str| refused(&format!("{why}; weights are read only from the model's own folder"));
    let folder = folder.ok_or_else(|| refused("but the model has no folder to look in"))?;
    if !Path::new(location).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
        return Err(outside("a path that is absolute or has `..` in it"));
    }
    let path = folder.join(location);
    let missing = |error| refused(&format!("which cannot be found at `{}`: {error}", path.display()));
    // The folder of a bare file name is the empty path, which only resolves with something after it.
    let (root, real) = (folder.join(".").canonicalize().map_err(missing)?, path.canonicalize().map_err(missing)?);
    if !real.starts_with(root) {
        return Err(outside("a link that leads elsewhere"));
    }
    // Opening a pipe would wait for ever.
    if !real.is_file() {
        return Err(refused("which is not a plain file"));
    }
    Ok(real)
}
