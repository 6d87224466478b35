//! Stratir's core dialects. Each has a folder, with the same file names in each: `ops`, `syntax` for what is
//! written by hand, `verify`, `fold`, `canonicalize`, and a file for each pass.

// The macros name everything through `stratir`, which is the crate that users depend on.
extern crate stratir_transform as stratir;

pub mod affine;
pub mod arith;
pub mod cf;
pub mod elementwise;
pub mod func;
pub mod index;
pub mod math;
pub mod memref;
pub mod scf;
#[doc(hidden)]
pub mod shaped;
pub mod ub;
pub mod vector;

/// Registers every dialect of this crate.
pub fn register(context: &stratir_ir::Context) {
    context.register::<affine::AffineDialect>();
    context.register::<arith::ArithDialect>();
    context.register::<cf::CfDialect>();
    context.register::<func::FuncDialect>();
    context.register::<index::IndexDialect>();
    context.register::<math::MathDialect>();
    context.register::<memref::MemRefDialect>();
    context.register::<scf::ScfDialect>();
    context.register::<ub::UbDialect>();
    context.register::<vector::VectorDialect>();
}
