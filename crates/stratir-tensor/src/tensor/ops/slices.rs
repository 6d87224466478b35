//! The ops that take a part of a tensor, or make a tensor of parts.

use stratir::prelude::*;
use stratir_dialects::scf::ParallelUpdate;
use stratir_ir::text::DynamicIndexList;

use crate::linalg::canonicalize::fills;
use crate::tensor::canonicalize::{pad, slices, transfers};
use crate::tensor::{ResultSizes, Yield, fold, verify};

/// A part of a tensor, with an offset, a size and a stride for each dimension.
///
/// The result's type may leave out dimensions of size 1.
///
/// ```mlir
/// %row = tensor.extract_slice %t[%i, 0] [1, 8] [1, 1] : tensor<4x8xf32> to tensor<8xf32>
/// ```
#[op(
    "tensor.extract_slice",
    traits(Pure),
    interfaces(ResultSizes),
    format = "$source `` custom<DynamicIndexList>($offsets, $static_offsets)
        custom<DynamicIndexList>($sizes, $static_sizes) custom<DynamicIndexList>($strides, $static_strides)
        attr-dict `:` type($source) `to` type($result)",
    verify = verify::extract_slice,
    fold = fold::extract_slice,
    canonicalize(slices::extract_constants, slices::extract_of_cast)
)]
pub struct ExtractSlice {
    source: Operand<RankedTensor>,
    offsets: Vec<Operand<Index>>,
    sizes: Vec<Operand<Index>>,
    strides: Vec<Operand<Index>>,
    static_offsets: Property<Vec<i64>>,
    static_sizes: Property<Vec<i64>>,
    static_strides: Property<Vec<i64>>,
    #[named("extracted_slice")]
    result: Output<RankedTensor>,
}

/// A tensor like `dest`, with `source` in the place of one part.
///
/// The source's type may leave out dimensions of size 1.
///
/// ```mlir
/// %new = tensor.insert_slice %row into %t[%i, 0] [1, 8] [1, 1] : tensor<8xf32> into tensor<4x8xf32>
/// ```
#[op(
    "tensor.insert_slice",
    traits(Pure),
    interfaces(ResultSizes),
    format = "$source `into` $dest `` custom<DynamicIndexList>($offsets, $static_offsets)
        custom<DynamicIndexList>($sizes, $static_sizes) custom<DynamicIndexList>($strides, $static_strides)
        attr-dict `:` type($source) `into` type($dest)",
    verify = verify::insert_slice,
    fold = fold::insert_slice,
    canonicalize(
        slices::insert_constants,
        slices::insert_casts,
        transfers::write_into_destination,
        fills::insert_padded
    )
)]
pub struct InsertSlice {
    source: Operand<RankedTensor>,
    dest: Operand<RankedTensor>,
    offsets: Vec<Operand<Index>>,
    sizes: Vec<Operand<Index>>,
    strides: Vec<Operand<Index>>,
    static_offsets: Property<Vec<i64>>,
    static_sizes: Property<Vec<i64>>,
    static_strides: Property<Vec<i64>>,
    #[named("inserted_slice")]
    #[same_type(dest)]
    result: Output<RankedTensor>,
}

/// Writes one thread's part of a shared tensor, from inside `scf.forall.in_parallel`. Parts must not overlap.
#[op(
    "tensor.parallel_insert_slice",
    interfaces(ParallelUpdate),
    format = "$source `into` $dest `` custom<DynamicIndexList>($offsets, $static_offsets)
        custom<DynamicIndexList>($sizes, $static_sizes) custom<DynamicIndexList>($strides, $static_strides)
        attr-dict `:` type($source) `into` type($dest)",
    verify = verify::parallel_insert_slice,
    canonicalize(slices::insert_constants, slices::insert_casts)
)]
pub struct ParallelInsertSlice {
    source: Operand<RankedTensor>,
    dest: Operand<RankedTensor>,
    offsets: Vec<Operand<Index>>,
    sizes: Vec<Operand<Index>>,
    strides: Vec<Operand<Index>>,
    static_offsets: Property<Vec<i64>>,
    static_sizes: Property<Vec<i64>>,
    static_strides: Property<Vec<i64>>,
}

impl ParallelUpdate for ParallelInsertSlice {
    fn destinations(&self, ir: &Ir) -> Values {
        [self.dest(ir)].into_iter().collect()
    }

    fn apply(&self, builder: &mut Builder, tensors: &[Value]) -> Values {
        [InsertSlice::of(builder, self.source(builder), tensors[0], &self.slice(builder))].into_iter().collect()
    }
}

/// Adds elements before and after a tensor in each dimension. The region gives each from its index in the result.
///
/// ```mlir
/// %padded = tensor.pad %t low[1, 0] high[1, %n] {
/// ^bb0(%i: index, %j: index):
///   tensor.yield %zero : f32
/// } : tensor<4x8xf32> to tensor<6x?xf32>
/// ```
#[op(
    "tensor.pad",
    traits(Pure, ImplicitTerminator<Yield>),
    interfaces(ResultSizes),
    format = "$source (`nofold` $nofold^)? `low` `` custom<DynamicIndexList>($low, $static_low)
        `high` `` custom<DynamicIndexList>($high, $static_high) $region attr-dict `:` type($source) `to` type($result)",
    verify = verify::pad,
    verify_regions = verify::element_body,
    fold = fold::pad,
    canonicalize(pad::nothing, pad::of_cast, pad::of_padded_tile, pad::constants, pad::twice, fills::pad)
)]
pub struct Pad {
    source: Operand<RankedTensor>,
    low: Vec<Operand<Index>>,
    high: Vec<Operand<Index>>,
    static_low: Property<Vec<i64>>,
    static_high: Property<Vec<i64>>,
    /// The op stays even if it adds nothing, for the sake of the copy that it makes.
    nofold: Property<Flag>,
    #[named("padded")]
    result: Output<RankedTensor>,
    #[single_block]
    region: Region,
}

/// Joins tensors along one dimension. Their other sizes must agree.
///
/// ```mlir
/// %both = tensor.concat dim(0) %a, %b : (tensor<2x8xf32>, tensor<3x8xf32>) -> tensor<5x8xf32>
/// ```
#[op(
    "tensor.concat",
    traits(Pure),
    interfaces(ResultSizes),
    format = "`dim` `(` $dim `)` $inputs attr-dict `:` functional-type(operands, results)",
    verify = verify::concat,
    fold = fold::concat,
    canonicalize(slices::concat_of_one, slices::concat_shapes, fills::concat)
)]
pub struct Concat {
    dim: Property<i64>,
    inputs: Vec<Operand<RankedTensor>>,
    #[named("concat")]
    result: Output<RankedTensor>,
}
