//! [`Bufferizable`] for the ops of the tensor, linalg, vector and bufferization dialects.

mod own;
mod structured;
mod tensors;
mod vectors;
mod views;

use stratir::prelude::*;
use stratir_dialects::memref::{self, Mixed};
use stratir_dialects::vector;

use super::{
    AllocTensor, Bufferizable, Bufferizer, DeallocTensor, MaterializeInDestination, ToBuffer, ToTensor, identity_buffer,
};
use crate::{linalg, tensor};

/// How to bufferize an op: by its own interface, as an op of these dialects, or as a [`Structured`](linalg::Structured) one.
pub(crate) fn model_of(op: Op, ir: &Ir) -> Option<Box<dyn Bufferizable>> {
    macro_rules! first_of {
        ($($kind:ty),*) => {$(
            if let Some(op) = op.cast::<$kind>(ir) {
                return Some(Box::new(op));
            }
        )*};
    }
    if let Some(own) = op.interface(ir) {
        return Some(own);
    }
    first_of!(ToTensor, ToBuffer, AllocTensor, DeallocTensor, MaterializeInDestination, linalg::Softmax);
    first_of!(tensor::Empty, tensor::Extract, tensor::Insert, tensor::Dim, tensor::Rank, tensor::Cast, tensor::Bitcast);
    first_of!(tensor::ExtractSlice, tensor::InsertSlice, tensor::ParallelInsertSlice, tensor::Pad, tensor::Concat);
    first_of!(tensor::ExpandShape, tensor::CollapseShape, tensor::Reshape, tensor::Gather, tensor::Scatter);
    first_of!(tensor::FromElements, tensor::Generate, tensor::Splat);
    first_of!(
        vector::TransferRead,
        vector::TransferWrite,
        vector::Gather,
        vector::Scatter,
        vector::Mask,
        vector::Yield
    );
    Some(Box::new(structured::Nest { op, structured: op.interface(ir)? }))
}

/// The sizes of a ranked memref.
fn sizes(b: &mut impl Build, buffer: Value) -> Vec<Mixed> {
    let shape = buffer.ty(b).shape(b).unwrap_or_default().to_vec();
    let size = |(dimension, size)| {
        if size != DYNAMIC {
            return Mixed::Static(size);
        }
        let index = Mixed::Static(dimension).materialize(b);
        memref::Dim::build(b, buffer, index).into()
    };
    (0..).zip(shape).map(size).collect()
}

/// The type of a new buffer for `tensor`, in the default memory space.
fn new_buffer_type(b: &Bufferizer, tensor: Value) -> Result<Type> {
    Ok(identity_buffer(b, tensor.ty(b), b.default_memory_space(tensor)?))
}

/// The type of a row-major buffer for `tensor`, in the memory space of `neighbour`.
fn buffer_type_beside(b: &mut Bufferizer, tensor: Value, neighbour: Value) -> Result<Type> {
    let memory_space = b.buffer_type(neighbour)?.memory_space(b);
    Ok(identity_buffer(b, tensor.ty(b), memory_space))
}

/// A new buffer of type `ty` with the contents of a ranked memref.
fn copy_of(b: &mut Bufferizer, buffer: Value, ty: Type) -> Value {
    let dynamic = Mixed::split(&sizes(b, buffer)).1;
    let copy = b.allocate(ty, &dynamic);
    memref::Copy::create(b, buffer, copy);
    copy
}

/// Replaces an op by one of its kind on buffers. Each tensor result becomes the buffer of its destination.
fn same_on_buffers(model: &dyn Bufferizable, b: &mut Bufferizer) -> Result<()> {
    let op: Op = **model;
    let mut state = op.state(b);
    state.operands = b.buffers(&state.operands)?;
    state.result_types.retain(|ty| !ty.is_tensor(b));
    let new = b.insert(&state);
    if state.regions > 0 {
        new.swap_regions(b, op);
    }
    let mut others = new.results(b).into_iter();
    let result = |result| model.destination(b, result).map(|operand| state.operands[operand]).or_else(|| others.next());
    let results: Values = (0..op.result_count(b)).filter_map(result).collect();
    b.replace(op, &results)
}
