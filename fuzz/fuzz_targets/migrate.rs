//! The migrator answers any text with new text or with errors.

#![no_main]

use stratir_ir::{Context, Source};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let context = Context::new();
    let Ok(source) = Source::new(&context, "input", bytes) else { return };
    for error in stratir_migrate::migrate(&context, &source).err().iter().flatten().take(3) {
        error.render(false);
    }
});
