//! The parser, the verifier and the printer of MLIR text.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    stratir_fuzz::check(|context| stratir_ir::Ir::parse(context, "input", bytes));
});
