//! The math ops that LLVM's intrinsics can express. The rest are left for the passes that make calls.

use stratir::prelude::*;
use stratir_dialects::math;
use stratir_ir::OpDefinition;

use super::arith::{counterpart, emit, require_native_floats};
use super::{LlvmOptions, elementwise};
use crate::dialect as llvm;

/// Lowers the `math` dialect to LLVM's intrinsics.
///
/// What they cannot express stays, for `convert-math-to-libm` and `convert-math-to-funcs`.
#[pass("convert-math-to-llvm", consumes("math"), produces("llvm"))]
#[non_exhaustive]
pub struct ConvertMathToLlvm {
    /// Lowers `math.log1p` to `log(1 + x)`, which loses the digits of a small `x`. If not, the op stays.
    #[default(true)]
    pub approximate_log1p: bool,
}

impl Pass for ConvertMathToLlvm {
    fn run(&self, op: Op, ir: &mut Ir) -> Result<()> {
        LlvmOptions::default().lower(op, ir, |conversion, options| {
            populate(conversion, options);
            if !self.approximate_log1p {
                conversion.allow_if(Op::is::<math::Log1p>);
            }
        })
    }
}

// The classes that `llvm.is.fpclass` tests for. Each has a bit for either sign, or for quiet and signalling.
const NAN: i32 = 0b00_0000_0011;
const INFINITE: i32 = 0b10_0000_0100;
const NORMAL: i32 = 0b01_0000_1000;
const FINITE: i32 = 0b01_1111_1000;

macro_rules! counterparts {
    ($($source:ident => $target:ident),*) => { [$((math::$source::definition(), llvm::$target::definition())),*] };
}

pub(super) fn populate(conversion: &mut Conversion, _: LlvmOptions) {
    let patterns = &mut conversion.patterns;
    let direct = counterparts! {
        AbsF => FAbs, Acos => ACos, Asin => ASin, Atan => ATan, Atan2 => ATan2, Ceil => FCeil, CopySign => CopySign,
        Cos => Cos, Cosh => Cosh, CtPop => CtPop, Exp => Exp, Exp2 => Exp2, Floor => FFloor, Fma => Fma, Log => Log,
        Log10 => Log10, Log2 => Log2, PowF => Pow, Round => Round, RoundEven => RoundEven, Sin => Sin, Sinh => Sinh,
        Sqrt => Sqrt, Tan => Tan, Tanh => Tanh, Trunc => FTrunc
    };
    for (source, target) in direct {
        patterns.add_for(source, move |op, rewriter| lower(op, rewriter, |row, x| row.build(target, x)));
    }
    let formulas: [(_, Formula); _] = [
        (math::AbsI::definition(), |row, x| llvm::Abs::build(row.rewriter, x[0], false)),
        (math::CountLeadingZeros::definition(), |row, x| llvm::CountLeadingZeros::build(row.rewriter, x[0], false)),
        (math::CountTrailingZeros::definition(), |row, x| llvm::CountTrailingZeros::build(row.rewriter, x[0], false)),
        (math::IsNaN::definition(), |row, x| llvm::IsFPClass::build(row.rewriter, x[0], NAN)),
        (math::IsInf::definition(), |row, x| llvm::IsFPClass::build(row.rewriter, x[0], INFINITE)),
        (math::IsNormal::definition(), |row, x| llvm::IsFPClass::build(row.rewriter, x[0], NORMAL)),
        (math::IsFinite::definition(), |row, x| llvm::IsFPClass::build(row.rewriter, x[0], FINITE)),
        (math::ExpM1::definition(), expm1),
        (math::Log1p::definition(), log1p),
        (math::Rsqrt::definition(), rsqrt),
        (math::ClampF::definition(), clamp),
    ];
    for (source, formula) in formulas {
        patterns.add_for(source, move |op, rewriter| lower(op, rewriter, formula));
    }
    patterns.add(lower_fpowi).add(lower_sincos);
}

/// Makes the ops for a scalar, or for one row of a vector.
struct Row<'a, 'b> {
    rewriter: &'a mut Rewriter<'b>,
    source: Op,
    ty: Type,
}

type Formula = fn(&mut Row, &[Value]) -> Value;

impl Row<'_, '_> {
    /// An op with a result of the row's type, and the fast-math flags and attributes of the source.
    fn build(&mut self, kind: &'static OpDefinition, operands: &[Value]) -> Value {
        let mut state = counterpart(self.source, self.rewriter, kind);
        emit(self.rewriter, &mut state, self.ty, operands)
    }

    fn one(&mut self) -> Value {
        llvm::Constant::float(self.rewriter, self.ty, 1.0)
    }
}

fn lower(source: Op, rewriter: &mut Rewriter, formula: impl Fn(&mut Row, &[Value]) -> Value) -> Rewrite {
    require_native_floats(source, rewriter)?;
    elementwise(rewriter, source, |rewriter, ty, operands| formula(&mut Row { rewriter, source, ty }, operands))
}

fn expm1(row: &mut Row, x: &[Value]) -> Value {
    let (one, power) = (row.one(), row.build(llvm::Exp::definition(), x));
    row.build(llvm::FSub::definition(), &[power, one])
}

fn log1p(row: &mut Row, x: &[Value]) -> Value {
    let one = row.one();
    let sum = row.build(llvm::FAdd::definition(), &[one, x[0]]);
    row.build(llvm::Log::definition(), &[sum])
}

fn rsqrt(row: &mut Row, x: &[Value]) -> Value {
    let (one, root) = (row.one(), row.build(llvm::Sqrt::definition(), x));
    row.build(llvm::FDiv::definition(), &[one, root])
}

fn clamp(row: &mut Row, operands: &[Value]) -> Value {
    let (value, min, max) = (operands[0], operands[1], operands[2]);
    let capped = row.build(llvm::Minimum::definition(), &[value, max]);
    row.build(llvm::Maximum::definition(), &[capped, min])
}

fn lower_fpowi(op: math::FPowI, rewriter: &mut Rewriter) -> Rewrite {
    let width = op.rhs(rewriter).ty(rewriter).integer_width(rewriter);
    rewriter.require(width.is_some_and(|width| width <= 32), "LLVM takes the exponent as a C `int`")?;
    lower(*op, rewriter, |row, x| {
        let power = if width == Some(32) { x[1] } else { llvm::SExt::build(row.rewriter, Type::I32, x[1]) };
        row.build(llvm::PowI::definition(), &[x[0], power])
    })
}

fn lower_sincos(op: math::Sincos, rewriter: &mut Rewriter) -> Rewrite {
    require_native_floats(*op, rewriter)?;
    let angle = rewriter.converted(op.operand(rewriter))?;
    let ty = angle.ty(rewriter);
    if ty.is::<llvm::Array>(rewriter) {
        let (angle, flags) = (op.operand(rewriter), op.fastmath(rewriter));
        let (sin, cos) = (math::Sin::create(rewriter, angle), math::Cos::create(rewriter, angle));
        sin.set_fastmath(rewriter, flags);
        cos.set_fastmath(rewriter, flags);
        return rewriter.replace(op, [sin.result(rewriter), cos.result(rewriter)]);
    }
    let ty = llvm::Struct::literal(rewriter, &[ty, ty]);
    let pair = Row { rewriter, source: *op, ty }.build(llvm::Sincos::definition(), &[angle]);
    let results = [0, 1].map(|index| llvm::ExtractValue::at(rewriter, pair, &[index]));
    rewriter.replace(op, results)
}
