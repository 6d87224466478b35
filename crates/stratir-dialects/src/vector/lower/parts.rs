//! Taking vectors apart and putting them together, as every step does.

use stratir::prelude::*;

use crate::vector::{Extract, Insert, Mask, ShapeCast, Transpose};

/// The type of a value as a vector; a scalar has no dimensions.
pub fn type_of(ir: &Ir, value: Value) -> VectorType {
    let ty = value.ty(ir);
    ty.as_vector(ir).cloned().unwrap_or_else(|| VectorType::new(&[], ty))
}

/// The type that has these dimensions of `ty`, in this order.
pub fn with_dimensions(ty: &VectorType, dimensions: impl IntoIterator<Item = usize>) -> VectorType {
    let (shape, scalable) = dimensions.into_iter().map(|at| (ty.shape[at], ty.scalable[at])).unzip();
    VectorType { shape, scalable, element: ty.element }
}

/// The type of what is at a position of `depth` indices.
pub fn part_type(context: &Context, ty: &VectorType, depth: usize) -> Type {
    let rank = ty.shape.len();
    if depth == rank { ty.element } else { with_dimensions(ty, depth..rank).intern(context) }
}

/// The size of the first dimension, if there is one and it is known.
pub fn fixed_rows(ty: &VectorType) -> Option<i64> {
    ty.shape.first().copied().filter(|_| !ty.scalable[0])
}

/// The position of the element that is at `index` in row-major order.
pub fn position_in(shape: &[i64], mut index: i64) -> Vec<i64> {
    let mut position = vec![0; shape.len()];
    for (at, size) in position.iter_mut().zip(shape).rev() {
        (*at, index) = (index % size, index / size);
    }
    position
}

/// Every position in `shape`, in row-major order.
pub fn positions(shape: &[i64]) -> impl Iterator<Item = Vec<i64>> {
    (0..shape.iter().product()).map(|index| position_in(shape, index))
}

/// What is at `position`. An empty one gives the element of a vector of no dimensions, and any other vector whole.
pub fn extract(builder: &mut impl Build, vector: Value, position: &[i64]) -> Value {
    if position.is_empty() && !type_of(builder, vector).shape.is_empty() {
        return vector;
    }
    Extract::at(builder, vector, position)
}

/// The converse of [`extract`].
pub fn insert(builder: &mut impl Build, part: Value, whole: Value, position: &[i64]) -> Value {
    if part.ty(builder) == whole.ty(builder) { part } else { Insert::at(builder, part, whole, position) }
}

/// `blank`, with its first `count` rows replaced by what `row` makes for each index.
pub fn fill<B: Build>(builder: &mut B, blank: Value, count: i64, mut row: impl FnMut(&mut B, i64) -> Value) -> Value {
    (0..count).fold(blank, |whole, index| {
        let row = row(builder, index);
        insert(builder, row, whole, &[index])
    })
}

/// `vector` with its dimensions in the given order.
pub fn permute(builder: &mut impl Build, vector: Value, order: &[usize]) -> Value {
    if order.is_sorted() {
        return vector;
    }
    Transpose::by(builder, vector, &order.iter().map(|&at| at as i64).collect::<Vec<_>>())
}

/// The elements of `vector` in the shape of `like`.
pub fn reshape(builder: &mut impl Build, vector: Value, like: &VectorType) -> Value {
    let ty = VectorType { element: vector.ty(builder).scalar(builder), ..like.clone() }.intern(builder);
    if ty == vector.ty(builder) { vector } else { ShapeCast::build(builder, ty, vector) }
}

/// What to replace in place of `op`, which is its `vector.mask` if it has one, and the mask. Moves the cursor there.
pub fn step_outside(rewriter: &mut Rewriter, op: Op) -> (Op, Option<Value>) {
    let Some(around) = Mask::of(rewriter, op) else { return (op, None) };
    rewriter.move_to(InsertionPoint::Before(*around));
    (*around, Some(around.mask(rewriter)))
}
