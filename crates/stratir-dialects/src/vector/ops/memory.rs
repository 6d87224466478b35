use stratir::prelude::*;
use stratir_ir::affine::AffineMap;
use stratir_ir::{Effect, EffectKind, Effects, MemoryEffects};

use super::{FixedVector, MaskVector, ProperVector};
use crate::memref;
use crate::vector::canonicalize::*;
use crate::vector::{fold, syntax, verify};

type Memory = Either<RankedMemRef, RankedTensor>;
type Offsets = Of<ProperVector, Either<AnyInteger, Index>>;

/// Reads a vector from a memref, starting at the given indices.
///
/// The vector covers the memref's last dimensions, the very last of which must have stride one. Reading past the
/// end of a dimension is not masked, and what it gives depends on the target.
///
/// ```mlir
/// %v = vector.load %matrix[%i, %j] : memref<?x?xf32>, vector<8xf32>
/// ```
#[op(
    "vector.load",
    format = "$base `[` $indices `]` attr-dict `:` type($base) `,` type($result)",
    verify = verify::load,
    fold = memref::fold::casts
)]
pub struct Load {
    #[reads]
    base: Operand<RankedMemRef>,
    indices: Vec<Operand<Index>>,
    /// Says that the data will not be needed again soon, so it need not be cached.
    #[default(false)]
    nontemporal: Option<Property<bool>>,
    /// A power of two that divides the address, in bytes.
    alignment: Option<Property<i64>>,
    result: Output<AnyVector>,
}

/// Writes a vector to a memref, where `vector.load` with the same indices would read it.
///
/// ```mlir
/// vector.store %v, %matrix[%i, %j] : memref<?x?xf32>, vector<8xf32>
/// ```
#[op(
    "vector.store",
    format = "$value_to_store `,` $base `[` $indices `]` attr-dict `:` type($base) `,` type($value_to_store)",
    verify = verify::store,
    fold = memref::fold::casts
)]
pub struct Store {
    value_to_store: Operand<AnyVector>,
    #[writes]
    base: Operand<RankedMemRef>,
    indices: Vec<Operand<Index>>,
    /// Says that the data will not be needed again soon, so it need not be cached.
    #[default(false)]
    nontemporal: Option<Property<bool>>,
    /// A power of two that divides the address, in bytes.
    alignment: Option<Property<i64>>,
}

/// As `vector.load`, but a lane whose mask bit is clear touches no memory and comes from `pass_thru`.
///
/// ```mlir
/// %v = vector.maskedload %data[%i], %mask, %zeros : memref<?xf32>, vector<8xi1>, vector<8xf32> into vector<8xf32>
/// ```
#[op(
    "vector.maskedload",
    format = "$base `[` $indices `]` `,` $mask `,` $pass_thru attr-dict
        `:` type($base) `,` type($mask) `,` type($pass_thru) `into` type($result)",
    fold = memref::fold::casts,
    canonicalize(load_with_uniform_mask),
    verify = verify::masked_load
)]
pub struct MaskedLoad {
    #[reads]
    base: Operand<RankedMemRef>,
    indices: Vec<Operand<Index>>,
    mask: Operand<MaskVector>,
    pass_thru: Operand<ProperVector>,
    /// A power of two that divides the address, in bytes.
    alignment: Option<Property<i64>>,
    #[same_type(pass_thru)]
    result: Output<ProperVector>,
}

/// As `vector.store`, but a lane whose mask bit is clear touches no memory.
///
/// ```mlir
/// vector.maskedstore %data[%i], %mask, %v : memref<?xf32>, vector<8xi1>, vector<8xf32>
/// ```
#[op(
    "vector.maskedstore",
    format = "$base `[` $indices `]` `,` $mask `,` $value_to_store attr-dict
        `:` type($base) `,` type($mask) `,` type($value_to_store)",
    fold = memref::fold::casts,
    canonicalize(store_with_uniform_mask),
    verify = verify::masked_store
)]
pub struct MaskedStore {
    #[writes]
    base: Operand<RankedMemRef>,
    indices: Vec<Operand<Index>>,
    mask: Operand<MaskVector>,
    value_to_store: Operand<ProperVector>,
    /// A power of two that divides the address, in bytes.
    alignment: Option<Property<i64>>,
}

/// Reads consecutive elements into the lanes whose mask bit is set. The other lanes come from `pass_thru`.
#[op(
    "vector.expandload",
    format = "$base `[` $indices `]` `,` $mask `,` $pass_thru attr-dict
        `:` type($base) `,` type($mask) `,` type($pass_thru) `into` type($result)",
    canonicalize(load_with_uniform_mask),
    verify = verify::expand_load
)]
pub struct ExpandLoad {
    #[reads]
    base: Operand<RankedMemRef>,
    indices: Vec<Operand<Index>>,
    mask: Operand<Both<MaskVector, FixedVector>>,
    pass_thru: Operand<ProperVector>,
    /// A power of two that divides the address, in bytes.
    alignment: Option<Property<i64>>,
    #[same_type(pass_thru)]
    result: Output<ProperVector>,
}

/// Writes the lanes whose mask bit is set to consecutive elements.
#[op(
    "vector.compressstore",
    format = "$base `[` $indices `]` `,` $mask `,` $value_to_store attr-dict
        `:` type($base) `,` type($mask) `,` type($value_to_store)",
    canonicalize(store_with_uniform_mask),
    verify = verify::compress_store
)]
pub struct CompressStore {
    #[writes]
    base: Operand<RankedMemRef>,
    indices: Vec<Operand<Index>>,
    mask: Operand<Both<MaskVector, FixedVector>>,
    value_to_store: Operand<ProperVector>,
    /// A power of two that divides the address, in bytes.
    alignment: Option<Property<i64>>,
}

/// Reads each lane from a place of its own: the element at `offsets`, moved on by that lane of `indices`.
///
/// A lane whose mask bit is clear touches no memory and comes from `pass_thru`.
///
/// ```mlir
/// %v = vector.gather %data[%i] [%steps], %mask, %zeros
///   : memref<?xf32>, vector<8xi32>, vector<8xi1>, vector<8xf32> into vector<8xf32>
/// ```
#[op(
    "vector.gather",
    interfaces(MemoryEffects),
    format = "$base `[` $offsets `]` `[` $indices `]` `,` $mask `,` $pass_thru attr-dict
        `:` type($base) `,` type($indices) `,` type($mask) `,` type($pass_thru) `into` type($result)",
    canonicalize(load_with_uniform_mask, contiguous_gather),
    verify = verify::gather
)]
pub struct Gather {
    base: Operand<Memory>,
    offsets: Vec<Operand<Index>>,
    indices: Operand<Offsets>,
    mask: Operand<MaskVector>,
    pass_thru: Operand<ProperVector>,
    /// A power of two that divides the address, in bytes.
    alignment: Option<Property<i64>>,
    #[same_type(pass_thru)]
    result: Output<ProperVector>,
}

/// Writes each lane whose mask bit is set to where `vector.gather` would read it. A tensor gives a new tensor.
#[op(
    "vector.scatter",
    interfaces(MemoryEffects),
    format = "$base `[` $offsets `]` `[` $indices `]` `,` $mask `,` $value_to_store attr-dict
        `:` type($base) `,` type($indices) `,` type($mask) `,` type($value_to_store) (`->` type($result)^)?",
    canonicalize(store_with_uniform_mask, contiguous_scatter),
    verify = verify::scatter
)]
pub struct Scatter {
    base: Operand<Memory>,
    offsets: Vec<Operand<Index>>,
    indices: Operand<Offsets>,
    mask: Operand<MaskVector>,
    value_to_store: Operand<ProperVector>,
    /// A power of two that divides the address, in bytes.
    alignment: Option<Property<i64>>,
    result: Option<Output<RankedTensor>>,
}

/// Reads a block of a memref or tensor, of any strides, into a vector.
///
/// A lane that is past the end of a dimension, or whose mask bit is clear, gets the padding. The mask's dimensions
/// are in the order of the base's, and it has none for a dimension that repeats.
///
/// ```mlir
/// %v = vector.transfer_read %matrix[%i, %j], %zero : memref<?x?xf32>, vector<4x8xf32>
/// %column = vector.transfer_read %matrix[%i, %j], %zero
///   {in_bounds = [true], permutation_map = affine_map<(i, j) -> (i)>} : memref<?x?xf32>, vector<4xf32>
/// ```
#[op(
    "vector.transfer_read",
    interfaces(MemoryEffects),
    parse = syntax::parse_transfer_read,
    print = syntax::print_transfer_read,
    fold = fold::transfer_read,
    canonicalize(read_of_write),
    verify = verify::transfer_read
)]
pub struct TransferRead {
    base: Operand<Memory>,
    indices: Vec<Operand<Index>>,
    /// For each dimension of the vector, the dimension of the base that it runs along, or 0 if it repeats.
    /// If the text has none, they are the base's last dimensions.
    permutation_map: Property<AffineMap>,
    padding: Operand<AnyType>,
    mask: Option<Operand<MaskVector>>,
    /// For each dimension of the vector, the promise that it stays within the base.
    in_bounds: Property<ArrayOf<bool>>,
    vector: Output<AnyVector>,
}

/// Writes a vector to where `vector.transfer_read` would read it. A tensor gives a new tensor.
///
/// A lane that is past the end of a dimension, or whose mask bit is clear, is left out.
///
/// ```mlir
/// vector.transfer_write %v, %matrix[%i, %j] : vector<4x8xf32>, memref<?x?xf32>
/// ```
#[op(
    "vector.transfer_write",
    interfaces(MemoryEffects),
    parse = syntax::parse_transfer_write,
    print = syntax::print_transfer_write,
    fold = fold::transfer_write,
    canonicalize(write_over_write),
    verify = verify::transfer_write
)]
pub struct TransferWrite {
    value_to_store: Operand<AnyVector>,
    base: Operand<Memory>,
    indices: Vec<Operand<Index>>,
    /// For each dimension of the vector, the dimension of the base that it runs along.
    /// If the text has none, they are the base's last dimensions.
    permutation_map: Property<AffineMap>,
    mask: Option<Operand<MaskVector>>,
    /// For each dimension of the vector, the promise that it stays within the base.
    in_bounds: Property<ArrayOf<bool>>,
    result: Option<Output<RankedTensor>>,
}

/// A whole memref, seen as one that holds a single vector.
///
/// ```mlir
/// %one = vector.type_cast %matrix : memref<4x8xf32> to memref<vector<4x8xf32>>
/// ```
#[op("vector.type_cast", traits(Pure), format = "$memref attr-dict `:` type($memref) `to` type($result)",
    verify = verify::type_cast)]
pub struct TypeCast {
    memref: Operand<Both<RankedMemRef, StaticShape>>,
    result: Output<RankedMemRef>,
}

/// These ops touch memory if their base is a memref, and none if it is a tensor.
macro_rules! effects_on_memrefs {
    ($($op:ident $kind:ident,)*) => {$(
        impl MemoryEffects for $op {
            fn effects(&self, ir: &Ir) -> Option<Effects> {
                let memref = Some(self.base(ir)).filter(|base| base.ty(ir).is_memref(ir));
                Some(memref.into_iter().map(|base| Effect::new(EffectKind::$kind, base)).collect())
            }
        }
    )*};
}
effects_on_memrefs!(Gather Read, Scatter Write, TransferRead Read, TransferWrite Write,);
