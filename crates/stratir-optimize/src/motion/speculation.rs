//! Which built-in ops may be speculated.

use stratir::prelude::*;
use stratir_dialects::{affine, arith, index, memref, scf, vector};
use stratir_ir::affine::{AffineExpr, AffineExprKind, AffineOperator};
use stratir_ir::number::ApInt;
use stratir_llvm::dialect as llvm;

use super::{Speculate, tensors};

/// Whether running `op` needlessly would go unnoticed, leaving aside the ops in its regions.
pub fn is_harmless(ir: &Ir, op: Op) -> bool {
    op.effects(ir).is_some_and(|effects| effects.is_empty())
        && match op.interface::<dyn Speculate>(ir) {
            Some(it) => it.is_speculatable(ir),
            None => op.has::<Pure>(ir) || tensors::is_structured(ir, op) && on_tensors(ir, op),
        }
}

pub struct Rule(pub Op, pub fn(&Ir, Op) -> bool);

impl Speculate for Rule {
    fn is_speculatable(&self, ir: &Ir) -> bool {
        self.1(ir, self.0)
    }
}

macro_rules! rules {
    ($context:ident: $($($op:ty),+ => $rule:expr;)*) => {
        $($($context.attach::<$op, dyn Speculate>(|op| Box::new(Rule(*op, $rule)));)+)*
    };
}

pub fn register(context: &Context) {
    tensors::register(context);
    rules! { context:
        arith::DivUI, arith::CeilDivUI, arith::RemUI, index::DivU, index::CeilDivU, index::RemU, llvm::UDiv, llvm::URem
            => |ir, op| divisors_are(ir, op, |divisor| !divisor.is_zero());
        arith::DivSI, arith::CeilDivSI, arith::FloorDivSI, arith::RemSI, index::DivS, index::CeilDivS,
        index::FloorDivS, index::RemS, llvm::SDiv, llvm::SRem
            => |ir, op| divisors_are(ir, op, |divisor| !divisor.is_zero() && !divisor.is_all_ones());
        memref::Dim => dimension_exists;
        vector::TransferRead, vector::TransferWrite => on_tensors;
        affine::Apply, affine::Min, affine::Max, affine::If, affine::Parallel => maps_are_total;
        affine::DelinearizeIndex => |ir, op| op.operands(ir)[1..].iter().all(|size| size.constant_i64(ir) > Some(0));
        scf::If => |_, _| true;
        // With a greater step the counter could jump over the bound and wrap around.
        scf::For => |ir, op| op.cast::<scf::For>(ir).is_some_and(|op| op.step(ir).constant_i64(ir) == Some(1));
        affine::For => |ir, op| op.cast::<affine::For>(ir).is_some_and(|op| op.step(ir) == 1) && maps_are_total(ir, op);
    }
}

fn divisors_are(ir: &Ir, op: Op, safe: fn(&ApInt) -> bool) -> bool {
    op.operand(ir, 1).constant(ir).is_some_and(|divisor| match divisor.as_dense(ir) {
        Some(dense) => {
            let count = if dense.is_splat() { 1 } else { dense.len() };
            dense.integers(ir).is_some_and(|lanes| lanes.take(count).all(|lane| safe(&lane)))
        }
        None => divisor.as_integer(ir).is_some_and(safe),
    })
}

pub fn is_below(ir: &Ir, index: Value, bound: i64) -> bool {
    index.constant_i64(ir).is_some_and(|index| (0..bound).contains(&index))
}

pub fn dimension_exists(ir: &Ir, op: Op) -> bool {
    op.operand(ir, 0).ty(ir).shape(ir).is_some_and(|shape| is_below(ir, op.operand(ir, 1), shape.len() as i64))
}

fn on_tensors(ir: &Ir, op: Op) -> bool {
    !op.operand_types(ir).iter().any(|ty| ty.is_memref(ir))
}

/// Whether the maps and sets of `op` divide by positive constants only.
fn maps_are_total(ir: &Ir, op: Op) -> bool {
    let mut pending: Vec<&AffineExpr> = Vec::new();
    for (_, property) in op.properties(ir) {
        match property.kind(ir) {
            AttributeKind::AffineMap(map) => pending.extend(map.results()),
            AttributeKind::IntegerSet(set) => pending.extend(set.constraints().iter().map(|it| &it.expr)),
            _ => {}
        }
    }
    while let Some(expr) = pending.pop() {
        if let AffineExprKind::Binary(operator, lhs, rhs) = expr.kind() {
            if !matches!(operator, AffineOperator::Add | AffineOperator::Mul) && rhs.as_constant() <= Some(0) {
                return false;
            }
            pending.extend([lhs, rhs]);
        }
    }
    true
}
