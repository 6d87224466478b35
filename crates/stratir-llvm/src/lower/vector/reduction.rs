//! Combining the lanes of a row into one number.

use stratir::prelude::*;
use stratir_dialects::arith::{self, AtomicRmwKind as Kind};
use stratir_dialects::vector;
use stratir_ir::number::ApFloat;

use super::{lane_count, require_unmasked, row_type};
use crate::dialect::{self as llvm, FastmathFlags, ICmpPredicate};

/// A `vector.reduction`, converted.
struct Reduction {
    kind: Kind,
    row: Value,
    start: Option<Value>,
    element: Type,
    flags: FastmathFlags,
}

impl Reduction {
    fn new(rewriter: &mut Rewriter, op: vector::Reduction) -> Option<Self> {
        let (original, element) =
            (op.dest(rewriter).ty(rewriter), row_type(rewriter, op.vector(rewriter))?.scalar(rewriter));
        let is_carried = original.is_float(rewriter) && original != element;
        rewriter.require(!is_carried, "LLVM has no arithmetic on this float format")?;
        let operands = rewriter.converted_all(&op.operands(rewriter))?;
        let (kind, flags) = (op.kind(rewriter).for_type(rewriter, element)?, op.fastmath(rewriter).into());
        Some(Self { kind, row: operands[0], start: operands.get(1).copied(), element, flags })
    }

    /// The start value, or else one that changes nothing.
    fn start_or_identity(&self, rewriter: &mut Rewriter) -> Option<Value> {
        if self.start.is_some() {
            return self.start;
        }
        let identity = match (self.kind, self.element.float_kind(rewriter).and_then(ApFloat::nan)) {
            // Any NaN would do; these have upstream's signs.
            (Kind::MaxNumF, Some(nan)) => Attribute::new(rewriter, AttributeKind::Float(nan, self.element)),
            (Kind::MinNumF, Some(nan)) => Attribute::new(rewriter, AttributeKind::Float(-nan, self.element)),
            _ => self.kind.identity(rewriter, self.element)?,
        };
        Some(llvm::Constant::build(rewriter, self.element, identity))
    }

    /// Calls `llvm.intr.{family}.reduce.*`.
    fn call(&self, rewriter: &mut Rewriter, family: &str, operands: &[Value]) -> Option<Op> {
        let operation = match self.kind {
            Kind::AddF => "fadd",
            Kind::MulF => "fmul",
            Kind::MaxNumF => "fmax",
            Kind::MinNumF => "fmin",
            Kind::MaximumF => "fmaximum",
            Kind::MinimumF => "fminimum",
            Kind::AddI => "add",
            Kind::MulI => "mul",
            Kind::AndI => "and",
            Kind::OrI => "or",
            Kind::XOrI => "xor",
            Kind::MaxS => "smax",
            Kind::MinS => "smin",
            Kind::MaxU => "umax",
            Kind::MinU => "umin",
            _ => return None,
        };
        let definition = rewriter.op_definition(&format!("llvm.intr.{family}.reduce.{operation}"))?;
        let mut state = OpState::new(definition, rewriter.location());
        state.operands.extend_from_slice(operands);
        state.result_types.push(self.element);
        if self.kind.is_float() && family == "vector" {
            state.set(rewriter, "fastmathFlags", FastmathFlags::encode(rewriter, self.flags));
        }
        Some(rewriter.insert(&state))
    }

    fn of_all_lanes(&self, rewriter: &mut Rewriter) -> Option<Value> {
        if matches!(self.kind, Kind::AddF | Kind::MulF) {
            let start = self.start_or_identity(rewriter)?;
            return Some(self.call(rewriter, "vector", &[start, self.row])?.result(rewriter, 0));
        }
        let reduced = self.call(rewriter, "vector", &[self.row])?.result(rewriter, 0);
        let Some(start) = self.start else { return Some(reduced) };
        let start_if = |rewriter: &mut Rewriter, predicate| {
            let keeps = llvm::ICmp::build(rewriter, predicate, start, reduced);
            llvm::Select::build(rewriter, keeps, start, reduced)
        };
        Some(match self.kind {
            Kind::AddI => llvm::Add::build(rewriter, start, reduced),
            Kind::MulI => llvm::Mul::build(rewriter, start, reduced),
            Kind::AndI => llvm::And::build(rewriter, start, reduced),
            Kind::OrI => llvm::Or::build(rewriter, start, reduced),
            Kind::XOrI => llvm::Xor::build(rewriter, start, reduced),
            Kind::MaxS => start_if(rewriter, ICmpPredicate::Sge),
            Kind::MinS => start_if(rewriter, ICmpPredicate::Sle),
            Kind::MaxU => start_if(rewriter, ICmpPredicate::Uge),
            Kind::MinU => start_if(rewriter, ICmpPredicate::Ule),
            Kind::MaxNumF => llvm::MaxNum::build(rewriter, reduced, start),
            Kind::MinNumF => llvm::MinNum::build(rewriter, reduced, start),
            Kind::MaximumF => llvm::Maximum::build(rewriter, reduced, start),
            Kind::MinimumF => llvm::Minimum::build(rewriter, reduced, start),
            _ => return None,
        })
    }

    fn of_picked_lanes(mut self, rewriter: &mut Rewriter, mask: Value) -> Option<Value> {
        let ty = self.row.ty(rewriter);
        // The dialect has no predicated form of these two.
        if matches!(self.kind, Kind::MaximumF | Kind::MinimumF) {
            let identity = llvm::Constant::build(rewriter, ty, self.kind.identity(rewriter, ty)?);
            self.row = llvm::Select::build(rewriter, mask, self.row, identity);
            return self.of_all_lanes(rewriter);
        }
        let (start, (lanes, is_scalable)) = (self.start_or_identity(rewriter)?, lane_count(rewriter, ty));
        let mut length = llvm::Constant::integer(rewriter, Type::I32, lanes);
        if is_scalable {
            let scale = vector::VectorScale::build(rewriter);
            let scale = arith::IndexCast::build(rewriter, Type::I32, scale);
            length = arith::MulI::build(rewriter, length, scale);
        }
        Some(self.call(rewriter, "vp", &[start, self.row, mask, length])?.result(rewriter, 0))
    }
}

pub fn lower_reduction(op: vector::Reduction, rewriter: &mut Rewriter, reassociates: bool) -> Rewrite {
    require_unmasked(rewriter, *op)?;
    let mut reduction = Reduction::new(rewriter, op)?;
    if reassociates {
        reduction.flags = reduction.flags | FastmathFlags::REASSOC;
    }
    let reduced = reduction.of_all_lanes(rewriter)?;
    rewriter.replace(op, [reduced])
}

pub fn lower_masked_reduction(op: vector::Mask, rewriter: &mut Rewriter) -> Rewrite {
    let inner = op.masked_op(rewriter)?.cast(rewriter);
    let inner = inner.or_else(|| rewriter.decline("what it masks is no `vector.reduction`; see `vector-expand`"))?;
    let (reduction, mask) = (Reduction::new(rewriter, inner)?, rewriter.converted(op.mask(rewriter))?);
    let reduced = reduction.of_picked_lanes(rewriter, mask)?;
    rewriter.replace(op, [reduced])
}
