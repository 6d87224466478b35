//! Whether a write spoils a read of the same buffer.
//!
//! It does if it can come between the definition of the elements and the read, and is not known to leave them alone.

use foldhash::HashMap;
use smallvec::{SmallVec, smallvec};
use stratir::prelude::*;
use stratir_dialects::memref::{Mixed, Slice};
use stratir_ir::interfaces::Call;
use stratir_ir::{Use, deeper};

use super::facts::{Facts, owner, value_of};
use super::order::{self, Order, enclosing_blocks};
use super::sets::Read;
use crate::bufferization::Subset;
use crate::tensor::ParallelInsertSlice;

/// A value with more origins than this counts as their definition, which is safe: passing a tensor on to something
/// that is read is itself a read.
const MAX_ORIGINS: usize = 16;

type Origins = SmallVec<[Value; 2]>;

pub(super) struct Conflicts<'a> {
    facts: Facts<'a>,
    pub order: Order,
    origins: HashMap<Value, Origins>,
    /// Whether a tensor lies within the part that an op replaces.
    within: HashMap<(Op, Value), bool>,
}

impl<'a> Conflicts<'a> {
    pub fn new(facts: Facts<'a>, root: Op) -> Self {
        Self { facts, order: Order::new(&facts, root), origins: HashMap::default(), within: HashMap::default() }
    }

    /// The values that `tensor` is only a view of, or a choice among.
    fn origins(&mut self, tensor: Value) -> Origins {
        if let Some(known) = self.origins.get(&tensor) {
            return known.clone();
        }
        self.origins.insert(tensor, smallvec![tensor]);
        let Some(found) = deeper(|| self.earlier_origins(tensor)) else { return smallvec![tensor] };
        self.origins.insert(tensor, found.clone());
        found
    }

    fn earlier_origins(&mut self, tensor: Value) -> Option<Origins> {
        let facts = self.facts;
        let op = tensor.defining_op(&facts)?;
        let mut found = Origins::new();
        for (operand, alias) in facts.sources(tensor) {
            // A function that may give its argument back may also give something else.
            if facts.writes(operand) || !alias.definite && op.interface::<dyn Call>(&facts).is_some() {
                return None;
            }
            for origin in self.origins(value_of(&facts, operand)) {
                if self.order.contains(op, owner(&facts, origin)) && !is_undefined(&facts, origin) {
                    return None;
                } else if !found.contains(&origin) {
                    found.push(origin);
                }
            }
        }
        (1..=MAX_ORIGINS).contains(&found.len()).then_some(found)
    }

    /// The values whose elements `tensor` may have. Each dominates it, and there is none if they are undefined.
    pub fn definitions(&mut self, tensor: Value) -> Origins {
        let (facts, mut origins) = (self.facts, self.origins(tensor));
        origins.retain(|&mut origin| !is_undefined(&facts, origin));
        origins
    }

    fn first_definition(&mut self, tensor: Value) -> Option<Value> {
        self.definitions(tensor).into_iter().min_by_key(|&value| self.order.birth(&self.facts, value))
    }

    /// The interval in which a write might spoil what `operand` reads.
    pub fn read(&mut self, operand: Use) -> Option<Read> {
        let ir = self.facts.ir;
        let first = self.first_definition(value_of(ir, operand))?;
        let (home, from, to) = (first.block(ir), self.order.birth(ir, first), self.order.end(operand.op));
        let mut read = Read { operand, from, to, repeated_by: None, is_exclusive: false };
        for block in enclosing_blocks(ir, operand.op).take_while(|&block| block != home) {
            let (region, parent) = (block.region(ir), block.parent(ir));
            if region.single_block(ir).is_none() {
                read.to = self.order.end(parent);
            }
            if region == home.region(ir) {
                break;
            }
            if order::is_repetitive(ir, region) {
                (read.to, read.repeated_by) = (self.order.end(parent), Some(parent));
            }
        }
        Some(read)
    }

    /// Whether the write is in a parallel region, and its buffer comes from outside.
    pub fn is_raced(&mut self, write: Use) -> bool {
        let ir = self.facts.ir;
        let mut regions = enclosing_blocks(ir, write.op).map(|block| block.region(ir));
        let Some(parallel) = regions.find(|&region| order::is_parallel(ir, region)) else { return false };
        self.origins(value_of(ir, write)).iter().any(|&origin| !parallel.defines(ir, origin))
    }

    /// The definition whose elements `write` would spoil for `read`, if there is one.
    pub fn spoilt(&mut self, read: Read, write: Use) -> Option<Value> {
        let (facts, ir) = (self.facts, self.facts.ir);
        let tensor = value_of(ir, read.operand);
        if read.is_exclusive {
            return (read.operand != write).then_some(tensor);
        }
        let written = facts.aliases(write);
        let definition = self.definitions(tensor).into_iter().find(|&definition| {
            let is_its_result = matches!(written[..], [only] if only.value == definition);
            let follows = definition.defining_op(ir) == Some(write.op)
                || self.order.dominance.is_available(ir, definition, write.op);
            follows && !is_its_result
        })?;
        let comes_back = self.comes_back(read, write.op);
        let harmless = !comes_back && self.is_harmless_in_one_pass(read.operand, write)
            || self.is_harmless_to_subsets(read, write, comes_back);
        (!harmless).then_some(definition)
    }

    /// Whether a loop or a branch can take control from the write to the read, with no new definition between.
    fn comes_back(&mut self, read: Read, write: Op) -> bool {
        let ir = self.facts.ir;
        if read.repeated_by.is_some_and(|repeater| self.order.contains(repeater, write)) {
            return true;
        }
        let Some(home) = self.first_definition(value_of(ir, read.operand)).map(|first| first.block(ir)) else {
            return false;
        };
        let blocks = enclosing_blocks(ir, read.operand.op).take_while(|&block| block != home);
        blocks.filter(|block| block.region(ir).single_block(ir).is_none()).any(|block| {
            let from = enclosing_blocks(ir, write).find(|other| other.region(ir) == block.region(ir));
            from.is_some_and(|from| self.order.reaches(ir, from, block, home))
        })
    }

    fn is_harmless_in_one_pass(&self, read: Use, write: Use) -> bool {
        let (facts, ir) = (self.facts, self.facts.ir);
        if read.op != write.op {
            return self.order.end(read.op) < self.order.start(write.op)
                || order::are_exclusive(ir, &self.order, read.op, write.op)
                || self.are_in_separate_blocks(read.op, write.op);
        }
        let (a, b) = (value_of(ir, read), value_of(ir, write));
        let is_elementwise = || facts.model(read.op).is_some_and(|op| op.is_elementwise(ir, [read.index, write.index]));
        read == write || is_elementwise() && (self.descends_from(a, b) || self.descends_from(b, a))
    }

    /// Whether only a branch could lead from the write to the read, given that none does.
    fn are_in_separate_blocks(&self, read: Op, write: Op) -> bool {
        let ir = self.facts.ir;
        enclosing_blocks(ir, read).filter(|block| block.region(ir).single_block(ir).is_none()).any(|block| {
            enclosing_blocks(ir, write).any(|other| other != block && other.region(ir) == block.region(ir))
        })
    }

    /// Whether `tensor` is `ancestor`, by way of ops that each keep the buffer and its shape.
    fn descends_from(&self, mut tensor: Value, ancestor: Value) -> bool {
        let ir = self.facts.ir;
        while tensor != ancestor {
            let [(operand, alias)] = self.facts.sources(tensor)[..] else { return false };
            let source = value_of(ir, operand);
            let is_earlier = (self.order.birth(ir, ancestor)..self.order.birth(ir, tensor) + 1)
                .contains(&self.order.birth(ir, source));
            if !alias.equivalent || !is_earlier || !source.ty(ir).has_compatible_shape(ir, tensor.ty(ir)) {
                return false;
            }
            tensor = source;
        }
        true
    }

    fn subset(&self, op: Op) -> Option<Subset> {
        self.facts.model(op)?.subset(&self.facts)
    }

    fn is_harmless_to_subsets(&mut self, read: Read, write: Use, comes_back: bool) -> bool {
        let (ir, reader) = (self.facts.ir, read.operand.op);
        // An insertion reads only what is outside its part, provided that this is the same part each time round.
        if let Some(Subset::Insert { destination, slice, .. }) = self.subset(reader)
            && read.operand.index == destination
        {
            let is_fixed = |index: Value| {
                index.constant(ir).is_some() || self.order.birth(ir, index) < read.from || {
                    let outside = |repeater| self.order.birth(ir, index) < self.order.start(repeater);
                    read.repeated_by.is_some_and(|op| outside(op) && read.to == self.order.end(op))
                }
            };
            let stays = !comes_back || slice.iter().flat_map(items).filter_map(Mixed::as_value).all(is_fixed);
            if stays && self.is_within(reader, value_of(ir, write)) {
                return true;
            }
            // The insertions of a thread into one output make one result together, so each may change its own part.
            if reader.is::<ParallelInsertSlice>(ir) && !comes_back {
                let is_fellow = |other: Use| other.op.block(ir) == reader.block(ir) && other.index == destination;
                let whole = value_of(ir, read.operand);
                if is_fellow(write) && value_of(ir, write) == whole
                    || whole.uses(ir).any(|other| is_fellow(other) && self.is_within(other.op, value_of(ir, write)))
                {
                    return true;
                }
            }
        }
        // Putting a part back where it already is changes nothing about it.
        let Some(Subset::Insert { source, destination, .. }) = self.subset(write.op) else { return false };
        let part = write.op.operand(ir, source);
        write.index == destination && value_of(ir, read.operand) == part && self.is_within(write.op, part)
    }

    /// Whether, if nothing is copied, `tensor` lies in the very part that `insertion` replaces.
    fn is_within(&mut self, insertion: Op, tensor: Value) -> bool {
        if let Some(&known) = self.within.get(&(insertion, tensor)) {
            return known;
        }
        self.within.insert((insertion, tensor), false);
        let (facts, ir) = (self.facts, self.facts.ir);
        let Some(Subset::Insert { destination, slice: part, .. }) = self.subset(insertion) else { return false };
        let whole = insertion.operand(ir, destination);
        // A `tensor.insert_slice` of everything is left for its fold to remove, but a parallel one has no such fold.
        let replaces_all =
            insertion.is::<ParallelInsertSlice>(ir) && !facts.reads(Use { op: insertion, index: destination });
        if tensor == whole && (part.is_none() || replaces_all) {
            self.within.insert((insertion, tensor), true);
            return true;
        }
        let is_later = self.order.birth(ir, tensor) >= self.order.birth(ir, whole);
        let Some(op) = tensor.defining_op(ir).filter(|_| is_later) else { return false };
        let within = match (part, self.subset(op)) {
            (Some(part), Some(Subset::Extract { source, slice }))
                if op.operand(ir, source) == whole
                    && items(&part).map(|item| item.folded(ir)).eq(items(&slice).map(|item| item.folded(ir))) =>
            {
                true
            }
            // Such a view may be as large as the part, yet have its elements in another order.
            (_, Some(Subset::Extract { slice, .. }))
                if slice.strides.iter().any(|stride| stride.folded(ir).or_dynamic() < 1) =>
            {
                false
            }
            _ => {
                let sources = facts.sources(tensor);
                let mut values = sources.iter().map(|&(operand, _)| value_of(ir, operand));
                !sources.is_empty() && values.all(|source| deeper(|| self.is_within(insertion, source)))
            }
        };
        self.within.insert((insertion, tensor), within);
        within
    }
}

fn is_undefined(facts: &Facts, tensor: Value) -> bool {
    let model = tensor.defining_op(facts).and_then(|op| facts.model(op));
    model.is_some_and(|model| model.is_undefined(facts, tensor.index(facts)))
}

fn items(slice: &Slice) -> impl Iterator<Item = Mixed> {
    slice.offsets.iter().chain(&slice.sizes).chain(&slice.strides).copied()
}
