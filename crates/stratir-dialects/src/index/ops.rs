use std::cmp::{max_by, min_by};

use stratir::prelude::*;
use stratir_ir::OpDefinition;
use stratir_ir::number::ApInt;

use super::fold::{self, Law};
use super::{canonicalize, verify};

/// A row gives the op's traits, its value for two integers of one width, and the laws that fold it with less known.
macro_rules! binary {
    ($($(#[doc = $doc:literal])* $op:ident $name:literal ($($traits:ty),*) = $evaluate:expr, [$($law:expr),*];)*) => {
        $(
            $(#[doc = $doc])*
            #[op(
                $name,
                traits($($traits),*),
                format = "$lhs `,` $rhs attr-dict",
                fold = |op: Op, folder: &mut Folder| fold::binary(op, folder, $evaluate, &[$($law),*]),
                canonicalize(canonicalize::gather_constants)
            )]
            pub struct $op {
                lhs: Operand<Index>,
                rhs: Operand<Index>,
                #[inferred]
                result: Output<Index>,
            }
        )*

        pub(super) const BINARY: &[fn() -> &'static OpDefinition] = &[$($op::definition),*];
    };
}

binary! {
    /// Adds, wrapping around.
    Add "index.add" (Pure, Commutative) = |a, b| Some(a.wrapping_add(b)), [Law::Neutral(0)];
    /// Subtracts, wrapping around.
    Sub "index.sub" (Pure) = |a, b| Some(a.wrapping_sub(b)), [Law::Neutral(0)];
    /// Multiplies, wrapping around.
    Mul "index.mul" (Pure, Commutative) = |a, b| Some(a.wrapping_mul(b)), [Law::Neutral(1), Law::Absorbing(0)];
    /// Divides as signed, rounding toward zero. Undefined for a divisor of zero, and on overflow.
    DivS "index.divs" (NoMemoryEffect) = ApInt::signed_div, [];
    /// Divides as unsigned, rounding down. Undefined for a divisor of zero.
    DivU "index.divu" (NoMemoryEffect) = ApInt::unsigned_div, [];
    /// Divides as signed, rounding up. Undefined for a divisor of zero, and on overflow.
    CeilDivS "index.ceildivs" (NoMemoryEffect) = ApInt::signed_ceil_div, [];
    /// Divides as unsigned, rounding up. Undefined for a divisor of zero.
    CeilDivU "index.ceildivu" (NoMemoryEffect) = ApInt::unsigned_ceil_div, [];
    /// Divides as signed, rounding down. Undefined for a divisor of zero, and on overflow.
    FloorDivS "index.floordivs" (NoMemoryEffect) = ApInt::signed_floor_div, [];
    /// What `index.divs` leaves over, which has the sign of `lhs`.
    RemS "index.rems" (NoMemoryEffect) = ApInt::signed_rem, [];
    /// What `index.divu` leaves over.
    RemU "index.remu" (NoMemoryEffect) = ApInt::unsigned_rem, [];
    /// The greater of two signed numbers.
    MaxS "index.maxs" (Pure, Commutative) = |a, b| Some(max_by(a, b, |a, b| a.signed_cmp(b)).clone()), [];
    /// The greater of two unsigned numbers.
    MaxU "index.maxu" (Pure, Commutative) = |a, b| Some(max_by(a, b, |a, b| a.unsigned_cmp(b)).clone()), [];
    /// The lesser of two signed numbers.
    MinS "index.mins" (Pure, Commutative) = |a, b| Some(min_by(a, b, |a, b| a.signed_cmp(b)).clone()), [];
    /// The lesser of two unsigned numbers.
    MinU "index.minu" (Pure, Commutative) = |a, b| Some(min_by(a, b, |a, b| a.unsigned_cmp(b)).clone()), [];
    /// Shifts left. An amount of the target's width or more gives poison.
    Shl "index.shl" (Pure) = |a, b| Some(a.shl_by(fold::shift_amount(b)?)), [];
    /// Shifts right, copying the sign bit. An amount of the target's width or more gives poison.
    ShrS "index.shrs" (Pure) = |a, b| Some(a.ashr_by(fold::shift_amount(b)?)), [];
    /// Shifts right, filling with zeros. An amount of the target's width or more gives poison.
    ShrU "index.shru" (Pure) = |a, b| Some(a.lshr_by(fold::shift_amount(b)?)), [];
    /// The bits that are set in both operands.
    And "index.and" (Pure, Commutative) = |a, b| Some(a.and(b)), [];
    /// The bits that are set in either operand.
    Or "index.or" (Pure, Commutative) = |a, b| Some(a.or(b)), [];
    /// The bits that are set in exactly one operand.
    XOr "index.xor" (Pure, Commutative) = |a, b| Some(a.xor(b)), [];
}

macro_rules! casts {
    ($($(#[doc = $doc:literal])* $op:ident $name:literal = $extend:expr;)*) => {$(
        $(#[doc = $doc])*
        #[op(
            $name,
            traits(Pure),
            format = "$input attr-dict `:` type($input) `to` type($output)",
            verify = verify::cast,
            fold = |op: Op, folder: &mut Folder| fold::cast(op, folder, $extend)
        )]
        pub struct $op {
            input: Operand<Either<AnyInteger, Index>>,
            output: Output<Either<AnyInteger, Index>>,
        }
    )*};
}

casts! {
    /// Converts between `index` and an integer type, by dropping high bits or copying the sign bit.
    CastS "index.casts" = ApInt::sext;
    /// Converts between `index` and an integer type, by dropping high bits or filling with zeros.
    CastU "index.castu" = ApInt::zext;
}

/// What `index.cmp` tests. The prefix `s` reads the operands as signed, and `u` as unsigned.
#[enumeration("index.cmp_predicate", format = "$value")]
pub enum CmpPredicate {
    Eq,
    Ne,
    Slt,
    Sle,
    Sgt,
    Sge,
    Ult,
    Ule,
    Ugt,
    Uge,
}

/// Compares two indices.
///
/// ```mlir
/// %inside = index.cmp ult(%i, %size)
/// ```
#[op(
    "index.cmp",
    traits(Pure),
    format = "`` $pred `(` $lhs `,` $rhs `)` attr-dict",
    fold = fold::cmp,
    canonicalize(canonicalize::compare_without_subtracting)
)]
pub struct Cmp {
    pred: Property<CmpPredicate>,
    lhs: Operand<Index>,
    rhs: Operand<Index>,
    #[inferred]
    result: Output<I1>,
}

/// The number of bits in an `index` on the target.
#[op("index.sizeof", traits(Pure), format = "attr-dict")]
pub struct SizeOf {
    #[inferred]
    result: Output<Index>,
}

/// A constant index. A target narrower than 64 bits takes the low bits.
///
/// ```mlir
/// %idx4 = index.constant 4
/// ```
#[op("index.constant", traits(Pure, ConstantLike), format = "attr-dict $value", names = Constant::name_result)]
pub struct Constant {
    value: Property<IndexValue>,
    #[inferred]
    result: Output<Index>,
}

impl Constant {
    fn name_result(self, ir: &Ir, namer: &mut ValueNamer) {
        namer.name(self.result(ir), format_args!("idx{}", self.value(ir)));
    }
}

/// `true` or `false`, which is what a comparison of constants folds to.
#[op("index.bool.constant", traits(Pure, ConstantLike), format = "attr-dict $value", names = BoolConstant::name_result)]
pub struct BoolConstant {
    value: Property<bool>,
    #[inferred]
    result: Output<I1>,
}

impl BoolConstant {
    fn name_result(self, ir: &Ir, namer: &mut ValueNamer) {
        namer.name(self.result(ir), self.value(ir));
    }
}
