//! What stands for the Cranelift back end in a build without it.

use stratir_ir::{Diagnostic, Ir, Result};

pub(crate) enum Jit {}

impl Jit {
    pub(crate) fn compile(_: &Ir, _: bool, _: &[(String, usize)]) -> Result<Self> {
        Err(left_out())
    }

    pub(crate) fn lookup(&self, _: &str) -> Option<usize> {
        match *self {}
    }
}

pub(crate) fn compile_object(_: &Ir, _: bool, _: Option<&str>) -> Result<Vec<u8>> {
    Err(left_out())
}

fn left_out() -> Diagnostic {
    Diagnostic::error("this build leaves out the Cranelift back end; turn on Stratir's Cargo feature `cranelift`")
}
