//! Vector loads and stores, access to elements, and printing.
//!
//! A vector of several dimensions becomes nested arrays of rows, and one of none a row of one element.

mod elements;
mod memory;
mod print;

use stratir::prelude::*;

use super::LlvmOptions;

/// Lowers the `vector` dialect to the LLVM dialect. Printing calls the runtime's `printI64`, `printF32` and the like.
#[pass("convert-vector-to-llvm", consumes("vector"), produces("llvm", "arith"))]
#[non_exhaustive]
pub struct ConvertVectorToLlvm {
    /// Takes the address of a load or store to be aligned for the whole vector, and not just for an element.
    pub use_vector_alignment: bool,
}

impl Pass for ConvertVectorToLlvm {
    fn run(&self, op: Op, ir: &mut Ir) -> Result<()> {
        // Upstream's pass starts with a greedy rewrite, and pipelines count on the folding and the merged constants.
        let (patterns, mut options) = (Patterns::new(), stratir::GreedyOptions::default());
        options.enter_isolated = false;
        stratir::passes::for_each_scope(ir, op, &|ir, scope| {
            patterns.apply_greedily_with(ir, scope, &options).map(drop)
        })?;
        LlvmOptions::default().lower(op, ir, |conversion, _| self.add_patterns(&mut conversion.patterns))
    }
}

impl ConvertVectorToLlvm {
    fn add_patterns(&self, patterns: &mut Patterns) {
        let use_vector_alignment = self.use_vector_alignment;
        patterns.add(move |op, rewriter| memory::lower_load(op, rewriter, use_vector_alignment));
        patterns.add(move |op, rewriter| memory::lower_store(op, rewriter, use_vector_alignment));
        patterns.add(elements::lower_extract).add(elements::lower_insert).add(print::lower_print);
    }
}

pub(super) fn populate(conversion: &mut Conversion, _: LlvmOptions) {
    ConvertVectorToLlvm::default().add_patterns(&mut conversion.patterns);
}
