//! `stratir translate`

use std::io::Write;

use clap::{ArgGroup, Args};

use super::io::{Input, Output, Streams, Switch, parse};
use super::parts::Parts;
use super::printing::Printing;
use super::{Driver, Failure};
use crate::{Context, Ir, Result};

#[derive(Args)]
#[command(group = ArgGroup::new("translation").required(true))]
pub(super) struct Translate {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    output: Output,
    /// Write a module of the LLVM dialect as LLVM IR text; only this takes the flags for test files
    #[arg(long, group = "translation", conflicts_with = "Printing")]
    mlir_to_llvmir: bool,
    /// Write LLVM IR that LLVM 14 can read, with typed pointers
    #[arg(long, switch = false, conflicts_with_all = ["import_llvm", "import_onnx"])]
    typed_pointers: bool,
    /// Read LLVM IR, as text or bitcode, and write it as a module of the LLVM dialect
    #[arg(long, group = "translation", conflicts_with = "Parts")]
    import_llvm: bool,
    /// Read an ONNX model, and write it as a function of the onnx dialect
    #[arg(long, group = "translation", conflicts_with = "Parts")]
    import_onnx: bool,
    #[command(flatten)]
    import: Import,
    #[command(flatten)]
    parts: Parts,
    #[command(flatten)]
    printing: Printing,
}

#[derive(Args)]
#[command(next_help_heading = "With --import-llvm")]
struct Import {
    /// Make every intrinsic a `llvm.call_intrinsic`
    #[arg(long, switch = false, conflicts_with_all = ["mlir_to_llvmir", "import_onnx"])]
    prefer_unregistered_intrinsics: bool,
    /// Make named structs literal ones
    #[arg(long, switch = false, conflicts_with_all = ["mlir_to_llvmir", "import_onnx"])]
    import_structs_as_literals: bool,
    /// Leave out the members of the composite types of debug info
    #[arg(long, switch = false, conflicts_with_all = ["mlir_to_llvmir", "import_onnx"])]
    drop_di_composite_type_elements: bool,
}

impl Translate {
    pub fn execute(self, driver: Driver, context: Context, streams: &mut Streams) -> Result<(), Failure> {
        if !self.mlir_to_llvmir {
            let ir = if self.import_onnx { self.input.import_onnx(&context)? } else { self.import(&context, streams)? };
            self.output.write(streams, |out| ir.print(&self.printing.options(), out))?;
            driver.discard((ir, context));
            return Ok(());
        }
        let (source, mut options) = (self.input.read(driver, &context)?, stratir_llvm::export::Options::default());
        options.typed_pointers = self.typed_pointers;
        let export = |part| {
            let ir = parse(&context, &source, part)?;
            stratir_llvm::export::to_llvm_ir_with(&ir, &options).map(|text| (text, ir))
        };
        let write = |(text, _): &(String, Ir), out: &mut dyn Write| out.write_all(text.as_bytes());
        let results = self.parts.process((&context, &source), (&self.output, streams), "", export, write)?;
        driver.discard((results, context));
        Ok(())
    }

    fn import(&self, context: &Context, streams: &mut Streams) -> Result<Ir> {
        let mut options = stratir_llvm::import::Options::default();
        options.prefer_unregistered_intrinsics = self.import.prefer_unregistered_intrinsics;
        options.structs_as_literals = self.import.import_structs_as_literals;
        options.drop_composite_type_elements = self.import.drop_di_composite_type_elements;
        let imported = stratir_llvm::import::from_llvm_ir(context, &self.input.read_llvm_ir(context)?, &options)?;
        imported.warnings.iter().for_each(|warning| streams.report(warning));
        Ok(imported.ir)
    }
}
