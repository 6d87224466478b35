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
        let expr = cancel_divisors(self);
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
    let Binary(operator, lhs, rhs) = expr.kind() else { return expr.clone() };
    if expr.is_pure_affine() {
        return expr.clone();
    }
    let (lhs, rhs) = descend(|| (cancel_divisors(lhs), cancel_divisors(rhs)));
    let cancelled = match operator {
        Add | Mul => None,
        Mod if is_rounded_down(&lhs, &rhs) => Some(0.into()),
        Mod => rhs.as_symbol().and_then(|symbol| exact_quotient(&lhs, symbol)).map(|_| 0.into()),
        _ => rhs.as_symbol().and_then(|symbol| rounded_quotient(operator, &lhs, symbol)),
    };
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
fn rounded_quotient(operator: AffineOperator, expr: &AffineExpr, symbol: u32) -> Option<AffineExpr> {
    let Some((dividend, divisor)) = expr.as_binary(operator) else { return exact_quotient(expr, symbol) };
    let dividend = descend(|| rounded_quotient(operator, dividend, symbol))?;
    Some(AffineExpr::binary(operator, dividend, divisor.clone()))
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
