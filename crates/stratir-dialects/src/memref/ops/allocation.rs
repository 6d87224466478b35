//! The ops that make and end buffers.

use stratir::prelude::*;

use super::FlatMemRef;
use crate::memref::canonicalize::allocation as canonicalize;
use crate::memref::fold;
use crate::memref::syntax::{self, GlobalContents};
use crate::memref::verify::allocation as verify;

/// Allocates a buffer on the heap. Its contents start out undefined, and it lives until a `memref.dealloc`.
///
/// ```mlir
/// %m = memref.alloc(%rows) {alignment = 64} : memref<?x8xf32>
/// ```
#[op(
    "memref.alloc",
    format = "`(` $dynamic_sizes `)` (`` `[` $symbol_operands^ `]`)? attr-dict `:` type($memref)",
    verify = verify::alloc, canonicalize(canonicalize::constant_sizes, canonicalize::never_read))]
pub struct Alloc {
    /// A size for each `?` in the shape.
    dynamic_sizes: Vec<Operand<Index>>,
    /// A value for each symbol of the layout.
    symbol_operands: Vec<Operand<Index>>,
    /// The address is a multiple of this many bytes, a power of two.
    alignment: Option<Property<i64>>,
    #[named("alloc")]
    #[allocates]
    memref: Output<RankedMemRef>,
}

/// Allocates a buffer on the stack. It lives until control leaves the nearest function or other allocation scope.
///
/// ```mlir
/// %cell = memref.alloca() : memref<i32>
/// ```
#[op(
    "memref.alloca",
    traits(StackAllocation),
    format = "`(` $dynamic_sizes `)` (`` `[` $symbol_operands^ `]`)? attr-dict `:` type($memref)",
    verify = verify::alloca, canonicalize(canonicalize::constant_sizes, canonicalize::never_read))]
pub struct Alloca {
    /// A size for each `?` in the shape.
    dynamic_sizes: Vec<Operand<Index>>,
    /// A value for each symbol of the layout.
    symbol_operands: Vec<Operand<Index>>,
    /// The address is a multiple of this many bytes, a power of two.
    alignment: Option<Property<i64>>,
    #[named("alloca")]
    #[allocates]
    memref: Output<RankedMemRef>,
}

/// Runs its region once, and then releases the stack buffers that were allocated in it.
///
/// Unlike in MLIR the region may have many blocks, so that the loops and conditionals in it can be lowered.
///
/// ```mlir
/// %x = memref.alloca_scope -> (f32) {
///   %scratch = memref.alloca(%n) : memref<?xf32>
///   %y = func.call @work(%scratch) : (memref<?xf32>) -> f32
///   memref.alloca_scope.return %y : f32
/// }
/// ```
#[op(
    "memref.alloca_scope",
    traits(AllocationScope, ForwardsValues, RecursiveEffects, NoRegionArguments),
    parse = syntax::parse_alloca_scope,
    print = syntax::print_alloca_scope,
    verify_regions = verify::alloca_scope, canonicalize(canonicalize::needless_scope, canonicalize::hoist_allocas))]
pub struct AllocaScope {
    results: Vec<Output<AnyType>>,
    body_region: Region,
}

/// Ends a `memref.alloca_scope`, and gives it its results.
#[op(
    "memref.alloca_scope.return",
    traits(Pure, ReturnLike, HasParent<AllocaScope>),
    format = "attr-dict ($results^ `:` type($results))?"
)]
pub struct AllocaScopeReturn {
    results: Vec<Operand<AnyType>>,
}

/// Gives a heap buffer another size, keeping the elements that both sizes have. The source must not be used again.
///
/// ```mlir
/// %longer = memref.realloc %m(%n) : memref<8xf32> to memref<?xf32>
/// ```
#[op(
    "memref.realloc",
    format = "$source (`(` $dynamic_result_size^ `)`)? attr-dict `:` type($source) `to` type($result)",
    verify = verify::realloc, canonicalize(canonicalize::never_read))]
pub struct Realloc {
    #[reads]
    #[frees]
    source: Operand<FlatMemRef>,
    /// The new size, if the result's type has `?`.
    dynamic_result_size: Option<Operand<Index>>,
    /// If the buffer moves, its new address is a multiple of this many bytes.
    alignment: Option<Property<i64>>,
    #[allocates]
    result: Output<FlatMemRef>,
}

/// Frees a buffer that `memref.alloc` or `memref.realloc` made.
#[op("memref.dealloc", format = "$memref attr-dict `:` type($memref)", fold = fold::casts)]
pub struct Dealloc {
    #[frees]
    memref: Operand<AnyMemRef>,
}

/// A buffer that lives as long as the program. With no initial value, it is defined in another module.
///
/// ```mlir
/// memref.global "private" constant @primes : memref<3xi32> = dense<[2, 3, 5]>
/// memref.global @scratch : memref<64xf32> = uninitialized
/// ```
#[op(
    "memref.global",
    traits(DefinesSymbol),
    format = "($sym_visibility^)? (`constant` $constant^)? $sym_name `:`
        custom<GlobalContents>($ty, $initial_value) attr-dict",
    verify = verify::global
)]
pub struct Global {
    sym_name: Property<SymbolName>,
    sym_visibility: Option<Property<Name>>,
    #[name("type")]
    ty: Property<TypeOf<Both<RankedMemRef, StaticShape>>>,
    /// Elements of the same shape, or `unit` for a buffer that is left uninitialised.
    initial_value: Option<Property<Attribute>>,
    /// Nothing writes to the buffer.
    constant: Property<Flag>,
    /// The address is a multiple of this many bytes, a power of two.
    alignment: Option<Property<i64>>,
}

/// The buffer of a `memref.global`.
///
/// ```mlir
/// %primes = memref.get_global @primes : memref<3xi32>
/// ```
#[op(
    "memref.get_global",
    traits(Pure),
    format = "$name `:` type($result) attr-dict",
    verify_symbols = verify::global_use
)]
pub struct GetGlobal {
    name: Property<FlatSymbol>,
    result: Output<Both<RankedMemRef, StaticShape>>,
}
