//! The reader of bytecode.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    stratir_fuzz::check(|context| stratir_bytecode::read(context, "input", bytes));
});
