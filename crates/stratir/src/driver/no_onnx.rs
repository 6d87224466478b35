//! What the commands find in place of the module `onnx`, in a build without it.

use std::path::Path;

use crate::{Context, Diagnostic, Ir, Result};

pub(crate) struct Sample;

impl Sample {
    pub(crate) fn new(_: &str, _: &[i64]) -> Self {
        Self
    }

    pub(crate) fn bytes(self, _: &[u8]) -> Self {
        self
    }
}

pub(crate) fn import(_: &Context, _: &Path) -> Result<Ir> {
    Err(left_out())
}

pub(crate) fn import_bytes(_: &Context, _: &str, _: Vec<u8>, _: Option<&Path>) -> Result<Ir> {
    Err(left_out())
}

pub(crate) fn specialize(_: &mut Ir, _: &str, _: &[Sample]) -> Result<Vec<String>> {
    Err(left_out())
}

fn left_out() -> Diagnostic {
    Diagnostic::error("this build leaves out ONNX; turn on Stratir's Cargo feature `onnx`")
}
