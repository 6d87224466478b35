//! The bodies of operators as Rust expressions. Each step makes the `arith` or `math` op that suits its numbers.
//!
//! No step can trap or give poison, whatever the numbers are.

use std::cell::RefCell;
use std::ops;

use stratir::prelude::*;
use stratir_dialects::arith::{self, AtomicRmwKind as Combiner, CmpFPredicate, CmpIPredicate};
use stratir_dialects::math;
use stratir_ir::Signedness;
use stratir_tensor::linalg;

use crate::operator::{element, map, signless_type};

/// The element types that an operator takes.
#[derive(Clone, Copy)]
pub(super) enum Takes {
    Floats,
    Numbers,
    Booleans,
    All,
}

impl Takes {
    pub fn check(self, op: Op, ir: &Ir, ty: Type) -> Result<Type> {
        let is_float = [Type::F16, Type::BF16, Type::F32, Type::F64].contains(&ty);
        let is_number = is_float || matches!(ty.integer_width(ir), Some(8 | 16 | 32 | 64));
        let (fits, wanted) = match self {
            Self::Floats => (is_float, "floats of 16 to 64 bits"),
            Self::Numbers => (is_number, "integers of 8 to 64 bits or floats of 16 to 64"),
            Self::Booleans => (ty == Type::I1, "booleans"),
            Self::All => (is_number || ty == Type::I1, "booleans, integers of 8 to 64 bits or floats of 16 to 64"),
        };
        ensure!(fits, op, ir, "works on {wanted}, not on `{}`", ty.display(ir));
        Ok(ty)
    }

    /// The one element type that all of `tensors` must have.
    pub fn common(self, op: Op, ir: &Ir, tensors: &[Value]) -> Result<Type> {
        let mut types = tensors.iter().map(|&tensor| element(ir, tensor));
        let first = types.next().ok_or_else(|| op.error(ir, "needs an operand"))?;
        match types.find(|&other| other != first) {
            Some(other) => {
                Err(op.error(ir, format_args!("mixes elements of `{}` and `{}`", first.display(ir), other.display(ir))))
            }
            None => self.check(op, ir, first),
        }
    }
}

/// How the bits of a number are read. Booleans are unsigned.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sort {
    Float,
    Signed,
    Unsigned,
}

/// An ONNX element type, which remembers the sign that the lowered type has lost.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Number {
    pub sort: Sort,
    pub lowered: Type,
    width: u32,
}

impl Number {
    pub const BOOL: Self = Self { sort: Sort::Unsigned, lowered: Type::I1, width: 1 };
    pub const I64: Self = Self { sort: Sort::Signed, lowered: Type::I64, width: 64 };
    pub const F32: Self = Self { sort: Sort::Float, lowered: Type::F32, width: 32 };
    pub const F64: Self = Self { sort: Sort::Float, lowered: Type::F64, width: 64 };

    /// The elements of a tensor type.
    pub fn of(context: &Context, tensor: Type) -> Self {
        let element = tensor.scalar(context);
        let sort = match element.signedness(context) {
            None => Sort::Float,
            Some(sign) if sign == Signedness::Unsigned || element == Type::I1 => Sort::Unsigned,
            Some(_) => Sort::Signed,
        };
        Self { sort, lowered: signless_type(context, element), width: element.bit_width(context).unwrap_or(0) }
    }

    pub fn is_float(self) -> bool {
        self.sort == Sort::Float
    }

    /// What arithmetic on these numbers is done in: short floats are only stored.
    pub fn working(self) -> Self {
        if self.is_float() && self.width < 32 { Self::F32 } else { self }
    }

    /// The widest type of the same sort.
    pub fn widest(self) -> Self {
        if self.is_float() { Self::F64 } else { Self { sort: self.sort, ..Self::I64 } }
    }

    /// The constant that leaves any number as it is under `operation`.
    pub fn identity(self, b: &mut impl Build, operation: Operation) -> Value {
        let identity = operation.on(self).identity(b, self.lowered).expect("the combiner suits the type");
        arith::Constant::build(b, identity)
    }
}

/// An associative operation, in its forms for each [`Sort`].
#[derive(Clone, Copy)]
pub(super) struct Operation([Combiner; 3]);

impl Operation {
    pub const ADD: Self = Self([Combiner::AddF, Combiner::AddI, Combiner::AddI]);
    pub const MUL: Self = Self([Combiner::MulF, Combiner::MulI, Combiner::MulI]);
    pub const MAX: Self = Self([Combiner::MaximumF, Combiner::MaxS, Combiner::MaxU]);
    pub const MIN: Self = Self([Combiner::MinimumF, Combiner::MinS, Combiner::MinU]);
    /// A maximum that skips NaNs, which takes fewer instructions.
    pub const MAX_NUMBER: Self = Self([Combiner::MaxNumF, Combiner::MaxS, Combiner::MaxU]);

    fn on(self, number: Number) -> Combiner {
        self.0[number.sort as usize]
    }
}

/// A number within a formula. The two sides of an operation have one type, and an `f64` takes that of the other side.
#[derive(Clone, Copy)]
pub(super) struct Term<'f> {
    pub value: Value,
    pub number: Number,
    builder: &'f RefCell<Builder<'f>>,
}

/// Makes the ops of a formula in the body of a structured op. It gets the elements in their working types.
pub(super) fn write<const N: usize>(
    b: &mut Builder,
    elements: &[Value],
    numbers: &[Number],
    formula: impl for<'f> FnOnce(&[Term<'f>]) -> [Term<'f>; N],
) -> [Value; N] {
    let (point, location) = (b.cursor().point, b.location());
    let builder = &RefCell::new(Builder::new(b.ir_mut(), point, location));
    let terms = elements.iter().zip(numbers).map(|(&value, &number)| Term { value, number, builder });
    formula(&terms.map(|term| term.to(term.number.working())).collect::<Vec<_>>()).map(|term| term.value)
}

/// The element types of some tensors.
pub(super) fn numbers(ir: &Ir, tensors: &[Value]) -> Vec<Number> {
    tensors.iter().map(|tensor| Number::of(ir, tensor.ty(ir))).collect()
}

/// A tensor of type `ty`, to whose elements the values of `formula` are converted. The inputs are broadcast.
pub(super) fn apply(
    b: &mut Builder,
    inputs: &[Value],
    ty: Type,
    formula: &dyn for<'f> Fn(&[Term<'f>]) -> Term<'f>,
) -> Value {
    let (numbers, result) = (numbers(b, inputs), Number::of(b, ty));
    map(b, inputs, ty, |b, elements| write(b, elements, &numbers, |terms| [formula(terms).to(result)])[0])
}

/// The second side of an operation.
pub(super) trait Side<'f>: Copy {
    fn beside(self, other: Term<'f>) -> Term<'f>;
}

impl<'f> Side<'f> for Term<'f> {
    fn beside(self, _: Self) -> Self {
        self
    }
}

impl<'f> Side<'f> for f64 {
    fn beside(self, other: Term<'f>) -> Term<'f> {
        let ty = other.number.lowered;
        match other.number.sort {
            Sort::Float => other.make(|b| arith::Constant::float(b, ty, self)),
            _ => other.make(|b| arith::Constant::integer(b, ty, self as i64)),
        }
    }
}

macro_rules! functions {
    ($($method:ident $op:ident),*) => {$(
        pub fn $method(self) -> Self {
            self.make(|b| math::$op::build(b, self.value))
        }
    )*};
}

macro_rules! comparisons {
    ($($method:ident $float:ident $signed:ident $unsigned:ident),*) => {$(
        pub fn $method(self, other: impl Side<'f>) -> Self {
            let (x, y) = (self.value, other.beside(self).value);
            self.make_as(Number::BOOL, |b| match self.number.sort {
                Sort::Float => arith::CmpF::build(b, CmpFPredicate::$float, x, y),
                Sort::Signed => arith::CmpI::build(b, CmpIPredicate::$signed, x, y),
                Sort::Unsigned => arith::CmpI::build(b, CmpIPredicate::$unsigned, x, y),
            })
        }
    )*};
}

impl<'f> Term<'f> {
    functions!(exp Exp, expm1 ExpM1, log Log, log1p Log1p, sqrt Sqrt, erf Erf, floor Floor, ceil Ceil, round RoundEven);
    functions!(sin Sin, cos Cos, tan Tan, asin Asin, acos Acos, atan Atan, sinh Sinh, cosh Cosh, tanh Tanh);
    functions!(asinh Asinh, acosh Acosh, atanh Atanh);
    comparisons!(eq Oeq Eq Eq, ne Une Ne Ne, lt Olt Slt Ult, le Ole Sle Ule, gt Ogt Sgt Ugt, ge Oge Sge Uge);

    fn make_as(self, number: Number, build: impl FnOnce(&mut Builder<'f>) -> Value) -> Self {
        Self { value: build(&mut self.builder.borrow_mut()), number, ..self }
    }

    fn make(self, build: impl FnOnce(&mut Builder<'f>) -> Value) -> Self {
        self.make_as(self.number, build)
    }

    /// A constant of this term's type.
    pub fn constant(self, value: f64) -> Self {
        value.beside(self)
    }

    /// How far a loop of the op has come.
    pub fn position(self, dimension: usize) -> Self {
        self.make_as(Number::I64, |b| {
            let index = linalg::Index::build(b, dimension as i64);
            arith::IndexCast::build(b, Type::I64, index)
        })
    }

    pub fn combine(self, operation: Operation, other: impl Side<'f>) -> Self {
        let other = other.beside(self);
        self.make(|b| operation.on(self.number).combine(b, self.value, other.value))
    }

    pub fn select(self, then: Self, otherwise: impl Side<'f>) -> Self {
        let otherwise = otherwise.beside(then);
        then.make(|b| arith::Select::build(b, self.value, then.value, otherwise.value))
    }

    /// This number, but `other` where `condition` holds.
    pub fn unless(self, condition: Self, other: impl Side<'f>) -> Self {
        condition.select(other.beside(self), self)
    }

    /// Keeps a NaN, and is one instruction on most processors, which a maximum is not.
    pub fn at_least(self, bound: impl Side<'f>) -> Self {
        let bound = bound.beside(self);
        self.unless(self.lt(bound), bound)
    }

    pub fn at_most(self, bound: impl Side<'f>) -> Self {
        let bound = bound.beside(self);
        self.unless(self.gt(bound), bound)
    }

    pub fn is_nan(self) -> Self {
        self.ne(self)
    }

    pub fn abs(self) -> Self {
        match self.number.sort {
            Sort::Float => self.make(|b| math::AbsF::build(b, self.value)),
            Sort::Signed => self.unless(self.lt(0.0), -self),
            Sort::Unsigned => self,
        }
    }

    /// An integer as an `f64`, and a float as it is.
    pub fn floating(self) -> Self {
        if self.number.is_float() { self } else { self.to(Number::F64) }
    }

    pub fn reciprocal(self) -> Self {
        self.constant(1.0) / self
    }

    /// `self` to the power of a number of any type.
    pub fn pow(self, exponent: Self) -> Self {
        if !self.number.is_float() && !exponent.number.is_float() {
            return self.integer_pow(exponent);
        }
        let number =
            if self.number == Number::F32 && exponent.number != Number::F64 { Number::F32 } else { Number::F64 };
        let (base, exponent) = (self.to(number), exponent.to(number));
        base.make(|b| math::PowF::build(b, base.value, exponent.value))
    }

    /// Squares and multiplies. Only -1, 0 and 1 have a 64th power that fits, and for them the parity is all that counts.
    fn integer_pow(self, exponent: Self) -> Self {
        let is_negative = exponent.lt(0.0);
        let bits = exponent.unless(is_negative | exponent.gt(63.0), (exponent & 1.0) | 62.0);
        let (mut power, mut square) = (self.constant(1.0), self);
        for bit in [1.0, 2.0, 4.0, 8.0, 16.0, 32.0] {
            (power, square) = (power.unless((bits & bit).ne(0.0), power * square), square * square);
        }
        power.unless(is_negative & self.abs().ne(1.0), 0.0)
    }

    /// Converts to another type. An integer wraps, a float that does not fit an integer saturates, and NaN becomes 0.
    pub fn to(self, number: Number) -> Self {
        let (from, ty, x) = (self.number, number.lowered, self.value);
        let grows = from.width < number.width;
        let build = match (from.sort, number.sort) {
            _ if from.lowered == ty => return Self { number, ..self },
            _ if number == Number::BOOL => return self.ne(0.0),
            (Sort::Float, Sort::Float) if grows => arith::ExtF::build,
            (Sort::Float, Sort::Float) if from.width == number.width => return self.to(Number::F32).to(number),
            (Sort::Float, Sort::Float) => arith::TruncF::build,
            (Sort::Float, _) => return self.saturate(number),
            (Sort::Signed, Sort::Float) => arith::SIToFP::build,
            (Sort::Unsigned, Sort::Float) => arith::UIToFP::build,
            (Sort::Signed, _) if grows => arith::ExtSI::build,
            (Sort::Unsigned, _) if grows => arith::ExtUI::build,
            _ => arith::TruncI::build,
        };
        self.make_as(number, |b| build(b, ty, x))
    }

    fn saturate(self, number: Number) -> Self {
        let is_signed = number.sort == Sort::Signed;
        // A power of two is exact in every working type, which the greatest integer is not.
        let end = 2f64.powi((number.width - u32::from(is_signed)) as i32);
        let is_above = self.ge(end);
        let fitting = self.lt(end).select(self.at_least(if is_signed { -end } else { 0.0 }), 0.0);
        let build = if is_signed { arith::FPToSI::build } else { arith::FPToUI::build };
        let whole = self.make_as(number, |b| build(b, number.lowered, fitting.value));
        whole.unless(is_above, whole.make(|b| number.identity(b, Operation::MIN)))
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident |$x:ident, $y:ident| $result:expr;)*) => {$(
        impl<'f, S: Side<'f>> ops::$trait<S> for Term<'f> {
            type Output = Self;

            fn $method(self, other: S) -> Self {
                let ($x, $y) = (self, other.beside(self));
                $result
            }
        }
    )*};
}

operators! {
    Add add |x, y| x.combine(Operation::ADD, y);
    Mul mul |x, y| x.combine(Operation::MUL, y);
    Sub sub |x, y| x.make(|b| (if x.number.is_float() { arith::SubF::build } else { arith::SubI::build })(b, x.value, y.value));
    Div div |x, y| divide(x, y);
    Rem rem |x, y| match x.number.sort {
        Sort::Float => x.make(|b| arith::RemF::build(b, x.value, y.value)),
        _ => (x - x / y * y).unless(y.eq(0.0), 0.0),
    };
    BitAnd bitand |x, y| x.make(|b| arith::AndI::build(b, x.value, y.value));
    BitOr bitor |x, y| x.make(|b| arith::OrI::build(b, x.value, y.value));
    BitXor bitxor |x, y| x.make(|b| arith::XOrI::build(b, x.value, y.value));
}

/// An integer divided by zero is zero, and the least one divided by -1 wraps.
fn divide<'f>(x: Term<'f>, y: Term<'f>) -> Term<'f> {
    if x.number.is_float() {
        return x.make(|b| arith::DivF::build(b, x.value, y.value));
    }
    // For -1, 0 and 1 the product is the quotient.
    let is_signed = x.number.sort == Sort::Signed;
    let is_trivial = if is_signed { y.eq(0.0) | y.eq(-1.0) } else { y.eq(0.0) };
    let (divisor, build) =
        (y.unless(is_trivial, 1.0), if is_signed { arith::DivSI::build } else { arith::DivUI::build });
    is_trivial.select(x * y, x.make(|b| build(b, x.value, divisor.value)))
}

impl ops::Neg for Term<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        if self.number.is_float() {
            self.make(|b| arith::NegF::build(b, self.value))
        } else {
            self.constant(0.0) - self
        }
    }
}

impl ops::Not for Term<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self ^ 1.0
    }
}
