//! Stratir's LLVM dialect, the lowerings into it, and export to LLVM IR.

// The macros name everything through `stratir`, which is the crate that users depend on.
extern crate stratir_transform as stratir;

pub mod dialect;
pub mod dlti;
pub mod export;
pub mod import;
pub mod lower;

/// Registers the LLVM dialect, and with it `dlti` and the lowerings.
pub fn register(context: &stratir_ir::Context) {
    context.register::<dialect::LlvmDialect>();
    context.register::<dlti::DltiDialect>();
    context.register::<lower::Lowerings>();
}
