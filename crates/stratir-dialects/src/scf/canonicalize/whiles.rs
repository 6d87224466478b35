//! Patterns for what the second region of a `while` knows, and for what passes between the two.

use foldhash::{HashMap, HashSet};
use stratir::prelude::*;

use super::loops::condition_of;
use crate::arith::{CmpI, Constant};
use crate::scf::build::{entry, terminator};
use crate::scf::{If, While};

/// In the second region the condition holds, and so does the comparison that it came from.
pub fn known_while_condition(op: While, rewriter: &mut Rewriter) -> Rewrite {
    let (end, body) = (condition_of(rewriter, op)?, entry(rewriter, op.after(rewriter)));
    let (condition, passed) = (end.condition(rewriter), end.args(rewriter));
    let test = condition.defined_by::<CmpI>(rewriter);
    let source =
        |value: Value| if value.argument_of(rewriter) == Some(body) { passed[value.index(rewriter)] } else { value };
    let mut known = Vec::new();
    for argument in body.arguments(rewriter) {
        known.extend((source(argument) == condition).then_some((argument, true)));
        let Some(test) = test.filter(|test| test.operands(rewriter).contains(&source(argument))) else { continue };
        for again in argument.users(rewriter).filter_map(|user| user.cast::<CmpI>(rewriter)) {
            let (first, second) = (test.predicate(rewriter), again.predicate(rewriter));
            let is_alike = again.operands(rewriter).into_iter().map(source).eq(test.operands(rewriter));
            if is_alike && (second == first || second == first.inverse()) {
                known.push((again.result(rewriter), second == first));
            }
        }
    }
    known.retain(|(value, _)| !value.is_unused(rewriter));
    for &(value, holds) in &known {
        let constant = Constant::bool(rewriter, holds);
        value.replace_uses(rewriter, constant);
    }
    rewriter.require(!known.is_empty(), "the second region does not ask again")
}

/// A first region that passes on its own arguments does so in their order.
pub fn align_while_arguments(op: While, rewriter: &mut Rewriter) -> Rewrite {
    let (end, header) = (condition_of(rewriter, op)?, entry(rewriter, op.before(rewriter)));
    let (passed, arguments) = (end.args(rewriter), header.arguments(rewriter));
    let is_permuted = passed != arguments
        && passed.len() == arguments.len()
        && passed.iter().all(|value| value.argument_of(rewriter) == Some(header))
        && passed.iter().collect::<HashSet<_>>().len() == passed.len();
    rewriter.require(is_permuted, "it passes on something else")?;
    let places: Vec<_> = passed.iter().map(|value| value.index(rewriter)).collect();
    pass_on(op, rewriter, &arguments, &places).map(drop)
}

/// Replaces the loop by one whose first region passes on `values`. What was passed at `i` is now at `places[i]`.
fn pass_on(op: While, rewriter: &mut Rewriter, values: &[Value], places: &[usize]) -> Option<While> {
    let (end, body) = (condition_of(rewriter, op)?, entry(rewriter, op.after(rewriter)));
    let operands = [&[end.condition(rewriter)], values].concat();
    end.set_operands(rewriter, &operands);
    let mut state = op.state(rewriter);
    state.result_types = values.iter().map(|value| value.ty(rewriter)).collect();
    let location = op.location(rewriter);
    let arguments: Values = state.result_types.iter().map(|&ty| body.add_argument(rewriter, ty, location)).collect();
    for (old, &place) in places.iter().enumerate() {
        body.argument(rewriter, old).replace_uses(rewriter, arguments[place]);
    }
    let outcome = body.erase_arguments(rewriter, |index| index < places.len());
    rewriter.check(outcome)?;
    let new = rewriter.insert(&state);
    new.swap_regions(rewriter, *op);
    let results: Values = places.iter().map(|&place| new.result(rewriter, place)).collect();
    rewriter.replace(op, results)?;
    new.cast(rewriter)
}

/// An `if` on the loop's condition, at the end of the first region, is the start of the second.
pub fn move_if_down(op: While, rewriter: &mut Rewriter) -> Rewrite {
    let (end, header) = (condition_of(rewriter, op)?, entry(rewriter, op.before(rewriter)));
    let branch: If = end.previous(rewriter)?.cast(rewriter)?;
    let (then, otherwise) = (entry(rewriter, branch.then_region(rewriter)), branch.else_region(rewriter));
    let is_movable = branch.condition(rewriter) == end.condition(rewriter) && otherwise.ops(rewriter).nth(1).is_none();
    rewriter.require(is_movable, "the `if` has another condition, or an `else` that does something")?;

    let (passed, inside) = (end.args(rewriter), branch.descendants(rewriter));
    let (mut values, mut places) = (passed.clone(), HashMap::default());
    let mut uses = Vec::new();
    for user in inside.into_iter().filter(|&user| user != *branch && user.parent_region(rewriter) != Some(otherwise)) {
        let operands = user.operands(rewriter).into_iter().enumerate();
        for (index, value) in operands.filter(|(_, value)| value.block(rewriter) == header) {
            let place = *places.entry(value).or_insert_with(|| {
                values.push(value);
                values.len() - 1
            });
            uses.push((user, index, place));
        }
    }
    let new = pass_on(op, rewriter, &values, &(0..passed.len()).collect::<Vec<_>>())?;
    let body = entry(rewriter, new.after(rewriter));
    let arguments = body.arguments(rewriter);
    uses.into_iter().for_each(|(user, index, place)| user.set_operand(rewriter, index, arguments[place]));

    let last = terminator(rewriter, branch.then_region(rewriter));
    for (value, argument) in passed.into_iter().zip(arguments) {
        if value.defining_op(rewriter) == Some(*branch) {
            let yielded = last.operand(rewriter, value.index(rewriter));
            argument.replace_uses(rewriter, yielded);
        }
    }
    rewriter.erase(last)?;
    let start = InsertionPoint::start(rewriter, body);
    then.inline_at(rewriter, start, &[]);
    let results = otherwise.ops(rewriter).next().map(|last| last.operands(rewriter)).unwrap_or_default();
    rewriter.replace(branch, results)
}
