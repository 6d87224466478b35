//! Tensors, and the way from them to fast loops over buffers.

// The macros name everything through `stratir`, which is the crate that users depend on.
extern crate stratir_transform as stratir;

pub mod bufferization;
pub mod complex;
pub mod linalg;
mod recipe;
pub mod tensor;
pub mod tune;

/// Registers every dialect of this crate.
pub fn register(context: &stratir_ir::Context) {
    context.register::<bufferization::Bufferization>();
    context.register::<complex::Complex>();
    context.register::<linalg::Linalg>();
    context.register::<tensor::Tensor>();
    bufferization::attach_control_flow(context);
}
