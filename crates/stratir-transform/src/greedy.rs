//! The greedy driver: folds, erases dead ops and applies patterns until nothing changes.

use foldhash::{HashMap, HashSet};
use stratir_ir::__private::SlotMap;
use stratir_ir::prelude::*;
use stratir_ir::{Change, OpDefinition};

use crate::simplify_regions::simplify_regions;
use crate::{Patterns, Rewriter};

/// How the greedy driver works.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GreedyOptions {
    /// Whether each round starts from the first op; if not, from the last. True at first.
    pub top_down: bool,
    /// Whether unreachable blocks and dead block arguments are removed. True at first.
    pub simplify_regions: bool,
    /// The most rounds over all ops; 10 at first.
    pub max_rounds: usize,
    /// The most rewrites in one round, if there is to be a limit.
    pub max_rewrites: Option<usize>,
    /// Whether ops that are isolated from above are entered. True at first.
    pub enter_isolated: bool,
}

impl Default for GreedyOptions {
    fn default() -> Self {
        Self { top_down: true, simplify_regions: true, max_rounds: 10, max_rewrites: None, enter_isolated: true }
    }
}

/// Patterns that undo each other would run for ever; past this many rewrites for each op, they are taken to.
const RUNAWAY_PER_OP: usize = 1000;

impl Patterns {
    /// Applies the patterns to all that is inside `root`, with folding and the removal of dead ops, until nothing changes.
    ///
    /// Constants are merged, and gather at the start of their function. Says whether anything changed.
    pub fn apply_greedily(&self, ir: &mut Ir, root: impl Into<Op>) -> Result<bool> {
        self.apply_greedily_with(ir, root, &GreedyOptions::default())
    }

    /// [`apply_greedily`](Self::apply_greedily) with other options.
    pub fn apply_greedily_with(&self, ir: &mut Ir, root: impl Into<Op>, options: &GreedyOptions) -> Result<bool> {
        self.drive(ir, root.into(), options)
    }

    fn drive(&self, ir: &mut Ir, root: Op, options: &GreedyOptions) -> Result<bool> {
        let (stack, queued, changes) = Default::default();
        let mut driver =
            Driver { rewriter: Rewriter::new(ir, root), patterns: self, options, root, stack, queued, changes };
        let mut rounds = 0;
        while rounds < options.max_rounds && driver.round()? {
            rounds += 1;
        }
        Ok(rounds > 0)
    }
}

struct Driver<'a> {
    rewriter: Rewriter<'a>,
    patterns: &'a Patterns,
    options: &'a GreedyOptions,
    root: Op,
    stack: Vec<Op>,
    queued: SlotMap<Op, ()>,
    changes: Vec<Change>,
}

impl Driver<'_> {
    fn round(&mut self) -> Result<bool> {
        let (ir, root, mut ops, mut with_regions) =
            (&*self.rewriter, self.root, std::mem::take(&mut self.stack), Vec::new());
        ops.clear();
        ops.reserve(root.rough_size(ir));
        root.walk(ir, |op| {
            if op != root {
                ops.push(op);
            }
            let enter = op.region_count(ir) > 0
                && (op == root || self.options.enter_isolated || !op.has::<IsolatedFromAbove>(ir));
            if enter {
                with_regions.push(op);
            }
            if enter { Walk::Enter } else { Walk::Skip }
        });
        // Unreachable code may use its own results, which patterns are not written for.
        let mut changed = self.simplify(&with_regions)?;
        changed |= self.gather_constants(&ops)?;
        self.rewriter.take_changes_into(&mut self.changes);
        self.changes.clear();
        ops.iter().for_each(|&op| _ = self.queued.insert(op, ()));
        if self.options.top_down {
            ops.reverse();
        }
        self.stack = ops;

        let (mut rewrites, runaway) = (0, RUNAWAY_PER_OP * (self.stack.len() + 10));
        let mut next_sweep = 4 * (self.stack.len() + 10);
        while let Some(op) = self.stack.pop().filter(|_| self.options.max_rewrites.is_none_or(|most| rewrites < most)) {
            self.queued.remove(op);
            if op.is_live(&self.rewriter) {
                let (location, cause) = (op.location(&self.rewriter), self.visit(op)?);
                rewrites += usize::from(cause.is_some());
                if let Some(cause) = cause.filter(|_| rewrites > runaway) {
                    let error = Diagnostic::error(format!(
                        "rewriting does not settle; the last of {rewrites} changes was by `{cause}`"
                    ));
                    return Err(error.at(&self.rewriter, location).help("look for patterns that undo each other"));
                }
                // A loop that has just been cut off can come to use its own results, and be rewritten for ever.
                if rewrites == next_sweep {
                    next_sweep *= 2;
                    self.simplify(&with_regions)?;
                }
                self.requeue();
            }
        }
        Ok(changed || rewrites > 0)
    }

    fn simplify(&mut self, parents: &[Op]) -> Result<bool> {
        if self.options.simplify_regions { simplify_regions(self.rewriter.ir, parents) } else { Ok(false) }
    }

    /// Gives the name of what changed the op, if anything did.
    fn visit(&mut self, op: Op) -> Result<Option<&'static str>> {
        let rewriter = &mut self.rewriter;
        if op.is_dead(rewriter) {
            rewriter.trace(op.definition(rewriter), op.location(rewriter), "erased as dead");
            return op.erase(rewriter).map(|()| Some("dead code removal"));
        }
        if !op.has::<ConstantLike>(rewriter)
            && let Some(folded) = op.fold(rewriter)
        {
            rewriter.aim_at(op);
            if rewriter.apply_fold(op, folded).is_some() {
                return Ok(Some("folding"));
            }
            rewriter.error.take().map_or(Ok(()), Err)?;
        }
        self.patterns.try_on(op, rewriter, drop)
    }

    fn requeue(&mut self) {
        if self.rewriter.changes().is_empty() {
            return;
        }
        self.rewriter.take_changes_into(&mut self.changes);
        let ir = &*self.rewriter;
        // Beside a function that runs alone there is nothing but what the patterns declare.
        let is_all =
            self.root == ir.root() || ir.surroundings().is_some_and(|_| self.root.parent(ir) == Some(ir.root()));
        for change in self.changes.drain(..) {
            let op = match change {
                Change::Created(op) | Change::Modified(op) => Some(op).filter(|op| op.is_live(ir)),
                Change::Released(value) if value.is_live(ir) && value.users(ir).nth(1).is_none() => {
                    value.defining_op(ir)
                }
                _ => None,
            };
            let is_inside = |&op: &Op| op != self.root && op != ir.root() && (is_all || self.root.contains(ir, op));
            self.stack.extend(op.filter(|op| is_inside(op) && self.queued.insert(*op, ())));
        }
    }

    /// Merges equal constants, and moves each to the entry block of its function, in the order that upstream does.
    fn gather_constants(&mut self, ops: &[Op]) -> Result<bool> {
        let (ir, mut merged) = (&mut *self.rewriter.ir, false);
        let mut known = HashMap::<(Block, &OpDefinition, Attribute, Type), Value>::default();
        let mut gathered = HashSet::default();
        for &op in ops {
            if !op.is_live(ir) || !op.has::<ConstantLike>(ir) || !op.attributes(ir).is_empty() {
                continue;
            }
            let result = op.result(ir, 0);
            let (Some(home), Some(value)) = (home_of(ir, op, self.root), result.constant(ir)) else { continue };
            let first = *known.entry((home, op.definition(ir), value, result.ty(ir))).or_insert(result);
            if first != result {
                op.replace(ir, &[first])?;
                merged = true;
                continue;
            }
            if op.block(ir) != Some(home) || op.previous(ir).is_some_and(|before| !gathered.contains(&before)) {
                op.move_to(ir, InsertionPoint::start(ir, home));
            }
            gathered.insert(op);
        }
        Ok(merged)
    }
}

/// The entry block that a constant belongs in: that of the outermost region that it may move out to.
fn home_of(ir: &Ir, op: Op, root: Op) -> Option<Block> {
    let mut region = op.parent_region(ir)?;
    loop {
        let parent = region.parent(ir);
        if parent == root || parent.has::<IsolatedFromAbove>(ir) || !parent.is_registered(ir) {
            return region.entry(ir);
        }
        region = parent.parent_region(ir)?;
    }
}
