//! Between a memref's layout map and its strides and offset.

use super::AffineOperator::{Add, Mul};
use super::{AffineExpr, AffineExprKind, AffineMap};

const DYNAMIC: i64 = i64::MIN;

/// The strides and the offset of a memref with this layout and shape, or `None` if the layout is not strided.
///
/// `i64::MIN` stands for a dynamic number, in `shape` and in the result. An identity layout is row-major.
pub(crate) fn strides_and_offset(layout: &AffineMap, shape: &[i64]) -> Option<(Vec<i64>, i64)> {
    if layout.dim_count() != shape.len() {
        return None;
    }
    if layout.is_identity() {
        return Some((row_major_strides(shape), 0));
    }
    let [address] = layout.results() else { return None };
    let address = address.simplify();
    let mut strides = vec![AffineExpr::constant(0); shape.len()];
    let mut offset = AffineExpr::constant(0);
    let mut pending = vec![(&address, AffineExpr::constant(1))];
    while let Some((term, factor)) = pending.pop() {
        match term.kind() {
            AffineExprKind::Dim(position) => {
                let stride = strides.get_mut(position as usize)?;
                *stride = &*stride + factor;
            }
            AffineExprKind::Symbol(_) | AffineExprKind::Constant(_) => offset = offset + term * factor,
            AffineExprKind::Binary(Add, lhs, rhs) => pending.extend([(rhs, factor.clone()), (lhs, factor)]),
            AffineExprKind::Binary(Mul, lhs, rhs) if lhs.is_symbolic_or_constant() => pending.push((rhs, factor * lhs)),
            AffineExprKind::Binary(Mul, lhs, rhs) if rhs.is_symbolic_or_constant() => pending.push((lhs, factor * rhs)),
            AffineExprKind::Binary(..) => return None,
        }
    }
    let number = |expr: &AffineExpr| expr.simplify().as_constant().unwrap_or(DYNAMIC);
    Some((strides.iter().map(number).collect(), number(&offset)))
}

fn row_major_strides(shape: &[i64]) -> Vec<i64> {
    let mut strides = vec![DYNAMIC; shape.len()];
    let mut elements = 1i64;
    for (stride, &size) in strides.iter_mut().zip(shape).rev() {
        *stride = elements;
        // As in MLIR, the strides outside an empty dimension are dynamic rather than zero.
        let Some(more) = elements.checked_mul(size).filter(|_| size > 0) else { break };
        elements = more;
    }
    strides
}

impl AffineMap {
    /// The layout `offset + d0 * strides[0] + ...`. Each `i64::MIN` becomes a new symbol, the offset's first.
    pub fn strided(strides: &[i64], offset: i64) -> Self {
        let (mut dims, mut symbols) = (0, 0);
        let mut number = |value| {
            if value != DYNAMIC {
                return AffineExpr::constant(value);
            }
            symbols += 1;
            AffineExpr::symbol(symbols - 1)
        };
        let mut address = number(offset);
        for &stride in strides {
            address = address + AffineExpr::dim(dims) * number(stride);
            dims += 1;
        }
        Self::new(dims, symbols, vec![address])
    }
}
