use stratir::prelude::*;

use super::syntax::{self, SwitchCases};
use super::{canonicalize, fold, verify};

/// Runs its body for each value from the lower bound up to, but not including, the upper bound.
///
/// The step must be positive. Values in `iter_args` are carried from one iteration to the next by `scf.yield`, and
/// their last values are the results.
///
/// ```mlir
/// %total = scf.for %i = %zero to %n step %one iter_args(%sum = %none) -> (f32) {
///   %x = memref.load %data[%i] : memref<?xf32>
///   %next = arith.addf %sum, %x : f32
///   scf.yield %next : f32
/// }
/// ```
#[op(
    "scf.for",
    traits(AllocationScope, RecursiveEffects, ImplicitTerminator<Yield>, ForwardsValues),
    parse = syntax::parse_for,
    print = syntax::print_for,
    verify = verify::for_,
    verify_regions = verify::for_body,
    canonicalize(canonicalize::trivial_for, canonicalize::needless_iter_args, canonicalize::repeated_iter_args)
)]
pub struct For {
    lower_bound: Operand<IntegerOrIndex>,
    #[same_type(lower_bound)]
    upper_bound: Operand<IntegerOrIndex>,
    #[same_type(lower_bound)]
    step: Operand<IntegerOrIndex>,
    /// The values that are carried into the first iteration.
    init_args: Vec<Operand<AnyType>>,
    /// Whether the bounds are compared as unsigned numbers.
    #[name("unsignedCmp")]
    unsigned_cmp: Property<Flag>,
    results: Vec<Output<AnyType>>,
    #[single_block]
    region: Region,
}

/// Runs one of two regions, and gives what it yields. Without results, the `else` region may be left out.
///
/// ```mlir
/// %y = scf.if %negative -> (f32) {
///   scf.yield %zero : f32
/// } else {
///   %root = math.sqrt %x : f32
///   scf.yield %root : f32
/// }
/// ```
#[op(
    "scf.if",
    traits(RecursiveEffects, ImplicitTerminator<Yield>, NoRegionArguments, ForwardsValues),
    parse = syntax::parse_if,
    print = syntax::print_if,
    verify = verify::if_,
    verify_regions = verify::yields_results,
    fold = fold::negated_condition,
    canonicalize(
        canonicalize::constant_condition,
        canonicalize::nested_ifs,
        canonicalize::unused_results,
        canonicalize::to_select,
        canonicalize::empty_else,
        canonicalize::known_condition,
        canonicalize::adjacent_ifs,
        canonicalize::redundant_results
    )
)]
pub struct If {
    condition: Operand<I1>,
    results: Vec<Output<AnyType>>,
    #[single_block]
    then_region: Region,
    else_region: Region,
}

/// A general loop, whose first region decides whether the second one runs.
///
/// The first region takes the initial values, and ends in `scf.condition`. That hands values to the second region or,
/// once the loop is over, to the results. What the second region yields goes to the first.
///
/// ```mlir
/// %last = scf.while (%x = %start) : (i32) -> i32 {
///   %more = arith.cmpi slt, %x, %limit : i32
///   scf.condition(%more) %x : i32
/// } do {
/// ^bb0(%x: i32):
///   %twice = arith.addi %x, %x : i32
///   scf.yield %twice : i32
/// }
/// ```
#[op(
    "scf.while",
    traits(RecursiveEffects, SingleBlock, ForwardsValues),
    parse = syntax::parse_while,
    print = syntax::print_while,
    verify = verify::while_,
    verify_regions = verify::while_bodies,
    canonicalize(
        canonicalize::false_condition,
        canonicalize::known_while_condition,
        canonicalize::needless_while_arguments,
        canonicalize::redundant_while_results,
        canonicalize::unused_while_results,
        canonicalize::repeated_while_arguments,
        canonicalize::align_while_arguments,
        canonicalize::move_if_down
    )
)]
pub struct While {
    inits: Vec<Operand<AnyType>>,
    results: Vec<Output<AnyType>>,
    #[single_block]
    before: Region,
    #[single_block]
    after: Region,
}

/// Ends the first region of `scf.while`. Its arguments go to the second region if the condition is true, and
/// become the loop's results if it is false.
#[op(
    "scf.condition",
    traits(Pure, Terminator, HasParent<While>, ForwardsValues),
    format = "`(` $condition `)` attr-dict ($args^ `:` type($args))?"
)]
pub struct Condition {
    condition: Operand<I1>,
    args: Vec<Operand<AnyType>>,
}

/// Ends a region, and hands values to the op around it. With no values, it may be left out of `scf.for` and `scf.if`.
#[op(
    "scf.yield",
    traits(Pure, ReturnLike, HasParent<(ExecuteRegion, For, If, IndexSwitch, While)>),
    format = "attr-dict ($operands^ `:` type($operands))?"
)]
pub struct Yield {
    operands: Vec<Operand<AnyType>>,
}

/// Runs its region once. The region may have many blocks, so this brings branches to where only one block is allowed.
///
/// ```mlir
/// %y = scf.execute_region -> i32 {
///   cf.cond_br %c, ^yes, ^no
/// ^yes:
///   scf.yield %a : i32
/// ^no:
///   scf.yield %b : i32
/// }
/// ```
#[op(
    "scf.execute_region",
    traits(RecursiveEffects, NoRegionArguments, ForwardsValues),
    parse = syntax::parse_execute_region,
    print = syntax::print_execute_region,
    verify = verify::execute_region,
    verify_regions = verify::yields_results,
    canonicalize(canonicalize::dissolve_region, canonicalize::unused_results, canonicalize::redundant_results)
)]
pub struct ExecuteRegion {
    /// Keeps canonicalisation from merging the region into the one around it.
    no_inline: Property<Flag>,
    results: Vec<Output<AnyType>>,
    region: Region,
}

/// Runs the region of the case that equals an index, or the default region if none does, and gives what it yields.
///
/// ```mlir
/// %days = scf.index_switch %month -> i32
/// case 2 {
///   scf.yield %c28 : i32
/// }
/// default {
///   scf.yield %c31 : i32
/// }
/// ```
#[op(
    "scf.index_switch",
    traits(RecursiveEffects, ImplicitTerminator<Yield>, NoRegionArguments, ForwardsValues),
    format = "$arg attr-dict (`->` type($results)^)? custom<SwitchCases>($cases, $case_regions) `\n`
        `` `default` $default_region",
    verify = verify::index_switch,
    verify_regions = verify::yields_results,
    canonicalize(canonicalize::constant_index, canonicalize::unused_results, canonicalize::redundant_results)
)]
pub struct IndexSwitch {
    arg: Operand<Index>,
    /// The value that selects each of the case regions.
    cases: Property<Vec<i64>>,
    results: Vec<Output<AnyType>>,
    #[single_block]
    default_region: Region,
    #[single_block]
    case_regions: Vec<Region>,
}

/// A nest of loops whose iterations may run in any order, or at the same time.
///
/// Each result starts at a value in `init`, and `scf.reduce` combines it with a value from every iteration.
///
/// ```mlir
/// %total = scf.parallel (%i) = (%zero) to (%n) step (%one) init (%none) -> f32 {
///   %x = memref.load %data[%i] : memref<?xf32>
///   scf.reduce(%x : f32) {
///   ^bb0(%a: f32, %b: f32):
///     %sum = arith.addf %a, %b : f32
///     scf.reduce.return %sum : f32
///   }
/// }
/// ```
#[op(
    "scf.parallel",
    traits(AllocationScope, RecursiveEffects, ImplicitTerminator<Reduce>),
    parse = syntax::parse_parallel,
    print = syntax::print_parallel,
    verify = verify::parallel,
    canonicalize(canonicalize::trivial_dimensions, canonicalize::nested_parallels)
)]
pub struct Parallel {
    lower_bound: Vec<Operand<Index>>,
    upper_bound: Vec<Operand<Index>>,
    step: Vec<Operand<Index>>,
    init_vals: Vec<Operand<AnyType>>,
    results: Vec<Output<AnyType>>,
    #[single_block]
    region: Region,
}

/// Ends the body of `scf.parallel`. For each operand it has a region that combines two values of that type into one.
#[op(
    "scf.reduce",
    traits(Terminator, HasParent<Parallel>, RecursiveEffects),
    format = "(`(` $operands^ `:` type($operands) `)`)? $reductions attr-dict",
    verify_regions = verify::reduce
)]
pub struct Reduce {
    operands: Vec<Operand<AnyType>>,
    #[single_block]
    reductions: Vec<Region>,
}

/// Ends a region of `scf.reduce` with the combined value.
#[op(
    "scf.reduce.return",
    traits(Pure, Terminator, HasParent<Reduce>),
    format = "$result attr-dict `:` type($result)",
    verify = verify::reduce_return
)]
pub struct ReduceReturn {
    result: Operand<AnyType>,
}

/// Runs its body once for each point of a grid, each on a thread of its own as far as meaning goes.
///
/// The threads may each write a part of the tensors in `shared_outs`, from inside `scf.forall.in_parallel`; the
/// results are those tensors. `in (…)` is short for lower bounds of 0 and steps of 1.
///
/// ```mlir
/// scf.forall (%i, %j) in (4, %n) {
///   memref.store %x, %matrix[%i, %j] : memref<4x?xf32>
/// }
/// ```
#[op(
    "scf.forall",
    traits(AllocationScope, RecursiveEffects, ImplicitTerminator<InParallel>),
    parse = syntax::parse_forall,
    print = syntax::print_forall,
    verify = verify::forall,
    canonicalize(canonicalize::constant_grid, canonicalize::needless_outputs, canonicalize::trivial_grid)
)]
pub struct Forall {
    dynamic_lower_bound: Vec<Operand<Index>>,
    dynamic_upper_bound: Vec<Operand<Index>>,
    dynamic_step: Vec<Operand<Index>>,
    /// The lower bounds, with `DYNAMIC` wherever the next operand goes. The upper bounds and steps are alike.
    #[name("staticLowerBound")]
    static_lower_bound: Property<Vec<i64>>,
    #[name("staticUpperBound")]
    static_upper_bound: Property<Vec<i64>>,
    #[name("staticStep")]
    static_step: Property<Vec<i64>>,
    outputs: Vec<Operand<RankedTensor>>,
    /// For each dimension, the part of a device that it is meant to run on.
    mapping: Option<Property<ArrayOf<Attribute>>>,
    results: Vec<Output<AnyType>>,
    #[single_block]
    region: Region,
}

impl Forall {
    /// The operands and constants of the lower bounds, the upper bounds and the steps.
    pub(super) const LISTS: [[Field; 2]; 3] = [
        [Self::DYNAMIC_LOWER_BOUND, Self::STATIC_LOWER_BOUND],
        [Self::DYNAMIC_UPPER_BOUND, Self::STATIC_UPPER_BOUND],
        [Self::DYNAMIC_STEP, Self::STATIC_STEP],
    ];
}

/// Ends the body of `scf.forall`, and holds the ops that write this thread's part of the shared tensors.
#[op(
    "scf.forall.in_parallel",
    traits(Pure, Terminator, HasParent<Forall>, NoTerminator, SingleBlock, GraphRegions),
    parse = syntax::parse_in_parallel,
    print = syntax::print_in_parallel,
    verify = verify::in_parallel
)]
pub struct InParallel {
    #[single_block]
    region: Region,
}

/// The interface of the ops that [`InParallel`] may hold.
#[doc(hidden)]
pub trait ParallelUpdate {
    /// The shared tensors that the op writes a part of.
    fn destinations(&self, ir: &Ir) -> Values;

    /// Makes ordinary ops that write the same parts to `tensors`, one for each destination, and gives the new tensors.
    fn apply(&self, builder: &mut Builder, tensors: &[Value]) -> Values;
}
