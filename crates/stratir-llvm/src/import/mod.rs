//! Import of LLVM IR.
#![allow(dead_code)]

mod lexer;
mod nodes;
