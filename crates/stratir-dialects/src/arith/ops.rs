use stratir::prelude::*;
use stratir_ir::OpDefinition;

use super::attributes::*;
use super::canonicalize::*;
use super::syntax::{self, SelectTypes};
use super::{fold, verify};

type IntegerLike = Like<IntegerOrIndex>;
type FixedWidthLike = Like<SignlessInteger>;
type FloatLike = Like<AnyFloat>;
type BoolLike = Like<I1>;
type InAnyContainer<E> = Either<Like<E>, Of<RankedMemRef, E>>;

/// A number, or a vector or tensor of numbers, that is known before the program runs.
///
/// ```mlir
/// %c7_i32 = arith.constant 7 : i32
/// %cst = arith.constant dense<[0.5, 2.0]> : vector<2xf32>
/// ```
#[op(
    "arith.constant",
    traits(Pure, ConstantLike),
    format = "attr-dict $value",
    verify = verify::constant,
    names = syntax::constant_name
)]
pub struct Constant {
    value: Property<Typed>,
    #[same_type(value)]
    result: Output<AnyType>,
}

impl Constant {
    /// Makes a constant of type `index`.
    pub fn index(builder: &mut impl Build, value: i64) -> Value {
        Self::build(builder, Attribute::integer(builder, Type::INDEX, value))
    }

    /// Makes `true` or `false`.
    pub fn bool(builder: &mut impl Build, value: bool) -> Value {
        Self::build(builder, Attribute::bool(value))
    }

    /// Makes a constant of an integer or index type, or of a vector or tensor that repeats it.
    #[track_caller]
    pub fn integer(builder: &mut impl Build, ty: Type, value: i64) -> Value {
        Self::splat(builder, ty, Attribute::integer(builder, ty.scalar(builder), value))
    }

    /// Makes a constant of a float type, or of a vector or tensor that repeats it.
    #[track_caller]
    pub fn float(builder: &mut impl Build, ty: Type, value: f64) -> Value {
        Self::splat(builder, ty, Attribute::float(builder, ty.scalar(builder), value))
    }

    /// Makes the zero of any type of numbers.
    #[track_caller]
    pub fn zero(builder: &mut impl Build, ty: Type) -> Value {
        if ty.scalar(builder).is_float(builder) { Self::float(builder, ty, 0.0) } else { Self::integer(builder, ty, 0) }
    }

    /// Makes the constant of type `ty` whose every element is `scalar`.
    ///
    /// # Panics
    /// If `ty` has a dynamic shape, or elements of another type than `scalar`.
    #[track_caller]
    pub fn splat(builder: &mut impl Build, ty: Type, scalar: Attribute) -> Value {
        let value = Attribute::splat(builder, ty, scalar).expect("a constant needs a static shape of its own numbers");
        Self::build(builder, value)
    }
}

/// Ops of the form `%r = name %a, %b : type`. A row is: struct, name, family, traits, and further arguments of `#[op]`.
macro_rules! binary_ops {
    ($($(#[$doc:meta])* $op:ident $name:literal $family:ident [$($traits:ty),*] [$($more:tt)*];)*) => {
        $(binary_ops!(@$family $(#[$doc])* $op $name [$($traits),*] [$($more)*]);)*

        pub(super) const BINARY_OPS: &[fn() -> &'static OpDefinition] = &[$($op::definition),*];
    };
    (@plain $($row:tt)*) => {
        binary_ops!(@define IntegerLike, "$lhs `,` $rhs attr-dict `:` type($result)" {} $($row)*);
    };
    (@wrapping $($row:tt)*) => {
        binary_ops!(@define IntegerLike, "$lhs `,` $rhs (`overflow` `` $overflow_flags^)? attr-dict `:` type($result)" {
            #[name("overflowFlags")]
            #[default(Overflow::NONE)]
            overflow_flags: Property<Overflow>,
        } $($row)*);
    };
    (@exact $($row:tt)*) => {
        binary_ops!(@define IntegerLike, "$lhs `,` $rhs (`exact` $is_exact^)? attr-dict `:` type($result)" {
            /// Promises that nothing is rounded away. If something is, the result is poison.
            #[name("isExact")]
            is_exact: Property<Flag>,
        } $($row)*);
    };
    (@float $($row:tt)*) => {
        binary_ops!(@define FloatLike, "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result)" {
            #[default(FastMath::NONE)]
            fastmath: Property<FastMath>,
        } $($row)*);
    };
    (@define $numbers:ident, $format:literal { $($flags:tt)* }
     $(#[$doc:meta])* $op:ident $name:literal [$($traits:ty),*] [$($more:tt)*]) => {
        $(#[$doc])*
        #[op($name, traits(SameType, Elementwise, $($traits),*), format = $format, $($more)*)]
        pub struct $op {
            lhs: Operand<$numbers>,
            rhs: Operand<$numbers>,
            $($flags)*
            result: Output<$numbers>,
        }
    };
}

binary_ops! {
    /// Adds integers, wrapping around.
    AddI "arith.addi" wrapping [Pure, Commutative]
        [fold = fold::add, canonicalize(merge_offsets, add_negation)];
    /// Subtracts integers, wrapping around.
    SubI "arith.subi" wrapping [Pure]
        [fold = fold::subtract, canonicalize(merge_offsets, cancel_minuend)];
    /// Multiplies integers, wrapping around.
    MulI "arith.muli" wrapping [Pure, Commutative]
        [names = syntax::product_name, fold = fold::multiply, canonicalize(merge_factors)];
    /// Divides unsigned integers, rounding down. Dividing by zero is undefined.
    DivUI "arith.divui" exact [NoMemoryEffect] [fold = fold::unsigned_div];
    /// Divides signed integers, rounding toward zero. Dividing by zero, or the least value by -1, is undefined.
    DivSI "arith.divsi" exact [NoMemoryEffect] [fold = fold::signed_div];
    /// Divides unsigned integers, rounding up. Dividing by zero is undefined.
    CeilDivUI "arith.ceildivui" plain [NoMemoryEffect] [fold = fold::unsigned_ceil_div];
    /// Divides signed integers, rounding up. Dividing by zero, or the least value by -1, is undefined.
    CeilDivSI "arith.ceildivsi" plain [NoMemoryEffect] [fold = fold::signed_ceil_div];
    /// Divides signed integers, rounding down. Dividing by zero, or the least value by -1, is undefined.
    FloorDivSI "arith.floordivsi" plain [NoMemoryEffect] [fold = fold::signed_floor_div];
    /// The remainder of an unsigned division. Dividing by zero is undefined.
    RemUI "arith.remui" plain [NoMemoryEffect] [fold = fold::unsigned_rem];
    /// The remainder of a signed division, with the sign of the dividend. Dividing by zero is undefined.
    RemSI "arith.remsi" plain [NoMemoryEffect] [fold = fold::signed_rem];
    /// Bitwise and.
    AndI "arith.andi" plain [Pure, Commutative, Idempotent]
        [fold = fold::and, canonicalize(narrow_bitwise)];
    /// Bitwise or.
    OrI "arith.ori" plain [Pure, Commutative, Idempotent]
        [fold = fold::or, canonicalize(narrow_bitwise)];
    /// Bitwise exclusive or.
    XOrI "arith.xori" plain [Pure, Commutative]
        [fold = fold::xor, canonicalize(invert_comparison, narrow_bitwise)];
    /// Shifts left, filling with zeros. Shifting by the width or more gives poison.
    ShLI "arith.shli" wrapping [Pure] [fold = fold::shift_left];
    /// Shifts right, filling with zeros. Shifting by the width or more gives poison.
    ShRUI "arith.shrui" exact [Pure] [fold = fold::unsigned_shift_right];
    /// Shifts right, filling with the sign. Shifting by the width or more gives poison.
    ShRSI "arith.shrsi" exact [Pure] [fold = fold::signed_shift_right];
    /// The greater of two signed integers.
    MaxSI "arith.maxsi" plain [Pure, Commutative] [fold = fold::signed_max];
    /// The greater of two unsigned integers.
    MaxUI "arith.maxui" plain [Pure, Commutative] [fold = fold::unsigned_max];
    /// The lesser of two signed integers.
    MinSI "arith.minsi" plain [Pure, Commutative] [fold = fold::signed_min];
    /// The lesser of two unsigned integers.
    MinUI "arith.minui" plain [Pure, Commutative] [fold = fold::unsigned_min];
    /// Adds floats.
    AddF "arith.addf" float [Pure, Commutative] [fold = fold::float_add];
    /// Subtracts floats.
    SubF "arith.subf" float [Pure] [fold = fold::float_subtract];
    /// Multiplies floats.
    MulF "arith.mulf" float [Pure, Commutative]
        [fold = fold::float_multiply, canonicalize(cancel_signs)];
    /// Divides floats.
    DivF "arith.divf" float [Pure]
        [fold = fold::float_div, canonicalize(cancel_signs)];
    /// The remainder of a float division, with the sign of the dividend, like C's `fmod`.
    RemF "arith.remf" float [Pure] [fold = fold::float_rem];
    /// The greater of two floats, with +0 above -0. It is NaN if either is.
    MaximumF "arith.maximumf" float [Pure, Commutative] [fold = fold::maximum];
    /// The lesser of two floats, with -0 below +0. It is NaN if either is.
    MinimumF "arith.minimumf" float [Pure, Commutative] [fold = fold::minimum];
    /// The greater of two floats. If one is NaN, it is the other.
    MaxNumF "arith.maxnumf" float [Pure, Commutative] [fold = fold::maxnum];
    /// The lesser of two floats. If one is NaN, it is the other.
    MinNumF "arith.minnumf" float [Pure, Commutative] [fold = fold::minnum];
}

/// Adds unsigned integers, and gives the carry too.
///
/// ```mlir
/// %sum, %overflow = arith.addui_extended %a, %b : i64, i1
/// ```
#[op(
    "arith.addui_extended",
    traits(Pure, Commutative, Elementwise),
    format = "$lhs `,` $rhs attr-dict `:` type($lhs) `,` type($overflow)",
    fold = fold::add_extended,
    canonicalize(drop_high_part)
)]
pub struct AddUIExtended {
    lhs: Operand<IntegerLike>,
    #[same_type(lhs)]
    rhs: Operand<IntegerLike>,
    #[named]
    #[same_type(lhs)]
    sum: Output<IntegerLike>,
    #[named]
    #[type_from(lhs, bools_like)]
    overflow: Output<BoolLike>,
}

macro_rules! wide_products {
    ($($(#[$doc:meta])* $op:ident $name:literal [$($more:tt)*];)*) => {$(
        $(#[$doc])*
        #[op(
            $name,
            traits(Pure, Commutative, SameType, Elementwise),
            format = "$lhs `,` $rhs attr-dict `:` type($lhs)",
            $($more)*
        )]
        pub struct $op {
            lhs: Operand<IntegerLike>,
            rhs: Operand<IntegerLike>,
            #[named]
            low: Output<IntegerLike>,
            #[named]
            high: Output<IntegerLike>,
        }
    )*};
}

wide_products! {
    /// Multiplies signed integers, and gives both halves of the double-width product.
    MulSIExtended "arith.mulsi_extended"
        [fold = fold::signed_wide_product, canonicalize(drop_high_part, wide_product_with_one)];
    /// Multiplies unsigned integers, and gives both halves of the double-width product.
    MulUIExtended "arith.mului_extended"
        [fold = fold::unsigned_wide_product, canonicalize(drop_high_part)];
}

/// Flips the sign of a float.
#[op(
    "arith.negf",
    traits(Pure, SameType, Elementwise, Involution),
    format = "$operand (`fastmath` `` $fastmath^)? attr-dict `:` type($result)",
    fold = fold::negate
)]
pub struct NegF {
    operand: Operand<FloatLike>,
    #[default(FastMath::NONE)]
    fastmath: Property<FastMath>,
    result: Output<FloatLike>,
}

/// Ops of the form `%r = name %a : from to to`. A row is: struct, name, constraints, further arguments of `#[op]`, and
/// perhaps a format with further fields.
macro_rules! cast_ops {
    ($($(#[$doc:meta])* $op:ident $name:literal $from:ty => $to:ty [$($more:tt)*]
       $($format:literal $fields:tt)?;)*) => {
        $(cast_ops!(@define $(#[$doc])* $op $name $from => $to [$($more)*] $($format $fields)?);)*

        pub(super) const CAST_OPS: &[fn() -> &'static OpDefinition] = &[$($op::definition),*];
    };
    (@define $(#[$doc:meta])* $op:ident $name:literal $from:ty => $to:ty [$($more:tt)*]) => {
        cast_ops!(@define $(#[$doc])* $op $name $from => $to [$($more)*]
            "$input attr-dict `:` type($input) `to` type($output)" {});
    };
    (@define $(#[$doc:meta])* $op:ident $name:literal $from:ty => $to:ty [$($more:tt)*]
     $format:literal { $($fields:tt)* }) => {
        $(#[$doc])*
        #[op($name, traits(Pure, Elementwise), format = $format, $($more)*)]
        pub struct $op {
            input: Operand<$from>,
            $($fields)*
            output: Output<$to>,
        }
    };
}

cast_ops! {
    /// Widens an integer, filling with zeros.
    ExtUI "arith.extui" FixedWidthLike => FixedWidthLike [verify = verify::extension, fold = fold::zero_extend];
    /// Widens an integer, filling with its sign.
    ExtSI "arith.extsi" FixedWidthLike => FixedWidthLike
        [verify = verify::extension, fold = fold::sign_extend, canonicalize(extend_sign_of_zeros)];
    /// Keeps the low bits of an integer.
    TruncI "arith.trunci" FixedWidthLike => FixedWidthLike
        [verify = verify::truncation, fold = fold::truncate, canonicalize(shorten_extension, truncate_signed_shift)]
    "$input (`overflow` `` $overflow_flags^)? attr-dict `:` type($input) `to` type($output)" {
        #[name("overflowFlags")]
        #[default(Overflow::NONE)]
        overflow_flags: Property<Overflow>,
    };
    /// Converts a float to a wider format.
    ExtF "arith.extf" FloatLike => FloatLike [verify = verify::extension, fold = fold::float_extend]
    "$input (`fastmath` `` $fastmath^)? attr-dict `:` type($input) `to` type($output)" {
        fastmath: Option<Property<FastMath>>,
    };
    /// Rounds a float to a narrower format: to the nearest value, ties to even, unless a mode is given.
    TruncF "arith.truncf" FloatLike => FloatLike
        [verify = verify::truncation, fold = fold::float_truncate, canonicalize(convert_directly)]
    "$input ($roundingmode^)? (`fastmath` `` $fastmath^)? attr-dict `:` type($input) `to` type($output)" {
        roundingmode: Option<Property<RoundingMode>>,
        fastmath: Option<Property<FastMath>>,
    };
    /// Widens a float of a block-scaled format, and multiplies it by the power of two in `scale`.
    ScalingExtF "arith.scaling_extf" FloatLike => FloatLike [verify = verify::extension]
    "$input `,` $scale (`fastmath` `` $fastmath^)? attr-dict `:` type($input) `,` type($scale) `to` type($output)" {
        scale: Operand<FloatLike>,
        fastmath: Option<Property<FastMath>>,
    };
    /// Divides a float by the power of two in `scale`, and rounds it to a block-scaled format.
    ScalingTruncF "arith.scaling_truncf" FloatLike => FloatLike [verify = verify::truncation]
    "$input `,` $scale ($roundingmode^)? (`fastmath` `` $fastmath^)? attr-dict
        `:` type($input) `,` type($scale) `to` type($output)" {
        scale: Operand<FloatLike>,
        roundingmode: Option<Property<RoundingMode>>,
        fastmath: Option<Property<FastMath>>,
    };
    /// Converts an unsigned integer to the nearest float.
    UIToFP "arith.uitofp" FixedWidthLike => FloatLike [verify = verify::conversion, fold = fold::unsigned_to_float];
    /// Converts a signed integer to the nearest float.
    SIToFP "arith.sitofp" FixedWidthLike => FloatLike [verify = verify::conversion, fold = fold::signed_to_float];
    /// Rounds a float toward zero to an unsigned integer. A value out of range gives poison.
    FPToUI "arith.fptoui" FloatLike => FixedWidthLike [verify = verify::conversion, fold = fold::float_to_unsigned];
    /// Rounds a float toward zero to a signed integer. A value out of range gives poison.
    FPToSI "arith.fptosi" FloatLike => FixedWidthLike [verify = verify::conversion, fold = fold::float_to_signed];
    /// Converts to or from `index`, extending the sign or dropping high bits.
    IndexCast "arith.index_cast" InAnyContainer<IntegerOrIndex> => InAnyContainer<IntegerOrIndex>
        [verify = verify::index_cast, fold = fold::signed_resize, canonicalize(cancel_index_casts, absorb_extension)];
    /// Converts to or from `index`, extending with zeros or dropping high bits.
    IndexCastUI "arith.index_castui" InAnyContainer<IntegerOrIndex> => InAnyContainer<IntegerOrIndex>
        [verify = verify::index_cast, fold = fold::unsigned_resize, canonicalize(cancel_index_casts, absorb_extension)];
    /// Reads the bits of a number as another type of the same width.
    Bitcast "arith.bitcast"
        InAnyContainer<Either<SignlessInteger, AnyFloat>> => InAnyContainer<Either<SignlessInteger, AnyFloat>>
        [verify = verify::bitcast, fold = fold::bitcast, canonicalize(merge_bitcasts)];
}

fn bools_like(context: &Context, ty: Type) -> Option<Type> {
    Some(ty.with_scalar(context, Type::I1))
}

/// Compares two integers.
///
/// ```mlir
/// %less = arith.cmpi slt, %a, %b : i32
/// ```
#[op(
    "arith.cmpi",
    traits(Pure, Elementwise),
    format = "$predicate `,` $lhs `,` $rhs attr-dict `:` type($lhs)",
    fold = fold::compare_integers,
    canonicalize(narrow_equality)
)]
pub struct CmpI {
    predicate: Property<CmpIPredicate>,
    lhs: Operand<IntegerLike>,
    #[same_type(lhs)]
    rhs: Operand<IntegerLike>,
    #[type_from(lhs, bools_like)]
    result: Output<BoolLike>,
}

/// Compares two floats.
///
/// ```mlir
/// %less = arith.cmpf olt, %a, %b : f32
/// ```
#[op(
    "arith.cmpf",
    traits(Pure, Elementwise),
    format = "$predicate `,` $lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($lhs)",
    fold = fold::compare_floats,
    canonicalize(compare_as_integers)
)]
pub struct CmpF {
    predicate: Property<CmpFPredicate>,
    lhs: Operand<FloatLike>,
    #[same_type(lhs)]
    rhs: Operand<FloatLike>,
    #[default(FastMath::NONE)]
    fastmath: Property<FastMath>,
    #[type_from(lhs, bools_like)]
    result: Output<BoolLike>,
}

/// Picks one of two values: as a whole if the condition is an `i1`, and otherwise element by element.
///
/// ```mlir
/// %x = arith.select %flag, %a, %b : f32
/// %y = arith.select %mask, %v, %w : vector<4xi1>, vector<4xf32>
/// ```
#[op(
    "arith.select",
    traits(Pure, Elementwise),
    format = "$condition `,` $true_value `,` $false_value attr-dict `:`
        custom<SelectTypes>(type($condition), type($true_value))",
    verify = verify::select,
    fold = fold::select,
    canonicalize(simplify_choices, select_to_extension)
)]
pub struct Select {
    condition: Operand<BoolLike>,
    true_value: Operand<AnyType>,
    #[same_type(true_value)]
    false_value: Operand<AnyType>,
    #[same_type(true_value)]
    result: Output<AnyType>,
}
