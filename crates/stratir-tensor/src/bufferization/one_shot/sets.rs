//! The tensors that may share memory, with the reads and writes of each such set.
//!
//! A read is an interval of op numbers, during which its elements must stay as they are, and a write is a point. Only
//! a write inside an interval can be a conflict. Both are indexed, and the smaller of two sets moves into the larger,
//! so joining all of a long chain takes O(n log² n).

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use stratir::prelude::*;
use stratir_ir::Use;

/// An operand whose buffer must not change between two op numbers, both included.
#[derive(Clone, Copy)]
pub(super) struct Read {
    pub operand: Use,
    pub from: u32,
    pub to: u32,
    /// The outermost loop that repeats the read, but not the definition of what it reads.
    pub repeated_by: Option<Op>,
    /// Whether the op keeps data of its own in the buffer while it runs, so that it can be shared with no other write.
    pub is_exclusive: bool,
}

impl Read {
    /// Intervals of one class are shorter than two to the power of it.
    fn class(&self) -> u32 {
        u32::BITS - self.to.saturating_sub(self.from).leading_zeros()
    }
}

#[derive(Default)]
pub(super) struct AliasSet {
    /// By class, start, and then the operand.
    reads: BTreeMap<(u32, u32, u32, usize), Read>,
    classes: BTreeSet<u32>,
    /// By the op's number and the operand's position.
    writes: BTreeMap<(u32, usize), Use>,
    /// Whether anything reads a member, even one whose elements are undefined.
    pub is_read: bool,
    /// Whether several threads write a member.
    pub is_raced: bool,
    /// A member that must not be written.
    pub read_only: Option<Value>,
    /// The number at which the first member is defined.
    pub birth: Option<u32>,
}

impl AliasSet {
    pub fn size(&self) -> usize {
        self.reads.len() + self.writes.len()
    }

    pub fn is_written(&self) -> bool {
        !self.writes.is_empty()
    }

    pub fn writers(&self) -> impl Iterator<Item = Op> {
        self.writes.values().map(|write| write.op)
    }

    /// `number` is that of the reading op.
    pub fn add_read(&mut self, number: u32, read: Read) {
        self.classes.insert(read.class());
        let operand = 2 * read.operand.index + usize::from(read.is_exclusive);
        self.reads.insert((read.class(), read.from, number, operand), read);
    }

    pub fn add_write(&mut self, number: u32, operand: Use) {
        self.writes.insert((number, operand.index), operand);
    }

    /// Each read of `self` with each write of `other` that falls in its interval.
    fn reads_against(&self, other: &Self) -> impl Iterator<Item = (Read, Use)> {
        self.reads.values().filter(|read| read.from <= read.to).flat_map(|&read| {
            other.writes.range((read.from, 0)..=(read.to, usize::MAX)).map(move |(_, &write)| (read, write))
        })
    }

    fn reads_at(&self, number: u32) -> impl Iterator<Item = Read> {
        let near = self.classes.iter().flat_map(move |&class| {
            let earliest = number.saturating_sub(1u32.checked_shl(class).unwrap_or(u32::MAX));
            self.reads.range((class, earliest, 0, 0)..=(class, number, u32::MAX, usize::MAX)).rev()
        });
        near.map(|(_, &read)| read).filter(move |read| number <= read.to)
    }

    /// The reads and writes that meet if the two sets become one. The cost follows the smaller.
    pub fn meetings<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (Read, Use)> {
        let (small, large) = if self.size() <= other.size() { (self, other) } else { (other, self) };
        let writes = small.writes.iter();
        let spoilt = writes.flat_map(|(&(number, _), &write)| large.reads_at(number).map(move |read| (read, write)));
        spoilt.chain(small.reads_against(large))
    }

    pub fn absorb(&mut self, mut other: Self) {
        if self.size() < other.size() {
            std::mem::swap(self, &mut other);
        }
        self.reads.extend(other.reads);
        self.classes.extend(other.classes);
        self.writes.extend(other.writes);
        self.is_read |= other.is_read;
        self.is_raced |= other.is_raced;
        self.read_only = self.read_only.or(other.read_only);
        self.birth = self.birth.into_iter().chain(other.birth).min();
    }
}

/// A union-find structure over tensors.
#[derive(Default)]
pub(super) struct AliasSets {
    ids: HashMap<Value, usize>,
    parents: Vec<usize>,
    pub sets: Vec<AliasSet>,
}

impl AliasSets {
    /// The position in `sets` of the set that has `value`.
    pub fn find(&mut self, value: Value) -> usize {
        let mut id = *self.ids.entry(value).or_insert_with(|| {
            self.parents.push(self.sets.len());
            self.sets.push(AliasSet::default());
            self.sets.len() - 1
        });
        while self.parents[id] != id {
            self.parents[id] = self.parents[self.parents[id]];
            id = self.parents[id];
        }
        id
    }

    pub fn of(&mut self, value: Value) -> &mut AliasSet {
        let id = self.find(value);
        &mut self.sets[id]
    }

    pub fn join(&mut self, a: Value, b: Value) {
        let (a, b) = (self.find(a), self.find(b));
        if a != b {
            let absorbed = std::mem::take(&mut self.sets[b]);
            self.sets[a].absorb(absorbed);
            self.parents[b] = a;
        }
    }
}
