//! Copying ops, which is also the only way to get them into another function.

use foldhash::{HashMap, HashSet};

use super::{Block, Edit, Ir, Op, Region, Value, Values, Walk};
use crate::InsertionPoint;

/// Says what stands for each value and block in a copy. Copying consults it, and adds what it makes.
#[derive(Clone, Debug, Default)]
pub struct Mapping {
    values: HashMap<Value, Value>,
    blocks: HashMap<Block, Block>,
}

impl Mapping {
    /// A mapping that changes nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lets each of `new` stand for the one of `old` at the same position.
    pub fn map(&mut self, old: &[Value], new: &[Value]) {
        self.values.extend(old.iter().copied().zip(new.iter().copied()));
    }

    /// What stands for `value`: itself, unless it is mapped.
    pub fn value(&self, value: Value) -> Value {
        self.values.get(&value).copied().unwrap_or(value)
    }

    /// What stands for `block`: itself, unless it is mapped.
    pub fn block(&self, block: Block) -> Block {
        self.blocks.get(&block).copied().unwrap_or(block)
    }
}

/// One copy in progress, within `target` or into it from `source`.
struct Copier<'a> {
    source: Option<&'a Ir>,
    target: &'a mut Ir,
    mapping: &'a mut Mapping,
    /// Operands are filled in last, since they may be defined after their users.
    operands: Vec<(Op, Values)>,
}

impl Copier<'_> {
    fn source(&self) -> &Ir {
        self.source.unwrap_or(self.target)
    }

    /// `tops` and all that is in them. Panics, before anything is made, if they use what `arena` cannot see.
    #[track_caller]
    fn gather(&self, tops: &[Op], blocks: &[Block], arena: u32) -> Vec<Op> {
        let (ir, mut ops) = (self.source(), Vec::new());
        tops.iter().for_each(|top| _ = top.walk(ir, |op| ops.push(op)));
        let local = |op: &&Op| op.0.arena == tops[0].0.arena;
        let mut inner: HashSet<Block> = blocks.iter().copied().collect();
        inner.extend(ops.iter().filter(local).flat_map(|op| op.regions(ir)).flat_map(|region| region.blocks(ir)));
        for op in ops.iter().filter(local) {
            let is_copied = |value: &Value| inner.contains(&value.block(ir)) || value.defining_op(ir) == Some(tops[0]);
            for value in op.operands(ir).into_iter().filter(|value| !is_copied(value)) {
                self.target.require_values(&[self.mapping.value(value)], arena);
            }
            for block in op.successors(ir).into_iter().filter(|block| !inner.contains(block)) {
                self.target.require_local("block", self.mapping.block(block).0, arena);
            }
        }
        ops
    }

    /// Arguments that `keep` refuses get no copy.
    fn copy_blocks(
        &mut self,
        blocks: &[Block],
        into: Region,
        before: Option<Block>,
        keep: fn(&Mapping, Value) -> bool,
    ) {
        for &block in blocks {
            let copy = self.target.add_block(into, before, &[]);
            self.mapping.blocks.insert(block, copy);
            for argument in block.arguments(self.source()) {
                if keep(self.mapping, argument) {
                    let (ty, location) = (argument.ty(self.source()), argument.location(self.source()));
                    self.mapping.values.insert(argument, copy.add_argument(self.target, ty, location));
                }
            }
        }
    }

    fn copy_op(&mut self, op: Op, point: InsertionPoint) -> Op {
        let mut state = op.state(self.source());
        let operands = std::mem::take(&mut state.operands);
        state.successors.iter_mut().for_each(|block| *block = self.mapping.block(*block));
        let bodies: Vec<Vec<Block>> =
            op.regions(self.source()).iter().map(|r| r.blocks(self.source()).collect()).collect();
        let copy = self.target.create(point, &state);
        self.mapping.map(&op.results(self.source.unwrap_or(self.target)), &copy.results(self.target));
        for (blocks, region) in bodies.iter().zip(copy.regions(self.target)) {
            self.copy_blocks(blocks, region, None, |_, _| true);
        }
        self.operands.push((copy, operands));
        copy
    }

    fn finish(mut self, ops: &[Op]) {
        for &op in ops {
            let block = op.block(self.source()).map(|block| self.mapping.block(block));
            self.copy_op(op, InsertionPoint::End(block.expect("a nested op is in a block")));
        }
        for (copy, mut operands) in self.operands {
            operands.iter_mut().for_each(|value| *value = self.mapping.value(*value));
            self.target.arena_mut(copy.0.arena).set_operands(copy.0.slot, &operands);
        }
    }
}

impl Ir {
    /// Copies an op of `source`, or of this `Ir` if that is `None`, to `point`.
    #[track_caller]
    pub(crate) fn copy_op(
        &mut self,
        source: Option<&Self>,
        op: Op,
        point: InsertionPoint,
        mapping: &mut Mapping,
    ) -> Op {
        assert!(source.is_none_or(|source| source.context == self.context), "ops cannot be copied between contexts");
        let (arena, ..) = point.resolve(self);
        source.unwrap_or(self).op_data(op);
        let mut copier = Copier { source, target: self, mapping, operands: Vec::new() };
        let ops = copier.gather(&[op], &[], arena);
        let copy = copier.copy_op(op, point);
        copier.finish(&ops[1..]);
        copy
    }
}

impl Region {
    /// Copies all blocks into `target`, before one of its blocks or at the end.
    ///
    /// An argument that `mapping` already maps is left out of the copy, and its users get what it maps to.
    #[track_caller]
    pub fn copy_blocks_to(self, ir: &mut impl Edit, target: Self, before: Option<Block>, mapping: &mut Mapping) {
        let ir = ir.ir_mut();
        let (blocks, tops): (Vec<_>, Vec<_>) = (self.blocks(ir).collect(), self.ops(ir).collect());
        ir.region_data(target);
        assert!(before.is_none_or(|block| block.region(ir) == target), "the block to copy before is in another region");
        for argument in blocks.iter().flat_map(|block| block.arguments(ir)) {
            ir.require_values(mapping.values.get(&argument).copied().as_slice(), target.0.arena);
        }
        let mut copier = Copier { source: None, target: ir, mapping, operands: Vec::new() };
        let ops = copier.gather(&tops, &blocks, target.0.arena);
        copier.copy_blocks(&blocks, target, before, |mapping, argument| !mapping.values.contains_key(&argument));
        copier.finish(&ops);
    }

    /// The values that the region uses and does not define, in the order of their first use.
    #[track_caller]
    pub fn captured_values(self, ir: &Ir) -> Vec<Value> {
        let (mut inner, mut used) = (self.blocks(ir).collect::<HashSet<_>>(), Vec::new());
        for top in self.ops(ir) {
            top.walk(ir, |op| {
                inner.extend(op.regions(ir).into_iter().flat_map(|region| region.blocks(ir)));
                used.extend(op.operands(ir));
                Walk::Enter
            });
        }
        let mut seen = HashSet::default();
        used.retain(|value| !inner.contains(&value.block(ir)) && seen.insert(*value));
        used
    }
}

/// A deep copy, with handles of its own.
impl Clone for Ir {
    fn clone(&self) -> Self {
        let mut copy = Self::new(&self.context);
        let root = copy.copy_op(Some(self), self.root(), InsertionPoint::End(copy.body()), &mut Mapping::new());
        copy.promote_to_root(root);
        copy.external_resources = self.external_resources.clone();
        copy
    }
}
