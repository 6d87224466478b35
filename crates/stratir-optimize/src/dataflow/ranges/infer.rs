//! [`InferRanges`] for the built-in ops.

use stratir::prelude::*;
use stratir_dialects::arith::{self, CmpIPredicate, Overflow};
use stratir_dialects::{affine, index, memref, scf, vector};
use stratir_ir::affine::{AffineExpr, AffineExprKind, AffineMap, AffineOperator};
use stratir_ir::number::ApInt;

use super::arithmetic::Binary::{self, *};
use super::arithmetic::Rounding::{Down, TowardZero, Up};
use super::arithmetic::{NoWrap, compare};
use super::range::Sign::{self, Signed, Unsigned};
use super::range::width_of;
use super::{InferRanges, IntRange, Step};

/// An op with one result, and the rule for it.
struct Rule(Op, fn(Op, &Ir, &[IntRange]) -> Option<IntRange>);

impl InferRanges for Rule {
    fn result_ranges(&self, ir: &Ir, operands: &[IntRange]) -> Option<Vec<IntRange>> {
        Some(vec![self.1(self.0, ir, operands)?])
    }
}

/// A loop, and the rule for the counter that is the argument at some position.
struct Counter(Op, fn(Op, usize, &mut Step<IntRange>) -> Option<IntRange>);

impl InferRanges for Counter {
    fn argument_range(&self, argument: Value, step: &mut Step<IntRange>) -> Option<IntRange> {
        self.1(self.0, argument.index(step), step)
    }
}

pub fn register(context: &Context) {
    macro_rules! attach {
        ($kind:ident: $($($op:ty),+ => $rule:expr;)*) => {
            $($(context.attach::<$op, dyn InferRanges>(|op| Box::new($kind(*op, $rule)));)+)*
        };
    }
    macro_rules! binary {
        ($($arith:ident $index:ident $operation:expr;)*) => {
            attach! { Rule: $(
                arith::$arith => |op, ir, x| Some($operation.apply(&x[0], &x[1], no_wrap(op, ir)));
                index::$index => |_, _, x| Some($operation.apply_to_indices(&x[0], &x[1]));
            )* }
        };
    }
    binary! {
        AddI Add Add;
        SubI Sub Sub;
        MulI Mul Mul;
        DivUI DivU Div(Unsigned, Down);
        DivSI DivS Div(Signed, TowardZero);
        CeilDivUI CeilDivU Div(Unsigned, Up);
        CeilDivSI CeilDivS Div(Signed, Up);
        FloorDivSI FloorDivS Div(Signed, Down);
        RemUI RemU Rem(Unsigned);
        RemSI RemS Rem(Signed);
        MinUI MinU Min(Unsigned);
        MinSI MinS Min(Signed);
        MaxUI MaxU Max(Unsigned);
        MaxSI MaxS Max(Signed);
        AndI And And;
        OrI Or Or;
        XOrI XOr Xor;
        ShLI Shl Shl;
        ShRUI ShrU Shr(Unsigned);
        ShRSI ShrS Shr(Signed);
    }
    attach! { Rule:
        arith::Constant, index::Constant, index::BoolConstant => constant;
        arith::ExtUI, arith::IndexCastUI, arith::TruncI => |op, ir, x| cast(Unsigned, op, ir, &x[0]);
        arith::ExtSI, arith::IndexCast => |op, ir, x| cast(Signed, op, ir, &x[0]);
        arith::CmpI => |op, ir, x| compare(op.cast::<arith::CmpI>(ir)?.predicate(ir), &x[0], &x[1]).map(truth);
        arith::Select => select;
        index::CastU => |op, ir, x| index_cast(Unsigned, op, ir, &x[0]);
        index::CastS => |op, ir, x| index_cast(Signed, op, ir, &x[0]);
        index::Cmp => index_comparison;
        index::SizeOf => |_, _, _| Some(between(32, 64));
        memref::Dim => dimension;
        vector::Broadcast, vector::Extract, vector::ShapeCast, vector::Transpose => |_, _, x| Some(x[0].clone());
        vector::Insert => |_, _, x| Some(x[0].union(&x[1]));
        vector::Step => lane_numbers;
        affine::Apply => |op, ir, x| extremum(Min(Signed), &op.cast::<affine::Apply>(ir)?.map(ir), x);
        affine::Min => |op, ir, x| extremum(Min(Signed), &op.cast::<affine::Min>(ir)?.map(ir), x);
        affine::Max => |op, ir, x| extremum(Max(Signed), &op.cast::<affine::Max>(ir)?.map(ir), x);
    }
    #[cfg(feature = "tensors")]
    attach! { Rule: stratir_tensor::tensor::Dim => dimension; }
    attach! { Counter:
        scf::For => for_counter;
        scf::Parallel => parallel_counter;
        scf::Forall => forall_counter;
        affine::For => affine_counter;
    }
}

fn between(min: i64, max: i64) -> IntRange {
    IntRange::from_signed(ApInt::from_i64(64, min), ApInt::from_i64(64, max))
}

fn truth(value: bool) -> IntRange {
    IntRange::constant(ApInt::from_bool(value))
}

fn no_wrap(op: Op, ir: &Ir) -> NoWrap {
    let flags = match_op!(op, ir, {
        op: arith::AddI => op.overflow_flags(ir),
        op: arith::SubI => op.overflow_flags(ir),
        op: arith::MulI => op.overflow_flags(ir),
        op: arith::ShLI => op.overflow_flags(ir),
        _ => Overflow::NONE,
    });
    NoWrap { unsigned: flags.contains(Overflow::NUW), signed: flags.contains(Overflow::NSW) }
}

fn constant(op: Op, ir: &Ir, _: &[IntRange]) -> Option<IntRange> {
    let value = width_of(ir, op.result(ir, 0)).and(op.result(ir, 0).constant(ir))?;
    let Some(elements) = value.as_dense(ir) else { return value.as_integer(ir).cloned().map(IntRange::constant) };
    let distinct = if elements.is_splat() { 1 } else { elements.len() };
    elements.integers(ir)?.take(distinct).map(IntRange::constant).reduce(|a, b| a.union(&b))
}

fn select(_: Op, _: &Ir, operands: &[IntRange]) -> Option<IntRange> {
    Some(match operands[0].as_constant() {
        Some(condition) => operands[1 + usize::from(condition.is_zero())].clone(),
        None => operands[1].union(&operands[2]),
    })
}

fn cast(sign: Sign, op: Op, ir: &Ir, input: &IntRange) -> Option<IntRange> {
    Some(input.resized(sign, width_of(ir, op.operand(ir, 0)).and(width_of(ir, op.result(ir, 0)))?))
}

fn index_cast(sign: Sign, op: Op, ir: &Ir, input: &IntRange) -> Option<IntRange> {
    let wide = cast(sign, op, ir, input)?;
    Some(match op.result(ir, 0).ty(ir) == Type::INDEX {
        true => wide.or_narrow(&input.resized(sign, 32)),
        false => wide.union(&input.truncated(32).resized(sign, wide.width())),
    })
}

fn index_comparison(op: Op, ir: &Ir, operands: &[IntRange]) -> Option<IntRange> {
    macro_rules! same {
        ($($name:ident)*) => {
            match op.cast::<index::Cmp>(ir)?.pred(ir) { $(index::CmpPredicate::$name => CmpIPredicate::$name),* }
        };
    }
    let predicate = same!(Eq Ne Slt Sle Sgt Sge Ult Ule Ugt Uge);
    let at = |width| compare(predicate, &operands[0].truncated(width), &operands[1].truncated(width));
    at(64).filter(|&answer| at(32) == Some(answer)).map(truth)
}

fn dimension(op: Op, ir: &Ir, operands: &[IntRange]) -> Option<IntRange> {
    let size = |size| if size == DYNAMIC { between(0, i64::MAX) } else { between(size, size) };
    let Some(shape) = op.operand(ir, 0).ty(ir).shape(ir) else { return Some(size(DYNAMIC)) };
    let possible = (0..).zip(shape).filter(|&(axis, _)| operands[1].contains(&ApInt::from_i64(64, axis)));
    possible.map(|(_, &extent)| size(extent)).reduce(|a, b| a.union(&b))
}

fn lane_numbers(op: Op, ir: &Ir, _: &[IntRange]) -> Option<IntRange> {
    let ty = op.result(ir, 0).ty(ir).as_vector(ir).filter(|ty| !ty.is_scalable())?;
    Some(between(0, (ty.shape.first()? - 1).max(0)))
}

/// The least or the greatest of a map's results.
fn extremum(pick: Binary, map: &AffineMap, inputs: &[IntRange]) -> Option<IntRange> {
    let results = map.results().iter().map(|result| expression(result, inputs.split_at(map.dim_count())));
    results.reduce(|a, b| pick.apply(&a, &b, NoWrap::default()))
}

/// `inputs` are the dimensions and the symbols.
fn expression(expr: &AffineExpr, inputs: (&[IntRange], &[IntRange])) -> IntRange {
    let (operator, a, b) = match expr.kind() {
        AffineExprKind::Dim(position) => return inputs.0[position as usize].clone(),
        AffineExprKind::Symbol(position) => return inputs.1[position as usize].clone(),
        AffineExprKind::Constant(number) => return between(number, number),
        AffineExprKind::Binary(operator, a, b) => {
            stratir_ir::deeper(|| (operator, expression(a, inputs), expression(b, inputs)))
        }
    };
    let apply = |operation: Binary| operation.apply(&a, &b, NoWrap::default());
    let positive = |bound: &ApInt| bound.to_i64().filter(|&bound| bound > 0);
    match (operator, positive(b.signed().0).and(positive(b.signed().1))) {
        (AffineOperator::Add, _) => apply(Add),
        (AffineOperator::Mul, _) => apply(Mul),
        (_, None) => IntRange::full(64),
        (AffineOperator::FloorDiv, _) => apply(Div(Signed, Down)),
        (AffineOperator::CeilDiv, _) => apply(Div(Signed, Up)),
        (AffineOperator::Mod, _) if a.is_non_negative() => apply(Rem(Signed)),
        (AffineOperator::Mod, Some(modulus)) => between(0, modulus - 1),
    }
}

/// A loop that never runs gets its lower bound, since no range is empty.
fn counter(sign: Sign, [lower, upper, stride]: [IntRange; 3]) -> Option<IntRange> {
    let (first, end, stride) = (lower.bounds(sign).0, upper.bounds(sign).1, stride.bounds(sign).1);
    let (zero, one) = (ApInt::zero(first.width()), ApInt::from_u64(first.width(), 1));
    let last = if sign.cmp(first, end).is_lt() { end.wrapping_sub(&one) } else { first.clone() };
    sign.cmp(stride, &zero).is_gt().then(|| IntRange::from_bounds(sign, (first.clone(), last)))
}

fn for_counter(op: Op, position: usize, step: &mut Step<IntRange>) -> Option<IntRange> {
    let op = op.cast::<scf::For>(step).filter(|_| position == 0)?;
    let sign = if op.unsigned_cmp(step) { Unsigned } else { Signed };
    counter(sign, [0, 1, 2].map(|index| step.fact(op.operand(step, index))))
}

fn parallel_counter(op: Op, position: usize, step: &mut Step<IntRange>) -> Option<IntRange> {
    let rank = op.region(step, 0).entry(step)?.argument_count(step);
    counter(Signed, [0, 1, 2].map(|list| step.fact(op.operand(step, list * rank + position))))
}

fn forall_counter(op: Op, position: usize, step: &mut Step<IntRange>) -> Option<IntRange> {
    let op = op.cast::<scf::Forall>(step).filter(|op| position < op.rank(step))?;
    let lists = [
        (op.static_lower_bound(step), op.dynamic_lower_bound(step)),
        (op.static_upper_bound(step), op.dynamic_upper_bound(step)),
        (op.static_step(step), op.dynamic_step(step)),
    ];
    let bounds = lists.map(|(numbers, values)| match numbers[position] {
        DYNAMIC => step.fact(values[numbers[..position].iter().filter(|&&number| number == DYNAMIC).count()]),
        number => between(number, number),
    });
    counter(Signed, bounds)
}

fn affine_counter(op: Op, position: usize, step: &mut Step<IntRange>) -> Option<IntRange> {
    let op = op.cast::<affine::For>(step).filter(|_| position == 0)?;
    let [lower, upper] = [
        (Max(Signed), op.lower_bound_map(step), op.lower_bound_operands(step)),
        (Min(Signed), op.upper_bound_map(step), op.upper_bound_operands(step)),
    ]
    .map(|(pick, map, values)| extremum(pick, &map, &values.iter().map(|&it| step.fact(it)).collect::<Vec<_>>()));
    counter(Signed, [lower?, upper?, between(op.step(step), op.step(step))])
}
