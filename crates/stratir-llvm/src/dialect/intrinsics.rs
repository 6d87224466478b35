//! LLVM's intrinsic functions as ops. One table gives each op, its name in LLVM and how that name is mangled.

use stratir::prelude::*;
use stratir_ir::OpDefinition;

use super::constraints::*;
use super::ops::family;
use super::syntax::Bundles;
use super::{FastmathFlags, FpExceptionBehavior, Opcode, Pointer, RoundingMode, verify};

/// A type that is part of the name of an overloaded intrinsic, as `f32` is of `llvm.sqrt.f32`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Overload {
    /// That of the result.
    Returned,
    /// That of a field of the result, which is a struct.
    Member(usize),
    /// That of an argument of the call: the operands come first, and then the immediates.
    Argument(usize),
}

impl Intrinsic {
    /// Which intrinsic `op` is, if any.
    pub fn of(op: Op, ir: &Ir) -> Option<Self> {
        match Opcode::of(op, ir)? {
            Opcode::Intrinsic(intrinsic) => Some(intrinsic),
            _ => None,
        }
    }
}

/// A group is the arguments and fields that its ops share, their overloaded types, and the properties that LLVM
/// takes as further arguments. A row is a struct, its name after `llvm.intr.`, its name in LLVM if that is another,
/// and its documentation.
macro_rules! intrinsics {
    ($($shared:tt $fields:tt overloaded $overloaded:tt immediates $immediates:tt {
        $($op:ident $name:literal $(as $renamed:literal)? => $doc:literal;)*
    })*) => {
        $(family! { "llvm.intr." $shared $fields $($op $name $doc;)* })*

        /// Which of the `llvm.intr.` ops something is. Each variant is named after the op's struct.
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        #[non_exhaustive]
        pub enum Intrinsic {
            $($(#[doc = $doc] $op,)*)*
        }

        pub(super) const DEFINITIONS: &[fn() -> &'static OpDefinition] = &[$($($op::definition,)*)*];

        impl Intrinsic {
            pub(super) const ALL: &[Self] = &[$($(Self::$op,)*)*];

            /// Its name in LLVM, between `llvm.` and the overloaded types: `sqrt`, `uadd.with.overflow`.
            pub fn name(self) -> &'static str {
                match self {
                    $($(Self::$op => [$($renamed,)? $name][0],)*)*
                }
            }

            /// The types that follow its name in LLVM, in order.
            pub fn overloaded(self) -> &'static [Overload] {
                use Overload::*;
                match self {
                    $($(Self::$op)|* => &$overloaded,)*
                }
            }

            /// The names of the properties that LLVM takes as arguments, after the operands.
            pub fn immediates(self) -> &'static [&'static str] {
                match self {
                    $($(Self::$op)|* => &$immediates,)*
                }
            }
        }
    };
}

intrinsics! {
    [traits(Pure, SameType), format = "`(` operands `)` attr-dict `:` functional-type(operands, results)"]
    {
        input: Operand<Floats>,
        #[name("fastmathFlags")] #[default(FastmathFlags::NONE)] fastmath_flags: Property<FastmathFlags>,
        res: Output<Floats>,
    }
    overloaded [Argument(0)] immediates [] {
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
    overloaded [Argument(0)] immediates [] {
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
    overloaded [Argument(0)] immediates [] {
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
    overloaded [Argument(0), Argument(1)] immediates [] {
        PowI "powi" => "A float to a signed integer power.";
    }

    [traits(Pure), format = "`(` operands `)` attr-dict `:` functional-type(operands, results)"]
    {
        val: Operand<Floats>,
        #[name("fastmathFlags")] #[default(FastmathFlags::NONE)] fastmath_flags: Property<FastmathFlags>,
        #[type_from(val, pair_of)] res: Output<AnyType>,
    }
    overloaded [Argument(0)] immediates [] {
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
    overloaded [Argument(0)] immediates ["bit"] {
        IsFPClass "is.fpclass" => "Whether a float is in one of a set of classes.";
    }

    [traits(Pure), format = "$arg $roundingmode $fp_exception_behavior attr-dict `:` type($arg) `to` type($res)"]
    {
        arg: Operand<Floats>,
        roundingmode: Property<RoundingMode>,
        #[name("fpExceptionBehavior")] fp_exception_behavior: Property<FpExceptionBehavior>,
        res: Output<Floats>,
    }
    overloaded [Returned, Argument(0)] immediates ["roundingmode", "fpExceptionBehavior"] {
        ConstrainedFPTrunc "experimental.constrained.fptrunc"
            => "Rounds a float to a narrower format, in a given mode.";
    }

    [traits(Pure, SameType), format = "`(` operands `)` attr-dict `:` functional-type(operands, results)"]
    { input: Operand<Integers>, res: Output<Integers> }
    overloaded [Argument(0)] immediates [] {
        CtPop "ctpop" => "The number of set bits.";
        BitReverse "bitreverse" => "The bits in the opposite order.";
        ByteSwap "bswap" => "The bytes in the opposite order.";
    }

    [traits(Pure, SameType)]
    { input: Operand<Integers>, is_zero_poison: Property<bool>, res: Output<Integers> }
    overloaded [Argument(0)] immediates ["is_zero_poison"] {
        CountLeadingZeros "ctlz" => "The number of zeros above the highest set bit.";
        CountTrailingZeros "cttz" => "The number of zeros below the lowest set bit.";
    }

    [traits(Pure, SameType)]
    { input: Operand<Integers>, is_int_min_poison: Property<bool>, res: Output<Integers> }
    overloaded [Argument(0)] immediates ["is_int_min_poison"] {
        Abs "abs" => "The magnitude of a signed integer.";
    }

    [traits(Pure, SameType), format = "`(` operands `)` attr-dict `:` functional-type(operands, results)"]
    { a: Operand<Integers>, b: Operand<Integers>, res: Output<Integers> }
    overloaded [Argument(0)] immediates [] {
        SMax "smax" => "The greater signed integer.";
        SMin "smin" => "The lesser signed integer.";
        UMax "umax" => "The greater unsigned integer.";
        UMin "umin" => "The lesser unsigned integer.";
        SAddSat "sadd.sat" => "The signed sum, or the nearest value that fits.";
        UAddSat "uadd.sat" => "The unsigned sum, or the nearest value that fits.";
        SSubSat "ssub.sat" => "The signed difference, or the nearest value that fits.";
        USubSat "usub.sat" => "The unsigned difference, or zero if that is negative.";
    }

    [traits(Pure, SameType), format = "`(` operands `)` attr-dict `:` functional-type(operands, results)"]
    { a: Operand<Integers>, b: Operand<Integers>, c: Operand<Integers>, res: Output<Integers> }
    overloaded [Argument(0)] immediates [] {
        Fshl "fshl" => "The high half of `a` and `b` in a row, shifted left by `c` modulo the width.";
        Fshr "fshr" => "The low half of `a` and `b` in a row, shifted right by `c` modulo the width.";
    }

    [traits(Pure)]
    { a: Operand<Integers>, #[same_type(a)] b: Operand<Integers>, #[type_from(a, with_flag)] res: Output<AnyType> }
    overloaded [Member(0)] immediates [] {
        SAddWithOverflow "sadd.with.overflow" => "A struct of the sum, and whether it overflowed as signed.";
        UAddWithOverflow "uadd.with.overflow" => "A struct of the sum, and whether it overflowed as unsigned.";
        SSubWithOverflow "ssub.with.overflow" => "A struct of the difference, and whether it overflowed as signed.";
        USubWithOverflow "usub.with.overflow" => "A struct of the difference, and whether it overflowed as unsigned.";
        SMulWithOverflow "smul.with.overflow" => "A struct of the product, and whether it overflowed as signed.";
        UMulWithOverflow "umul.with.overflow" => "A struct of the product, and whether it overflowed as unsigned.";
    }

    [traits(Pure)]
    { input: Operand<VectorOf<SignlessInteger>>, #[type_from(input, lane_of)] res: Output<SignlessInteger> }
    overloaded [Argument(0)] immediates [] {
        VectorReduceAdd "vector.reduce.add" => "The sum of all lanes.";
        VectorReduceMul "vector.reduce.mul" => "The product of all lanes.";
        VectorReduceAnd "vector.reduce.and" => "The bits that are set in all lanes.";
        VectorReduceOr "vector.reduce.or" => "The bits that are set in any lane.";
        VectorReduceXor "vector.reduce.xor" => "The bits that are set in an odd number of lanes.";
        VectorReduceSMax "vector.reduce.smax" => "The greatest lane, read as signed.";
        VectorReduceSMin "vector.reduce.smin" => "The least lane, read as signed.";
        VectorReduceUMax "vector.reduce.umax" => "The greatest lane, read as unsigned.";
        VectorReduceUMin "vector.reduce.umin" => "The least lane, read as unsigned.";
    }

    [traits(Pure), format = "`(` operands `)` attr-dict `:` functional-type(operands, results)"]
    {
        input: Operand<VectorOf<Float>>,
        #[name("fastmathFlags")] #[default(FastmathFlags::NONE)] fastmath_flags: Property<FastmathFlags>,
        #[type_from(input, lane_of)] res: Output<Float>,
    }
    overloaded [Argument(0)] immediates [] {
        VectorReduceFMax "vector.reduce.fmax" => "The greatest lane, as `llvm.intr.maxnum` picks it.";
        VectorReduceFMin "vector.reduce.fmin" => "The least lane, as `llvm.intr.minnum` picks it.";
        VectorReduceFMaximum "vector.reduce.fmaximum" => "The greatest lane, as `llvm.intr.maximum` picks it.";
        VectorReduceFMinimum "vector.reduce.fminimum" => "The least lane, as `llvm.intr.minimum` picks it.";
    }

    [traits(Pure)]
    {
        #[type_from(input, lane_of)] start_value: Operand<Float>,
        input: Operand<VectorOf<Float>>,
        #[name("fastmathFlags")] #[default(FastmathFlags::NONE)] fastmath_flags: Property<FastmathFlags>,
        #[type_from(input, lane_of)] res: Output<Float>,
    }
    overloaded [Argument(1)] immediates [] {
        VectorReduceFAdd "vector.reduce.fadd" => "Adds each lane to a start value; in order, unless `reassoc` is set.";
        VectorReduceFMul "vector.reduce.fmul"
            => "Multiplies a start value by each lane; in order, unless `reassoc` is set.";
    }

    [traits(Pure)]
    { res: Output<SignlessInteger> }
    overloaded [Returned] immediates [] {
        VScale "vscale" => "The factor by which scalable vectors are longer than their type says.";
    }

    [traits()]
    {
        #[writes] dst: Operand<Pointer>,
        #[reads] src: Operand<Pointer>,
        len: Operand<SignlessInteger>,
        #[name("isVolatile")] is_volatile: Property<bool>,
        arg_attrs: Option<Property<ArrayOf<Dictionary>>>,
        res_attrs: Option<Property<ArrayOf<Dictionary>>>,
    }
    overloaded [Argument(0), Argument(1), Argument(2)] immediates ["isVolatile"] {
        Memcpy "memcpy" => "Copies `len` bytes between places that do not overlap.";
        Memmove "memmove" => "Copies `len` bytes between places that may overlap.";
    }

    [traits()]
    {
        #[writes] dst: Operand<Pointer>,
        val: Operand<I8>,
        len: Operand<SignlessInteger>,
        #[name("isVolatile")] is_volatile: Property<bool>,
        arg_attrs: Option<Property<ArrayOf<Dictionary>>>,
        res_attrs: Option<Property<ArrayOf<Dictionary>>>,
    }
    overloaded [Argument(0), Argument(2)] immediates ["isVolatile"] {
        Memset "memset" => "Sets `len` bytes to one value.";
    }

    [traits()]
    {
        addr: Operand<Pointer>,
        /// 0 for a read, 1 for a write.
        rw: Property<i32>,
        /// How long to keep it, from 0 to 3.
        hint: Property<i32>,
        /// 0 for instructions, 1 for data.
        cache: Property<i32>,
    }
    overloaded [Argument(0)] immediates ["rw", "hint", "cache"] {
        Prefetch "prefetch" => "Asks for memory to be brought into the cache.";
    }

    [format = "attr-dict `:` type($res)"]
    { res: Output<Pointer> }
    overloaded [Returned] immediates [] {
        StackSave "stacksave" => "The current top of the stack.";
    }

    [format = "$ptr attr-dict `:` type($ptr)"]
    { ptr: Operand<Pointer> }
    overloaded [Argument(0)] immediates [] {
        StackRestore "stackrestore" => "Frees what `llvm.alloca` has made since a `llvm.intr.stacksave`.";
    }

    [format = "$arg_list attr-dict `:` type($arg_list)"]
    { arg_list: Operand<Pointer> }
    overloaded [Argument(0)] immediates [] {
        VaStart "vastart" as "va_start" => "Begins a list of the variadic arguments of the function.";
        VaEnd "vaend" as "va_end" => "Ends a list of variadic arguments.";
    }

    [format = "$src_list `to` $dest_list attr-dict `:` type($dest_list) `,` type($src_list)"]
    { dest_list: Operand<Pointer>, src_list: Operand<Pointer> }
    overloaded [Argument(0)] immediates [] {
        VaCopy "vacopy" as "va_copy" => "Copies a list of variadic arguments.";
    }

    [format = "$cond `` custom<Bundles>($op_bundle_operands, type($op_bundle_operands), $op_bundle_sizes,
        $op_bundle_tags) `:` type($cond) attr-dict", verify = verify::bundles]
    {
        cond: Operand<I1>,
        op_bundle_operands: Vec<Operand<Compatible>>,
        #[default(Vec::new())] op_bundle_sizes: Property<Vec<i32>>,
        op_bundle_tags: Option<Property<ArrayOf<Name>>>,
    }
    overloaded [] immediates [] {
        Assume "assume" => "Promises that a condition holds, and what its bundles say, such as `\"align\"(%p, %n)`.";
    }

    [traits(Pure, SameType), format = "$val `,` $expected attr-dict `:` type($val)"]
    { val: Operand<SignlessInteger>, expected: Operand<SignlessInteger>, res: Output<SignlessInteger> }
    overloaded [Argument(0)] immediates [] {
        Expect "expect" => "Its first operand, with the hint that this usually equals the second.";
    }

    [format = "attr-dict"]
    {}
    overloaded [] immediates [] {
        Trap "trap" => "Ends the program abnormally.";
        DebugTrap "debugtrap" => "Stops in the debugger.";
    }
}

impl Assume {
    /// Promises `condition`, with one bundle such as `"align"(%pointer, %alignment)`.
    #[track_caller]
    pub fn with_bundle(builder: &mut impl Build, condition: Value, tag: &str, operands: &[Value]) -> Self {
        let (op, tag) = (Self::create(builder, condition, operands), Name::new(builder, tag));
        op.set_op_bundle_sizes(builder, vec![operands.len() as i32]);
        op.set_op_bundle_tags(builder, Some(vec![tag]));
        op
    }
}
