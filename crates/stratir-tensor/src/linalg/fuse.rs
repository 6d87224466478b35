//! Moving the computation of an input into the op that reads it.

use stratir::GreedyOptions;
use stratir::passes::for_each_scope;
use stratir::prelude::*;
use stratir_dialects::{affine, arith};
use stratir_ir::affine::{AffineExpr, AffineMap};
use stratir_ir::{Bytes, DenseElements};

use super::{Fill, Generic, Index, IteratorType, Structured};
use crate::tensor;
use crate::tune::can_widen;

/// With `profitable`, the most ops that a fused body may have, beyond which its values would not fit the registers.
const MAX_BODY: usize = 128;

/// Fuses each `linalg.generic` on tensors whose loops are all parallel into the one that alone reads its result.
///
/// Inputs that are one number throughout move into the body, unused and repeated ones go, and a transposed constant
/// becomes a constant.
#[pass("linalg-fuse-elementwise-ops")]
#[non_exhaustive]
pub struct LinalgFuseElementwiseOps {
    /// Takes named ops too, but fuses only where no element is computed twice and vectors can still be used, and leaves
    /// the outputs as they are.
    pub profitable: bool,
}

impl Pass for LinalgFuseElementwiseOps {
    fn run(&self, root: Op, ir: &mut Ir) -> Result<()> {
        let (mut patterns, profitable) = (Patterns::canonical(), self.profitable);
        patterns.add_for_any(move |op, rewriter: &mut Rewriter| {
            let consumer = Parts::of(op, rewriter)?;
            if fold_transpose(&consumer, rewriter).is_some() {
                return Some(());
            }
            (profitable || op.is::<Generic>(rewriter)).then_some(())?;
            (0..consumer.inputs.len())
                .find_map(|at| fuse(&consumer, at, profitable, rewriter).or_else(|| absorb(&consumer, at, rewriter)))
                .or_else(|| (!profitable).then(|| detach_outputs(&consumer, rewriter))?)
        });
        let mut options = GreedyOptions::default();
        (options.top_down, options.enter_isolated) = (true, false);
        for_each_scope(ir, root, &|ir, scope| patterns.apply_greedily_with(ir, scope, &options).map(drop))
    }
}

/// An operand, and the map to its element.
type Access = (Value, AffineMap);

/// A structured op on tensors.
struct Parts {
    op: Op,
    inputs: Vec<Access>,
    outputs: Vec<Access>,
    iterators: Vec<IteratorType>,
    body: Block,
}

impl Parts {
    fn of(op: Op, ir: &Ir) -> Option<Self> {
        let structured = op.interface::<dyn Structured>(ir).filter(|_| op.result_count(ir) > 0)?;
        let mut maps = structured.indexing_maps(ir).into_iter();
        let inputs = structured.inputs(ir).into_iter().zip(maps.by_ref()).collect();
        let outputs = structured.outputs(ir).into_iter().zip(maps).collect();
        Some(Self { op, inputs, outputs, iterators: structured.iterators(ir), body: structured.body(ir) })
    }

    fn is_parallel(&self) -> bool {
        self.iterators.iter().all(|&kind| kind == IteratorType::Parallel)
    }

    fn computation(&self, ir: &Ir) -> Vec<Op> {
        self.body.ops(ir).filter(|op| !op.has::<Terminator>(ir)).collect()
    }

    /// Replaces the op by one that reads `new` in place of the input `at`, whose element `compute` then makes from
    /// theirs, if the body uses it. Declines if some loop would be left with no operand to tell its size.
    fn substitute(
        &self,
        rewriter: &mut Rewriter,
        at: usize,
        new: &[Access],
        compute: impl FnOnce(&mut Rewriter, &[Value]) -> Option<Value>,
    ) -> Rewrite {
        let operands = [&self.inputs[..at], new, &self.inputs[at + 1..], &self.outputs].concat();
        let (operands, maps): (Values, Vec<_>) = operands.into_iter().unzip();
        let is_sized = |dim: u32| maps.iter().any(|map| map.results().contains(&AffineExpr::dim(dim)));
        (0..self.iterators.len() as u32).all(is_sized).then_some(())?;

        let (inputs, outputs) = operands.split_at(operands.len() - self.outputs.len());
        let fused = Generic::without_body(rewriter, inputs, outputs, maps, self.iterators.clone());
        let elements: Types = operands.iter().map(|&operand| super::structured::element(rewriter, operand)).collect();
        let block = Op::region(*fused, rewriter, 0).add_block(rewriter, &elements);
        let mut arguments = block.arguments(rewriter).to_vec();
        let element = rewriter.in_block(block, |rewriter| compute(rewriter, &arguments[at..at + new.len()]));
        arguments.splice(at..at + new.len(), element);
        let dropped = self.body.erase_arguments(rewriter, |position| position == at && element.is_none());
        rewriter.check(dropped)?;
        self.body.inline_at(rewriter, InsertionPoint::End(block), &arguments);
        rewriter.replace_with(self.op, fused)
    }
}

fn fuse(consumer: &Parts, at: usize, profitable: bool, rewriter: &mut Rewriter) -> Rewrite {
    let (tensor, read) = &consumer.inputs[at];
    let op = tensor.defining_op(rewriter).filter(|op| profitable || op.is::<Generic>(rewriter))?;
    let is_only_use = op.results(rewriter).iter().flat_map(|result| result.users(rewriter)).take(2).count() == 1;
    let producer =
        Parts::of(op, rewriter).filter(|it| is_only_use && it.is_parallel() && op.is_effect_free(rewriter))?;
    let written = &producer.outputs[tensor.index(rewriter)].1;
    // The producer's loops, in terms of the consumer's.
    let loops = written.inverse_permutation().filter(|_| written.is_permutation())?.compose(read);
    let ops = producer.computation(rewriter);
    if profitable {
        let others = consumer.computation(rewriter);
        let widens = |ops: &[Op]| ops.iter().all(|&op| can_widen(op, rewriter));
        let is_once = read.is_permutation() && op.block(rewriter) == consumer.op.block(rewriter);
        let gains = is_once && widens(&ops) == widens(&others) && ops.len() + others.len() <= MAX_BODY;
        (gains || ops.is_empty()).then_some(())?;
    }

    let operands = producer.inputs.iter().chain(&producer.outputs).zip(producer.body.arguments(rewriter));
    let needed =
        operands.enumerate().filter(|(at, (_, name))| *at < producer.inputs.len() || !name.is_unused(rewriter));
    let (new, names): (Vec<_>, Values) =
        needed.map(|(_, ((value, map), name))| ((*value, map.compose(&loops)), name)).unzip();
    let yielded = producer.body.last_op(rewriter)?.operand(rewriter, tensor.index(rewriter));
    let indices = op.find_all::<Index>(rewriter);
    indices.iter().all(|index| index.block(rewriter) == Some(producer.body)).then_some(())?;
    consumer.substitute(rewriter, at, &new, |rewriter, elements| {
        let mut mapping = Mapping::new();
        mapping.map(&names, elements);
        let own = (0..loops.dim_count()).filter(|_| !indices.is_empty());
        let own: Values = own.map(|dim| Index::build(rewriter, dim as i64)).collect();
        for op in ops {
            let Some(index) = op.cast::<Index>(rewriter) else {
                rewriter.copy(op, &mut mapping);
                continue;
            };
            let dim = index.dim(rewriter) as usize;
            let value = affine::Apply::build(rewriter, loops.slice(dim..dim + 1), &own);
            mapping.map(&op.results(rewriter), &[value]);
        }
        Some(mapping.value(yielded))
    })
}

/// Drops an input that the body can do without: one that it does not use, that repeats another, or that is uniform.
fn absorb(consumer: &Parts, at: usize, rewriter: &mut Rewriter) -> Rewrite {
    // A named op would lose its name for little gain.
    consumer.op.is::<Generic>(rewriter).then_some(())?;
    let (input, name) = (consumer.inputs[at].0, consumer.body.argument(rewriter, at));
    let filling = input.defined_by::<Fill>(rewriter).map(|fill| Op::operand(*fill, rewriter, 0));
    if let Some(filling) = filling.filter(|value| value.ty(rewriter) == name.ty(rewriter)) {
        return consumer.substitute(rewriter, at, &[], |_, _| Some(filling));
    }
    let scalar = input.constant(rewriter).and_then(|constant| match constant.as_dense(rewriter) {
        Some(dense) => dense.splat_value(rewriter),
        None => Some(constant),
    });
    let is_number = |it: &Attribute| it.as_integer(rewriter).is_some() || it.as_float(rewriter).is_some();
    if let Some(scalar) = scalar.filter(|it| is_number(it) && it.ty(rewriter) == Some(name.ty(rewriter))) {
        return consumer.substitute(rewriter, at, &[], |rewriter, _| Some(arith::Constant::build(rewriter, scalar)));
    }
    let twin = consumer.inputs[..at].iter().position(|other| *other == consumer.inputs[at]);
    (twin.is_some() || name.is_unused(rewriter)).then_some(())?;
    consumer.substitute(rewriter, at, &[], |rewriter, _| {
        twin.map(|twin| rewriter.cursor().point.block(rewriter).argument(rewriter, twin))
    })
}

/// Gives an output that is only written a tensor of its own, so that what was there can die or be fused.
fn detach_outputs(parts: &Parts, rewriter: &mut Rewriter) -> Rewrite {
    let (at, (output, _)) = (parts.inputs.len()..).zip(&parts.outputs).find(|(at, (output, map))| {
        let is_overwritten = map.is_permutation() && parts.body.argument(rewriter, *at).is_unused(rewriter);
        is_overwritten && output.defined_by::<tensor::Empty>(rewriter).is_none()
    })?;
    let empty = tensor::Empty::like(rewriter, *output);
    parts.op.set_operand(rewriter, at, empty);
    Some(())
}

fn fold_transpose(parts: &Parts, rewriter: &mut Rewriter) -> Rewrite {
    let ([(input, read)], [(output, written)]) = (&parts.inputs[..], &parts.outputs[..]) else { return None };
    let moves = *parts.body.first_op(rewriter).filter(|op| op.has::<Terminator>(rewriter))?.operands(rewriter)
        == [parts.body.argument(rewriter, 0)];
    (moves && read.is_permutation() && written.is_permutation() && input.has_one_use(rewriter)).then_some(())?;
    let (source, ty) = (input.constant(rewriter)?.as_dense(rewriter)?, output.ty(rewriter));
    let (shape, size, bytes) = (ty.shape(rewriter)?, source.element_size(), source.bytes());
    (ty.element_count(rewriter)? == source.len() && !source.is_splat()).then_some(())?;

    let (mut strides, mut stride) = (vec![0; shape.len()], size);
    let subscripts = read.compose(&written.inverse_permutation()?);
    for (subscript, &length) in subscripts.results().iter().zip(source.ty().shape(rewriter)?).rev() {
        strides[subscript.as_dim()? as usize] = stride;
        stride *= length as usize;
    }
    let moved = Bytes::with(bytes.len(), |moved| {
        let (mut place, mut from) = (vec![0; shape.len()], 0);
        for element in moved.chunks_exact_mut(size.max(1)) {
            element.copy_from_slice(&bytes[from..from + size]);
            for ((index, &length), &stride) in place.iter_mut().zip(shape).zip(&strides).rev() {
                (*index, from) = (*index + 1, from + stride);
                if *index < length {
                    break;
                }
                (*index, from) = (0, from - stride * length as usize);
            }
        }
    });
    let constant = DenseElements::from_bytes(rewriter, ty, moved).ok()?.intern(rewriter);
    let constant = arith::Constant::build(rewriter, constant);
    rewriter.replace(parts.op, [constant])
}
