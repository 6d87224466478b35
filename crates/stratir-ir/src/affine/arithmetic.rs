//! The operators, and the local rewrites that they apply as an expression is built.
//!
//! Which rewrite wins shows in the printed text, so their order is part of the compatibility with MLIR.

use std::ops;

use super::AffineOperator::{self, Add, CeilDiv, FloorDiv, Mod, Mul};
use super::{AffineExpr, AffineExprKind, descend};

impl AffineExpr {
    /// Applies `operator`, simplifying as the named operators do.
    pub fn binary(operator: AffineOperator, lhs: Self, rhs: Self) -> Self {
        if let Some(rewritten) = rewrite(operator, &lhs, &rhs) {
            return rewritten;
        }
        let swap = matches!(operator, Add | Mul)
            && match (lhs.kind(), rhs.kind()) {
                (AffineExprKind::Dim(a), AffineExprKind::Dim(b))
                | (AffineExprKind::Symbol(a), AffineExprKind::Symbol(b)) => a > b,
                _ => false,
            };
        if swap { Self::node(operator, rhs, lhs) } else { Self::node(operator, lhs, rhs) }
    }

    /// `self floordiv divisor`: the quotient rounded down.
    pub fn floor_div(&self, divisor: impl Into<Self>) -> Self {
        Self::binary(FloorDiv, self.clone(), divisor.into())
    }

    /// `self ceildiv divisor`: the quotient rounded up.
    pub fn ceil_div(&self, divisor: impl Into<Self>) -> Self {
        Self::binary(CeilDiv, self.clone(), divisor.into())
    }

    /// `self mod modulus`: the non-negative remainder.
    pub fn modulo(&self, modulus: impl Into<Self>) -> Self {
        Self::binary(Mod, self.clone(), modulus.into())
    }
}

macro_rules! operators {
    ($($receiver:ty),*) => {$(
        impl<R: Into<AffineExpr>> ops::Add<R> for $receiver {
            type Output = AffineExpr;
            fn add(self, rhs: R) -> AffineExpr {
                AffineExpr::binary(Add, self.into(), rhs.into())
            }
        }

        impl<R: Into<AffineExpr>> ops::Sub<R> for $receiver {
            type Output = AffineExpr;
            fn sub(self, rhs: R) -> AffineExpr {
                AffineExpr::binary(Add, self.into(), -rhs.into())
            }
        }

        impl<R: Into<AffineExpr>> ops::Mul<R> for $receiver {
            type Output = AffineExpr;
            fn mul(self, rhs: R) -> AffineExpr {
                AffineExpr::binary(Mul, self.into(), rhs.into())
            }
        }

        impl ops::Neg for $receiver {
            type Output = AffineExpr;
            fn neg(self) -> AffineExpr {
                self * -1
            }
        }
    )*};
}
operators!(AffineExpr, &AffineExpr);

fn rewrite(operator: AffineOperator, lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    if let (Some(lhs), Some(rhs)) = (lhs.as_constant(), rhs.as_constant()) {
        return operator.evaluate(lhs, rhs).map(AffineExpr::constant);
    }
    descend(|| match operator {
        Add | Mul if belongs_on_the_right(lhs, rhs) => Some(AffineExpr::binary(operator, rhs.clone(), lhs.clone())),
        Add => sum(lhs, rhs),
        Mul => product(lhs, rhs),
        FloorDiv | CeilDiv => quotient(operator, lhs, rhs.as_constant().filter(|&divisor| divisor != 0)?),
        Mod => remainder(lhs, rhs.as_constant().filter(|&modulus| modulus > 0)?),
    })
}

fn belongs_on_the_right(operand: &AffineExpr, other: &AffineExpr) -> bool {
    operand.as_constant().is_some() || operand.is_symbolic_or_constant() && !other.is_symbolic_or_constant()
}

fn sum(lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    let offset = lhs.with_constant(Add);
    match (offset, rhs.as_constant()) {
        (_, Some(0)) => return Some(lhs.clone()),
        (Some((base, first)), Some(second)) => return Some(base + first.checked_add(second)?),
        _ => {}
    }
    let (left, left_factor) = lhs.with_constant(Mul).unwrap_or((lhs, 1));
    let (right, right_factor) = rhs.with_constant(Mul).unwrap_or((rhs, 1));
    if left == right {
        return Some(left * left_factor.checked_add(right_factor)?);
    }
    if let Some((base, offset)) = offset {
        return Some(base + rhs + offset);
    }
    sum_as_remainder(lhs, rhs)
}

/// Recognises `e - (e floordiv q) * q`, where `e` is `lhs` or, for a constant `q`, its last term.
fn sum_as_remainder(lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    let AffineExprKind::Binary(operator, scaled, factor) = rhs.kind() else { return None };
    if operator != Mul {
        return None;
    }
    if let (Some((quotient, multiplier)), Some(-1)) = (scaled.as_binary(Mul), factor.as_constant()) {
        let (dividend, divisor) = quotient.as_binary(FloorDiv)?;
        return (dividend == lhs && divisor == multiplier).then(|| lhs.modulo(divisor));
    }
    let (dividend, divisor) = scaled.as_binary(FloorDiv)?;
    if dividend == lhs && divisor.as_constant().is_some_and(|value| value > 0 && factor.as_constant() == Some(-value)) {
        return Some(lhs.modulo(divisor));
    }
    let (head, last) = lhs.as_binary(Add)?;
    Some(head + rewrite(Add, last, rhs)?)
}

fn product(lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    match (lhs.with_constant(Mul), rhs.as_constant()) {
        (_, Some(0)) => Some(rhs.clone()),
        (_, Some(1)) => Some(lhs.clone()),
        (Some((base, first)), Some(second)) => Some(base * first.checked_mul(second)?),
        (Some((base, factor)), None) if rhs.is_symbolic_or_constant() => Some(base * rhs * factor),
        _ => None,
    }
}

fn quotient(operator: AffineOperator, dividend: &AffineExpr, divisor: i64) -> Option<AffineExpr> {
    if divisor == 1 {
        return Some(dividend.clone());
    }
    if let Some((base, factor)) = dividend.with_constant(Mul) {
        return (factor.checked_rem(divisor)? == 0).then(|| base * (factor / divisor));
    }
    let (lhs, rhs) = dividend.as_binary(Add)?;
    (operator == FloorDiv && (lhs.is_multiple_of(divisor) || rhs.is_multiple_of(divisor)))
        .then(|| lhs.floor_div(divisor) + rhs.floor_div(divisor))
}

fn remainder(dividend: &AffineExpr, modulus: i64) -> Option<AffineExpr> {
    if dividend.is_multiple_of(modulus) {
        return Some(AffineExpr::constant(0));
    }
    let rest = match dividend.kind() {
        AffineExprKind::Binary(Add, lhs, rhs) if lhs.is_multiple_of(modulus) => rhs,
        AffineExprKind::Binary(Add, lhs, rhs) if rhs.is_multiple_of(modulus) => lhs,
        _ => dividend.with_constant(Mod).filter(|&(_, inner)| inner > 0 && inner % modulus == 0)?.0,
    };
    Some(rest.modulo(modulus))
}
