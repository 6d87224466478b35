//! `stratir translate`

use clap::Args;

use super::io::{Input, Output, Streams, Switch};
use super::{Driver, Failure};
use crate::Context;
use crate::text::PrintOptions;

#[derive(Args)]
pub(super) struct Translate {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    output: Output,
    /// Write a module of the LLVM dialect as LLVM IR text
    #[arg(long, required_unless_present = "import_llvm", conflicts_with = "import_llvm")]
    mlir_to_llvmir: bool,
    /// Write LLVM IR that LLVM 14 can read, with typed pointers
    #[arg(long, switch = false, conflicts_with = "import_llvm")]
    typed_pointers: bool,
    /// Read LLVM IR, as text or bitcode, and write it as a module of the LLVM dialect
    #[arg(long)]
    import_llvm: bool,
    #[command(flatten)]
    import: Import,
}

#[derive(Args)]
#[command(next_help_heading = "With --import-llvm")]
struct Import {
    /// Make every intrinsic a `llvm.call_intrinsic`
    #[arg(long, switch = false, conflicts_with = "mlir_to_llvmir")]
    prefer_unregistered_intrinsics: bool,
    /// Make named structs literal ones
    #[arg(long, switch = false, conflicts_with = "mlir_to_llvmir")]
    import_structs_as_literals: bool,
    /// Leave out the members of the composite types of debug info
    #[arg(long, switch = false, conflicts_with = "mlir_to_llvmir")]
    drop_di_composite_type_elements: bool,
    /// Print every op in the generic form
    #[arg(long, switch = false, conflicts_with = "mlir_to_llvmir")]
    mlir_print_op_generic: bool,
    /// Print the location of every op
    #[arg(long, switch = false, conflicts_with = "mlir_to_llvmir")]
    mlir_print_debuginfo: bool,
    /// Print attributes and types in place, with no aliases
    #[arg(long, switch = false, conflicts_with = "mlir_to_llvmir")]
    mlir_print_local_scope: bool,
}

impl Translate {
    pub fn execute(self, driver: Driver, context: Context, streams: &mut Streams) -> Result<(), Failure> {
        if self.import_llvm {
            return self.import(driver, context, streams);
        }
        let ir = self.input.load(&context)?;
        let mut options = stratir_llvm::export::Options::default();
        options.typed_pointers = self.typed_pointers;
        let text = stratir_llvm::export::to_llvm_ir_with(&ir, &options)?;
        self.output.write(streams, |out| out.write_all(text.as_bytes()))?;
        driver.discard((ir, context));
        Ok(())
    }

    fn import(self, driver: Driver, context: Context, streams: &mut Streams) -> Result<(), Failure> {
        let mut options = stratir_llvm::import::Options::default();
        options.prefer_unregistered_intrinsics = self.import.prefer_unregistered_intrinsics;
        options.structs_as_literals = self.import.import_structs_as_literals;
        options.drop_composite_type_elements = self.import.drop_di_composite_type_elements;
        let imported = stratir_llvm::import::from_llvm_ir(&context, &self.input.read_llvm_ir(&context)?, &options)?;
        imported.warnings.iter().for_each(|warning| streams.report(warning));
        let mut print = PrintOptions::default();
        print.generic = self.import.mlir_print_op_generic;
        print.locations = self.import.mlir_print_debuginfo;
        print.local_scope = self.import.mlir_print_local_scope;
        print.assume_verified = true;
        self.output.write(streams, |out| imported.ir.print(&print, out))?;
        driver.discard((imported.ir, context));
        Ok(())
    }
}
