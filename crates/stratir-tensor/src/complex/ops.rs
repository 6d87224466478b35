use stratir::prelude::*;
use stratir_dialects::arith::FastMath;
use stratir_ir::{OpDefinition, TypeKind};

use super::{canonicalize, fold, verify};

stratir_ir::constraint! {
    /// A complex type whose parts are floats.
    pub(crate) FloatComplex = "a complex number of floats",
        |context, ty| part_of(context, ty).is_some_and(|part| part.is_float(context));
}

/// The type of each part of a complex type.
pub(super) fn part_of(context: &Context, ty: Type) -> Option<Type> {
    if let TypeKind::Complex(part) = ty.kind(context) { Some(*part) } else { None }
}

/// A complex number whose parts are known.
///
/// ```mlir
/// %i = complex.constant [0.0 : f32, 1.0 : f32] : complex<f32>
/// ```
#[op(
    "complex.constant",
    traits(Pure, ConstantLike),
    format = "$value attr-dict `:` type($complex)",
    verify = verify::constant
)]
pub struct Constant {
    value: Property<Attribute>,
    #[named("cst")]
    complex: Output<AnyComplex>,
}

/// The complex number with the given parts.
#[op(
    "complex.create",
    traits(Pure),
    format = "$real `,` $imaginary attr-dict `:` type($complex)",
    fold = fold::create
)]
pub struct Create {
    #[type_from(complex, part_of)]
    real: Operand<AnyFloat>,
    #[type_from(complex, part_of)]
    imaginary: Operand<AnyFloat>,
    complex: Output<FloatComplex>,
}

/// The bits of a complex number as one integer or float, or the reverse. The real part is the low half.
#[op(
    "complex.bitcast",
    traits(Pure),
    format = "$operand attr-dict `:` type($operand) `to` type($result)",
    verify = verify::bitcast,
    fold = fold::bitcast,
    canonicalize(canonicalize::merge_bitcasts, canonicalize::absorb_arith_bitcast)
)]
pub struct Bitcast {
    operand: Operand<AnyType>,
    result: Output<AnyType>,
}

/// A complex number to the power of a signed integer.
#[op(
    "complex.powi",
    traits(Pure, Elementwise),
    format = "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($lhs) `,` type($rhs)"
)]
pub struct Powi {
    lhs: Operand<FloatComplex>,
    rhs: Operand<SignlessInteger>,
    fastmath: Option<Property<FastMath>>,
    #[same_type(lhs)]
    result: Output<FloatComplex>,
}

/// A row is: struct, name, family and, if the op folds, its fold hook and perhaps a pattern.
macro_rules! table {
    ($($(#[$doc:meta])* $op:ident $name:literal $family:ident $($result:ident)? $(= $fold:expr $(, canonicalize($pattern:expr))?)?;)*) => {
        $(table!(@$family $($result)? $(#[$doc])* $op $name $(, fold = $fold $(, canonicalize($pattern))?)?);)*

        pub(super) const TABLE: &[fn() -> &'static OpDefinition] = &[$($op::definition),*];
    };
    (@unary $($row:tt)*) => {
        table!(@define [SameType] "$complex (`fastmath` `` $fastmath^)? attr-dict `:` type($complex)" {
            complex: Operand<FloatComplex>,
            #[default(FastMath::NONE)]
            fastmath: Property<FastMath>,
            result: Output<FloatComplex>,
        } $($row)*);
    };
    (@to_float $result:ident $($row:tt)*) => {
        table!(@define [] "$complex (`fastmath` `` $fastmath^)? attr-dict `:` type($complex)" {
            complex: Operand<FloatComplex>,
            #[default(FastMath::NONE)]
            fastmath: Property<FastMath>,
            #[type_from(complex, part_of)]
            $result: Output<AnyFloat>,
        } $($row)*);
    };
    (@binary $($row:tt)*) => {
        table!(@define [SameType] "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result)" {
            lhs: Operand<FloatComplex>,
            rhs: Operand<FloatComplex>,
            #[default(FastMath::NONE)]
            fastmath: Property<FastMath>,
            result: Output<FloatComplex>,
        } $($row)*);
    };
    (@comparison $($row:tt)*) => {
        table!(@define [] "$lhs `,` $rhs attr-dict `:` type($lhs)" {
            lhs: Operand<FloatComplex>,
            #[same_type(lhs)]
            rhs: Operand<FloatComplex>,
            #[inferred]
            result: Output<I1>,
        } $($row)*);
    };
    (@define [$($same:ident)?] $format:literal $fields:tt $(#[$doc:meta])* $op:ident $name:literal $($hooks:tt)*) => {
        $(#[$doc])*
        #[op($name, traits(Pure, Elementwise $(, $same)?), format = $format $($hooks)*)]
        pub struct $op $fields
    };
}

table! {
    /// The distance from zero.
    Abs "complex.abs" to_float result;
    /// The sum.
    Add "complex.add" binary = fold::add;
    /// The angle in radians, from -π to π, with the positive real axis.
    Angle "complex.angle" to_float result;
    /// The inverse tangent of `lhs / rhs`: `-i log((rhs + i lhs) / sqrt(lhs² + rhs²))`.
    Atan2 "complex.atan2" binary;
    /// The number with the sign of its imaginary part flipped.
    Conj "complex.conj" unary = fold::inverse_of::<Conj>;
    /// The cosine.
    Cos "complex.cos" unary;
    /// The quotient.
    Div "complex.div" binary = fold::by_one;
    /// Whether both parts are equal. A NaN is equal to nothing.
    Equal "complex.eq" comparison;
    /// e to the power of the operand.
    Exp "complex.exp" unary = fold::inverse_of::<Log>;
    /// `exp(z) - 1`, without losing the digits of a small result.
    Expm1 "complex.expm1" unary;
    /// The imaginary part.
    Im "complex.im" to_float imaginary = fold::part::<1>, canonicalize(canonicalize::part_of_negation::<1>);
    /// The principal value of the natural logarithm.
    Log "complex.log" unary = fold::inverse_of::<Exp>;
    /// `log(1 + z)`, without losing the digits of a small operand.
    Log1p "complex.log1p" unary;
    /// The product.
    Mul "complex.mul" binary = fold::by_one;
    /// The number with the signs of both parts flipped.
    Neg "complex.neg" unary = fold::inverse_of::<Neg>;
    /// Whether either part differs or is NaN.
    NotEqual "complex.neq" comparison;
    /// The principal value of `lhs` to the power of `rhs`.
    Pow "complex.pow" binary;
    /// The real part.
    Re "complex.re" to_float real = fold::part::<0>, canonicalize(canonicalize::part_of_negation::<0>);
    /// One over the principal square root.
    Rsqrt "complex.rsqrt" unary;
    /// The number divided by its distance from zero; zero stays as it is.
    Sign "complex.sign" unary;
    /// The sine.
    Sin "complex.sin" unary;
    /// The square root whose real part is not negative.
    Sqrt "complex.sqrt" unary;
    /// The difference.
    Sub "complex.sub" binary = fold::subtract;
    /// The tangent.
    Tan "complex.tan" unary;
    /// The hyperbolic tangent.
    Tanh "complex.tanh" unary;
}
