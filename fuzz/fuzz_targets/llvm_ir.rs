//! The import of LLVM IR text.

#![no_main]

use stratir_ir::Source;
use stratir_llvm::import::{Options, from_llvm_ir};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    stratir_fuzz::check(|context| {
        let source = Source::new(context, "input", bytes)?;
        Ok(from_llvm_ir(context, &source, &Options::default())?.ir)
    });
});
