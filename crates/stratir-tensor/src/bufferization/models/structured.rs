//! Linalg's ops work on buffers as they do on tensors, but for their results.

use std::ops::Deref;

use stratir::prelude::*;

use super::same_on_buffers;
use crate::bufferization::{Bufferizable, Bufferizer, Facts};
use crate::linalg::{IteratorType, Softmax, Structured};

pub struct Nest {
    pub op: Op,
    pub structured: Box<dyn Structured>,
}

impl Deref for Nest {
    type Target = Op;

    fn deref(&self) -> &Op {
        &self.op
    }
}

impl Bufferizable for Nest {
    fn destination(&self, ir: &Ir, result: usize) -> Option<usize> {
        Some(self.structured.inputs(ir).len() + result)
    }

    fn reads(&self, facts: &Facts, operand: usize) -> bool {
        // An output such as `(i) -> (i, i)` keeps the elements that the loops pass by.
        let is_partly_written = || !self.structured.indexing_maps(facts)[operand].is_projected_permutation();
        !self.structured.body(facts).argument(facts, operand).is_unused(facts)
            || self.writes(facts, operand) && is_partly_written()
    }

    fn is_elementwise(&self, ir: &Ir, operands: [usize; 2]) -> bool {
        let maps = self.structured.indexing_maps(ir);
        operands.iter().all(|&operand| maps[operand].is_identity())
            && self.structured.iterators(ir).iter().all(|&iterator| iterator == IteratorType::Parallel)
    }

    fn is_repetitive(&self, _: &Ir, _: usize) -> bool {
        true
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<()> {
        same_on_buffers(self, b)
    }
}

impl Bufferizable for Softmax {
    fn destination(&self, _: &Ir, _: usize) -> Option<usize> {
        Some(1)
    }

    fn reads(&self, _: &Facts, operand: usize) -> bool {
        operand == 0
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<()> {
        same_on_buffers(self, b)
    }
}
