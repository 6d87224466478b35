//! Breaking vector ops into simpler ones, a step at a time, until all are of the kinds that hardware has: ops on one
//! row, and `vector.extract` and `vector.insert` at fixed positions.

mod contract;
mod masks;
mod memory;
mod parts;
mod reduce;
mod reshape;
mod rows;

use stratir::GreedyOptions;
use stratir::prelude::*;

pub use self::masks::LowerVectorMask;
pub use self::reduce::{LowerVectorMultiReduction, MultiReductionLowering};
use super::*;

/// Each element that is handled by itself costs several ops.
const MAX_ELEMENTS: i64 = 1 << 20;

/// What `vector.contract` is broken into.
#[enumeration]
#[non_exhaustive]
pub enum ContractLowering {
    /// A product and a reduction for each element of the result.
    Dot,
    /// LLVM's matrix product, where the LLVM dialect is the target.
    #[keyword("llvmintr")]
    Intrinsic,
    /// An outer product for each index of the reduced dimension.
    #[keyword("outerproduct")]
    OuterProduct,
    /// Elementwise arithmetic, if all reduced dimensions have size one.
    #[keyword("parallelarith")]
    ParallelArith,
}

/// What `vector.transpose` is broken into.
#[enumeration]
#[non_exhaustive]
pub enum TransposeLowering {
    /// An extraction and an insertion for each element.
    Eltwise,
    /// LLVM's matrix transpose, where the LLVM dialect is the target.
    #[keyword("llvmintr")]
    Intrinsic,
    /// One shuffle of the flattened matrix.
    #[keyword("shuffle1d")]
    Shuffle1d,
    /// Shuffles of pairs of rows for a matrix of 16 by 16, and as `shuffle1d` for others.
    #[keyword("shuffle16x16")]
    Shuffle16x16,
}

/// The rewrites from vector ops to simpler vector ops that a lowering to some target starts with.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Steps {
    /// What contractions become.
    pub contract: ContractLowering,
    /// What transposes become.
    pub transpose: TransposeLowering,
    /// Whether the bounds of masks may be taken to fit in 32 bits.
    pub narrow_masks: bool,
}

impl Default for Steps {
    fn default() -> Self {
        Self { contract: ContractLowering::Dot, transpose: TransposeLowering::Eltwise, narrow_masks: false }
    }
}

impl Steps {
    /// Rewrites all that is inside `root`, with folding. The target's own `patterns` are tried first.
    pub fn apply(self, mut patterns: Patterns, ir: &mut Ir, root: Op) -> Result<()> {
        let bound = if self.narrow_masks { masks::Bound::Truncated } else { masks::Bound::Wide };
        self.add_to(&mut patterns, bound);
        rewrite(&patterns, ir, root, |_, _| true)
    }

    fn add_to(self, patterns: &mut Patterns, bound: masks::Bound) {
        // What is known of masks must be used before they are taken apart.
        patterns.add(canonicalize::mask_of_constants).add(canonicalize::slice_of_mask);
        for load in [MaskedLoad::definition(), ExpandLoad::definition(), Gather::definition()] {
            patterns.add_for(load, canonicalize::load_with_uniform_mask);
        }
        for store in [MaskedStore::definition(), CompressStore::definition(), Scatter::definition()] {
            patterns.add_for(store, canonicalize::store_with_uniform_mask);
        }
        patterns.add(canonicalize::merge_transposes);
        add(patterns, move |op, rewriter| contract::contract(op, rewriter, self.contract));
        add(patterns, contract::outer_product);
        add(patterns, move |op, rewriter| reshape::transpose(op, rewriter, self.transpose));
        add(patterns, reshape::shape_cast);
        add(patterns, reshape::extract_slice);
        add(patterns, reshape::insert_slice);
        add(patterns, rows::broadcast);
        add(patterns, rows::from_elements);
        add(patterns, rows::to_elements);
        add(patterns, rows::step);
        add(patterns, |op: Fma, rewriter| rows::peel(*op, rewriter, rows::Blank::Zero));
        add(patterns, |op: Gather, rewriter| rows::peel(*op, rewriter, rows::Blank::Poison));
        add(patterns, |op: BitCast, rewriter| rows::unroll(*op, rewriter, rows::Blank::Poison));
        add(patterns, |op: Interleave, rewriter| rows::unroll(*op, rewriter, rows::Blank::Zero));
        add(patterns, |op: Deinterleave, rewriter| rows::unroll(*op, rewriter, rows::Blank::Zero));
        add(patterns, masks::constant_mask);
        add(patterns, move |op, rewriter| masks::create_mask(op, rewriter, bound));
        add(patterns, memory::transfer_read);
        add(patterns, memory::transfer_write);
    }
}

/// Breaks vector ops into those that `convert-to-llvm` takes.
///
/// It does what `convert-vector-to-llvm` starts with, and also takes apart what that leaves: reductions over several
/// dimensions, scans, masked accesses to several rows, and rows chosen at run time.
#[pass(
    "vector-expand",
    consumes(
        "vector.bitcast",
        "vector.broadcast",
        "vector.compressstore",
        "vector.constant_mask",
        "vector.contract",
        "vector.create_mask",
        "vector.deinterleave",
        "vector.expandload",
        "vector.extract",
        "vector.extract_strided_slice",
        "vector.fma",
        "vector.from_elements",
        "vector.gather",
        "vector.insert",
        "vector.insert_strided_slice",
        "vector.interleave",
        "vector.maskedload",
        "vector.maskedstore",
        "vector.multi_reduction",
        "vector.outerproduct",
        "vector.scan",
        "vector.scatter",
        "vector.shape_cast",
        "vector.step",
        "vector.to_elements",
        "vector.transpose"
    ),
    produces("vector", "arith", "ub", "memref.dim")
)]
#[non_exhaustive]
pub struct VectorExpand {}

impl Pass for VectorExpand {
    fn run(&self, op: Op, ir: &mut Ir) -> Result<()> {
        let patterns = &mut Patterns::new();
        let steps = Steps { contract: ContractLowering::OuterProduct, ..Steps::default() };
        steps.add_to(patterns, masks::Bound::Clamped);
        masks::add_unmasking(patterns);
        add(patterns, |op, rewriter| reduce::multi_reduction(op, rewriter, None));
        add(patterns, reduce::scan);
        add(patterns, |op: Scatter, rewriter| rows::peel(*op, rewriter, rows::Blank::Poison));
        add(patterns, |op: MaskedLoad, rewriter| memory::peel_masked(*op, rewriter));
        add(patterns, |op: MaskedStore, rewriter| memory::peel_masked(*op, rewriter));
        add(patterns, |op: ExpandLoad, rewriter| memory::flatten_packed(*op, rewriter));
        add(patterns, |op: CompressStore, rewriter| memory::flatten_packed(*op, rewriter));
        add(patterns, rows::extract_chosen);
        add(patterns, rows::insert_chosen);
        rewrite(patterns, ir, op, |op, ir| op.dialect(ir) == "vector" && !op.is::<Print>(ir))
    }
}

/// Adds a pattern that unrolls, and so must keep away from enormous vectors.
fn add<O: OpKind + Into<Op> + Copy>(
    patterns: &mut Patterns,
    pattern: impl Fn(O, &mut Rewriter) -> Rewrite + Send + Sync + 'static,
) {
    patterns.add(move |op: O, rewriter| {
        is_small(op.into(), rewriter).then_some(())?;
        pattern(op, rewriter)
    });
}

fn is_small(op: Op, ir: &Ir) -> bool {
    let types = op.operand_types(ir).into_iter().chain(op.result_types(ir));
    types.filter_map(|ty| ty.as_vector(ir)).all(|ty| may_unroll(&ty.shape))
}

fn may_unroll(shape: &[i64]) -> bool {
    shape.iter().fold(1, |count: i64, &size| count.saturating_mul(size)) <= MAX_ELEMENTS
}

/// Applies `patterns` to each function that has an op that `matters`.
fn rewrite(patterns: &Patterns, ir: &mut Ir, root: Op, matters: fn(Op, &Ir) -> bool) -> Result<()> {
    let has_work =
        |ir: &Ir, scope: Op| scope.walk(ir, |op| if matters(op, ir) { Walk::Stop } else { Walk::Enter }).is_some();
    if !has_work(ir, root) {
        return Ok(());
    }
    let mut options = GreedyOptions::default();
    (options.enter_isolated, options.top_down) = (false, false);
    stratir::passes::for_each_scope(ir, root, &|ir, scope| {
        if has_work(ir, scope) { patterns.apply_greedily_with(ir, scope, &options).map(drop) } else { Ok(()) }
    })
}
