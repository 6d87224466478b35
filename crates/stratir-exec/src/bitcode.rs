//! Telling LLVM's bitcode, which only its library reads, from its text.

use stratir_ir::Result;

/// How a file starts: bare, or in Apple's wrapper.
const MAGIC: [&[u8]; 2] = [b"BC\xC0\xDE", b"\xDE\xC0\x17\x0B"];

/// The LLVM IR text of a file: its own bytes, or if those are bitcode, what LLVM's library makes of them.
pub fn llvm_ir_text(name: &str, bytes: Vec<u8>) -> Result<Vec<u8>> {
    if MAGIC.iter().any(|magic| bytes.starts_with(magic)) { crate::llvm::bitcode_text(name, bytes) } else { Ok(bytes) }
}
