//! Stratir's execution engine, its Cranelift and LLVM back ends, and its runtime.

#![allow(dead_code)]
#![allow(unsafe_code, reason = "the engine loads libraries and runs generated code")]

mod cranelift;
mod libcalls;
mod llvm;
mod platform;
mod runtime;
mod symbols;
