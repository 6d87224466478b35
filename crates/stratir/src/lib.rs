//! MLIR, rebuilt in Rust: read, write, rewrite, lower and run MLIR 22 with nothing but cargo.
//!
//! | to | see |
//! | --- | --- |
//! | read and print text | [`Ir::parse`], [`Ir::print`] |
//! | look at and change IR | [`Op`], [`Value`], [`Block`], [`Region`], [`Type`], [`Attribute`], [`Builder`] |
//! | define a dialect | [`macro@dialect`], [`macro@op`], [`macro@ty`], [`macro@attribute`], [`macro@enumeration`] |
//! | rewrite | [`Patterns`], [`Rewriter`], [`Conversion`] |
//! | write and run passes | [`macro@pass`], [`Pipeline`], [`passes`] |
//! | use the built-in dialects | [`dialects`], [`llvm`] |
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

pub mod driver;

pub use stratir_bytecode as bytecode;
pub use stratir_dialects as dialects;
pub use stratir_exec as exec;
pub use stratir_ir::*;
pub use stratir_llvm as llvm;
pub use stratir_lsp as lsp;
pub use stratir_migrate as migrate;
pub use stratir_onnx as onnx;
pub use stratir_optimize as optimize;
pub use stratir_tensor as tensors;
#[doc(hidden)]
pub use stratir_transform::__private;
pub use stratir_transform::{prelude, *};

/// A context that knows all built-in dialects and their passes.
pub fn context() -> Context {
    let context = Context::new();
    stratir_dialects::register(&context);
    stratir_llvm::register(&context);
    stratir_tensor::register(&context);
    stratir_optimize::register(&context);
    stratir_onnx::register(&context);
    context
}

/// Keeps the README's example compiling and right.
#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct Readme;
