//! The ops that make a tensor from nothing or from scalars, and that read or replace single elements.

use stratir::prelude::*;

use super::element;
use crate::linalg::canonicalize::fills;
use crate::tensor::canonicalize::elements;
use crate::tensor::{Pad, ResultSizes, fold, verify};

/// A tensor that has a shape but unspecified contents. It serves as the destination of ops that set every element.
///
/// ```mlir
/// %t = tensor.empty(%rows) : tensor<?x8xf32>
/// ```
#[op(
    "tensor.empty",
    traits(Pure),
    interfaces(ResultSizes),
    format = "`(` $dynamic_sizes `)` attr-dict `:` type($result)",
    verify = verify::empty,
    canonicalize(elements::constant_sizes)
)]
pub struct Empty {
    /// A size for each `?` in the shape.
    dynamic_sizes: Vec<Operand<Index>>,
    result: Output<RankedTensor>,
}

/// A tensor whose elements are all one value.
///
/// ```mlir
/// %t = tensor.splat %x[%rows] : tensor<?x8xf32>
/// ```
#[op(
    "tensor.splat",
    traits(Pure),
    interfaces(ResultSizes),
    format = "$input (`[` $dynamic_sizes^ `]`)? attr-dict `:` type($aggregate)",
    verify = verify::splat,
    fold = fold::splat
)]
pub struct Splat {
    #[type_from(aggregate, element)]
    input: Operand<AnyType>,
    /// A size for each `?` in the shape.
    dynamic_sizes: Vec<Operand<Index>>,
    #[named("splat")]
    aggregate: Output<RankedTensor>,
}

/// A tensor of the given elements, in row-major order.
///
/// ```mlir
/// %t = tensor.from_elements %a, %b, %c, %d : tensor<2x2xf32>
/// ```
#[op(
    "tensor.from_elements",
    traits(Pure),
    format = "$elements attr-dict `:` type($result)",
    verify = verify::from_elements,
    fold = fold::from_elements
)]
pub struct FromElements {
    #[type_from(result, element)]
    elements: Vec<Operand<AnyType>>,
    #[named("from_elements")]
    result: Output<Both<RankedTensor, StaticShape>>,
}

/// A tensor whose elements the region computes from their indices, in any order.
///
/// ```mlir
/// %iota = tensor.generate %n {
/// ^bb0(%i: index):
///   tensor.yield %i : index
/// } : tensor<?xindex>
/// ```
#[op(
    "tensor.generate",
    traits(RecursiveEffects, ImplicitTerminator<Yield>),
    interfaces(ResultSizes),
    format = "$dynamic_extents $body attr-dict `:` type($result)",
    verify = verify::generate,
    verify_regions = verify::element_body,
    canonicalize(elements::constant_sizes)
)]
pub struct Generate {
    /// A size for each `?` in the shape.
    dynamic_extents: Vec<Operand<Index>>,
    #[named("generated")]
    result: Output<RankedTensor>,
    #[single_block]
    body: Region,
}

/// Ends the region of a `tensor.generate` or a `tensor.pad` with the element.
#[op(
    "tensor.yield",
    traits(Pure, ReturnLike, HasParent<(Generate, Pad)>),
    format = "$value attr-dict `:` type($value)"
)]
pub struct Yield {
    value: Operand<AnyType>,
}

/// One element. The indices must be in bounds.
///
/// ```mlir
/// %x = tensor.extract %t[%i, %j] : tensor<4x?xf32>
/// ```
#[op(
    "tensor.extract",
    traits(Pure),
    format = "$tensor `[` $indices `]` attr-dict `:` type($tensor)",
    verify = verify::extract,
    fold = fold::extract,
    canonicalize(
        elements::extract_of_cast,
        elements::extract_of_generate,
        elements::extract_of_index_cast,
        fills::extract
    )
)]
pub struct Extract {
    tensor: Operand<RankedTensor>,
    indices: Vec<Operand<Index>>,
    #[named("extracted")]
    #[type_from(tensor, element)]
    result: Output<AnyType>,
}

/// A tensor like another but for one element. The indices must be in bounds.
///
/// ```mlir
/// %new = tensor.insert %x into %t[%i, %j] : tensor<4x?xf32>
/// ```
#[op(
    "tensor.insert",
    traits(Pure),
    interfaces(ResultSizes),
    format = "$scalar `into` $dest `[` $indices `]` attr-dict `:` type($dest)",
    verify = verify::insert,
    fold = fold::insert,
    canonicalize(elements::insert_into_cast)
)]
pub struct Insert {
    #[type_from(dest, element)]
    scalar: Operand<AnyType>,
    dest: Operand<RankedTensor>,
    indices: Vec<Operand<Index>>,
    #[named("inserted")]
    #[same_type(dest)]
    result: Output<RankedTensor>,
}

/// Picks the slices of a tensor at many coordinates.
///
/// The last dimension of `indices` holds a coordinate for each of the `gather_dims`. The result has the other
/// dimensions of `indices`, then those of the source, where the gathered ones have size 1 or are left out.
///
/// ```mlir
/// %rows = tensor.gather %t[%which] gather_dims([0]) : (tensor<9x4xf32>, tensor<3x1xindex>) -> tensor<3x4xf32>
/// ```
#[op(
    "tensor.gather",
    traits(Pure),
    format = "$source `[` $indices `]` `gather_dims` `(` $gather_dims `)` (`unique` $unique^)? attr-dict
        `:` functional-type(operands, results)",
    verify = verify::gather,
    fold = fold::gather
)]
pub struct Gather {
    source: Operand<RankedTensor>,
    indices: Operand<Of<RankedTensor, IntegerOrIndex>>,
    gather_dims: Property<Vec<i64>>,
    /// No coordinates occur twice.
    unique: Property<Flag>,
    #[named("gather")]
    result: Output<RankedTensor>,
}

/// Replaces the slices of a tensor at many coordinates, which must all differ: the inverse of `tensor.gather`.
///
/// ```mlir
/// %new = tensor.scatter %rows into %t[%which] scatter_dims([0]) unique
///     : (tensor<3x4xf32>, tensor<9x4xf32>, tensor<3x1xindex>) -> tensor<9x4xf32>
/// ```
#[op(
    "tensor.scatter",
    traits(Pure),
    format = "$source `into` $dest `[` $indices `]` `scatter_dims` `(` $scatter_dims `)` (`unique` $unique^)?
        attr-dict `:` functional-type(operands, results)",
    verify = verify::scatter
)]
pub struct Scatter {
    source: Operand<RankedTensor>,
    dest: Operand<RankedTensor>,
    indices: Operand<Of<RankedTensor, IntegerOrIndex>>,
    scatter_dims: Property<Vec<i64>>,
    /// No coordinates occur twice. The op is valid only with this promise.
    unique: Property<Flag>,
    #[named("scatter")]
    result: Output<RankedTensor>,
}
