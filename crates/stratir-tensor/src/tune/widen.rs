//! Replaying the scalar body of a structured op on vectors.

use foldhash::HashMap;
use stratir::prelude::*;
use stratir_dialects::{arith, vector};

use super::approximate;
use super::lanes::Lanes;
use super::nest::is_lane;
use crate::linalg;

/// Whether the op can run on vectors, some of whose lanes hold any value at all.
pub(crate) fn can_widen(op: Op, ir: &Ir) -> bool {
    let has_lanes = op.operand_types(ir).iter().chain(&op.result_types(ir)).all(|&ty| is_lane(ir, ty));
    let maps = op.has::<Elementwise>(ir) && op.has::<Pure>(ir) && ["arith", "math"].contains(&op.dialect(ir));
    has_lanes && (maps || op.is::<arith::Constant>(ir) || op.is::<linalg::Index>(ir))
}

/// What the body's values have become. One that is the same in all lanes stays a scalar until a vector needs it.
pub(super) struct Widener {
    lanes: Lanes,
    /// Whether a multiplication and the addition of its result may become one operation.
    fuses: bool,
    values: HashMap<Value, Value>,
}

impl Widener {
    pub fn new(lanes: Lanes, fuses: bool) -> Self {
        Self { lanes, fuses, values: HashMap::default() }
    }

    pub fn set(&mut self, old: Value, new: Value) {
        self.values.insert(old, new);
    }

    pub fn get(&self, old: Value) -> Value {
        self.values.get(&old).copied().unwrap_or(old)
    }

    pub fn vector(&self, b: &mut Builder, old: Value) -> Value {
        let new = self.get(old);
        if new.ty(b).as_vector(b).is_some() { new } else { self.lanes.splat(b, new) }
    }

    /// Replays an op that [`can_widen`], unless its results are set already.
    pub fn replay(&mut self, b: &mut Builder, op: Op) {
        let (results, mut state) = (op.results(b), op.state(b));
        if results.iter().all(|result| self.values.contains_key(result)) {
            return;
        }
        let is_uniform = state.operands.iter().all(|&old| self.get(old).ty(b).as_vector(b).is_none());
        if is_uniform {
            state.operands.iter_mut().for_each(|operand| *operand = self.get(*operand));
        } else if let Some(fused) = self.multiply_add(b, op) {
            return self.set(results[0], fused);
        } else {
            state.operands = state.operands.iter().map(|&old| self.vector(b, old)).collect();
            state.result_types.iter_mut().for_each(|ty| *ty = self.lanes.ty(b, *ty));
            if let Some(polynomial) = approximate::of(b, op, state.operands[0]) {
                return self.set(results[0], polynomial);
            }
        }
        let new = b.insert(&state).results(b);
        self.values.extend(results.into_iter().zip(new));
    }

    fn multiply_add(&self, b: &mut Builder, op: Op) -> Option<Value> {
        let sum = op.cast::<arith::AddF>(b).filter(|_| self.fuses)?.operands(b);
        let (product, addend) = [(sum[0], sum[1]), (sum[1], sum[0])].into_iter().find_map(|(product, addend)| {
            Some((product.defined_by::<arith::MulF>(b).filter(|_| product.has_one_use(b))?, addend))
        })?;
        let [x, y, addend] = [product.lhs(b), product.rhs(b), addend].map(|old| self.vector(b, old));
        Some(vector::Fma::build(b, x, y, addend))
    }
}
