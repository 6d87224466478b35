//! Who owns what at one point of a block.
//!
//! Every buffer that the block must free is owned by at least one live root. When a root ends it frees what it
//! owns, unless another live root turns out to have the same buffer, which then becomes an owner.

use std::collections::BTreeMap;

use stratir::prelude::*;
use stratir_dialects::{arith, memref, scf};

use super::lower::address;
use crate::bufferization::buffers::aliases::{Aliases, Id, Origin};
use crate::bufferization::{CloneBuffer, Dealloc};

/// Whether a root owns its buffer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Owns {
    No,
    Yes,
    If(Value),
}

impl Owns {
    pub fn flag(self, b: &mut Builder) -> Value {
        match self {
            Self::If(flag) => flag,
            _ => arith::Constant::bool(b, self == Self::Yes),
        }
    }
}

#[derive(Clone, Copy)]
struct Entry {
    root: Id,
    owns: Owns,
    /// How many ops of the block had run when the root was defined.
    born: usize,
}

/// The live roots, by class.
#[derive(Clone)]
pub struct Ledger<'a> {
    aliases: &'a Aliases,
    classes: BTreeMap<Id, Vec<Entry>>,
}

impl<'a> Ledger<'a> {
    pub fn new(aliases: &'a Aliases) -> Self {
        Self { aliases, classes: BTreeMap::new() }
    }

    pub fn enter(&mut self, root: Id, owns: Owns, born: usize) {
        self.classes.entry(self.aliases.nodes[root].class).or_default().push(Entry { root, owns, born });
    }

    pub fn roots(&self) -> impl Iterator<Item = Id> {
        self.classes.values().flatten().map(|entry| entry.root)
    }

    fn entry(&self, value: Value) -> Option<Entry> {
        let root = self.aliases.root(value)?;
        self.classes.get(&self.aliases.nodes[root].class)?.iter().copied().find(|entry| entry.root == root)
    }

    /// Whether the root of `value` owns its buffer. One from a region further out never does here.
    pub fn owns(&self, value: Value) -> Owns {
        self.entry(value).map_or(Owns::No, |entry| entry.owns)
    }

    fn may_alias(&self, a: Entry, b: Entry) -> bool {
        let is_newer = |a: Entry, b: Entry| self.aliases.nodes[a.root].origin == Origin::Fresh && a.born > b.born;
        self.aliases.may_alias(a.root, b.root) && !is_newer(a, b) && !is_newer(b, a)
    }

    /// Ends the roots, and frees the buffers that only they have.
    pub fn release(&mut self, b: &mut Builder, roots: &[Id]) {
        let mut by_class = BTreeMap::<_, foldhash::HashSet<_>>::new();
        for &root in roots {
            by_class.entry(self.aliases.nodes[root].class).or_default().insert(root);
        }
        for (class, roots) in by_class {
            let entries = self.classes.remove(&class).unwrap_or_default();
            let (mut ending, mut staying): (Vec<_>, Vec<_>) =
                entries.into_iter().partition(|entry| roots.contains(&entry.root));
            ending.retain(|entry| entry.owns != Owns::No);
            let is_alone = |&entry: &Entry| {
                !ending.iter().chain(&staying).any(|&other| other.root != entry.root && self.may_alias(entry, other))
            };
            let (alone, entangled): (Vec<_>, Vec<_>) = ending.iter().copied().partition(is_alone);
            for entry in alone {
                self.free(b, &[entry], &mut []);
            }
            if !entangled.is_empty() {
                self.free(b, &entangled, &mut staying);
            }
            if !staying.is_empty() {
                self.classes.insert(class, staying);
            }
        }
    }

    fn free(&self, b: &mut Builder, ending: &[Entry], staying: &mut [Entry]) {
        let heirs: Vec<_> =
            staying.iter_mut().filter(|heir| ending.iter().any(|&entry| self.may_alias(entry, **heir))).collect();
        let retained: Values = heirs.iter().map(|heir| self.aliases.nodes[heir.root].value).collect();
        let buffers: Values = ending.iter().map(|entry| self.whole_buffer(b, entry.root)).collect();
        let conditions: Values = ending.iter().map(|entry| entry.owns.flag(b)).collect();
        let inherited = Dealloc::create(b, &buffers, &conditions, &retained).updated_conditions(b);
        for (heir, inherited) in heirs.into_iter().zip(inherited) {
            heir.owns = match heir.owns {
                Owns::Yes => Owns::Yes,
                Owns::No => Owns::If(inherited),
                Owns::If(flag) => Owns::If(arith::OrI::build(b, flag, inherited)),
            };
        }
    }

    /// The root as something that may be freed: one with a layout may be a view of a part of its buffer.
    fn whole_buffer(&self, b: &mut Builder, root: Id) -> Value {
        let value = self.aliases.nodes[root].value;
        let may_be_part =
            value.ty(b).as_memref(b).is_some_and(|ty| ty.layout.is_some() && ty.strided_layout(b).is_some());
        if may_be_part && value.defined_by::<memref::Alloc>(b).is_none() {
            return memref::ExtractStridedMetadata::create(b, value).base_buffer(b);
        }
        value
    }

    /// For memrefs that a function returns, ones whose buffers the caller can own, no two of them the same.
    pub fn hand_over(&self, b: &mut Builder, memrefs: &[Value]) -> Values {
        let mut given = Vec::<(Entry, Value)>::new();
        let hand_over = |&memref: &Value| {
            // An earlier view of the same root has taken the buffer, if that was to be had.
            let entry = self.entry(memref).filter(|entry| given.iter().all(|(earlier, _)| earlier.root != entry.root));
            let Some(mut entry) = entry.filter(|entry| entry.owns != Owns::No) else {
                return CloneBuffer::build(b, memref.ty(b), memref);
            };
            for &(earlier, other) in &given {
                if self.may_alias(entry, earlier) {
                    let (mine, theirs) = (address(b, memref), address(b, other));
                    let same = arith::CmpI::build(b, arith::CmpIPredicate::Eq, mine, theirs);
                    let [owned, given, no] = [entry.owns, earlier.owns, Owns::No].map(|owns| owns.flag(b));
                    let taken = arith::AndI::build(b, same, given);
                    entry.owns = Owns::If(arith::Select::build(b, taken, no, owned));
                }
            }
            given.push((entry, memref));
            let Owns::If(flag) = entry.owns else { return memref };
            let ty = memref.ty(b);
            scf::If::with_branches(b, &[ty], flag, |_| [memref], |b| [CloneBuffer::build(b, ty, memref)]).results(b)[0]
        };
        memrefs.iter().map(hand_over).collect()
    }
}
