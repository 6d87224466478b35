//! The in-place analysis.
//!
//! Each tensor starts in an alias set of its own. An operand is put in place, which joins its set with those of its
//! aliases, unless that would spoil a read or write into what is read-only. The sets are thus free of conflicts at
//! all times, and a decision looks only at the pairs that it brings together.

use foldhash::HashSet;
use smallvec::SmallVec;
use stratir::prelude::*;
use stratir_dialects::{func, scf};
use stratir_ir::Use;
use stratir_ir::interfaces::Call;

use super::conflicts::Conflicts;
use super::facts::{Facts, defined_tensors, has_tensors, is_tensor, tensor_operands, value_of};
use super::sets::{AliasSet, AliasSets, Read};
use crate::bufferization::ToTensor;

/// Why an operand cannot be in place.
#[derive(Clone, Copy)]
pub(super) enum Obstacle {
    Conflict { definition: Value, write: Use, read: Use },
    ReadOnly(Value),
    Race,
}

pub(super) struct Analysis<'a> {
    pub facts: Facts<'a>,
    pub conflicts: Conflicts<'a>,
    pub sets: AliasSets,
    pub in_place: HashSet<Use>,
    pub obstacles: Vec<Obstacle>,
}

impl<'a> Analysis<'a> {
    /// Decides for each tensor operand in `root`.
    pub fn run(facts: Facts<'a>, root: Op) -> Result<Self> {
        let (sets, in_place, obstacles) = Default::default();
        let mut analysis = Self { facts, conflicts: Conflicts::new(facts, root), sets, in_place, obstacles };
        let ops: Vec<Op> = analysis.conflicts.order.ops.iter().copied().filter(|&op| has_tensors(&facts, op)).collect();
        // Backwards, so that whether a view is read is known by the time that its source asks.
        for &op in ops.iter().rev() {
            analysis.record(op)?;
        }
        for &op in &ops {
            analysis.place_forced(op)?;
        }
        for op in schedule(&facts, ops.clone()) {
            for operand in tensor_operands(&facts, op) {
                let obstacle = analysis.place(operand);
                analysis.obstacles.extend(obstacle);
            }
        }
        for &op in &ops {
            analysis.find_equivalents(op);
            super::models::verify_loop(&facts, op)?;
        }
        Ok(analysis)
    }

    fn record(&mut self, op: Op) -> Result<()> {
        let facts = self.facts;
        let model = facts.model(op);
        if let Some(wrapper) = op.cast::<ToTensor>(&facts).filter(|_| model.is_some() && !op.is_unused(&facts)) {
            ensure!(wrapper.restrict(&facts), op, &facts, "needs `restrict`, or other tensors may share its buffer");
        }
        for tensor in defined_tensors(&facts, op) {
            let set = self.sets.of(tensor);
            set.birth = Some(self.conflicts.order.birth(&facts, tensor));
            set.read_only = (!model.as_ref().is_some_and(|model| model.is_writable(&facts, tensor))).then_some(tensor);
        }
        for operand in tensor_operands(&facts, op) {
            let is_passed_on = || facts.aliases(operand).iter().any(|alias| facts.is_read(alias.value));
            if facts.reads(operand) || !facts.writes(operand) && is_passed_on() {
                let set = self.sets.of(value_of(&facts, operand));
                set.is_read = true;
                if let Some(read) = self.conflicts.read(operand) {
                    set.add_read(self.conflicts.order.start(op), read);
                }
            }
        }
        for &[a, b] in facts.summary(op).iter().flat_map(|summary| &summary.overlapping_results) {
            self.sets.join(op.result(&facts, a), op.result(&facts, b));
        }
        Ok(())
    }

    fn place_forced(&mut self, op: Op) -> Result<()> {
        let ir = self.facts.ir;
        let mut operands = tensor_operands(ir, op).peekable();
        let Some(model) = operands.peek().and_then(|_| self.facts.model(op)) else { return Ok(()) };
        for operand in operands.filter(|operand| model.must_be_in_place(ir, operand.index)) {
            let Some(obstacle) = self.place(operand) else { continue };
            let error =
                op.error(ir, format_args!("must use the buffer of operand #{} itself, but cannot", operand.index));
            return Err(match obstacle {
                Obstacle::Conflict { write, read, .. } => error
                    .note(write.op.location(ir), "the buffer is written here")
                    .note(read.op.location(ir), "and its earlier contents are read here"),
                Obstacle::ReadOnly(tensor) => error.note(tensor.location(ir), "this tensor is read-only"),
                Obstacle::Race => error.help("several threads would write to the one buffer"),
            });
        }
        Ok(())
    }

    /// Puts `operand` in place, unless something stands in the way.
    fn place(&mut self, operand: Use) -> Option<Obstacle> {
        if self.in_place.contains(&operand) {
            return None;
        }
        let (tensor, aliases) = (value_of(&self.facts, operand), self.facts.aliases(operand));
        let members = std::iter::once(tensor).chain(aliases.iter().map(|alias| alias.value));
        let mut ids: SmallVec<[usize; 4]> = members.map(|member| self.sets.find(member)).collect();
        ids.sort_unstable();
        ids.dedup();
        let added = self.write_of(operand);
        let parts: SmallVec<[&AliasSet; 4]> =
            std::iter::once(&added).chain(ids.iter().map(|&id| &self.sets.sets[id])).collect();
        // A return that stays on tensors counts as a write, but makes none: no reason to refuse what cannot be copied.
        let is_left_return = |op: Op| op.is::<func::Return>(&self.facts) && !self.facts.allows(op);
        let is_exempt = tensor.ty(&self.facts).shape(&self.facts).is_none()
            && parts.iter().flat_map(|part| part.writers()).all(is_left_return);
        if !is_exempt && let Some(obstacle) = obstacle(&mut self.conflicts, &parts) {
            return Some(obstacle);
        }
        drop(parts);
        self.sets.of(tensor).absorb(added);
        aliases.iter().for_each(|alias| self.sets.join(tensor, alias.value));
        self.in_place.insert(operand);
        None
    }

    /// What the operand itself adds to its set by being in place.
    fn write_of(&mut self, operand: Use) -> AliasSet {
        let (facts, op, mut added) = (self.facts, operand.op, AliasSet::default());
        if facts.writes(operand) {
            let (from, to) = (self.conflicts.order.start(op), self.conflicts.order.end(op));
            added.add_write(from, operand);
            added.is_raced = facts.known.options.check_parallel_regions && self.conflicts.is_raced(operand);
            // The reads and writes that these hand the buffer to are in other sets, which count on having it alone.
            let hands_over = op.is::<func::Return>(&facts)
                || op.interface::<dyn Call>(&facts).is_some()
                || defined_tensors(&facts, op).any(|tensor| tensor.argument_of(&facts).is_some());
            if hands_over && facts.model(op).is_some() {
                added.add_read(from, Read { operand, from, to, repeated_by: None, is_exclusive: true });
            }
        }
        added
    }

    fn find_equivalents(&mut self, op: Op) {
        let facts = self.facts;
        for result in op.results(&facts).into_iter().filter(|&result| is_tensor(&facts, result)) {
            let sources = facts.sources(result);
            let same = || sources.iter().filter(|(operand, alias)| alias.equivalent && self.in_place.contains(operand));
            let Some(&(first, _)) = same().find(|(_, alias)| alias.definite).or_else(|| {
                let first = sources.first()?;
                let agrees = |operand| facts.are_equivalent(value_of(&facts, operand), value_of(&facts, first.0));
                (same().filter(|&&(operand, _)| agrees(operand)).count() == sources.len()).then_some(first)
            }) else {
                continue;
            };
            facts.record_equivalent(result, value_of(&facts, first));
        }
    }

    /// The operands by which a loop passes on a buffer that the next round must not take for its own.
    ///
    /// Inside a loop each argument counts as a writable buffer that shares memory with nothing, and outside it a
    /// result counts as sharing memory only with the operand in the same position. Copies here make both true.
    pub fn unfit_yields(&mut self, op: Op) -> Vec<Use> {
        let (facts, ir) = (self.facts, self.facts.ir);
        if !(op.is::<scf::For>(ir) || op.is::<scf::While>(ir)) || !facts.allows(op) {
            return Vec::new();
        }
        let bodies: Vec<Block> = op.regions(ir).iter().filter_map(|region| region.entry(ir)).collect();
        let Some(end) = bodies.last().and_then(|body| body.terminator(ir)) else { return Vec::new() };
        let (start, mut taken, mut unfit) = (self.conflicts.order.start(op), HashSet::default(), Vec::new());
        let is_foreign = |set: &AliasSet| set.read_only.is_some() || set.birth.is_none_or(|birth| birth <= start);
        if let Some(looped) = op.cast::<scf::For>(ir) {
            let arguments = looped.iter_args(ir);
            let ids: Vec<usize> = arguments.iter().map(|&argument| self.sets.find(argument)).collect();
            unfit.extend(tensor_operands(ir, end).filter(|&operand| {
                let id = self.sets.find(value_of(ir, operand));
                let is_anothers = ids.iter().enumerate().any(|(index, &other)| other == id && index != operand.index);
                let is_own = facts.are_equivalent(value_of(ir, operand), arguments[operand.index]);
                !is_own && (is_foreign(&self.sets.sets[id]) || is_anothers || !taken.insert(id))
            }));
        } else if let Some(condition) = bodies[0].terminator(ir) {
            let is_kept = |operand: &Use| super::models::while_keeps(&facts, op, operand.index - 1);
            unfit.extend(tensor_operands(ir, condition).filter(|operand| !is_kept(operand)));
            unfit.extend(tensor_operands(ir, end).filter(|&operand| {
                let id = self.sets.find(value_of(ir, operand));
                let is_written = self.sets.of(bodies[0].argument(ir, operand.index)).is_written();
                !taken.insert(id) || is_written && is_foreign(&self.sets.sets[id])
            }));
        }
        unfit
    }
}

/// What speaks against making one set of `parts`.
fn obstacle(conflicts: &mut Conflicts, parts: &[&AliasSet]) -> Option<Obstacle> {
    if !parts.iter().any(|part| part.is_written()) {
        return None;
    }
    if let Some(tensor) = parts.iter().find_map(|part| part.read_only) {
        return Some(Obstacle::ReadOnly(tensor));
    }
    if parts.iter().any(|part| part.is_raced) && parts.iter().any(|part| part.is_read) {
        return Some(Obstacle::Race);
    }
    let pairs = parts.iter().enumerate().flat_map(|(index, a)| parts[..index].iter().map(move |b| (a, b)));
    pairs.flat_map(|(a, b)| a.meetings(b)).find_map(|(read, write)| {
        Some(Obstacle::Conflict { definition: conflicts.spoilt(read, write)?, write, read: read.operand })
    })
}

pub(super) const HEURISTICS: [&str; 4] = ["bottom-up", "top-down", "bottom-up-from-terminators", "fuzzer"];

/// The order in which `ops` are decided. Of two that cannot both be in place, the first is.
fn schedule(facts: &Facts, mut ops: Vec<Op>) -> Vec<Op> {
    let options = facts.known.options;
    match options.analysis_heuristic.as_str() {
        "top-down" => {}
        "fuzzer" => {
            let mut state = u64::from(options.analysis_fuzzer_seed);
            for last in (1..ops.len()).rev() {
                state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
                ops.swap(last, (state >> 33) as usize % (last + 1));
            }
        }
        "bottom-up-from-terminators" => {
            let (mut first, mut seen) = (Vec::new(), HashSet::default());
            for &end in ops.iter().filter(|op| op.has::<ReturnLike>(facts) || op.is::<scf::Condition>(facts)) {
                first.push(end);
                seen.insert(end);
                let mut pending: Vec<Value> = tensor_operands(facts, end).map(|end| value_of(facts, end)).collect();
                while let Some(tensor) = pending.pop() {
                    let Some(op) = tensor.defining_op(facts).filter(|&op| seen.insert(op)) else { continue };
                    first.push(op);
                    if end.parent_region(facts).is_some_and(|region| region.defines(facts, tensor)) {
                        pending.extend(facts.sources(tensor).iter().map(|&(source, _)| value_of(facts, source)));
                    }
                }
            }
            first.extend(ops.iter().rev().filter(|op| !seen.contains(op)));
            return first;
        }
        _ => ops.reverse(),
    }
    ops
}
