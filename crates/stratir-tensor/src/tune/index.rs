//! Index arithmetic and loops that fold away where the numbers are known, so that one generator serves static and
//! dynamic shapes.

use stratir::prelude::*;
use stratir_dialects::arith::{self, CmpIPredicate};
use stratir_dialects::memref::Mixed::{self, Static};
use stratir_dialects::scf;

/// What a loop's body is given besides its place, and what it gives to the next round.
pub(super) type Carried = Vec<Value>;

/// Division, comparison and the extremes are for numbers that are not negative.
pub(super) trait Indices: Build {
    fn binary(
        &mut self,
        (x, y): (Mixed, Mixed),
        fold: fn(i64, i64) -> Option<i64>,
        build: fn(&mut Self, Value, Value) -> Value,
    ) -> Mixed {
        if let (Static(x), Static(y)) = (x, y)
            && let Some(known) = fold(x, y)
        {
            return Static(known);
        }
        let (x, y) = (x.materialize(self), y.materialize(self));
        build(self, x, y).into()
    }

    fn add(&mut self, x: impl Into<Mixed>, y: impl Into<Mixed>) -> Mixed {
        match (x.into(), y.into()) {
            (Static(0), other) | (other, Static(0)) => other,
            both => self.binary(both, i64::checked_add, arith::AddI::build),
        }
    }

    fn sub(&mut self, x: impl Into<Mixed>, y: impl Into<Mixed>) -> Mixed {
        match (x.into(), y.into()) {
            (x, Static(0)) => x,
            both => self.binary(both, i64::checked_sub, arith::SubI::build),
        }
    }

    fn mul(&mut self, x: impl Into<Mixed>, y: impl Into<Mixed>) -> Mixed {
        match (x.into(), y.into()) {
            (Static(0), _) | (_, Static(0)) => Static(0),
            (Static(1), other) | (other, Static(1)) => other,
            both => self.binary(both, i64::checked_mul, arith::MulI::build),
        }
    }

    /// `start + x * y`
    fn advance(&mut self, start: impl Into<Mixed>, x: impl Into<Mixed>, y: impl Into<Mixed>) -> Mixed {
        let distance = self.mul(x, y);
        self.add(start, distance)
    }

    fn div(&mut self, x: impl Into<Mixed>, y: impl Into<Mixed>) -> Mixed {
        match (x.into(), y.into()) {
            (x @ Static(0), _) | (x, Static(1)) => x,
            both => self.binary(both, i64::checked_div, arith::DivUI::build),
        }
    }

    fn rem(&mut self, x: impl Into<Mixed>, y: impl Into<Mixed>) -> Mixed {
        match (x.into(), y.into()) {
            (Static(0), _) | (_, Static(1)) => Static(0),
            both => self.binary(both, i64::checked_rem, arith::RemUI::build),
        }
    }

    fn div_ceil(&mut self, x: impl Into<Mixed>, y: impl Into<Mixed> + Copy) -> Mixed {
        let slack = self.sub(y, 1);
        let raised = self.add(x, slack);
        self.div(raised, y)
    }

    fn min(&mut self, x: impl Into<Mixed>, y: impl Into<Mixed>) -> Mixed {
        self.binary((x.into(), y.into()), |x, y| Some(x.min(y)), arith::MinSI::build)
    }

    fn max(&mut self, x: impl Into<Mixed>, y: impl Into<Mixed>) -> Mixed {
        self.binary((x.into(), y.into()), |x, y| Some(x.max(y)), arith::MaxSI::build)
    }

    fn product(&mut self, factors: impl IntoIterator<Item = Mixed>) -> Mixed {
        factors.into_iter().fold(Static(1), |product, factor| self.mul(product, factor))
    }

    /// Where part `index` starts, if `total` is cut into `parts` that are as equal as can be, and where it ends.
    fn share(&mut self, total: Mixed, index: Mixed, parts: Mixed) -> (Mixed, Mixed) {
        let next = self.add(index, 1);
        let (start, end) = (self.mul(index, total), self.mul(next, total));
        (self.div(start, parts), self.div(end, parts))
    }

    /// Runs `body` for `start`, `start + step` and so on, below `end`.
    fn count(
        &mut self,
        (start, end, step): (Mixed, Mixed, Mixed),
        carried: Carried,
        body: &mut dyn FnMut(&mut Self, Mixed, Carried) -> Carried,
    ) -> Carried {
        match (start, end, step) {
            (Static(start), Static(end), _) if start >= end => carried,
            (Static(first), Static(end), Static(step)) if end - first <= step => body(self, start, carried),
            _ => {
                let [start, end, step] = [start, end, step].map(|bound| bound.materialize(self));
                let body = |b: &mut Self, index: Value, carried: &[Value]| body(b, index.into(), carried.to_vec());
                scf::For::with_body(self, start, end, step, &carried, body).results(self).to_vec()
            }
        }
    }

    /// [`count`](Self::count) with nothing carried.
    fn each(&mut self, range: (Mixed, Mixed, Mixed), body: &mut dyn FnMut(&mut Self, Mixed)) {
        self.count(range, Vec::new(), &mut |b, index, carried| {
            body(b, index);
            carried
        });
    }

    /// Runs `body` for each number below `count`, in an `scf.parallel` if `at_once`.
    fn tasks(&mut self, count: Mixed, at_once: bool, body: &mut dyn FnMut(&mut Self, Mixed)) {
        if !at_once || matches!(count, Static(..=1)) {
            return self.each((Static(0), count, Static(1)), body);
        }
        let [start, end, step] = [Static(0), count, Static(1)].map(|bound| [bound.materialize(self)]);
        scf::Parallel::with_body(self, &start, &end, &step, |b, indices| body(b, indices[0].into()));
    }

    /// Runs `body` if `x < y`.
    fn if_less(
        &mut self,
        x: Mixed,
        y: Mixed,
        carried: Carried,
        body: &mut dyn FnMut(&mut Self, Carried) -> Carried,
    ) -> Carried {
        if let (Static(x), Static(y)) = (x, y) {
            return if x < y { body(self, carried) } else { carried };
        }
        let (x, y) = (x.materialize(self), y.materialize(self));
        let holds = arith::CmpI::build(self, CmpIPredicate::Slt, x, y);
        let types: Types = carried.iter().map(|value| value.ty(self)).collect();
        scf::If::with_branches(self, &types, holds, |b| body(b, carried.clone()), |_| &carried).results(self).to_vec()
    }
}

impl Indices for Builder<'_> {}

pub(super) fn known(number: Mixed) -> Option<i64> {
    if let Static(number) = number { Some(number) } else { None }
}

/// The least multiple of `unit` that is not below `number`.
pub(super) fn round_up(number: i64, unit: i64) -> i64 {
    number.saturating_add(unit - 1) / unit * unit
}
