//! The checks that the fields of intrinsics cannot state. A back end may rely on them.

use stratir::prelude::*;

use super::{FractionExp, LoadExp, MatrixMultiply, VectorExtract, VectorInsert};
use crate::dialect::{Pointer, Struct};

/// The widest vector that `llvm.intr.vector.insert` and `extract` take.
const MAX_BITS: u64 = 1 << 17;

/// The least number of lanes of a vector, and whether it is scalable.
fn lanes(context: &Context, ty: Type) -> Option<(i64, bool)> {
    ty.as_vector(context).map(|vector| (vector.shape[0], vector.is_scalable()))
}

fn with_lanes(context: &Context, ty: Type, count: i64) -> Option<Type> {
    let vector = ty.as_vector(context)?;
    (vector.shape.len() == 1).then(|| VectorType { shape: [count][..].into(), ..vector.clone() }.intern(context))
}

pub fn doubled(context: &Context, ty: Type) -> Option<Type> {
    with_lanes(context, ty, ty.as_vector(context)?.shape.first()?.checked_mul(2)?)
}

pub fn halves(context: &Context, ty: Type) -> Option<Type> {
    let count = ty.as_vector(context)?.shape.first().filter(|&count| count % 2 == 0)?;
    let half = with_lanes(context, ty, count / 2)?;
    Some(Struct::literal(context, &[half, half]))
}

pub fn plain_pointer(context: &Context, _: Type) -> Option<Type> {
    Some(Pointer::ty(context))
}

fn agree(op: Op, ir: &Ir, counts: fn(&Option<(i64, bool)>) -> bool) -> Result<()> {
    let types = op.operands(ir).into_iter().map(|value| value.ty(ir)).chain(op.result_types(ir));
    let mut lengths = types.map(|ty| lanes(ir, ty)).filter(counts);
    let first = lengths.next();
    ensure!(lengths.all(|length| Some(length) == first), op, ir, "needs the same number of lanes throughout");
    Ok(())
}

/// The operands and the result are all scalars, or all vectors of one length.
pub fn same_lanes(op: Op, ir: &Ir) -> Result<()> {
    agree(op, ir, |_| true)
}

/// Those that are vectors have one length.
pub fn same_vectors(op: Op, ir: &Ir) -> Result<()> {
    agree(op, ir, Option::is_some)
}

pub fn power_lanes(op: LoadExp, ir: &Ir) -> Result<()> {
    let [value, power] = [op.val(ir), op.power(ir)].map(|value| lanes(ir, value.ty(ir)));
    ensure!(power.is_none() || power == value, op, ir, "needs one power, or one for each lane");
    Ok(())
}

pub fn fraction_and_exponent(op: FractionExp, ir: &Ir) -> Result<()> {
    let float = op.val(ir).ty(ir);
    let fits = match op.res(ir).ty(ir).downcast::<Struct>(ir).map(Struct::fields) {
        Some(&[fraction, exponent]) => {
            let is_shaped = lanes(ir, exponent).is_none_or(|count| Some(count) == lanes(ir, float));
            fraction == float && exponent.scalar(ir).is_signless_integer(ir) && is_shaped
        }
        _ => false,
    };
    ensure!(fits, op, ir, "must give a struct of `{}` and its integer exponent", float.display(ir));
    Ok(())
}

pub fn inserted(op: VectorInsert, ir: &Ir) -> Result<()> {
    subvector(*op, ir, op.srcvec(ir).ty(ir), op.dstvec(ir).ty(ir))
}

pub fn extracted(op: VectorExtract, ir: &Ir) -> Result<()> {
    subvector(*op, ir, op.res(ir).ty(ir), op.srcvec(ir).ty(ir))
}

fn subvector(op: Op, ir: &Ir, part: Type, whole: Type) -> Result<()> {
    ensure!(part.scalar(ir) == whole.scalar(ir), op, ir, "needs vectors of the same element type");
    let width = part.scalar(ir).bit_width(ir).map_or(64, u64::from);
    let [part, whole] = [part, whole].map(|ty| lanes(ir, ty).unwrap_or_default());
    let bits = width.saturating_mul(part.0.max(whole.0) as u64);
    ensure!(bits <= MAX_BITS, op, ir, "takes vectors of at most {MAX_BITS} bits");
    ensure!(whole.1 || !part.1, op, ir, "cannot have a scalable vector as part of a fixed one");
    Ok(())
}

fn holds_matrix(op: Op, ir: &Ir, ty: Type, dimensions: [&str; 2]) -> Result<()> {
    let [rows, columns] = dimensions.map(|name| op.property(ir, name).and_then(|size| size.as_i64(ir)).unwrap_or(0));
    let fits = rows > 0 && lanes(ir, ty) == Some((rows * columns, false));
    ensure!(fits, op, ir, "has a matrix of {rows} by {columns}, which is not the size of `{}`", ty.display(ir));
    Ok(())
}

/// The result, or else the first operand, is a matrix of `rows` by `columns`.
pub fn matrix(op: Op, ir: &Ir) -> Result<()> {
    let ty = op.result_types(ir).first().copied().unwrap_or_else(|| op.operand(ir, 0).ty(ir));
    holds_matrix(op, ir, ty, ["rows", "columns"])
}

pub fn product(op: MatrixMultiply, ir: &Ir) -> Result<()> {
    let [left, right, result] = [op.lhs(ir), op.rhs(ir), op.res(ir)].map(|value| value.ty(ir));
    let element = result.scalar(ir);
    let fits = left.scalar(ir) == element && right.scalar(ir) == element && !element.is::<Pointer>(ir);
    ensure!(fits, op, ir, "needs matrices of one type of number");
    holds_matrix(*op, ir, left, ["lhs_rows", "lhs_columns"])?;
    holds_matrix(*op, ir, right, ["lhs_columns", "rhs_columns"])?;
    holds_matrix(*op, ir, result, ["lhs_rows", "rhs_columns"])
}
