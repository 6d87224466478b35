use stratir::prelude::*;
use stratir_ir::OpDefinition;
use stratir_ir::number::{ApFloat, ApInt, RoundingMode};

use super::fold;
use crate::arith::FastMath;

type FloatLike = Like<AnyFloat>;
type IntegerLike = Like<IntegerOrIndex>;

/// A row is: struct, name, family and, if the op folds, its fold hook.
macro_rules! table {
    ($($(#[$doc:meta])* $op:ident $name:literal $family:ident $(= $fold:expr)?;)*) => {
        $(table!(@$family $(#[$doc])* $op $name $($fold)?);)*

        pub(super) const TABLE: &[fn() -> &'static OpDefinition] = &[$($op::definition),*];
    };
    (@float $($row:tt)*) => {
        table!(@define [SameType] "$operand (`fastmath` `` $fastmath^)? attr-dict `:` type($result)" {
            operand: Operand<FloatLike>,
            #[default(FastMath::NONE)]
            fastmath: Property<FastMath>,
            result: Output<FloatLike>,
        } $($row)*);
    };
    (@two_floats $($row:tt)*) => {
        table!(@define [SameType] "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result)" {
            lhs: Operand<FloatLike>,
            rhs: Operand<FloatLike>,
            #[default(FastMath::NONE)]
            fastmath: Property<FastMath>,
            result: Output<FloatLike>,
        } $($row)*);
    };
    (@class $($row:tt)*) => {
        table!(@define [] "$operand attr-dict `:` type($operand)" {
            operand: Operand<FloatLike>,
            #[default(FastMath::NONE)]
            fastmath: Property<FastMath>,
            #[type_from(operand, bools_like)]
            result: Output<Like<I1>>,
        } $($row)*);
    };
    (@integer $($row:tt)*) => {
        table!(@define [SameType] "$operand attr-dict `:` type($result)" {
            operand: Operand<IntegerLike>,
            result: Output<IntegerLike>,
        } $($row)*);
    };
    (@two_integers $($row:tt)*) => {
        table!(@define [SameType] "$lhs `,` $rhs attr-dict `:` type($result)" {
            lhs: Operand<IntegerLike>,
            rhs: Operand<IntegerLike>,
            result: Output<IntegerLike>,
        } $($row)*);
    };
    (@define [$($same:ident)?] $format:literal $fields:tt $(#[$doc:meta])* $op:ident $name:literal $($fold:expr)?) => {
        $(#[$doc])*
        #[op($name, traits(Pure, Elementwise $(, $same)?), format = $format $(, fold = $fold)?)]
        pub struct $op $fields
    };
}

fn bools_like(context: &Context, ty: Type) -> Option<Type> {
    Some(ty.with_scalar(context, Type::I1))
}

table! {
    /// The float with its sign cleared.
    AbsF "math.absf" float = fold::float(ApFloat::abs);
    /// The magnitude of a signed integer. The most negative one stays as it is.
    AbsI "math.absi" integer = fold::exact(ApInt::abs);
    /// The angle in radians, from 0 to π, whose cosine is the operand.
    Acos "math.acos" float = fold::host(f32::acos, f64::acos);
    /// The inverse of the hyperbolic cosine.
    Acosh "math.acosh" float = fold::host(libm::acoshf, libm::acosh);
    /// The angle in radians, from -π/2 to π/2, whose sine is the operand.
    Asin "math.asin" float = fold::host(f32::asin, f64::asin);
    /// The inverse of the hyperbolic sine.
    Asinh "math.asinh" float = fold::host(libm::asinhf, libm::asinh);
    /// The angle in radians, from -π/2 to π/2, whose tangent is the operand.
    Atan "math.atan" float = fold::host(f32::atan, f64::atan);
    /// The angle in radians, from -π to π, of the point whose y is `lhs` and whose x is `rhs`.
    Atan2 "math.atan2" two_floats = fold::host_binary(f32::atan2, f64::atan2);
    /// The inverse of the hyperbolic tangent.
    Atanh "math.atanh" float = fold::host(libm::atanhf, libm::atanh);
    /// The real cube root.
    Cbrt "math.cbrt" float;
    /// Rounds up to a whole number.
    Ceil "math.ceil" float = fold::round(RoundingMode::Upward);
    /// The magnitude of `lhs` with the sign of `rhs`.
    CopySign "math.copysign" two_floats = fold::copysign;
    /// The cosine of an angle in radians.
    Cos "math.cos" float = fold::host(f32::cos, f64::cos);
    /// The hyperbolic cosine.
    Cosh "math.cosh" float = fold::host(f32::cosh, f64::cosh);
    /// The number of zeros above the highest set bit; for zero, the width.
    CountLeadingZeros "math.ctlz" integer = fold::count(ApInt::leading_zeros);
    /// The number of zeros below the lowest set bit; for zero, the width.
    CountTrailingZeros "math.cttz" integer = fold::count(ApInt::trailing_zeros);
    /// The number of set bits.
    CtPop "math.ctpop" integer = fold::count(ApInt::count_ones);
    /// The Gauss error function.
    Erf "math.erf" float = fold::host(libm::erff, libm::erf);
    /// `1 - erf(x)`, without losing the digits of a small result.
    Erfc "math.erfc" float = fold::host(libm::erfcf, libm::erfc);
    /// e to the power of the operand.
    Exp "math.exp" float = fold::host(f32::exp, f64::exp);
    /// 2 to the power of the operand.
    Exp2 "math.exp2" float = fold::host(f32::exp2, f64::exp2);
    /// `exp(x) - 1`, without losing the digits of a small result.
    ExpM1 "math.expm1" float = fold::host(f32::exp_m1, f64::exp_m1);
    /// Rounds down to a whole number.
    Floor "math.floor" float = fold::round(RoundingMode::Downward);
    /// `lhs` to the power of `rhs`, both signed, wrapping around.
    ///
    /// A negative power is rounded toward zero, and is undefined if `lhs` is zero.
    IPowI "math.ipowi" two_integers = fold::ipowi;
    /// Whether the float is neither infinite nor NaN.
    IsFinite "math.isfinite" class = fold::float(ApFloat::is_finite);
    /// Whether the float is an infinity of either sign.
    IsInf "math.isinf" class = fold::float(ApFloat::is_infinite);
    /// Whether the float is NaN.
    IsNaN "math.isnan" class = fold::float(ApFloat::is_nan);
    /// Whether the float is finite, and neither zero nor subnormal.
    IsNormal "math.isnormal" class = fold::float(ApFloat::is_normal);
    /// The natural logarithm.
    Log "math.log" float = fold::host_from(0.0, f32::ln, f64::ln);
    /// The logarithm to base 10.
    Log10 "math.log10" float = fold::host_from(0.0, f32::log10, f64::log10);
    /// `log(1 + x)`, without losing the digits of a small operand.
    Log1p "math.log1p" float = fold::host_from(-1.0, f32::ln_1p, f64::ln_1p);
    /// The logarithm to base 2.
    Log2 "math.log2" float = fold::host_from(0.0, f32::log2, f64::log2);
    /// `lhs` to the power of `rhs`.
    PowF "math.powf" two_floats = fold::host_binary(f32::powf, f64::powf);
    /// Rounds to the nearest whole number, and halves away from zero.
    Round "math.round" float = fold::round(RoundingMode::NearestAway);
    /// Rounds to the nearest whole number, and halves to the even one.
    RoundEven "math.roundeven" float = fold::round(RoundingMode::NearestEven);
    /// One over the square root.
    Rsqrt "math.rsqrt" float;
    /// The sine of an angle in radians.
    Sin "math.sin" float = fold::host(f32::sin, f64::sin);
    /// The hyperbolic sine.
    Sinh "math.sinh" float = fold::host(f32::sinh, f64::sinh);
    /// The square root.
    Sqrt "math.sqrt" float = fold::host_from(0.0, f32::sqrt, f64::sqrt);
    /// The tangent of an angle in radians.
    Tan "math.tan" float = fold::host(f32::tan, f64::tan);
    /// The hyperbolic tangent.
    Tanh "math.tanh" float = fold::host(f32::tanh, f64::tanh);
    /// Rounds toward zero to a whole number.
    Trunc "math.trunc" float = fold::round(RoundingMode::TowardZero);
}

/// `a * b + c`, rounded once.
#[op(
    "math.fma",
    traits(Pure, Elementwise, SameType),
    format = "$a `,` $b `,` $c (`fastmath` `` $fastmath^)? attr-dict `:` type($result)"
)]
pub struct Fma {
    a: Operand<FloatLike>,
    b: Operand<FloatLike>,
    c: Operand<FloatLike>,
    #[default(FastMath::NONE)]
    fastmath: Property<FastMath>,
    result: Output<FloatLike>,
}

/// The float from `min` to `max` that is nearest to `value`, or NaN if any of the three is NaN.
///
/// ```mlir
/// %unit = math.clampf %x to [%zero, %one] : f32
/// ```
#[op(
    "math.clampf",
    traits(Pure, Elementwise, SameType),
    format = "$value `to` ` ` `[` $min `,` $max `]` (`fastmath` `` $fastmath^)? attr-dict `:` type($result)"
)]
pub struct ClampF {
    value: Operand<FloatLike>,
    min: Operand<FloatLike>,
    max: Operand<FloatLike>,
    #[default(FastMath::NONE)]
    fastmath: Property<FastMath>,
    result: Output<FloatLike>,
}

/// A float to the power of a signed integer.
///
/// ```mlir
/// %cube = math.fpowi %x, %c3_i32 : f32, i32
/// ```
#[op(
    "math.fpowi",
    traits(Pure, Elementwise, SameShape),
    format = "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($lhs) `,` type($rhs)"
)]
pub struct FPowI {
    lhs: Operand<FloatLike>,
    rhs: Operand<IntegerLike>,
    #[default(FastMath::NONE)]
    fastmath: Property<FastMath>,
    #[same_type(lhs)]
    result: Output<FloatLike>,
}

/// Both the sine and the cosine of an angle in radians.
///
/// ```mlir
/// %sin, %cos = math.sincos %angle : f32
/// ```
#[op(
    "math.sincos",
    traits(Pure, Elementwise),
    format = "$operand (`fastmath` `` $fastmath^)? attr-dict `:` type($operand)"
)]
pub struct Sincos {
    operand: Operand<FloatLike>,
    #[default(FastMath::NONE)]
    fastmath: Property<FastMath>,
    #[named]
    #[same_type(operand)]
    sin: Output<FloatLike>,
    #[named]
    #[same_type(operand)]
    cos: Output<FloatLike>,
}
