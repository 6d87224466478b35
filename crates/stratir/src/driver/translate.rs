//! `stratir translate`

use clap::Args;

use super::io::{Input, Output, Streams, Switch};
use super::{Driver, Failure};
use crate::Context;

#[derive(Args)]
pub(super) struct Translate {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    output: Output,
    /// Write a module of the LLVM dialect as LLVM IR text
    #[arg(long, required = true)]
    mlir_to_llvmir: bool,
    /// Write LLVM IR that LLVM 14 can read, with typed pointers
    #[arg(long, switch = false, requires = "mlir_to_llvmir")]
    typed_pointers: bool,
}

impl Translate {
    pub fn execute(self, driver: Driver, context: Context, streams: &mut Streams) -> Result<(), Failure> {
        let ir = self.input.load(&context)?;
        let mut options = stratir_llvm::export::Options::default();
        options.typed_pointers = self.typed_pointers;
        let text = stratir_llvm::export::to_llvm_ir_with(&ir, &options)?;
        self.output.write(streams, |out| out.write_all(text.as_bytes()))?;
        driver.discard((ir, context));
        Ok(())
    }
}
