use stratir::prelude::*;
use stratir_ir::text::DynamicIndexList;

use super::{FixedVector, FlatVector, ProperVector, element_of};
use crate::shaped;
use crate::vector::canonicalize::*;
use crate::vector::{fold, infer, verify};

/// The element of a vector at a position or, if the position is shorter than the rank, the smaller vector there.
///
/// A position of -1, or a dynamic one that is out of bounds, gives poison.
///
/// ```mlir
/// %x = vector.extract %m[1, %j] : f32 from vector<2x4xf32>
/// %row = vector.extract %m[1] : vector<4xf32> from vector<2x4xf32>
/// ```
#[op(
    "vector.extract",
    traits(Pure),
    format = "$source `` custom<DynamicIndexList>($dynamic_position, $static_position) attr-dict
        `:` type($result) `from` type($source)",
    verify = verify::extract,
    fold = fold::extract,
    canonicalize(extract_of_broadcast, extract_of_mask, extract_all_of_shape_cast, extract_of_listed)
)]
pub struct Extract {
    source: Operand<AnyVector>,
    dynamic_position: Vec<Operand<Index>>,
    static_position: Property<Vec<i64>>,
    result: Output<AnyType>,
}

/// A copy of a vector with a new element or smaller vector at a position, which is given as for `vector.extract`.
///
/// ```mlir
/// %n = vector.insert %x, %m [1, %j] : f32 into vector<2x4xf32>
/// ```
#[op(
    "vector.insert",
    traits(Pure),
    format = "$value_to_store `,` $dest custom<DynamicIndexList>($dynamic_position, $static_position) attr-dict
        `:` type($value_to_store) `into` type($dest)",
    verify = verify::insert,
    fold = fold::insert,
    canonicalize(insert_all, of_splats::<2>, list_inserts)
)]
pub struct Insert {
    value_to_store: Operand<AnyType>,
    dest: Operand<AnyVector>,
    dynamic_position: Vec<Operand<Index>>,
    static_position: Property<Vec<i64>>,
    #[same_type(dest)]
    result: Output<AnyVector>,
}

/// A block of a vector. The lists cover its first dimensions, and the others are taken whole. Every stride is 1.
///
/// ```mlir
/// %half = vector.extract_strided_slice %v {offsets = [4], sizes = [4], strides = [1]} : vector<8xf32> to vector<4xf32>
/// ```
#[op(
    "vector.extract_strided_slice",
    traits(Pure),
    format = "$source attr-dict `:` type($source) `to` type($result)",
    fold = fold::extract_slice,
    canonicalize(slice_of_mask, slice_of_broadcast, slice_to_extract),
    verify = verify::extract_strided_slice
)]
pub struct ExtractStridedSlice {
    source: Operand<ProperVector>,
    offsets: Property<ArrayOf<i64>>,
    sizes: Property<ArrayOf<i64>>,
    strides: Property<ArrayOf<i64>>,
    result: Output<ProperVector>,
}

/// A copy of a vector with a smaller one written over a block of its last dimensions.
///
/// There is an offset for each dimension of `dest`, and a stride of 1 for each of the smaller vector.
///
/// ```mlir
/// %n = vector.insert_strided_slice %v, %m {offsets = [1, 4], strides = [1]} : vector<4xf32> into vector<2x8xf32>
/// ```
#[op(
    "vector.insert_strided_slice",
    traits(Pure),
    format = "$value_to_store `,` $dest attr-dict `:` type($value_to_store) `into` type($dest)",
    fold = shaped::unchanged,
    canonicalize(slice_into_same_splat, slice_put_back, slice_into_constant),
    verify = verify::insert_strided_slice
)]
pub struct InsertStridedSlice {
    value_to_store: Operand<ProperVector>,
    dest: Operand<ProperVector>,
    offsets: Property<ArrayOf<i64>>,
    strides: Property<ArrayOf<i64>>,
    #[same_type(dest)]
    result: Output<ProperVector>,
}

/// A run of lanes of a scalable vector, from a position that is a multiple of the run's length.
#[op(
    "vector.scalable.extract",
    traits(Pure),
    format = "$source `[` $pos `]` attr-dict `:` type($result) `from` type($source)",
    verify = verify::scalable_extract
)]
pub struct ScalableExtract {
    source: Operand<FlatVector>,
    pos: Property<i64>,
    result: Output<FlatVector>,
}

/// A copy of a scalable vector with a new run of lanes, at a position that is a multiple of the run's length.
#[op(
    "vector.scalable.insert",
    traits(Pure),
    format = "$value_to_store `,` $dest `[` $pos `]` attr-dict `:` type($value_to_store) `into` type($dest)",
    verify = verify::scalable_insert
)]
pub struct ScalableInsert {
    value_to_store: Operand<FlatVector>,
    dest: Operand<FlatVector>,
    pos: Property<i64>,
    #[same_type(dest)]
    result: Output<FlatVector>,
}

/// A vector of the given elements, in row-major order.
///
/// ```mlir
/// %v = vector.from_elements %a, %b, %c : vector<3xf32>
/// ```
#[op(
    "vector.from_elements",
    traits(Pure),
    format = "$elements attr-dict `:` type($dest)",
    fold = fold::from_elements,
    canonicalize(list_of_one_value, list_of_extracts),
    verify = verify::from_elements
)]
pub struct FromElements {
    #[type_from(dest, element_of)]
    elements: Vec<Operand<AnyType>>,
    dest: Output<FixedVector>,
}

/// All the elements of a vector, in row-major order.
#[op(
    "vector.to_elements",
    traits(Pure),
    format = "$source attr-dict `:` type($source)",
    infer = infer::to_elements,
    fold = fold::to_elements,
    canonicalize(elements_of_broadcast)
)]
pub struct ToElements {
    source: Operand<AnyVector>,
    elements: Vec<Output<AnyType>>,
}

/// Repeats a scalar or a vector along new leading dimensions, and along those of its own that have size 1.
///
/// ```mlir
/// %m = vector.broadcast %row : vector<8xf32> to vector<4x8xf32>
/// ```
#[op(
    "vector.broadcast",
    traits(Pure),
    format = "$source attr-dict `:` type($source) `to` type($vector)",
    fold = fold::broadcast,
    canonicalize(merge_broadcasts),
    verify = verify::broadcast
)]
pub struct Broadcast {
    source: Operand<AnyType>,
    vector: Output<AnyVector>,
}

/// Picks along the first dimension from two vectors laid end to end. An index of -1 gives poison.
///
/// ```mlir
/// %even = vector.shuffle %a, %b [0, 2, 4, 6] : vector<4xf32>, vector<4xf32>
/// ```
#[op(
    "vector.shuffle",
    traits(Pure),
    format = "$v1 `,` $v2 $mask attr-dict `:` type($v1) `,` type($v2)",
    infer = infer::shuffle,
    fold = fold::shuffle,
    canonicalize(of_splats::<2>, shuffle_to_interleave, shuffle_of_scalars),
    verify = verify::shuffle
)]
pub struct Shuffle {
    v1: Operand<FixedVector>,
    v2: Operand<FixedVector>,
    mask: Property<Vec<i64>>,
    vector: Output<ProperVector>,
}

/// Takes lanes from two vectors in turn, which doubles the last dimension.
#[op("vector.interleave", traits(Pure), format = "$lhs `,` $rhs attr-dict `:` type($lhs) `->` type($result)")]
pub struct Interleave {
    lhs: Operand<AnyVector>,
    #[same_type(lhs)]
    rhs: Operand<AnyVector>,
    #[type_from(lhs, infer::doubled)]
    result: Output<ProperVector>,
}

/// The even and the odd lanes of the last dimension, whose size must be even.
#[op("vector.deinterleave", traits(Pure), format = "$source attr-dict `:` type($source) `->` type($res1)",
    verify = verify::deinterleave)]
pub struct Deinterleave {
    source: Operand<ProperVector>,
    #[named]
    #[type_from(source, infer::halved)]
    res1: Output<ProperVector>,
    #[named]
    #[type_from(source, infer::halved)]
    res2: Output<ProperVector>,
}

/// Reorders dimensions: dimension `i` of the result is dimension `permutation[i]` of the operand.
///
/// ```mlir
/// %t = vector.transpose %m, [1, 0] : vector<4x8xf32> to vector<8x4xf32>
/// ```
#[op(
    "vector.transpose",
    traits(Pure),
    format = "$vector `,` $permutation attr-dict `:` type($vector) `to` type($result)",
    fold = fold::transpose,
    canonicalize(
        transpose_of_mask,
        transpose_of_shape_cast,
        merge_transposes,
        transpose_of_listed,
        transpose_of_broadcast
    ),
    verify = verify::transpose
)]
pub struct Transpose {
    vector: Operand<AnyVector>,
    permutation: Property<Vec<i64>>,
    result: Output<AnyVector>,
}

/// The same elements, in the same row-major order, under another shape.
#[op(
    "vector.shape_cast",
    traits(Pure),
    format = "$source attr-dict `:` type($source) `to` type($result)",
    fold = fold::shape_cast,
    canonicalize(shape_cast_of_mask, shape_cast_of_broadcast),
    verify = verify::shape_cast
)]
pub struct ShapeCast {
    source: Operand<AnyVector>,
    result: Output<AnyVector>,
}

/// The same bits as elements of another type. Only the last dimension may change.
///
/// ```mlir
/// %bytes = vector.bitcast %v : vector<2x4xf32> to vector<2x16xi8>
/// ```
#[op(
    "vector.bitcast",
    traits(Pure),
    format = "$source attr-dict `:` type($source) `to` type($result)",
    fold = fold::bitcast,
    verify = verify::bit_cast
)]
pub struct BitCast {
    source: Operand<AnyVector>,
    result: Output<AnyVector>,
}

/// The vector 0, 1, 2 and so on.
#[op("vector.step", traits(Pure), format = "attr-dict `:` type($result)", canonicalize(compare_step))]
pub struct Step {
    result: Output<Of<FlatVector, Index>>,
}

/// The number that multiplies each scalable dimension on this machine.
#[op("vector.vscale", traits(Pure), format = "attr-dict")]
pub struct VectorScale {
    #[named("vscale")]
    #[inferred]
    res: Output<Index>,
}
