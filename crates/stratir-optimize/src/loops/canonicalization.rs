//! `scf-for-loop-canonicalization`.

use foldhash::HashMap;
use stratir::passes::for_each_scope;
use stratir::prelude::*;
use stratir_dialects::affine::{Max, Min};
use stratir_dialects::memref::Mixed;
use stratir_dialects::scf::{For, Forall, Parallel};
use stratir_ir::deeper;

use crate::affine::Facts;

/// Simplifies the ops of other dialects by what `scf` loops say of their operands.
///
/// An `affine.min` or `affine.max` of counters becomes the result that it always picks, and the size of a carried
/// value whose shape never changes is taken from its first value.
#[pass("scf-for-loop-canonicalization")]
#[non_exhaustive]
pub struct ScfForLoopCanonicalization {}

impl Pass for ScfForLoopCanonicalization {
    fn run(&self, op: Op, ir: &mut Ir) -> Result<()> {
        for_each_scope(ir, op, &|ir, scope| {
            super::fold(ir, scope)?;
            let mut shapes = Shapes::default();
            for op in super::ops_within(ir, scope) {
                if matches!(op.name(ir), "tensor.dim" | "memref.dim") {
                    let source = shapes.before_loops(ir, op.operand(ir, 0));
                    op.set_operand(ir, 0, source);
                } else if op.is::<Min>(ir) || op.is::<Max>(ir) {
                    let mut facts = Facts::new(ir);
                    for counter in op.operands(ir) {
                        if let Some(range) = range(ir, counter) {
                            let range = range.map(|index| facts.form(index));
                            facts.assume_range(counter, range);
                        }
                    }
                    facts.decide(op).map_or(Ok(()), |decision| decision.carry_out(ir))?;
                }
            }
            super::fold(ir, scope)
        })
    }
}

/// The bounds and step of the signed loop that `counter` counts.
fn range(ir: &Ir, counter: Value) -> Option<[Mixed; 3]> {
    let (owner, position) = (counter.argument_of(ir)?.parent(ir), counter.index(ir));
    if let Some(op) = owner.cast::<For>(ir) {
        (position == 0 && !op.unsigned_cmp(ir)).then(|| [0, 1, 2].map(|part| owner.operand(ir, part).into()))
    } else if owner.is::<Parallel>(ir) {
        let rank = counter.block(ir).argument_count(ir);
        Some([0, 1, 2].map(|part| owner.operand(ir, part * rank + position).into()))
    } else {
        let op = owner.cast::<Forall>(ir)?;
        let pick = |numbers: Vec<i64>, values: Values| match *numbers.get(position)? {
            DYNAMIC => Some(values[numbers[..position].iter().filter(|&&it| it == DYNAMIC).count()].into()),
            number => Some(Mixed::from(number)),
        };
        Some([
            pick(op.static_lower_bound(ir), op.dynamic_lower_bound(ir))?,
            pick(op.static_upper_bound(ir), op.dynamic_upper_bound(ir))?,
            pick(op.static_step(ir), op.dynamic_step(ir))?,
        ])
    }
}

/// Remembers, for the values that loops carry, whether they keep their shape.
#[derive(Default)]
struct Shapes(HashMap<(Op, usize), bool>);

impl Shapes {
    /// The value of the same shape that `value` was before the loops that carry it.
    fn before_loops(&mut self, ir: &Ir, mut value: Value) -> Value {
        while let Some(init) = self.first_value(ir, value) {
            value = init;
        }
        value
    }

    /// What a carried value, or the result that it becomes, starts as, if it keeps that shape.
    fn first_value(&mut self, ir: &Ir, value: Value) -> Option<Value> {
        let (op, position) = match value.argument_of(ir) {
            Some(body) => (body.parent(ir).cast::<For>(ir)?, value.index(ir).checked_sub(1)?),
            None => (value.defined_by::<For>(ir)?, value.index(ir)),
        };
        if !self.0.contains_key(&(*op, position)) {
            let keeps = deeper(|| self.keeps_shape(ir, op, position)).is_some();
            self.0.insert((*op, position), keeps);
        }
        self.0[&(*op, position)].then(|| op.init_args(ir)[position])
    }

    fn keeps_shape(&mut self, ir: &Ir, op: For, position: usize) -> Option<()> {
        let body = op.body(ir);
        let mut value = body.last_op(ir)?.operand(ir, position);
        while value != body.argument(ir, position + 1) {
            let maker = value.defining_op(ir).filter(|maker| maker.block(ir) == Some(body))?;
            value = match maker.name(ir) {
                "tensor.insert_slice" | "tensor.insert" => maker.operand(ir, 1),
                _ => self.first_value(ir, value)?,
            };
        }
        Some(())
    }
}
