//! The vector ops that take tensors also take memrefs.

use smallvec::smallvec;
use stratir::prelude::*;
use stratir_dialects::vector::{Gather, Mask, Scatter, TransferRead, TransferWrite, Yield};
use stratir_ir::Use;

use super::same_on_buffers;
use crate::bufferization::{Alias, Aliases, Bufferizable, Bufferizer, Facts, Sources, ToTensor};

impl Bufferizable for TransferRead {
    fn bufferize(&self, b: &mut Bufferizer) -> Result<()> {
        same_on_buffers(self, b)
    }
}

impl Bufferizable for Gather {
    fn bufferize(&self, b: &mut Bufferizer) -> Result<()> {
        same_on_buffers(self, b)
    }
}

impl Bufferizable for Scatter {
    fn destination(&self, _: &Ir, _: usize) -> Option<usize> {
        Some(0)
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<()> {
        same_on_buffers(self, b)
    }
}

impl Bufferizable for TransferWrite {
    fn destination(&self, _: &Ir, _: usize) -> Option<usize> {
        Some(1)
    }

    fn reads(&self, facts: &Facts, _: usize) -> bool {
        let shape = |value: Value| value.ty(facts).shape(facts).unwrap_or_default();
        let (map, written) = (self.permutation_map(facts), shape(self.value_to_store(facts)));
        let is_covered = |(dimension, &size): (u32, &i64)| {
            let along = map.results().iter().position(|result| result.as_dim() == Some(dimension));
            size != DYNAMIC && size <= along.map_or(1, |along| written[along])
        };
        let is_masked = self.mask(facts).is_some() || self.parent(facts).is_some_and(|parent| parent.is::<Mask>(facts));
        is_masked
            || self.indices(facts).iter().any(|index| index.constant_i64(facts) != Some(0))
            || !(0..).zip(shape(self.base(facts))).all(is_covered)
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<()> {
        same_on_buffers(self, b)
    }
}

impl Bufferizable for Yield {
    fn aliases(&self, facts: &Facts, operand: usize) -> Aliases {
        self.parent(facts).map(|parent| Alias::same(parent.result(facts, operand))).into_iter().collect()
    }

    fn must_be_in_place(&self, _: &Ir, _: usize) -> bool {
        true
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<()> {
        let buffers = b.buffers(&self.operands(b))?;
        self.set_operands(b, &buffers);
        Ok(())
    }
}

fn terminator(op: Mask, ir: &Ir) -> Op {
    op.mask_region(ir).entry(ir).and_then(|body| body.last_op(ir)).expect("the region ends in a yield")
}

impl Bufferizable for Mask {
    fn sources(&self, facts: &Facts, value: Value) -> Sources {
        smallvec![(Use { op: terminator(*self, facts), index: value.index(facts) }, Alias::same(value))]
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<()> {
        let end = terminator(*self, b);
        let yielded = end.operands(b);
        // The region holds one op, so the buffers and copies that were made for that op go before the mask.
        for op in self.mask_region(b).ops(b).filter(|&op| op != end).collect::<Vec<_>>() {
            if op.is::<ToTensor>(b) && op.is_unused(b) {
                op.erase(b)?;
            } else if op.dialect(b) != "vector" {
                op.move_to(b, InsertionPoint::Before(**self));
            }
        }
        let kept: Values = yielded.iter().copied().filter(|value| !value.ty(b).is_memref(b)).collect();
        end.set_operands(b, &kept);
        let mut state = self.state(b);
        state.result_types = end.operand_types(b);
        let new = b.insert(&state);
        new.swap_regions(b, **self);
        let mut others = new.results(b).into_iter();
        let results: Values = yielded
            .into_iter()
            .filter_map(|value| if value.ty(b).is_memref(b) { Some(value) } else { others.next() })
            .collect();
        b.replace(*self, &results)
    }
}
