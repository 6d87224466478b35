//! The `vector` ops that LLVM has an instruction or an intrinsic for. [`vector::Steps`] breaks the rest into those.
//!
//! A vector of several dimensions becomes nested arrays of rows, and one of none a row of one element.

mod elements;
mod lanes;
mod masked;
mod matrix;
mod memory;
mod print;
mod reduction;

use stratir::prelude::*;
use stratir_dialects::vector::{self, ContractLowering, TransposeLowering};

use super::LlvmOptions;

/// Lowers the `vector` dialect to the LLVM dialect. Printing calls the runtime's `printI64`, `printF32` and the like.
///
/// Transfers of several dimensions are left to `convert-vector-to-scf`, and what else is left to `vector-expand`.
#[pass("convert-vector-to-llvm", consumes("vector"), produces("llvm", "arith", "ub", "memref.dim"))]
#[non_exhaustive]
pub struct ConvertVectorToLlvm {
    /// Lets LLVM add and multiply the lanes of a float reduction in any order.
    pub reassociate_fp_reductions: bool,
    /// Takes the bounds of masks to fit in 32 bits, which makes comparing them with each lane cheaper.
    #[name("force-32bit-vector-indices")]
    #[default(true)]
    pub force_32bit_vector_indices: bool,
    /// Takes the address of a load or store to be aligned for the whole vector, and not just for an element.
    pub use_vector_alignment: bool,
    /// What `vector.contract` becomes.
    #[default(ContractLowering::Dot)]
    pub vector_contract_lowering: ContractLowering,
    /// What `vector.transpose` becomes.
    #[default(TransposeLowering::Eltwise)]
    pub vector_transpose_lowering: TransposeLowering,
}

impl Pass for ConvertVectorToLlvm {
    fn run(&self, op: Op, ir: &mut Ir) -> Result<()> {
        let (mut patterns, mut steps) = (Patterns::new(), vector::Steps::default());
        (steps.contract, steps.transpose) = (self.vector_contract_lowering, self.vector_transpose_lowering);
        steps.narrow_masks = self.force_32bit_vector_indices;
        if steps.contract == ContractLowering::Intrinsic {
            patterns.add(matrix::lower_contract);
        }
        if steps.transpose == TransposeLowering::Intrinsic {
            patterns.add(matrix::lower_transpose);
        }
        steps.apply(patterns, ir, op)?;
        LlvmOptions::default().lower(op, ir, |conversion, _| self.add_patterns(&mut conversion.patterns))
    }
}

impl ConvertVectorToLlvm {
    fn add_patterns(&self, patterns: &mut Patterns) {
        let (aligns_vectors, reassociates) = (self.use_vector_alignment, self.reassociate_fp_reductions);
        let lane = if self.force_32bit_vector_indices { Type::I32 } else { Type::I64 };
        patterns
            .add(move |op, rewriter| memory::lower_load(op, rewriter, aligns_vectors))
            .add(move |op, rewriter| memory::lower_store(op, rewriter, aligns_vectors))
            .add(memory::lower_type_cast)
            .add(move |op, rewriter| masked::lower_masked_load(op, rewriter, aligns_vectors))
            .add(move |op, rewriter| masked::lower_masked_store(op, rewriter, aligns_vectors))
            .add(move |op, rewriter| masked::lower_gather(op, rewriter, aligns_vectors))
            .add(move |op, rewriter| masked::lower_scatter(op, rewriter, aligns_vectors))
            .add(masked::lower_expand_load)
            .add(masked::lower_compress_store)
            .add(move |op, rewriter| reduction::lower_reduction(op, rewriter, reassociates))
            .add(reduction::lower_masked_reduction)
            .add(elements::lower_extract)
            .add(elements::lower_insert)
            .add(elements::lower_from_elements)
            .add(elements::lower_to_elements)
            .add(lanes::lower_broadcast)
            .add(lanes::lower_shuffle)
            .add(lanes::lower_interleave)
            .add(lanes::lower_deinterleave)
            .add(lanes::lower_bitcast)
            .add(lanes::lower_fma)
            .add(lanes::lower_scalable_extract)
            .add(lanes::lower_scalable_insert)
            .add(lanes::lower_vscale)
            .add(lanes::lower_step)
            .add(move |op, rewriter| lanes::lower_create_mask(op, rewriter, lane))
            .add(print::lower_print);
        // A conversion folds only the ops that it has a pattern for, and these often fold away.
        for kind in [vector::Transpose::definition(), vector::ShapeCast::definition()] {
            patterns.add_for(kind, |_, rewriter| rewriter.decline("LLVM has nothing like it; see `vector-expand`"));
        }
    }
}

pub(super) fn populate(conversion: &mut Conversion, _: LlvmOptions) {
    ConvertVectorToLlvm { force_32bit_vector_indices: false, ..Default::default() }
        .add_patterns(&mut conversion.patterns);
}

/// The converted type of a vector that LLVM has as it is. Declines if it has several dimensions.
fn row_type(rewriter: &mut Rewriter, vector: Value) -> Option<Type> {
    let ty = vector.ty(rewriter);
    rewriter.require(ty.shape(rewriter)?.len() <= 1, "the vector has several dimensions; see `vector-expand`")?;
    rewriter.convert_type(ty)
}

/// The least number of lanes in a converted row, and whether the hardware multiplies that.
fn lane_count(context: &Context, row: Type) -> (i64, bool) {
    row.as_vector(context).map_or((1, false), |row| (row.shape[0], row.is_scalable()))
}

/// Declines for an op under a `vector.mask`, which has room for no other ops.
fn require_unmasked(rewriter: &mut Rewriter, op: Op) -> Option<()> {
    rewriter.require(vector::Mask::of(rewriter, op).is_none(), "it is under a `vector.mask`")
}
