//! Patterns for the ops that run one region once: `if`, `index_switch` and `execute_region`.

use stratir::prelude::*;
use stratir_ir::interfaces::Function;

use super::{any_marked, drop_operands, drop_results, first_alike, forward, replace_with_region};
use crate::arith::{AndI, Constant, Select, XOrI};
use crate::scf::build::{entry, terminator};
use crate::scf::{ExecuteRegion, If, IndexSwitch, Yield, to_cf};

pub fn constant_condition(op: If, rewriter: &mut Rewriter) -> Rewrite {
    let holds = op.condition(rewriter).constant(rewriter)?.as_bool()?;
    let taken = if holds { op.then_region(rewriter) } else { op.else_region(rewriter) };
    if taken.is_empty(rewriter) { rewriter.erase(op) } else { replace_with_region(*op, rewriter, taken, &[]) }
}

pub fn constant_index(op: IndexSwitch, rewriter: &mut Rewriter) -> Rewrite {
    let index = op.arg(rewriter).constant_i64(rewriter)?;
    let case = op.cases(rewriter).iter().position(|&case| case == index);
    let taken = case.map_or(op.default_region(rewriter), |case| op.case_regions(rewriter)[case]);
    replace_with_region(*op, rewriter, taken, &[])
}

fn yields(ir: &Ir, op: Op) -> Vec<Yield> {
    let blocks = op.regions(ir).into_iter().flat_map(|region| region.blocks(ir));
    blocks.filter_map(|block| block.last_op(ir)?.cast(ir)).collect()
}

/// A result is needless if every way out yields one value from outside for it, or the same as for an earlier result.
pub fn redundant_results(op: Op, rewriter: &mut Rewriter) -> Rewrite {
    let (results, yields) = (op.results(rewriter), yields(rewriter, op));
    let first = yields.first()?.operands(rewriter);
    let column = |i| yields.iter().map(|last| last.operand(rewriter, i)).collect::<Values>();
    let original = |(i, earlier): (usize, usize)| {
        let is_fixed = first[i].block(rewriter).parent(rewriter) != op && column(i).iter().all(|&it| it == first[i]);
        (results[i], if is_fixed { first[i] } else { results[earlier] })
    };
    let pairs: Vec<_> = first_alike((0..results.len()).map(column)).into_iter().enumerate().map(original).collect();
    forward(rewriter, pairs)
}

pub fn unused_results(op: Op, rewriter: &mut Rewriter) -> Rewrite {
    let unused = any_marked(op.results(rewriter).iter().map(|result| result.is_unused(rewriter)))?;
    yields(rewriter, op).into_iter().for_each(|last| drop_operands(*last, rewriter, 0, &unused));
    drop_results(op, rewriter, &unused)
}

/// A result for which both branches yield a value from outside is a select between the two.
pub fn to_select(op: If, rewriter: &mut Rewriter) -> Rewrite {
    let (condition, results) = (op.condition(rewriter), op.results(rewriter));
    let blocks = [entry(rewriter, op.then_region(rewriter)), op.else_region(rewriter).entry(rewriter)?];
    let [then, otherwise] = [blocks[0].last_op(rewriter)?, blocks[1].last_op(rewriter)?];
    let pairs: Vec<_> = then.operands(rewriter).into_iter().zip(otherwise.operands(rewriter)).collect();
    let is_outside = |value: Value| !blocks.contains(&value.block(rewriter));
    let hoisted = any_marked(pairs.iter().map(|&(a, b)| is_outside(a) && is_outside(b)))?;
    for (index, (a, b)) in pairs.into_iter().enumerate().filter(|&(index, _)| hoisted[index]) {
        let truth = |value: Value| value.constant(rewriter).and_then(Attribute::as_bool);
        let chosen = match (truth(a), truth(b)) {
            _ if a == b => a,
            (Some(true), Some(false)) => condition,
            (Some(false), Some(true)) => {
                let one = Constant::bool(rewriter, true);
                XOrI::build(rewriter, condition, one)
            }
            _ => Select::build(rewriter, condition, a, b),
        };
        results[index].replace_uses(rewriter, chosen);
    }
    [then, otherwise].into_iter().for_each(|last| drop_operands(last, rewriter, 0, &hoisted));
    drop_results(*op, rewriter, &hoisted)
}

pub fn empty_else(op: If, rewriter: &mut Rewriter) -> Rewrite {
    let (region, block) = (op.else_region(rewriter), op.else_region(rewriter).entry(rewriter)?);
    let is_empty = op.result_count(rewriter) == 0 && terminator(rewriter, region).previous(rewriter).is_none();
    rewriter.require(is_empty, "the `else` does something")?;
    let outcome = block.erase(rewriter);
    rewriter.check(outcome)
}

/// One block fits anywhere; several fit only where branches are allowed.
pub fn dissolve_region(op: ExecuteRegion, rewriter: &mut Rewriter) -> Rewrite {
    let (region, parent) = (op.region(rewriter), op.parent(rewriter)?);
    rewriter.require(!op.no_inline(rewriter), "it is marked `no_inline`")?;
    if region.single_block(rewriter).is_some() && terminator(rewriter, region).is::<Yield>(rewriter) {
        return replace_with_region(*op, rewriter, region, &[]);
    }
    let allows_branches = parent.is::<ExecuteRegion>(rewriter) || parent.interface::<dyn Function>(rewriter).is_some();
    rewriter.require(allows_branches, "the region around it may be limited to one block")?;
    let outcome = to_cf::execute_region(&mut Builder::before(rewriter.ir_mut(), *op), op);
    rewriter.check(outcome)
}

/// The ops of each branch know the value of the condition.
pub fn known_condition(op: If, rewriter: &mut Rewriter) -> Rewrite {
    let condition = op.condition(rewriter);
    let is_shared = !condition.has_one_use(rewriter) && condition.constant(rewriter).is_none();
    rewriter.require(is_shared, "the condition is constant or has no other use")?;
    let mut places = Vec::new();
    for (region, holds) in [(op.then_region(rewriter), true), (op.else_region(rewriter), false)] {
        for user in region.ops(rewriter) {
            let operands = user.operands(rewriter).into_iter().enumerate();
            places.extend(operands.filter(|&(_, value)| value == condition).map(|(index, _)| (user, index, holds)));
        }
    }
    let is_used = !places.is_empty();
    for (user, index, holds) in places {
        let known = Constant::bool(rewriter, holds);
        user.set_operand(rewriter, index, known);
    }
    rewriter.require(is_used, "neither branch uses the condition")
}

fn is_negation(ir: &Ir, value: Value, of: Value) -> bool {
    value.defining_op(ir).is_some_and(|op| {
        op.is::<XOrI>(ir)
            && op.operand(ir, 0) == of
            && op.operand(ir, 1).constant(ir).and_then(Attribute::as_bool) == Some(true)
    })
}

/// An `if` joins the one just before it when their conditions are the same or opposite.
pub fn adjacent_ifs(op: If, rewriter: &mut Rewriter) -> Rewrite {
    let first: If = op.previous(rewriter)?.cast(rewriter)?;
    let (a, b) = (first.condition(rewriter), op.condition(rewriter));
    let is_related = a == b || is_negation(rewriter, a, b) || is_negation(rewriter, b, a);
    rewriter.require(is_related, "the `if` before it has an unrelated condition")?;
    let mut sources = [op.then_region(rewriter), op.else_region(rewriter)];
    if a != b {
        sources.reverse();
    }
    let results = first.results(rewriter);
    for (target, source) in [first.then_region(rewriter), first.else_region(rewriter)].into_iter().zip(sources) {
        let Some(block) = source.entry(rewriter) else { continue };
        if target.is_empty(rewriter) {
            source.move_blocks_to(rewriter, target, None);
            continue;
        }
        let (old_end, end) = (terminator(rewriter, target), terminator(rewriter, source));
        let mut yielded = old_end.operands(rewriter);
        for (result, value) in results.iter().zip(&yielded) {
            result.replace_uses_if(rewriter, *value, |ir, place| {
                std::iter::once(place.op).chain(place.op.ancestors(ir)).any(|outer| outer.block(ir) == Some(block))
            });
        }
        yielded.extend(end.operands(rewriter));
        old_end.set_operands(rewriter, &yielded);
        for inner in block.ops(rewriter).filter(|inner| *inner != end).collect::<Vec<_>>() {
            inner.move_to(rewriter, InsertionPoint::Before(old_end));
        }
    }
    let mut state = first.state(rewriter);
    state.result_types.extend(op.result_types(rewriter));
    let new = rewriter.insert(&state);
    new.swap_regions(rewriter, *first);
    let values = new.results(rewriter);
    rewriter.replace(op, &values[results.len()..])?;
    rewriter.replace(first, &values[..results.len()])
}

/// An `if` that holds nothing but another tests both conditions at once, if neither `else` does anything.
pub fn nested_ifs(op: If, rewriter: &mut Rewriter) -> Rewrite {
    let end = terminator(rewriter, op.then_region(rewriter));
    let inner = end.previous(rewriter)?.cast::<If>(rewriter).filter(|inner| inner.previous(rewriter).is_none())?;
    let otherwise = |op: If| {
        let mut ops = op.else_region(rewriter).ops(rewriter);
        let values = ops.next().map(|last| last.operands(rewriter)).unwrap_or_default();
        ops.next().is_none().then_some(values)
    };
    let (outer_else, inner_else, yielded) = (otherwise(op)?, otherwise(inner)?, end.operands(rewriter));
    let (through, around): (Vec<_>, Vec<_>) =
        (0..yielded.len()).partition(|&i| yielded[i].defining_op(rewriter) == Some(*inner));
    let agree = through.into_iter().all(|i| inner_else[yielded[i].index(rewriter)] == outer_else[i]);
    rewriter.require(agree, "the two `else` branches yield different values")?;

    let (first, second) = (op.condition(rewriter), inner.condition(rewriter));
    let both = AndI::build(rewriter, first, second);
    for i in around {
        let chosen = Select::build(rewriter, first, yielded[i], outer_else[i]);
        Op::result(*op, rewriter, i).replace_uses(rewriter, chosen);
    }
    op.set_operand(rewriter, 0, both);

    // The block moves and not its ops, which would move once for each level of a nest.
    let (from, to) = (inner.then_region(rewriter), op.then_region(rewriter));
    let (old, last) = (entry(rewriter, to), terminator(rewriter, from));
    let source = |&value: &Value| match value.defining_op(rewriter) == Some(*inner) {
        true => last.operand(rewriter, value.index(rewriter)),
        false => value,
    };
    let yielded: Values = yielded.iter().map(source).collect();
    last.set_operands(rewriter, &yielded);
    from.move_blocks_to(rewriter, to, None);
    let outcome = old.erase(rewriter);
    rewriter.check(outcome)
}
