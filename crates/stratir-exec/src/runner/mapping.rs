//! Reading a large input without copying it, for a process that ends with its command.

use std::fs::File;
use std::os::fd::AsRawFd;

/// A smaller file costs little to copy.
const SMALLEST: u64 = 4 << 20;

extern "C" fn report_truncation(_: libc::c_int) {
    const MESSAGE: &str = "error: the input file was cut short, or could not be read, while it was in use\n";
    // SAFETY: both functions may be called from a signal handler, and the message is static.
    unsafe {
        libc::write(libc::STDERR_FILENO, MESSAGE.as_ptr().cast(), MESSAGE.len());
        libc::_exit(1);
    }
}

/// The contents of a file, until the process ends.
#[derive(Clone, Copy)]
pub struct Mapping(&'static [u8]);

impl Mapping {
    /// The contents.
    pub fn bytes(self) -> &'static [u8] {
        self.0
    }

    /// Takes the pages out of the process's memory. Those that a message needs come back by themselves.
    pub fn evict(self) {
        // SAFETY: the range is a whole mapping of a file that has never been written to, so its contents stay.
        unsafe { libc::madvise(self.0.as_ptr().cast_mut().cast(), self.0.len(), libc::MADV_DONTNEED) };
    }
}

/// Maps a large regular file. `None` if it should be read in the usual way.
pub fn map(file: &File) -> Option<Mapping> {
    let length = file.metadata().ok().filter(|it| it.is_file() && it.len() >= SMALLEST)?.len().try_into().ok()?;
    // SAFETY: a new, private and read-only mapping that is never removed. As for any compiler, the file must not be
    // written to meanwhile; the commands themselves replace a file and never write into it. Pages that are lost to
    // truncation end the process with a message.
    unsafe {
        let start = libc::mmap(std::ptr::null_mut(), length, libc::PROT_READ, libc::MAP_PRIVATE, file.as_raw_fd(), 0);
        if start == libc::MAP_FAILED {
            return None;
        }
        libc::signal(libc::SIGBUS, report_truncation as extern "C" fn(_) as libc::sighandler_t);
        Some(Mapping(std::slice::from_raw_parts(start.cast(), length)))
    }
}
