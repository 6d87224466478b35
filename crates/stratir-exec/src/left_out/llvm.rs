//! What stands for the LLVM back end in a build without it. There is never a [`Library`] to compile with.

use std::fmt;

use stratir_ir::Diagnostic;

use crate::OptLevel;

pub(crate) enum Library {}

impl Library {
    pub(crate) fn find() -> Result<&'static Self, &'static LeftOut> {
        Err(&LeftOut)
    }
}

pub(crate) struct LeftOut;

impl LeftOut {
    pub(crate) fn excuse(&self) -> Option<&'static str> {
        Some("this build leaves out the LLVM back end")
    }
}

impl fmt::Display for LeftOut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("this build leaves out the LLVM back end; turn on Stratir's Cargo feature `llvm`")
    }
}

pub(crate) enum Jit {}

impl Jit {
    pub(crate) fn compile(library: &Library, _: String, _: OptLevel, _: impl Iterator) -> Result<Self, LeftOut> {
        match *library {}
    }

    pub(crate) fn lookup(&self, _: &str) -> Option<usize> {
        match *self {}
    }
}

pub(crate) struct Processor {
    pub(crate) triple: Option<String>,
    pub(crate) name: String,
}

#[derive(Clone, Copy)]
pub(crate) enum Format {
    Object,
    Assembly,
    Ir,
}

pub(crate) fn compile_file(
    library: &Library,
    _: String,
    _: OptLevel,
    _: Processor,
    _: Format,
) -> Result<Vec<u8>, LeftOut> {
    match *library {}
}

pub(crate) fn bitcode_text(name: &str, _: Vec<u8>) -> Result<Vec<u8>, Diagnostic> {
    Err(Diagnostic::error(format!("cannot read the bitcode in `{name}`: {LeftOut}")))
}
