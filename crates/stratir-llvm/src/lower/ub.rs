//! Poison and unreachable code.

use stratir::prelude::*;
use stratir_dialects::ub;

use super::LlvmOptions;
use crate::dialect as llvm;

/// Lowers the `ub` dialect to the LLVM dialect.
#[pass("convert-ub-to-llvm", consumes("ub"), produces("llvm"))]
#[non_exhaustive]
pub struct ConvertUbToLlvm {
    /// The width of `index`; 0 for what the data layout says, which is 64 by default.
    pub index_bitwidth: u32,
}

impl Pass for ConvertUbToLlvm {
    fn run(&self, op: Op, ir: &mut Ir) -> Result<()> {
        LlvmOptions::with_index_bitwidth(self.index_bitwidth).lower(op, ir, populate)
    }
}

pub(super) fn populate(conversion: &mut Conversion, _: LlvmOptions) {
    conversion.patterns.add(lower_poison).add(lower_unreachable);
}

fn lower_poison(op: ub::Poison, rewriter: &mut Rewriter) -> Rewrite {
    let ty = rewriter.convert_type(op.result(rewriter).ty(rewriter))?;
    let poison = llvm::Poison::build(rewriter, ty);
    rewriter.replace(op, [poison])
}

fn lower_unreachable(op: ub::Unreachable, rewriter: &mut Rewriter) -> Rewrite {
    llvm::Unreachable::create(rewriter);
    rewriter.erase(op)
}
