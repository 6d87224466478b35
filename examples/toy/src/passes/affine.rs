//! Lowers tensors to buffers, and the ops on them to loops.

use stratir::dialects::{affine, arith, func, memref};
use stratir::interfaces::Function;
use stratir::prelude::*;

use crate::dialect::{Add, Constant, Func, GenericCall, Mul, Print, Reshape, Return, Struct, Transpose};

/// Lowers all of Toy but `toy.print` to `affine`, `arith`, `memref` and `func`. Shapes must be known.
#[pass("toy-to-affine", on = stratir::builtin::Module)]
pub struct LowerToAffine {
    /// Computes a tensor that only one other op reads inside that op's loops, with no buffer of its own.
    pub fuse: bool,
}

impl Pass for LowerToAffine {
    fn run(&self, module: Op, ir: &mut Ir) -> Result<()> {
        let (mut conversion, fuse) = (Conversion::new(), self.fuse);
        conversion.types.add_rule(|_, context, ty| match ty.shape(context) {
            _ if !ty.is_tensor(context) => Converted::Pass,
            Some(shape) if !shape.contains(&DYNAMIC) => MemRefType::new(shape, Type::F64).intern(context).into(),
            _ => Converted::Never,
        });
        conversion.patterns.add(lower_func).add(lower_return).add(lower_call);
        conversion.patterns.add(lower_constant).add(lower_reshape).add(print_buffer);
        conversion.patterns.add(move |op: Add, rewriter| lower_pointwise(*op, fuse, rewriter));
        conversion.patterns.add(move |op: Mul, rewriter| lower_pointwise(*op, fuse, rewriter));
        conversion.patterns.add(move |op: Transpose, rewriter| lower_pointwise(*op, fuse, rewriter));
        conversion.allow_if(|op, ir| op.is::<Print>(ir) && !op.operand(ir, 0).ty(ir).is_tensor(ir));
        conversion.allow_if(move |op, ir| fuse && is_fusible(op, ir));
        conversion.forbid_dialect("toy").apply(ir, module)?;
        // The fused ops are still there, with no users. The greedy driver erases such ops.
        Patterns::new().apply_greedily(ir, module).map(drop)
    }
}

fn lower_func(op: Func, rewriter: &mut Rewriter) -> Rewrite {
    let FunctionType { inputs, results } = op.signature(rewriter);
    if inputs.iter().chain(&results).any(|ty| ty.is_tensor(rewriter) || ty.is::<Struct>(rewriter)) {
        return rewriter.fail(op.error(rewriter, "is not inlined, so it can only take and give integers and pointers"));
    }
    let new = func::Func::create(rewriter, op.sym_name(rewriter), op.function_type(rewriter));
    new.set_visibility(rewriter, op.visibility(rewriter));
    new.swap_regions(rewriter, *op);
    rewriter.erase(op)
}

fn lower_return(op: Return, rewriter: &mut Rewriter) -> Rewrite {
    let values = rewriter.converted_all(&op.values(rewriter))?;
    func::Return::create(rewriter, &values);
    rewriter.erase(op)
}

fn lower_call(op: GenericCall, rewriter: &mut Rewriter) -> Rewrite {
    let inputs = rewriter.converted_all(&op.inputs(rewriter))?;
    let call = func::Call::create(rewriter, &op.result_types(rewriter), op.callee(rewriter), &inputs);
    rewriter.replace_with(op, call)
}

fn print_buffer(op: Print, rewriter: &mut Rewriter) -> Rewrite {
    let buffer = rewriter.converted(op.input(rewriter))?;
    op.set_operand(rewriter, 0, buffer);
    Some(())
}

/// A buffer for the result of `op`, which lives as long as its block: Toy has no control flow.
fn allocate(op: Op, rewriter: &mut Rewriter) -> Option<Value> {
    let (ty, block) = (rewriter.convert_type(op.result(rewriter, 0).ty(rewriter))?, op.block(rewriter)?);
    let (start, end) = (InsertionPoint::start(rewriter, block), InsertionPoint::Before(block.terminator(rewriter)?));
    let buffer = rewriter.at(start, |rewriter| memref::Alloc::build(rewriter, ty, &[], &[]));
    rewriter.at(end, |rewriter| memref::Dealloc::create(rewriter, buffer));
    Some(buffer)
}

/// Makes a loop for each size in `shape`, and calls `body` in the innermost with `outer` and their indices.
pub(super) fn loops(
    rewriter: &mut Rewriter,
    shape: &[i64],
    outer: &[Value],
    body: &dyn Fn(&mut Rewriter, &[Value]) -> Rewrite,
) -> Rewrite {
    let [size, inner @ ..] = shape else { return body(rewriter, outer) };
    let mut outcome = None;
    affine::For::over(rewriter, 0..*size, |rewriter, index| {
        outcome = stratir::deeper(|| loops(rewriter, inner, &[outer, &[index]].concat(), body));
    });
    outcome
}

/// Replaces `op` by a buffer whose every element is what `element` makes of its indices.
fn fill(op: Op, rewriter: &mut Rewriter, element: impl Fn(&mut Rewriter, &[Value]) -> Option<Value>) -> Rewrite {
    let buffer = allocate(op, rewriter)?;
    let shape = buffer.ty(rewriter).shape(rewriter)?.to_vec();
    loops(rewriter, &shape, &[], &|rewriter, indices| {
        let value = element(rewriter, indices)?;
        affine::Store::at(rewriter, value, buffer, indices);
        Some(())
    })?;
    rewriter.replace(op, [buffer])
}

fn lower_constant(op: Constant, rewriter: &mut Rewriter) -> Rewrite {
    let (value, context) = (op.value(rewriter), rewriter.context().clone());
    if let Some(integer) = value.as_i64(&context) {
        let constant = arith::Constant::integer(rewriter, Type::I64, integer);
        return rewriter.replace(op, [constant]);
    }
    let dense = value.as_dense(&context).or_else(|| rewriter.decline("its elements are not dense"))?;
    if let Some(scalar) = dense.splat_value(&context) {
        return fill(*op, rewriter, |rewriter, _| Some(arith::Constant::build(rewriter, scalar)));
    }
    let (buffer, shape) = (allocate(*op, rewriter)?, dense.ty().shape(&context)?);
    for (position, scalar) in dense.scalars(&context).enumerate() {
        let (mut indices, mut rest) = (Values::new(), position as i64);
        for size in shape.iter().rev() {
            indices.insert(0, arith::Constant::index(rewriter, rest % size));
            rest /= size;
        }
        let element = arith::Constant::build(rewriter, scalar);
        affine::Store::at(rewriter, element, buffer, &indices);
    }
    rewriter.replace(op, [buffer])
}

fn lower_reshape(op: Reshape, rewriter: &mut Rewriter) -> Rewrite {
    let source = rewriter.converted(op.input(rewriter))?;
    let from = source.ty(rewriter).shape(rewriter)?.to_vec();
    let to = op.output(rewriter).ty(rewriter).shape(rewriter)?.to_vec();
    fill(*op, rewriter, |b, indices| {
        let mut position = arith::Constant::index(b, 0);
        for (&index, &size) in indices.iter().zip(&to) {
            let size = arith::Constant::index(b, size);
            let before = arith::MulI::build(b, position, size);
            position = arith::AddI::build(b, before, index);
        }
        let mut indices = Values::new();
        for &size in from.iter().rev() {
            let size = arith::Constant::index(b, size);
            indices.insert(0, arith::RemUI::build(b, position, size));
            position = arith::DivUI::build(b, position, size);
        }
        Some(memref::Load::build(b, source, &indices))
    })
}

/// Whether each element of the op's result comes from one element of each operand.
fn is_pointwise(op: Op, ir: &Ir) -> bool {
    (op.is::<Add>(ir) || op.is::<Mul>(ir) || op.is::<Transpose>(ir)) && op.result(ir, 0).ty(ir).is_tensor(ir)
}

fn is_fusible(op: Op, ir: &Ir) -> bool {
    is_pointwise(op, ir) && {
        let mut users = op.result(ir, 0).users(ir);
        users.next().is_some_and(|first| is_pointwise(first, ir) && users.all(|user| user == first))
    }
}

fn lower_pointwise(op: Op, fuse: bool, rewriter: &mut Rewriter) -> Rewrite {
    if is_pointwise(op, rewriter) {
        return fill(op, rewriter, |rewriter, indices| compute(op, indices, fuse, rewriter));
    }
    let operands = rewriter.converted_all(&op.operands(rewriter))?;
    let build = if op.is::<Add>(rewriter) { arith::AddI::build } else { arith::MulI::build };
    let result = build(rewriter, operands[0], operands[1]);
    rewriter.replace(op, [result])
}

/// The element at `indices` of the result of a pointwise op.
fn compute(op: Op, indices: &[Value], fuse: bool, rewriter: &mut Rewriter) -> Option<Value> {
    let operands = op.operands(rewriter);
    if op.is::<Transpose>(rewriter) {
        return read(operands[0], &indices.iter().rev().copied().collect::<Values>(), fuse, rewriter);
    }
    let lhs = read(operands[0], indices, fuse, rewriter)?;
    let rhs = if operands[1] == operands[0] { lhs } else { read(operands[1], indices, fuse, rewriter)? };
    let build = if op.is::<Add>(rewriter) { arith::AddF::build } else { arith::MulF::build };
    Some(build(rewriter, lhs, rhs))
}

fn read(tensor: Value, indices: &[Value], fuse: bool, rewriter: &mut Rewriter) -> Option<Value> {
    if let Some(maker) = tensor.defining_op(rewriter).filter(|&maker| fuse && is_fusible(maker, rewriter)) {
        return stratir::deeper(|| compute(maker, indices, fuse, rewriter));
    }
    let buffer = rewriter.converted(tensor)?;
    Some(affine::Load::at(rewriter, buffer, indices))
}
