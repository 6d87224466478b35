//! The expression tree and the questions that it answers.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use foldhash::quality::FixedState;
use num_integer::Integer;

use super::descend;

/// An integer expression over dimensions (`d0`), symbols (`s0`) and constants.
///
/// Build one with `+`, `-`, `*`, [`floor_div`](Self::floor_div), [`ceil_div`](Self::ceil_div) and
/// [`modulo`](Self::modulo). Equality compares structure; [`simplify`](Self::simplify) first to ignore the order of
/// terms. Leaves do not allocate, and hashing and the `is_` questions take constant time.
#[derive(Clone)]
pub struct AffineExpr(Repr);

#[derive(Clone)]
enum Repr {
    Dim(u32),
    Symbol(u32),
    Constant(i64),
    Binary(Arc<Node>),
}

struct Node {
    operator: AffineOperator,
    lhs: AffineExpr,
    rhs: AffineExpr,
    hash: u64,
    divisor: u64,
    symbolic: bool,
    pure: bool,
}

/// The root of an [`AffineExpr`], for matching.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AffineExprKind<'a> {
    /// The dimension at this position.
    Dim(u32),
    /// The symbol at this position.
    Symbol(u32),
    /// An integer.
    Constant(i64),
    /// An operator with its left and right operands.
    Binary(AffineOperator, &'a AffineExpr, &'a AffineExpr),
}

/// An operator in an [`AffineExpr`]. Subtraction and negation are multiplications by -1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AffineOperator {
    /// `+`
    Add,
    /// `*`
    Mul,
    /// `mod`: the non-negative remainder by a positive divisor.
    Mod,
    /// `floordiv`: the quotient rounded down.
    FloorDiv,
    /// `ceildiv`: the quotient rounded up.
    CeilDiv,
}

impl AffineOperator {
    /// The result on two integers, or `None` for overflow, division by zero or a modulus below one.
    pub fn evaluate(self, lhs: i64, rhs: i64) -> Option<i64> {
        match self {
            Self::Add => lhs.checked_add(rhs),
            Self::Mul => lhs.checked_mul(rhs),
            Self::Mod => (rhs > 0).then(|| lhs.rem_euclid(rhs)),
            Self::FloorDiv => lhs.checked_div(rhs).map(|_| Integer::div_floor(&lhs, &rhs)),
            Self::CeilDiv => lhs.checked_div(rhs).map(|_| Integer::div_ceil(&lhs, &rhs)),
        }
    }
}

impl AffineExpr {
    /// The dimension `d{position}`.
    pub const fn dim(position: u32) -> Self {
        Self(Repr::Dim(position))
    }

    /// The symbol `s{position}`.
    pub const fn symbol(position: u32) -> Self {
        Self(Repr::Symbol(position))
    }

    /// An integer.
    pub const fn constant(value: i64) -> Self {
        Self(Repr::Constant(value))
    }

    /// Joins two operands exactly as given.
    pub(super) fn node(operator: AffineOperator, lhs: Self, rhs: Self) -> Self {
        let (left, right) = (lhs.largest_known_divisor(), rhs.largest_known_divisor());
        let divisor = match operator {
            AffineOperator::Add | AffineOperator::Mod => left.gcd(&right),
            AffineOperator::Mul => left.checked_mul(right).unwrap_or(left.max(right)),
            AffineOperator::FloorDiv | AffineOperator::CeilDiv => match rhs.as_constant() {
                Some(value) if value != 0 && left.is_multiple_of(right) => left / right,
                _ => 1,
            },
        };
        let linear = match operator {
            AffineOperator::Add => true,
            AffineOperator::Mul => lhs.as_constant().is_some() || rhs.as_constant().is_some(),
            _ => rhs.as_constant().is_some(),
        };
        Self(Repr::Binary(Arc::new(Node {
            hash: FixedState::default().hash_one((operator, &lhs, &rhs)),
            symbolic: lhs.is_symbolic_or_constant() && rhs.is_symbolic_or_constant(),
            pure: linear && lhs.is_pure_affine() && rhs.is_pure_affine(),
            divisor,
            operator,
            lhs,
            rhs,
        })))
    }

    /// The root of the expression.
    pub fn kind(&self) -> AffineExprKind<'_> {
        match &self.0 {
            Repr::Dim(position) => AffineExprKind::Dim(*position),
            Repr::Symbol(position) => AffineExprKind::Symbol(*position),
            Repr::Constant(value) => AffineExprKind::Constant(*value),
            Repr::Binary(node) => AffineExprKind::Binary(node.operator, &node.lhs, &node.rhs),
        }
    }

    /// The value, if this is a constant.
    pub fn as_constant(&self) -> Option<i64> {
        if let Repr::Constant(value) = self.0 { Some(value) } else { None }
    }

    /// The position, if this is a bare dimension.
    pub fn as_dim(&self) -> Option<u32> {
        if let Repr::Dim(position) = self.0 { Some(position) } else { None }
    }

    /// The position, if this is a bare symbol.
    pub fn as_symbol(&self) -> Option<u32> {
        if let Repr::Symbol(position) = self.0 { Some(position) } else { None }
    }

    /// The operands, if `operator` is at the root.
    pub fn as_binary(&self, operator: AffineOperator) -> Option<(&Self, &Self)> {
        match &self.0 {
            Repr::Binary(node) if node.operator == operator => Some((&node.lhs, &node.rhs)),
            _ => None,
        }
    }

    /// The operands, if `operator` is at the root with a constant on its right.
    pub(super) fn with_constant(&self, operator: AffineOperator) -> Option<(&Self, i64)> {
        let (lhs, rhs) = self.as_binary(operator)?;
        Some((lhs, rhs.as_constant()?))
    }

    /// Whether no dimension occurs.
    pub fn is_symbolic_or_constant(&self) -> bool {
        match &self.0 {
            Repr::Dim(_) => false,
            Repr::Symbol(_) | Repr::Constant(_) => true,
            Repr::Binary(node) => node.symbolic,
        }
    }

    /// Whether every product has a constant factor, and every divisor and modulus is a constant.
    pub fn is_pure_affine(&self) -> bool {
        if let Repr::Binary(node) = &self.0 { node.pure } else { true }
    }

    /// The largest number that the structure shows to divide every value; 0 means that the value is always zero.
    pub fn largest_known_divisor(&self) -> u64 {
        match &self.0 {
            Repr::Dim(_) | Repr::Symbol(_) => 1,
            Repr::Constant(value) => value.unsigned_abs(),
            Repr::Binary(node) => node.divisor,
        }
    }

    /// Whether the structure shows every value to be a multiple of `factor`.
    pub fn is_multiple_of(&self, factor: i64) -> bool {
        self.largest_known_divisor().is_multiple_of(factor.unsigned_abs())
    }

    /// Whether the dimension at `position` occurs.
    pub fn uses_dim(&self, position: u32) -> bool {
        self.walk().any(|part| part.as_dim() == Some(position))
    }

    /// Whether the symbol at `position` occurs.
    pub fn uses_symbol(&self, position: u32) -> bool {
        self.walk().any(|part| part.as_symbol() == Some(position))
    }

    /// Every subexpression, with operands before their operator and the left one first.
    pub fn walk(&self) -> impl Iterator<Item = &Self> {
        let mut pending: smallvec::SmallVec<[_; 8]> = smallvec::smallvec![(self, false)];
        std::iter::from_fn(move || {
            loop {
                let (expr, expanded) = pending.pop()?;
                match &expr.0 {
                    Repr::Binary(node) if !expanded => {
                        pending.extend([(expr, true), (&node.rhs, false), (&node.lhs, false)]);
                    }
                    _ => return Some(expr),
                }
            }
        })
    }

    /// Puts `dims[i]` for `d{i}` and `symbols[i]` for `s{i}`, all at once. Positions past a slice's end stay.
    pub fn substitute(&self, dims: &[Self], symbols: &[Self]) -> Self {
        self.replace(&mut |part| match part.0 {
            Repr::Dim(position) => dims.get(position as usize).cloned(),
            Repr::Symbol(position) => symbols.get(position as usize).cloned(),
            _ => None,
        })
    }

    /// Replaces the outermost subexpressions for which `replacement` has an answer, and rebuilds what is above them.
    pub fn replace(&self, replacement: &mut dyn FnMut(&Self) -> Option<Self>) -> Self {
        if let Some(replaced) = replacement(self) {
            return replaced;
        }
        let Repr::Binary(node) = &self.0 else { return self.clone() };
        let (lhs, rhs) = descend(|| (node.lhs.replace(replacement), node.rhs.replace(replacement)));
        if lhs == node.lhs && rhs == node.rhs { self.clone() } else { Self::binary(node.operator, lhs, rhs) }
    }

    /// The value at a point, or `None` if an input is missing or [a step has no result](AffineOperator::evaluate).
    pub fn evaluate(&self, dims: &[i64], symbols: &[i64]) -> Option<i64> {
        match &self.0 {
            Repr::Dim(position) => dims.get(*position as usize).copied(),
            Repr::Symbol(position) => symbols.get(*position as usize).copied(),
            Repr::Constant(value) => Some(*value),
            Repr::Binary(node) => {
                descend(|| node.operator.evaluate(node.lhs.evaluate(dims, symbols)?, node.rhs.evaluate(dims, symbols)?))
            }
        }
    }
}

impl From<i64> for AffineExpr {
    fn from(value: i64) -> Self {
        Self::constant(value)
    }
}

impl From<&AffineExpr> for AffineExpr {
    fn from(expr: &AffineExpr) -> Self {
        expr.clone()
    }
}

impl PartialEq for AffineExpr {
    fn eq(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Repr::Dim(a), Repr::Dim(b)) | (Repr::Symbol(a), Repr::Symbol(b)) => a == b,
            (Repr::Constant(a), Repr::Constant(b)) => a == b,
            (Repr::Binary(a), Repr::Binary(b)) => {
                Arc::ptr_eq(a, b)
                    || a.hash == b.hash && a.operator == b.operator && descend(|| a.rhs == b.rhs && a.lhs == b.lhs)
            }
            _ => false,
        }
    }
}

impl Eq for AffineExpr {}

impl Hash for AffineExpr {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match &self.0 {
            Repr::Dim(position) => (0u8, u64::from(*position)),
            Repr::Symbol(position) => (1, u64::from(*position)),
            Repr::Constant(value) => (2, value.cast_unsigned()),
            Repr::Binary(node) => (3, node.hash),
        }
        .hash(state);
    }
}

impl Drop for Node {
    // The derived drop would recurse once for each term of a sum.
    fn drop(&mut self) {
        fn detach(node: &mut Node, orphans: &mut Vec<Node>) {
            for operand in [&mut node.lhs, &mut node.rhs] {
                if let Repr::Binary(child) = std::mem::replace(&mut operand.0, Repr::Constant(0)) {
                    orphans.extend(Arc::into_inner(child));
                }
            }
        }
        let mut orphans = Vec::new();
        detach(self, &mut orphans);
        while let Some(mut orphan) = orphans.pop() {
            detach(&mut orphan, &mut orphans);
        }
    }
}
