//! Tensors, and the way from them to fast loops over buffers.

// The macros name everything through `stratir`, which is the crate that users depend on.
extern crate stratir_transform as stratir;

pub mod bufferization;
pub mod complex;
pub mod linalg;
mod recipe;
pub mod tensor;
mod tune;

/// Registers every dialect of this crate.
pub fn register(context: &stratir_ir::Context) {
    context.register::<bufferization::BufferizationDialect>();
    context.register::<complex::ComplexDialect>();
    context.register::<linalg::LinalgDialect>();
    context.register::<tensor::TensorDialect>();
    bufferization::attach_control_flow(context);
}
