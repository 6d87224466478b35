//! The sizes of tensors: asking a tensor for them, and asking the op that makes it.

use stratir::prelude::*;
use stratir_dialects::affine::Apply;
use stratir_dialects::arith::Constant;
use stratir_dialects::memref::slice::kept;
use stratir_dialects::scf::Forall;
use stratir_ir::OpDefinition;
use stratir_ir::affine::AffineExpr;

use super::{
    Cast, CollapseShape, Concat, Dim, Empty, ExpandShape, ExtractSlice, Generate, Insert, InsertSlice, Mixed, Pad,
    Splat, ranked,
};
use crate::bufferization::AllocTensor;
use crate::linalg::{self, Pack, Softmax, Structured, UnPack};

/// The interface of an op that can tell the sizes of its results from its operands, without being run.
pub trait ResultSizes {
    /// One size of a result that is a ranked tensor. It is only asked for where the result's type has `?`.
    ///
    /// The ops that compute it must not use the op's results, so that they can go before it.
    fn result_size(&self, builder: &mut Builder, result: usize, dimension: usize) -> Mixed;
}

/// One size of a ranked tensor: a constant if its type has one, and else an existing value or a new `tensor.dim`.
#[track_caller]
pub fn size(builder: &mut impl Build, tensor: Value, dimension: usize) -> Mixed {
    known_size(builder, tensor, dimension).unwrap_or_else(|| {
        let tensor = before_forgetting(builder, tensor).unwrap_or(tensor);
        if let Some(known) = known_size(builder, tensor, dimension) {
            return known.materialize(builder).into();
        }
        let index = Constant::index(builder, dimension as i64);
        Dim::build(builder, tensor, index).into()
    })
}

/// Every [`size`] of a ranked tensor. Exactly those that its type states are constants.
#[track_caller]
pub fn sizes(builder: &mut impl Build, tensor: Value) -> Vec<Mixed> {
    (0..ranked(builder, tensor).shape.len()).map(|dimension| size(builder, tensor, dimension)).collect()
}

/// The sizes of a ranked tensor, computed without using it, if its type or its op's [`ResultSizes`] tells them.
///
/// The results of linalg ops and of `scf.forall` have the sizes of their outputs. Exactly those that its type states are constants.
pub fn result_sizes(builder: &mut impl Build, tensor: Value) -> Option<Vec<Mixed>> {
    let shape = tensor.ty(builder).as_tensor(builder)?.shape.clone();
    let size = |(dimension, &size): (usize, &i64)| match size {
        DYNAMIC => Some(result_size(builder, tensor, dimension)?.materialize(builder).into()),
        size => Some(size.into()),
    };
    shape.iter().enumerate().map(size).collect()
}

pub(crate) fn result_size(builder: &mut impl Build, tensor: Value, dimension: usize) -> Option<Mixed> {
    let Some(op) = tensor.defining_op(builder)?.interface::<dyn ResultSizes>(builder) else {
        return destination(builder, tensor).map(|destination| size(builder, destination, dimension));
    };
    let (result, cursor) = (tensor.index(builder), builder.cursor());
    Some(op.result_size(&mut Builder::new(builder.ir_mut(), cursor.point, cursor.location), result, dimension))
}

/// A size that needs no new op: one that the type states, or an operand of the op that makes the tensor.
pub(crate) fn known_size(ir: &Ir, tensor: Value, dimension: usize) -> Option<Mixed> {
    let shape = &ranked(ir, tensor).shape;
    if shape[dimension] != DYNAMIC {
        return Some(shape[dimension].into());
    }
    let op = tensor.defining_op(ir)?;
    if let Some(slice) = op.cast::<ExtractSlice>(ir) {
        return Some(kept(&slice.slice(ir).sizes, &slice.dropped_dimensions(ir))[dimension]);
    }
    let dynamic = (op.cast::<Empty>(ir).map(|op| op.dynamic_sizes(ir)))
        .or_else(|| op.cast::<Generate>(ir).map(|op| op.dynamic_extents(ir)))
        .or_else(|| op.cast::<AllocTensor>(ir).map(|op| op.dynamic_sizes(ir)))
        .or_else(|| op.cast::<Splat>(ir).map(|op| op.dynamic_sizes(ir)))?;
    Mixed::join(shape, &dynamic).get(dimension).copied().filter(|_| !dynamic.is_empty())
}

/// The ranked tensor that `value` is a cast of.
pub(super) fn before_cast(ir: &Ir, value: Value) -> Option<Value> {
    let source = value.defined_by::<Cast>(ir)?.source(ir);
    (source != value && source.ty(ir).as_tensor(ir).is_some()).then_some(source)
}

/// Whether two types are the same ranked tensor, but for sizes that only `sharp` states.
pub(crate) fn says_no_more(context: &Context, vague: Type, sharp: Type) -> bool {
    vague.as_tensor(context).zip(sharp.as_tensor(context)).is_some_and(|(a, b)| {
        (a.element, a.encoding, a.shape.len()) == (b.element, b.encoding, b.shape.len())
            && a.shape.iter().zip(&b.shape).all(|(&a, &b)| a == b || a == DYNAMIC)
    })
}

/// The tensor that `value` is a cast of, if the cast only forgets sizes.
pub(crate) fn before_forgetting(ir: &Ir, value: Value) -> Option<Value> {
    before_cast(ir, value).filter(|source| says_no_more(ir, value.ty(ir), source.ty(ir)))
}

const SECOND_IS_DESTINATION: &[fn() -> &'static OpDefinition] = &[
    Insert::definition,
    InsertSlice::definition,
    Pack::definition,
    UnPack::definition,
    Softmax::definition,
    linalg::WinogradFilterTransform::definition,
    linalg::WinogradInputTransform::definition,
    linalg::WinogradOutputTransform::definition,
];

/// The operand that `tensor` is a changed copy of, and so has the sizes of.
pub(crate) fn destination(ir: &Ir, tensor: Value) -> Option<Value> {
    let op = tensor.defining_op(ir)?;
    if SECOND_IS_DESTINATION.iter().any(|kind| kind() == op.definition(ir)) {
        return Some(op.operand(ir, 1));
    }
    let outputs = (op.cast::<Forall>(ir).map(|op| op.outputs(ir)))
        .or_else(|| op.interface::<dyn Structured>(ir).map(|op| op.outputs(ir)))?;
    outputs.into_iter().filter(|output| output.ty(ir).is_tensor(ir)).nth(tensor.index(ir))
}

/// A [`size`] that also heeds what the type said before a cast.
fn sharp_size(builder: &mut Builder, tensor: Value, dimension: usize) -> Mixed {
    let is_stated = ranked(builder, tensor).shape[dimension] != DYNAMIC;
    size(builder, before_cast(builder, tensor).filter(|_| !is_stated).unwrap_or(tensor), dimension)
}

fn combine(builder: &mut Builder, sizes: &[Mixed], join: fn(AffineExpr, AffineExpr) -> AffineExpr) -> Mixed {
    let expr = (0..sizes.len() as u32).map(AffineExpr::symbol).reduce(join).expect("there is a size");
    Apply::folded(builder, expr, &[], sizes)
}

/// One row for each op: its name, and how it finds a size.
macro_rules! result_sizes {
    ($($($op:ident)|+ => $size:expr;)*) => {$($(
        impl ResultSizes for $op {
            fn result_size(&self, builder: &mut Builder, _: usize, dimension: usize) -> Mixed {
                let size: fn(Self, &mut Builder, usize) -> Mixed = $size;
                size(*self, builder, dimension)
            }
        }
    )+)*};
}
result_sizes! {
    Empty | Generate | Splat | ExtractSlice => |op, builder, dimension| {
        known_size(builder, Op::result(*op, builder, 0), dimension).expect("the op is given its sizes")
    };
    Insert | InsertSlice => |op, builder, dimension| sharp_size(builder, op.dest(builder), dimension);
    Softmax | Pack | UnPack => |op, builder, dimension| {
        let output = op.operand(builder, 1);
        size(builder, output, dimension)
    };
    ExpandShape => |op, builder, dimension| op.sizes(builder)[dimension];
    CollapseShape => |op, builder, dimension| {
        let (source, groups) = (op.src(builder), op.reassociation(builder));
        let factors: Vec<_> = groups[dimension].iter().map(|&at| sharp_size(builder, source, at as usize)).collect();
        combine(builder, &factors, |a, b| a * b)
    };
    Pad => |op, builder, dimension| {
        let size = sharp_size(builder, op.source(builder), dimension);
        let terms = [size, op.low_padding(builder)[dimension], op.high_padding(builder)[dimension]];
        combine(builder, &terms, |a, b| a + b)
    };
    Concat => |op, builder, dimension| {
        let inputs = op.inputs(builder);
        if dimension as i64 != op.dim(builder) {
            let stated = inputs.iter().find(|&&input| ranked(builder, input).shape[dimension] != DYNAMIC);
            return sharp_size(builder, *stated.unwrap_or(&inputs[0]), dimension);
        }
        let terms: Vec<_> = inputs.iter().map(|&input| sharp_size(builder, input, dimension)).collect();
        combine(builder, &terms, |a, b| a + b)
    };
}
