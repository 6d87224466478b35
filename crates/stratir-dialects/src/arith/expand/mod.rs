//! `arith-expand`: ops that few targets have, in terms of ones that all have.

mod division;
mod extremes;
mod formats;

use stratir::prelude::*;
use stratir_ir::OpDefinition;
use stratir_ir::number::FloatKind::{self, BF16, F4E2M1FN, F8E8M0FNU, F32};

use super::fold::format;
use super::*;

/// Builds what an op computes out of simpler ops. It may decline before it builds anything.
type Expansion = fn(Op, &mut Rewriter) -> Option<Value>;
type Row = (fn() -> &'static OpDefinition, Expansion);

const DIVISIONS: &[Row] = &[
    (CeilDivUI::definition, division::unsigned_ceiling),
    (CeilDivSI::definition, division::signed_ceiling),
    (FloorDivSI::definition, division::signed_floor),
];

const EXTREMES: &[Row] = &[
    (MaxSI::definition, |op, rewriter| extremes::integer(op, rewriter, CmpIPredicate::Sgt)),
    (MaxUI::definition, |op, rewriter| extremes::integer(op, rewriter, CmpIPredicate::Ugt)),
    (MinSI::definition, |op, rewriter| extremes::integer(op, rewriter, CmpIPredicate::Slt)),
    (MinUI::definition, |op, rewriter| extremes::integer(op, rewriter, CmpIPredicate::Ult)),
    (MaximumF::definition, |op, rewriter| extremes::keeping_nan(op, rewriter, CmpFPredicate::Ugt)),
    (MinimumF::definition, |op, rewriter| extremes::keeping_nan(op, rewriter, CmpFPredicate::Ult)),
    (MaxNumF::definition, |op, rewriter| extremes::dropping_nan(op, rewriter, CmpFPredicate::Ugt)),
    (MinNumF::definition, |op, rewriter| extremes::dropping_nan(op, rewriter, CmpFPredicate::Ult)),
];

const SCALING_CASTS: &[Row] =
    &[(ScalingExtF::definition, formats::scaling_extension), (ScalingTruncF::definition, formats::scaling_truncation)];

/// Declines unless constants of the shape of the op's result can be written.
fn require_static_shape(op: Op, rewriter: &mut Rewriter) -> Option<()> {
    let ty = op.result(rewriter, 0).ty(rewriter);
    let is_static = !ty.is_tensor(rewriter) || ty.element_count(rewriter).is_some();
    rewriter.require(is_static, "its expansion needs constants, and so a static shape")
}

fn expand(op: Op, rewriter: &mut Rewriter, expansion: Expansion) -> Rewrite {
    let value = expansion(op, rewriter)?;
    rewriter.replace(op, [value])
}

fn add_rows(patterns: &mut Patterns, rows: &[Row]) {
    for &(kind, expansion) in rows {
        patterns.add_for(kind(), move |op, rewriter| expand(op, rewriter, expansion));
    }
}

/// Adds the patterns that turn `ceildivui`, `ceildivsi` and `floordivsi` into plain divisions.
#[doc(hidden)]
pub fn expand_divisions(patterns: &mut Patterns) {
    add_rows(patterns, DIVISIONS);
}

/// Rewrites rounding divisions, minima, maxima and scaling casts with simpler `arith` ops. On request, it does the
/// casts of small float formats with integer ops too.
#[pass(
    "arith-expand",
    consumes("arith.extf", "arith.truncf", "arith.scaling_extf", "arith.scaling_truncf"),
    produces("arith")
)]
#[non_exhaustive]
pub struct ArithExpand {
    /// Also expands the casts between `bf16` and `f32`.
    pub include_bf16: bool,
    /// Also expands the casts from and to `f8E8M0FNU`.
    pub include_f8e8m0: bool,
    /// Also expands the casts from and to `f4E2M1FN`.
    pub include_f4e2m1: bool,
    /// Leaves divisions, minima and maxima alone. Derived pipelines, such as that of `stratir run`, set it.
    pub casts_only: bool,
}

/// The expansion of an `extf` or `truncf` that touches one of the `included` formats.
fn cast_expansion(op: Op, ir: &Ir, included: [Option<FloatKind>; 3]) -> Option<Expansion> {
    let (from, to) = (format(op.operand(ir, 0), ir)?, format(op.result(ir, 0), ir)?);
    let (small, expansion): (_, Expansion) = match (from, to) {
        (BF16, F32) => (BF16, formats::from_bf16),
        (F32, BF16) => (BF16, formats::to_bf16),
        (F4E2M1FN, _) => (F4E2M1FN, formats::from_f4),
        (_, F4E2M1FN) => (F4E2M1FN, formats::to_f4),
        (F8E8M0FNU, _) => (F8E8M0FNU, formats::from_exponent),
        (_, F8E8M0FNU) => (F8E8M0FNU, formats::to_exponent),
        _ => return None,
    };
    included.contains(&Some(small)).then_some(expansion)
}

impl Pass for ArithExpand {
    fn run(&self, op: Op, ir: &mut Ir) -> Result<()> {
        let included = [(self.include_bf16, BF16), (self.include_f8e8m0, F8E8M0FNU), (self.include_f4e2m1, F4E2M1FN)]
            .map(|(wanted, format)| wanted.then_some(format));
        let is_cast = |op: Op, ir: &Ir| op.is::<ExtF>(ir) || op.is::<TruncF>(ir);
        let mut conversion = Conversion::new();
        let rows = if self.casts_only { SCALING_CASTS.to_vec() } else { [DIVISIONS, EXTREMES, SCALING_CASTS].concat() };
        add_rows(&mut conversion.patterns, &rows);
        for kind in [ExtF::definition(), TruncF::definition()] {
            conversion.patterns.add_for(kind, move |op, rewriter| {
                require_static_shape(op, rewriter)?;
                let mode = op.cast::<TruncF>(rewriter).and_then(|cast| cast.roundingmode(rewriter));
                let is_default = mode.is_none_or(|mode| mode == RoundingMode::ToNearestEven);
                rewriter.require(is_default, "only the default rounding mode can be expanded")?;
                expand(op, rewriter, cast_expansion(op, rewriter, included)?)
            });
        }
        conversion
            .allow_if(move |op, ir| is_cast(op, ir) && cast_expansion(op, ir, included).is_none())
            .forbid_if(move |op, ir| is_cast(op, ir) || rows.iter().any(|row| row.0() == op.definition(ir)))
            .apply(ir, op)
    }

    /// LLVM has `bf16`, but neither of the other two formats.
    fn keep_to_consumed(&mut self) {
        (self.casts_only, self.include_f8e8m0, self.include_f4e2m1) = (true, true, true);
    }
}
