//! Expressions as linear forms, with a local variable for each part that is not linear.

use std::collections::BTreeMap;

use foldhash::HashMap;
use num_integer::Integer;

use super::AffineOperator::{self, Add, CeilDiv, FloorDiv, Mod, Mul};
use super::{AffineExpr, AffineExprKind, descend};

/// A variable of a [`LinearForm`]. Dimensions sort before symbols, and symbols before locals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[doc(hidden)]
pub enum Variable {
    /// The dimension at this position.
    Dim(u32),
    /// The symbol at this position.
    Symbol(u32),
    /// The entry of [`Flattener::locals`] at this index.
    Local(usize),
}

/// A constant plus a sparse sum of variables with integer coefficients.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[doc(hidden)]
pub struct LinearForm {
    /// No coefficient is zero.
    terms: BTreeMap<Variable, i64>,
    constant: i64,
}

impl LinearForm {
    /// The variables that occur, in order, each with its coefficient.
    pub fn terms(&self) -> impl Iterator<Item = (Variable, i64)> {
        self.terms.iter().map(|(&variable, &coefficient)| (variable, coefficient))
    }

    /// The constant term.
    pub fn constant(&self) -> i64 {
        self.constant
    }

    fn term(variable: Variable, coefficient: i64) -> Self {
        Self { terms: BTreeMap::from([(variable, coefficient)]), constant: 0 }
    }

    fn plus(mut self, mut other: Self) -> Option<Self> {
        // Merging the smaller into the larger keeps a long sum cheap whichever way it nests.
        if self.terms.len() < other.terms.len() {
            std::mem::swap(&mut self, &mut other);
        }
        for (variable, coefficient) in other.terms {
            match self.terms.get(&variable).unwrap_or(&0).checked_add(coefficient)? {
                0 => self.terms.remove(&variable),
                total => self.terms.insert(variable, total),
            };
        }
        self.constant = self.constant.checked_add(other.constant)?;
        Some(self)
    }

    /// `change` must not turn a coefficient into zero.
    fn map(mut self, change: impl Fn(i64) -> Option<i64>) -> Option<Self> {
        for number in self.terms.values_mut().chain([&mut self.constant]) {
            *number = change(*number)?;
        }
        Some(self)
    }

    /// Reduces the fraction `self / divisor`, for a positive divisor.
    fn in_lowest_terms(self, divisor: i64) -> Option<(Self, i64)> {
        let numbers = self.terms.values().chain([&self.constant]);
        let common = numbers.fold(divisor.unsigned_abs(), |common, number| common.gcd(&number.unsigned_abs()));
        let common = common.cast_signed();
        Some((self.map(|number| Some(number / common))?, divisor / common))
    }
}

/// What a [`Variable::Local`] stands for.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Local {
    /// Its value in terms of dimensions and symbols.
    pub expr: AffineExpr,
    /// Its value as `dividend floordiv divisor`, over earlier locals and with a divisor above one.
    /// `None` for a product, quotient or remainder whose right operand is not a constant.
    pub floor_division: Option<(LinearForm, i64)>,
}

/// Turns expressions into [`LinearForm`]s. All the forms from one flattener share its local variables.
#[derive(Clone, Debug, Default)]
#[doc(hidden)]
pub struct Flattener {
    locals: Vec<Local>,
    indices: HashMap<AffineExpr, usize>,
}

impl Flattener {
    /// The local variables made so far.
    pub fn locals(&self) -> &[Local] {
        &self.locals
    }

    /// The linear form of `expr`, or `None` if a coefficient overflows or a constant divisor is not positive.
    pub fn flatten(&mut self, expr: &AffineExpr) -> Option<LinearForm> {
        let (operator, lhs, rhs) = match expr.kind() {
            AffineExprKind::Dim(position) => return Some(LinearForm::term(Variable::Dim(position), 1)),
            AffineExprKind::Symbol(position) => return Some(LinearForm::term(Variable::Symbol(position), 1)),
            AffineExprKind::Constant(constant) => return Some(LinearForm { constant, ..LinearForm::default() }),
            AffineExprKind::Binary(operator, lhs, rhs) => (operator, lhs, rhs),
        };
        let (left, right) = descend(|| Some((self.flatten(lhs)?, self.flatten(rhs)?)))?;
        match (operator, rhs.as_constant()) {
            (Add, _) => left.plus(right),
            (_, None) => {
                let expr = AffineExpr::binary(operator, self.expr(&left), self.expr(&right));
                Some(LinearForm::term(self.local(Local { expr, floor_division: None }), 1))
            }
            (Mul, Some(0)) => Some(LinearForm::default()),
            (Mul, Some(factor)) => left.map(|number| number.checked_mul(factor)),
            (_, Some(..=0)) => None,
            (Mod, Some(modulus)) => match left.clone().in_lowest_terms(modulus)? {
                (_, 1) => Some(LinearForm::default()),
                (dividend, divisor) => {
                    left.plus(LinearForm::term(self.quotient(FloorDiv, dividend, divisor)?, -modulus))
                }
            },
            (FloorDiv | CeilDiv, Some(divisor)) => match left.in_lowest_terms(divisor)? {
                (exact, 1) => Some(exact),
                (dividend, divisor) => Some(LinearForm::term(self.quotient(operator, dividend, divisor)?, 1)),
            },
        }
    }

    /// The expression for a form that this flattener made: its terms in order, then its constant.
    pub fn expr(&self, form: &LinearForm) -> AffineExpr {
        self.sum(form.terms(), form.constant)
    }

    pub(super) fn sum(&self, terms: impl IntoIterator<Item = (Variable, i64)>, constant: i64) -> AffineExpr {
        let terms = terms.into_iter().map(|(variable, coefficient)| match variable {
            Variable::Dim(position) => AffineExpr::dim(position) * coefficient,
            Variable::Symbol(position) => AffineExpr::symbol(position) * coefficient,
            Variable::Local(index) => &self.locals[index].expr * coefficient,
        });
        terms.fold(AffineExpr::constant(0), |sum, term| sum + term) + constant
    }

    fn quotient(&mut self, operator: AffineOperator, mut dividend: LinearForm, divisor: i64) -> Option<Variable> {
        let expr = AffineExpr::binary(operator, self.expr(&dividend), divisor.into());
        if operator == CeilDiv {
            dividend.constant = dividend.constant.checked_add(divisor - 1)?;
        }
        Some(self.local(Local { expr, floor_division: Some((dividend, divisor)) }))
    }

    fn local(&mut self, local: Local) -> Variable {
        Variable::Local(*self.indices.entry(local.expr.clone()).or_insert_with(|| {
            self.locals.push(local);
            self.locals.len() - 1
        }))
    }
}
