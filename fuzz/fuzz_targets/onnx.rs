//! The import of ONNX models, with no folder of external weights.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    stratir_fuzz::check(|context| stratir_onnx::import_bytes(context, "input", bytes.to_vec(), None));
});
