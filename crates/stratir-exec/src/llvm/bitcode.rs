//! From LLVM's bitcode to its text.
//!
//! LLVM's reader trusts its input, and crashes on some damaged files. So it runs in a child process.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::AsRawFd;
use std::ptr::null_mut;

use stratir_ir::{Diagnostic, Result};

use super::{Error, Library, fatal};

/// The last byte that the child writes says what the bytes before it are.
const TEXT: u8 = 0xFE;
const COMPLAINT: u8 = 0xFF;

pub(crate) fn bitcode_text(name: &str, bytes: Vec<u8>) -> Result<Vec<u8>> {
    let failed = |reason: String| Diagnostic::error(format!("cannot read the bitcode in `{name}`: {reason}"));
    let library = Library::find().map_err(|missing| {
        failed(missing.to_string()).help("text needs no LLVM: use `llvm-dis`, or compile with `-S -emit-llvm`")
    })?;
    let mut answer = ask_child(library, bytes).map_err(|error| failed(error.to_string()))?;
    match answer.pop() {
        Some(TEXT) => Ok(answer),
        Some(COMPLAINT) => Err(failed(String::from_utf8_lossy(&answer).into_owned())
            .help("the file is damaged, or is from a later LLVM than the library that was found")),
        _ => Err(failed("the file is damaged".into())),
    }
}

fn ask_child(library: &'static Library, bitcode: Vec<u8>) -> io::Result<Vec<u8>> {
    let ((mut reader, mut writer), nowhere) = (io::pipe()?, File::create("/dev/null")?);
    // SAFETY: the child uses only the allocator and an LLVM context of its own, and never returns to the caller.
    let child = unsafe { libc::fork() };
    if child < 0 {
        return Err(io::Error::last_os_error());
    } else if child == 0 {
        // SAFETY: both descriptors are open. LLVM's last words are of no use to someone with a damaged file.
        unsafe { libc::dup2(nowhere.as_raw_fd(), libc::STDERR_FILENO) };
        let (text, mark) = match fatal::contain(move || disassemble(library, &bitcode)) {
            Ok(text) => (text, TEXT),
            Err(Error::Invalid(reason) | Error::Codegen(reason)) => (reason, COMPLAINT),
            Err(other) => (other.to_string(), COMPLAINT),
        };
        _ = writer.write_all(text.as_bytes()).and_then(|()| writer.write_all(&[mark]));
        // SAFETY: this ends the child without running what the parent has registered for its own exit.
        unsafe { libc::_exit(0) }
    }
    drop(writer);
    let mut answer = Vec::new();
    let read = reader.read_to_end(&mut answer);
    drop(reader);
    // SAFETY: `child` is ours, and its status is not asked for.
    unsafe { libc::waitpid(child, null_mut(), 0) };
    read.map(|_| answer)
}

/// Frees nothing, as the process is about to end.
fn disassemble(library: &Library, bitcode: &[u8]) -> Result<String, Error> {
    let (api, mut module, mut message) = (&library.api, null_mut(), null_mut());
    // SAFETY: the buffer is a copy of live bytes, and the module is used only if it has been made.
    unsafe {
        let buffer = (api.LLVMCreateMemoryBufferWithMemoryRangeCopy)(bitcode.as_ptr(), bitcode.len(), c"".as_ptr());
        if (library.parse)((api.LLVMContextCreate)(), buffer, &mut module, &mut message) != 0 {
            return Err(Error::Invalid(api.take_message(message).trim_start_matches("error: ").to_owned()));
        }
        Ok(api.take_message((api.LLVMPrintModuleToString)(module)))
    }
}
