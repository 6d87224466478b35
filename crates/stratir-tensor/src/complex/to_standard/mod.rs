//! `convert-complex-to-standard`: complex functions as `arith` and `math` ops on the two parts.

mod algebraic;
mod transcendental;

use stratir::prelude::*;
use stratir_ir::OpDefinition;

use self::algebraic::*;
use self::transcendental::*;
use super::division::ComplexRange;
use super::formula::{Formula, Target, Term};
use super::ops::*;

/// Rewrites every complex op that computes something with `arith` and `math` ops on the parts.
#[pass(
    "convert-complex-to-standard",
    consumes(
        "complex.abs",
        "complex.angle",
        "complex.atan2",
        "complex.conj",
        "complex.cos",
        "complex.div",
        "complex.eq",
        "complex.exp",
        "complex.expm1",
        "complex.log",
        "complex.log1p",
        "complex.neg",
        "complex.neq",
        "complex.pow",
        "complex.powi",
        "complex.rsqrt",
        "complex.sign",
        "complex.sin",
        "complex.sqrt",
        "complex.tan",
        "complex.tanh"
    ),
    produces("complex.create", "arith", "math", "math.expm1", "math.log1p")
)]
#[non_exhaustive]
pub struct ConvertComplexToStandard {
    /// How divisions are computed.
    #[default(ComplexRange::Improved)]
    pub complex_range: ComplexRange,
}

/// Computes an op from its first operand, its last, and the way to divide.
type Expansion = for<'f, 'a> fn(Term<'f, 'a>, Term<'f, 'a>, ComplexRange) -> Term<'f, 'a>;

type Kind = fn() -> &'static OpDefinition;

const EXPANSIONS: &[(Kind, Expansion)] = &[
    (Abs::definition, |z, _, _| abs(z)),
    (Add::definition, |x, y, _| add(x, y)),
    (Angle::definition, |z, _, _| angle(z)),
    (Atan2::definition, atan2),
    (Conj::definition, |z, _, _| conj(z)),
    (Cos::definition, |z, _, _| cos(z)),
    (Div::definition, div),
    (Equal::definition, |x, y, _| equal(x, y)),
    (Exp::definition, |z, _, _| exp(z)),
    (Expm1::definition, |z, _, _| expm1(z)),
    (Log::definition, |z, _, _| log(z)),
    (Log1p::definition, |z, _, _| log1p(z)),
    (Mul::definition, |x, y, _| mul(x, y)),
    (Neg::definition, |z, _, _| neg(z)),
    (NotEqual::definition, |x, y, _| not_equal(x, y)),
    (Pow::definition, |x, y, _| pow(x, y)),
    (Powi::definition, |z, n, _| powi(z, n)),
    (Rsqrt::definition, |z, _, _| rsqrt(z)),
    (Sign::definition, |z, _, _| sign(z)),
    (Sin::definition, |z, _, _| sin(z)),
    (Sqrt::definition, |z, _, _| sqrt(z)),
    (Sub::definition, |x, y, _| (x.re() - y.re()).with_im(x.im() - y.im())),
    (Tan::definition, |z, _, _| tan(z)),
    (Tanh::definition, |z, _, _| tanh(z)),
];

impl Pass for ConvertComplexToStandard {
    fn run(&self, op: Op, ir: &mut Ir) -> Result<()> {
        let (mut conversion, range) = (Conversion::new(), self.complex_range);
        for &(kind, expand) in EXPANSIONS {
            conversion.patterns.add_for(kind(), move |op, rewriter| {
                let operands = op.operands(rewriter);
                let f = &Formula::replacing(op, rewriter.ir_mut(), Target::Standard)?;
                let result = expand(f.term(operands[0]), f.term(operands[operands.len() - 1]), range).value;
                rewriter.replace(op, [result])
            });
        }
        conversion.apply(ir, op)
    }
}
