//! Branches and assertions.

use stratir::prelude::*;
use stratir_dialects::cf;

use super::{LlvmOptions, c_string, call_external};
use crate::dialect as llvm;

/// Lowers the `cf` dialect to the LLVM dialect. A failed `cf.assert` prints its message and aborts.
#[pass("convert-cf-to-llvm", consumes("cf"), produces("llvm"))]
#[non_exhaustive]
pub struct ConvertCfToLlvm {
    /// The width of `index`; 0 for what the data layout says, which is 64 by default.
    pub index_bitwidth: u32,
}

impl Pass for ConvertCfToLlvm {
    fn run(&self, op: Op, ir: &mut Ir) -> Result<()> {
        LlvmOptions::with_index_bitwidth(self.index_bitwidth).lower(op, ir, populate)
    }
}

pub(super) fn populate(conversion: &mut Conversion, _: LlvmOptions) {
    let branches = [
        (cf::Br::definition(), llvm::Br::definition()),
        (cf::CondBr::definition(), llvm::CondBr::definition()),
        (cf::Switch::definition(), llvm::Switch::definition()),
    ];
    for (source, target) in branches {
        conversion
            .patterns
            .add_for(source, move |op, rewriter| lower_branch(op, rewriter, OpState::new(target, rewriter.location())));
    }
    conversion.patterns.add(lower_assert);
}

/// Each branch has the same operands, successors and properties as its counterpart.
fn lower_branch(op: Op, rewriter: &mut Rewriter, mut state: OpState) -> Rewrite {
    state.operands =
        op.operands(rewriter).into_iter().map(|operand| rewriter.converted(operand)).collect::<Option<_>>()?;
    state.successors = op.successors(rewriter);
    let discardable = op.attributes(rewriter).entries().iter().map(|(name, value)| (name.as_str(rewriter), *value));
    op.properties(rewriter).chain(discardable).for_each(|(name, value)| state.set(rewriter, name, value));
    // The new branch comes first: converting a block replaces its arguments, and some of those may be operands.
    rewriter.insert(&state);
    rewriter.erase(op)?;
    state.successors.iter().try_for_each(|&block| rewriter.convert_block(block))
}

fn lower_assert(op: cf::Assert, rewriter: &mut Rewriter) -> Rewrite {
    let head = op.block(rewriter)?;
    let may_branch = head.allows_branches(rewriter);
    rewriter.require(may_branch, "it needs a branch, and the op around it allows one block; lower that op first")?;
    let rest = InsertionPoint::Before(*op).split_block(rewriter);
    let failure = head.region(rewriter).add_block(rewriter, &[]);
    rewriter.in_block(head, |rewriter| llvm::CondBr::create(rewriter, op.arg(rewriter), &[], &[], rest, failure));
    rewriter.in_block(failure, |rewriter| {
        let message = c_string(rewriter, *op, "assert_msg", op.msg(rewriter))?;
        call_external(rewriter, "puts", None, &[message])?;
        call_external(rewriter, "abort", None, &[])?;
        Some(llvm::Unreachable::create(rewriter))
    })?;
    rewriter.erase(op)
}
