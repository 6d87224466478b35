//! What an operator tells the passes, and the helpers that keep its entry short.

use stratir::prelude::*;
use stratir_dialects::arith;
use stratir_ir::affine::{AffineExpr, AffineMap};
use stratir_ir::builtin::UnrealizedCast;
use stratir_ir::{DenseElements, Signedness};
use stratir_tensor::linalg::{Generic, IteratorType};
use stratir_tensor::tensor;

/// An op that shapes are inferred through, that folds, and that is lowered to `linalg`. Ops of any dialect may have it.
pub trait Operator {
    /// The type of each result, as far as the operands tell. Operands that do not fit are an error.
    fn infer(&self, ir: &Ir) -> Result<Vec<Type>>;

    /// Builds the results, with [`signless`] types. By now [`infer`](Self::infer) has succeeded, all shapes are static,
    /// and the [`shape_inputs`](Self::shape_inputs) are constant. The operands still have their own types and makers.
    fn lower(&self, b: &mut Builder) -> Result<Vec<Value>>;

    /// The operands whose values decide a shape, or must be known for another reason.
    fn shape_inputs(&self, _ir: &Ir) -> Vec<Value> {
        Vec::new()
    }

    /// The one result, if it follows from the operands' types alone.
    fn known(&self, _ir: &Ir) -> Option<Attribute> {
        None
    }
}

/// The sizes of a tensor, of which some may be [`DYNAMIC`]; `None` if even its rank is unknown.
pub fn shape(ir: &Ir, tensor: Value) -> Option<&[i64]> {
    tensor.ty(ir).shape(ir)
}

/// The sizes of a tensor that is being lowered.
pub fn sizes(ir: &Ir, tensor: Value) -> Vec<i64> {
    shape(ir, tensor).unwrap_or_default().to_vec()
}

/// The type of a tensor's elements.
pub fn element(ir: &Ir, tensor: Value) -> Type {
    tensor.ty(ir).scalar(ir)
}

/// A tensor type, with no rank if there is no shape.
pub fn tensor_type(context: &Context, shape: Option<&[i64]>, element: Type) -> Type {
    match shape {
        Some(shape) => TensorType::new(shape, element).intern(context),
        None => Type::new(context, TypeKind::UnrankedTensor(element)),
    }
}

/// Whether a tensor's elements are to be read with no sign, as those of `ui8` and `i1` are.
pub fn is_unsigned(ir: &Ir, tensor: Value) -> bool {
    let element = element(ir, tensor);
    element == Type::I1 || element.signedness(ir) == Some(Signedness::Unsigned)
}

/// The elements of a constant tensor of integers. One that no `i64` can hold is the largest that one can.
pub fn integers(ir: &Ir, tensor: Value) -> Option<Vec<i64>> {
    /// No list of axes or sizes is longer, and a splat may be of any length.
    const MOST: usize = 1 << 20;
    let dense = tensor.constant(ir)?.as_dense(ir).filter(|dense| dense.len() <= MOST)?;
    let read = |number: stratir_ir::number::ApInt| match is_unsigned(ir, tensor) {
        true => number.to_u64().and_then(|number| number.try_into().ok()).unwrap_or(i64::MAX),
        false => number.to_i64().unwrap_or(i64::MAX),
    };
    Some(dense.integers(ir)?.map(read).collect())
}

/// The dimension that `axis` means, counting from the end if it is negative.
pub fn axis(ir: &Ir, op: Op, axis: i64, rank: usize) -> Result<usize> {
    let from_start = usize::try_from(if axis < 0 { axis + rank as i64 } else { axis }).ok();
    from_start
        .filter(|&it| it < rank)
        .ok_or_else(|| op.error(ir, format_args!("has the axis {axis}, but the rank is {rank}")))
}

/// The shape that these broadcast to, by NumPy's rules.
pub fn broadcast(ir: &Ir, op: Op, shapes: &[&[i64]]) -> Result<Vec<i64>> {
    let mut all = vec![1; shapes.iter().map(|shape| shape.len()).max().unwrap_or(0)];
    for shape in shapes {
        for (common, &size) in all.iter_mut().rev().zip(shape.iter().rev()) {
            *common = match (*common, size) {
                (1, other) | (other, 1) | (DYNAMIC, other) | (other, DYNAMIC) => other,
                (common, size) if common == size => size,
                (common, size) => {
                    return Err(op.error(ir, format_args!("cannot broadcast the sizes {common} and {size}")));
                }
            };
        }
    }
    Ok(all)
}

/// `ty` with no sign in its integers, as `arith` and `linalg` want them.
pub fn signless_type(context: &Context, ty: Type) -> Type {
    ty.scalar(context).integer_width(context).map_or(ty, |width| ty.with_scalar(context, Type::integer(context, width)))
}

/// An operand as a lowering may use it: with no sign in its type and, if it is constant, from an `arith.constant`.
pub fn signless(b: &mut Builder, tensor: Value) -> Value {
    let ty = signless_type(b, tensor.ty(b));
    match tensor.constant(b).and_then(|constant| retyped(b, constant, ty)) {
        Some(constant) => arith::Constant::build(b, constant),
        None => cast(b, tensor, ty),
    }
}

/// The same bits as a constant of another type.
pub(crate) fn retyped(context: &Context, constant: Attribute, ty: Type) -> Option<Attribute> {
    if constant.ty(context) == Some(ty) {
        return Some(constant);
    }
    Some(DenseElements::from_bytes(context, ty, constant.as_dense(context)?.bytes()).ok()?.intern(context))
}

/// A cast that is to cancel against another.
pub(crate) fn cast(b: &mut Builder, value: Value, ty: Type) -> Value {
    if value.ty(b) == ty { value } else { Op::result(*UnrealizedCast::create(b, &[ty], &[value]), b, 0) }
}

/// A tensor with undefined elements, of the [`signless_type`] of `ty`, whose shape is static.
pub fn empty(b: &mut Builder, ty: Type) -> Value {
    let ty = signless_type(b, ty);
    tensor::Empty::build(b, ty, &[])
}

/// The map by which loops over `to` read a tensor of shape `from` that is broadcast to it.
pub fn broadcast_map(from: &[i64], to: &[i64]) -> AffineMap {
    let subscripts = (to.len() - from.len()..).zip(from).map(|(dim, &size)| match size == 1 && to[dim] != 1 {
        true => AffineExpr::constant(0),
        false => AffineExpr::dim(dim as u32),
    });
    AffineMap::new(to.len() as u32, 0, subscripts.collect())
}

/// A tensor of type `ty`, each of whose elements `body` makes from those of `inputs`, which are broadcast.
///
/// The inputs and the result are made [`signless`].
pub fn map(b: &mut Builder, inputs: &[Value], ty: Type, body: impl FnOnce(&mut Builder, &[Value]) -> Value) -> Value {
    let inputs: Vec<Value> = inputs.iter().map(|&input| signless(b, input)).collect();
    let output = empty(b, ty);
    let to = sizes(b, output);
    let maps = inputs.iter().chain([&output]).map(|&operand| broadcast_map(&sizes(b, operand), &to)).collect();
    let iterators = vec![IteratorType::Parallel; to.len()];
    let body = |b: &mut Builder, elements: &[Value]| [body(b, &elements[..inputs.len()])];
    Op::result(*Generic::with_body(b, &inputs, &[output], maps, iterators, body), b, 0)
}
