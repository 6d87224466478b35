//! The ranges of integers.

mod arithmetic;
mod infer;
mod passes;
mod range;
#[cfg(test)]
mod tests;

use stratir::prelude::*;
use stratir_ir::number::ApInt;

pub(super) use self::infer::register;
pub use self::passes::{ArithUnsignedWhenEquivalent, IntRangeOptimizations};
pub use self::range::IntRange;
use self::range::width_of;
use super::{Analysis, Lattice, Step};

/// An op that can bound the integers that it makes. A range of a vector or tensor holds for each element.
///
/// A range need not hold where the op gives poison or has undefined behaviour. One that is not as wide as its value is
/// ignored.
pub trait InferRanges {
    /// A range for each result, given one for each operand, or `None` if nothing is known.
    fn result_ranges(&self, _ir: &Ir, _operands: &[IntRange]) -> Option<Vec<IntRange>> {
        None
    }

    /// The range of an argument of one of its regions that no value is passed to, such as the counter of a loop.
    fn argument_range(&self, _argument: Value, _step: &mut Step<IntRange>) -> Option<IntRange> {
        None
    }
}

/// The [`Analysis`] that finds an [`IntRange`] for each value, from the ops that have [`InferRanges`].
#[derive(Clone, Copy, Default, Debug)]
pub struct IntRanges;

impl Lattice for IntRange {
    fn unknown(ir: &Ir, value: Value) -> Self {
        Self::full(width_of(ir, value).unwrap_or(1))
    }

    fn join(&self, other: &Self) -> Self {
        self.union(other)
    }

    fn widen(&self, next: Self) -> Self {
        Self::from_each(|sign| {
            let ((min, max), (next_min, next_max)) = (self.bounds(sign), next.bounds(sign));
            let (least, greatest) = sign.extremes(self.width());
            (if min == next_min { min.clone() } else { least }, if max == next_max { max.clone() } else { greatest })
        })
    }

    fn as_integer(&self, _: &Context) -> Option<ApInt> {
        self.as_constant().cloned()
    }
}

impl Analysis for IntRanges {
    type Fact = IntRange;

    fn transfer(&self, op: Op, operands: &[IntRange], step: &mut Step<IntRange>) -> Option<Vec<IntRange>> {
        let ranges = op.interface::<dyn InferRanges>(step)?.result_ranges(step, operands)?;
        Some(ranges.into_iter().zip(op.results(step)).map(|(range, result)| checked(step, result, range)).collect())
    }

    fn argument(&self, argument: Value, step: &mut Step<IntRange>) -> Option<IntRange> {
        let owner = argument.block(step).parent(step).interface::<dyn InferRanges>(step)?;
        let range = owner.argument_range(argument, step)?;
        Some(checked(step, argument, range))
    }
}

fn checked(ir: &Ir, value: Value, range: IntRange) -> IntRange {
    if width_of(ir, value) == Some(range.width()) { range } else { IntRange::unknown(ir, value) }
}
