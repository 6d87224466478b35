//! Ops whose results are what one of their regions yields, and `scf.yield` itself.

use stratir::prelude::*;
use stratir_dialects::scf::{ExecuteRegion, For, If, IndexSwitch, While, Yield};
use stratir_ir::Use;

use super::super::facts::{is_tensor, value_of};
use super::blocks;
use crate::bufferization::{Alias, Aliases, Bufferizable, Bufferizer, Facts, Sources};

/// The operands that may become `result`.
fn yielded(ir: &Ir, op: Op, result: Value) -> impl Iterator<Item = Use> {
    let ends = op.regions(ir).into_iter().flat_map(|region| region.blocks(ir)).filter_map(|block| block.terminator(ir));
    ends.filter(|end| end.is::<Yield>(ir)).map(move |op| Use { op, index: result.index(ir) })
}

/// Changes the type of each tensor result to that of its buffer.
pub(super) fn convert_results(b: &mut Bufferizer, op: Op) -> Result<()> {
    for result in op.results(b) {
        if is_tensor(b, result) {
            let ty = b.buffer_type(result)?;
            b.convert_value(result, ty);
        }
    }
    Ok(())
}

macro_rules! conditionals {
    ($($op:ty),*) => {$(
        impl Bufferizable for $op {
            fn sources(&self, facts: &Facts, value: Value) -> Sources {
                let operands = yielded(facts, **self, value).filter(|_| value.defining_op(facts).is_some());
                operands.map(|operand| (operand, Alias::same(value).maybe())).collect()
            }

            fn buffer_type(&self, b: &mut Bufferizer, value: Value) -> Result<Type> {
                if value.argument_of(b).is_some() {
                    return blocks::argument_type(b, value);
                }
                let values: Values = yielded(b, **self, value).map(|operand| value_of(b, operand)).collect();
                b.merged_type(value, &values)
            }

            fn bufferize(&self, b: &mut Bufferizer) -> Result<()> {
                self.regions(b).into_iter().try_for_each(|region| blocks::convert(b, region))?;
                convert_results(b, **self)
            }
        }
    )*};
}

conditionals!(If, IndexSwitch, ExecuteRegion);

impl Bufferizable for Yield {
    fn aliases(&self, facts: &Facts, operand: usize) -> Aliases {
        let parent = self.parent(facts).filter(|parent| !parent.is::<For>(facts) && !parent.is::<While>(facts));
        parent.map(|parent| Alias::same(parent.result(facts, operand)).maybe()).into_iter().collect()
    }

    fn must_be_in_place(&self, _: &Ir, _: usize) -> bool {
        true
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<()> {
        let Some(parent) = self.parent(b) else { return Ok(()) };
        let before = parent.cast::<While>(b).and_then(|looped| looped.before(b).entry(b));
        let targets = before.map_or(parent.results(b), |before| before.arguments(b));
        b.convert_operands(**self, 0, &targets)
    }
}
