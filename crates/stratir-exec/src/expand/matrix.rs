//! Matrices are vectors that hold one column after another.

use stratir_ir::{Builder, Ir, Type, Value, VectorType};
use stratir_llvm::dialect::{
    Add, Constant, FAdd, FMul, Gep, Load, MatrixColumnMajorLoad, MatrixColumnMajorStore, MatrixMultiply,
    MatrixTranspose, Mul, Poison, ShuffleVector, Store, ZExt,
};
use stratir_llvm::dlti::Layout;

use super::shuffles;

/// The matrix of `rows` by `columns` whose element at a row and a column is the lane of `source` that `lane` gives.
fn pick(builder: &mut Builder, source: Value, [rows, columns]: [i32; 2], lane: impl Fn(i32, i32) -> i32) -> Value {
    let places = (0..columns).flat_map(|column| (0..rows).map(move |row| (row, column)));
    ShuffleVector::build(builder, source, source, places.map(|(row, column)| lane(row, column)).collect())
}

pub(super) fn transpose(builder: &mut Builder, op: MatrixTranspose) -> Value {
    let (matrix, rows, columns) = (op.matrix(builder), op.rows(builder), op.columns(builder));
    pick(builder, matrix, [columns, rows], |row, column| row * rows + column)
}

/// A sum of outer products, which adds up each element in the order that LLVM does.
pub(super) fn multiply(builder: &mut Builder, op: MatrixMultiply) -> Value {
    let (lhs, rhs) = (op.lhs(builder), op.rhs(builder));
    let (rows, inner, columns) = (op.lhs_rows(builder), op.lhs_columns(builder), op.rhs_columns(builder));
    let is_float = lhs.ty(builder).scalar(builder).is_float(builder);
    let mut sum = None;
    for step in 0..inner {
        let left = pick(builder, lhs, [rows, columns], |row, _| step * rows + row);
        let right = pick(builder, rhs, [rows, columns], |_, column| column * inner + step);
        let product = if is_float { FMul::build(builder, left, right) } else { Mul::build(builder, left, right) };
        sum = Some(match sum {
            None => product,
            Some(sum) if is_float => FAdd::build(builder, sum, product),
            Some(sum) => Add::build(builder, sum, product),
        });
    }
    sum.expect("the verifier allows no empty matrix")
}

/// The type of a column, and the alignment of its elements.
fn column_of(ir: &Ir, matrix: Type, rows: i32) -> (Type, Option<i64>) {
    let element = matrix.scalar(ir);
    (VectorType::new(&[rows.into()], element).intern(ir), Layout::of(ir, element).map(|it| it.alignment as i64))
}

/// The stride is unsigned, though an index is not.
fn column_address(builder: &mut Builder, column: Type, data: Value, mut stride: Value, index: i32) -> Value {
    if stride.ty(builder).integer_width(builder) < Some(64) {
        stride = ZExt::build(builder, Type::I64, stride);
    }
    let (ty, element) = (stride.ty(builder), column.scalar(builder));
    let index = Constant::integer(builder, ty, index.into());
    let offset = Mul::build(builder, stride, index);
    Gep::offset(builder, element, data, offset)
}

pub(super) fn load(builder: &mut Builder, op: MatrixColumnMajorLoad) -> Value {
    let (data, stride, rows, ty) =
        (op.data(builder), op.stride(builder), op.rows(builder), op.res(builder).ty(builder));
    let ((column, alignment), is_volatile) = (column_of(builder, ty, rows), op.is_volatile(builder));
    let mut matrix = Poison::build(builder, ty);
    for index in 0..op.columns(builder) {
        let address = column_address(builder, column, data, stride, index);
        let load = Load::create(builder, column, address);
        load.set_alignment(builder, alignment);
        load.set_volatile(builder, is_volatile);
        let loaded = load.res(builder);
        matrix = shuffles::insert(builder, matrix, loaded, (index * rows) as usize);
    }
    matrix
}

pub(super) fn store(builder: &mut Builder, op: MatrixColumnMajorStore) {
    let (data, stride, rows, matrix) = (op.data(builder), op.stride(builder), op.rows(builder), op.matrix(builder));
    let ((column, alignment), is_volatile) = (column_of(builder, matrix.ty(builder), rows), op.is_volatile(builder));
    for index in 0..op.columns(builder) {
        let address = column_address(builder, column, data, stride, index);
        let value = shuffles::extract(builder, matrix, (index * rows) as usize, rows as usize);
        let store = Store::create(builder, value, address);
        store.set_alignment(builder, alignment);
        store.set_volatile(builder, is_volatile);
    }
}
