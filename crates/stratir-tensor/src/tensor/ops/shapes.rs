//! The ops that ask about a tensor's shape, or give the same elements under another type.

use stratir::prelude::*;
use stratir_dialects::shaped;
use stratir_ir::text::DynamicIndexList;

use super::FlatTensor;
use crate::linalg::canonicalize::{fills, shapes};
use crate::tensor::canonicalize::{casts, elements, reshapes};
use crate::tensor::{ResultSizes, fold, verify};

type Bits = Of<AnyTensor, Either<AnyInteger, AnyFloat>>;

/// The size of one dimension, which must exist.
#[op(
    "tensor.dim",
    traits(NoMemoryEffect),
    format = "attr-dict $source `,` $index `:` type($source)",
    verify = shaped::has_dimensions,
    fold = fold::dim,
    canonicalize(elements::dim_at_origin)
)]
pub struct Dim {
    source: Operand<AnyTensor>,
    index: Operand<Index>,
    #[named("dim")]
    #[inferred]
    result: Output<Index>,
}

/// The number of dimensions.
#[op(
    "tensor.rank",
    traits(Pure),
    format = "$tensor attr-dict `:` type($tensor)",
    fold = shaped::known_rank
)]
pub struct Rank {
    tensor: Operand<AnyTensor>,
    #[named("rank")]
    #[inferred]
    result: Output<Index>,
}

/// The same tensor under a type that says more, or less, about its rank or sizes. What it says must be true.
///
/// ```mlir
/// %any = tensor.cast %t : tensor<4x8xf32> to tensor<?x8xf32>
/// ```
#[op(
    "tensor.cast",
    traits(Pure),
    format = "$source attr-dict `:` type($source) `to` type($dest)",
    verify = verify::cast,
    fold = shaped::unchanged,
    canonicalize(casts::cast_twice, casts::sharpen_maker, casts::sharpen_loops, shapes::cast_of_result)
)]
pub struct Cast {
    source: Operand<AnyTensor>,
    #[named("cast")]
    dest: Output<AnyTensor>,
}

/// The same bits, read as elements of another type of the same width.
#[op(
    "tensor.bitcast",
    traits(Pure),
    format = "$source attr-dict `:` type($source) `to` type($dest)",
    verify = verify::bitcast,
    fold = shaped::unchanged,
    canonicalize(casts::bitcast_twice)
)]
pub struct Bitcast {
    source: Operand<Bits>,
    dest: Output<Bits>,
}

/// Splits each dimension into a group of dimensions.
///
/// ```mlir
/// %m = tensor.expand_shape %t [[0, 1]] output_shape [%n, 4] : tensor<?xf32> into tensor<?x4xf32>
/// ```
#[op(
    "tensor.expand_shape",
    traits(Pure),
    interfaces(ResultSizes),
    format = "$src $reassociation `output_shape` custom<DynamicIndexList>($output_shape, $static_output_shape)
        attr-dict `:` type($src) `into` type($result)",
    verify = verify::expand_shape,
    fold = fold::expand_shape,
    canonicalize(
        reshapes::expand_twice,
        reshapes::expand_of_collapse,
        reshapes::expand_of_cast,
        reshapes::of_elements,
        fills::reshape
    )
)]
pub struct ExpandShape {
    src: Operand<RankedTensor>,
    /// For each dimension of the source, those of the result that it becomes.
    reassociation: Property<ArrayOf<ArrayOf<i64>>>,
    output_shape: Vec<Operand<Index>>,
    static_output_shape: Property<Vec<i64>>,
    #[named("expanded")]
    result: Output<RankedTensor>,
}

/// Merges groups of neighbouring dimensions.
///
/// ```mlir
/// %m = tensor.collapse_shape %t [[0, 1], [2]] : tensor<2x3x4xf32> into tensor<6x4xf32>
/// ```
#[op(
    "tensor.collapse_shape",
    traits(Pure),
    interfaces(ResultSizes),
    format = "$src $reassociation attr-dict `:` type($src) `into` type($result)",
    verify = verify::collapse_shape,
    fold = fold::collapse_shape,
    canonicalize(
        reshapes::collapse_twice,
        reshapes::collapse_of_expand,
        reshapes::of_elements,
        reshapes::collapse_of_cast,
        fills::reshape
    )
)]
pub struct CollapseShape {
    src: Operand<RankedTensor>,
    /// For each dimension of the result, those of the source that it merges.
    reassociation: Property<ArrayOf<ArrayOf<i64>>>,
    #[named("collapsed")]
    result: Output<RankedTensor>,
}

/// The same elements in row-major order, with the sizes that another tensor holds.
///
/// ```mlir
/// %m = tensor.reshape %t(%sizes) : (tensor<12xf32>, tensor<2xindex>) -> tensor<?x?xf32>
/// ```
#[op(
    "tensor.reshape",
    traits(Pure),
    format = "$source `(` $shape `)` attr-dict `:` functional-type(operands, results)",
    verify = verify::reshape,
    fold = fold::reshape
)]
pub struct Reshape {
    source: Operand<AnyTensor>,
    shape: Operand<Of<FlatTensor, IntegerOrIndex>>,
    #[named("reshape")]
    result: Output<AnyTensor>,
}
