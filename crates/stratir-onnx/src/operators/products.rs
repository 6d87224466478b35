//! Matrix products, and the loop nests that they share with convolutions.

use stratir::prelude::*;
use stratir_dialects::arith;
use stratir_ir::affine::{AffineExpr, AffineMap};
use stratir_tensor::linalg::{Fill, Generic, IteratorType};

use crate::operator::{
    Operator, broadcast, broadcast_map, element, empty, map, shape, signless, signless_type, sizes, tensor_type,
};

/// The matrix product, as NumPy's `matmul`: leading dimensions are broadcast, and either factor may be a vector.
#[op("onnx.MatMul", traits(Pure), interfaces(Operator))]
pub struct MatMul {
    a: Operand<AnyTensor>,
    b: Operand<AnyTensor>,
    y: Output<AnyTensor>,
}

/// A factor's batch dimensions, and the one or two that follow them.
fn split_batch(shape: &[i64]) -> (&[i64], &[i64]) {
    shape.split_at(shape.len().saturating_sub(2))
}

impl Operator for MatMul {
    fn infer(&self, ir: &Ir) -> Result<Vec<Type>> {
        let number = common_number(**self, ir)?;
        let Some((lhs, rhs)) = shape(ir, self.a(ir)).zip(shape(ir, self.b(ir))) else {
            return Ok(vec![tensor_type(ir, None, number)]);
        };
        let ((lhs_batch, [rows @ .., depth]), (rhs_batch, [height, columns @ ..])) =
            (split_batch(lhs), split_batch(rhs))
        else {
            return Err(self.error(ir, "cannot multiply a tensor of rank 0"));
        };
        ensure!(agree(*depth, *height), self, ir, "cannot multiply rows of {depth} by columns of {height}");
        let batch = broadcast(ir, **self, &[lhs_batch, rhs_batch])?;
        Ok(vec![tensor_type(ir, Some(&[&batch, rows, columns].concat()), number)])
    }

    fn lower(&self, b: &mut Builder) -> Result<Vec<Value>> {
        let (lhs, rhs, y) = (sizes(b, self.a(b)), sizes(b, self.b(b)), self.y(b));
        let (out, batch_rank) = (sizes(b, y), lhs.len().max(rhs.len()).saturating_sub(2));
        let batch = |factor| broadcast_map(split_batch(factor).0, &out[..batch_rank]).results().to_vec();
        let (mut left, mut right) = (batch(&lhs), batch(&rhs));
        left.extend((lhs.len() > 1).then(|| dim(batch_rank)).into_iter().chain([dim(out.len())]));
        right.extend([dim(out.len())].into_iter().chain((rhs.len() > 1).then(|| dim(out.len() - 1))));
        let start = zeros(b, y);
        let product = add_products(b, [(self.a(b), left), (self.b(b), right)], start);
        Ok(vec![converted(b, product, element(b, y))])
    }
}

/// `alpha * a * b + beta * c` for a matrix `b`, where `c` is broadcast.
///
/// `a` may be a vector or a stack of matrices. `transA` and `transB` swap a factor's last two dimensions first.
#[op("onnx.Gemm", traits(Pure), interfaces(Operator))]
pub struct Gemm {
    a: Operand<AnyTensor>,
    b: Operand<AnyTensor>,
    c: Option<Operand<AnyTensor>>,
    #[default(1.0)]
    alpha: Property<f32>,
    #[default(1.0)]
    beta: Property<f32>,
    #[name("transA")]
    #[default(0)]
    trans_a: Property<i64>,
    #[name("transB")]
    #[default(0)]
    trans_b: Property<i64>,
    y: Output<AnyTensor>,
}

/// `list` with its last two swapped, if `flag` is set and it has two.
fn transposed<T>(mut list: Vec<T>, flag: i64) -> Vec<T> {
    if let [.., rows, columns] = &mut list[..]
        && flag != 0
    {
        std::mem::swap(rows, columns);
    }
    list
}

impl Operator for Gemm {
    fn infer(&self, ir: &Ir) -> Result<Vec<Type>> {
        let number = common_number(**self, ir)?;
        let Some(lhs) = shape(ir, self.a(ir)) else { return Ok(vec![tensor_type(ir, None, number)]) };
        let rhs = shape(ir, self.b(ir)).unwrap_or(&[DYNAMIC; 2]);
        let (lhs, rhs) = (transposed(lhs.to_vec(), self.trans_a(ir)), transposed(rhs.to_vec(), self.trans_b(ir)));
        let ([rows @ .., depth], &[height, columns]) = (&lhs[..], &rhs[..]) else {
            return Err(self.error(ir, "needs an `a` of rank 1 or more, and a `b` of rank 2"));
        };
        ensure!(agree(*depth, height), self, ir, "cannot multiply rows of {depth} by columns of {height}");
        let (y, addend) = ([rows, &[columns]].concat(), self.c(ir).and_then(|c| shape(ir, c)).unwrap_or_default());
        let fits = addend.iter().rev().zip(y.iter().rev()).all(|(&size, &to)| size == 1 || agree(size, to));
        ensure!(fits && addend.len() <= y.len(), self, ir, "cannot broadcast `c` to the shape of the product");
        let is_whole = self.alpha(ir).fract() == 0.0 && self.beta(ir).fract() == 0.0;
        ensure!(is_whole || number.is_float(ir), self, ir, "can scale integers by whole numbers only");
        Ok(vec![tensor_type(ir, Some(&y), number)])
    }

    fn lower(&self, b: &mut Builder) -> Result<Vec<Value>> {
        let (y, alpha, beta) = (self.y(b), self.alpha(b), self.beta(b));
        let (ty, rank) = (working_type(b, y), sizes(b, y).len());
        let factors = [
            (self.a(b), transposed((0..rank - 1).chain([rank]).map(dim).collect(), self.trans_a(b))),
            (self.b(b), transposed(vec![dim(rank), dim(rank - 1)], self.trans_b(b))),
        ];
        let start = match self.c(b).filter(|_| beta != 0.0).map(|c| widened(b, c)) {
            Some(c) => map(b, &[c], ty, |b, x| scaled(b, x[0], beta)),
            None => zeros(b, y),
        };
        let result = if alpha == 1.0 {
            add_products(b, factors, start)
        } else {
            let zeros = zeros(b, y);
            let product = add_products(b, factors, zeros);
            map(b, &[product, start], ty, |b, x| {
                let product = scaled(b, x[0], alpha);
                add(b, product, x[1])
            })
        };
        Ok(vec![converted(b, result, element(b, y))])
    }
}

/// Whether two sizes can be the same.
pub(super) fn agree(one: i64, other: i64) -> bool {
    one == other || one == DYNAMIC || other == DYNAMIC
}

/// The element type of the operands, which must all have the same kind of number.
pub(super) fn common_number(op: Op, ir: &Ir) -> Result<Type> {
    let number = element(ir, op.operand(ir, 0));
    let is_number = number.is_float(ir) || number.integer_width(ir).is_some_and(|width| (2..=64).contains(&width));
    ensure!(is_number, op, ir, "works on numbers, not on `{}`", number.display(ir));
    for other in op.operands(ir).into_iter().map(|operand| element(ir, operand)) {
        ensure!(other == number, op, ir, "cannot mix `{}` and `{}`", number.display(ir), other.display(ir));
    }
    Ok(number)
}

/// The signless type in which `tensor` is summed. A long sum of narrow floats would lose most of its digits.
pub(super) fn working_type(ir: &Ir, tensor: Value) -> Type {
    let (ty, number) = (tensor.ty(ir), element(ir, tensor));
    let is_narrow = number.is_float(ir) && number.bit_width(ir) < Some(32);
    if is_narrow { ty.with_scalar(ir, Type::F32) } else { signless_type(ir, ty) }
}

/// `tensor` as its [`working_type`].
pub(super) fn widened(b: &mut Builder, tensor: Value) -> Value {
    converted(b, tensor, working_type(b, tensor).scalar(b))
}

/// `tensor` with floats of another width; integers are only made signless.
pub(super) fn converted(b: &mut Builder, tensor: Value, to: Type) -> Value {
    let from = element(b, tensor);
    if from == to || !to.is_float(b) {
        return signless(b, tensor);
    }
    map(b, &[tensor], tensor.ty(b).with_scalar(b, to), |b, x| match from.bit_width(b) < to.bit_width(b) {
        true => arith::ExtF::build(b, to, x[0]),
        false => arith::TruncF::build(b, to, x[0]),
    })
}

/// A tensor of the static type `ty`, all of whose elements are `value`.
pub(super) fn filled(b: &mut Builder, ty: Type, value: Value) -> Value {
    let output = empty(b, ty);
    Op::result(*Fill::of(b, &[value], output), b, 0)
}

/// Zeros of the [`working_type`] of `like`.
pub(super) fn zeros(b: &mut Builder, like: Value) -> Value {
    let ty = working_type(b, like);
    let zero = arith::Constant::zero(b, ty.scalar(b));
    filled(b, ty, zero)
}

/// The index of a loop.
pub(super) fn dim(position: usize) -> AffineExpr {
    AffineExpr::dim(position as u32)
}

/// A tensor, and the subscripts at which a loop nest reads it.
pub(super) type Access = (Value, Vec<AffineExpr>);

/// Updates `output` by `body`, which gets an element of each input and then the output's own.
///
/// The first loops run over the output. Any further ones that the inputs name are reductions.
pub(super) fn nest(
    b: &mut Builder,
    inputs: &[Access],
    output: Value,
    body: impl FnOnce(&mut Builder, &[Value]) -> Value,
) -> Value {
    let tensors: Values = inputs.iter().map(|input| input.0).collect();
    if tensors.iter().chain([&output]).any(|&tensor| sizes(b, tensor).contains(&0)) {
        return output;
    }
    let rank = sizes(b, output).len();
    let named = inputs.iter().flat_map(|input| &input.1).filter_map(AffineExpr::as_dim);
    let loops = named.fold(rank as u32, |loops, position| loops.max(position + 1));
    let subscripts = inputs.iter().map(|input| input.1.clone()).chain([(0..rank).map(dim).collect()]);
    let maps = subscripts.map(|subscripts| AffineMap::new(loops, 0, subscripts)).collect();
    let mut iterators = vec![IteratorType::Parallel; rank];
    iterators.resize(loops as usize, IteratorType::Reduction);
    Op::result(*Generic::with_body(b, &tensors, &[output], maps, iterators, |b, x| [body(b, x)]), b, 0)
}

/// Adds the products of the factors' elements to `start`, which has their [`working_type`].
pub(super) fn add_products(b: &mut Builder, factors: [Access; 2], start: Value) -> Value {
    let factors = factors.map(|(factor, subscripts)| (widened(b, factor), subscripts));
    nest(b, &factors, start, |b, x| {
        let product = multiply(b, x[0], x[1]);
        add(b, x[2], product)
    })
}

fn add(b: &mut Builder, x: Value, y: Value) -> Value {
    if x.ty(b).is_float(b) { arith::AddF::build(b, x, y) } else { arith::AddI::build(b, x, y) }
}

fn multiply(b: &mut Builder, x: Value, y: Value) -> Value {
    if x.ty(b).is_float(b) { arith::MulF::build(b, x, y) } else { arith::MulI::build(b, x, y) }
}

fn scaled(b: &mut Builder, x: Value, factor: f32) -> Value {
    let factor = match x.ty(b) {
        _ if factor == 1.0 => return x,
        ty if ty.is_float(b) => arith::Constant::float(b, ty, factor.into()),
        ty => arith::Constant::integer(b, ty, factor as i64),
    };
    multiply(b, x, factor)
}

pub(crate) const TABLE: super::Table = &[MatMul::definition, Gemm::definition];
