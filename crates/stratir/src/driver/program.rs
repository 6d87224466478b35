//! What `run` and `build` compile: MLIR text or an ONNX model, and the inputs that go with it.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use clap::Args;
use clap::builder::{OsStringValueParser, TypedValueParser};

use super::npy;
use crate::exec::runner::{Input, Parameters};
use crate::onnx::{self, Sample};
use crate::{Ir, Result, Source, Walk};

#[derive(Args)]
pub(super) struct Inputs {
    /// An argument of the model or function, by its name or its position, and the NumPy file that holds it
    #[arg(long = "input", value_name = "NAME=FILE.npy", value_parser = OsStringValueParser::new().try_map(named_file))]
    files: Vec<(String, PathBuf)>,
}

impl Inputs {
    pub fn read(&self) -> Result<Vec<Input>> {
        let read = |(name, path): &(String, PathBuf)| {
            Ok(Input { name: name.clone(), origin: path.display().to_string(), array: npy::read(path)? })
        };
        self.files.iter().map(read).collect()
    }
}

/// Splits at the first `=`.
fn named_file(text: OsString) -> Result<(String, PathBuf), &'static str> {
    let mut parts = text.as_bytes().splitn(2, |&byte| byte == b'=').filter(|part| !part.is_empty());
    let (name, path) = parts.next().zip(parts.next()).ok_or("it must be an argument's name, `=` and a file")?;
    Ok((String::from_utf8_lossy(name).into_owned(), OsStr::from_bytes(path).into()))
}

/// A verified module.
pub(super) struct Program {
    pub ir: Ir,
    /// Its text, unless it was imported.
    pub source: Option<Source>,
}

impl Program {
    /// Whether the function is an ONNX graph, imported or written.
    pub fn is_model(&self, entry: &str) -> bool {
        let ir = &self.ir;
        let is_onnx = |op: crate::Op| if op.dialect(ir) == "onnx" { Walk::Stop } else { Walk::Enter };
        self.source.is_none() || ir.root().find_symbol(ir, entry).is_some_and(|it| it.walk(ir, is_onnx).is_some())
    }

    /// Fixes a model's shapes by the inputs, and gives back those that it still takes. `needs_all` is for a model that
    /// is about to run.
    pub fn specialize(&mut self, entry: &str, inputs: Vec<Input>, needs_all: bool) -> Result<Vec<Input>> {
        // The compiler has the best words for a function that is not there.
        let Some(parameters) = Parameters::of(&self.ir, entry, self.source.as_ref()) else { return Ok(inputs) };
        let mut inputs = parameters.check(&self.ir, inputs, needs_all)?;
        parameters.record_names(&mut self.ir);
        let samples = inputs.iter().map(|Input { name, array, .. }| {
            let shape: Vec<_> = array.shape.iter().map(|&size| size as i64).collect();
            Sample::new(name, &shape).bytes(&array.bytes)
        });
        let fixed = onnx::specialize(&mut self.ir, entry, &samples.collect::<Vec<_>>())?;
        inputs.retain(|input| !fixed.contains(&input.name));
        Ok(inputs)
    }
}
