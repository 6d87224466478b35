//! Rewriting the ops that have no body as structured ops and tensor ops.

mod packing;
mod winograd;

use stratir::prelude::*;
use stratir_dialects::{arith, math, memref};
use stratir_ir::affine::{AffineExpr, AffineMap};

use super::structured::{element, shape, size};
use super::{Fill, Generic, IteratorType, Softmax};
use crate::tensor::{self, Mixed};

/// Rewrites `linalg.softmax`, `linalg.pack`, `linalg.unpack` and the Winograd transforms as structured ops and tensor
/// ops, which can be bufferized and lowered.
#[pass("linalg-decompose")]
#[non_exhaustive]
pub struct LinalgDecompose {}

impl Pass for LinalgDecompose {
    fn run(&self, root: Op, ir: &mut Ir) -> Result<()> {
        let mut patterns = Patterns::new();
        patterns.add(softmax).add(packing::pack).add(packing::unpack);
        patterns.add(winograd::filter).add(winograd::input).add(winograd::output);
        patterns.apply_once(ir, root).map(drop)
    }
}

/// The element type of an op's first operand, which must be a float.
fn float_element(op: Op, b: &mut Rewriter) -> Option<Type> {
    let ty = element(b, op.operand(b, 0));
    if !ty.is_float(b) {
        return b.fail(op.error(b, format_args!("can only be computed on floats, not on `{}`", ty.display(b))));
    }
    Some(ty)
}

/// What holds an op's output once it has run: its result, or the memref that it wrote.
fn outcome(ir: &Ir, op: Op) -> Value {
    op.results(ir).first().copied().unwrap_or_else(|| op.operand(ir, op.operand_count(ir) - 1))
}

fn filled(b: &mut Rewriter, output: Value, value: f64) -> Value {
    let value = arith::Constant::float(b, element(b, output), value);
    let fill = Fill::of(b, &[value], output);
    outcome(b, *fill)
}

/// The greatest of each row is subtracted first, so that no exponential overflows.
fn softmax(op: Softmax, b: &mut Rewriter) -> Rewrite {
    let (input, output, along) = (op.input(b), op.output(b), op.dimension(b) as u32);
    let (ty, on_buffers) = (float_element(*op, b)?, output.ty(b).is_memref(b));
    if input.ty(b).is_memref(b) != on_buffers {
        return b.fail(op.error(b, "cannot be computed between a tensor and a memref"));
    }
    let rank = shape(b, input).len() as u32;
    let kept = || (0..rank).filter(|&at| at != along);
    let (all, row) = (AffineMap::identity(rank), AffineMap::new(rank, 0, kept().map(AffineExpr::dim).collect()));
    let parallel = vec![IteratorType::Parallel; rank as usize];
    let mut reducing = parallel.clone();
    reducing[along as usize] = IteratorType::Reduction;

    let sizes: Vec<_> = kept().map(|at| size(b, input, at as usize)).collect();
    let scratch = if on_buffers {
        let (shape, dynamic) = Mixed::split(&sizes);
        memref::Alloc::build(b, MemRefType::new(&shape, ty).intern(b), &dynamic, &[])
    } else {
        tensor::Empty::of(b, &sizes, ty)
    };
    type Formula = fn(&mut Rewriter, &[Value]) -> Value;
    let step = |b: &mut Rewriter, inputs: &[Value], output, maps: &[&AffineMap], loops: &Vec<_>, formula: Formula| {
        let maps = maps.iter().copied().cloned().collect();
        let generic = Generic::with_body(b, inputs, &[output], maps, loops.clone(), |b, x| [formula(b, x)]);
        outcome(b, *generic)
    };
    let lowest = filled(b, scratch, f64::NEG_INFINITY);
    let greatest = step(b, &[input], lowest, &[&all, &row], &reducing, |b, x| arith::MaxNumF::build(b, x[0], x[1]));
    let powers = step(b, &[input, greatest], output, &[&all, &row, &all], &parallel, |b, x| {
        let shifted = arith::SubF::build(b, x[0], x[1]);
        math::Exp::build(b, shifted)
    });
    let zeros = filled(b, scratch, 0.0);
    let sums = step(b, &[powers], zeros, &[&all, &row], &reducing, |b, x| arith::AddF::build(b, x[0], x[1]));
    let shares = step(b, &[sums], powers, &[&row, &all], &parallel, |b, x| arith::DivF::build(b, x[1], x[0]));
    if on_buffers {
        memref::Dealloc::create(b, scratch);
        return b.erase(op);
    }
    b.replace(op, [shares])
}
