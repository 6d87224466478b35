//! The types of results, as they follow from the operands.

use stratir::prelude::*;

use super::{OuterProduct, Shuffle, ToElements};

/// A size, and whether it is scalable.
pub type Dimension = (i64, bool);

/// The most results that `vector.to_elements` may have.
const MAX_ELEMENTS: usize = 1 << 20;

pub fn dimensions(vector: &VectorType) -> Vec<Dimension> {
    vector.shape.iter().copied().zip(vector.scalable.iter().copied()).collect()
}

/// The dimensions of a vector type; any other type has none.
pub fn dimensions_of(context: &Context, ty: Type) -> Vec<Dimension> {
    ty.as_vector(context).map(dimensions).unwrap_or_default()
}

pub fn vector_of(context: &Context, dimensions: impl IntoIterator<Item = Dimension>, element: Type) -> Type {
    let (shape, scalable) = dimensions.into_iter().unzip();
    VectorType { shape, scalable, element }.intern(context)
}

/// As [`vector_of`], but with no dimensions it is the element itself.
pub fn vector_or_scalar(context: &Context, dimensions: &[Dimension], element: Type) -> Type {
    if dimensions.is_empty() { element } else { vector_of(context, dimensions.iter().copied(), element) }
}

pub fn doubled(context: &Context, ty: Type) -> Option<Type> {
    let mut dimensions = dimensions(ty.as_vector(context)?);
    let (size, is_scalable) = dimensions.pop().unwrap_or((1, false));
    dimensions.push((size.checked_mul(2)?, is_scalable));
    Some(vector_of(context, dimensions, ty.scalar(context)))
}

pub fn halved(context: &Context, ty: Type) -> Option<Type> {
    let mut dimensions = dimensions_of(context, ty);
    let (size, _) = dimensions.last_mut()?;
    *size = (*size / 2).max(1);
    Some(vector_of(context, dimensions, ty.scalar(context)))
}

fn vector_operand<'a>(state: &OpState, ir: &'a Ir, field: Field) -> Result<&'a VectorType> {
    let vector = state.values(ir, field).first().and_then(|value| value.ty(ir).as_vector(ir));
    vector.ok_or_else(|| state.error(ir, "needs a vector as its first operand"))
}

pub fn to_elements(state: &OpState, ir: &Ir) -> Result<Types> {
    let vector = vector_operand(state, ir, ToElements::SOURCE)?;
    let count = vector.shape.iter().fold(1usize, |count, &size| count.saturating_mul(size as usize));
    if count > MAX_ELEMENTS {
        return Err(state.error(ir, format_args!("takes apart a vector of more than {MAX_ELEMENTS} elements")));
    }
    Ok(Types::from_elem(vector.element, count))
}

pub fn shuffle(state: &OpState, ir: &Ir) -> Result<Types> {
    let vector = vector_operand(state, ir, Shuffle::V1)?;
    let count = state.property(Shuffle::MASK).and_then(|mask| mask.as_i64_array(ir)).map_or(0, |mask| mask.len());
    if count == 0 {
        return Err(state.error(ir, "needs at least one index in its mask"));
    }
    let dimensions = std::iter::once((count as i64, false)).chain(dimensions(vector).into_iter().skip(1));
    Ok(Types::from_elem(vector_of(ir, dimensions, vector.element), 1))
}

pub fn outer_product(state: &OpState, ir: &Ir) -> Result<Types> {
    let lhs = vector_operand(state, ir, OuterProduct::LHS)?;
    let rhs = state.values(ir, OuterProduct::RHS).first().map_or(lhs.element, |rhs| rhs.ty(ir));
    Ok(Types::from_elem(outer_product_of(ir, lhs, rhs), 1))
}

pub fn outer_product_of(context: &Context, lhs: &VectorType, rhs: Type) -> Type {
    vector_of(context, dimensions(lhs).into_iter().chain(dimensions_of(context, rhs)), lhs.element)
}
