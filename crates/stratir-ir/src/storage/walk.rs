//! Visiting nested ops. No walk recurses, so depth costs no stack.

use smallvec::SmallVec;

use super::arena::Arena;
use super::pool::NONE;
use super::{Ir, Op};
use crate::OpKind;

/// What a walk does after visiting an op. A visitor that returns `()` always enters.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Walk {
    /// Go on, into the op's regions.
    Enter,
    /// Go on, past the op's regions.
    Skip,
    /// End the walk.
    Stop,
}

impl From<()> for Walk {
    fn from((): ()) -> Self {
        Self::Enter
    }
}

/// The next op to visit in a block; once that is [`NONE`], the walk moves on to the block after.
struct Position<'a> {
    arena: &'a Arena,
    op: u32,
    next_block: u32,
}

impl Op {
    /// Visits this op and then all that is in it, each op before its regions. Gives the op at which it stopped.
    #[track_caller]
    pub fn walk<W: Into<Walk>>(self, ir: &Ir, mut visit: impl FnMut(Self) -> W) -> Option<Self> {
        let mut stack = SmallVec::<[Position; 8]>::new();
        let (mut arena, mut slot) = (ir.op_data(self).0, self.0.slot);
        loop {
            let op = arena.op(slot);
            match (visit(op).into(), arena.structure(&arena.ops[slot])) {
                (Walk::Stop, _) => return Some(op),
                (Walk::Enter, Some(structure)) => {
                    let arena = ir.arena(structure.body);
                    let firsts = structure.regions.iter().rev().map(|&region| arena.regions[region].first);
                    stack.extend(firsts.map(|next_block| Position { arena, op: NONE, next_block }));
                }
                _ => {}
            }
            (arena, slot) = loop {
                let at = stack.last_mut()?;
                if at.op != NONE {
                    let next = at.arena.ops[at.op].next;
                    break (at.arena, std::mem::replace(&mut at.op, next));
                } else if at.next_block == NONE {
                    stack.pop();
                } else {
                    let block = &at.arena.blocks[at.next_block];
                    (at.op, at.next_block) = (at.arena.lists[block.list].first, block.next);
                }
            };
        }
    }

    /// The ops inside this one, at any depth, each before those in its regions.
    ///
    /// The list is a copy, so the IR may change while it is in use; [`Op::is_live`] tells what is left.
    #[track_caller]
    pub fn descendants(self, ir: &Ir) -> Vec<Self> {
        let mut ops = Vec::new();
        self.walk(ir, |op| ops.extend((op != self).then_some(op)));
        ops
    }

    /// The ops inside this one, at any depth, each after those in its regions.
    #[track_caller]
    pub fn descendants_post_order(self, ir: &Ir) -> Vec<Self> {
        let (mut done, mut open) = (Vec::new(), vec![self]);
        for op in self.descendants(ir) {
            let parent = op.parent(ir);
            while let Some(finished) = open.pop_if(|last| Some(*last) != parent) {
                done.push(finished);
            }
            open.push(op);
        }
        done.extend(open[1..].iter().rev());
        done
    }

    /// [`walk`](Self::walk), for the ops of kind `O` alone: `op.walk_kind(ir, |call: func::Call| …)`.
    #[track_caller]
    pub fn walk_kind<O: OpKind, W: Into<Walk>>(self, ir: &Ir, mut visit: impl FnMut(O) -> W) -> Option<O> {
        self.walk(ir, |op| op.cast(ir).map_or(Walk::Enter, |op| visit(op).into()))?.cast(ir)
    }

    /// The ops of kind `O` inside this one, at any depth, in the order of [`descendants`](Self::descendants).
    #[track_caller]
    pub fn find_all<O: OpKind>(self, ir: &Ir) -> Vec<O> {
        let mut ops = Vec::new();
        self.walk(ir, |op| ops.extend(op.cast::<O>(ir).filter(|_| op != self)));
        ops
    }
}
