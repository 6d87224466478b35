//! `affine.delinearize_index` and `affine.linearize_index` as simpler arithmetic.

use std::cmp::Reverse;

use stratir::prelude::*;
use stratir_ir::affine::AffineExpr;

use super::expand::{add, modulo, multiply};
use super::roles::{Role, Roles};
use super::{Apply, DelinearizeIndex, For, LinearizeIndex, Max, Min, Parallel, Yield};
use crate::arith::{Constant, DivSI, FloorDivSI, Overflow};
use crate::memref::Mixed;
use crate::scf;

/// Replaces `affine.delinearize_index` and `affine.linearize_index` by `arith` ops, and folds the result.
///
/// Where another affine op needs a result as a dimension, which no `arith` op can give, it makes `affine.apply` ops.
#[pass(
    "affine-expand-index-ops",
    consumes("affine.delinearize_index", "affine.linearize_index"),
    produces("arith", "affine.apply")
)]
#[non_exhaustive]
pub struct AffineExpandIndexOps {}

impl Pass for AffineExpandIndexOps {
    fn run(&self, op: Op, ir: &mut Ir) -> Result<()> {
        Patterns::new().add(expand_delinearize).add(expand_linearize).apply_greedily(ir, op).map(drop)
    }
}

fn expand_delinearize(op: DelinearizeIndex, rewriter: &mut Rewriter) -> Rewrite {
    let sizes = op.inner_sizes(rewriter);
    if !must_stay_affine(*op, rewriter, &sizes)? {
        let digits = delinearize(rewriter, op);
        return rewriter.replace(op, digits);
    }
    let (dim, symbol) = (AffineExpr::dim(0), AffineExpr::symbol(0));
    let (mut rest, mut digits) = (Mixed::from(op.linear_index(rewriter)), Vec::new());
    for size in sizes.into_iter().rev() {
        digits.push(Apply::folded(rewriter, dim.modulo(&symbol), &[rest], &[size]));
        rest = Apply::folded(rewriter, dim.floor_div(&symbol), &[rest], &[size]);
    }
    let digits: Values = [rest].into_iter().chain(digits.into_iter().rev()).map(|it| value(rewriter, it)).collect();
    rewriter.replace(op, digits)
}

fn expand_linearize(op: LinearizeIndex, rewriter: &mut Rewriter) -> Rewrite {
    let (digits, sizes) = (op.multi_index(rewriter), op.inner_sizes(rewriter));
    let linear = if must_stay_affine(*op, rewriter, &sizes)? {
        let step = AffineExpr::dim(0) * AffineExpr::symbol(0) + AffineExpr::dim(1);
        let shift_in = |sum, (&digit, size)| Apply::folded(rewriter, step.clone(), &[sum, Mixed::from(digit)], &[size]);
        let sum = digits[1..].iter().zip(sizes).fold(digits[0].into(), shift_in);
        value(rewriter, sum)
    } else {
        linearize(rewriter, op)
    };
    rewriter.replace(op, [linear])
}

fn value(builder: &mut impl Build, index: Mixed) -> Value {
    match index {
        Mixed::Static(constant) => Constant::index(builder, constant),
        Mixed::Dynamic(value) => value,
    }
}

/// Whether a result serves as a dimension. `None` if it does, but no map can give it since a size is no symbol.
fn must_stay_affine(op: Op, ir: &Ir, sizes: &[Mixed]) -> Option<bool> {
    let (block, results, mut roles) = (op.block(ir)?, op.results(ir), Roles::nearby());
    let takes_any_index = |user: Op| user.is::<Yield>(ir) || user.is::<Min>(ir) || user.is::<Max>(ir);
    let mut users = results.iter().flat_map(|result| result.users(ir));
    if !users.any(|user| user.dialect(ir) == "affine" && !takes_any_index(user)) {
        return Some(false);
    }
    if roles.of(ir, results[0], block) != Role::Dimension {
        return (!roles.gave_up()).then_some(false);
    }
    sizes
        .iter()
        .filter_map(|size| size.as_value())
        .all(|size| roles.of(ir, size, block) == Role::Symbol)
        .then_some(true)
}

/// What one step of each digit but the last is worth: the product of the sizes after it.
fn strides(builder: &mut impl Build, sizes: &[Mixed], overflow: Overflow) -> Vec<Value> {
    let (mut constant, mut dynamic, mut strides) = (1_i64, None, Vec::new());
    for &size in sizes.iter().rev() {
        match size {
            Mixed::Static(size) => constant = constant.wrapping_mul(size),
            Mixed::Dynamic(size) => {
                dynamic = Some(dynamic.map_or(size, |rest| multiply(builder, rest, size, overflow)))
            }
        }
        strides.push(dynamic.filter(|_| constant == 1).unwrap_or_else(|| {
            let constant = Constant::index(builder, constant);
            dynamic.map_or(constant, |dynamic| multiply(builder, dynamic, constant, overflow))
        }));
    }
    strides.reverse();
    strides
}

/// Makes the `arith` ops for the results. Each is computed from the linear index, so none waits for another.
pub fn delinearize(builder: &mut impl Build, op: DelinearizeIndex) -> Values {
    let (linear, sizes) = (op.linear_index(builder), op.inner_sizes(builder));
    if sizes.is_empty() {
        return Values::from_elem(linear, op.result_count(builder));
    }
    let strides = strides(builder, &sizes, Overflow::NSW | Overflow::NUW);
    let zero = Constant::index(builder, 0);
    let mut digits = Values::from_elem(FloorDivSI::build(builder, linear, strides[0]), 1);
    for (position, &stride) in strides.iter().enumerate() {
        let rest = modulo(builder, linear, stride, Some(zero), Overflow::NSW);
        digits.push(strides.get(position + 1).map_or(rest, |&next| DivSI::build(builder, rest, next)));
    }
    digits
}

/// Makes the `arith` ops for the result. Terms that change least often are added first, so their sum can be hoisted.
pub fn linearize(builder: &mut impl Build, op: LinearizeIndex) -> Value {
    let overflow = if op.disjoint(builder) { Overflow::NSW | Overflow::NUW } else { Overflow::NSW };
    let (digits, sizes) = (op.multi_index(builder), op.inner_sizes(builder));
    let mut strides = strides(builder, &sizes, overflow).into_iter();
    let mut term =
        |digit| (strides.next().map_or(digit, |stride| multiply(builder, digit, stride, Overflow::NSW)), digit);
    let mut terms: Vec<_> = digits.into_iter().map(&mut term).collect();
    terms.sort_by_cached_key(|&(_, digit)| Reverse(loops_between(builder, digit, *op)));
    let sum = terms.into_iter().map(|term| term.0).reduce(|sum, term| add(builder, sum, term, Overflow::NSW));
    sum.unwrap_or_else(|| Constant::index(builder, 0))
}

/// How many loops around `user` the value is defined outside of. Only the nearest ops are looked at.
fn loops_between(ir: &Ir, value: Value, user: Op) -> usize {
    let is_loop = |op: &Op| {
        let is_scf = op.is::<scf::For>(ir) || op.is::<scf::While>(ir) || op.is::<scf::Parallel>(ir);
        is_scf || op.is::<scf::Forall>(ir) || op.is::<For>(ir) || op.is::<Parallel>(ir)
    };
    let home = value.block(ir).parent(ir);
    user.ancestors(ir).take(64).take_while(|&op| op != home).filter(is_loop).count()
}
