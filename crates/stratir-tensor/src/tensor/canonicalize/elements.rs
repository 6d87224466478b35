//! Patterns for the ops that make tensors, and those that give one element or one size.

use stratir::prelude::*;
use stratir_dialects::memref::slice::sharpened;
use stratir_dialects::{arith, memref};

use super::replace_through_cast;
use crate::bufferization::{AllocTensor, ToTensor};
use crate::tensor::build::element_body;
use crate::tensor::sizes::{before_cast, before_forgetting, destination, known_size, result_size};
use crate::tensor::{Cast, Dim, Empty, Extract, Generate, Insert, Reshape, ranked, with_shape};

/// Moves constant sizes into the type of an op whose operands are its dynamic sizes.
pub fn constant_sizes(op: Op, rewriter: &mut Rewriter) -> Rewrite {
    let result = op.result(rewriter, 0);
    let (shape, sizes) = sharpened(rewriter, &ranked(rewriter, result).shape, &op.operands(rewriter))?;
    let mut state = op.state(rewriter);
    (state.operands, state.result_types[0]) = (sizes, with_shape(rewriter, result, &shape));
    let new = rewriter.insert(&state);
    if op.is::<Generate>(rewriter) {
        new.swap_regions(rewriter, op);
    }
    replace_through_cast(op, rewriter, new.result(rewriter, 0))
}

/// Asks for a size where it comes from, so that the tensor need not be made for that.
pub fn dim_at_origin(op: Dim, rewriter: &mut Rewriter) -> Rewrite {
    let (source, index) = (op.source(rewriter), op.index(rewriter));
    let maker = source.defining_op(rewriter)?;
    let uncast = maker.cast::<Cast>(rewriter).map(|cast| cast.source(rewriter));
    let copied = || maker.cast::<AllocTensor>(rewriter)?.copy(rewriter);
    if let Some(origin) = uncast.or_else(|| destination(rewriter, source)).or_else(copied) {
        let has_dimensions = origin.ty(rewriter).shape(rewriter).is_none_or(|shape| !shape.is_empty());
        return (has_dimensions && origin != source).then(|| op.set_operand(rewriter, 0, origin));
    }
    let size = if let Some(reshape) = maker.cast::<Reshape>(rewriter) {
        let size = Extract::build(rewriter, reshape.shape(rewriter), &[index]);
        if size.ty(rewriter) == Type::INDEX { size } else { arith::IndexCast::build(rewriter, Type::INDEX, size) }
    } else if let Some(view) = maker.cast::<ToTensor>(rewriter) {
        let buffer = Some(view.buffer(rewriter)).filter(|buffer| buffer.ty(rewriter).is_memref(rewriter))?;
        memref::Dim::build(rewriter, buffer, index)
    } else {
        let dimension = usize::try_from(index.constant_i64(rewriter)?).ok()?;
        source.ty(rewriter).shape(rewriter)?.get(dimension)?;
        if maker.is::<Empty>(rewriter) || maker.is::<AllocTensor>(rewriter) {
            known_size(rewriter, source, dimension)?.as_value()?
        } else {
            // MLIR leaves the sizes of the other tensor ops alone, so only the ops of other dialects are asked.
            (maker.dialect(rewriter) != "tensor").then_some(())?;
            result_size(rewriter, source, dimension)?.materialize(rewriter)
        }
    };
    rewriter.replace(op, [size])
}

pub fn extract_of_cast(op: Extract, rewriter: &mut Rewriter) -> Rewrite {
    let source = before_cast(rewriter, op.tensor(rewriter))?;
    op.set_operand(rewriter, 0, source);
    Some(())
}

/// Computes only the element that is wanted.
pub fn extract_of_generate(op: Extract, rewriter: &mut Rewriter) -> Rewrite {
    let generate: Generate = op.tensor(rewriter).defined_by(rewriter)?;
    // A body that reads memory might find it changed by now.
    generate.is_effect_free(rewriter).then_some(())?;
    let ((body, element), mut mapping) = (element_body(rewriter, *generate), Mapping::new());
    mapping.map(&body.arguments(rewriter), &op.indices(rewriter));
    let ops: Vec<_> = body.ops(rewriter).collect();
    for &inner in &ops[..ops.len() - 1] {
        rewriter.copy(inner, &mut mapping);
    }
    rewriter.replace(op, [mapping.value(element)])
}

/// Converts only the element that is wanted.
pub fn extract_of_index_cast(op: Extract, rewriter: &mut Rewriter) -> Rewrite {
    let source = op.tensor(rewriter).defined_by::<arith::IndexCast>(rewriter)?.operand(rewriter, 0);
    source.ty(rewriter).as_tensor(rewriter)?;
    let element = Extract::build(rewriter, source, &op.indices(rewriter));
    let element = arith::IndexCast::build(rewriter, op.result(rewriter).ty(rewriter), element);
    rewriter.replace(op, [element])
}

pub fn insert_into_cast(op: Insert, rewriter: &mut Rewriter) -> Rewrite {
    let dest = before_forgetting(rewriter, op.dest(rewriter))?;
    let new = Insert::build(rewriter, op.scalar(rewriter), dest, &op.indices(rewriter));
    replace_through_cast(*op, rewriter, new)
}
