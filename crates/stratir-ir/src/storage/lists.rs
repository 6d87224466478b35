//! The linked lists of ops and blocks, and the order numbers that make "comes before" O(1).

use super::arena::Arena;
use super::pool::NONE;

/// The gap left after an appended op.
const STRIDE: u32 = 256;

impl Arena {
    /// Puts an op that is in no list before `before`, or at the end if that is [`NONE`].
    #[inline(always)]
    pub fn insert_op(&mut self, op: u32, list: u32, before: u32) {
        let link = if before == NONE { &mut self.lists[list].last } else { &mut self.ops[before].previous };
        let previous = std::mem::replace(link, op);
        *(if previous == NONE { &mut self.lists[list].first } else { &mut self.ops[previous].next }) = op;
        let data = &mut self.ops[op];
        (data.list, data.previous, data.next) = (list, previous, before);
        let low = self.ops.get(previous).map_or(0, |previous| previous.order);
        match low.checked_add(STRIDE).filter(|_| before == NONE) {
            Some(order) => self.ops[op].order = order,
            None => self.number(op),
        }
    }

    #[inline]
    pub fn remove_op(&mut self, op: u32) {
        let data = &mut self.ops[op];
        let (list, previous, next) = (std::mem::replace(&mut data.list, NONE), data.previous, data.next);
        *(if previous == NONE { &mut self.lists[list].first } else { &mut self.ops[previous].next }) = next;
        *(if next == NONE { &mut self.lists[list].last } else { &mut self.ops[next].previous }) = previous;
    }

    /// Where there is no gap, spreads the shortest run of `n` ops that spans more than `n√n` numbers, which is
    /// O(log n) amortised. Dietz and Sleator ask for `n²`, which 32 bits cannot give a long block.
    fn number(&mut self, op: u32) {
        let previous = self.ops[op].previous;
        let low = if previous == NONE { 0 } else { u64::from(self.ops[previous].order) };
        let (mut count, mut root, mut end) = (1u64, 1, self.ops[op].next);
        while end != NONE && u64::from(self.ops[end].order) - low <= count * root {
            (count, end) = (count + 1, self.ops[end].next);
            root += u64::from(root * root < count);
        }
        let step = match end {
            NONE => u64::from(STRIDE).max(2 * root),
            // Builders insert many ops in a row before one op, so take little of the gap at a time.
            _ if count == 1 => ((u64::from(self.ops[end].order) - low) / 2).min(8),
            _ => (u64::from(self.ops[end].order) - low) / (count + 1),
        };
        if low + count * step <= u32::MAX.into() {
            return self.renumber(op, end, low as u32, step as u32);
        }
        let list = &self.lists[self.ops[op].list];
        let step = (u32::MAX / 2 / self.ops_of(list.block).count() as u32).max(1);
        self.renumber(list.first, NONE, 0, step);
    }

    fn renumber(&mut self, mut op: u32, end: u32, mut order: u32, step: u32) {
        while op != end {
            order += step;
            self.ops[op].order = order;
            op = self.ops[op].next;
        }
    }

    fn move_run(&mut self, mut op: u32, end: u32, list: u32, before: u32) {
        while op != end {
            let next = self.ops[op].next;
            self.remove_op(op);
            self.insert_op(op, list, before);
            op = next;
        }
    }

    fn swap_lists(&mut self, a: u32, b: u32) {
        let (of_a, of_b) = (self.blocks[a].list, self.blocks[b].list);
        (self.blocks[a].list, self.lists[of_b].block) = (of_b, a);
        (self.blocks[b].list, self.lists[of_a].block) = (of_a, b);
    }

    /// Whether the run from `a` to `a_end` is no longer than the one from `b` to the end, in the time of the shorter.
    fn is_shorter(&self, mut a: u32, a_end: u32, mut b: u32) -> bool {
        while a != a_end && b != NONE {
            (a, b) = (self.ops[a].next, self.ops[b].next);
        }
        a == a_end
    }

    /// Moves the ops from `at` onwards into the empty block `tail`.
    pub fn split_ops(&mut self, block: u32, at: u32, tail: u32) {
        let (first, spare) = (self.lists[self.blocks[block].list].first, self.blocks[tail].list);
        if self.is_shorter(first, at, at) {
            self.move_run(first, at, spare, NONE);
            self.swap_lists(block, tail);
        } else {
            self.move_run(at, NONE, spare, NONE);
        }
    }

    /// Moves all ops of `source` into `target`, before `before` or at the end.
    pub fn splice_ops(&mut self, source: u32, target: u32, before: u32) {
        let (from, into) = (self.blocks[source].list, self.blocks[target].list);
        let (moved, staying) = (self.lists[from].first, self.lists[into].first);
        if self.is_shorter(moved, NONE, staying) {
            self.move_run(moved, NONE, into, before);
        } else {
            self.move_run(staying, before, from, moved);
            self.move_run(before, NONE, from, NONE);
            self.swap_lists(source, target);
        }
    }

    /// Puts a block that is in no region before `before`, or at the end if that is [`NONE`].
    pub fn insert_block(&mut self, block: u32, region: u32, before: u32) {
        let link = if before == NONE { &mut self.regions[region].last } else { &mut self.blocks[before].previous };
        let previous = std::mem::replace(link, block);
        *(if previous == NONE { &mut self.regions[region].first } else { &mut self.blocks[previous].next }) = block;
        let data = &mut self.blocks[block];
        (data.region, data.previous, data.next) = (region, previous, before);
    }

    pub fn remove_block(&mut self, block: u32) {
        let data = &mut self.blocks[block];
        let (region, previous, next) = (std::mem::replace(&mut data.region, NONE), data.previous, data.next);
        *(if previous == NONE { &mut self.regions[region].first } else { &mut self.blocks[previous].next }) = next;
        *(if next == NONE { &mut self.regions[region].last } else { &mut self.blocks[next].previous }) = previous;
    }
}
