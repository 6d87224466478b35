use stratir::prelude::*;
use stratir_ir::number::ApInt;

use super::{Extension, known, remake};
use crate::arith::fold::{input_of, sides, sides_of, width};
use crate::arith::*;
use crate::elementwise;

/// The value of a scalar integer constant.
fn integer(value: Value, ir: &Ir) -> Option<&ApInt> {
    known(value, ir)?.as_integer(ir)
}

fn constant(builder: &mut impl Build, ty: Type, value: ApInt) -> Value {
    Constant::build(builder, Attribute::new(builder, AttributeKind::Integer(value, ty)))
}

/// A result, and whether it wrapped.
type Overflowing = fn(&ApInt, &ApInt) -> (ApInt, bool);

/// Combines two constants. Of the promises in `flags`, those stay that the combination itself keeps.
fn combine(a: &ApInt, b: &ApInt, [signed, unsigned]: [Overflowing; 2], flags: Overflow) -> (ApInt, Overflow) {
    let kept = |flag, wrapped| if wrapped { Overflow::NONE } else { flags & flag };
    let (value, wrapped) = signed(a, b);
    (value, kept(Overflow::NSW, wrapped) | kept(Overflow::NUW, unsigned(a, b).1))
}

const SUM: [Overflowing; 2] = [ApInt::signed_overflowing_add, ApInt::unsigned_overflowing_add];
const DIFFERENCE: [Overflowing; 2] = [ApInt::signed_overflowing_sub, ApInt::unsigned_overflowing_sub];
const PRODUCT: [Overflowing; 2] = [ApInt::signed_overflowing_mul, ApInt::unsigned_overflowing_mul];

/// How a value `x` and a constant `c` are put together.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// `x + c`
    Plus,
    /// `x - c`
    Minus,
    /// `c - x`
    From,
}

fn offset(op: Op, ir: &Ir) -> Option<(Form, Value, &ApInt, Overflow)> {
    if let Some(sum) = op.cast::<AddI>(ir) {
        return Some((Form::Plus, sum.lhs(ir), integer(sum.rhs(ir), ir)?, sum.overflow_flags(ir)));
    }
    let difference = op.cast::<SubI>(ir)?;
    let ((lhs, rhs), flags) = (sides(op, ir), difference.overflow_flags(ir));
    match integer(rhs, ir) {
        Some(constant) => Some((Form::Minus, lhs, constant, flags)),
        None => Some((Form::From, rhs, integer(lhs, ir)?, flags)),
    }
}

/// Two additions or subtractions of constants in a row become one.
pub fn merge_offsets(op: Op, rewriter: &mut Rewriter) -> Rewrite {
    use Form::{From, Minus, Plus};
    let (outer, middle, second, outer_flags) = offset(op, rewriter)?;
    let (inner, x, first, inner_flags) = offset(middle.defining_op(rewriter).filter(|&inner| inner != op)?, rewriter)?;
    let (form, a, b, operation) = match (inner, outer) {
        (Plus, Plus) | (Minus, Minus) | (From, Plus) => (inner, first, second, SUM),
        (Plus | From, Minus) => (inner, first, second, DIFFERENCE),
        (Minus, Plus) | (From, From) => (Plus, second, first, DIFFERENCE),
        (Plus, From) => (From, second, first, DIFFERENCE),
        (Minus, From) => (From, first, second, SUM),
    };
    let (merged, flags) = combine(a, b, operation, inner_flags & outer_flags);
    let merged = constant(rewriter, x.ty(rewriter), merged);
    let new = match form {
        Plus => *AddI::create(rewriter, x, merged),
        Minus => *SubI::create(rewriter, x, merged),
        From => *SubI::create(rewriter, merged, x),
    };
    new.set_field_attribute(rewriter, AddI::OVERFLOW_FLAGS, flags.intern(rewriter));
    rewriter.replace(op, [new.result(rewriter, 0)])
}

/// `(x * a) * b` becomes `x * (a * b)` for constants `a` and `b`.
pub fn merge_factors(outer: MulI, rewriter: &mut Rewriter) -> Rewrite {
    let second = integer(outer.rhs(rewriter), rewriter)?;
    let inner = outer.lhs(rewriter).defined_by::<MulI>(rewriter).filter(|&inner| inner != outer)?;
    let (x, first) = (inner.lhs(rewriter), integer(inner.rhs(rewriter), rewriter)?);
    let (merged, flags) =
        combine(first, second, PRODUCT, inner.overflow_flags(rewriter) & outer.overflow_flags(rewriter));
    let merged = constant(rewriter, x.ty(rewriter), merged);
    let product = MulI::create(rewriter, x, merged);
    product.set_overflow_flags(rewriter, flags);
    rewriter.replace(outer, [product.result(rewriter)])
}

/// `x + y * -1` becomes `x - y`.
pub fn add_negation(sum: AddI, rewriter: &mut Rewriter) -> Rewrite {
    let negated = |value| {
        let (y, factor) = sides_of::<MulI>(value, rewriter)?;
        elementwise::uniform::<ApInt>(rewriter, known(factor, rewriter)?)?.is_all_ones().then_some(y)
    };
    let (lhs, rhs) = sides(sum, rewriter);
    let (x, y) = negated(rhs).map(|y| (lhs, y)).or_else(|| Some((rhs, negated(lhs)?)))?;
    let difference = SubI::build(rewriter, x, y);
    rewriter.replace(sum, [difference])
}

/// `(a - b) - a` becomes `0 - b`.
pub fn cancel_minuend(outer: SubI, rewriter: &mut Rewriter) -> Rewrite {
    let inner: SubI = outer.lhs(rewriter).defined_by(rewriter)?;
    let (_, b) = Some(sides(inner, rewriter)).filter(|&(a, _)| a == outer.rhs(rewriter))?;
    let zero = elementwise::splat(rewriter, b.ty(rewriter), ApInt::zero(width(b, rewriter)))?;
    let flags = inner.overflow_flags(rewriter) & outer.overflow_flags(rewriter);
    let zero = Constant::build(rewriter, zero);
    let negation = SubI::create(rewriter, zero, b);
    negation.set_overflow_flags(rewriter, flags);
    rewriter.replace(outer, [negation.result(rewriter)])
}

/// An extended op whose second result is unused becomes the plain one.
pub fn drop_high_part(op: Op, rewriter: &mut Rewriter) -> Rewrite {
    op.result(rewriter, 1).is_unused(rewriter).then_some(())?;
    let (lhs, rhs) = sides(op, rewriter);
    let low = if op.is::<AddUIExtended>(rewriter) {
        AddI::build(rewriter, lhs, rhs)
    } else {
        MulI::build(rewriter, lhs, rhs)
    };
    op.result(rewriter, 0).replace_uses(rewriter, low);
    rewriter.erase(op)
}

/// The high half of `x * 1` is the sign of `x`. In `i1` there is no such constant: its set bit reads as -1.
pub fn wide_product_with_one(product: MulSIExtended, rewriter: &mut Rewriter) -> Rewrite {
    let (x, factor) = sides(product, rewriter);
    let ty = x.ty(rewriter);
    let factor: ApInt = elementwise::uniform(rewriter, known(factor, rewriter)?)?;
    (factor.is_one() && factor.width() > 1 && ty.scalar(rewriter) != Type::INDEX).then_some(())?;
    let zero = Constant::integer(rewriter, ty, 0);
    let negative = CmpI::build(rewriter, CmpIPredicate::Slt, x, zero);
    let high = ExtSI::build(rewriter, ty, negative);
    rewriter.replace(product, [x, high])
}

/// A bitwise op of two extended values is done at their own width, and then extended.
pub fn narrow_bitwise(op: Op, rewriter: &mut Rewriter) -> Rewrite {
    let (extension, lhs, rhs) = Extension::of_both(sides(op, rewriter), rewriter)?;
    let (narrow, wide) = (lhs.ty(rewriter), op.result(rewriter, 0).ty(rewriter));
    let bits = remake(op, rewriter, &[lhs, rhs], narrow);
    let extended = extension.build(rewriter, wide, bits);
    rewriter.replace(op, [extended])
}

/// In a product or quotient of two negations, the signs cancel.
pub fn cancel_signs(op: Op, rewriter: &mut Rewriter) -> Rewrite {
    let (lhs, rhs) = sides(op, rewriter);
    let operands = [input_of::<NegF>(lhs, rewriter)?, input_of::<NegF>(rhs, rewriter)?];
    let plain = remake(op, rewriter, &operands, lhs.ty(rewriter));
    rewriter.replace(op, [plain])
}
