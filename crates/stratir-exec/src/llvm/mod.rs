//! The optimising back end: LLVM 19 or later, loaded at run time through its C interface.
//!
//! [`Library::find`] loads it, and [`Jit::compile`] takes LLVM IR text through two steps: `codegen` makes an object
//! file for the host, and `jit` links that into the process with ORC. Going through an object keeps to the part of
//! the C interface that is the same in all these versions, and lets us choose the code generator's level.

mod api;
mod bitcode;
mod codegen;
mod fatal;
mod jit;
mod library;
#[cfg(test)]
mod tests;

use std::fmt;

pub(crate) use self::bitcode::bitcode_text;
pub(crate) use self::codegen::{Format, Processor, compile_file};
pub(crate) use self::{jit::Jit, library::Library};
use crate::OptLevel;

/// Why a module did not compile.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Error {
    /// The text does not parse or verify.
    Invalid(String),
    /// The module is valid, but cannot be compiled for this machine.
    Codegen(String),
    /// The code refers to these symbols, in alphabetical order, and nothing defines them.
    Undefined(Vec<String>),
    /// The code could not be placed in memory.
    Link(String),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Invalid(reason) => write!(f, "LLVM rejects the module: {reason}"),
            Self::Codegen(reason) => write!(f, "LLVM cannot compile the module for this machine: {reason}"),
            Self::Undefined(names) => write!(f, "nothing defines `{}`", names.join("`, `")),
            Self::Link(reason) => write!(f, "LLVM cannot link the compiled code: {reason}"),
        }
    }
}

impl std::error::Error for Error {}
