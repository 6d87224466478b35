//! Replacing a file whole or not at all.

use std::fs::{self, File, OpenOptions, Permissions};
use std::io::{self, Seek, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, CWD, linkat};

/// Names for files that the process has open. Whoever opened them goes on writing to the same file.
const DESCRIPTORS: [&str; 4] = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"];

/// The contents go to a file with no name, which not even SIGKILL can leave behind, and get the name when they are
/// whole. The file keeps its mode, and a link to it stays a link. A device or pipe is written in place.
pub(super) fn replace_file(
    path: &Path,
    is_executable: bool,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let existing = match path.metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        other => Some(other?),
    };
    if existing.as_ref().is_some_and(|it| !it.is_file()) || DESCRIPTORS.iter().any(|name| path.starts_with(name)) {
        return write(&mut OpenOptions::new().append(true).open(path)?);
    }
    let path = follow_links(std::path::absolute(path)?);
    let folder = path.parent().unwrap_or(&path);
    let mut draft = tempfile::tempfile_in(folder)?;
    write(&mut draft)?;

    let _hold = stratir_exec::runner::interrupts::hold();
    let settle_mode = |file: &File| {
        let mode = existing.clone().map_or_else(|| file.metadata(), Ok)?.permissions().mode();
        let wanted = if is_executable { mode | (mode & 0o444) >> 2 } else { mode };
        let is_right = file.metadata()?.permissions().mode() == wanted;
        if is_right { Ok(()) } else { file.set_permissions(Permissions::from_mode(wanted)) }
    };
    settle_mode(&draft)?;
    // A link cannot replace a file, and a rename needs a name to start from.
    let named = tempfile::Builder::new().make_in(folder, |temporary| {
        let descriptor = format!("/proc/self/fd/{}", draft.as_raw_fd());
        match linkat(CWD, descriptor, CWD, temporary, AtFlags::SYMLINK_FOLLOW) {
            Ok(()) => Ok(None),
            // Only Linux can name such a file, and not on every file system.
            Err(_) => File::create_new(temporary).map(Some),
        }
    })?;
    if let Some(mut copy) = named.as_file().as_ref() {
        settle_mode(copy)?;
        draft.rewind()?;
        io::copy(&mut draft, &mut copy)?;
    }
    named.persist(&path).map(drop).map_err(|error| error.error)
}

/// Where a chain of links that is known to have an end leads, whether or not there is a file yet.
fn follow_links(mut path: PathBuf) -> PathBuf {
    while let Ok(target) = fs::read_link(&path) {
        path.pop();
        path.push(target);
    }
    path
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_process_that_is_killed_while_it_writes_leaves_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out");
        let write = |out: &mut dyn Write| {
            out.write_all(b"half")?;
            assert_eq!(folder.path().read_dir()?.count(), 0);
            out.write_all(b" and half")
        };
        replace_file(&path, false, write).unwrap();
        assert_eq!(fs::read_to_string(path).unwrap(), "half and half");
    }
}
