//! The bounds of affine loops: making new ones, and what they say of the number of iterations.

use stratir::prelude::*;
use stratir_dialects::affine::{Apply, For};
use stratir_ir::affine::{AffineExpr, AffineMap};

use super::dependence::bounds;
use super::space::{Linear, Space};

/// The most `affine.apply` ops that one map takes in, and the most parts that each may come to.
const APPLY_LIMIT: usize = 32;
const PART_LIMIT: usize = 192;

/// A map and the values of its dimensions, then of its symbols.
#[derive(Clone)]
pub struct Bound {
    pub map: AffineMap,
    pub operands: Values,
}

impl Bound {
    pub fn constant(number: i64) -> Self {
        Self { map: AffineMap::constant(number), operands: Values::new() }
    }

    /// `dimension + offset`.
    pub fn shifted(dimension: Value, offset: i64) -> Self {
        Self { map: AffineMap::new(1, 0, vec![AffineExpr::dim(0) + offset]), operands: [dimension][..].into() }
    }

    pub fn lower(ir: &Ir, op: For) -> Self {
        Self { map: op.lower_bound_map(ir), operands: op.lower_bound_operands(ir) }
    }

    pub fn upper(ir: &Ir, op: For) -> Self {
        Self { map: op.upper_bound_map(ir), operands: op.upper_bound_operands(ir) }
    }

    /// Adds a last dimension, and takes the results that `results` makes of it.
    pub fn with_dimension(&self, value: Value, results: impl FnOnce(AffineExpr) -> Vec<AffineExpr>) -> Self {
        let (dims, mut operands) = (self.map.dim_count() as u32, self.operands.clone());
        operands.insert(dims as usize, value);
        Self { map: AffineMap::new(dims + 1, self.map.symbol_count() as u32, results(AffineExpr::dim(dims))), operands }
    }

    pub fn map_results(mut self, result: impl FnMut(&AffineExpr) -> AffineExpr) -> Self {
        let results = self.map.results().iter().map(result).collect();
        self.map = AffineMap::new(self.map.dim_count() as u32, self.map.symbol_count() as u32, results);
        self
    }

    pub fn set_as_lower(self, ir: &mut Ir, op: For) {
        op.set_lower_bound_map(ir, self.map);
        op.set_values(ir, For::LOWER_BOUND_OPERANDS, &self.operands);
    }

    pub fn set_as_upper(self, ir: &mut Ir, op: For) {
        op.set_upper_bound_map(ir, self.map);
        op.set_values(ir, For::UPPER_BOUND_OPERANDS, &self.operands);
    }

    /// The value of the one result, which needs no `affine.apply` if it is a constant or an operand.
    pub fn folded(self, builder: &mut Builder) -> Value {
        let inputs: Vec<_> = self.operands.into_iter().map(Into::into).collect();
        let (dims, symbols) = inputs.split_at(self.map.dim_count());
        Apply::folded(builder, self.map.results()[0].clone(), dims, symbols).materialize(builder)
    }

    pub fn apply(self, builder: &mut Builder) -> Value {
        Apply::build(builder, self.map, &self.operands)
    }
}

/// Makes one bound out of several. Constants, and the `affine.apply` ops that make operands, become part of its map.
#[derive(Default)]
pub struct Composer {
    dims: Values,
    symbols: Values,
    applies: usize,
}

impl Composer {
    /// The results of `bound`, in terms of the inputs of the bound that is being made.
    pub fn include(&mut self, ir: &Ir, bound: &Bound) -> Vec<AffineExpr> {
        self.results(ir, bound, false)
    }

    fn results(&mut self, ir: &Ir, bound: &Bound, is_symbol: bool) -> Vec<AffineExpr> {
        let input = |(position, &value)| self.input(ir, value, is_symbol || position >= bound.map.dim_count());
        let inputs: Vec<_> = bound.operands.iter().enumerate().map(input).collect();
        let (dims, symbols) = inputs.split_at(bound.map.dim_count());
        bound.map.results().iter().map(|result| result.substitute(dims, symbols)).collect()
    }

    pub fn input(&mut self, ir: &Ir, value: Value, is_symbol: bool) -> AffineExpr {
        if let Some(number) = value.constant_i64(ir) {
            return number.into();
        }
        if let Some(apply) = value.defined_by::<Apply>(ir).filter(|_| self.applies < APPLY_LIMIT) {
            self.applies += 1;
            let bound = Bound { map: apply.map(ir), operands: apply.map_operands(ir) };
            let result = self.results(ir, &bound, is_symbol).remove(0);
            if result.walk().nth(PART_LIMIT).is_none() {
                return result;
            }
        }
        let is_symbol = is_symbol || value.block(ir).parent(ir).has::<AffineScope>(ir);
        let list = if is_symbol { &mut self.symbols } else { &mut self.dims };
        let position = list.iter().position(|&known| known == value).unwrap_or_else(|| {
            list.push(value);
            list.len() - 1
        });
        if is_symbol { AffineExpr::symbol(position as u32) } else { AffineExpr::dim(position as u32) }
    }

    /// The bound with these results, simplified, and with only the inputs that they use.
    pub fn finish(&self, results: impl IntoIterator<Item = AffineExpr>) -> Bound {
        let results: Vec<_> = results.into_iter().map(|result| result.simplify()).collect();
        let mut operands = Values::new();
        let mut keep = |values: &[Value], uses: fn(&AffineExpr, u32) -> bool, input: fn(u32) -> AffineExpr| {
            let (mut inputs, mut count) = (Vec::new(), 0);
            for (position, &value) in (0..).zip(values) {
                inputs.push(input(count));
                if results.iter().any(|result| uses(result, position)) {
                    operands.push(value);
                    count += 1;
                }
            }
            (inputs, count)
        };
        let (dims, dim_count) = keep(&self.dims, AffineExpr::uses_dim, AffineExpr::dim);
        let (symbols, symbol_count) = keep(&self.symbols, AffineExpr::uses_symbol, AffineExpr::symbol);
        let results = results.iter().map(|result| result.substitute(&dims, &symbols)).collect();
        Bound { map: AffineMap::new(dim_count, symbol_count, results), operands }
    }
}

/// Whether a loop's length, and a step of `stride` past its end, can be computed without overflow.
///
/// What is not constant in a bound is trusted to be below 2^62 in size.
pub fn has_room(lower: &Linear, upper: &Linear, stride: i128) -> bool {
    let fits = |number: i128| i64::try_from(number.saturating_add(stride)).is_ok() && number > i64::MIN.into();
    match (lower.as_constant(), upper.as_constant()) {
        (Some(lower), Some(upper)) => fits(upper) && fits(upper.saturating_sub(lower)),
        _ => lower.0.values().chain(upper.0.values()).chain([&stride]).all(|number| number.unsigned_abs() < 1 << 61),
    }
}

/// What the bounds of a loop say of its iterations.
pub struct Trips {
    lower: Vec<Linear>,
    upper: Vec<Linear>,
    step: i128,
}

impl Trips {
    pub fn of(ir: &Ir, op: For) -> Option<Self> {
        let (lower, upper) = bounds(ir, &mut Space::default(), op, 0)?;
        Some(Self { lower, upper, step: op.step(ir).into() }).filter(|trips| trips.step > 0)
    }

    /// The distance to each upper bound, if there is one lower bound.
    fn spans(&self) -> Option<Vec<Linear>> {
        let [lower] = &self.lower[..] else { return None };
        self.upper.iter().map(|upper| upper.plus(-1, lower)).collect()
    }

    fn within(&self, span: &Linear) -> Option<u64> {
        span.as_constant()?.max(0).unsigned_abs().div_ceil(self.step.unsigned_abs()).try_into().ok()
    }

    /// How many there are, if that is a constant.
    pub fn count(&self) -> Option<u64> {
        self.spans()?.iter().try_fold(u64::MAX, |least, span| Some(least.min(self.within(span)?)))
    }

    /// Whether their number is known to be a multiple of `factor`, which is positive.
    pub fn is_multiple_of(&self, factor: u64) -> bool {
        let divides = |span: &Linear| match self.within(span) {
            Some(count) => count.is_multiple_of(factor),
            None => span.0.values().all(|number| number % (self.step * i128::from(factor)) == 0),
        };
        factor == 1 || self.spans().is_some_and(|spans| spans.iter().all(divides))
    }

    /// The length of `factor` steps, if the loop [has room](has_room) for it.
    pub fn stride(&self, factor: u64) -> Option<i64> {
        let stride = self.step * i128::from(factor);
        let fits = self.lower.iter().all(|lower| self.upper.iter().all(|upper| has_room(lower, upper, stride)));
        stride.try_into().ok().filter(|_| fits)
    }
}
