//! The intrinsics on floats.

use stratir::prelude::*;

use super::table::*;
use super::verify;
use crate::dialect::constraints::*;
use crate::dialect::{FastmathFlags, FpExceptionBehavior, RoundingMode};

intrinsics! {
    [traits(Pure, SameType), format = "`(` operands `)` attr-dict `:` functional-type(operands, results)"]
    {
        input: Operand<Floats>,
        #[name("fastmathFlags")] #[default(FastmathFlags::NONE)] fastmath_flags: Property<FastmathFlags>,
        res: Output<Floats>,
    }
    (overloaded(&[Argument(0)])) {
        FAbs "fabs" => "The magnitude of a float.";
        Sqrt "sqrt" => "The square root.";
        Exp "exp" => "e to a power.";
        Exp2 "exp2" => "2 to a power.";
        Exp10 "exp10" => "10 to a power.";
        Log "log" => "The natural logarithm.";
        Log2 "log2" => "The logarithm to base 2.";
        Log10 "log10" => "The logarithm to base 10.";
        Sin "sin" => "The sine.";
        Cos "cos" => "The cosine.";
        Tan "tan" => "The tangent.";
        ASin "asin" => "The inverse sine.";
        ACos "acos" => "The inverse cosine.";
        ATan "atan" => "The inverse tangent.";
        Sinh "sinh" => "The hyperbolic sine.";
        Cosh "cosh" => "The hyperbolic cosine.";
        Tanh "tanh" => "The hyperbolic tangent.";
        FCeil "ceil" => "Rounds up to a whole number.";
        FFloor "floor" => "Rounds down to a whole number.";
        FTrunc "trunc" => "Rounds toward zero to a whole number.";
        Round "round" => "Rounds to the nearest whole number, and halves away from zero.";
        RoundEven "roundeven" => "Rounds to the nearest whole number, and halves to the even one.";
        Rint "rint" => "Rounds to a whole number in the current mode, and may signal that it was inexact.";
        Nearbyint "nearbyint" => "Rounds to a whole number in the current mode.";
    }

    [traits(Pure, SameType), format = "`(` operands `)` attr-dict `:` functional-type(operands, results)"]
    {
        a: Operand<Floats>,
        b: Operand<Floats>,
        #[name("fastmathFlags")] #[default(FastmathFlags::NONE)] fastmath_flags: Property<FastmathFlags>,
        res: Output<Floats>,
    }
    (overloaded(&[Argument(0)])) {
        Pow "pow" => "`a` to the power `b`.";
        ATan2 "atan2" => "The angle of the point (`b`, `a`).";
        CopySign "copysign" => "The magnitude of `a` with the sign of `b`.";
        MaxNum "maxnum" => "The greater float; if one is a NaN, the other.";
        MinNum "minnum" => "The lesser float; if one is a NaN, the other.";
        Maximum "maximum" => "The greater float, where -0 is less than 0; a NaN if either is.";
        Minimum "minimum" => "The lesser float, where -0 is less than 0; a NaN if either is.";
    }

    [traits(Pure, SameType), format = "`(` operands `)` attr-dict `:` functional-type(operands, results)"]
    {
        a: Operand<Floats>,
        b: Operand<Floats>,
        c: Operand<Floats>,
        #[name("fastmathFlags")] #[default(FastmathFlags::NONE)] fastmath_flags: Property<FastmathFlags>,
        res: Output<Floats>,
    }
    (overloaded(&[Argument(0)])) {
        Fma "fma" => "`a * b + c`, rounded once.";
        FMulAdd "fmuladd" => "`a * b + c`, rounded once or twice, whichever is faster.";
    }

    [traits(Pure), format = "`(` operands `)` attr-dict `:` functional-type(operands, results)"]
    {
        val: Operand<Floats>,
        power: Operand<SignlessInteger>,
        #[name("fastmathFlags")] #[default(FastmathFlags::NONE)] fastmath_flags: Property<FastmathFlags>,
        #[same_type(val)] res: Output<Floats>,
    }
    (overloaded(&[Argument(0), Argument(1)])) {
        PowI "powi" => "A float to a signed integer power.";
    }

    [traits(Pure), verify = verify::power_lanes,
        format = "`(` operands `)` attr-dict `:` functional-type(operands, results)"]
    {
        val: Operand<Floats>,
        power: Operand<Integers>,
        #[name("fastmathFlags")] #[default(FastmathFlags::NONE)] fastmath_flags: Property<FastmathFlags>,
        #[same_type(val)] res: Output<Floats>,
    }
    (overloaded(&[Argument(0), Argument(1)])) {
        LoadExp "ldexp" => "A float times 2 to a signed integer power.";
    }

    [traits(Pure), verify = verify::fraction_and_exponent,
        format = "`(` operands `)` attr-dict `:` functional-type(operands, results)"]
    {
        val: Operand<Floats>,
        #[name("fastmathFlags")] #[default(FastmathFlags::NONE)] fastmath_flags: Property<FastmathFlags>,
        res: Output<Compatible>,
    }
    (overloaded(&[Member(0), Member(1)])) {
        FractionExp "frexp"
            => "A struct of a fraction from 0.5 up to 1, and the power of 2 that scales it to the float.";
    }

    [traits(Pure), format = "`(` operands `)` attr-dict `:` functional-type(operands, results)"]
    {
        val: Operand<Floats>,
        #[name("fastmathFlags")] #[default(FastmathFlags::NONE)] fastmath_flags: Property<FastmathFlags>,
        #[type_from(val, pair_of)] res: Output<AnyType>,
    }
    (overloaded(&[Argument(0)])) {
        Sincos "sincos" => "A struct of the sine and the cosine.";
    }

    [traits(Pure)]
    {
        input: Operand<Floats>,
        /// From bit 0: signalling NaN, quiet NaN, -∞, negative normal, negative subnormal, -0, 0, positive
        /// subnormal, positive normal, ∞.
        bit: Property<i32>,
        #[type_from(input, booleans_like)] res: Output<AnyType>,
    }
    (overloaded(&[Argument(0)]).then(&["bit"])) {
        IsFPClass "is.fpclass" => "Whether a float is in one of a set of classes.";
    }

    [traits(Pure), verify = verify::same_lanes,
        format = "`(` operands `)` attr-dict `:` functional-type(operands, results)"]
    { val: Operand<Floats>, res: Output<Integers> }
    (overloaded(&[Returned, Argument(0)])) {
        Lround "lround" => "The nearest integer, with halves away from zero.";
        Lrint "lrint" => "The integer that a float rounds to in the current mode.";
        Llrint "llrint" => "As `llvm.intr.lrint`, through C's function for `long long`.";
    }

    [traits(Pure), format = "`(` operands `)` attr-dict `:` functional-type(operands, results)"]
    { val: Operand<Float>, res: Output<SignlessInteger> }
    (overloaded(&[Returned, Argument(0)])) {
        Llround "llround" => "As `llvm.intr.lround`, through C's function for `long long`.";
    }

    [traits(Pure), verify = verify::same_lanes,
        format = "$arg $roundingmode $fp_exception_behavior attr-dict `:` type($arg) `to` type($res)"]
    {
        arg: Operand<Floats>,
        roundingmode: Property<RoundingMode>,
        #[name("fpExceptionBehavior")] fp_exception_behavior: Property<FpExceptionBehavior>,
        res: Output<Floats>,
    }
    (overloaded(&[Returned, Argument(0)]).then(&["roundingmode", "fpExceptionBehavior"])) {
        ConstrainedFPTrunc "experimental.constrained.fptrunc"
            => "Rounds a float to a narrower format, in a given mode.";
    }

    [traits(Pure), verify = verify::same_lanes,
        format = "$arg $fp_exception_behavior attr-dict `:` type($arg) `to` type($res)"]
    {
        arg: Operand<Floats>,
        #[name("fpExceptionBehavior")] fp_exception_behavior: Property<FpExceptionBehavior>,
        res: Output<Floats>,
    }
    (overloaded(&[Returned, Argument(0)]).then(&["fpExceptionBehavior"])) {
        ConstrainedFPExt "experimental.constrained.fpext" => "Widens a float, minding the exceptions that this raises.";
    }

    [traits(Pure), verify = verify::same_lanes,
        format = "$arg $roundingmode $fp_exception_behavior attr-dict `:` type($arg) `to` type($res)"]
    {
        arg: Operand<Integers>,
        roundingmode: Property<RoundingMode>,
        #[name("fpExceptionBehavior")] fp_exception_behavior: Property<FpExceptionBehavior>,
        res: Output<Floats>,
    }
    (overloaded(&[Returned, Argument(0)]).then(&["roundingmode", "fpExceptionBehavior"])) {
        ConstrainedSIToFP "experimental.constrained.sitofp" => "Rounds a signed integer to a float, in a given mode.";
        ConstrainedUIToFP "experimental.constrained.uitofp"
            => "Rounds an unsigned integer to a float, in a given mode.";
    }
}
