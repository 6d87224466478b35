//! Which built-in ops may be speculated.

use stratir::prelude::*;
use stratir_dialects::{affine, arith, index, memref, scf, vector};
use stratir_ir::affine::{AffineExpr, AffineExprKind, AffineOperator};
use stratir_ir::number::ApInt;
use stratir_llvm::dialect as llvm;
use stratir_tensor::{linalg, tensor};

use super::Speculate;

/// Whether running `op` needlessly would go unnoticed, leaving aside the ops in its regions.
pub fn is_harmless(ir: &Ir, op: Op) -> bool {
    op.effects(ir).is_some_and(|effects| effects.is_empty())
        && match op.interface::<dyn Speculate>(ir) {
            Some(it) => it.is_speculatable(ir),
            None => op.has::<Pure>(ir) || op.interface::<dyn linalg::Structured>(ir).is_some() && on_tensors(ir, op),
        }
}

struct Rule(Op, fn(&Ir, Op) -> bool);

impl Speculate for Rule {
    fn is_speculatable(&self, ir: &Ir) -> bool {
        self.1(ir, self.0)
    }
}

pub fn register(context: &Context) {
    macro_rules! rules {
        ($($($op:ty),+ => $rule:expr;)*) => {
            $($(context.attach::<$op, dyn Speculate>(|op| Box::new(Rule(*op, $rule)));)+)*
        };
    }
    rules! {
        arith::DivUI, arith::CeilDivUI, arith::RemUI, index::DivU, index::CeilDivU, index::RemU, llvm::UDiv, llvm::URem
            => |ir, op| divisors_are(ir, op, |divisor| !divisor.is_zero());
        arith::DivSI, arith::CeilDivSI, arith::FloorDivSI, arith::RemSI, index::DivS, index::CeilDivS,
        index::FloorDivS, index::RemS, llvm::SDiv, llvm::SRem
            => |ir, op| divisors_are(ir, op, |divisor| !divisor.is_zero() && !divisor.is_all_ones());
        memref::Dim, tensor::Dim => dimension_exists;
        tensor::Extract => |ir, op| element_exists(ir, &op.operands(ir));
        tensor::Insert => |ir, op| element_exists(ir, &op.operands(ir)[1..]);
        vector::TransferRead, vector::TransferWrite => on_tensors;
        linalg::Pack, linalg::UnPack => tiles_fit;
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

fn is_below(ir: &Ir, index: Value, bound: i64) -> bool {
    index.constant_i64(ir).is_some_and(|index| (0..bound).contains(&index))
}

fn dimension_exists(ir: &Ir, op: Op) -> bool {
    op.operand(ir, 0).ty(ir).shape(ir).is_some_and(|shape| is_below(ir, op.operand(ir, 1), shape.len() as i64))
}

/// `place` is a tensor and then indices.
fn element_exists(ir: &Ir, place: &[Value]) -> bool {
    let shape = place[0].ty(ir).shape(ir);
    shape.is_some_and(|shape| shape.iter().zip(&place[1..]).all(|(&size, &index)| is_below(ir, index, size)))
}

fn on_tensors(ir: &Ir, op: Op) -> bool {
    !op.operand_types(ir).iter().any(|ty| ty.is_memref(ir))
}

/// Without padding, a tile that does not divide its dimension is undefined, and only static ones are verified.
fn tiles_fit(ir: &Ir, op: Op) -> bool {
    let pack = op.cast::<linalg::Pack>(ir);
    if pack.is_some_and(|pack| pack.padding_value(ir).is_some()) {
        return true;
    }
    let packed = op.operand(ir, usize::from(pack.is_some())).ty(ir);
    let plain = op.operand(ir, usize::from(pack.is_none())).ty(ir);
    let (Some(packed), Some(plain)) = (packed.shape(ir), plain.shape(ir)) else { return false };
    !packed[plain.len()..].contains(&DYNAMIC) && op.operands(ir)[2..].iter().all(|tile| tile.constant_i64(ir).is_some())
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
