//! `int-range-optimizations` and `arith-unsigned-when-equivalent`.

use stratir::GreedyOptions;
use stratir::passes::{Canonicalize, RegionSimplify, for_each_scope};
use stratir::prelude::*;
use stratir_dialects::arith::{self, CmpIPredicate};

use super::range::width_of;
use super::{IntRange, IntRanges};
use crate::dataflow::Facts;

/// Replaces each integer whose range is a single number, such as a comparison that cannot fail, and removes each
/// remainder that changes nothing. Then it folds, removes dead code, and merges blocks that do the same.
///
/// Ops of the `index` dialect are reasoned about for both 32 and 64 bits. For all others an `index` has 64.
#[pass("int-range-optimizations")]
#[non_exhaustive]
pub struct IntRangeOptimizations {}

impl Pass for IntRangeOptimizations {
    fn run(&self, root: Op, ir: &mut Ir) -> Result<()> {
        let (facts, ops) = (Facts::compute(&IntRanges, ir, root), root.descendants(ir));
        // Found first, since the constants that are made below have no facts.
        let idle: Vec<_> = ops.iter().copied().filter(|&op| is_idle_remainder(ir, &facts, op)).collect();
        for op in std::iter::once(root).chain(ops) {
            if op != root && !op.has::<ConstantLike>(ir) {
                for result in op.results(ir) {
                    replace_by_constant(ir, &facts, result, op, InsertionPoint::Before(op));
                }
            }
            for block in op.regions(ir).into_iter().flat_map(|region| region.blocks(ir)).collect::<Vec<_>>() {
                for argument in block.arguments(ir) {
                    replace_by_constant(ir, &facts, argument, op, InsertionPoint::start(ir, block));
                }
            }
        }
        idle.into_iter().try_for_each(|op| op.replace(ir, &[op.operand(ir, 0)]))?;
        fold(ir, root)?;
        if root.walk(ir, |op| if op.successor_count(ir) > 0 { Walk::Stop } else { Walk::Enter }).is_some() {
            // With no rewrites allowed, this only merges blocks.
            let mut merge = Canonicalize::default();
            (merge.region_simplify, merge.max_num_rewrites) = (RegionSimplify::Aggressive, 0);
            merge.run(root, ir)?;
            fold(ir, root)?;
        }
        Ok(())
    }
}

fn fold(ir: &mut Ir, root: Op) -> Result<()> {
    let mut options = GreedyOptions::default();
    (options.top_down, options.enter_isolated) = (false, false);
    for_each_scope(ir, root, &|ir, scope| Patterns::new().apply_greedily_with(ir, scope, &options).map(drop))
}

/// The dialect of `owner` makes the constant if it can.
fn replace_by_constant(ir: &mut Ir, facts: &Facts<IntRange>, value: Value, owner: Op, point: InsertionPoint) {
    let Some(number) = facts.get(value).and_then(IntRange::as_constant).filter(|_| !value.is_unused(ir)) else {
        return;
    };
    let (ty, dialect, location) = (value.ty(ir), owner.dialect(ir).to_owned(), value.location(ir));
    let scalar = width_of(ir, value).map(|_| Attribute::new(ir, AttributeKind::Integer(number.clone(), ty.scalar(ir))));
    let Some(constant) = scalar.and_then(|scalar| Attribute::splat(ir, ty, scalar)) else { return };
    let mut builder = Builder::new(ir, point, location);
    if let Some(new) = [&*dialect, "arith"].into_iter().find_map(|it| builder.constant_of(it, constant, ty)) {
        value.replace_uses(ir, new);
    }
}

fn is_idle_remainder(ir: &Ir, facts: &Facts<IntRange>, op: Op) -> bool {
    let is_remainder = op.is::<arith::RemSI>(ir) || op.is::<arith::RemUI>(ir);
    let range = |index| facts.get(op.operand(ir, index)).filter(|range| range.is_non_negative());
    is_remainder
        && op.operand(ir, 0) != op.result(ir, 0)
        && range(0).zip(range(1)).is_some_and(|(a, b)| a.signed().1.signed_cmp(b.signed().0).is_lt())
}

/// Turns signed divisions, remainders, minima, maxima, extensions and comparisons into unsigned ones, where no operand
/// can be negative.
#[pass("arith-unsigned-when-equivalent")]
#[non_exhaustive]
pub struct ArithUnsignedWhenEquivalent {}

impl Pass for ArithUnsignedWhenEquivalent {
    fn run(&self, root: Op, ir: &mut Ir) -> Result<()> {
        let (facts, mut ops) = (Facts::compute(&IntRanges, ir, root), root.descendants(ir));
        let is_non_negative = |&value: &Value| facts.get(value).is_some_and(IntRange::is_non_negative);
        ops.retain(|op| op.dialect(ir) == "arith" && op.operands(ir).iter().all(is_non_negative));
        ops.into_iter().try_for_each(|op| make_unsigned(ir, op))
    }
}

fn make_unsigned(ir: &mut Ir, op: Op) -> Result<()> {
    if let Some(comparison) = op.cast::<arith::CmpI>(ir) {
        let predicate = match comparison.predicate(ir) {
            CmpIPredicate::Slt => CmpIPredicate::Ult,
            CmpIPredicate::Sle => CmpIPredicate::Ule,
            CmpIPredicate::Sgt => CmpIPredicate::Ugt,
            CmpIPredicate::Sge => CmpIPredicate::Uge,
            other => other,
        };
        comparison.set_predicate(ir, predicate);
        return Ok(());
    }
    let name = match op.name(ir) {
        "arith.divsi" | "arith.floordivsi" => "arith.divui",
        "arith.ceildivsi" => "arith.ceildivui",
        "arith.remsi" => "arith.remui",
        "arith.minsi" => "arith.minui",
        "arith.maxsi" => "arith.maxui",
        "arith.extsi" => "arith.extui",
        _ => return Ok(()),
    };
    let mut state = OpState::named(ir, name, op.location(ir));
    (state.operands, state.result_types) = (op.operands(ir), op.result_types(ir));
    op.properties(ir).for_each(|(name, value)| state.set(ir, name, value));
    let new = Builder::before(ir, op).insert(&state);
    new.set_attributes(ir, op.attributes(ir).clone());
    op.replace(ir, &new.results(ir))
}
