//! The loops of `scf`.
//!
//! A loop counts as writing each tensor that it starts from, so that its body may write the arguments freely.

use stratir::prelude::*;
use stratir_dialects::memref::Mixed;
use stratir_dialects::scf::{Condition, For, Forall, InParallel, While};

use super::super::facts::{is_tensor, tensor_operands};
use super::blocks;
use super::conditionals::convert_results;
use crate::bufferization::{Alias, Aliases, Bufferizable, Bufferizer, Facts, ToTensor};

/// The bounds and the step come before the initial values of an `scf.for`.
const FOR_BOUNDS: usize = 3;

/// The values that a region of a loop takes, and those that it passes on.
fn ends(ir: &Ir, op: Op, region: usize) -> (Values, Values) {
    let Some(body) = op.region(ir, region).entry(ir) else { return Default::default() };
    let (mut taken, mut passed) =
        (body.arguments(ir), body.terminator(ir).map(|end| end.operands(ir)).unwrap_or_default());
    if op.is::<For>(ir) {
        taken.remove(0);
    } else if region == 0 {
        passed.remove(0);
    }
    (taken, passed)
}

fn keeps(facts: &Facts, op: Op, region: usize, index: usize) -> bool {
    let (taken, passed) = ends(facts, op, region);
    taken.get(index).zip(passed.get(index)).is_some_and(|(&taken, &passed)| facts.are_equivalent(taken, passed))
}

/// Whether both regions of an `scf.while` pass on the buffer that they take in this position.
pub fn while_keeps(facts: &Facts, op: Op, index: usize) -> bool {
    keeps(facts, op, 0, index) && keeps(facts, op, 1, index)
}

/// Checks that a loop keeps its buffers, unless the options let it change them.
pub fn verify_loop(facts: &Facts, op: Op) -> Result<()> {
    let is_loop = op.is::<For>(facts) || op.is::<While>(facts);
    if !is_loop || facts.known.options.allow_return_allocs_from_loops || !facts.allows(op) {
        return Ok(());
    }
    for (region, end) in op.regions(facts).iter().filter_map(|body| body.entry(facts)?.terminator(facts)).enumerate() {
        let skipped = usize::from(end.is::<Condition>(facts));
        if let Some(new) = tensor_operands(facts, end).find(|passed| !keeps(facts, op, region, passed.index - skipped))
        {
            let error =
                end.error(facts, format_args!("passes on another buffer than it got, as operand #{}", new.index));
            return Err(error.help("`allow-return-allocs-from-loops` permits that"));
        }
    }
    Ok(())
}

fn result_alias(result: Value, is_kept: bool) -> Alias {
    if is_kept { Alias::same(result) } else { Alias::part(result).maybe() }
}

impl Bufferizable for For {
    fn reads(&self, facts: &Facts, operand: usize) -> bool {
        let bounds = self.lower_bound(facts).constant_i64(facts).zip(self.upper_bound(facts).constant_i64(facts));
        let runs = bounds.is_some_and(|(lower, upper)| lower < upper && (lower >= 0 || !self.unsigned_cmp(facts)));
        !runs || facts.is_read(self.body(facts).argument(facts, operand - FOR_BOUNDS + 1))
    }

    fn writes(&self, _: &Facts, _: usize) -> bool {
        true
    }

    fn aliases(&self, facts: &Facts, operand: usize) -> Aliases {
        let index = operand - FOR_BOUNDS;
        [result_alias(self.result(facts, index), keeps(facts, **self, 0, index))].into_iter().collect()
    }

    fn is_repetitive(&self, _: &Ir, _: usize) -> bool {
        true
    }

    fn buffer_type(&self, b: &mut Bufferizer, value: Value) -> Result<Type> {
        if value.defining_op(b).is_some() {
            return b.buffer_type(self.body(b).argument(b, value.index(b) + 1));
        }
        let index = value.index(b) - 1;
        b.merged_type(value, &[self.operand(b, FOR_BOUNDS + index), ends(b, **self, 0).1[index]])
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<()> {
        b.convert_operands(**self, FOR_BOUNDS, &self.iter_args(b))?;
        blocks::convert(b, Op::region(**self, b, 0))?;
        convert_results(b, **self)
    }
}

impl Bufferizable for While {
    fn writes(&self, _: &Facts, _: usize) -> bool {
        true
    }

    fn aliases(&self, facts: &Facts, operand: usize) -> Aliases {
        let result = self.results(facts).get(operand).copied().filter(|&result| is_tensor(facts, result));
        result.map(|result| result_alias(result, while_keeps(facts, **self, operand))).into_iter().collect()
    }

    fn is_repetitive(&self, _: &Ir, _: usize) -> bool {
        true
    }

    fn buffer_type(&self, b: &mut Bufferizer, value: Value) -> Result<Type> {
        let index = value.index(b);
        if value.argument_of(b).is_some_and(|block| block.region(b) == self.before(b)) {
            return b.merged_type(value, &[self.operand(b, index), ends(b, **self, 1).1[index]]);
        }
        b.buffer_type(ends(b, **self, 0).1[index])
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<()> {
        b.convert_operands(**self, 0, &ends(b, **self, 0).0)?;
        self.regions(b).into_iter().try_for_each(|region| blocks::convert(b, region))?;
        convert_results(b, **self)
    }
}

impl Bufferizable for Condition {
    fn must_be_in_place(&self, _: &Ir, _: usize) -> bool {
        true
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<()> {
        let Some(looped) = self.parent(b) else { return Ok(()) };
        b.convert_operands(**self, 1, &ends(b, looped, 1).0)
    }
}

impl Bufferizable for Forall {
    fn destination(&self, ir: &Ir, result: usize) -> Option<usize> {
        Some(self.field_range(ir, Self::OUTPUTS).start + result)
    }

    fn is_repetitive(&self, ir: &Ir, _: usize) -> bool {
        let lower = Mixed::join(&self.static_lower_bound(ir), &self.dynamic_lower_bound(ir));
        let upper = Mixed::join(&self.static_upper_bound(ir), &self.dynamic_upper_bound(ir));
        let steps = Mixed::join(&self.static_step(ir), &self.dynamic_step(ir));
        lower.into_iter().zip(upper).zip(steps).any(|((lower, upper), step)| {
            let known = [lower, upper, step].map(|item| item.folded(ir).or_dynamic());
            known.contains(&DYNAMIC) || known[0].saturating_add(known[2]) < known[1]
        })
    }

    fn is_parallel(&self, ir: &Ir, region: usize) -> bool {
        self.is_repetitive(ir, region)
    }

    fn buffer_type(&self, b: &mut Bufferizer, value: Value) -> Result<Type> {
        let skipped = if value.argument_of(b).is_some() { self.rank(b) } else { 0 };
        b.buffer_type(self.outputs(b)[value.index(b) - skipped])
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<()> {
        let (body, rank) = (self.body(b), self.rank(b));
        let buffers = b.buffers(&self.outputs(b))?;
        for (&argument, &buffer) in body.arguments(b)[rank..].iter().zip(&buffers) {
            let ty = argument.ty(b);
            let tensor = b.at(InsertionPoint::start(b, body), |b| ToTensor::build(b, ty, buffer));
            argument.replace_uses(b, tensor);
        }
        body.erase_arguments(b, |index| index >= rank)?;
        let mut state = self.state(b);
        state.operands.truncate(state.operands.len() - buffers.len());
        state.result_types.clear();
        let bounds = [Self::DYNAMIC_LOWER_BOUND, Self::DYNAMIC_UPPER_BOUND, Self::DYNAMIC_STEP];
        let [lower, upper, step] = bounds.map(|field| self.field_range(b, field).len());
        state.set_operand_counts(b, &[lower, upper, step, 0]);
        let region = b.insert(&state).region(b, 0);
        body.move_to(b, region, None);
        b.replace(*self, &buffers)
    }
}

// It has no tensors of its own, but its region must be known to run once.
impl Bufferizable for InParallel {
    fn bufferize(&self, _: &mut Bufferizer) -> Result<()> {
        Ok(())
    }
}
