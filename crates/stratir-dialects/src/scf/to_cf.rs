//! `convert-scf-to-cf`.
//!
//! Outer ops go first. Each block is then moved once, into the region where it stays, and the cost is linear
//! however deep the nesting.

use stratir::prelude::*;
use stratir_ir::number::ApInt;

use super::build::{entry, terminator, types_of};
use super::inline::inline_iteration;
use super::*;
use crate::arith::{AddI, CmpI, CmpIPredicate, Constant, IndexCast};
use crate::cf::{Br, Case, CondBr, Switch};

const MAX_NEGATIONS: usize = 16;

/// Turns loops and conditionals into blocks and branches. Parallel loops become sequential ones.
#[pass("convert-scf-to-cf", consumes("scf"), produces("cf", "arith"))]
#[non_exhaustive]
pub struct ConvertScfToCf {
    /// Makes `scf.index_switch` compare all 64 bits of its index. Otherwise, if every case fits in 32 bits, it
    /// compares only the low 32, as upstream does. Derived pipelines, such as that of `stratir run`, set it.
    pub wide_index_switch: bool,
    /// Whether a pattern's changes may be undone. None ever is, which satisfies either value.
    #[default(true)]
    pub allow_pattern_rollback: bool,
}

impl Pass for ConvertScfToCf {
    fn run(&self, root: Op, ir: &mut Ir) -> Result<()> {
        stratir::passes::for_each_scope(ir, root, &|ir, scope| self.lower_all(ir, scope))
    }

    /// A derived pipeline is for running, where the right answer counts for more than upstream's text.
    fn keep_to_consumed(&mut self) {
        self.wide_index_switch = true;
    }
}

impl ConvertScfToCf {
    fn lower_all(&self, ir: &mut Ir, root: Op) -> Result<()> {
        let mut ops = Vec::new();
        root.walk(ir, |op| {
            if op != root && op.region_count(ir) > 0 {
                if op.has::<IsolatedFromAbove>(ir) {
                    return Walk::Skip;
                }
                ops.extend(Some(op).filter(|op| op.dialect(ir) == "scf" && !op.has::<Terminator>(ir)));
            }
            Walk::Enter
        });
        ops.into_iter().try_for_each(|op| self.lower(&mut Builder::before(ir, op), op))
    }

    fn lower(&self, b: &mut Builder, op: Op) -> Result<()> {
        if op.block(b).is_some_and(|block| block.terminator(b).is_none()) {
            Err(op
                .error(b, "cannot be lowered to branches in a block that has no terminator")
                .help("put it in a function"))
        } else if let Some(op) = op.cast(b) {
            for_(b, op)
        } else if let Some(op) = op.cast(b) {
            if_(b, op)
        } else if let Some(op) = op.cast(b) {
            while_(b, op)
        } else if let Some(op) = op.cast(b) {
            parallel(b, op)
        } else if let Some(op) = op.cast(b) {
            forall(b, op)
        } else if let Some(op) = op.cast(b) {
            index_switch(b, op, self.wide_index_switch)
        } else if let Some(op) = op.cast(b) {
            execute_region(b, op)
        } else {
            Err(op.error(b, "is not an op that can be lowered to branches"))
        }
    }
}

/// Splits the block at `op`, and leaves the builder at the end of the first part. Gives the second, which starts
/// with `op`.
fn split(b: &mut Builder, op: Op) -> Block {
    let head = InsertionPoint::Before(op).block(b);
    let rest = InsertionPoint::Before(op).split_block(b);
    b.move_to(InsertionPoint::End(head));
    rest
}

/// Moves the blocks of `region` to just before `next`, and gives the first.
fn hoist(b: &mut Builder, region: Region, next: Block) -> Block {
    let (first, target) = (entry(b, region), next.region(b));
    region.move_blocks_to(b, target, Some(next));
    first
}

/// Puts what `branch` makes of the operands of the terminator `last` in its place.
fn swap_terminator<T>(b: &mut Builder, last: Op, branch: impl FnOnce(&mut Builder, Values) -> T) -> Result<T> {
    let operands = last.operands(b);
    let made = b.at(InsertionPoint::Before(last), |b| branch(b, operands));
    last.erase(b).map(|()| made)
}

/// Hoists a region, with a branch to `join` in place of each yield.
fn hoist_and_join(b: &mut Builder, region: Region, join: Block) -> Result<Block> {
    let mut next = region.entry(b);
    while let Some(block) = next {
        if let Some(last) = block.last_op(b).filter(|last| last.is::<Yield>(b)) {
            swap_terminator(b, last, |b, values| Br::create(b, &values, join))?;
        }
        next = block.next(b);
    }
    Ok(hoist(b, region, join))
}

/// Gives `block` an argument for each result of `op`.
fn add_result_arguments(b: &mut Builder, op: Op, block: Block) -> Values {
    let location = b.location();
    op.result_types(b).into_iter().map(|ty| block.add_argument(b, ty, location)).collect()
}

/// LLVM looks for a loop's annotations on the branch that closes it.
fn annotate_latch(b: &mut Builder, op: Op, latch: Op) {
    if !op.attributes(b).is_empty() {
        let mut attributes = op.attributes(b).clone();
        attributes
            .retain(|_, value| matches!(value.kind(b), AttributeKind::Dialect(it) if it.name().starts_with("llvm.")));
        latch.set_attributes(b, attributes);
    }
}

fn for_(b: &mut Builder, op: For) -> Result<()> {
    let (region, upper_bound, step) = (op.region(b), op.upper_bound(b), op.step(b));
    let (last, exit) = (terminator(b, region), split(b, *op));
    let header = hoist(b, region, exit);
    let body = InsertionPoint::start(b, header).split_block(b);
    let (arguments, mut first) = (header.arguments(b), op.init_args(b));
    first.insert(0, op.lower_bound(b));
    let latch = swap_terminator(b, last, |b, mut next| {
        next.insert(0, AddI::build(b, arguments[0], step));
        Br::create(b, &next, header)
    })?;
    annotate_latch(b, *op, *latch);
    Br::create(b, &first, header);

    b.move_to(InsertionPoint::End(header));
    let less = if op.unsigned_cmp(b) { CmpIPredicate::Ult } else { CmpIPredicate::Slt };
    let more = CmpI::build(b, less, arguments[0], upper_bound);
    CondBr::create(b, more, &[], &[], body, exit);
    op.replace(b, &arguments[1..])
}

fn if_(b: &mut Builder, op: If) -> Result<()> {
    // Each fold takes one negation off the condition. In unreachable code they may form a circle, hence the bound.
    (0..MAX_NEGATIONS).try_for_each(|_| op.fold(b).map(drop));
    let (condition, then_region, else_region) = (op.condition(b), op.then_region(b), op.else_region(b));
    let mut join = split(b, *op);
    if op.result_count(b) > 0 {
        let rest = join;
        join = rest.add_before(b, &[]);
        b.in_block(join, |b| Br::create(b, &[], rest));
    }
    let results = add_result_arguments(b, *op, join);
    let then = hoist_and_join(b, then_region, join)?;
    let otherwise = if else_region.is_empty(b) { join } else { hoist_and_join(b, else_region, join)? };
    CondBr::create(b, condition, &[], &[], then, otherwise);
    op.replace(b, &results)
}

fn while_(b: &mut Builder, op: While) -> Result<()> {
    let (before, after, inits) = (op.before(b), op.after(b), op.inits(b));
    let (test, last, body) = (terminator(b, before), terminator(b, after), entry(b, after));
    // A second region that only hands its arguments back needs no block: the loop is a do-while.
    let only_forwards = last.previous(b).is_none() && last.operands(b) == body.arguments(b);
    let exit = split(b, *op);
    let header = hoist(b, before, exit);
    Br::create(b, &inits, header);
    let again = if only_forwards { header } else { hoist(b, after, exit) };
    let results = test.values(b, Condition::ARGS);
    let mut latch =
        *swap_terminator(b, test, |b, operands| CondBr::create(b, operands[0], &results, &[], again, exit))?;
    if !only_forwards {
        latch = *swap_terminator(b, last, |b, next| Br::create(b, &next, header))?;
    }
    annotate_latch(b, *op, latch);
    op.replace(b, &results)
}

pub(super) fn execute_region(b: &mut Builder, op: ExecuteRegion) -> Result<()> {
    let (region, join) = (op.region(b), split(b, *op));
    let results = add_result_arguments(b, *op, join);
    let first = hoist_and_join(b, region, join)?;
    Br::create(b, &[], first);
    op.replace(b, &results)
}

fn index_switch(b: &mut Builder, op: IndexSwitch, wide: bool) -> Result<()> {
    let (index, values, default_region, join) = (op.arg(b), op.cases(b), op.default_region(b), split(b, *op));
    let results = add_result_arguments(b, *op, join);
    let is_narrow = !wide && values.iter().all(|&value| i32::try_from(value).is_ok());
    let (ty, width) = if is_narrow { (Type::I32, 32) } else { (Type::I64, 64) };
    let mut cases = Vec::with_capacity(values.len());
    for (value, region) in values.into_iter().zip(op.case_regions(b)) {
        let destination = hoist_and_join(b, region, join)?;
        cases.push(Case { value: ApInt::from_i64(width, value), destination, operands: Values::new() });
    }
    let default = hoist_and_join(b, default_region, join)?;
    let flag = IndexCast::build(b, ty, index);
    Switch::with_cases(b, flag, default, &[], &cases);
    op.replace(b, &results)
}

/// Puts a nest of `scf.for` in the place of a parallel loop, and lowers that. `bounds` are the lower bounds, the
/// upper bounds and the steps.
fn sequential_nest(b: &mut Builder, op: Op, bounds: [Values; 3], inits: Values) -> Result<()> {
    let (types, [lower, upper, steps]) = (types_of(b, &inits), bounds);
    let (mut loops, mut indices, mut carried) = (Vec::<For>::new(), Values::new(), inits);
    for ((lower, upper), step) in lower.into_iter().zip(upper).zip(steps) {
        let inner = For::create(b, &types, lower, upper, step, &carried);
        if !loops.is_empty() {
            let results = inner.results(b);
            Yield::create(b, &results);
        }
        let body = inner.region(b).add_block(b, &[&[Type::INDEX], &types[..]].concat());
        b.move_to(InsertionPoint::End(body));
        indices.push(inner.induction_variable(b));
        carried = inner.iter_args(b);
        loops.push(inner);
    }
    let next = inline_iteration(b, op, &indices, &carried)?;
    let Some(outermost) = loops.first() else { return op.replace(b, &next) };
    Yield::create(b, &next);
    let results = outermost.results(b);
    op.replace(b, &results)?;
    loops.into_iter().try_for_each(|inner| for_(b, inner))
}

fn parallel(b: &mut Builder, op: Parallel) -> Result<()> {
    let (bounds, inits) = ([op.lower_bound(b), op.upper_bound(b), op.step(b)], op.init_vals(b));
    sequential_nest(b, *op, bounds, inits)
}

fn forall(b: &mut Builder, op: Forall) -> Result<()> {
    if op.result_count(b) > 0 {
        return Err(op.error(b, "cannot be lowered to branches while it shares tensors").help("bufferize it first"));
    }
    let lists = [
        (op.static_lower_bound(b), op.dynamic_lower_bound(b)),
        (op.static_upper_bound(b), op.dynamic_upper_bound(b)),
        (op.static_step(b), op.dynamic_step(b)),
    ];
    let bounds = lists.map(|(constants, values)| {
        let mut values = values.into_iter();
        constants
            .into_iter()
            .filter_map(|n| if n == DYNAMIC { values.next() } else { Some(Constant::index(b, n)) })
            .collect()
    });
    sequential_nest(b, *op, bounds, Values::new())
}
