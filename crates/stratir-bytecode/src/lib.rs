//! MLIR bytecode, both ways: [`write()`] makes version 6, as MLIR 22 does, and [`read()`] takes versions 0 to 6.
//!
//! ```
//! use stratir_ir::{Context, Ir};
//!
//! let context = Context::new();
//! let ir = Ir::parse(&context, "example.mlir", "module @example {}")?;
//! let bytes = stratir_bytecode::write(&ir);
//! assert!(stratir_bytecode::is_bytecode(&bytes));
//! let again = stratir_bytecode::read(&context, "example.mlirbc", &bytes)?;
//! assert_eq!(again.to_string(), ir.to_string());
//! # Ok::<(), stratir_ir::Diagnostic>(())
//! ```

mod format;
mod llvm;
mod properties;
mod read;
mod wire;
mod write;

pub use self::read::read;
pub use self::write::write;

/// Whether a file starts as bytecode does. No text starts that way.
pub fn is_bytecode(bytes: &[u8]) -> bool {
    bytes.starts_with(format::MAGIC)
}
