//! Whole-expression simplification: cancel symbolic divisors, flatten, and rebuild in a canonical order.

use super::AffineExprKind::{Binary, Constant, Dim, Symbol};
use super::AffineOperator::{Add, Mod, Mul};
use super::{AffineExpr, AffineOperator, Flattener, Variable, descend};

impl AffineExpr {
    /// Collects like terms and cancels common factors, giving the form that MLIR's canonicalizer gives.
    ///
    /// An expression that [cannot be flattened](Flattener::flatten) keeps its terms as they are.
    pub fn simplify(&self) -> Self {
        if !matches!(self.kind(), Binary(..)) {
            return self.clone();
        }
        let expr = if self.is_pure_affine() { self.clone() } else { cancel_divisors(self) };
        let mut flattener = Flattener::default();
        let Some(form) = flattener.flatten(&expr) else { return expr };
        let rebuilt = flattener.expr(&form);
        if expr.is_pure_affine() || rebuilt == expr {
            return rebuilt;
        }
        let mut terms: Vec<_> = form.terms().collect();
        terms.sort_by_key(|&(variable, _)| place(&flattener, variable));
        flattener.sum(terms, form.constant())
    }
}

/// Where a term goes in a semi-affine sum.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    /// Terms on the dimension or the symbol at one position stay together.
    Simple(u32, Rank),
    Compound,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Dim,
    DimWithConstant(std::cmp::Reverse<usize>),
    DimWithInput(u32),
    Symbolic,
}

fn place(flattener: &Flattener, variable: Variable) -> Place {
    let index = match variable {
        Variable::Dim(position) => return Place::Simple(position, Rank::Dim),
        Variable::Symbol(position) => return Place::Simple(position, Rank::Symbolic),
        Variable::Local(index) => index,
    };
    let Binary(_, lhs, rhs) = flattener.locals()[index].expr.kind() else { return Place::Compound };
    match (lhs.kind(), rhs.kind()) {
        (Dim(position), Constant(_)) => Place::Simple(position, Rank::DimWithConstant(std::cmp::Reverse(index))),
        (Dim(position), Dim(other) | Symbol(other)) => Place::Simple(position, Rank::DimWithInput(other)),
        (Symbol(position), Dim(_) | Symbol(_) | Constant(_)) => Place::Simple(position, Rank::Symbolic),
        _ => Place::Compound,
    }
}

/// Resolves the quotients and remainders whose dividend is visibly a multiple of their symbolic divisor.
fn cancel_divisors(expr: &AffineExpr) -> AffineExpr {
    let Binary(operator, written, rhs) = expr.kind() else { return expr.clone() };
    let (lhs, rhs) = descend(|| (cancel_divisors(written), cancel_divisors(rhs)));
    let cancel = |dividend| match operator {
        Add | Mul => None,
        Mod => exact_quotient(dividend, rhs.as_symbol()?).map(|_| 0.into()),
        _ => rounded_quotient(operator, dividend, rhs.as_symbol()?),
    };
    if operator == Mod && is_rounded_down(&lhs, &rhs) {
        return 0.into();
    }
    // MLIR cancels only what shows in the dividend as it was written.
    let cancelled = cancel(written).and_then(|_| cancel(&lhs));
    cancelled.unwrap_or_else(|| AffineExpr::binary(operator, lhs, rhs))
}

/// Whether `expr` is `e - e mod step` for some `e`, as the bound of a peeled loop is.
fn is_rounded_down(expr: &AffineExpr, step: &AffineExpr) -> bool {
    let mut pending = vec![expr];
    while let Some(term) = pending.pop() {
        if let Some((lhs, rhs)) = term.as_binary(Add) {
            pending.extend([lhs, rhs]);
        } else if let Some((remainder, -1)) = term.with_constant(Mul)
            && let Some((dividend, modulus)) = remainder.as_binary(Mod)
            && modulus == step
            && Flattener::default().flatten(&(expr + remainder - dividend)) == Some(Default::default())
        {
            return true;
        }
    }
    false
}

/// Two divisions that round the same way commute, so the symbol may cancel beneath a chain of them.
/// Only one term of a sum may round: two lost fractions could add up to a whole.
fn rounded_quotient(operator: AffineOperator, expr: &AffineExpr, symbol: u32) -> Option<AffineExpr> {
    let rounded = |operand| descend(|| rounded_quotient(operator, operand, symbol));
    match expr.kind() {
        Binary(Add, lhs, rhs) => match exact_quotient(rhs, symbol) {
            Some(rhs) => Some(rounded(lhs)? + rhs),
            None => Some(exact_quotient(lhs, symbol)? + rounded(rhs)?),
        },
        Binary(inner, dividend, divisor) if inner == operator => {
            Some(AffineExpr::binary(operator, rounded(dividend)?, divisor.clone()))
        }
        _ => exact_quotient(expr, symbol),
    }
}

fn exact_quotient(expr: &AffineExpr, symbol: u32) -> Option<AffineExpr> {
    let divide = |operand| descend(|| exact_quotient(operand, symbol));
    match expr.kind() {
        Constant(0) => Some(0.into()),
        Symbol(position) if position == symbol => Some(1.into()),
        Binary(operator @ (Add | Mod), lhs, rhs) => Some(AffineExpr::binary(operator, divide(lhs)?, divide(rhs)?)),
        Binary(Mul, lhs, rhs) => divide(lhs).map(|lhs| lhs * rhs).or_else(|| Some(lhs * divide(rhs)?)),
        _ => None,
    }
}
