//! Simplifications that follow from the bounds and steps of the loops whose induction variables are operands.

use num_integer::gcd;
use stratir::prelude::*;
use stratir_ir::affine::AffineOperator::{Add, CeilDiv, FloorDiv, Mod, Mul};
use stratir_ir::affine::{AffineExpr, AffineExprKind, Flattener, Variable};
use stratir_ir::deeper;

use super::For;
use super::application::Application;

/// The least and the greatest value of an expression, where they are known.
#[derive(Clone, Copy, Default)]
struct Range {
    low: Option<i64>,
    high: Option<i64>,
}

impl Range {
    fn exactly(value: i64) -> Self {
        Self { low: Some(value), high: Some(value) }
    }

    fn only_value(self) -> Option<i64> {
        self.low.filter(|_| self.low == self.high)
    }

    fn map(self, change: impl Fn(i64) -> Option<i64>) -> Self {
        Self { low: self.low.and_then(&change), high: self.high.and_then(&change) }
    }

    fn times(self, factor: i64) -> Self {
        let Self { low, high } = self.map(|end| end.checked_mul(factor));
        if factor < 0 { Self { low: high, high: low } } else { Self { low, high } }
    }

    fn plus(self, other: Self) -> Self {
        let sum = |a: Option<i64>, b: Option<i64>| a?.checked_add(b?);
        Self { low: sum(self.low, other.low), high: sum(self.high, other.high) }
    }

    /// Whether every value is at least zero and below `limit`.
    fn is_below(self, limit: i64) -> bool {
        self.low.is_some_and(|low| low >= 0) && self.high.is_some_and(|high| high < limit)
    }
}

/// Larger expressions are taken to have any value, which keeps a tower of divisions from costing its square.
const MAX_PARTS: usize = 48;

impl Application {
    /// The loop whose induction variable a bare dimension or symbol stands for.
    fn loop_of(&self, ir: &Ir, expr: &AffineExpr) -> Option<For> {
        let value = self.operand(expr)?;
        let owner = value.argument_of(ir)?.parent(ir).cast::<For>(ir)?;
        (value.index(ir) == 0 && owner.step(ir) > 0).then_some(owner)
    }

    fn operand_range(&self, ir: &Ir, expr: &AffineExpr) -> Range {
        let Some(owner) = self.loop_of(ir, expr) else { return Range::default() };
        let low = owner.lower_bound_map(ir).as_constant();
        let last = |end: i64| {
            let last = end.checked_sub(1)?;
            low.map_or(Some(last), |low| last.checked_sub(last.checked_sub(low)? % owner.step(ir)))
        };
        Range { low, high: owner.upper_bound_map(ir).as_constant().and_then(last) }
    }

    fn range(&self, ir: &Ir, expr: &AffineExpr) -> Range {
        match expr.kind() {
            AffineExprKind::Constant(value) => Range::exactly(value),
            AffineExprKind::Dim(_) | AffineExprKind::Symbol(_) => self.operand_range(ir, expr),
            _ if expr.walk().nth(MAX_PARTS).is_some() => Range::default(),
            AffineExprKind::Binary(Add | Mul, ..) => {
                let Some(form) = Flattener::default().flatten(expr) else { return Range::default() };
                form.terms().fold(Range::exactly(form.constant()), |sum, (variable, factor)| {
                    let term = match variable {
                        Variable::Dim(position) => self.operand_range(ir, &AffineExpr::dim(position)),
                        Variable::Symbol(position) => self.operand_range(ir, &AffineExpr::symbol(position)),
                        Variable::Local(_) => Range::default(),
                    };
                    sum.plus(term.times(factor))
                })
            }
            AffineExprKind::Binary(operator, lhs, rhs) => {
                let Some(divisor) = rhs.as_constant().filter(|&divisor| divisor > 0) else { return Range::default() };
                let dividend = self.range(ir, lhs);
                if operator == Mod && dividend.map(|end| FloorDiv.evaluate(end, divisor)).only_value().is_none() {
                    return Range { low: Some(0), high: Some(divisor - 1) };
                }
                dividend.map(|end| operator.evaluate(end, divisor))
            }
        }
    }

    /// A number that divides every value of `expr`.
    fn divisor(&self, ir: &Ir, expr: &AffineExpr) -> u64 {
        let Some(owner) = self.loop_of(ir, expr) else { return expr.largest_known_divisor() };
        let starts = owner.lower_bound_map(ir);
        starts.results().iter().map(AffineExpr::largest_known_divisor).fold(owner.step(ir).unsigned_abs(), gcd)
    }

    /// Drops the results that can never be the greatest or, unless `is_max`, the least.
    pub fn without_redundant_results(&self, ir: &Ir, is_max: bool) -> Self {
        let results = self.map.results();
        let ranges: Vec<_> = results.iter().map(|result| self.range(ir, result)).collect();
        // With the order reversed for a minimum, the winner is the first result whose least value is greatest.
        let oriented = |index: usize| ranges[index].times(if is_max { 1 } else { -1 });
        let winner = (0..results.len()).rev().max_by_key(|&index| oriented(index).low);
        let floor = winner.and_then(|winner| oriented(winner).low);
        let loses = |index| Some(index) != winner && oriented(index).high.zip(floor).is_some_and(|(a, b)| a <= b);
        let kept = (0..results.len()).filter(|&index| !loses(index));
        self.with_results(kept.map(|at| ranges[at].only_value().map_or(results[at].clone(), Into::into)).collect())
    }

    /// Removes the divisions and remainders that the operands' ranges and steps decide.
    pub fn without_redundant_divisions(&self, ir: &Ir) -> Self {
        self.with_results(self.map.results().iter().map(|result| self.reduce(ir, result)).collect())
    }

    fn reduce(&self, ir: &Ir, expr: &AffineExpr) -> AffineExpr {
        let AffineExprKind::Binary(operator, lhs, rhs) = expr.kind() else { return expr.clone() };
        let (lhs, rhs) = deeper(|| (self.reduce(ir, lhs), self.reduce(ir, rhs)));
        let expr = AffineExpr::binary(operator, lhs, rhs);
        self.reduce_division(ir, &expr).unwrap_or(expr)
    }

    fn reduce_division(&self, ir: &Ir, expr: &AffineExpr) -> Option<AffineExpr> {
        let AffineExprKind::Binary(operator @ (FloorDiv | CeilDiv | Mod), lhs, rhs) = expr.kind() else { return None };
        let divisor = rhs.as_constant().filter(|&divisor| divisor > 0)?;
        let range = self.range(ir, lhs);
        if operator != Mod
            && let Some(quotient) = range.map(|end| operator.evaluate(end, divisor)).only_value()
        {
            return Some(quotient.into());
        }
        if operator == Mod && range.is_below(divisor) {
            return Some(lhs.clone());
        }
        if operator == Mod && self.divisor(ir, lhs).is_multiple_of(divisor.unsigned_abs()) {
            return Some(0.into());
        }
        // A multiple of some `unit`, plus a rest that is below that unit.
        let (a, b) = lhs.as_binary(Add)?;
        [(a, b), (b, a)].into_iter().find_map(|(multiple, rest)| {
            let unit = i64::try_from(self.divisor(ir, multiple)).ok().filter(|&unit| unit > 0)?;
            match operator {
                _ if !self.range(ir, rest).is_below(unit) => None,
                FloorDiv if divisor % unit == 0 => Some(multiple.floor_div(divisor)),
                Mod if unit % divisor == 0 => Some(rest.modulo(divisor)),
                _ => None,
            }
        })
    }
}
