use stratir::passes::InlineLimit;
use stratir::prelude::*;
use stratir_ir::affine::{AffineMap, IntegerSet};
use stratir_ir::{DenseElements, Effect, EffectKind, Effects, MemoryEffects};

use super::roles::AffineOperands;
use super::syntax::{self, Basis, Disjoint, Subscripts};
use super::{canonicalize, digits, fold, sites, verify};
use crate::arith::AtomicRmwKind;
use crate::memref::Mixed;

/// The value of a map with one result. The dimensions come in parentheses, and the symbols in brackets.
///
/// ```mlir
/// %j = affine.apply affine_map<(d0)[s0] -> (d0 floordiv 8 + s0)>(%i)[%n]
/// ```
#[op(
    "affine.apply",
    traits(Pure, AffineOperands),
    interfaces(InlineLimit),
    parse = syntax::parse_apply,
    print = syntax::print_application,
    verify = verify::apply,
    fold = fold::apply,
    canonicalize(canonicalize::simplify_map, canonicalize::expand_non_affine)
)]
pub struct Apply {
    map: Property<AffineMap>,
    map_operands: Vec<Operand<Index>>,
    #[inferred]
    result: Output<Index>,
}

macro_rules! extremes {
    ($($(#[$doc:meta])* $op:ident $name:literal;)*) => {$(
        $(#[$doc])*
        #[op(
            $name,
            traits(Pure),
            parse = syntax::parse_extreme,
            print = syntax::print_application,
            verify = verify::extreme,
            fold = fold::extreme,
            canonicalize(
                canonicalize::apply_only_result,
                canonicalize::drop_repeated_results,
                canonicalize::merge_extremes,
                canonicalize::simplify_map,
                canonicalize::sort_results
            )
        )]
        pub struct $op {
            map: Property<AffineMap>,
            operands: Vec<Operand<Index>>,
            #[inferred]
            result: Output<Index>,
        }
    )*};
}

extremes! {
    /// The least of the results of a map, compared as signed numbers. Any indices may be the operands.
    ///
    /// ```mlir
    /// %size = affine.min affine_map<(d0)[s0] -> (32, s0 - d0)>(%i)[%n]
    /// ```
    Min "affine.min";
    /// The greatest of the results of a map, compared as signed numbers. Any indices may be the operands.
    ///
    /// ```mlir
    /// %start = affine.max affine_map<(d0) -> (0, d0 - 1)>(%i)
    /// ```
    Max "affine.max";
}

/// A loop from the greatest of its lower bounds up to, and without, the least of its upper bounds, by a constant step.
///
/// The body takes the induction variable and the values carried from one iteration to the next, which start as
/// `inits` and end as the results.
///
/// ```mlir
/// %sum = affine.for %i = 0 to min #tile(%j)[%n] step 2 iter_args(%partial = %zero) -> (f32) {
///   %x = affine.load %a[%i] : memref<?xf32>
///   %next = arith.addf %partial, %x : f32
///   affine.yield %next : f32
/// }
/// ```
#[op(
    "affine.for",
    traits(AllocationScope, ImplicitTerminator<Yield>, RecursiveEffects, AffineOperands),
    interfaces(InlineLimit),
    parse = syntax::parse_for,
    print = syntax::print_for,
    verify = verify::for_,
    fold = fold::for_
)]
pub struct For {
    lower_bound_operands: Vec<Operand<Index>>,
    upper_bound_operands: Vec<Operand<Index>>,
    inits: Vec<Operand<AnyType>>,
    #[name("lowerBoundMap")]
    lower_bound_map: Property<AffineMap>,
    #[name("upperBoundMap")]
    upper_bound_map: Property<AffineMap>,
    step: Property<IndexValue>,
    results: Vec<Output<AnyType>>,
    #[single_block]
    region: Region,
}

impl For {
    /// Makes a loop between constant bounds that carries no values. `body` gets the induction variable.
    pub fn over<B: Build>(builder: &mut B, range: std::ops::Range<i64>, body: impl FnOnce(&mut B, Value)) -> Self {
        let (lower, upper) = (AffineMap::constant(range.start), AffineMap::constant(range.end));
        Self::between(builder, (lower, &[]), (upper, &[]), 1, &[], |builder, index, _| {
            body(builder, index);
            Values::new()
        })
    }

    /// Makes a loop. `body` gets the induction variable and the carried values, and gives the next ones.
    pub fn between<B: Build>(
        builder: &mut B,
        lower: (AffineMap, &[Value]),
        upper: (AffineMap, &[Value]),
        step: i64,
        inits: &[Value],
        body: impl FnOnce(&mut B, Value, &[Value]) -> Values,
    ) -> Self {
        let types: Types = [Type::INDEX].into_iter().chain(inits.iter().map(|init| init.ty(builder))).collect();
        let op = Self::create(builder, &types[1..], lower.1, upper.1, inits, lower.0, upper.0, step);
        let block = op.region(builder).add_block(builder, &types);
        let arguments = block.arguments(builder);
        builder.in_block(block, |builder| {
            let next = body(builder, arguments[0], &arguments[1..]);
            Yield::create(builder, &next);
        });
        op
    }

    /// The one block of the loop.
    #[track_caller]
    pub fn body(self, ir: &Ir) -> Block {
        self.region(ir).entry(ir).expect("a loop has a body")
    }

    /// The value that counts through the range.
    #[track_caller]
    pub fn induction_variable(self, ir: &Ir) -> Value {
        self.body(ir).argument(ir, 0)
    }
}

/// A nest of loops whose iterations may run in any order, or at once.
///
/// Each result combines what all iterations yield, by its entry in `reductions`. The results of each bounds map are
/// split into one group for each induction variable, whose bound is the greatest (lower) or least (upper) of them.
///
/// ```mlir
/// %sum = affine.parallel (%i, %j) = (0, 0) to (8, min(symbol(%n), 64)) step (1, 2) reduce ("addf") -> (f32) {
///   %x = affine.load %a[%i, %j] : memref<8x?xf32>
///   affine.yield %x : f32
/// }
/// ```
#[op(
    "affine.parallel",
    traits(AllocationScope, ImplicitTerminator<Yield>, RecursiveEffects, AffineOperands),
    interfaces(InlineLimit),
    parse = syntax::parse_parallel,
    print = syntax::print_parallel,
    verify = verify::parallel,
    fold = fold::parallel
)]
pub struct Parallel {
    reductions: Property<ArrayOf<AtomicRmwKind>>,
    #[name("lowerBoundsMap")]
    lower_bounds_map: Property<AffineMap>,
    #[name("lowerBoundsGroups")]
    lower_bounds_groups: Property<GroupSizes>,
    #[name("upperBoundsMap")]
    upper_bounds_map: Property<AffineMap>,
    #[name("upperBoundsGroups")]
    upper_bounds_groups: Property<GroupSizes>,
    steps: Property<ArrayOf<i64>>,
    map_operands: Vec<Operand<Index>>,
    results: Vec<Output<AnyType>>,
    #[single_block]
    region: Region,
}

/// The property kind for how many results of a map each group has, stored as dense `i32` elements.
#[doc(hidden)]
pub struct GroupSizes;

impl GroupSizes {
    /// The most groups, and so loops in one `affine.parallel`. A splat could claim any number in a few bytes.
    const LIMIT: usize = 1 << 16;
}

impl PropertyKind for GroupSizes {
    type Value = Vec<usize>;

    fn decode(context: &Context, attribute: Attribute) -> Option<Vec<usize>> {
        let dense = attribute.as_dense(context)?;
        let sizes = (dense.ty().scalar(context) == Type::I32 && dense.len() <= Self::LIMIT).then_some(dense)?;
        sizes.integers(context)?.map(|size| size.to_i64()?.try_into().ok()).collect()
    }

    fn encode(context: &Context, sizes: Vec<usize>) -> Attribute {
        let ty = TensorType::new(&[sizes.len() as i64], Type::I32).intern(context);
        let sizes = sizes.into_iter().map(|size| Attribute::integer(context, Type::I32, size as i64));
        DenseElements::from_scalars(context, ty, sizes).expect("the type was made to fit").intern(context)
    }

    fn describe() -> String {
        format!("at most {} dense i32 elements, none of them negative", Self::LIMIT)
    }
}

/// Runs its first region if the operands are a point of an integer set, and its second, which may be empty, if not.
///
/// ```mlir
/// %x = affine.if affine_set<(d0)[s0] : (s0 - d0 - 1 >= 0)>(%i)[%n] -> f32 {
///   %inside = affine.load %a[%i] : memref<?xf32>
///   affine.yield %inside : f32
/// } else {
///   affine.yield %padding : f32
/// }
/// ```
#[op(
    "affine.if",
    traits(ImplicitTerminator<Yield>, RecursiveEffects, NoRegionArguments, AffineOperands),
    interfaces(InlineLimit),
    parse = syntax::parse_if,
    print = syntax::print_if,
    verify = verify::if_,
    fold = fold::if_,
    canonicalize(canonicalize::drop_empty_else, canonicalize::take_known_branch)
)]
pub struct If {
    operands: Vec<Operand<Index>>,
    condition: Property<IntegerSet>,
    results: Vec<Output<AnyType>>,
    #[single_block]
    then_region: Region,
    else_region: Region,
}

/// Ends the region of an `affine.for`, `affine.parallel` or `affine.if`, and hands it values.
#[op(
    "affine.yield",
    traits(Pure, ReturnLike, HasParent<(For, Parallel, If)>),
    format = "attr-dict ($operands^ `:` type($operands))?",
    verify = verify::yield_
)]
pub struct Yield {
    operands: Vec<Operand<AnyType>>,
}

fn element_type(context: &Context, memref: Type) -> Option<Type> {
    Some(memref.as_memref(context)?.element)
}

/// Reads the element of a memref at affine subscripts.
///
/// ```mlir
/// %x = affine.load %a[%i + 1, symbol(%n) - %j] : memref<?x?xf32>
/// ```
#[op(
    "affine.load",
    traits(AffineOperands),
    interfaces(InlineLimit),
    format = "$memref `` custom<Subscripts>($indices, $map) attr-dict `:` type($memref)",
    verify = verify::access,
    fold = fold::access,
    canonicalize(canonicalize::simplify_map, canonicalize::load_constant)
)]
pub struct Load {
    #[reads]
    memref: Operand<RankedMemRef>,
    indices: Vec<Operand<Index>>,
    map: Property<AffineMap>,
    #[type_from(memref, element_type)]
    result: Output<AnyType>,
}

impl Load {
    /// Reads the element whose subscripts are `indices` themselves.
    pub fn at(builder: &mut impl Build, memref: Value, indices: &[Value]) -> Value {
        Self::build(builder, memref, indices, AffineMap::identity(indices.len() as u32))
    }
}

/// Writes the element of a memref at affine subscripts.
///
/// ```mlir
/// affine.store %x, %a[%i * 2, 0] : memref<?x4xf32>
/// ```
#[op(
    "affine.store",
    traits(AffineOperands),
    interfaces(InlineLimit),
    format = "$value `,` $memref `` custom<Subscripts>($indices, $map) attr-dict `:` type($memref)",
    verify = verify::access,
    fold = fold::access,
    canonicalize(canonicalize::simplify_map)
)]
pub struct Store {
    #[type_from(memref, element_type)]
    value: Operand<AnyType>,
    #[writes]
    memref: Operand<RankedMemRef>,
    indices: Vec<Operand<Index>>,
    map: Property<AffineMap>,
}

impl Store {
    /// Writes the element whose subscripts are `indices` themselves.
    pub fn at(builder: &mut impl Build, value: Value, memref: Value, indices: &[Value]) -> Self {
        Self::create(builder, value, memref, indices, AffineMap::identity(indices.len() as u32))
    }
}

constraint! {
    RankedVector = "a vector of rank 1 or more", |context, ty| {
        ty.as_vector(context).is_some_and(|vector| !vector.shape.is_empty())
    };
}

/// Reads a vector from the elements of a memref that start at affine subscripts.
///
/// ```mlir
/// %v = affine.vector_load %a[%i * 8] : memref<?xf32>, vector<8xf32>
/// ```
#[op(
    "affine.vector_load",
    traits(AffineOperands),
    interfaces(InlineLimit),
    format = "$memref `` custom<Subscripts>($indices, $map) attr-dict `:` type($memref) `,` type($result)",
    verify = verify::vector_access,
    canonicalize(canonicalize::simplify_map)
)]
pub struct VectorLoad {
    #[reads]
    memref: Operand<RankedMemRef>,
    indices: Vec<Operand<Index>>,
    map: Property<AffineMap>,
    result: Output<RankedVector>,
}

/// Writes a vector to the elements of a memref that start at affine subscripts.
///
/// ```mlir
/// affine.vector_store %v, %a[%i * 8] : memref<?xf32>, vector<8xf32>
/// ```
#[op(
    "affine.vector_store",
    traits(AffineOperands),
    interfaces(InlineLimit),
    format = "$value `,` $memref `` custom<Subscripts>($indices, $map) attr-dict `:` type($memref) `,` type($value)",
    verify = verify::vector_access,
    canonicalize(canonicalize::simplify_map)
)]
pub struct VectorStore {
    value: Operand<RankedVector>,
    #[writes]
    memref: Operand<RankedMemRef>,
    indices: Vec<Operand<Index>>,
    map: Property<AffineMap>,
}

/// Hints that the element at affine subscripts will soon be read or written.
///
/// The locality runs from 0, for no reuse, to 3, for keeping it in every cache.
///
/// ```mlir
/// affine.prefetch %a[%i + 16], read, locality<3>, data : memref<?xf32>
/// ```
#[op(
    "affine.prefetch",
    traits(AffineOperands),
    interfaces(InlineLimit),
    parse = syntax::parse_prefetch,
    print = syntax::print_prefetch,
    verify = verify::prefetch,
    fold = fold::access,
    canonicalize(canonicalize::simplify_map)
)]
pub struct Prefetch {
    memref: Operand<RankedMemRef>,
    indices: Vec<Operand<Index>>,
    #[name("isWrite")]
    is_write: Property<bool>,
    #[name("localityHint")]
    locality_hint: Property<i32>,
    #[name("isDataCache")]
    is_data_cache: Property<bool>,
    map: Property<AffineMap>,
}

/// Starts copying a number of elements from one memref to another; an element of a third is the transfer's tag.
///
/// Two more operands, a stride and the number of elements in each stride, make the copy strided. Each memref is
/// followed by the operands of its map, which is the attribute `src_map`, `dst_map` or `tag_map`.
///
/// ```mlir
/// affine.dma_start %from[%i, 0], %to[0], %tag[0], %count : memref<?x64xf32>, memref<64xf32, 1>, memref<1xi32>
/// ```
#[op(
    "affine.dma_start",
    traits(AffineOperands),
    interfaces(MemoryEffects, InlineLimit),
    parse = syntax::parse_dma_start,
    print = syntax::print_dma,
    verify = verify::dma,
    fold = fold::access
)]
pub struct DmaStart {
    operands: Vec<Operand<AnyType>>,
}

impl MemoryEffects for DmaStart {
    fn effects(&self, ir: &Ir) -> Option<Effects> {
        let kinds = [EffectKind::Read, EffectKind::Write, EffectKind::Write];
        let sites = sites::of(**self, ir);
        Some(kinds.into_iter().zip(sites).map(|(kind, site)| Effect::new(kind, site.memref(ir))).collect())
    }
}

/// Waits for the transfer of a number of elements that has the given tag.
///
/// It completes a write to memory that it does not name, so it counts as having any effect.
///
/// ```mlir
/// affine.dma_wait %tag[0], %count : memref<1xi32>
/// ```
#[op(
    "affine.dma_wait",
    traits(AffineOperands),
    interfaces(InlineLimit),
    parse = syntax::parse_dma_wait,
    print = syntax::print_dma,
    verify = verify::dma,
    fold = fold::access
)]
pub struct DmaWait {
    operands: Vec<Operand<AnyType>>,
}

/// Splits an index into its digits in a mixed radix, the outermost first.
///
/// The basis has positive sizes, one for each result or for each but the first. The outermost size is only a
/// promise: the first result is never reduced by it.
///
/// ```mlir
/// %row, %column = affine.delinearize_index %i into (%rows, 16) : index, index
/// ```
#[op(
    "affine.delinearize_index",
    traits(Pure),
    format = "$linear_index `into` custom<Basis>($dynamic_basis, $static_basis) attr-dict `:` type($multi_index)",
    verify = verify::delinearize,
    fold = fold::delinearize,
    canonicalize(digits::drop_unit_results, digits::cancel_linearize)
)]
pub struct DelinearizeIndex {
    linear_index: Operand<Index>,
    dynamic_basis: Vec<Operand<Index>>,
    static_basis: Property<Vec<i64>>,
    multi_index: Vec<Output<Index>>,
}

/// Joins digits in a mixed radix, the outermost first, into one index.
///
/// The basis has a size for each digit, or for each but the first. `disjoint` promises that every digit is at
/// least zero and below its size.
///
/// ```mlir
/// %i = affine.linearize_index disjoint [%row, %column] by (%rows, 16) : index
/// ```
#[op(
    "affine.linearize_index",
    traits(Pure),
    format = "`` custom<Disjoint>($disjoint) ` ` `[` $multi_index `]` `by` custom<Basis>($dynamic_basis, $static_basis)
        attr-dict `:` type($linear_index)",
    verify = verify::linearize,
    fold = fold::linearize,
    canonicalize(digits::cancel_delinearize, digits::drop_zero_digits)
)]
pub struct LinearizeIndex {
    multi_index: Vec<Operand<Index>>,
    dynamic_basis: Vec<Operand<Index>>,
    static_basis: Property<Vec<i64>>,
    #[default(false)]
    disjoint: Property<UnitOrFalse>,
    #[inferred]
    linear_index: Output<Index>,
}

macro_rules! bases {
    ($($op:ident)*) => {$(
        impl $op {
            /// The sizes, with constants and operands together.
            pub fn basis(self, ir: &Ir) -> Vec<Mixed> {
                Mixed::join(&self.static_basis(ir), &self.dynamic_basis(ir))
            }

            /// The sizes of all digits but the outermost.
            pub fn inner_sizes(self, ir: &Ir) -> Vec<Mixed> {
                let basis = self.basis(ir);
                let has_outer = basis.len() == self.field_range(ir, Self::MULTI_INDEX).len();
                basis.into_iter().skip(has_outer.into()).collect()
            }
        }
    )*};
}
bases!(DelinearizeIndex LinearizeIndex);

/// The property kind for a flag that the generic form always shows: as `unit` when set, and as `false` when not.
#[doc(hidden)]
pub struct UnitOrFalse;

impl PropertyKind for UnitOrFalse {
    type Value = bool;

    fn decode(_: &Context, attribute: Attribute) -> Option<bool> {
        if attribute == Attribute::UNIT { Some(true) } else { attribute.as_bool() }
    }

    fn encode(_: &Context, value: bool) -> Attribute {
        if value { Attribute::UNIT } else { Attribute::bool(false) }
    }

    fn describe() -> String {
        "unit, true or false".to_owned()
    }
}
