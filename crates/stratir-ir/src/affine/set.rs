//! Sets of integer points bounded by affine constraints.

use std::sync::Arc;

use super::AffineExpr;

/// `expr == 0` or `expr >= 0`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Constraint {
    /// The expression that is compared with zero.
    pub expr: AffineExpr,
    /// Whether the comparison is `==` rather than `>=`.
    pub is_equality: bool,
}

/// The points that meet every one of a list of constraints, such as `(d0)[s0] : (d0 - s0 >= 0, d0 == 0)`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct IntegerSet {
    dims: u32,
    symbols: u32,
    constraints: Arc<[Constraint]>,
}

impl IntegerSet {
    /// A set over `dims` dimensions and `symbols` symbols. The constraints must name no others.
    ///
    /// As in MLIR's text, an empty list becomes the one constraint `0 == 0`.
    pub fn new(dims: u32, symbols: u32, mut constraints: Vec<Constraint>) -> Self {
        if constraints.is_empty() {
            constraints.push(Constraint { expr: AffineExpr::constant(0), is_equality: true });
        }
        Self { dims, symbols, constraints: constraints.into() }
    }

    /// The number of dimensions.
    pub fn dim_count(&self) -> usize {
        self.dims as usize
    }

    /// The number of symbols.
    pub fn symbol_count(&self) -> usize {
        self.symbols as usize
    }

    /// The number of dimensions and symbols together.
    pub fn input_count(&self) -> usize {
        self.dim_count() + self.symbol_count()
    }

    /// The constraints; there is at least one.
    pub fn constraints(&self) -> &[Constraint] {
        &self.constraints
    }

    /// [Substitutes](AffineExpr::substitute) in every constraint, giving a set with the stated numbers of inputs.
    pub fn substitute(&self, dims: &[AffineExpr], symbols: &[AffineExpr], dim_count: u32, symbol_count: u32) -> Self {
        let substituted = |old: &Constraint| Constraint { expr: old.expr.substitute(dims, symbols), ..*old };
        Self::new(dim_count, symbol_count, self.constraints.iter().map(substituted).collect())
    }

    /// Whether a point is in the set, or `None` if a constraint [has no value](AffineExpr::evaluate) there.
    pub fn contains(&self, dims: &[i64], symbols: &[i64]) -> Option<bool> {
        self.constraints.iter().try_fold(true, |inside, constraint| {
            let value = constraint.expr.evaluate(dims, symbols)?;
            Some(inside && if constraint.is_equality { value == 0 } else { value >= 0 })
        })
    }
}
