//! What the targets that make IR have in common.

use stratir_ir::text::PrintOptions;
use stratir_ir::{Context, Ir, Result};

/// Reads an input in a new context. An error must render, and IR must print as text that parses again.
pub fn check(read: impl FnOnce(&Context) -> Result<Ir>) {
    let context = context();
    let ir = match read(&context) {
        Ok(ir) => ir,
        Err(error) => return drop(error.render(false)),
    };
    for generic in [false, true] {
        let mut options = PrintOptions::default();
        (options.generic, options.locations, options.assume_verified) = (generic, generic, true);
        let mut text = Vec::new();
        ir.print(&options, &mut text).expect("valid IR prints");
        if let Err(error) = Ir::parse(&self::context(), "printed", text) {
            panic!("what was printed does not parse: {}", error.render(false));
        }
    }
}

fn context() -> Context {
    let context = Context::new();
    context.set_threading(false);
    context.set_allows_unregistered_dialects(true);
    stratir_dialects::register(&context);
    stratir_llvm::register(&context);
    stratir_tensor::register(&context);
    stratir_onnx::register(&context);
    context
}
