//! Functions from dimensions and symbols to a list of expressions.

use std::ops::Range;
use std::sync::Arc;

use super::AffineExpr;

/// A function such as `(d0, d1)[s0] -> (d0 + s0, d1)`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct AffineMap {
    dims: u32,
    symbols: u32,
    results: Arc<[AffineExpr]>,
}

impl AffineMap {
    /// A map of `dims` dimensions and `symbols` symbols. The results must name no others.
    pub fn new(dims: u32, symbols: u32, results: Vec<AffineExpr>) -> Self {
        Self { dims, symbols, results: results.into() }
    }

    /// `(d0, d1, ...) -> (d0, d1, ...)`.
    pub fn identity(dims: u32) -> Self {
        Self::new(dims, 0, (0..dims).map(AffineExpr::dim).collect())
    }

    /// `() -> (value)`.
    pub fn constant(value: i64) -> Self {
        Self::new(0, 0, vec![value.into()])
    }

    /// The map whose result `i` is dimension `order[i]`, or `None` unless `order` holds each of `0..len` once.
    pub fn permutation(order: &[u32]) -> Option<Self> {
        let map = Self::new(order.len().try_into().ok()?, 0, order.iter().copied().map(AffineExpr::dim).collect());
        map.is_permutation().then_some(map)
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

    /// The result expressions.
    pub fn results(&self) -> &[AffineExpr] {
        &self.results
    }

    /// Whether the results are all the dimensions in order. Unused symbols make no difference.
    pub fn is_identity(&self) -> bool {
        self.results.iter().map(AffineExpr::as_dim).eq((0..self.dims).map(Some))
    }

    /// Whether there are no symbols and the results are all the dimensions in some order.
    pub fn is_permutation(&self) -> bool {
        self.results.len() == self.dim_count() && self.is_projected_permutation()
    }

    /// Whether there are no symbols and the results are distinct dimensions.
    pub fn is_projected_permutation(&self) -> bool {
        let mut unused = vec![true; self.dim_count()];
        self.symbols == 0
            && self.results.iter().all(|result| {
                result.as_dim().and_then(|position| unused.get_mut(position as usize)).is_some_and(std::mem::take)
            })
    }

    /// The value, if there is one result and it is a constant.
    pub fn as_constant(&self) -> Option<i64> {
        if let [result] = self.results() { result.as_constant() } else { None }
    }

    /// The map that applies `inner`, then `self`. It has `inner`'s dimensions, and `self`'s symbols before `inner`'s.
    ///
    /// # Panics
    /// Unless `inner` has one result for each dimension of `self`.
    #[track_caller]
    pub fn compose(&self, inner: &Self) -> Self {
        assert!(self.dim_count() == inner.results.len(), "cannot feed the results of {inner} to {self}");
        let symbols = self.symbols + inner.symbols;
        let shifted: Vec<_> = (self.symbols..symbols).map(AffineExpr::symbol).collect();
        self.substitute(inner.substitute(&[], &shifted, inner.dims, symbols).results(), &[], inner.dims, symbols)
    }

    /// [Substitutes](AffineExpr::substitute) in every result, giving a map with the stated numbers of inputs.
    pub fn substitute(&self, dims: &[AffineExpr], symbols: &[AffineExpr], dim_count: u32, symbol_count: u32) -> Self {
        Self::new(dim_count, symbol_count, self.results.iter().map(|result| result.substitute(dims, symbols)).collect())
    }

    /// The results at a point, or `None` if one [has no value](AffineExpr::evaluate) there.
    pub fn evaluate(&self, dims: &[i64], symbols: &[i64]) -> Option<Vec<i64>> {
        self.results.iter().map(|result| result.evaluate(dims, symbols)).collect()
    }

    /// The map with the same inputs and only the results in `range`.
    ///
    /// # Panics
    /// If `range` reaches past the results.
    #[track_caller]
    pub fn slice(&self, range: Range<usize>) -> Self {
        Self { results: self.results[range].into(), ..*self }
    }

    /// The map that recovers each dimension from the first result that is exactly that dimension.
    ///
    /// Other results are ignored. `None` if some dimension is not among the results, or if there are symbols.
    pub fn inverse_permutation(&self) -> Option<Self> {
        if self.symbols != 0 {
            return None;
        }
        let count = u32::try_from(self.results.len()).ok()?;
        let mut sources = vec![None; self.dim_count()];
        for (index, result) in (0..count).zip(self.results()) {
            if let Some(position) = result.as_dim() {
                sources.get_mut(position as usize)?.get_or_insert(AffineExpr::dim(index));
            }
        }
        Some(Self::new(count, 0, sources.into_iter().collect::<Option<_>>()?))
    }

    /// [Simplifies](AffineExpr::simplify) every result.
    pub fn simplify(&self) -> Self {
        Self { results: self.results.iter().map(AffineExpr::simplify).collect(), ..*self }
    }
}
