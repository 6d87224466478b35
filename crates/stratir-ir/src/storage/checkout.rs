//! Lending isolated ops to threads.
//!
//! A function's body has arenas of its own, which move to the worker. Its header lives in the module's arena,
//! so the worker gets a copy, inside a copy of the module's header, and the changes are written back after the
//! join. Ops that the worker puts beside the function are added to the real module then, in the order of the
//! functions, so the result does not depend on timing.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use smallvec::SmallVec;

use super::arena::Arena;
use super::create::Body;
use super::{Ir, Mapping, Op, OpState};
use crate::traits::{IsolatedFromAbove, SymbolScope};
use crate::{Field, InsertionPoint, Name, Result, SymbolTable};

/// Below this many ops, starting threads costs more than it saves.
pub(crate) const PARALLEL_OPS: usize = 2000;

/// What stays behind while functions are lent, for all workers to read.
pub(super) struct Surroundings {
    ir: Ir,
    /// The symbols beside the functions, read when first asked for.
    symbols: OnceLock<SymbolTable>,
}

struct Loan {
    op: Op,
    header: OpState,
    operand_types: crate::Types,
    body: Option<Body>,
    arenas: SmallVec<[Box<Arena>; 1]>,
    /// Ops that were put before and after the function, with the `Ir` that holds them.
    additions: Option<(Ir, usize)>,
    outcome: std::thread::Result<Result<()>>,
}

impl Ir {
    /// While a pass runs on one function: the rest of the IR, to read, and the function's own op in it.
    ///
    /// The headers of its siblings can be looked up there. Their bodies cannot: other threads have them.
    pub fn surroundings(&self) -> Option<(&Self, Op)> {
        self.surroundings.as_ref().map(|(outer, op)| (&outer.ir, *op))
    }

    /// The symbol `name` as `from` sees it, if that is in the [`surroundings`](Self::surroundings), and the `Ir` to
    /// read it with.
    pub fn surrounding_symbol(&self, from: Op, name: Name) -> Option<(&Self, Op)> {
        let (outer, lent) = self.surroundings.as_ref().filter(|_| from.symbol_scope(self) == Some(self.root()))?;
        let scope = lent.parent(&outer.ir).filter(|scope| scope.has::<SymbolScope>(&outer.ir))?;
        Some((&outer.ir, outer.symbols.get_or_init(|| SymbolTable::new(&outer.ir, scope)).get(name)?))
    }

    /// A rough count of the ops inside a function.
    pub(crate) fn size_of(&self, op: Op) -> usize {
        self.body_of(op).map_or(0, |(id, _)| self.arena(id).ops.slots().len())
    }

    pub(crate) fn is_worth_threads(&self, ops: &[Op]) -> bool {
        self.threading() && ops.len() > 1 && ops.iter().map(|&op| self.size_of(op)).sum::<usize>() >= PARALLEL_OPS
    }

    /// Whether an op has nothing in common with its block, as a function or a global has not.
    pub(crate) fn can_be_taken(&self, op: Op) -> bool {
        let is_closed = op.region_count(self) == 0 || self.body_of(op).is_some();
        is_closed && op.operand_count(self) + op.result_count(self) + op.successor_count(self) == 0
    }

    /// Moves such an op here from a [sibling](Self::sibling). The handles inside it stay good.
    pub(crate) fn take_op(&mut self, source: &mut Self, op: Op, point: InsertionPoint) -> Op {
        let (header, body) = (op.state(source), source.body_of(op));
        body.iter().flat_map(|(id, _)| source.take_arenas(*id)).for_each(|arena| self.put_arena(arena));
        self.create_with(point, &header, body)
    }

    pub(crate) fn body_of(&self, op: Op) -> Option<Body> {
        let (arena, data) = self.op_data(op);
        arena.structure(data).filter(|s| s.body != arena.id).map(|s| (s.body, s.regions.clone()))
    }

    /// Runs `work` on each of `ops`, in parallel if the context allows. They must be isolated and share a block.
    ///
    /// `work` gets an `Ir` of its own that holds one op inside a copy of its parent. It may change the op's
    /// attributes and anything inside it, and may add symbols beside it, such as a declaration of `malloc`.
    /// Handles from outside are of no use there. Of several errors, that of the first op is returned.
    #[track_caller]
    pub fn for_each_isolated(&mut self, ops: &[Op], work: &(dyn Fn(&mut Self, Op) -> Result<()> + Sync)) -> Result<()> {
        let Some(parent) = ops.first().and_then(|op| op.parent(self)) else { return Ok(()) };
        for op in ops {
            assert!(op.has::<IsolatedFromAbove>(self), "`{}` is not isolated from above", op.name(self));
            assert!(op.block(self) == ops[0].block(self), "the ops must share a block");
        }
        let mut frame = parent.state(self);
        (frame.operands, frame.successors, frame.regions) = (SmallVec::new(), SmallVec::new(), 1);
        let parallel = self.is_worth_threads(ops);
        let mut loans: Vec<Loan> = ops.iter().map(|&op| self.lend(op)).collect();

        let hollow = Self::rootless(&self.context, self.next_arena.clone());
        let outer = Arc::new(Surroundings { ir: std::mem::replace(self, hollow), symbols: OnceLock::new() });
        let new_worker = || {
            let mut worker = Self::rootless(&outer.ir.context, outer.ir.next_arena.clone());
            worker.create_root(frame.clone()).region(&worker, 0).add_block(&mut worker, &[]);
            worker
        };
        let run = |worker: &mut Self, loan: &mut Loan| worker.work_on(&outer, loan, work);
        if parallel {
            loans.par_iter_mut().for_each_init(new_worker, run);
        } else {
            let mut worker = new_worker();
            loans.iter_mut().for_each(|loan| run(&mut worker, loan));
        }
        *self = Arc::into_inner(outer).expect("the workers have let go of their surroundings").ir;

        loans.iter_mut().for_each(|loan| self.take_back(loan));
        let mut symbols = None;
        for loan in loans {
            loan.outcome.unwrap_or_else(|panic| resume_unwind(panic))?;
            if let Some((additions, before)) = loan.additions {
                let symbols = symbols.get_or_insert_with(|| SymbolTable::new(self, parent));
                self.add_beside(loan.op, additions, before, symbols);
            }
        }
        Ok(())
    }

    fn lend(&mut self, op: Op) -> Loan {
        let (header, operand_types, body) = (op.state(self), op.operand_types(self), self.body_of(op));
        let arenas = body.as_ref().map(|(id, _)| self.take_arenas(*id)).unwrap_or_default();
        Loan { op, header, operand_types, body, arenas, additions: None, outcome: Ok(Ok(())) }
    }

    fn work_on(&mut self, outer: &Arc<Surroundings>, loan: &mut Loan, work: &dyn Fn(&mut Self, Op) -> Result<()>) {
        let block = self.body();
        loan.arenas.drain(..).for_each(|arena| self.put_arena(arena));
        loan.header.operands = loan.operand_types.iter().map(|&ty| self.placeholder(block.0.arena, ty)).collect();
        loan.header.successors.clear();
        let stand_in = self.create_with(InsertionPoint::End(block), &loan.header, loan.body.clone());
        self.surroundings = Some((outer.clone(), loan.op));
        loan.outcome = catch_unwind(AssertUnwindSafe(|| work(self, stand_in)));
        self.surroundings = None;

        if stand_in.is_live(self) {
            (loan.header, loan.body) = (stand_in.state(self), self.body_of(stand_in));
            loan.arenas = loan.body.as_ref().map(|(id, _)| self.take_arenas(*id)).unwrap_or_default();
        } else {
            let error = loan.header.error(self, "was erased by a pass that runs on it; run the pass on its parent");
            (loan.body, loan.outcome) = (None, Ok(Err(error)));
        }
        let ops: Vec<Op> = block.ops(self).collect();
        if ops.len() > 1 {
            let mut additions = Self::new(&self.context);
            for &op in ops.iter().filter(|&&op| op != stand_in) {
                additions.copy_op(Some(self), op, InsertionPoint::End(additions.body()), &mut Mapping::new());
            }
            loan.additions = Some((additions, ops.iter().take_while(|&&op| op != stand_in).count()));
        }
        // The header's large constants must outlive this worker, until they are back in the module.
        let large = std::mem::take(&mut self.arena_mut(block.0.arena).large);
        loan.arenas.first_mut().map_or(&mut self.orphans, |arena| &mut arena.large).extend(large);
        self.erase(&ops, &[]).expect("nothing is left to use them");
    }

    fn take_back(&mut self, loan: &mut Loan) {
        let op = loan.op;
        loan.arenas.drain(..).for_each(|arena| self.put_arena(arena));
        let (arena, data) = self.op_data(op);
        if let Some((slot, count)) = arena.structure(data).map(|structure| (data.extra, structure.regions.len())) {
            let (body, regions) = loan.body.take().unwrap_or_else(|| {
                let body = self.new_arena();
                (body, (0..count).map(|_| self.arena_mut(body).new_region(super::pool::NONE)).collect())
            });
            self.adopt(op, body, &regions);
            let old = &self.arena(op.0.arena).structures[slot];
            if old.body != body || old.regions != regions {
                let structure = &mut self.arena_mut(op.0.arena).structures[slot];
                (structure.body, structure.regions) = (body, regions);
            }
        }
        for (slot, &value) in loan.header.properties.iter().enumerate() {
            if op.field_attribute(self, Field::Property(slot as u8)) != value {
                self.set_property(op, slot, value);
            }
        }
        if *op.attributes(self) != loan.header.attributes {
            self.set_attributes(op, std::mem::take(&mut loan.header.attributes));
        }
        if op.location(self) != loan.header.location {
            op.set_location(self, loan.header.location);
        }
    }

    /// The first `before` ops of `additions` go to the start of the block of `op`, and the rest to its end.
    ///
    /// A declaration that the module has already is dropped. Any other symbol whose name is taken is renamed.
    fn add_beside(&mut self, op: Op, mut additions: Self, before: usize, symbols: &mut SymbolTable) {
        let block = op.block(self).expect("a lent op has a parent");
        let mut added = Vec::new();
        for (position, new) in additions.body().ops(&additions).collect::<Vec<_>>().into_iter().enumerate() {
            if let Some(name) = new.symbol_name(&additions)
                && let Some(existing) = symbols.get(name)
            {
                let is_declaration = new.regions(&additions).iter().all(|region| region.is_empty(&additions));
                if is_declaration && existing.properties(self).eq(new.properties(&additions)) {
                    continue;
                }
                let unique = symbols.unique_name(self, name);
                new.set_attribute(&mut additions, "sym_name", unique.attribute());
                additions.root().rename_symbol_uses(&mut additions, name, unique);
                op.rename_symbol_uses(self, name, unique);
            }
            added.push((new, position < before));
        }
        let start = InsertionPoint::start(self, block);
        let end = block.terminator(self).filter(|last| last.is_registered(self));
        let end = end.map_or(InsertionPoint::End(block), InsertionPoint::Before);
        for (new, is_before) in added {
            let copy = self.copy_op(Some(&additions), new, if is_before { start } else { end }, &mut Mapping::new());
            symbols.insert(self, copy);
        }
    }
}
