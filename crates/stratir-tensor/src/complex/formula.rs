//! Writing float arithmetic as Rust expressions. Each operator makes one op, in the order in which Rust evaluates.

use std::cell::{Cell, RefCell};
use std::ops;

use stratir::prelude::*;
use stratir_dialects::arith::{self, CmpFPredicate, FastMath};
use stratir_dialects::math;
use stratir_ir::{OpDefinition, TypeKind};
use stratir_llvm::dialect as llvm;

use super::ops::{Create, Im, Re, part_of};

type Kind = &'static OpDefinition;

/// The dialects that a formula is written in. Only what a division needs can be written in LLVM's.
#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    Standard,
    Llvm,
}

/// Makes the ops of one formula, all on floats of one type.
pub struct Formula<'a> {
    builder: RefCell<Builder<'a>>,
    target: Target,
    part: Type,
    flags: Cell<FastMath>,
}

/// A float, a boolean or a complex number within a formula.
#[derive(Clone, Copy)]
pub struct Term<'f, 'a> {
    pub value: Value,
    pub formula: &'f Formula<'a>,
}

impl<'a> Formula<'a> {
    /// A formula that goes before `op`, with its fast-math flags and the precision of its first operand.
    pub fn replacing(op: Op, ir: &'a mut Ir, target: Target) -> Option<Self> {
        let part = part_of(ir, op.operand(ir, 0).ty(ir))?;
        let flags = op.property(ir, "fastmath").and_then(|flags| FastMath::decode(ir, flags));
        let flags = Cell::new(flags.unwrap_or(FastMath::NONE));
        Some(Self { builder: RefCell::new(Builder::before(ir, op)), target, part, flags })
    }

    pub fn term(&self, value: Value) -> Term<'_, 'a> {
        Term { value, formula: self }
    }

    /// The term for an op that is made by hand. `build` is given the type of the floats.
    pub fn build(&self, build: impl FnOnce(&mut Builder, Type) -> Value) -> Term<'_, 'a> {
        self.term(build(&mut self.builder.borrow_mut(), self.part))
    }

    pub fn constant(&self, value: f64) -> Term<'_, 'a> {
        self.build(|builder, ty| match self.target {
            Target::Standard => arith::Constant::float(builder, ty, value),
            Target::Llvm => llvm::Constant::float(builder, ty, value),
        })
    }

    pub fn assumes_finite(&self) -> bool {
        self.flags.get().contains(FastMath::NNAN | FastMath::NINF)
    }

    /// Writes with no fast-math flags.
    pub fn strictly<T>(&self, write: impl FnOnce() -> T) -> T {
        self.with_flags(FastMath::NONE, write)
    }

    /// Writes steps that may meet NaN or infinity even if the operands and the result are finite.
    pub fn unbounded<T>(&self, write: impl FnOnce() -> T) -> T {
        let kept = self.flags.get().number() & !(FastMath::NNAN | FastMath::NINF).number();
        self.with_flags(FastMath::from_number(kept).unwrap_or(FastMath::NONE), write)
    }

    fn with_flags<T>(&self, flags: FastMath, write: impl FnOnce() -> T) -> T {
        let outer = self.flags.replace(flags);
        let result = write();
        self.flags.set(outer);
        result
    }

    fn choose<Standard: OpKind, Llvm: OpKind>(&self) -> Kind {
        if self.target == Target::Standard { Standard::definition() } else { Llvm::definition() }
    }

    /// An op with the current flags, whose result is of the type of its operands.
    fn float_op(&self, kind: Kind, operands: &[Value]) -> Term<'_, 'a> {
        self.build(|builder, ty| {
            let mut state = OpState::new(kind, builder.location());
            (state.operands, state.result_types) = (operands.into(), Types::from_elem(ty, 1));
            let op = builder.insert(&state);
            self.set_flags(builder, op)
        })
    }

    fn set_flags(&self, builder: &mut Builder, op: Op) -> Value {
        let flags = self.flags.get();
        if flags != FastMath::NONE {
            let (name, flags) = match self.target {
                Target::Standard => ("fastmath", FastMath::encode(builder, flags)),
                Target::Llvm => ("fastmathFlags", llvm::FastmathFlags::encode(builder, flags.into())),
            };
            op.set_attribute(builder, name, flags);
        }
        op.result(builder, 0)
    }
}

macro_rules! functions {
    ($($method:ident($($other:ident),*) $standard:ty $(| $llvm:ty)?;)*) => {$(
        pub fn $method(self $(, $other: Self)*) -> Self {
            let kind = functions!(@kind self $standard $(| $llvm)?);
            self.formula.float_op(kind, &[self.value $(, $other.value)*])
        }
    )*};
    (@kind $term:ident $standard:ty) => { <$standard>::definition() };
    (@kind $term:ident $standard:ty | $llvm:ty) => { $term.formula.choose::<$standard, $llvm>() };
}

impl Term<'_, '_> {
    functions! {
        abs() math::AbsF | llvm::FAbs;
        copysign(sign) math::CopySign | llvm::CopySign;
        sqrt() math::Sqrt | llvm::Sqrt;
        atan2(x) math::Atan2;
        cos() math::Cos;
        exp() math::Exp;
        expm1() math::ExpM1;
        fma(factor, addend) math::Fma;
        log() math::Log;
        log1p() math::Log1p;
        max(other) arith::MaximumF;
        min(other) arith::MinimumF;
        pow(exponent) math::PowF;
        rsqrt() math::Rsqrt;
        sin() math::Sin;
    }

    /// Compares two floats.
    pub fn is(self, predicate: CmpFPredicate, other: Self) -> Self {
        self.formula.build(|builder, _| {
            let same = llvm::FCmpPredicate::from_keyword(predicate.keyword());
            let op = match same.filter(|_| self.formula.target == Target::Llvm) {
                Some(predicate) => *llvm::FCmp::create(builder, predicate, self.value, other.value),
                None => *arith::CmpF::create(builder, predicate, self.value, other.value),
            };
            self.formula.set_flags(builder, op)
        })
    }

    pub fn is_nan(self) -> Self {
        self.is(CmpFPredicate::Uno, self)
    }

    pub fn select(self, then: Self, otherwise: Self) -> Self {
        self.formula.build(|builder, _| match self.formula.target {
            Target::Standard => arith::Select::build(builder, self.value, then.value, otherwise.value),
            Target::Llvm => llvm::Select::build(builder, self.value, then.value, otherwise.value),
        })
    }

    pub fn re(self) -> Self {
        self.formula.build(|builder, _| match self.formula.target {
            Target::Standard => Re::build(builder, self.value),
            Target::Llvm => llvm::ExtractValue::at(builder, self.value, &[0]),
        })
    }

    pub fn im(self) -> Self {
        self.formula.build(|builder, _| match self.formula.target {
            Target::Standard => Im::build(builder, self.value),
            Target::Llvm => llvm::ExtractValue::at(builder, self.value, &[1]),
        })
    }

    pub fn parts(self) -> (Self, Self) {
        (self.re(), self.im())
    }

    /// The complex number `self + im i`.
    pub fn with_im(self, im: Self) -> Self {
        self.formula.build(|builder, part| {
            let ty = Type::new(builder, TypeKind::Complex(part));
            Create::build(builder, ty, self.value, im.value)
        })
    }
}

macro_rules! operators {
    (floats: $($trait:ident $method:ident $standard:ident $llvm:ident),*;
     booleans: $($bit_trait:ident $bit_method:ident $bit_standard:ident $bit_llvm:ident),*) => {
        $(impl ops::$trait for Term<'_, '_> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.formula.float_op(self.formula.choose::<arith::$standard, llvm::$llvm>(), &[self.value, other.value])
            }
        })*
        $(impl ops::$bit_trait for Term<'_, '_> {
            type Output = Self;

            fn $bit_method(self, other: Self) -> Self {
                self.formula.build(|builder, _| match self.formula.target {
                    Target::Standard => arith::$bit_standard::build(builder, self.value, other.value),
                    Target::Llvm => llvm::$bit_llvm::build(builder, self.value, other.value),
                })
            }
        })*
    };
}

operators! {
    floats: Add add AddF FAdd, Sub sub SubF FSub, Mul mul MulF FMul, Div div DivF FDiv;
    booleans: BitAnd bitand AndI And, BitOr bitor OrI Or, BitXor bitxor XOrI Xor
}

impl ops::Neg for Term<'_, '_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.formula.float_op(self.formula.choose::<arith::NegF, llvm::FNeg>(), &[self.value])
    }
}
