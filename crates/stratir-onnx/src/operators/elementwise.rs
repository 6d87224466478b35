//! Operators that make each element from those in the same place, after broadcasting.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI};

use stratir::prelude::*;

use super::formula::{Operation, Takes, Term, apply};
use crate::data_type::element_type;
use crate::operator::{Operator, broadcast, element, shape, signless, tensor_type};

/// The type of a result with the shape that all operands broadcast to.
fn broadcast_type(op: Op, ir: &Ir, element: Type) -> Result<Vec<Type>> {
    let shapes: Option<Vec<_>> = op.operands(ir).iter().map(|&operand| shape(ir, operand)).collect();
    let shape = shapes.map(|shapes| broadcast(ir, op, &shapes)).transpose()?;
    Ok(vec![tensor_type(ir, shape.as_deref(), element)])
}

/// Lowers an op by a formula over all its operands.
fn lower(op: Op, b: &mut Builder, formula: &dyn for<'f> Fn(&[Term<'f>]) -> Term<'f>) -> Result<Vec<Value>> {
    let (inputs, ty) = (op.operands(b).to_vec(), op.result(b, 0).ty(b));
    Ok(vec![apply(b, &inputs, ty, formula)])
}

/// Operators whose operands have one element type. A row is: struct, name, operands (`..name` for any number of
/// them), attributes with their defaults, the types taken, the result (with its element type, if that differs), formula.
macro_rules! table {
    ($($(#[$doc:meta])* $op:ident $name:literal ($($input:ident),* $(..$inputs:ident)?)
       $([$($attribute:ident: $kind:ident = $default:literal),*])? $takes:ident -> $output:ident $(: $element:ident)?
       = $formula:expr;)*
     + $($other:ident),*) => {
        $(
            $(#[$doc])*
            #[op($name, traits(Pure), interfaces(Operator))]
            pub struct $op {
                $($input: Operand<AnyTensor>,)*
                $($inputs: Vec<Operand<AnyTensor>>,)?
                $($(#[default($default)] $attribute: Property<$kind>,)*)?
                $output: Output<AnyTensor>,
            }

            impl Operator for $op {
                fn infer(&self, ir: &Ir) -> Result<Vec<Type>> {
                    let element = Takes::$takes.common(**self, ir, &self.operands(ir))?;
                    broadcast_type(**self, ir, None$(.or(Some(Type::$element)))?.unwrap_or(element))
                }

                fn lower(&self, builder: &mut Builder) -> Result<Vec<Value>> {
                    $($(let $attribute = self.$attribute(builder) as f64;)*)?
                    lower(**self, builder, &|terms| {
                        let terms = &mut terms.iter().copied();
                        $(let $input = terms.next().expect("there is a term for each operand");)*
                        $(let $inputs = terms;)?
                        $formula
                    })
                }
            }
        )*

        pub(crate) const TABLE: super::Table = &[$($op::definition,)* $($other::definition),*];
    };
}

table! {
    /// The sum. Integers wrap around.
    Add "onnx.Add" (a, b) Numbers -> c = a + b;
    /// The difference. Integers wrap around.
    Sub "onnx.Sub" (a, b) Numbers -> c = a - b;
    /// The product. Integers wrap around.
    Mul "onnx.Mul" (a, b) Numbers -> c = a * b;
    /// The quotient. That of integers is rounded toward zero, and is 0 if the divisor is.
    Div "onnx.Div" (a, b) Numbers -> c = a / b;
    /// The remainder, with the sign of the divisor or, with `fmod`, of the dividend. An integer's by 0 is 0.
    Mod "onnx.Mod" (a, b) [fmod: i64 = 0] Numbers -> c = if fmod == 0.0 { floored_remainder(a, b) } else { a % b };
    /// The greatest of the operands, or NaN if one is.
    Max "onnx.Max" (..data) Numbers -> max = combined(data, Operation::MAX);
    /// The least of the operands, or NaN if one is.
    Min "onnx.Min" (..data) Numbers -> min = combined(data, Operation::MIN);
    /// The sum of the operands.
    Sum "onnx.Sum" (..data) Numbers -> sum = combined(data, Operation::ADD);
    /// The mean of the operands.
    Mean "onnx.Mean" (..data) Floats -> mean = { let count = data.len() as f64; combined(data, Operation::ADD) / count };

    /// The magnitude.
    Abs "onnx.Abs" (x) Numbers -> y = x.abs();
    /// The negative.
    Neg "onnx.Neg" (x) Numbers -> y = -x;
    /// 1 for a positive number and -1 for a negative one. Zero and NaN stay.
    Sign "onnx.Sign" (input) Numbers -> output = input.unless(input.gt(0.0), 1.0).unless(input.lt(0.0), -1.0);
    /// Rounds up to a whole number.
    Ceil "onnx.Ceil" (x) Floats -> y = x.ceil();
    /// Rounds down to a whole number.
    Floor "onnx.Floor" (x) Floats -> y = x.floor();
    /// Rounds to the nearest whole number, and a half to the even one.
    Round "onnx.Round" (x) Floats -> y = x.round();
    /// `1 / x`
    Reciprocal "onnx.Reciprocal" (x) Floats -> y = x.reciprocal();
    /// The square root.
    Sqrt "onnx.Sqrt" (x) Floats -> y = x.sqrt();
    /// The natural exponential.
    Exp "onnx.Exp" (input) Floats -> output = input.exp();
    /// The natural logarithm.
    Log "onnx.Log" (input) Floats -> output = input.log();
    /// The error function.
    Erf "onnx.Erf" (input) Numbers -> output = input.floating().erf();
    /// The sine.
    Sin "onnx.Sin" (input) Floats -> output = input.sin();
    /// The cosine.
    Cos "onnx.Cos" (input) Floats -> output = input.cos();
    /// The tangent.
    Tan "onnx.Tan" (input) Floats -> output = input.tan();
    /// The inverse of the sine.
    Asin "onnx.Asin" (input) Floats -> output = input.asin();
    /// The inverse of the cosine.
    Acos "onnx.Acos" (input) Floats -> output = input.acos();
    /// The inverse of the tangent.
    Atan "onnx.Atan" (input) Floats -> output = input.atan();
    /// The hyperbolic sine.
    Sinh "onnx.Sinh" (input) Floats -> output = input.sinh();
    /// The hyperbolic cosine.
    Cosh "onnx.Cosh" (input) Floats -> output = input.cosh();
    /// The hyperbolic tangent.
    Tanh "onnx.Tanh" (input) Floats -> output = input.tanh();
    /// The inverse of the hyperbolic sine.
    Asinh "onnx.Asinh" (input) Floats -> output = input.asinh();
    /// The inverse of the hyperbolic cosine.
    Acosh "onnx.Acosh" (input) Floats -> output = input.acosh();
    /// The inverse of the hyperbolic tangent.
    Atanh "onnx.Atanh" (input) Floats -> output = input.atanh();

    /// `max(x, 0)`
    Relu "onnx.Relu" (x) Numbers -> y = x.at_least(0.0);
    /// `x`, times `alpha` where it is negative.
    LeakyRelu "onnx.LeakyRelu" (x) [alpha: f32 = 0.01] Floats -> y = x.unless(x.lt(0.0), x * alpha);
    /// `x`, times `slope` where it is negative.
    PRelu "onnx.PRelu" (x, slope) Numbers -> y = x.unless(x.lt(0.0), x * slope);
    /// `x` where it is above `alpha`, and 0 elsewhere.
    ThresholdedRelu "onnx.ThresholdedRelu" (x) [alpha: f32 = 1.0] Floats -> y = x.gt(alpha).select(x, 0.0);
    /// `x`, but `alpha * (exp(x) - 1)` where it is negative.
    Elu "onnx.Elu" (x) [alpha: f32 = 1.0] Floats -> y = x.unless(x.lt(0.0), x.expm1() * alpha);
    /// `x`, but `alpha * (exp(x / alpha) - 1)` where it is negative.
    Celu "onnx.Celu" (x) [alpha: f32 = 1.0] Floats -> y = x.unless(x.lt(0.0), (x / alpha).expm1() * alpha);
    /// `gamma` times what [`Elu`] gives.
    Selu "onnx.Selu" (x) [alpha: f32 = 1.673_263_2, gamma: f32 = 1.050_701] Floats -> y
        = x.unless(x.lt(0.0), x.expm1() * alpha) * gamma;
    /// `1 / (1 + exp(-x))`
    Sigmoid "onnx.Sigmoid" (x) Floats -> y = ((-x).exp() + 1.0).reciprocal();
    /// `alpha * x + beta`, kept between 0 and 1.
    HardSigmoid "onnx.HardSigmoid" (x) [alpha: f32 = 0.2, beta: f32 = 0.5] Floats -> y = hard_sigmoid(x, alpha, beta);
    /// `x` times `x / 6 + 1 / 2`, which is kept between 0 and 1.
    HardSwish "onnx.HardSwish" (x) Floats -> y = x * hard_sigmoid(x, 1.0 / 6.0, 0.5);
    /// `log(exp(x) + 1)`
    Softplus "onnx.Softplus" (x) Floats -> y = softplus(x);
    /// `x / (|x| + 1)`
    Softsign "onnx.Softsign" (input) Floats -> output = input / (input.abs() + 1.0);
    /// `x * tanh(log(exp(x) + 1))`
    Mish "onnx.Mish" (x) Floats -> y = x * softplus(x).tanh();

    /// Whether `a` equals `b`.
    Equal "onnx.Equal" (a, b) All -> c: I1 = a.eq(b);
    /// Whether `a > b`.
    Greater "onnx.Greater" (a, b) Numbers -> c: I1 = a.gt(b);
    /// Whether `a >= b`.
    GreaterOrEqual "onnx.GreaterOrEqual" (a, b) Numbers -> c: I1 = a.ge(b);
    /// Whether `a < b`.
    Less "onnx.Less" (a, b) Numbers -> c: I1 = a.lt(b);
    /// Whether `a <= b`.
    LessOrEqual "onnx.LessOrEqual" (a, b) Numbers -> c: I1 = a.le(b);
    /// Whether `x` is not a number.
    IsNaN "onnx.IsNaN" (x) Floats -> y: I1 = x.is_nan();
    /// Whether `x` is an infinity of a sign that is to be detected.
    IsInf "onnx.IsInf" (x) [detect_negative: i64 = 1, detect_positive: i64 = 1] Floats -> y: I1 = {
        let sought = |detect: f64, infinity: f64| if detect == 0.0 { f64::NAN } else { infinity };
        x.eq(sought(detect_negative, f64::NEG_INFINITY)) | x.eq(sought(detect_positive, f64::INFINITY))
    };
    /// Whether both are true.
    And "onnx.And" (a, b) Booleans -> c = a & b;
    /// Whether either is true.
    Or "onnx.Or" (a, b) Booleans -> c = a | b;
    /// Whether just one is true.
    Xor "onnx.Xor" (a, b) Booleans -> c = a ^ b;
    /// Whether `x` is false.
    Not "onnx.Not" (x) Booleans -> y = !x;

    + Cast, CastLike, Clip, Gelu, Pow, Where
}

fn combined<'f>(terms: impl Iterator<Item = Term<'f>>, operation: Operation) -> Term<'f> {
    terms.reduce(|all, term| all.combine(operation, term)).expect("`infer` has asked for an operand")
}

fn floored_remainder<'f>(a: Term<'f>, b: Term<'f>) -> Term<'f> {
    let rest = a % b;
    rest.unless(rest.ne(0.0) & (rest.lt(0.0) ^ b.lt(0.0)), rest + b)
}

fn hard_sigmoid(x: Term, alpha: f64, beta: f64) -> Term {
    (x * alpha + beta).at_least(0.0).at_most(1.0)
}

/// In the form in which the exponential cannot overflow.
fn softplus(x: Term) -> Term {
    x.at_least(0.0) + (-x.abs()).exp().log1p()
}

/// Converts to the element type that has the number `to` in ONNX.
///
/// Integers wrap around. A float that does not fit an integer type becomes its nearest value, and NaN becomes 0.
#[op("onnx.Cast", traits(Pure), interfaces(Operator))]
pub struct Cast {
    input: Operand<AnyTensor>,
    /// Concerns 8-bit floats alone, which are refused.
    round_mode: Option<Property<Name>>,
    /// Concerns 8-bit floats alone, which are refused.
    #[default(1)]
    saturate: Property<i64>,
    to: Property<i64>,
    output: Output<AnyTensor>,
}

impl Operator for Cast {
    fn infer(&self, ir: &Ir) -> Result<Vec<Type>> {
        let to = self.to(ir);
        let to =
            element_type(ir, to).ok_or_else(|| self.error(ir, format_args!("cannot convert to ONNX's type {to}")))?;
        converted_type(**self, ir, to)
    }

    fn lower(&self, b: &mut Builder) -> Result<Vec<Value>> {
        convert(**self, b)
    }
}

/// Converts as [`Cast`] does, to the element type of `target_type`.
#[op("onnx.CastLike", traits(Pure), interfaces(Operator))]
pub struct CastLike {
    input: Operand<AnyTensor>,
    target_type: Operand<AnyTensor>,
    /// Concerns 8-bit floats alone, which are refused.
    round_mode: Option<Property<Name>>,
    /// Concerns 8-bit floats alone, which are refused.
    #[default(1)]
    saturate: Property<i64>,
    output: Output<AnyTensor>,
}

impl Operator for CastLike {
    fn infer(&self, ir: &Ir) -> Result<Vec<Type>> {
        converted_type(**self, ir, element(ir, self.target_type(ir)))
    }

    fn lower(&self, b: &mut Builder) -> Result<Vec<Value>> {
        convert(**self, b)
    }
}

fn converted_type(op: Op, ir: &Ir, to: Type) -> Result<Vec<Type>> {
    let input = op.operand(ir, 0);
    Takes::All.check(op, ir, element(ir, input))?;
    Ok(vec![tensor_type(ir, shape(ir, input), Takes::All.check(op, ir, to)?)])
}

fn convert(op: Op, b: &mut Builder) -> Result<Vec<Value>> {
    let (input, ty) = (op.operand(b, 0), op.result(b, 0).ty(b));
    Ok(vec![if input.ty(b) == ty { signless(b, input) } else { apply(b, &[input], ty, &|x| x[0]) }])
}

/// Raises `input` to `min` and then lowers it to `max`, where these are given.
#[op("onnx.Clip", traits(Pure), interfaces(Operator))]
pub struct Clip {
    input: Operand<AnyTensor>,
    min: Option<Operand<AnyTensor>>,
    max: Option<Operand<AnyTensor>>,
    output: Output<AnyTensor>,
}

impl Operator for Clip {
    fn infer(&self, ir: &Ir) -> Result<Vec<Type>> {
        broadcast_type(**self, ir, Takes::Numbers.common(**self, ir, &self.operands(ir))?)
    }

    fn lower(&self, b: &mut Builder) -> Result<Vec<Value>> {
        let (has_min, has_max) = (self.min(b).is_some(), self.max(b).is_some());
        lower(**self, b, &|terms| {
            let raised = if has_min { terms[0].at_least(terms[1]) } else { terms[0] };
            if has_max { raised.at_most(terms[terms.len() - 1]) } else { raised }
        })
    }
}

/// `x` times the chance that a standard normal variable is below it.
#[op("onnx.Gelu", traits(Pure), interfaces(Operator))]
pub struct Gelu {
    x: Operand<AnyTensor>,
    /// `"none"`, which is the default, or `"tanh"`.
    approximate: Option<Property<Name>>,
    y: Output<AnyTensor>,
}

impl Gelu {
    fn uses_tanh(self, ir: &Ir) -> Result<bool> {
        let way = self.approximate(ir).map_or("none", |name| name.as_str(ir));
        ensure!(["none", "tanh"].contains(&way), self, ir, "approximates by \"none\" or \"tanh\", not by {way:?}");
        Ok(way == "tanh")
    }
}

impl Operator for Gelu {
    fn infer(&self, ir: &Ir) -> Result<Vec<Type>> {
        self.uses_tanh(ir)?;
        broadcast_type(**self, ir, Takes::Floats.common(**self, ir, &[self.x(ir)])?)
    }

    fn lower(&self, b: &mut Builder) -> Result<Vec<Value>> {
        let uses_tanh = self.uses_tanh(b)?;
        lower(**self, b, &|terms| {
            let x = terms[0];
            let step = match uses_tanh {
                true => ((x + x * x * x * 0.044715) * (FRAC_2_SQRT_PI * FRAC_1_SQRT_2)).tanh(),
                false => (x * FRAC_1_SQRT_2).erf(),
            };
            x * 0.5 * (step + 1.0)
        })
    }
}

/// `x` to the power `y`, which may be of another type. A constant power of 0.5 is the square root.
#[op("onnx.Pow", traits(Pure), interfaces(Operator))]
pub struct Pow {
    x: Operand<AnyTensor>,
    y: Operand<AnyTensor>,
    z: Output<AnyTensor>,
}

impl Pow {
    fn constant_exponent(self, ir: &Ir) -> Option<f64> {
        let exponent = self.y(ir).constant(ir)?.as_dense(ir)?.splat_value(ir)?;
        exponent.as_float(ir).map(|it| it.to_f64()).or_else(|| Some(exponent.as_i64(ir)? as f64))
    }
}

impl Operator for Pow {
    fn infer(&self, ir: &Ir) -> Result<Vec<Type>> {
        Takes::Numbers.common(**self, ir, &[self.y(ir)])?;
        broadcast_type(**self, ir, Takes::Numbers.common(**self, ir, &[self.x(ir)])?)
    }

    fn lower(&self, b: &mut Builder) -> Result<Vec<Value>> {
        let (x, ty) = (self.x(b), self.z(b).ty(b));
        match self.constant_exponent(b) {
            Some(0.5) => Ok(vec![apply(b, &[x], ty, &|x| x[0].floating().sqrt())]),
            Some(2.0) => Ok(vec![apply(b, &[x], ty, &|x| x[0] * x[0])]),
            Some(3.0) => Ok(vec![apply(b, &[x], ty, &|x| x[0] * x[0] * x[0])]),
            _ => lower(**self, b, &|terms| terms[0].pow(terms[1])),
        }
    }
}

/// `x` where the condition is true, and `y` elsewhere.
#[op("onnx.Where", traits(Pure), interfaces(Operator))]
pub struct Where {
    condition: Operand<AnyTensor>,
    x: Operand<AnyTensor>,
    y: Operand<AnyTensor>,
    output: Output<AnyTensor>,
}

impl Operator for Where {
    fn infer(&self, ir: &Ir) -> Result<Vec<Type>> {
        ensure!(element(ir, self.condition(ir)) == Type::I1, self, ir, "needs booleans as its condition");
        broadcast_type(**self, ir, Takes::All.common(**self, ir, &[self.x(ir), self.y(ir)])?)
    }

    fn lower(&self, b: &mut Builder) -> Result<Vec<Value>> {
        lower(**self, b, &|terms| terms[0].select(terms[1], terms[2]))
    }
}
