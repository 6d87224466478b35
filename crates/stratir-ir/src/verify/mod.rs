//! The verifier.
//!
//! Each op is checked before the ops in its regions, and once more after them. Ops that are isolated from above
//! are checked in parallel; the error reported is that of the first one in the text, whatever the timing.

mod annotations;
mod fields;

use std::any::Any;

use rayon::prelude::*;

pub(crate) use self::annotations::verify_annotations;
pub use self::annotations::{Annotated, Annotation, AttributeCheck};
use crate::storage::Revision;
use crate::storage::arena::{Arena, OpData};
use crate::storage::pool::NONE;
use crate::storage::shape::ShapeCache;
use crate::traits::{GraphRegions, HAS_CHECKS, IsolatedFromAbove, NoTerminator, SymbolScope};
use crate::{Block, Diagnostic, Dominance, Ir, Op, Region, Result, SymbolTables, deeper, ensure, interfaces, symbols};

impl Ir {
    /// Checks the whole IR, and gives the first fault.
    pub fn verify(&self) -> Result<()> {
        self.root().verify(self)
    }
}

impl Op {
    /// Checks the op and all that is in it, and gives the first fault.
    pub fn verify(self, ir: &Ir) -> Result<()> {
        verify_all(ir, &[self])
    }

    /// As [`verify`](Self::verify), for an op that was valid at that revision.
    #[doc(hidden)]
    pub fn verify_since(self, ir: &Ir, valid: &Revision) -> Result<()> {
        verify_all(ir, &ir.changed_functions(self, valid).unwrap_or(vec![self]))
    }
}

fn verify_all(ir: &Ir, ops: &[Op]) -> Result<()> {
    let mut users = Vec::new();
    verify_each(ir, ops, &mut Passed::default(), &mut users)?;
    // While a pass runs on one function, its siblings are out of sight; the module is checked afterwards.
    if ir.surroundings().is_some() { Ok(()) } else { verify_symbol_uses(ir, &users, &mut SymbolTables::new()) }
}

/// Adds the ops whose symbol uses are left for an enclosing table to check.
fn verify_each(ir: &Ir, ops: &[Op], passed: &mut Passed, users: &mut Vec<Op>) -> Result<()> {
    let run = |passed: &mut Passed, &op: &Op| deeper(|| Verifier::run(ir, op, passed));
    let mut add = |found: Result<Vec<Op>>| found.map(|found| users.extend(found));
    if ir.is_worth_threads(ops) {
        ops.par_iter().map_init(Passed::default, run).collect::<Vec<_>>().into_iter().try_for_each(add)
    } else {
        ops.iter().try_for_each(|op| add(run(passed, op)))
    }
}

/// The shapes of op that have passed the checks which depend on nothing else.
type Passed = ShapeCache<()>;

fn verify_symbol_uses(ir: &Ir, users: &[Op], tables: &mut SymbolTables) -> Result<()> {
    users
        .iter()
        .try_for_each(|&op| op.definition(ir).hooks.verify_symbols.map_or(Ok(()), |check| check(op, ir, tables)))
}

/// What checks have learnt so far about the function, or other isolated op, that is being verified.
#[derive(Default)]
#[doc(hidden)]
pub struct Findings(Vec<Box<dyn Any>>);

impl Findings {
    /// The one `T`, which starts out at its default.
    pub fn of<T: Any + Default>(&mut self) -> &mut T {
        let index = self.0.iter().position(|entry| entry.is::<T>()).unwrap_or_else(|| {
            self.0.push(Box::new(T::default()));
            self.0.len() - 1
        });
        self.0[index].downcast_mut().expect("the entry was found by its type")
    }
}

enum Step {
    /// Check this op and those after it in its block; the flag says whether the block can be reached.
    Ops(Op, bool),
    Block(Block),
    Close(Region),
    /// Finish an op. The numbers are how many isolated ops and symbol users were waiting before it.
    Exit(Op, usize, usize),
}

struct Verifier<'a> {
    ir: &'a Ir,
    steps: Vec<Step>,
    dominance: Dominance,
    /// The first use that its definition does not dominate. It counts only if the structure is sound.
    early_use: Option<(Op, usize)>,
    isolated: Vec<Op>,
    symbol_users: Vec<Op>,
    findings: Findings,
    passed: &'a mut Passed,
    /// For each region around the op being checked, by its slot: the block and the order number of the op that is open.
    open: Vec<(u32, u32)>,
}

impl<'a> Verifier<'a> {
    /// Gives the ops whose symbol uses are left for an enclosing table to check.
    fn run(ir: &'a Ir, root: Op, passed: &'a mut Passed) -> Result<Vec<Op>> {
        let (steps, isolated, symbol_users, findings) = Default::default();
        let mut this = Self {
            ir,
            steps,
            dominance: Dominance::new(),
            early_use: None,
            isolated,
            symbol_users,
            findings,
            passed,
            open: Vec::new(),
        };
        this.enter(root)?;
        while let Some(step) = this.steps.pop() {
            match step {
                Step::Ops(op, reachable) => this.ops_from(op, reachable)?,
                Step::Block(block) => this.block(block)?,
                Step::Close(region) => this.open[region.0.slot as usize].0 = NONE,
                Step::Exit(op, isolated, users) => this.exit(op, isolated, users)?,
            }
        }
        match this.early_use {
            Some((op, index)) => Err(early_use(ir, op, index)),
            None => Ok(this.symbol_users),
        }
    }

    fn ops_from(&mut self, first: Op, reachable: bool) -> Result<()> {
        let (ir, (arena, data)) = (self.ir, self.ir.op_data(first));
        let (mut at, block) = (first.0.slot, arena.block_of(data));
        while let Some(data) = arena.ops.get(at) {
            let op = arena.op(std::mem::replace(&mut at, data.next));
            if reachable {
                self.check_dominance(op, arena, data, block);
            }
            if !data.has_structure {
                self.check_alone(op, arena, data)?;
                if let Some(check) = data.definition.hooks.verify_regions {
                    check(op, ir)?;
                }
                continue;
            }
            ensure!(at == NONE || op.successor_count(ir) == 0, op, ir, "has successors, so it must end its block");
            if op.region_count(ir) == 0 {
                self.enter(op)?;
            } else if op.has::<IsolatedFromAbove>(ir) {
                self.isolated.push(op);
            } else {
                self.open[arena.blocks[block].region as usize].1 = data.order;
                self.steps.extend(arena.op_at(at).map(|next| Step::Ops(next, reachable)));
                return self.enter(op);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn check_dominance(&mut self, op: Op, arena: &Arena, data: &OpData, block: u32) {
        for (index, operand) in arena.uses.run(data.operands, data.operand_count).iter().enumerate() {
            let definer = arena.ops.get(arena.values[operand.target].owner);
            let is_earlier = definer.is_some_and(|definer| definer.list == data.list && definer.order < data.order);
            if !is_earlier
                && !self.is_from_outside(arena, operand.target, block)
                && self.early_use.is_none()
                && !self.dominance.is_available(self.ir, arena.value(operand.target), op)
            {
                self.early_use = Some((op, index));
            }
        }
    }

    /// Whether a value is there at the start of the block being checked, as far as the open regions tell. Unlike
    /// [`Dominance`], this does not climb, so its cost does not grow with the depth.
    #[inline]
    fn is_from_outside(&mut self, arena: &Arena, value: u32, here: u32) -> bool {
        let (home, order) = match (arena.ops.get(arena.values[value].owner), arena.argument(&arena.values[value])) {
            (Some(definer), _) => (arena.block_of(definer), Some(definer.order)),
            (_, argument) => (argument.map_or(NONE, |argument| argument.block), None),
        };
        let Some(data) = arena.blocks.get(home) else { return false };
        match self.open.get(data.region as usize) {
            None | Some((NONE, _)) => false,
            Some(&(block, limit)) if block == home => order.is_none_or(|order| home != here && order < limit),
            Some(&(block, _)) => {
                data.previous == NONE
                    || self
                        .dominance
                        .tree(self.ir, arena.region(data.region))
                        .dominates(arena.block(home), arena.block(block))
            }
        }
    }

    /// The checks that come before those of an op's successors and regions.
    #[inline(always)]
    fn check_alone(&mut self, op: Op, arena: &Arena, data: &OpData) -> Result<()> {
        let (ir, definition) = (self.ir, data.definition);
        if data.attributes.is_some() {
            verify_annotations(op, ir, op.attributes(ir), Annotated::Op)?;
        }
        let shape = arena.shape(data).filter(|_| definition.hooks.infer.is_none());
        let is_known = shape.as_ref().is_some_and(|shape| self.passed.get(shape).is_some());
        if !is_known || definition.flags & HAS_CHECKS != 0 || definition.hooks.verify.is_some() {
            self.run_checks(op, is_known)?;
            if let Some(shape) = shape.filter(|_| !is_known) {
                self.passed.insert(shape, ());
            }
        }
        if definition.hooks.verify_symbols.is_some() {
            self.symbol_users.push(op);
        }
        Ok(())
    }

    #[inline(never)]
    fn run_checks(&mut self, op: Op, shape_has_passed: bool) -> Result<()> {
        let (ir, definition) = (self.ir, op.definition(self.ir));
        if !shape_has_passed && op.is_registered(ir) {
            fields::verify(op, ir).map_err(|error| with_advice(error, op, ir))?;
        }
        let traits = definition.traits.iter().filter(|info| !(shape_has_passed && info.checks_types_only));
        traits.filter_map(|info| info.verify).try_for_each(|check| check(op, ir))?;
        definition.hooks.verify.map_or(Ok(()), |check| check(op, ir)).map_err(|error| with_advice(error, op, ir))?;
        definition
            .traits
            .iter()
            .filter_map(|info| info.verify_sharing)
            .try_for_each(|check| check(op, ir, &mut self.findings))
    }

    fn enter(&mut self, op: Op) -> Result<()> {
        let (ir, (arena, data)) = (self.ir, self.ir.op_data(op));
        let definition = data.definition;
        self.check_alone(op, arena, data)?;
        if op.successor_count(ir) > 0 {
            let here = op.parent_region(ir);
            let local = op.successors(ir).iter().all(|block| Some(block.region(ir)) == here);
            ensure!(local, op, ir, "branches to a block of another region");
            interfaces::verify_branch(op, ir)?;
        }
        if op.region_count(ir) == 0 {
            return definition.hooks.verify_regions.map_or(Ok(()), |check| check(op, ir));
        }
        interfaces::verify_function(op, ir)?;
        self.steps.push(Step::Exit(op, self.isolated.len(), self.symbol_users.len()));
        for (index, region) in op.regions(ir).into_iter().enumerate().rev() {
            let Some(entry) = region.entry(ir) else { continue };
            let fits = !definition.has::<GraphRegions>() || entry.next(ir).is_none();
            ensure!(fits, op, ir, "may have only one block in its graph region #{index}");
            ensure!(entry.uses(ir).next().is_none(), op, ir, "has a branch to the entry block of region #{index}");
            self.steps.push(Step::Block(entry));
        }
        Ok(())
    }

    fn block(&mut self, block: Block) -> Result<()> {
        let (ir, region) = (self.ir, block.region(self.ir));
        let parent = region.parent(ir);
        let may_be_open =
            region.single_block(ir).is_some() && (parent.has::<NoTerminator>(ir) || !parent.is_registered(ir));
        if !may_be_open && block.terminator(ir).is_none() {
            // A terminator in the middle is the likelier mistake, and has the better message.
            let misplaced = block.ops(ir).find(|op| op.has::<crate::traits::Terminator>(ir));
            return Err(match (misplaced, block.last_op(ir)) {
                (Some(op), _) => op.error(ir, "is a terminator, so it must be the last op of its block"),
                (_, Some(last)) => {
                    Verifier::run(ir, last, self.passed)?;
                    last.error(ir, "ends its block, but is not a terminator")
                        .help("add a return, yield or branch after it")
                }
                _ => parent.error(ir, "has an empty block; a block needs at least a terminator"),
            });
        }
        self.open.resize(self.open.len().max(region.0.slot as usize + 1), (NONE, 0));
        self.open[region.0.slot as usize] = (block.0.slot, 0);
        self.steps.push(block.next(ir).map_or(Step::Close(region), Step::Block));
        let reachable = block.is_entry(ir) || self.dominance.tree(ir, region).is_reachable(block);
        self.steps.extend(block.first_op(ir).map(|op| Step::Ops(op, reachable)));
        Ok(())
    }

    fn exit(&mut self, op: Op, isolated_before: usize, users_before: usize) -> Result<()> {
        let (ir, definition) = (self.ir, op.definition(self.ir));
        let isolated = self.isolated.split_off(isolated_before);
        verify_each(ir, &isolated, self.passed, &mut self.symbol_users)?;
        if definition.has::<SymbolScope>() {
            let mut tables = symbols::verify_scope(op, ir)?;
            verify_symbol_uses(ir, &self.symbol_users.split_off(users_before), &mut tables)?;
        }
        definition.traits.iter().filter_map(|info| info.verify_regions).try_for_each(|check| check(op, ir))?;
        definition.hooks.verify_regions.map_or(Ok(()), |check| check(op, ir))
    }
}

#[cold]
fn early_use(ir: &Ir, op: Op, index: usize) -> Diagnostic {
    let error = op.error(ir, format_args!("uses operand #{index} where its definition does not dominate it"));
    error.note(op.operand(ir, index).location(ir), "the operand is defined here")
}

#[cold]
fn with_advice(error: Diagnostic, op: Op, ir: &Ir) -> Diagnostic {
    let Some(advice) = ir.dialect(op.dialect(ir)).and_then(|dialect| dialect.extensions::<crate::TypeAdvice>().next())
    else {
        return error;
    };
    let held = op.properties(ir).filter_map(|(_, value)| value.as_type(ir));
    let mut types = ir.operand_types(op).chain(ir.result_types(op)).chain(held);
    types.find_map(|ty| (advice.0)(ir, ty)).into_iter().fold(error, Diagnostic::help)
}
