//! Stratir's execution engine: it compiles a module into this process, and lets Rust and that code call each other.
//!
//! ```
//! use stratir_exec::{Engine, Options};
//! use stratir_ir::Ir;
//! # let context = stratir_ir::Context::new();
//! # stratir_dialects::register(&context);
//!
//! let text = "
//!     func.func @scale(%numbers: memref<?xf32>, %index: index, %factor: f32) {
//!       %old = memref.load %numbers[%index] : memref<?xf32>
//!       %new = arith.mulf %old, %factor : f32
//!       memref.store %new, %numbers[%index] : memref<?xf32>
//!       return
//!     }";
//! let ir = Ir::parse(&context, "scale.mlir", text)?;
//! // SAFETY: the module has no constructors, and no library is loaded.
//! let engine = unsafe { Engine::compile(ir, &Options::new()) }?;
//! let scale = engine.function::<(&mut [f32], usize, f32), ()>("scale")?;
//!
//! let mut numbers = [1.0, 2.0, 3.0];
//! // SAFETY: the index is within the slice.
//! unsafe { scale.call(&mut numbers, 1, 10.0) }?;
//! assert_eq!(numbers, [1.0, 20.0, 3.0]);
//! # Ok::<(), stratir_ir::Diagnostic>(())
//! ```
//!
//! The engine checks all that types can tell: signatures in both directions, and the sizes and layouts of memrefs.
//! What the code then does is beyond any check, which is why running it is `unsafe`. The traits that stand for those
//! types are sealed.

#![allow(unsafe_code, reason = "the engine loads libraries and runs generated code")]
#![cfg_attr(
    not(all(feature = "cranelift", feature = "llvm")),
    allow(dead_code, reason = "some of what is shared serves only one back end")
)]

mod bitcode;
#[cfg_attr(not(feature = "cranelift"), path = "left_out/cranelift.rs")]
mod cranelift;
mod engine;
mod expand;
mod libcalls;
#[cfg_attr(not(feature = "llvm"), path = "left_out/llvm.rs")]
mod llvm;
mod platform;
#[doc(hidden)]
pub mod runner;
mod runtime;
mod symbols;

use stratir_ir::{Ir, Result};
use stratir_transform::{Pipeline, Tuning};

#[doc(hidden)]
pub use self::bitcode::llvm_ir_text;
pub use self::engine::standalone::{Artifact, Emit, Standalone};
pub use self::engine::{
    Argument, Arguments, Backend, Engine, Function, HostArgument, HostFunction, MemRefDescriptor, OptLevel, Options,
    Results, Returned, Scalar, Tensor, UnrankedMemRefDescriptor, View,
};

/// Lowers a valid module to the LLVM dialect.
fn lower(ir: &mut Ir) -> Result<()> {
    lower_with(ir, &Tuning::default())
}

fn lower_with(ir: &mut Ir, tuning: &Tuning) -> Result<()> {
    // The user's context need not know the dialects that the lowerings and the runtime go through.
    stratir_dialects::register(ir);
    stratir_llvm::register(ir);
    // The runtime and the caller's views pass sizes as the host does.
    let (root, width) = (ir.root(), stratir_llvm::dlti::DataLayout::at(ir, ir.root()).index_width());
    let mut uses_index = false;
    if width != usize::BITS {
        root.walk(ir, |op| {
            let arguments =
                op.regions(ir).into_iter().filter_map(|region| region.entry(ir)).flat_map(|block| block.arguments(ir));
            uses_index |= op
                .results(ir)
                .into_iter()
                .chain(arguments)
                .any(|value| value.ty(ir).is_memref(ir) || value.ty(ir) == stratir_ir::Type::INDEX);
        });
    }
    if uses_index {
        return Err(root.error(ir, format_args!("makes `index` {width} bits wide, and the host's has {}", usize::BITS)));
    }
    Pipeline::tuned_lowering(ir, "llvm", tuning)?.verify_each(false).run(ir)?;
    stratir_llvm::lower::require_lowered(ir)
}
