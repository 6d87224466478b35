use stratir::passes::for_each_scope;
use stratir::prelude::*;
use stratir_dialects::{affine, memref, scf};
use stratir_ir::deeper;

use super::dependence::Meeting;
use super::memory::{Access, Arguments, Base, Footprint, Place};
use super::space::{Linear, Space};

/// How many places are remembered at once; the oldest is forgotten first.
const KNOWN_LIMIT: usize = 128;

/// Replaces affine loads by the values last stored or loaded there, and removes stores that are overwritten unread.
///
/// An allocation that is left with nothing but stores goes too.
#[pass("affine-scalrep")]
#[non_exhaustive]
pub struct AffineScalrep {}

impl Pass for AffineScalrep {
    fn run(&self, op: Op, ir: &mut Ir) -> Result<()> {
        for_each_scope(ir, op, &|ir, scope| {
            let mut forwarder = Forwarder::default();
            forwarder.regions(ir, scope, &[])?;
            let mut seen = foldhash::HashSet::default();
            forwarder.forwarded.retain(|&op| seen.insert(op));
            forwarder.forwarded.into_iter().try_for_each(|op| erase_if_unread(ir, op))
        })
    }
}

/// A place that still holds what an access loaded or stored.
#[derive(Clone)]
struct Known {
    access: Access,
    subscripts: Vec<Linear>,
    /// It is a store in the current block that nothing may have read yet.
    is_unread: bool,
}

impl Known {
    fn place(&self) -> &Place {
        self.access.place.as_ref().expect("only affine accesses are remembered")
    }

    fn is_same(&self, ir: &Ir, other: &Self) -> bool {
        let (a, b) = (self.place(), other.place());
        a.memref == b.memref && self.subscripts == other.subscripts && a.value.ty(ir) == b.value.ty(ir)
    }

    /// Whether a constant distance keeps the two apart, which spares the solver in unrolled code.
    fn is_apart(&self, other: &Self) -> bool {
        let (a, b) = (self.place(), other.place());
        let is_apart_along = |axis: usize| {
            let (from, to) = (&self.subscripts[axis].0, &other.subscripts[axis].0);
            let distance = to.get(&0).unwrap_or(&0).saturating_sub(*from.get(&0).unwrap_or(&0));
            from.range(1..).eq(to.range(1..))
                && (distance >= a.extents[axis].into() || distance <= (-b.extents[axis]).into())
        };
        a.memref == b.memref && (0..a.extents.len()).any(is_apart_along)
    }

    /// Takes in an access within `scope`, and says whether the place still holds its value.
    fn survives(&mut self, ir: &Ir, scope: Op, access: &Access) -> bool {
        let touches = (access.writes || self.is_unread)
            && access.base.may_alias(self.access.base, Arguments::MayAlias)
            && (access.base != self.access.base
                || Meeting::new(ir, [(self.access.op, &self.access), (scope, access)]).is_possible(&[]));
        self.is_unread &= !touches;
        !(touches && access.writes)
    }
}

/// Keeps what still holds after any part of `op` has run any number of times.
fn pass_over(ir: &Ir, op: Op, known: &mut Vec<Known>) {
    if !known.is_empty() {
        let footprint = Footprint::of(ir, op);
        known.retain_mut(|known| {
            footprint.is_complete() && footprint.accesses.iter().all(|access| known.survives(ir, op, access))
        });
    }
}

#[derive(Default)]
struct Forwarder {
    space: Space,
    /// The allocations that have lost a load to a store.
    forwarded: Vec<Op>,
}

impl Forwarder {
    fn regions(&mut self, ir: &mut Ir, op: Op, outer: &[Known]) -> Result<()> {
        let mut inherited = Vec::new();
        if op.has::<RecursiveEffects>(ir) {
            inherited.extend(outer.iter().map(|known| Known { is_unread: false, ..known.clone() }));
            if !op.is::<affine::If>(ir) && !op.is::<scf::If>(ir) {
                pass_over(ir, op, &mut inherited);
            }
        }
        for region in op.regions(ir) {
            if !region.is_graph(ir) {
                for block in region.blocks(ir).collect::<Vec<_>>() {
                    let known = if block.is_entry(ir) { inherited.clone() } else { Vec::new() };
                    deeper(|| self.block(ir, block, known))?;
                }
            }
        }
        Ok(())
    }

    fn block(&mut self, ir: &mut Ir, block: Block, mut known: Vec<Known>) -> Result<()> {
        for op in block.ops(ir).collect::<Vec<_>>() {
            let Some(new) = self.describe(ir, op) else {
                if op.region_count(ir) > 0 && !op.has::<IsolatedFromAbove>(ir) {
                    self.regions(ir, op, &known)?;
                }
                pass_over(ir, op, &mut known);
                continue;
            };
            if let Some(position) = known.iter().position(|old| old.is_same(ir, &new)) {
                if new.access.writes {
                    let old = known.remove(position);
                    if old.is_unread {
                        old.access.op.erase(ir)?;
                    }
                } else if Meeting::may_run(ir, op) {
                    let old = &known[position];
                    if old.access.writes && old.access.base == Base::Allocation(old.place().memref) {
                        self.forwarded.extend(old.place().memref.defining_op(ir));
                    }
                    op.replace(ir, &[old.place().value])?;
                    continue;
                }
            }
            known.retain_mut(|old| old.is_apart(&new) || old.survives(ir, op, &new.access));
            if known.len() == KNOWN_LIMIT {
                known.remove(0);
            }
            known.push(new);
        }
        Ok(())
    }

    fn describe(&mut self, ir: &Ir, op: Op) -> Option<Known> {
        let access = Access::affine(ir, op)?;
        let place = access.place.as_ref()?;
        let subscripts = self.space.map(ir, &place.map, &place.operands, 0)?;
        Some(Known { is_unread: access.writes, access, subscripts })
    }
}

fn erase_if_unread(ir: &mut Ir, allocation: Op) -> Result<()> {
    let mut doomed: Vec<Op> = allocation.results(ir).iter().flat_map(|memref| memref.users(ir)).collect();
    let only_writes = |user: &Op| {
        let is_store = user.is::<affine::Store>(ir) || user.is::<affine::VectorStore>(ir);
        user.is::<memref::Dealloc>(ir) || is_store && user.operand(ir, 0).defining_op(ir) != Some(allocation)
    };
    if !doomed.iter().all(only_writes) {
        return Ok(());
    }
    doomed.push(allocation);
    doomed.into_iter().try_for_each(|op| op.erase(ir))
}
