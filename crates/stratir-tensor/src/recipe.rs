//! The passes by which a derived pipeline gets from tensors and structured ops to loops over buffers.

use stratir::passes::{Canonicalize, Cse};
use stratir::prelude::*;
use stratir::{Recipe, Tuning};
use stratir_llvm::lower::ConvertScfParallelToThreads;

use crate::bufferization::{self, Bufferizable, LayoutChoice};
use crate::linalg::{self, Structured};
use crate::tune::{LinalgTileContractions, LinalgVectorize};

pub(crate) const RECIPE: Recipe = Recipe::new(
    &["tensor", "linalg", "bufferization"],
    &[
        "affine",
        "arith",
        "cf",
        "complex",
        "func",
        "math",
        "memref",
        "memref.collapse_shape",
        "memref.expand_shape",
        "memref.subview",
        "scf",
        "ub",
        "vector",
        "vector.create_mask",
        "vector.step",
    ],
    wants,
    add,
);

/// A user's op on tensors is left to its own lowering unless it says how to bufferize or loop over it.
fn wants(op: Op, ir: &Ir) -> bool {
    let is_tensor = |value: Value| value.ty(ir).is_tensor(ir);
    let has_tensors = (0..op.result_count(ir)).any(|at| is_tensor(op.result(ir, at)))
        || (0..op.operand_count(ir)).any(|at| is_tensor(op.operand(ir, at)))
        || op.regions(ir).iter().filter_map(|it| it.entry(ir)).flat_map(|it| it.arguments(ir)).any(is_tensor);
    match has_tensors {
        true if ["arith", "math", "func"].contains(&op.dialect(ir)) => true,
        true if op.interface::<dyn Bufferizable>(ir).is_some() => true,
        _ => op.region_count(ir) == 1 && op.interface::<dyn Structured>(ir).is_some(),
    }
}

fn add(pipeline: &mut Pipeline, &Tuning { level, threads, vector_bits, vector_registers, cache_bytes, .. }: &Tuning) {
    pipeline.add(bufferization::LowerAffineWithTensors::default());
    pipeline.add(linalg::ConvertElementwiseToLinalg::default()).add(linalg::LinalgDecompose::default());
    if level > 0 {
        pipeline.add(Cse::default()).add(linalg::LinalgFuseElementwiseOps { profitable: true });
    }
    let mut bufferize = bufferization::OneShotBufferize::default();
    (bufferize.bufferize_function_boundaries, bufferize.allow_return_allocs_from_loops) = (true, true);
    bufferize.function_boundary_type_conversion = LayoutChoice::Identity;
    pipeline.add(bufferization::MarkManualDeallocation::default()).add(bufferize);
    if level > 0 {
        pipeline.add(Cse::default()).add(Canonicalize::default());
    }
    pipeline.add(bufferization::DropEquivalentBufferResults::default());
    pipeline.add(bufferization::BufferDeallocationPipeline::default());
    pipeline.add(bufferization::ConvertBufferizationToMemRef::default());
    if level > 0 {
        pipeline.add(linalg::ConvertStridedCopiesToLinalg::default());
        pipeline.add(LinalgTileContractions { vector_bits, vector_registers, cache_bytes, threads });
        pipeline.add(LinalgVectorize { vector_bits, threads });
    }
    pipeline.add(linalg::ConvertLinalgToLoops::default());
    if level > 0 {
        pipeline.add(Cse::default());
    }
    if level > 0 && threads > 1 {
        let mut to_threads = ConvertScfParallelToThreads::default();
        to_threads.threads = threads;
        pipeline.add(to_threads);
    }
}
