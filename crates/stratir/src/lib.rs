//! MLIR, rebuilt in Rust: read, write, rewrite, lower and run MLIR 22 with nothing but cargo.
//!
//! | to | see |
//! | --- | --- |
//! | read and print text | [`Ir::parse`], [`Ir::print`] |
//! | look at and change IR | [`Op`], [`Value`], [`Block`], [`Region`], [`Type`], [`Attribute`], [`Builder`] |
//! | define a dialect | [`macro@dialect`], [`macro@op`], [`macro@ty`], [`macro@attribute`], [`macro@enumeration`] |
//! | rewrite | [`Patterns`], [`Rewriter`], [`Conversion`] |
//! | write and run passes | [`macro@pass`], [`Pipeline`], [`passes`] |
//! | use the built-in dialects | [`dialects`] |
//! | lower to LLVM, and read and write its IR | [`llvm`] |
//! | compile and call | [`exec`] |
//!
//! ```
//! use stratir::prelude::*;
//!
//! let context = stratir::context();
//! let mut ir = Ir::parse(&context, "example.mlir", "func.func private @unused(i32)")?;
//! Pipeline::parse(&context, "builtin.module(symbol-dce)")?.run(&mut ir)?;
//! assert_eq!(ir.to_string(), "module {\n}\n");
//! # Ok::<(), Diagnostic>(())
//! ```
//!
//! # Cargo features
//!
//! All are on by default.
//!
//! | feature | adds |
//! | --- | --- |
//! | `cranelift` | the built-in back end |
//! | `llvm` | the back end that loads LLVM; the LLVM dialect, its import and its export are always there |
//! | `tensors` | the tensor, linalg, complex and bufferization dialects |
//! | `onnx` | the module `onnx`, and `tensors` |
//! | `driver` | the modules `driver` and `lsp`, and the binary |
//! | `mimalloc` | the binary's allocator; a library has no use for it |

#[cfg(feature = "driver")]
pub mod driver;
#[cfg(all(feature = "driver", not(feature = "onnx")))]
#[path = "driver/no_onnx.rs"]
mod onnx;

pub use stratir_bytecode as bytecode;
pub use stratir_exec as exec;
pub use stratir_ir::*;
#[cfg(feature = "driver")]
pub use stratir_lsp as lsp;
pub use stratir_migrate as migrate;
#[cfg(feature = "onnx")]
pub use stratir_onnx as onnx;
pub use stratir_optimize as optimize;
#[doc(hidden)]
pub use stratir_transform::__private;
pub use stratir_transform::{prelude, *};

/// The built-in dialects, a module each, with their ops, types, attributes and passes.
///
/// Names follow from MLIR's: `arith.addi` is `arith::AddI`, `convert-scf-to-cf` is `scf::ConvertScfToCf`, and the
/// dialect itself is `scf::ScfDialect`. A pass starts as its `default()`, and its fields are its options.
pub mod dialects {
    pub use stratir_dialects::{affine, arith, cf, elementwise, func, index, math, memref, scf, ub, vector};
    pub use stratir_llvm::{dialect as llvm, dlti};
    #[cfg(feature = "tensors")]
    pub use stratir_tensor::{bufferization, complex, linalg, tensor};

    /// Registers all of these dialects, and their lowerings to LLVM.
    pub fn register(context: &crate::Context) {
        stratir_dialects::register(context);
        stratir_llvm::register(context);
        #[cfg(feature = "tensors")]
        stratir_tensor::register(context);
    }
}

/// The ways into and out of the [LLVM dialect](dialects::llvm).
pub mod llvm {
    pub use stratir_llvm::{export, import, lower};
}

/// A context that knows the built-in dialects and their passes: all that the Cargo features leave in.
pub fn context() -> Context {
    let context = Context::new();
    dialects::register(&context);
    stratir_optimize::register(&context);
    #[cfg(feature = "onnx")]
    stratir_onnx::register(&context);
    context
}

/// Keeps the README's example compiling and right.
#[cfg(doctest)]
#[doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]
struct Readme;
