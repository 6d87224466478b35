//! Index values as linear forms over numbered variables.

use std::collections::BTreeMap;

use foldhash::HashMap;
use stratir::prelude::*;
use stratir_dialects::affine;
use stratir_ir::affine::{AffineExpr, AffineExprKind, AffineMap, AffineOperator};

/// How many operators and `affine.apply` ops are looked through, one within another.
const DEPTH_LIMIT: usize = 64;

/// A sum of multiples of variables, where variable 0 is the number one. No coefficient is zero.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Linear(pub BTreeMap<usize, i128>);

impl Linear {
    pub fn constant(number: impl Into<i128>) -> Self {
        Self([(0, number.into())].into_iter().filter(|term| term.1 != 0).collect())
    }

    pub fn variable(number: usize) -> Self {
        Self([(number, 1)].into())
    }

    pub fn as_constant(&self) -> Option<i128> {
        self.0.keys().all(|&variable| variable == 0).then(|| *self.0.get(&0).unwrap_or(&0))
    }

    /// `self + times * other`, unless that overflows.
    pub fn plus(&self, times: i128, other: &Self) -> Option<Self> {
        let mut sum = self.0.clone();
        for (&variable, coefficient) in &other.0 {
            match coefficient.checked_mul(times)?.checked_add(*sum.get(&variable).unwrap_or(&0))? {
                0 => sum.remove(&variable),
                total => sum.insert(variable, total),
            };
        }
        Some(Self(sum))
    }
}

/// Which of two runs of some code a value is taken from: 0 or 1.
pub type Side = usize;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Variable {
    Value(Value, Side),
    /// Rounded down, by a positive divisor.
    Quotient(Linear, i128),
    /// An operation that is not linear, of which it is only known that equal operands give equal results.
    Opaque(AffineOperator, Linear, Linear),
    /// A number of its own, told apart by its position.
    Fresh(usize),
}

/// Numbers variables from 1, so that equal forms stand for equal numbers.
#[derive(Default)]
pub struct Space {
    pub variables: Vec<Variable>,
    /// For each side, the ops whose values it has its own copy of. All other values are common to both.
    pub private: [Vec<Op>; 2],
    numbers: HashMap<Variable, usize>,
    values: HashMap<(Value, Side), Linear>,
    depth: usize,
}

impl Space {
    fn intern(&mut self, variable: Variable) -> Linear {
        Linear::variable(*self.numbers.entry(variable).or_insert_with_key(|variable| {
            self.variables.push(variable.clone());
            self.variables.len()
        }))
    }

    pub fn fresh(&mut self) -> Linear {
        self.intern(Variable::Fresh(self.variables.len()))
    }

    pub fn is_private(&self, ir: &Ir, value: Value, side: Side) -> bool {
        self.private[side].contains(&value.block(ir).parent(ir))
    }

    pub fn value(&mut self, ir: &Ir, value: Value, side: Side) -> Linear {
        let side = if self.is_private(ir, value, side) { side } else { 0 };
        if let Some(known) = self.values.get(&(value, side)) {
            return known.clone();
        }
        let form = match value.defined_by::<affine::Apply>(ir) {
            Some(apply) => self.map(ir, &apply.map(ir), &apply.map_operands(ir), side).and_then(|mut all| all.pop()),
            None => value.constant_i64(ir).map(Linear::constant),
        };
        let form = form.filter(|form| form.0.len() <= DEPTH_LIMIT);
        let form = form.unwrap_or_else(|| self.intern(Variable::Value(value, side)));
        self.values.insert((value, side), form.clone());
        form
    }

    pub fn map(&mut self, ir: &Ir, map: &AffineMap, operands: &[Value], side: Side) -> Option<Vec<Linear>> {
        let inputs = operands.split_at(map.dim_count());
        map.results().iter().map(|result| self.expr(ir, result, inputs, side)).collect()
    }

    /// `inputs` are the dimensions and the symbols.
    pub fn expr(&mut self, ir: &Ir, expr: &AffineExpr, inputs: (&[Value], &[Value]), side: Side) -> Option<Linear> {
        if self.depth == DEPTH_LIMIT {
            return None;
        }
        self.depth += 1;
        let form = match expr.kind() {
            AffineExprKind::Dim(position) => Some(self.value(ir, inputs.0[position as usize], side)),
            AffineExprKind::Symbol(position) => Some(self.value(ir, inputs.1[position as usize], side)),
            AffineExprKind::Constant(number) => Some(Linear::constant(number)),
            AffineExprKind::Binary(operator, lhs, rhs) => self.expr(ir, lhs, inputs, side).and_then(|lhs| {
                let rhs = self.expr(ir, rhs, inputs, side)?;
                self.binary(operator, lhs, rhs)
            }),
        };
        self.depth -= 1;
        form
    }

    /// Whether each term of `form` is plainly a multiple of `factor`.
    pub fn is_multiple(&self, form: &Linear, factor: &Linear) -> bool {
        let is_product = |variable: usize| {
            let made = variable.checked_sub(1).map(|position| &self.variables[position]);
            matches!(made, Some(Variable::Opaque(AffineOperator::Mul, lhs, rhs)) if lhs == factor || rhs == factor)
        };
        form.0.iter().all(|(&variable, coefficient)| match factor.as_constant() {
            Some(number) => coefficient.checked_rem(number) == Some(0),
            None => *factor == Linear::variable(variable) || is_product(variable),
        })
    }

    fn binary(&mut self, operator: AffineOperator, lhs: Linear, rhs: Linear) -> Option<Linear> {
        let zero = Linear::default();
        match (operator, lhs.as_constant(), rhs.as_constant()) {
            (AffineOperator::Add, ..) => lhs.plus(1, &rhs),
            (AffineOperator::Mul, _, Some(factor)) => zero.plus(factor, &lhs),
            (AffineOperator::Mul, Some(factor), _) => zero.plus(factor, &rhs),
            (AffineOperator::FloorDiv, _, Some(divisor @ 1..)) => Some(self.quotient(lhs, divisor)),
            (AffineOperator::CeilDiv, _, Some(divisor @ 1..)) => {
                Some(self.quotient(lhs.plus(1, &Linear::constant(divisor - 1))?, divisor))
            }
            (AffineOperator::Mod, _, Some(divisor @ 1..)) => lhs.plus(-divisor, &self.quotient(lhs.clone(), divisor)),
            _ => Some(self.intern(Variable::Opaque(operator, lhs, rhs))),
        }
    }

    fn quotient(&mut self, mut dividend: Linear, divisor: i128) -> Linear {
        if dividend.0.iter().any(|(&variable, coefficient)| variable != 0 && coefficient % divisor != 0) {
            return self.intern(Variable::Quotient(dividend, divisor));
        }
        dividend.0.values_mut().for_each(|coefficient| *coefficient = coefficient.div_euclid(divisor));
        dividend.0.retain(|_, coefficient| *coefficient != 0);
        dividend
    }
}
