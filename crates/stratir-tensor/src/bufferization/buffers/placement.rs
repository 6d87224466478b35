//! Moves allocations out of loops and conditionals, and onto the stack.

use stratir::prelude::*;
use stratir_dialects::func::Func;
use stratir_dialects::memref::{Alloc, Alloca, Rank};
use stratir_ir::{Dominance, EffectKind};
use stratir_llvm::dlti::DataLayout;

use super::aliases::Aliases;
use super::flow::{ancestor_in, is_sequential_loop, runs_once};
use crate::bufferization::{Dealloc, MANUAL_DEALLOCATION};

/// Moves each allocation up to the block that dominates all that its buffer flows into, but out of no loop.
#[pass("buffer-hoisting", on = Func)]
#[non_exhaustive]
pub struct BufferHoisting {}

impl Pass for BufferHoisting {
    fn run(&self, op: Op, ir: &mut Ir) -> Result<()> {
        hoist(op, ir, false);
        Ok(())
    }
}

/// Moves each allocation whose buffer does not outlive an iteration out of the sequential loops around it.
#[pass("buffer-loop-hoisting", on = Func)]
#[non_exhaustive]
pub struct BufferLoopHoisting {}

impl Pass for BufferLoopHoisting {
    fn run(&self, op: Op, ir: &mut Ir) -> Result<()> {
        hoist(op, ir, true);
        Ok(())
    }
}

/// Whether the program frees the buffer that `op` allocates, or says that it will.
fn is_freed(op: Op, ir: &Ir, memrefs: &[Value]) -> bool {
    if op.attribute(ir, MANUAL_DEALLOCATION).is_some() {
        return true;
    }
    let frees = |user: Op| user.effects(ir).into_iter().flatten().any(|effect| effect.kind == EffectKind::Free);
    memrefs.iter().flat_map(|memref| memref.users(ir)).any(|user| frees(user) || user.is::<Dealloc>(ir))
}

fn hoist(function: Op, ir: &mut Ir, out_of_loops: bool) {
    let (aliases, mut dominance) = (Aliases::new(ir, function), Dominance::new());
    for op in function.descendants(ir) {
        if !(op.is::<Alloc>(ir) || out_of_loops && op.is::<Alloca>(ir)) {
            continue;
        }
        let memrefs = aliases.downstream(op.result(ir, 0));
        if !is_freed(op, ir, &memrefs)
            && let Some(before) = hoisted(op, &memrefs, out_of_loops, ir, &mut dominance)
        {
            op.move_to(ir, InsertionPoint::Before(before));
        }
    }
}

/// The op before which an allocation belongs, if that is elsewhere. Its buffer flows into `memrefs`.
fn hoisted(op: Op, memrefs: &[Value], out_of_loops: bool, ir: &Ir, dominance: &mut Dominance) -> Option<Op> {
    let homes: Vec<_> = memrefs.iter().map(|memref| memref.block(ir)).collect();
    let (mut anchor, mut best) = (op, None);
    loop {
        let block = anchor.block(ir)?;
        let (region, parent) = (block.region(ir), block.parent(ir));
        let local = |home: Block| match home.region(ir) == region {
            true => Some(home),
            false => ancestor_in(region, home.parent(ir), ir)?.block(ir),
        };
        let mut dominates = |home| home == block || dominance.tree(ir, region).dominates(block, home);
        let covers_all = homes.iter().all(|&home| local(home).is_some_and(&mut dominates));
        if covers_all && !out_of_loops {
            return best;
        }
        let next = if !block.is_entry(ir) {
            // On a cycle of branches, iterations would come to share the buffer.
            if is_on_cycle(block, ir) {
                return best;
            }
            dominance.tree(ir, region).immediate_dominator(block)?.terminator(ir)?
        } else if if out_of_loops { covers_all && is_sequential_loop(parent, ir) } else { runs_once(parent, ir) } {
            parent
        } else {
            return best;
        };
        if !op.operands(ir).into_iter().all(|operand| dominance.is_available(ir, operand, next)) {
            return best;
        }
        anchor = next;
        if next == parent || !out_of_loops {
            best = Some(next);
        }
    }
}

fn is_on_cycle(block: Block, ir: &Ir) -> bool {
    let (mut pending, mut seen) = (block.successors(ir).into_vec(), foldhash::HashSet::default());
    while let Some(next) = pending.pop() {
        if seen.insert(next) {
            pending.extend(next.successors(ir));
        }
    }
    seen.contains(&block)
}

/// Turns each small `memref.alloc` that is never freed and does not leave its scope into a `memref.alloca`.
#[pass("promote-buffers-to-stack", on = Func)]
#[non_exhaustive]
pub struct PromoteBuffersToStack {
    /// The size of the largest buffer to put on the stack.
    #[default(1024)]
    pub max_alloc_size_in_bytes: u32,
    /// The highest rank of a buffer whose dynamic sizes all come from `memref.rank`, and which counts as small.
    #[default(1)]
    pub max_rank_of_allocated_memref: u32,
}

impl Pass for PromoteBuffersToStack {
    fn run(&self, function: Op, ir: &mut Ir) -> Result<()> {
        let (aliases, layout) = (Aliases::new(ir, function), DataLayout::at(ir, function));
        let mut allocs = function.find_all::<Alloc>(ir);
        allocs.retain(|&op| {
            self.is_small(op, &layout, ir) && {
                let memrefs = aliases.downstream(op.memref(ir));
                !is_freed(*op, ir, &memrefs) && stays_in_scope(*op, &memrefs, ir)
            }
        });
        allocs.into_iter().try_for_each(|op| {
            let b = &mut Builder::before(ir, *op);
            let new = Alloca::create(b, op.memref(b).ty(b), &op.dynamic_sizes(b), &op.symbol_operands(b));
            let attributes = op.attributes(b).clone();
            new.set_alignment(b, op.alignment(b));
            new.set_attributes(b, attributes);
            op.replace(b, &[new.memref(b)])
        })
    }
}

impl PromoteBuffersToStack {
    fn is_small(&self, op: Alloc, layout: &DataLayout, ir: &Ir) -> bool {
        let ty = op.memref(ir).ty(ir);
        let Some(count) = ty.element_count(ir) else {
            let is_low = ty.shape(ir).is_some_and(|shape| shape.len() <= self.max_rank_of_allocated_memref as usize);
            return is_low
                && ty.shape(ir).is_some_and(|shape| shape.contains(&DYNAMIC))
                && op.operands(ir).iter().all(|size| size.defined_by::<Rank>(ir).is_some());
        };
        let bits = ty
            .element(ir)
            .and_then(|element| bits_of(element, layout, ir))
            .and_then(|bits| bits.checked_mul(count as u64));
        bits.is_some_and(|bits| bits <= u64::from(self.max_alloc_size_in_bytes) * 8)
    }
}

fn bits_of(element: Type, layout: &DataLayout, ir: &Ir) -> Option<u64> {
    let own = if element == Type::INDEX { Some(layout.index_width()) } else { element.bit_width(ir) };
    own.map(u64::from).or_else(|| Some(layout.of(ir, element)?.size * 8))
}

fn stays_in_scope(op: Op, memrefs: &[Value], ir: &Ir) -> bool {
    let users = || memrefs.iter().flat_map(|memref| memref.users(ir));
    for inner in std::iter::successors(Some(op), |op| op.parent(ir)) {
        let Some(parent) = inner.parent(ir) else { break };
        let leaves = |user: Op| {
            user.has::<Terminator>(ir)
                && user.successor_count(ir) == 0
                && user.parent_region(ir) == inner.parent_region(ir)
        };
        if parent.has::<AllocationScope>(ir) {
            return !users().any(leaves);
        } else if !runs_once(parent, ir) {
            break;
        }
    }
    false
}
