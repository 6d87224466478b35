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
use crate::traits::{GraphRegions, IsolatedFromAbove, NoTerminator, SymbolScope};
use crate::{Block, Diagnostic, Dominance, Ir, Op, Result, SymbolTables, deeper, ensure, interfaces, symbols};

impl Ir {
    /// Checks the whole IR, and gives the first fault.
    pub fn verify(&self) -> Result<()> {
        self.root().verify(self)
    }
}

impl Op {
    /// Checks the op and all that is in it, and gives the first fault.
    pub fn verify(self, ir: &Ir) -> Result<()> {
        let users = Verifier::run(ir, self)?;
        // While a pass runs on one function, its siblings are out of sight; the module is checked afterwards.
        if ir.surroundings().is_some() { Ok(()) } else { verify_symbol_uses(ir, &users, &mut SymbolTables::new()) }
    }
}

fn verify_symbol_uses(ir: &Ir, users: &[Op], tables: &mut SymbolTables) -> Result<()> {
    users
        .iter()
        .try_for_each(|&op| op.definition(ir).hooks.verify_symbols.map_or(Ok(()), |check| check(op, ir, tables)))
}

/// What checks have learnt so far about the function, or other isolated op, that is being verified.
#[derive(Default)]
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
    passed: fields::Passed,
}

impl<'a> Verifier<'a> {
    /// Gives the ops whose symbol uses are left for an enclosing table to check.
    fn run(ir: &'a Ir, root: Op) -> Result<Vec<Op>> {
        let (steps, isolated, symbol_users, findings) = Default::default();
        let mut this = Self {
            ir,
            steps,
            dominance: Dominance::new(),
            early_use: None,
            isolated,
            symbol_users,
            findings,
            passed: fields::Passed::new(),
        };
        this.enter(root)?;
        while let Some(step) = this.steps.pop() {
            match step {
                Step::Ops(op, reachable) => this.ops_from(op, reachable)?,
                Step::Block(block) => this.block(block)?,
                Step::Exit(op, isolated, users) => this.exit(op, isolated, users)?,
            }
        }
        match this.early_use {
            Some((op, index)) => Err(early_use(ir, op, index)),
            None => Ok(this.symbol_users),
        }
    }

    fn ops_from(&mut self, first: Op, reachable: bool) -> Result<()> {
        let (ir, mut at) = (self.ir, Some(first));
        while let Some(op) = at {
            at = op.next(ir);
            if reachable && self.early_use.is_none() {
                self.check_dominance(op);
            }
            ensure!(at.is_none() || op.successor_count(ir) == 0, op, ir, "has successors, so it must end its block");
            if op.region_count(ir) == 0 {
                self.enter(op)?;
            } else if op.has::<IsolatedFromAbove>(ir) {
                self.isolated.push(op);
            } else {
                self.steps.extend(at.map(|next| Step::Ops(next, reachable)));
                return self.enter(op);
            }
        }
        Ok(())
    }

    fn check_dominance(&mut self, op: Op) {
        let (arena, data) = self.ir.op_data(op);
        for (index, operand) in arena.uses.run(data.operands, data.operand_count).iter().enumerate() {
            let definer = arena.ops.get(arena.values[operand.target].owner);
            let is_earlier = definer.is_some_and(|definer| definer.list == data.list && definer.order < data.order);
            if !is_earlier && !self.dominance.is_available(self.ir, arena.value(operand.target), op) {
                self.early_use.get_or_insert((op, index));
            }
        }
    }

    fn enter(&mut self, op: Op) -> Result<()> {
        let (ir, definition) = (self.ir, op.definition(self.ir));
        verify_annotations(op, ir, op.attributes(ir), Annotated::Op)?;
        if op.is_registered(ir) {
            self.passed.verify(op, ir).map_err(|error| with_advice(error, op, ir))?;
            definition.traits.iter().filter_map(|info| info.verify).try_for_each(|check| check(op, ir))?;
            definition
                .hooks
                .verify
                .map_or(Ok(()), |check| check(op, ir))
                .map_err(|error| with_advice(error, op, ir))?;
            for check in definition.traits.iter().filter_map(|info| info.verify_sharing) {
                check(op, ir, &mut self.findings)?;
            }
        }
        if op.successor_count(ir) > 0 {
            let here = op.parent_region(ir);
            let local = op.successors(ir).iter().all(|block| Some(block.region(ir)) == here);
            ensure!(local, op, ir, "branches to a block of another region");
            interfaces::verify_branch(op, ir)?;
        }
        if definition.hooks.verify_symbols.is_some() {
            self.symbol_users.push(op);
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
                    Self::run(ir, last)?;
                    last.error(ir, "ends its block, but is not a terminator")
                        .help("add a return, yield or branch after it")
                }
                _ => parent.error(ir, "has an empty block; a block needs at least a terminator"),
            });
        }
        self.steps.extend(block.next(ir).map(Step::Block));
        let reachable = block.is_entry(ir) || self.dominance.tree(ir, region).is_reachable(block);
        self.steps.extend(block.first_op(ir).map(|op| Step::Ops(op, reachable)));
        Ok(())
    }

    fn exit(&mut self, op: Op, isolated_before: usize, users_before: usize) -> Result<()> {
        let (ir, definition) = (self.ir, op.definition(self.ir));
        let isolated = self.isolated.split_off(isolated_before);
        let run = |&op: &Op| deeper(|| Self::run(ir, op));
        if ir.is_worth_threads(&isolated) {
            for users in isolated.par_iter().map(run).collect::<Vec<_>>() {
                self.symbol_users.extend(users?);
            }
        } else {
            isolated.iter().try_for_each(|op| run(op).map(|users| self.symbol_users.extend(users)))?;
        }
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
