//! Each Winograd transform multiplies a small matrix `x` by constant ones from both sides: `M x Mᵀ`.

use stratir::prelude::*;
use stratir_dialects::arith;
use stratir_ir::DenseElements;
use stratir_ir::affine::{AffineExpr, AffineMap};

use super::{filled, float_element};
use crate::linalg::structured::shape;
use crate::linalg::{
    Generic, IteratorType, WinogradConv2DFmr, WinogradFilterTransform, WinogradInputTransform, WinogradOutputTransform,
};
use crate::tensor::{self, Cast, CollapseShape, ExpandShape};

/// A common denominator, and the numerators by row.
type Matrix = (i8, &'static [&'static [i8]]);

/// For a height or width that is not transformed.
const ONE: Matrix = (1, &[&[1]]);

/// The matrices for the filter, the input and the output, with the points and scales that upstream uses.
#[rustfmt::skip]
fn matrices(scheme: WinogradConv2DFmr) -> [Matrix; 3] {
    match scheme {
        WinogradConv2DFmr::F2x3 => [
            (2, &[&[-2, 0, 0], &[1, -1, 1], &[1, 1, 1], &[0, 0, 2]]),
            (1, &[&[-1, 0, 1, 0], &[0, -1, 1, 0], &[0, 1, 1, 0], &[0, -1, 0, 1]]),
            (1, &[&[1, 1, 1, 0], &[0, -1, 1, 1]]),
        ],
        WinogradConv2DFmr::F4x3 => [
            (12, &[&[12, 0, 0], &[-4, 4, -4], &[-4, -4, -4], &[1, -2, 4], &[1, 2, 4], &[0, 0, 12]]),
            (16, &[&[4, 0, -5, 0, 1, 0], &[0, 4, -4, -1, 1, 0], &[0, -4, -4, 1, 1, 0],
                   &[0, 4, -2, -4, 2, 0], &[0, -4, -2, 4, 2, 0], &[0, 4, 0, -5, 0, 1]]),
            (1, &[&[4, 8, 8, 4, 4, 0], &[0, -8, 8, -8, 8, 0], &[0, 8, 8, 16, 16, 0], &[0, -8, 8, -32, 32, 16]]),
        ],
        WinogradConv2DFmr::F2x5 => [
            (60, &[&[60, 0, 0, 0, 0], &[10, -10, 10, -10, 10], &[-10, -10, -10, -10, -10],
                   &[-16, 8, -4, 2, -1], &[1, 2, 4, 8, 16], &[0, 0, 0, 0, 60]]),
            (16, &[&[2, 3, -4, -3, 2, 0], &[0, 2, 1, -5, 2, 0], &[0, -2, -5, -1, 2, 0],
                   &[0, 4, -2, -4, 2, 0], &[0, -2, -4, 2, 4, 0], &[0, 2, 3, -4, -3, 2]]),
            (1, &[&[8, 16, 16, 32, 16, 0], &[0, -16, 16, -16, 32, 8]]),
        ],
    }
}

/// The matrices for the height and the width, given the sizes that are 1 where those are not transformed.
fn sides(matrix: Matrix, sizes: &[i64]) -> [Matrix; 2] {
    [0, 1].map(|axis| if sizes[axis] == 1 { ONE } else { matrix })
}

fn constant(b: &mut Rewriter, (denominator, rows): Matrix, ty: Type) -> Option<Value> {
    let shaped = TensorType::new(&[rows.len() as i64, rows[0].len() as i64], ty).intern(b);
    let scalar = |&numerator: &i8| Attribute::float(b, ty, f64::from(numerator) / f64::from(denominator));
    let dense = DenseElements::from_scalars(b, shaped, rows.iter().copied().flatten().map(scalar));
    let dense = b.check(dense)?.intern(b);
    Some(arith::Constant::build(b, dense))
}

/// Adds `left[p, i] * x[…] * right[q, j]` to `init[…]`. The loops are those of `init`, of which `p` and `q` are two,
/// and then `i` and `j`.
fn transform(
    b: &mut Rewriter,
    [left, right]: [Matrix; 2],
    (x, subscripts): (Value, &[AffineExpr]),
    (init, [p, q]): (Value, [u32; 2]),
) -> Option<Value> {
    let (ty, rank) = (x.ty(b).scalar(b), shape(b, init).len() as u32);
    let inputs = [constant(b, left, ty)?, x, constant(b, right, ty)?];
    let map = |results| AffineMap::new(rank + 2, 0, results);
    let pair = |row, column| map(vec![AffineExpr::dim(row), AffineExpr::dim(column)]);
    let all = map((0..rank).map(AffineExpr::dim).collect());
    let maps = vec![pair(p, rank), map(subscripts.to_vec()), pair(q, rank + 1), all];
    let iterators = [vec![IteratorType::Parallel; rank as usize], vec![IteratorType::Reduction; 2]].concat();
    let generic = Generic::with_body(b, &inputs, &[init], maps, iterators, |b, x| {
        let weight = arith::MulF::build(b, x[0], x[2]);
        let term = arith::MulF::build(b, weight, x[1]);
        [arith::AddF::build(b, x[3], term)]
    });
    Some(generic.result_tensors(b)[0])
}

fn dims<const N: usize>() -> [AffineExpr; N] {
    std::array::from_fn(|at| AffineExpr::dim(at as u32))
}

pub fn filter(op: WinogradFilterTransform, b: &mut Rewriter) -> Rewrite {
    float_element(*op, b)?;
    let (filter, output) = (op.filter(b), op.output(b));
    let sides = sides(matrices(op.fmr(b))[0], &shape(b, filter)[1..]);
    let [_, _, c, f, i, j] = dims();
    let zeros = filled(b, output, 0.0);
    let result = transform(b, sides, (filter, &[f, i, j, c]), (zeros, [0, 1]))?;
    b.replace(op, [result])
}

pub fn input(op: WinogradInputTransform, b: &mut Rewriter) -> Rewrite {
    float_element(*op, b)?;
    let (input, output, (m, _)) = (op.input(b), op.output(b), op.fmr(b).sizes());
    let sides = sides(matrices(op.fmr(b))[1], shape(b, output));
    let [down, across] = sides.map(|side| if side == ONE { 1 } else { m });
    let [_, _, row, column, n, c, i, j] = dims();
    let zeros = filled(b, output, 0.0);
    let result = transform(b, sides, (input, &[n, row * down + i, column * across + j, c]), (zeros, [0, 1]))?;
    b.replace(op, [result])
}

pub fn output(op: WinogradOutputTransform, b: &mut Rewriter) -> Rewrite {
    float_element(*op, b)?;
    let (value, output) = (op.value(b), op.output(b));
    let sides = sides(matrices(op.fmr(b))[2], shape(b, value));
    let [height, width] = sides.map(|(_, rows)| (rows.len() as i64).into());
    let [rows, columns, batch, filters] = [2, 3, 4, 5].map(|dimension| tensor::size(b, value, dimension));
    let groups = vec![vec![0], vec![1, 2], vec![3, 4], vec![5]];
    let tiles = ExpandShape::of(b, output, groups.clone(), &[batch, rows, height, columns, width, filters]);
    let [n, row, _, column, _, f, i, j] = dims();
    let tiles = transform(b, sides, (value, &[i, j, row, column, n, f]), (tiles, [2, 4]))?;
    let image = CollapseShape::of(b, tiles, groups);
    let result = Cast::if_needed(b, output.ty(b), image);
    b.replace(op, [result])
}
