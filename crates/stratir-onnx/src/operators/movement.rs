//! Operators that repeat and rearrange elements, and compute none.

use stratir::prelude::*;
use stratir_ir::affine::{AffineExpr, AffineMap};
use stratir_tensor::linalg::{self, Generic, IteratorType};
use stratir_tensor::tensor;

use super::shapes::{dimensions, like, open_shape, product, reshaped, size_list, too_large};
use crate::operator::{Operator, axis, broadcast, element, empty, map, shape, signless, sizes, tensor_type};

/// A tensor of type `ty`, each of whose elements `body` makes from that of the signless `input` at `subscripts`.
pub(super) fn read(
    b: &mut Builder,
    input: Value,
    subscripts: Vec<AffineExpr>,
    ty: Type,
    body: impl FnOnce(&mut Builder, Value) -> Value,
) -> Value {
    let output = empty(b, ty);
    let rank = sizes(b, output).len();
    let maps = vec![AffineMap::new(rank as u32, 0, subscripts), AffineMap::identity(rank as u32)];
    let loops = vec![IteratorType::Parallel; rank];
    Op::result(*Generic::with_body(b, &[input], &[output], maps, loops, |b, x| [body(b, x[0])]), b, 0)
}

/// Reorders the dimensions: the result's `i`th is the `perm[i]`th of `data`. With no `perm`, they are reversed.
#[op("onnx.Transpose", traits(Pure), interfaces(Operator))]
pub struct Transpose {
    data: Operand<AnyTensor>,
    perm: Option<Property<Vec<i64>>>,
    transposed: Output<AnyTensor>,
}

impl Transpose {
    fn order(self, ir: &Ir, rank: usize) -> Result<Vec<usize>> {
        let Some(perm) = self.perm(ir) else { return Ok((0..rank).rev().collect()) };
        ensure!(perm.len() == rank, self, ir, "has {} axes in `perm`, but the rank is {rank}", perm.len());
        dimensions(*self, ir, &perm, rank)
    }
}

impl Operator for Transpose {
    fn infer(&self, ir: &Ir) -> Result<Vec<Type>> {
        let data = self.data(ir);
        let Some(from) = shape(ir, data) else {
            return like(ir, data, self.perm(ir).map(|perm| vec![DYNAMIC; perm.len()]));
        };
        like(ir, data, Some(self.order(ir, from.len())?.into_iter().map(|at| from[at]).collect()))
    }

    fn lower(&self, b: &mut Builder) -> Result<Vec<Value>> {
        let (data, result) = (self.data(b), self.transposed(b));
        let (from, to, ty) = (sizes(b, data), sizes(b, result), result.ty(b));
        let order = self.order(b, from.len())?;
        if order.iter().filter(|&&at| from[at] != 1).is_sorted() {
            return Ok(vec![reshaped(b, data, &to)]);
        }
        let (data, output) = (signless(b, data), empty(b, ty));
        let transpose = linalg::Transpose::of(b, data, output, order.into_iter().map(|at| at as i64).collect());
        Ok(transpose.results(b).to_vec())
    }
}

/// Broadcasts `input` together with a tensor of the given shape.
#[op("onnx.Expand", traits(Pure), interfaces(Operator))]
pub struct Expand {
    input: Operand<AnyTensor>,
    shape: Operand<AnyTensor>,
    output: Output<AnyTensor>,
}

impl Operator for Expand {
    fn infer(&self, ir: &Ir) -> Result<Vec<Type>> {
        let (op, input) = (**self, self.input(ir));
        let wanted = size_list(op, ir, "shape", self.shape(ir))?.or_else(|| open_shape(ir, self.shape(ir)));
        let to = shape(ir, input).zip(wanted).map(|(from, wanted)| broadcast(ir, op, &[from, &wanted]));
        like(ir, input, to.transpose()?)
    }

    fn lower(&self, b: &mut Builder) -> Result<Vec<Value>> {
        let (input, ty, to) = (self.input(b), self.output(b).ty(b), sizes(b, self.output(b)));
        let repeats = input.ty(b).element_count(b) != ty.element_count(b);
        Ok(vec![if repeats { map(b, &[input], ty, |_, x| x[0]) } else { reshaped(b, input, &to) }])
    }

    fn shape_inputs(&self, ir: &Ir) -> Vec<Value> {
        vec![self.shape(ir)]
    }
}

/// Repeats the whole of `input` along each dimension.
#[op("onnx.Tile", traits(Pure), interfaces(Operator))]
pub struct Tile {
    input: Operand<AnyTensor>,
    repeats: Operand<AnyTensor>,
    output: Output<AnyTensor>,
}

impl Operator for Tile {
    fn infer(&self, ir: &Ir) -> Result<Vec<Type>> {
        let (op, input) = (**self, self.input(ir));
        let repeats = size_list(op, ir, "repeats", self.repeats(ir))?.or_else(|| open_shape(ir, self.repeats(ir)));
        let (Some(from), Some(repeats)) = (shape(ir, input), repeats) else {
            return like(ir, input, shape(ir, input).map(|from| vec![DYNAMIC; from.len()]));
        };
        ensure!(repeats.len() == from.len(), op, ir, "has {} repeats, but the rank is {}", repeats.len(), from.len());
        let to = from.iter().zip(repeats).map(|(&size, times)| product(op, ir, &[size, times]));
        like(ir, input, Some(to.collect::<Result<_>>()?))
    }

    fn lower(&self, b: &mut Builder) -> Result<Vec<Value>> {
        let (input, to) = (self.input(b), sizes(b, self.output(b)));
        let from = sizes(b, input);
        if from == to || to.contains(&0) {
            return Ok(vec![reshaped(b, input, &to)]);
        }
        // A dimension that is repeated gets a loop over the copies outside its own.
        let (mut loops, mut subscripts) = (Vec::new(), Vec::new());
        for (&size, &total) in from.iter().zip(&to) {
            loops.extend((total != size).then_some(total / size));
            subscripts.push(AffineExpr::dim(loops.len() as u32));
            loops.push(size);
        }
        let (ty, input) = (tensor_type(b, Some(&loops), element(b, input)), signless(b, input));
        let copies = read(b, input, subscripts, ty, |_, element| element);
        Ok(vec![reshaped(b, copies, &to)])
    }

    fn shape_inputs(&self, ir: &Ir) -> Vec<Value> {
        vec![self.repeats(ir)]
    }
}

/// Joins tensors along `axis`. Their other sizes are the same.
#[op("onnx.Concat", traits(Pure), interfaces(Operator))]
pub struct Concat {
    inputs: Vec<Operand<AnyTensor>>,
    axis: Property<i64>,
    concat_result: Output<AnyTensor>,
}

impl Operator for Concat {
    fn infer(&self, ir: &Ir) -> Result<Vec<Type>> {
        let (op, inputs) = (**self, self.inputs(ir));
        ensure!(!inputs.is_empty(), op, ir, "needs at least one input");
        let first = inputs.iter().copied().find(|&input| shape(ir, input).is_some()).unwrap_or(inputs[0]);
        let Some(mut to) = shape(ir, first).map(<[i64]>::to_vec) else { return like(ir, first, None) };
        let (along, open) = (axis(ir, op, self.axis(ir), to.len())?, vec![DYNAMIC; to.len()]);
        to[along] = 0;
        for &input in inputs.iter() {
            let misfit = || {
                let (first, other) = (first.ty(ir).display(ir), input.ty(ir).display(ir));
                op.error(ir, format_args!("cannot join a `{first}` and a `{other}` along the axis {along}"))
            };
            let from = shape(ir, input).unwrap_or(&open);
            if from.len() != to.len() || element(ir, input) != element(ir, first) {
                return Err(misfit());
            }
            for (at, (joined, &size)) in to.iter_mut().zip(from).enumerate() {
                *joined = match (*joined, size) {
                    (DYNAMIC, _) | (_, DYNAMIC) if at == along => DYNAMIC,
                    (sum, size) if at == along => sum.checked_add(size).ok_or_else(|| too_large(op, ir))?,
                    (DYNAMIC, known) | (known, DYNAMIC) => known,
                    (known, size) if known == size => size,
                    _ => return Err(misfit()),
                };
            }
        }
        like(ir, first, Some(to))
    }

    fn lower(&self, b: &mut Builder) -> Result<Vec<Value>> {
        let result = self.concat_result(b);
        let (ty, along) = (result.ty(b), axis(b, **self, self.axis(b), sizes(b, result).len())?);
        let mut inputs = self.inputs(b).to_vec();
        inputs.retain(|&input| !sizes(b, input).contains(&0));
        let inputs: Vec<_> = inputs.into_iter().map(|input| signless(b, input)).collect();
        Ok(vec![match inputs[..] {
            [] => empty(b, ty),
            [only] => only,
            _ => tensor::Concat::of(b, along, &inputs),
        }])
    }
}

pub(crate) const TABLE: super::Table =
    &[Concat::definition, Expand::definition, Tile::definition, Transpose::definition];
