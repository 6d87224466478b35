//! The ops that see a buffer in another way, or ask about its shape, without touching its elements.

use stratir::prelude::*;
use stratir_ir::affine::AffineMap;
use stratir_ir::text::DynamicIndexList;

use super::{FlatMemRef, StridedMemRef};
use crate::memref::canonicalize::views as canonicalize;
use crate::memref::fold;
use crate::memref::layout::{self, ranked};
use crate::memref::syntax::{self, BareMap};
use crate::memref::verify::views as verify;
use crate::memref::{Mixed, Slice};
use crate::shaped;

/// The same buffer, with a promise that its first element's address is a multiple of some number of bytes.
///
/// ```mlir
/// %aligned = memref.assume_alignment %m, 64 : memref<?xf32>
/// ```
#[op(
    "memref.assume_alignment",
    traits(Pure, SameType),
    format = "$memref `,` $alignment attr-dict `:` type($memref)",
    verify = verify::assume_alignment, fold = fold::assume_alignment)]
pub struct AssumeAlignment {
    memref: Operand<RankedMemRef>,
    alignment: Property<i32>,
    #[named("assume_align")]
    result: Output<RankedMemRef>,
}

/// The same buffers, with a promise that no two of them overlap.
#[op(
    "memref.distinct_objects",
    traits(Pure),
    format = "$operands attr-dict `:` type($operands)",
    infer = verify::distinct_types
)]
pub struct DistinctObjects {
    operands: Vec<Operand<RankedMemRef>>,
    results: Vec<Output<RankedMemRef>>,
}

/// The same buffer under a type that says more, or less, about its rank, sizes, strides or offset.
///
/// ```mlir
/// %any = memref.cast %m : memref<4x8xf32> to memref<*xf32>
/// ```
#[op("memref.cast", traits(Pure), format = "$source attr-dict `:` type($source) `to` type($dest)", verify = verify::cast, fold = fold::cast)]
pub struct Cast {
    source: Operand<AnyMemRef>,
    #[named("cast")]
    dest: Output<AnyMemRef>,
}

impl Cast {
    /// `source` as a `ty`, through a cast unless it is one already.
    pub fn if_needed(builder: &mut impl Build, ty: Type, source: Value) -> Value {
        if source.ty(builder) == ty { source } else { Self::build(builder, ty, source) }
    }
}

/// The same buffer, addressed through another memory space.
#[op(
    "memref.memory_space_cast",
    traits(Pure),
    format = "$source attr-dict `:` type($source) `to` type($dest)",
    verify = verify::memory_space_cast, fold = fold::memory_space_cast)]
pub struct MemorySpaceCast {
    source: Operand<AnyMemRef>,
    #[named("memspacecast")]
    dest: Output<AnyMemRef>,
}

/// The size of one dimension, which must exist.
#[op(
    "memref.dim",
    traits(NoMemoryEffect),
    format = "attr-dict $source `,` $index `:` type($source)",
    verify = shaped::has_dimensions, fold = fold::dim, canonicalize(canonicalize::dim_of_reshape))]
pub struct Dim {
    source: Operand<AnyMemRef>,
    index: Operand<Index>,
    #[named("dim")]
    #[inferred]
    result: Output<Index>,
}

/// The number of dimensions.
#[op("memref.rank", traits(Pure), format = "$memref attr-dict `:` type($memref)", fold = shaped::known_rank)]
pub struct Rank {
    memref: Operand<AnyMemRef>,
    #[inferred]
    result: Output<Index>,
}

/// The address of the underlying buffer, to which the memref's offset has not been added.
#[op(
    "memref.extract_aligned_pointer_as_index",
    traits(Pure),
    format = "$source `:` type($source) `->` type(results) attr-dict"
)]
pub struct ExtractAlignedPointerAsIndex {
    source: Operand<AnyMemRef>,
    #[named("intptr")]
    #[inferred]
    aligned_pointer: Output<Index>,
}

/// Takes a memref apart into the underlying buffer, an offset, sizes and strides.
///
/// ```mlir
/// %base, %offset, %size, %stride = memref.extract_strided_metadata %m
///     : memref<?xf32> -> memref<f32>, index, index, index
/// ```
#[op(
    "memref.extract_strided_metadata",
    traits(Pure),
    format = "$source `:` type($source) `->` type(results) attr-dict",
    infer = verify::metadata_types,
    names = syntax::name_metadata,
    equal_lists, fold = fold::metadata, canonicalize(canonicalize::constant_metadata))]
pub struct ExtractStridedMetadata {
    source: Operand<StridedMemRef>,
    base_buffer: Output<StridedMemRef>,
    offset: Output<Index>,
    sizes: Vec<Output<Index>>,
    strides: Vec<Output<Index>>,
}

/// A view of the underlying buffer with the given offset, sizes and strides; those of the source are ignored.
///
/// ```mlir
/// %v = memref.reinterpret_cast %m to offset: [0], sizes: [%n, 4], strides: [4, 1] : memref<?xf32> to memref<?x4xf32>
/// ```
#[op(
    "memref.reinterpret_cast",
    traits(Pure),
    format = "$source `to` `offset` `` `:` custom<DynamicIndexList>($offsets, $static_offsets)
        `` `,` `sizes` `` `:` custom<DynamicIndexList>($sizes, $static_sizes)
        `` `,` `strides` `` `:` custom<DynamicIndexList>($strides, $static_strides)
        attr-dict `:` type($source) `to` type($result)",
    verify = verify::reinterpret_cast, fold = fold::reinterpret_cast, canonicalize(canonicalize::reinterpret_metadata, canonicalize::reinterpret_constants))]
pub struct ReinterpretCast {
    source: Operand<AnyMemRef>,
    offsets: Vec<Operand<Index>>,
    sizes: Vec<Operand<Index>>,
    strides: Vec<Operand<Index>>,
    static_offsets: Property<Vec<i64>>,
    static_sizes: Property<Vec<i64>>,
    static_strides: Property<Vec<i64>>,
    #[named("reinterpret_cast")]
    result: Output<StridedMemRef>,
}

/// A view of a part of a memref, with an offset, a size and a stride for each dimension.
///
/// The result's type may leave out dimensions of size 1.
///
/// ```mlir
/// %row = memref.subview %m[%i, 0] [1, 8] [1, 1] : memref<4x8xf32> to memref<8xf32, strided<[1], offset: ?>>
/// ```
#[op(
    "memref.subview",
    traits(Pure),
    format = "$source `` custom<DynamicIndexList>($offsets, $static_offsets)
        custom<DynamicIndexList>($sizes, $static_sizes) custom<DynamicIndexList>($strides, $static_strides)
        attr-dict `:` type($source) `to` type($result)",
    verify = verify::subview, fold = fold::subview, canonicalize(canonicalize::subview_of_constants, canonicalize::subview_of_cast, canonicalize::whole_subview))]
pub struct SubView {
    source: Operand<StridedMemRef>,
    offsets: Vec<Operand<Index>>,
    sizes: Vec<Operand<Index>>,
    strides: Vec<Operand<Index>>,
    static_offsets: Property<Vec<i64>>,
    static_sizes: Property<Vec<i64>>,
    static_strides: Property<Vec<i64>>,
    #[named("subview")]
    result: Output<StridedMemRef>,
}

macro_rules! sliced {
    ($($op:ident)*) => {$(
        impl $op {
            /// Makes the op from lists that mix constants and values, and gives its result.
            pub fn from_slice(builder: &mut impl Build, ty: Type, source: Value, slice: &Slice) -> Value {
                let [offsets, sizes, strides] =
                    [&slice.offsets, &slice.sizes, &slice.strides].map(|list| Mixed::split(list));
                Self::build(builder, ty, source, &offsets.1, &sizes.1, &strides.1, offsets.0, sizes.0, strides.0)
            }

            /// The offsets, sizes and strides, with constants and operands together.
            pub fn slice(self, ir: &Ir) -> Slice {
                Slice {
                    offsets: Mixed::join(&self.static_offsets(ir), &self.offsets(ir)),
                    sizes: Mixed::join(&self.static_sizes(ir), &self.sizes(ir)),
                    strides: Mixed::join(&self.static_strides(ir), &self.strides(ir)),
                }
            }

            pub(in crate::memref) fn verify_lists(self, ir: &Ir, lengths: [usize; 3]) -> Result<()> {
                let lists = [
                    (&self.static_offsets(ir)[..], &self.offsets(ir)[..]),
                    (&self.static_sizes(ir)[..], &self.sizes(ir)[..]),
                    (&self.static_strides(ir)[..], &self.strides(ir)[..]),
                ];
                crate::memref::slice::verify(*self, ir, lists, lengths)
            }
        }
    )*};
}
sliced!(ReinterpretCast SubView);

impl SubView {
    /// Makes a view of a strided memref that keeps all its dimensions, and gives it.
    #[track_caller]
    pub fn of(builder: &mut impl Build, source: Value, slice: &Slice) -> Value {
        let ty = layout::sliced(builder, ranked(builder, source), slice).expect("the source is strided");
        Self::from_slice(builder, ty.intern(builder), source, slice)
    }

    /// For each dimension of the source, whether the result leaves it out.
    #[track_caller]
    pub fn dropped_dimensions(self, ir: &Ir) -> Vec<bool> {
        let (source, result) = (ranked(ir, self.source(ir)), ranked(ir, self.result(ir)));
        layout::sliced(ir, source, &self.slice(ir))
            .and_then(|full| {
                layout::dropped_by_strides(ir, source, &full, result)
                    .or_else(|| layout::dropped_dimensions(ir, &full, result))
            })
            .expect("the subview is valid")
    }
}

/// A view that splits each dimension into a group of dimensions.
///
/// ```mlir
/// %v = memref.expand_shape %m [[0, 1]] output_shape [%n, 4] : memref<?xf32> into memref<?x4xf32>
/// ```
#[op(
    "memref.expand_shape",
    traits(Pure),
    format = "$src $reassociation `output_shape` custom<DynamicIndexList>($output_shape, $static_output_shape)
        attr-dict `:` type($src) `into` type($result)",
    verify = verify::expand_shape, fold = fold::expand_shape,
    canonicalize(canonicalize::expand_twice, canonicalize::expand_of_collapse, canonicalize::expand_of_cast)
)]
pub struct ExpandShape {
    src: Operand<StridedMemRef>,
    /// For each dimension of the source, those of the result that it becomes.
    reassociation: Property<ArrayOf<ArrayOf<i64>>>,
    output_shape: Vec<Operand<Index>>,
    static_output_shape: Property<Vec<i64>>,
    #[named("expand_shape")]
    result: Output<StridedMemRef>,
}

impl ExpandShape {
    /// The sizes of the result, with constants and operands together.
    pub fn sizes(self, ir: &Ir) -> Vec<Mixed> {
        Mixed::join(&self.static_output_shape(ir), &self.output_shape(ir))
    }
}

/// A view that merges groups of neighbouring dimensions. The elements of a group must be evenly spaced.
///
/// ```mlir
/// %v = memref.collapse_shape %m [[0, 1], [2]] : memref<2x3x4xf32> into memref<6x4xf32>
/// ```
#[op(
    "memref.collapse_shape",
    traits(Pure),
    format = "$src $reassociation attr-dict `:` type($src) `into` type($result)",
    verify = verify::collapse_shape, fold = fold::collapse_shape, canonicalize(canonicalize::collapse_twice, canonicalize::collapse_of_expand, canonicalize::collapse_of_cast))]
pub struct CollapseShape {
    src: Operand<StridedMemRef>,
    /// For each dimension of the result, those of the source that it merges.
    reassociation: Property<ArrayOf<ArrayOf<i64>>>,
    #[named("collapse_shape")]
    result: Output<StridedMemRef>,
}

/// A view of a row-major memref with the sizes that another buffer holds. The number of elements must not change.
///
/// ```mlir
/// %v = memref.reshape %m(%sizes) : (memref<12xf32>, memref<2xindex>) -> memref<?x?xf32>
/// ```
#[op(
    "memref.reshape",
    format = "$source `(` $shape `)` attr-dict `:` functional-type(operands, results)",
    verify = verify::reshape
)]
pub struct Reshape {
    source: Operand<AnyMemRef>,
    #[reads]
    shape: Operand<Of<FlatMemRef, IntegerOrIndex>>,
    #[named("reshape")]
    result: Output<AnyMemRef>,
}

/// A view with the dimensions in another order. No element moves.
///
/// ```mlir
/// %t = memref.transpose %m (i, j) -> (j, i) : memref<2x3xf32> to memref<3x2xf32, strided<[1, 3]>>
/// ```
#[op(
    "memref.transpose",
    traits(Pure),
    format = "$input custom<BareMap>($permutation) attr-dict `:` type($input) `to` type($result)",
    verify = verify::transpose, fold = fold::transpose)]
pub struct Transpose {
    input: Operand<StridedMemRef>,
    permutation: Property<AffineMap>,
    #[named("transpose")]
    result: Output<StridedMemRef>,
}

/// A row-major view, with any type of element, of the bytes from some position on.
///
/// ```mlir
/// %v = memref.view %bytes[%shift][%n] : memref<1024xi8> to memref<?x4xf32>
/// ```
#[op(
    "memref.view",
    traits(Pure),
    format = "$source `[` $byte_shift `]` `` `[` $sizes `]` attr-dict `:` type($source) `to` type($result)",
    verify = verify::view, fold = fold::view, canonicalize(canonicalize::view_of_constants, canonicalize::view_of_cast))]
pub struct View {
    source: Operand<Of<FlatMemRef, I8>>,
    byte_shift: Operand<Index>,
    /// A size for each `?` in the result's shape.
    sizes: Vec<Operand<Index>>,
    #[named("view")]
    result: Output<RankedMemRef>,
}
