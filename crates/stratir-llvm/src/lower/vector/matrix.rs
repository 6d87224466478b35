//! Products and transposes of matrices as LLVM's matrix intrinsics, for the `llvmintr` options.
//!
//! The intrinsics take a matrix column by column, so to them a flattened vector is its own transpose.

use stratir::prelude::*;
use stratir_dialects::vector::{self, CombiningKind};

use super::require_unmasked;
use crate::dialect as llvm;

/// The rows and columns of a fixed matrix whose elements LLVM has as they are.
fn sizes(ir: &Ir, matrix: Value) -> Option<[i32; 2]> {
    let ty = matrix.ty(ir).as_vector(ir).filter(|ty| !ty.is_scalable() && llvm::is_compatible(ir, ty.element))?;
    let [rows, columns] = *ty.shape else { return None };
    Some([rows.try_into().ok()?, columns.try_into().ok()?])
}

fn flat_type(context: &Context, matrix: Type) -> Type {
    let length = matrix.shape(context).map_or(1, |shape| shape.iter().product());
    VectorType::new(&[length], matrix.scalar(context)).intern(context)
}

fn flatten(rewriter: &mut Rewriter, matrix: Value) -> Value {
    vector::ShapeCast::build(rewriter, flat_type(rewriter, matrix.ty(rewriter)), matrix)
}

pub fn lower_transpose(op: vector::Transpose, rewriter: &mut Rewriter) -> Rewrite {
    let [rows, columns] = sizes(rewriter, op.vector(rewriter)).filter(|_| op.permutation(rewriter) == [1, 0])?;
    let flat = flatten(rewriter, op.vector(rewriter));
    let flat = llvm::MatrixTranspose::build(rewriter, flat, columns, rows);
    let transposed = vector::ShapeCast::build(rewriter, op.result(rewriter).ty(rewriter), flat);
    rewriter.replace(op, [transposed])
}

pub fn lower_contract(op: vector::Contraction, rewriter: &mut Rewriter) -> Rewrite {
    require_unmasked(rewriter, *op)?;
    let (lhs, rhs, acc) = (op.lhs(rewriter), op.rhs(rewriter), op.acc(rewriter));
    let (lhs_sizes, _, [height, width]) = (sizes(rewriter, lhs)?, sizes(rewriter, rhs)?, sizes(rewriter, acc)?);
    let (ty, element) = (acc.ty(rewriter), acc.ty(rewriter).scalar(rewriter));
    (op.kind(rewriter) == CombiningKind::Add && lhs.ty(rewriter).scalar(rewriter) == element).then_some(())?;
    let loops = op.loops(rewriter)?;
    let ([m, n], k) = (<[usize; 2]>::try_from(&*loops[2]).ok()?, *loops[0].iter().find(|at| !loops[2].contains(at))?);
    let (first, second) = if loops[0].contains(&m) { (0, 1) } else { (1, 0) };
    let is_pair = |operand: usize, a, b| loops[operand] == [a, b] || loops[operand] == [b, a];
    (is_pair(first, m, k) && is_pair(second, k, n)).then_some(())?;
    let inner = lhs_sizes[usize::from(loops[0][0] != k)];

    let [first, second] = [(first, m), (second, k)].map(|(operand, leading)| {
        let mut matrix = [lhs, rhs][operand];
        if loops[operand][0] != leading {
            matrix = vector::Transpose::by(rewriter, matrix, &[1, 0]);
        }
        flatten(rewriter, matrix)
    });
    let product = llvm::MatrixMultiply::build(rewriter, flat_type(rewriter, ty), second, first, width, inner, height);
    let product = vector::ShapeCast::build(rewriter, ty, product);
    let sum = CombiningKind::Add.combine(rewriter, acc, product);
    rewriter.replace(op, [sum])
}
