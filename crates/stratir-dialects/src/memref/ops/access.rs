//! The ops that read and write elements.

use stratir::prelude::*;

use super::element;
use crate::arith::AtomicRmwKind;
use crate::memref::canonicalize::allocation as canonicalize;
use crate::memref::fold;
use crate::memref::syntax;
use crate::memref::verify::access as verify;

type Number = Either<SignlessInteger, AnyFloat>;

/// Reads one element. The indices must be in bounds.
///
/// ```mlir
/// %x = memref.load %m[%i, %j] : memref<4x?xf32>
/// ```
#[op("memref.load", format = "$memref `[` $indices `]` attr-dict `:` type($memref)", verify = verify::load, fold = fold::casts)]
pub struct Load {
    #[reads]
    memref: Operand<RankedMemRef>,
    indices: Vec<Operand<Index>>,
    /// The element will not be needed again soon, so it need not be cached.
    #[default(false)]
    nontemporal: Option<Property<bool>>,
    /// The element's address is a multiple of this many bytes.
    alignment: Option<Property<i64>>,
    #[type_from(memref, element)]
    result: Output<AnyType>,
}

/// Writes one element. The indices must be in bounds.
///
/// ```mlir
/// memref.store %x, %m[%i, %j] : memref<4x?xf32>
/// ```
#[op("memref.store", format = "$value `,` $memref `[` $indices `]` attr-dict `:` type($memref)", verify = verify::store, fold = fold::casts)]
pub struct Store {
    #[type_from(memref, element)]
    value: Operand<AnyType>,
    #[writes]
    memref: Operand<RankedMemRef>,
    indices: Vec<Operand<Index>>,
    /// The element will not be needed again soon, so it need not be cached.
    #[default(false)]
    nontemporal: Option<Property<bool>>,
    /// The element's address is a multiple of this many bytes.
    alignment: Option<Property<i64>>,
}

/// Copies all elements into a buffer of the same shape. The layouts may differ.
#[op(
    "memref.copy",
    traits(SameShape),
    format = "$source `,` $target attr-dict `:` type($source) `to` type($target)",
    verify = verify::copy, fold = fold::copy, canonicalize(canonicalize::idle_copy, canonicalize::copy_of_cast))]
pub struct Copy {
    #[reads]
    source: Operand<AnyMemRef>,
    #[writes]
    target: Operand<AnyMemRef>,
}

/// Combines an element with a value in one indivisible step, and gives what the element was before.
///
/// ```mlir
/// %old = memref.atomic_rmw addi %one, %counts[%i] : (i32, memref<?xi32>) -> i32
/// ```
#[op(
    "memref.atomic_rmw",
    format = "$kind $value `,` $memref `[` $indices `]` attr-dict `:` `(` type($value) `,` type($memref) `)`
        `->` type($result)",
    verify = verify::atomic_rmw, fold = fold::casts)]
pub struct AtomicRmw {
    kind: Property<AtomicRmwKind>,
    #[type_from(memref, element)]
    value: Operand<Number>,
    #[reads]
    #[writes]
    memref: Operand<Of<RankedMemRef, Number>>,
    indices: Vec<Operand<Index>>,
    #[same_type(value)]
    result: Output<Number>,
}

/// Replaces an element, in one indivisible step, by what the region makes of it, and gives what it was before.
///
/// The region may run many times, so it must have no effects.
///
/// ```mlir
/// %old = memref.generic_atomic_rmw %m[%i] : memref<?xi32> {
/// ^bb0(%x: i32):
///   %square = arith.muli %x, %x : i32
///   memref.atomic_yield %square : i32
/// }
/// ```
#[op(
    "memref.generic_atomic_rmw",
    traits(ImplicitTerminator<AtomicYield>),
    format = "$memref `[` $indices `]` `:` type($memref) $atomic_body attr-dict",
    verify = verify::generic_atomic_rmw,
    verify_regions = verify::atomic_body
)]
pub struct GenericAtomicRmw {
    #[reads]
    #[writes]
    memref: Operand<Of<RankedMemRef, Number>>,
    indices: Vec<Operand<Index>>,
    #[type_from(memref, element)]
    result: Output<Number>,
    #[single_block]
    atomic_body: Region,
}

/// Ends the region of a `memref.generic_atomic_rmw` with the value to store.
#[op(
    "memref.atomic_yield",
    traits(Pure, ReturnLike, HasParent<GenericAtomicRmw>),
    format = "$result attr-dict `:` type($result)",
    verify = verify::atomic_yield
)]
pub struct AtomicYield {
    result: Operand<AnyType>,
}

/// Hints that an element will be needed soon.
///
/// ```mlir
/// memref.prefetch %m[%i], read, locality<3>, data : memref<?xf32>
/// ```
#[op("memref.prefetch", parse = syntax::parse_prefetch, print = syntax::print_prefetch, verify = verify::prefetch, fold = fold::casts)]
pub struct Prefetch {
    // Counted as a write, so that the hint is not removed as dead.
    #[writes]
    memref: Operand<RankedMemRef>,
    indices: Vec<Operand<Index>>,
    /// `write` rather than `read`.
    #[name("isWrite")]
    is_write: Property<bool>,
    /// From 0, for an element that is used once, to 3, for one to keep in the nearest cache.
    #[name("localityHint")]
    locality_hint: Property<i32>,
    /// `data` rather than `instr`.
    #[name("isDataCache")]
    is_data_cache: Property<bool>,
}

/// Starts a transfer that goes on in the background until a `memref.dma_wait` on the same tag.
///
/// The operands are the source and its indices, the destination and its indices, the number of elements, the tag
/// and its indices, and perhaps a stride and the number of elements to take at each stride.
///
/// ```mlir
/// memref.dma_start %slow[%i], %fast[%j], %n, %tag[] : memref<?xf32>, memref<64xf32, 1>, memref<i32>
/// ```
#[op("memref.dma_start", parse = syntax::parse_dma_start, print = syntax::print_dma_start, verify = verify::dma_start, fold = fold::casts)]
pub struct DmaStart {
    operands: Vec<Operand<AnyType>>,
}

/// Waits for the transfer that was started with this tag.
#[op(
    "memref.dma_wait",
    format = "$tag_mem_ref `[` $tag_indices `]` `,` $num_elements attr-dict `:` type($tag_mem_ref)",
    verify = verify::dma_wait, fold = fold::casts)]
pub struct DmaWait {
    tag_mem_ref: Operand<RankedMemRef>,
    tag_indices: Vec<Operand<Index>>,
    num_elements: Operand<Index>,
}
