//! Lowers the `memref` dialect: a memref becomes its descriptor, and an access a load or store at a computed address.

mod access;
mod allocation;
mod operand;
mod queries;
mod unranked;
mod views;

use stratir::prelude::*;
use stratir_dialects::memref;

use self::allocation::Allocator;
pub use self::operand::RankedOperand;
use super::LlvmOptions;

/// Lowers the `memref` dialect to the LLVM dialect.
///
/// It leaves `memref.subview`, `memref.expand_shape` and `memref.collapse_shape` to `expand-strided-metadata`, and
/// `memref.realloc` to `expand-realloc`; run those first.
#[pass("finalize-memref-to-llvm", consumes("memref"), produces("llvm"))]
#[non_exhaustive]
pub struct FinalizeMemRefToLlvm {
    /// Allocates with `aligned_alloc`, rather than aligning within a larger block from `malloc`.
    pub use_aligned_alloc: bool,
    /// The width of `index`; 0 for what the data layout says, which is 64 by default.
    pub index_bitwidth: u32,
    /// Calls `_mlir_memref_to_llvm_alloc`, `…_aligned_alloc` and `…_free`, which the program supplies, and not libc.
    pub use_generic_functions: bool,
}

impl Pass for FinalizeMemRefToLlvm {
    fn run(&self, op: Op, ir: &mut Ir) -> Result<()> {
        let allocator = Allocator { is_aligned: self.use_aligned_alloc, is_generic: self.use_generic_functions };
        let options = LlvmOptions::with_index_bitwidth(self.index_bitwidth);
        options.lower(op, ir, |conversion, _| add_patterns(&mut conversion.patterns, allocator))
    }
}

pub(super) fn populate(conversion: &mut Conversion, _: LlvmOptions) {
    add_patterns(&mut conversion.patterns, Allocator::default());
}

fn add_patterns(patterns: &mut Patterns, allocator: Allocator) {
    macro_rules! add {
        ($($lower:expr),* $(,)?) => {$(
            patterns.add(move |op, rewriter| with_operands(op, rewriter, $lower));
        )*};
    }
    add!(
        |op, rewriter| allocation::alloc(op, rewriter, allocator),
        |op, rewriter| allocation::dealloc(op, rewriter, allocator),
        allocation::alloca,
        allocation::alloca_scope,
        allocation::global,
        allocation::global_use,
        access::load,
        access::store,
        access::prefetch,
        access::copy,
        access::atomic_rmw,
        access::generic_atomic_rmw,
        queries::dim,
        queries::rank,
        queries::aligned_pointer,
        queries::strided_metadata,
        queries::assume_alignment,
        queries::distinct_objects,
        views::cast,
        views::memory_space_cast,
        views::reinterpret_cast,
        views::reshape,
        views::transpose,
        views::view,
    );
    for kind in [memref::SubView::definition(), memref::ExpandShape::definition(), memref::CollapseShape::definition()]
    {
        patterns.add_for(kind, |_, rewriter| rewriter.decline("`--expand-strided-metadata` must run first"));
    }
}

/// Declines unless all the op's types convert, so that `lower` need not look before it starts building.
fn with_operands<O: OpKind + Into<Op>>(
    op: O,
    rewriter: &mut Rewriter,
    lower: impl Fn(O, &mut Rewriter) -> Rewrite,
) -> Rewrite {
    let plain: Op = op.into();
    plain.result_types(rewriter).into_iter().try_for_each(|ty| rewriter.convert_type(ty).map(drop))?;
    plain.operands(rewriter).into_iter().try_for_each(|operand| rewriter.converted(operand).map(drop))?;
    lower(op, rewriter)
}
