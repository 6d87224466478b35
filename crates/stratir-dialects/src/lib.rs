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
pub mod ub;
pub mod vector;

/// Registers every dialect of this crate.
pub fn register(context: &stratir_ir::Context) {
    context.register::<affine::Affine>();
    context.register::<arith::Arith>();
    context.register::<cf::ControlFlow>();
    context.register::<func::FuncDialect>();
    context.register::<index::IndexDialect>();
    context.register::<math::Math>();
    context.register::<memref::MemRef>();
    context.register::<scf::Scf>();
    context.register::<ub::Ub>();
    context.register::<vector::Vector>();
}
