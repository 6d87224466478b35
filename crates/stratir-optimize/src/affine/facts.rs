//! Deciding `affine.min` and `affine.max` by what is known of their operands.

use stratir::prelude::*;
use stratir_dialects::affine::{Max, Min};
use stratir_dialects::memref::Mixed;

use super::bound::Bound;
use super::dependence::{Meeting, gap};
use super::space::Linear;

/// The most results of a map that are compared with each other.
const RESULT_LIMIT: usize = 16;

/// Linear relations between index values. One that cannot be expressed is left out.
pub(crate) struct Facts<'a> {
    ir: &'a Ir,
    system: Meeting<'a>,
}

impl<'a> Facts<'a> {
    pub fn new(ir: &'a Ir) -> Self {
        Self { ir, system: Meeting::empty(ir) }
    }

    /// `to - from`.
    fn distance(&mut self, from: Value, to: Value) -> Option<Linear> {
        let from = self.system.space.value(self.ir, from, 0);
        self.system.space.value(self.ir, to, 0).plus(-1, &from)
    }

    /// Whether the distance from `from` to `to` is plainly a multiple of `step`.
    pub fn divides(&mut self, step: Value, from: Value, to: Value) -> bool {
        let step = self.system.space.value(self.ir, step, 0);
        self.distance(from, to).is_some_and(|span| self.system.space.is_multiple(&span, &step))
    }

    /// Whether `less <= greater` always holds; or `less < greater`, if `strictly`.
    pub fn is_ordered(&mut self, less: Value, greater: Value, strictly: bool) -> bool {
        let excess = self.distance(greater, less).and_then(|it| it.plus(-1, &Linear::constant(!strictly)));
        excess.is_some_and(|excess| !self.system.admits(&[excess]))
    }

    /// Adds that there is a whole `step` from `counter` to `end`, or that there is not.
    pub fn assume_room(&mut self, counter: Value, step: Value, end: Value, is_whole: bool) {
        let (left, step) = (self.distance(counter, end), self.system.space.value(self.ir, step, 0));
        let fact = left.and_then(|left| if is_whole { left.plus(-1, &step) } else { gap(&left, &step) });
        self.system.non_negative.extend(fact);
    }

    /// Adds that `counter` is that of a signed loop with these bounds and this step.
    pub fn assume_range(&mut self, counter: Value, [lower, upper, step]: [Linear; 3]) {
        let counter = self.system.space.value(self.ir, counter, 0);
        let step = step.as_constant().unwrap_or(1).max(1);
        self.system.count(&counter, &[lower], &[upper], step);
    }

    /// The form of an index value, or of a constant.
    pub fn form(&mut self, index: Mixed) -> Linear {
        match index.as_value() {
            Some(value) => self.system.space.value(self.ir, value, 0),
            None => Linear::constant(index.or_dynamic()),
        }
    }

    /// The one result that an `affine.min` or `affine.max` always picks.
    pub fn decide(&mut self, op: Op) -> Option<Decision> {
        let ir = self.ir;
        let map = op.cast::<Min>(ir).map(|op| op.map(ir)).or_else(|| Some(op.cast::<Max>(ir)?.map(ir)))?;
        (map.results().len() <= RESULT_LIMIT).then_some(())?;
        let (operands, is_min) = (op.operands(ir), op.is::<Min>(ir));
        let forms = self.system.space.map(ir, &map, &operands, 0)?;
        let mut wins = |this: &Linear, other: &Linear| {
            let loss = if is_min { gap(other, this) } else { gap(this, other) };
            loss.is_some_and(|loss| !self.system.admits(&[loss]))
        };
        let winner = forms.iter().position(|this| forms.iter().all(|other| wins(this, other)))?;
        Some(Decision { op, result: Bound { map: map.slice(winner..winner + 1), operands } })
    }
}

/// What an `affine.min` or `affine.max` comes to.
pub(crate) struct Decision {
    op: Op,
    result: Bound,
}

impl Decision {
    pub fn carry_out(self, ir: &mut Ir) -> Result<()> {
        let value = self.result.folded(&mut Builder::before(ir, self.op));
        self.op.replace(ir, &[value])
    }
}
