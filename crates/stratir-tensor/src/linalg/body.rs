//! The bodies that named ops imply.

use stratir::prelude::*;
use stratir_dialects::arith;

use super::structured::element;
use super::{ElementwiseKind as Function, Index, TypeFn, Yield};

/// What a named op computes from one element of each operand. Inputs are converted to the output's type where it says
/// so, as the op's `cast` directs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Body {
    /// A function of the inputs.
    Apply(Function),
    /// The input.
    Move,
    /// The input, which is a scalar.
    Fill,
    /// The input, converted.
    Convert,
    /// `out + a * b`, converted.
    MultiplyAdd,
    /// `out + (a - a_zero) * (b - b_zero)`, converted.
    Quantized,
    /// A function of the output and the first input, converted. The second only gives the window its shape.
    Pool(Function),
    /// A number between two bounds that follows from a seed and the indices.
    Random,
}

impl Body {
    pub fn input_count(self) -> usize {
        match self {
            Self::Apply(function) => function.arity(),
            Self::Move | Self::Fill | Self::Convert => 1,
            Self::MultiplyAdd | Self::Pool(_) => 2,
            Self::Random => 3,
            Self::Quantized => 4,
        }
    }

    pub fn check_operand_counts(self, op: Op, ir: &Ir) -> Result<()> {
        let [inputs, outputs] = [0, 1].map(|field| op.field_range(ir, Field::Operand(field)).len());
        let wanted = self.input_count();
        ensure!(
            (inputs, outputs) == (wanted, 1),
            op,
            ir,
            "takes {wanted} in `ins` and 1 in `outs`, but has {inputs} and {outputs}"
        );
        Ok(())
    }

    /// Gives `op` this body, unless its operands do not suit that.
    pub fn fill(self, op: Op, ir: &mut Ir) -> Result<()> {
        self.check_operand_counts(op, ir)?;
        let is_unsigned = matches!(self, Self::Pool(Function::MaxUnsigned | Function::MinUnsigned))
            || op.property(ir, "cast").and_then(|cast| TypeFn::decode(ir, cast)) == Some(TypeFn::CastUnsigned);
        let block = add_block(op, ir);
        let arguments = block.arguments(ir);
        let mut scalars = Scalars { b: Builder::at_end(ir, block), op, is_unsigned };
        let result = scalars.compute(self, &arguments)?;
        Yield::create(&mut scalars.b, &[result]);
        Ok(())
    }
}

/// Gives a structured op an empty block that takes an element of each operand.
pub fn add_block(op: Op, ir: &mut Ir) -> Block {
    let types: Types = op.operands(ir).into_iter().map(|operand| element(ir, operand)).collect();
    op.region(ir, 0).add_block(ir, &types)
}

/// Builds arithmetic in the body of `op`, choosing each op by the type of its operands.
struct Scalars<'a> {
    b: Builder<'a>,
    op: Op,
    is_unsigned: bool,
}

impl Scalars<'_> {
    fn compute(&mut self, body: Body, arguments: &[Value]) -> Result<Value> {
        let (&out, inputs) = arguments.split_last().expect("there is an output");
        let ty = out.ty(&self.b);
        match body {
            Body::Apply(function) => self.apply(function, inputs),
            Body::Move | Body::Fill => Ok(inputs[0]),
            Body::Convert => self.convert(inputs[0], ty),
            Body::MultiplyAdd | Body::Quantized => {
                let mut factors = Values::new();
                for side in 0..2 {
                    let mut factor = self.convert(inputs[side], ty)?;
                    if let Some(&zero_point) = inputs.get(side + 2) {
                        let zero_point = self.convert(zero_point, ty)?;
                        factor = self.apply(Function::Sub, &[factor, zero_point])?;
                    }
                    factors.push(factor);
                }
                let product = self.apply(Function::Mul, &factors)?;
                self.apply(Function::Add, &[out, product])
            }
            Body::Pool(function) => {
                let input = self.convert(inputs[0], ty)?;
                self.apply(function, &[out, input])
            }
            Body::Random => self.random(inputs[0], inputs[1], inputs[2], ty),
        }
    }

    /// Two rounds of the linear congruential generator of C's `rand`, one for each index.
    fn random(&mut self, min: Value, max: Value, seed: Value, ty: Type) -> Result<Value> {
        let half_range = self.constant(i32::MAX.into(), Type::F64)?;
        let (column, row) = (self.index(1)?, self.index(0)?);
        let mut state = seed;
        for index in [row, column] {
            state = self.apply(Function::Add, &[index, state])?;
            for (function, operand) in [(Function::Mul, 1_103_515_245), (Function::Add, 12345)] {
                let operand = self.constant(operand, Type::I32)?;
                state = self.apply(function, &[state, operand])?;
            }
        }
        let state = self.convert(state, Type::F64)?;
        let natural = self.apply(Function::Add, &[half_range, state])?;
        let range = self.apply(Function::Sub, &[max, min])?;
        let unit = arith::Constant::float(&mut self.b, Type::F64, 2.328_306_4e-10);
        let step = self.apply(Function::Mul, &[range, unit])?;
        let offset = self.apply(Function::Mul, &[natural, step])?;
        let result = self.apply(Function::Add, &[offset, min])?;
        self.convert(result, ty)
    }

    fn constant(&mut self, value: i64, ty: Type) -> Result<Value> {
        let value = arith::Constant::integer(&mut self.b, Type::I64, value);
        self.convert(value, ty)
    }

    fn index(&mut self, dimension: i64) -> Result<Value> {
        let index = Index::build(&mut self.b, dimension);
        self.convert(index, Type::I32)
    }

    fn apply(&mut self, function: Function, operands: &[Value]) -> Result<Value> {
        let b = &mut self.b;
        let (x, ty) = (operands[0], operands[operands.len() - 1].ty(b));
        let is_uniform = x.ty(b) == ty;
        let name = match function {
            Function::Select => return Ok(self.emit("arith.select", operands, ty)),
            _ if !is_uniform => None,
            Function::Square if ty.is_float(b) => return Ok(arith::MulF::build(b, x, x)),
            Function::Reciprocal if ty.is_float(b) => {
                let one = arith::Constant::float(b, ty, 1.0);
                return Ok(arith::DivF::build(b, one, x));
            }
            _ if ty.is_float(b) => on_floats(function),
            _ if matches!(ty.kind(b), TypeKind::Complex(_)) => on_complex(function),
            _ => ty.integer_width(b).and_then(|width| on_integers(function, width == 1)),
        };
        let Some(name) = name else {
            let types: Types = operands.iter().map(|operand| operand.ty(b)).collect();
            let (function, types) = (function.keyword(), Type::list(b, &types));
            return Err(self.op.error(b, format_args!("cannot apply `{function}` to elements of types {types}")));
        };
        Ok(self.emit(name, operands, ty))
    }

    fn convert(&mut self, value: Value, to: Type) -> Result<Value> {
        let b = &self.b;
        let from = value.ty(b);
        let by_sign = |signed, unsigned| if self.is_unsigned { unsigned } else { signed };
        let widening = to.bit_width(b).cmp(&from.bit_width(b));
        let name =
            match (from.kind(b), to.kind(b)) {
                _ if from == to => return Ok(value),
                (_, &TypeKind::Complex(part)) => return self.make_complex(value, part, to),
                _ if from == Type::INDEX && to.integer_width(b).is_some() => "arith.index_cast",
                _ if from.is_float(b) && to.integer_width(b).is_some() => by_sign("arith.fptosi", "arith.fptoui"),
                _ if from.integer_width(b).is_some() && to.is_float(b) => by_sign("arith.sitofp", "arith.uitofp"),
                _ if from.is_float(b) && to.is_float(b) && widening.is_ne() => {
                    if widening.is_gt() {
                        "arith.extf"
                    } else {
                        "arith.truncf"
                    }
                }
                _ if from.integer_width(b).and(to.integer_width(b)).is_some() && widening.is_ne() => {
                    if widening.is_gt() { by_sign("arith.extsi", "arith.extui") } else { "arith.trunci" }
                }
                _ => {
                    return Err(self
                        .op
                        .error(b, format_args!("cannot convert `{}` to `{}`", from.display(b), to.display(b))));
                }
            };
        Ok(self.emit(name, &[value], to))
    }

    fn make_complex(&mut self, value: Value, part: Type, to: Type) -> Result<Value> {
        let parts = if let &TypeKind::Complex(old) = value.ty(&self.b).kind(&self.b) {
            let [real, imaginary] = ["complex.re", "complex.im"].map(|name| self.emit(name, &[value], old));
            [self.convert(real, part)?, self.convert(imaginary, part)?]
        } else {
            [self.convert(value, part)?, arith::Constant::zero(&mut self.b, part)]
        };
        Ok(self.emit("complex.create", &parts, to))
    }

    fn emit(&mut self, name: &str, operands: &[Value], ty: Type) -> Value {
        let mut state = OpState::named(&self.b, name, self.b.location());
        (state.operands, state.result_types) = (operands.into(), [ty][..].into());
        self.b.insert(&state).result(&self.b, 0)
    }
}

fn on_floats(function: Function) -> Option<&'static str> {
    Some(match function {
        Function::Exp => "math.exp",
        Function::Log => "math.log",
        Function::Abs => "math.absf",
        Function::Ceil => "math.ceil",
        Function::Floor => "math.floor",
        Function::Negf => "arith.negf",
        Function::Round => "math.round",
        Function::Sqrt => "math.sqrt",
        Function::Rsqrt => "math.rsqrt",
        Function::Tanh => "math.tanh",
        Function::Erf => "math.erf",
        Function::Add => "arith.addf",
        Function::Sub => "arith.subf",
        Function::Mul => "arith.mulf",
        Function::Div => "arith.divf",
        Function::MaxSigned | Function::MaxUnsigned => "arith.maximumf",
        Function::MinSigned | Function::MinUnsigned => "arith.minimumf",
        Function::Powf => "math.powf",
        _ => return None,
    })
}

fn on_integers(function: Function, is_bool: bool) -> Option<&'static str> {
    Some(match function {
        Function::Add if is_bool => "arith.ori",
        Function::Mul if is_bool => "arith.andi",
        Function::Add => "arith.addi",
        Function::Mul => "arith.muli",
        Function::Sub if !is_bool => "arith.subi",
        Function::Div if !is_bool => "arith.divsi",
        Function::DivUnsigned if !is_bool => "arith.divui",
        Function::MaxSigned => "arith.maxsi",
        Function::MinSigned => "arith.minsi",
        Function::MaxUnsigned => "arith.maxui",
        Function::MinUnsigned => "arith.minui",
        _ => return None,
    })
}

fn on_complex(function: Function) -> Option<&'static str> {
    Some(match function {
        Function::Add => "complex.add",
        Function::Sub => "complex.sub",
        Function::Mul => "complex.mul",
        Function::Div => "complex.div",
        _ => return None,
    })
}
