//! The intrinsics on integers.

use stratir::prelude::*;

use super::table::*;
use super::verify;
use crate::dialect::constraints::*;

intrinsics! {
    [traits(Pure, SameType), format = "`(` operands `)` attr-dict `:` functional-type(operands, results)"]
    { input: Operand<Integers>, res: Output<Integers> }
    (overloaded(&[Argument(0)])) {
        CtPop "ctpop" => "The number of set bits.";
        BitReverse "bitreverse" => "The bits in the opposite order.";
        ByteSwap "bswap" => "The bytes in the opposite order.";
    }

    [traits(Pure, SameType)]
    { input: Operand<Integers>, is_zero_poison: Property<bool>, res: Output<Integers> }
    (overloaded(&[Argument(0)]).then(&["is_zero_poison"])) {
        CountLeadingZeros "ctlz" => "The number of zeros above the highest set bit.";
        CountTrailingZeros "cttz" => "The number of zeros below the lowest set bit.";
    }

    [traits(Pure, SameType)]
    { input: Operand<Integers>, is_int_min_poison: Property<bool>, res: Output<Integers> }
    (overloaded(&[Argument(0)]).then(&["is_int_min_poison"])) {
        Abs "abs" => "The magnitude of a signed integer.";
    }

    [traits(Pure, SameType), format = "`(` operands `)` attr-dict `:` functional-type(operands, results)"]
    { a: Operand<Integers>, b: Operand<Integers>, res: Output<Integers> }
    (overloaded(&[Argument(0)])) {
        SMax "smax" => "The greater signed integer.";
        SMin "smin" => "The lesser signed integer.";
        UMax "umax" => "The greater unsigned integer.";
        UMin "umin" => "The lesser unsigned integer.";
        SAddSat "sadd.sat" => "The signed sum, or the nearest value that fits.";
        UAddSat "uadd.sat" => "The unsigned sum, or the nearest value that fits.";
        SSubSat "ssub.sat" => "The signed difference, or the nearest value that fits.";
        USubSat "usub.sat" => "The unsigned difference, or zero if that is negative.";
        SShlSat "sshl.sat" => "A signed integer shifted left, or the nearest value that fits.";
        UShlSat "ushl.sat" => "An unsigned integer shifted left, or the nearest value that fits.";
    }

    [traits(Pure, SameType), format = "`(` operands `)` attr-dict `:` functional-type(operands, results)"]
    { a: Operand<Integers>, b: Operand<Integers>, c: Operand<Integers>, res: Output<Integers> }
    (overloaded(&[Argument(0)])) {
        Fshl "fshl" => "The high half of `a` and `b` in a row, shifted left by `c` modulo the width.";
        Fshr "fshr" => "The low half of `a` and `b` in a row, shifted right by `c` modulo the width.";
    }

    [traits(Pure)]
    { a: Operand<Integers>, #[same_type(a)] b: Operand<Integers>, #[type_from(a, with_flag)] res: Output<AnyType> }
    (overloaded(&[Member(0)])) {
        SAddWithOverflow "sadd.with.overflow" => "A struct of the sum, and whether it overflowed as signed.";
        UAddWithOverflow "uadd.with.overflow" => "A struct of the sum, and whether it overflowed as unsigned.";
        SSubWithOverflow "ssub.with.overflow" => "A struct of the difference, and whether it overflowed as signed.";
        USubWithOverflow "usub.with.overflow" => "A struct of the difference, and whether it overflowed as unsigned.";
        SMulWithOverflow "smul.with.overflow" => "A struct of the product, and whether it overflowed as signed.";
        UMulWithOverflow "umul.with.overflow" => "A struct of the product, and whether it overflowed as unsigned.";
    }

    [traits(Pure), verify = verify::same_lanes,
        format = "`(` operands `)` attr-dict `:` functional-type(operands, results)"]
    { a: Operand<Integers>, #[same_type(a)] b: Operand<Integers>, res: Output<Integers> }
    (overloaded(&[Returned, Argument(0)])) {
        SCmp "scmp" => "-1, 0 or 1, as the signed `a` is less than, equal to or greater than `b`.";
        UCmp "ucmp" => "-1, 0 or 1, as the unsigned `a` is less than, equal to or greater than `b`.";
    }
}
