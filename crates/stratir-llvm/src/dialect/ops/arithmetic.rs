//! Arithmetic, comparisons and casts. All work on scalars, and lane by lane on vectors.

use stratir::prelude::*;

use super::family;
use crate::dialect::constraints::*;
use crate::dialect::syntax::Quoted;
use crate::dialect::{
    Dereferenceable, FCmpPredicate, FastmathFlags, ICmpPredicate, IntegerOverflowFlags, Pointer, fold, verify,
};

family! {
    "llvm." [format = "$lhs `,` $rhs (`overflow` `<` $overflow_flags^ `>`)? attr-dict `:` type($res)"]
    {
        lhs: Operand<Integers>,
        rhs: Operand<Integers>,
        #[name("overflowFlags")] #[default(IntegerOverflowFlags::NONE)] overflow_flags: Property<IntegerOverflowFlags>,
        res: Output<Integers>,
    }
    Add "add" "Adds integers." (traits(Pure, SameType, Commutative));
    Sub "sub" "Subtracts integers." (traits(Pure, SameType));
    Mul "mul" "Multiplies integers." (traits(Pure, SameType, Commutative));
    Shl "shl" "Shifts left; by the width or more, the result is poison."
        (traits(Pure, SameType), fold = fold::constants);
}

family! {
    "llvm." [format = "(`exact` $is_exact^)? $lhs `,` $rhs attr-dict `:` type($res)"]
    {
        lhs: Operand<Integers>,
        rhs: Operand<Integers>,
        /// Makes the result poison if there is a remainder, or a set bit is shifted out.
        #[name("isExact")] is_exact: Property<Flag>,
        res: Output<Integers>,
    }
    UDiv "udiv" "Divides unsigned integers; undefined for a zero divisor." (traits(NoMemoryEffect, SameType));
    SDiv "sdiv" "Divides signed integers, toward zero; undefined for a zero divisor and on overflow."
        (traits(NoMemoryEffect, SameType));
    LShr "lshr" "Shifts right, filling with zeros." (traits(Pure, SameType));
    AShr "ashr" "Shifts right, filling with the sign." (traits(Pure, SameType));
}

family! {
    "llvm." [format = "$lhs `,` $rhs attr-dict `:` type($res)"]
    { lhs: Operand<Integers>, rhs: Operand<Integers>, res: Output<Integers> }
    URem "urem" "The remainder of `llvm.udiv`." (traits(NoMemoryEffect, SameType));
    SRem "srem" "The remainder of `llvm.sdiv`, with the sign of the dividend." (traits(NoMemoryEffect, SameType));
    And "and" "The bits that are set in both operands." (traits(Pure, SameType));
    Xor "xor" "The bits that are set in exactly one operand." (traits(Pure, SameType));
}

/// The bits that are set in either operand.
#[op(
    "llvm.or",
    traits(Pure, SameType),
    format = "(`disjoint` $is_disjoint^)? $lhs `,` $rhs attr-dict `:` type($res)",
    fold = fold::constants
)]
pub struct Or {
    lhs: Operand<Integers>,
    rhs: Operand<Integers>,
    /// Makes the result poison if a bit is set in both.
    #[name("isDisjoint")]
    is_disjoint: Property<Flag>,
    res: Output<Integers>,
}

family! {
    "llvm." [traits(Pure, SameType), format = "$lhs `,` $rhs attr-dict `:` type($res)"]
    {
        lhs: Operand<Floats>,
        rhs: Operand<Floats>,
        #[name("fastmathFlags")] #[default(FastmathFlags::NONE)] fastmath_flags: Property<FastmathFlags>,
        res: Output<Floats>,
    }
    FAdd "fadd" "Adds floats.";
    FSub "fsub" "Subtracts floats.";
    FMul "fmul" "Multiplies floats.";
    FDiv "fdiv" "Divides floats.";
    FRem "frem" "The remainder of dividing floats, with the sign of the dividend, as C's `fmod` gives.";
}

/// Flips the sign of a float.
#[op("llvm.fneg", traits(Pure, SameType), format = "$operand attr-dict `:` type($res)")]
pub struct FNeg {
    operand: Operand<Floats>,
    #[name("fastmathFlags")]
    #[default(FastmathFlags::NONE)]
    fastmath_flags: Property<FastmathFlags>,
    res: Output<Floats>,
}

/// Compares integers or pointers.
///
/// ```mlir
/// %less = llvm.icmp "slt" %a, %b : i32
/// ```
#[op(
    "llvm.icmp",
    traits(Pure),
    format = "custom<Quoted>($predicate) $lhs `,` $rhs attr-dict `:` type($lhs)",
    fold = fold::compare
)]
pub struct ICmp {
    predicate: Property<ICmpPredicate>,
    lhs: Operand<Lanes<Either<SignlessInteger, Pointer>>>,
    #[same_type(lhs)]
    rhs: Operand<AnyType>,
    #[type_from(lhs, booleans_like)]
    res: Output<Lanes<I1>>,
}

/// Compares floats.
///
/// ```mlir
/// %less = llvm.fcmp "olt" %a, %b : f32
/// ```
#[op("llvm.fcmp", traits(Pure), format = "custom<Quoted>($predicate) $lhs `,` $rhs attr-dict `:` type($lhs)")]
pub struct FCmp {
    predicate: Property<FCmpPredicate>,
    lhs: Operand<Floats>,
    #[same_type(lhs)]
    rhs: Operand<AnyType>,
    #[name("fastmathFlags")]
    #[default(FastmathFlags::NONE)]
    fastmath_flags: Property<FastmathFlags>,
    #[type_from(lhs, booleans_like)]
    res: Output<Lanes<I1>>,
}

/// Picks one of two values, or picks lane by lane if the condition is a vector.
#[op(
    "llvm.select",
    traits(Pure),
    format = "$condition `,` $true_value `,` $false_value attr-dict `:` type($condition) `,` type($res)"
)]
pub struct Select {
    condition: Operand<Lanes<I1>>,
    true_value: Operand<Compatible>,
    #[same_type(true_value)]
    false_value: Operand<Compatible>,
    #[name("fastmathFlags")]
    #[default(FastmathFlags::NONE)]
    fastmath_flags: Property<FastmathFlags>,
    #[same_type(true_value)]
    res: Output<Compatible>,
}

/// Its operand, or some fixed value if that is undefined or poison.
#[op("llvm.freeze", traits(Pure, SameType), format = "$val attr-dict `:` type($val)")]
pub struct Freeze {
    val: Operand<Compatible>,
    res: Output<Compatible>,
}

macro_rules! casts {
    ($($op:ident $name:literal $from:ty => $to:ty, $doc:literal $(($($own:tt)*))?;)*) => {$(
        family! {
            "llvm." [traits(Pure), format = "$arg attr-dict `:` type($arg) `to` type($res)"]
            { arg: Operand<$from>, res: Output<$to> }
            $op $name $doc $(($($own)*))?;
        }
    )*};
}

casts! {
    SExt "sext" Integers => Integers, "Widens an integer with copies of its sign." (verify = verify::extension);
    FPTrunc "fptrunc" Floats => Floats, "Rounds a float to a narrower format.";
    FPExt "fpext" Floats => Floats, "Widens a float, exactly.";
    FPToSI "fptosi" Floats => Integers, "Rounds toward zero to a signed integer; poison if that does not fit.";
    FPToUI "fptoui" Floats => Integers, "Rounds toward zero to an unsigned integer; poison if that does not fit.";
    SIToFP "sitofp" Integers => Floats, "The float nearest to a signed integer.";
    PtrToInt "ptrtoint" Pointers => Integers, "The address that a pointer holds.";
    Bitcast "bitcast" NotAggregate => NotAggregate, "The same bits as another type of the same size."
        (verify = verify::bitcast, fold = fold::cast);
    AddrSpaceCast "addrspacecast" Pointers => Pointers, "A pointer to the same place, in another address space."
        (fold = fold::cast);
}

/// Drops the high bits of an integer.
#[op(
    "llvm.trunc",
    traits(Pure),
    format = "$arg (`overflow` `<` $overflow_flags^ `>`)? attr-dict `:` type($arg) `to` type($res)"
)]
pub struct Trunc {
    arg: Operand<Integers>,
    #[name("overflowFlags")]
    #[default(IntegerOverflowFlags::NONE)]
    overflow_flags: Property<IntegerOverflowFlags>,
    res: Output<Integers>,
}

/// Widens an integer with zeros.
#[op(
    "llvm.zext",
    traits(Pure),
    format = "(`nneg` $non_neg^)? $arg attr-dict `:` type($arg) `to` type($res)",
    verify = verify::extension,
    fold = fold::constants
)]
pub struct ZExt {
    arg: Operand<Integers>,
    /// Makes the result poison if the operand's top bit is set.
    #[name("nonNeg")]
    non_neg: Property<Flag>,
    res: Output<Integers>,
}

/// The float nearest to an unsigned integer.
#[op("llvm.uitofp", traits(Pure), format = "(`nneg` $non_neg^)? $arg attr-dict `:` type($arg) `to` type($res)")]
pub struct UIToFP {
    arg: Operand<Integers>,
    /// Makes the result poison if the operand's top bit is set.
    #[name("nonNeg")]
    non_neg: Property<Flag>,
    res: Output<Floats>,
}

/// A pointer to an address.
#[op(
    "llvm.inttoptr",
    traits(Pure),
    format = "$arg (`dereferenceable` `` $dereferenceable^)? attr-dict `:` type($arg) `to` type($res)",
    verify = verify::dereferenceable
)]
pub struct IntToPtr {
    arg: Operand<Integers>,
    dereferenceable: Option<Property<Dereferenceable>>,
    res: Output<Pointers>,
}
