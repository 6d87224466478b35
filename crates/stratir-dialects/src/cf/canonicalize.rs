use std::collections::HashSet;

use stratir::prelude::*;

use super::{Assert, Br, Case, CondBr, Switch};
use crate::arith::{Constant, Select};
use crate::ub::Unreachable;

pub fn true_assertion(op: Assert, rewriter: &mut Rewriter) -> Rewrite {
    op.arg(rewriter).constant(rewriter)?.as_bool().filter(|&holds| holds)?;
    rewriter.erase(op)
}

/// The branch and the index of the one edge that leads to `block`.
fn only_edge(ir: &Ir, block: Block) -> Option<(Op, usize)> {
    let mut edges = block.uses(ir);
    edges.next().filter(|_| edges.next().is_none()).map(|edge| (edge.op, edge.index))
}

/// Makes `op` an unconditional branch along one of its edges.
fn take_edge(op: Op, rewriter: &mut Rewriter, index: usize) -> Rewrite {
    let (operands, destination) = (op.forwarded_operands(rewriter, index)?, op.successor(rewriter, index));
    Br::create(rewriter, &operands, destination);
    rewriter.erase(op)
}

/// A block that only this branch leads to becomes part of the branch's block.
pub fn merge_successor(op: Br, rewriter: &mut Rewriter) -> Rewrite {
    let (block, next, operands) = (op.block(rewriter)?, op.dest(rewriter), op.operands(rewriter));
    only_edge(rewriter, next)?;
    // Either can happen in a loop that nothing reaches.
    let is_circular = next == block || operands.iter().any(|value| value.block(rewriter) == next);
    rewriter.require(!is_circular, "the branch depends on the block that it leads to")?;
    rewriter.erase(op)?;
    next.inline_at(rewriter, InsertionPoint::End(block), &operands);
    Some(())
}

/// The branch of a block that does nothing but go on to another.
fn pass_through(ir: &Ir, block: Block) -> Option<Br> {
    let branch = block.first_op(ir)?.cast::<Br>(ir).filter(|branch| branch.dest(ir) != block)?;
    let is_private = |argument: &Value| argument.users(ir).all(|user| user == *branch);
    block.arguments(ir).iter().all(is_private).then_some(branch)
}

/// What `next` passes on when its block is entered with `given`.
fn passed_on(ir: &Ir, next: Br, given: &[Value]) -> Values {
    let substitute = |value: &Value| match value.argument_of(ir) {
        Some(block) if Some(block) == next.block(ir) => given[value.index(ir)],
        _ => *value,
    };
    next.operands(ir).iter().map(substitute).collect()
}

/// Edges skip the blocks that only pass control on.
///
/// Every branch of such a chain is pointed at its end too, so that a chain with many ways in is followed only once.
/// A chain that runs in a circle ends at the first block that it reaches twice, which then branches to itself.
pub fn skip_pass_through(op: Op, rewriter: &mut Rewriter) -> Rewrite {
    let mut skipping = Vec::new();
    for index in 0..op.successor_count(rewriter) {
        let (mut chain, mut seen, mut block) = (Vec::new(), HashSet::new(), op.successor(rewriter, index));
        while let Some(branch) = pass_through(rewriter, block).filter(|&branch| *branch != op && seen.insert(block)) {
            chain.push(branch);
            block = branch.dest(rewriter);
        }
        skipping.extend(chain.first().map(|&first| (index, first)));
        for link in chain.windows(2).rev() {
            let (values, end) = (passed_on(rewriter, link[1], &link[0].operands(rewriter)), link[1].dest(rewriter));
            link[0].redirect(rewriter, 0, end, &values);
        }
    }
    skipping.first()?;
    let mut lists = op.all_forwarded_operands(rewriter)?;
    for (index, first) in skipping {
        lists[index] = passed_on(rewriter, first, &lists[index]);
        op.set_successor(rewriter, index, first.dest(rewriter));
    }
    op.set_all_forwarded_operands(rewriter, &lists);
    Some(())
}

pub fn constant_condition(op: CondBr, rewriter: &mut Rewriter) -> Rewrite {
    let holds = op.condition(rewriter).constant(rewriter)?.as_bool()?;
    take_edge(*op, rewriter, usize::from(!holds))
}

/// Two edges to one block are one edge. If nothing else leads there, selects choose between operands that differ.
pub fn same_successors(op: CondBr, rewriter: &mut Rewriter) -> Rewrite {
    let destination = Some(op.true_dest(rewriter)).filter(|&block| block == op.false_dest(rewriter))?;
    let (condition, if_true, if_false) =
        (op.condition(rewriter), op.true_dest_operands(rewriter), op.false_dest_operands(rewriter));
    let is_worthwhile = if_true == if_false || destination.uses(rewriter).all(|edge| edge.op == *op);
    rewriter.require(is_worthwhile, "other branches lead to the block too")?;
    let choose = |(a, b)| if a == b { a } else { Select::build(rewriter, condition, a, b) };
    let operands: Values = if_true.into_iter().zip(if_false).map(choose).collect();
    Br::create(rewriter, &operands, destination);
    rewriter.erase(op)
}

/// The one way into the block has tested the same condition.
pub fn repeated_condition(op: CondBr, rewriter: &mut Rewriter) -> Rewrite {
    let (earlier, index) = only_edge(rewriter, op.block(rewriter)?)?;
    earlier.cast::<CondBr>(rewriter).filter(|earlier| earlier.condition(rewriter) == op.condition(rewriter))?;
    take_edge(*op, rewriter, index)
}

/// In a block that only one edge of the branch leads to, the condition is a constant.
pub fn known_condition(op: CondBr, rewriter: &mut Rewriter) -> Rewrite {
    let condition = Some(op.condition(rewriter)).filter(|condition| !condition.has_one_use(rewriter))?;
    let mut changed = None;
    for (block, truth) in [(op.true_dest(rewriter), true), (op.false_dest(rewriter), false)] {
        if only_edge(rewriter, block).is_none() || op.block(rewriter) == Some(block) {
            continue;
        }
        // The block is searched, and not the condition's uses, since many branches may share one condition.
        let users: Vec<_> = block.ops(rewriter).filter(|user| user.operands(rewriter).contains(&condition)).collect();
        let Some(constant) = users.first().map(|_| Constant::bool(rewriter, truth)) else { continue };
        for user in users {
            let known = |value| if value == condition { constant } else { value };
            let operands: Values = user.operands(rewriter).into_iter().map(known).collect();
            user.set_operands(rewriter, &operands);
        }
        changed = Some(());
    }
    changed
}

/// A switch on a constant, or with no cases, has only one way to go.
pub fn decided_switch(op: Switch, rewriter: &mut Rewriter) -> Rewrite {
    if op.successor_count(rewriter) == 1 {
        return take_edge(*op, rewriter, 0);
    }
    let flag = op.flag(rewriter).constant(rewriter)?.as_integer(rewriter)?;
    let edge = op.cases(rewriter).iter().position(|case| case.value == *flag).map_or(0, |case| case + 1);
    take_edge(*op, rewriter, edge)
}

/// Drops the cases that do what the default does, and those that an earlier case of the same value hides.
pub fn redundant_cases(op: Switch, rewriter: &mut Rewriter) -> Rewrite {
    let (default, operands) = (op.default_destination(rewriter), op.default_operands(rewriter));
    let (mut cases, mut seen) = (op.cases(rewriter), HashSet::new());
    cases.retain(|case: &Case| {
        seen.insert(case.value.clone()) && (case.destination != default || case.operands != operands)
    });
    keep_cases(op, rewriter, &cases)
}

/// The one way into the block is a switch on the same value, which has found that value or ruled some out.
pub fn repeated_switch(op: Switch, rewriter: &mut Rewriter) -> Rewrite {
    let ((earlier, edge), flag) = (only_edge(rewriter, op.block(rewriter)?)?, op.flag(rewriter));
    let tested = earlier.cast::<Switch>(rewriter).filter(|it| it.flag(rewriter) == flag)?.cases(rewriter);
    let mut cases = op.cases(rewriter);
    if let Some(taken) = edge.checked_sub(1) {
        let edge = cases.iter().position(|case| case.value == tested[taken].value).map_or(0, |case| case + 1);
        return take_edge(*op, rewriter, edge);
    }
    let excluded: HashSet<_> = tested.iter().map(|case| &case.value).collect();
    cases.retain(|case| !excluded.contains(&case.value));
    keep_cases(op, rewriter, &cases)
}

/// Replaces the switch by one with these cases, if they are fewer.
fn keep_cases(op: Switch, rewriter: &mut Rewriter, cases: &[Case]) -> Rewrite {
    rewriter.require(cases.len() + 1 < op.successor_count(rewriter), "every case is needed")?;
    let (flag, default, operands) =
        (op.flag(rewriter), op.default_destination(rewriter), op.default_operands(rewriter));
    Switch::with_cases(rewriter, flag, default, &operands, cases);
    rewriter.erase(op)
}

/// An edge to a block that is nothing but `ub.unreachable` is never taken.
pub fn unreachable_successor(op: CondBr, rewriter: &mut Rewriter) -> Rewrite {
    let is_dead = |block: &Block| block.first_op(rewriter).is_some_and(|first| first.is::<Unreachable>(rewriter));
    let dead = op.successors(rewriter).iter().position(is_dead)?;
    take_edge(*op, rewriter, 1 - dead)
}
