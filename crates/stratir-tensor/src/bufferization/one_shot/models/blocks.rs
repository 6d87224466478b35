//! Branches, and the block arguments that they feed.

use stratir::prelude::*;
use stratir_dialects::cf;
use stratir_ir::Use;
use stratir_ir::interfaces::Branch;

use super::super::facts::{is_tensor, value_of};
use crate::bufferization::{Alias, Aliases, Bufferizable, Bufferizer, Facts};

/// The operands that branches pass to a block argument, oldest first.
fn incoming(ir: &Ir, argument: Value) -> Result<Vec<Use>> {
    let edges = argument.block(ir).uses(ir).map(|Use { op, index }| {
        let branch = op.interface::<dyn Branch>(ir).ok_or_else(|| op.error(ir, "does not say what it passes on"))?;
        Ok(Use { op, index: branch.forwarded(ir, index).start + argument.index(ir) })
    });
    let mut operands = edges.collect::<Result<Vec<_>>>()?;
    operands.reverse();
    Ok(operands)
}

/// The buffer type of an argument of a block that is not an entry.
pub(super) fn argument_type(b: &mut Bufferizer, argument: Value) -> Result<Type> {
    let values: Values = incoming(b, argument)?.into_iter().map(|operand| value_of(b, operand)).collect();
    b.merged_type(argument, &values)
}

/// Makes buffers of the tensors that the blocks of `region` take, and that branches pass to them.
pub(super) fn convert(b: &mut Bufferizer, region: Region) -> Result<()> {
    for block in region.blocks(b).collect::<Vec<_>>() {
        for argument in block.arguments(b) {
            if is_tensor(b, argument) {
                let ty = b.buffer_type(argument)?;
                incoming(b, argument)?.into_iter().try_for_each(|operand| b.convert_operand(operand, ty))?;
                b.convert_value(argument, ty);
            }
        }
    }
    Ok(())
}

macro_rules! branches {
    ($($op:ty),*) => {$(
        impl Bufferizable for $op {
            fn reads(&self, _: &Facts, _: usize) -> bool {
                false
            }

            fn aliases(&self, facts: &Facts, operand: usize) -> Aliases {
                let arguments = self.successors(facts).into_iter().enumerate().filter_map(|(edge, block)| {
                    let passed = self.forwarded(facts, edge);
                    passed.contains(&operand).then(|| block.argument(facts, operand - passed.start))
                });
                arguments.map(|argument| Alias::same(argument).maybe()).collect()
            }

            // The op that has the blocks converts both ends of each edge.
            fn bufferize(&self, _: &mut Bufferizer) -> Result<()> {
                Ok(())
            }
        }
    )*};
}

branches!(cf::Br, cf::CondBr, cf::Switch);
