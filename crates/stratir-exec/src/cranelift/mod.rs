//! The built-in back end: from a verified module in the LLVM dialect to machine code, through Cranelift.
//!
//! Cranelift has five integer types and two float types that work everywhere, and little else. All the rest is
//! legalised by one rule: a value is a list of scalar lanes. A struct, an array or a vector is the lanes of its
//! elements in order, so that taking one apart or putting one together makes no code.
//!
//! | file | job |
//! | --- | --- |
//! | `layout`, `shape` | the lanes of a type, and where they lie in memory |
//! | `emit`, `integer`, `float` | arithmetic on single lanes; these know nothing of ops |
//! | `function`, `call`, `variadic`, `memory`, `masked`, `vector`, `intrinsic` | the ops of a function |
//! | `data` | constants and the initializers of globals, as bytes |
//! | `program` | compiling all functions, and handing them to any Cranelift module |
//! | `jit` | placing them in this process |
//! | `object` | writing them to an object file |
//!
//! Only 64-bit little-endian targets are served.

mod call;
mod data;
mod emit;
mod float;
mod function;
mod integer;
mod intrinsic;
mod jit;
mod layout;
mod masked;
mod memory;
mod object;
mod program;
mod shape;
#[cfg(test)]
mod tests;
mod variadic;
mod vector;

use std::fmt::Display;

use stratir_ir::Diagnostic;

pub(crate) use self::jit::Jit;
pub(crate) use self::object::compile_object;

/// The refusal of something that LLVM can compile. Whoever knows the op adds its place.
fn unsupported(what: impl Display) -> Diagnostic {
    Diagnostic::error(format!("the Cranelift back end cannot compile {what}")).help("use `--backend=llvm`")
}
