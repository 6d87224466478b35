//! Constants, which are ops here though LLVM writes them in place.

use stratir::prelude::*;
use stratir_ir::ConstantValue;

use super::family;
use crate::dialect::constraints::Compatible;
use crate::dialect::{DsoLocalEquivalentValue, Pointer, PoisonValue, Token, UndefValue, ZeroValue, verify};

/// A number, a vector or array of numbers, a string, or a struct given as a list of its fields.
///
/// The result's type decides: an integer is cut or extended to it, and a float whose format LLVM lacks
/// gives its bits as an integer.
///
/// ```mlir
/// %one = llvm.mlir.constant(1 : index) : i64
/// %ramp = llvm.mlir.constant(dense<[0.0, 1.0]> : vector<2xf32>) : vector<2xf32>
/// ```
#[op(
    "llvm.mlir.constant",
    traits(Pure, ConstantLike),
    format = "`(` $value `)` attr-dict `:` type($res)",
    verify = verify::constant
)]
pub struct Constant {
    value: Property<Attribute>,
    res: Output<Compatible>,
}

impl Constant {
    /// An integer of type `ty`, or a vector with it in each lane.
    #[track_caller]
    pub fn integer(builder: &mut impl Build, ty: Type, value: i64) -> Value {
        Self::splat(builder, ty, Attribute::integer(builder, ty.scalar(builder), value))
    }

    /// The nearest float of type `ty`, or a vector with it in each lane.
    #[track_caller]
    pub fn float(builder: &mut impl Build, ty: Type, value: f64) -> Value {
        Self::splat(builder, ty, Attribute::float(builder, ty.scalar(builder), value))
    }

    /// An integer of type `ty` that stands for an `index`: `llvm.mlir.constant(5 : index) : i64`.
    #[track_caller]
    pub fn index(builder: &mut impl Build, ty: Type, value: i64) -> Value {
        Self::build(builder, ty, Attribute::integer(builder, Type::INDEX, value))
    }

    #[track_caller]
    fn splat(builder: &mut impl Build, ty: Type, scalar: Attribute) -> Value {
        let splat = ty.as_vector(builder).and_then(|_| Attribute::splat(builder, ty, scalar));
        Self::build(builder, ty, splat.unwrap_or(scalar))
    }
}

family! {
    "llvm.mlir." [traits(Pure, ConstantLike), interfaces(ConstantValue), format = "attr-dict `:` type($res)"]
    { res: Output<Compatible> }
    Undef "undef" "Any value of a type, and perhaps another at each use.";
    Poison "poison" "A value that makes whatever depends on it poison too; the usual start for building a struct.";
    Zero "zero" "The value of a type whose bits are all zero, such as the null pointer." (verify = verify::zero);
}

macro_rules! stands_for {
    ($($op:ident $attribute:ident)*) => {$(
        impl ConstantValue for $op {
            fn constant_value(&self, ir: &Ir) -> Attribute {
                $attribute {}.intern(ir)
            }
        }
    )*};
}
stands_for!(Undef UndefValue Poison PoisonValue Zero ZeroValue);

/// A pointer to a global, function, alias or ifunc of the same module.
#[op(
    "llvm.mlir.addressof",
    traits(Pure, ConstantLike),
    interfaces(ConstantValue),
    format = "$global_name attr-dict `:` type($res)",
    verify_symbols = verify::address_of
)]
pub struct AddressOf {
    global_name: Property<FlatSymbol>,
    res: Output<Pointer>,
}

impl ConstantValue for AddressOf {
    fn constant_value(&self, ir: &Ir) -> Attribute {
        Attribute::symbol(ir, self.global_name(ir))
    }
}

/// A pointer to something in this shared object that does what a function does, such as its stub.
#[op(
    "llvm.dso_local_equivalent",
    traits(Pure, ConstantLike),
    interfaces(ConstantValue),
    format = "$function_name attr-dict `:` type($res)",
    verify_symbols = verify::dso_local_equivalent
)]
pub struct DsoLocalEquivalent {
    function_name: Property<FlatSymbol>,
    res: Output<Pointer>,
}

impl ConstantValue for DsoLocalEquivalent {
    fn constant_value(&self, ir: &Ir) -> Attribute {
        DsoLocalEquivalentValue { symbol: Attribute::symbol(ir, self.function_name(ir)) }.intern(ir)
    }
}

/// The token that stands for no op.
#[op("llvm.mlir.none", traits(Pure), format = "attr-dict `:` type($res)")]
pub struct NoneToken {
    res: Output<Token>,
}
