//! Ops, values, blocks and regions: the [`Ir`] that owns them, and the handles that name them.
//!
//! Handles are `Copy` and borrow nothing; every method takes the `Ir`. Using a handle whose target was
//! erased, or one from another function where a local one is needed, is a bug in the calling code: it panics
//! at the caller's line, in release builds too, before anything has changed.

pub(crate) mod arena;
mod block;
mod checkout;
mod clone;
mod create;
mod erase;
mod lists;
mod op;
mod op_edit;
pub(crate) mod pool;
mod region;
mod revision;
pub(crate) mod shape;
mod slot_map;
mod value;
mod walk;

use std::hash::{Hash, Hasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use smallvec::SmallVec;

use self::arena::{Arena, BlockData, Buffers, OpData, RegionData, ValueData};
pub use self::clone::Mapping;
pub use self::create::OpState;
pub use self::revision::Revision;
pub use self::slot_map::SlotMap;
pub use self::value::Use;
pub use self::walk::Walk;
use crate::ExternalResource;
use crate::builtin::Module;
use crate::{Attribute, Context, Location, OpKind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Handle {
    pub arena: u32,
    pub slot: u32,
    pub generation: u32,
}

impl Hash for Handle {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(u64::from(self.arena ^ self.generation) << 32 | u64::from(self.slot));
    }
}

impl std::fmt::Debug for Handle {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.arena, self.slot)
    }
}

/// A short list of values.
pub type Values = SmallVec<[Value; 4]>;

/// A tree of ops under one root, usually a module. It dereferences to its [`Context`].
pub struct Ir {
    context: Context,
    /// By id. An id is never used twice, and the arenas of a function are absent while it is checked out.
    arenas: Vec<Option<Box<Arena>>>,
    /// Shared with the `Ir`s that functions are checked out into.
    next_arena: Arc<AtomicU32>,
    root: Option<Op>,
    journal: Option<Vec<Change>>,
    /// The default values that were interned last, with the address of their property's descriptor.
    defaults: Vec<(usize, Attribute)>,
    /// What the last function that was [trimmed](Self::trim) grew in, for the next one to grow in.
    spare: Buffers,
    /// Large constants that erased arenas had retained.
    orphans: Vec<Attribute>,
    surroundings: Option<(Arc<checkout::Surroundings>, Op)>,
    pub(crate) external_resources: Vec<ExternalResource>,
}

/// One change to the IR, as a rewrite driver learns of it. The handle may be stale by the time it is read.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
#[doc(hidden)]
pub enum Change {
    /// The op is new.
    Created(Op),
    /// The op's operands, attributes, types or place changed, or the blocks in its regions did.
    Modified(Op),
    /// The value lost a use.
    Released(Value),
    /// Something was erased.
    Erased,
}

/// Anything through which the IR can be changed: the [`Ir`] itself, a builder or a rewriter.
pub trait Edit {
    /// The IR.
    fn ir_mut(&mut self) -> &mut Ir;
}

impl Edit for Ir {
    #[inline]
    fn ir_mut(&mut self) -> &mut Ir {
        self
    }
}

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident $text:literal $pool:ident $data:ident $check:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub struct $name(pub(crate) Handle);

        impl $name {
            /// Whether this handle can still be used: it is of this `Ir`, and its target has not been erased.
            #[inline]
            pub fn is_live(self, ir: &Ir) -> bool {
                let data = ir.find_arena(self.0.arena).and_then(|arena| arena.$pool.get(self.0.slot));
                data.is_some_and(|data| data.generation == self.0.generation)
            }
        }

        impl slot_map::SlotKey for $name {
            #[inline]
            fn parts(self) -> (u32, u32, u32) {
                (self.0.arena, self.0.slot, self.0.generation)
            }
        }

        impl Ir {
            #[inline]
            #[track_caller]
            pub(crate) fn $check(&self, handle: $name) -> (&Arena, &$data) {
                if let Some(arena) = self.find_arena(handle.0.arena)
                    && let Some(data) = arena.$pool.get(handle.0.slot)
                    && data.generation == handle.0.generation
                {
                    return (arena, data);
                }
                self.refuse($text, handle.0)
            }
        }
    )*};
}

handles! {
    /// An operation of any kind; [`Op::cast`] gives a typed handle.
    Op "op" ops OpData op_data;
    /// The result of an op, or the argument of a block.
    Value "value" values ValueData value_data;
    /// A list of ops with arguments.
    Block "block" blocks BlockData block_data;
    /// A list of blocks inside an op.
    Region "region" regions RegionData region_data;
}

impl Ir {
    /// An empty module.
    pub fn new(context: &Context) -> Self {
        Self::rootless(context, Arc::default()).with_module()
    }

    /// An empty module whose functions can be [taken](Self::take_op) into this one.
    pub(crate) fn sibling(&self) -> Self {
        Self::rootless(&self.context, self.next_arena.clone()).with_module()
    }

    fn with_module(mut self) -> Self {
        let module = self.create_root(OpState::new(Module::definition(), Location::UNKNOWN));
        module.region(&self, 0).add_block(&mut self, &[]);
        self
    }

    pub(crate) fn rootless(context: &Context, next_arena: Arc<AtomicU32>) -> Self {
        Self {
            context: context.clone(),
            arenas: Vec::new(),
            next_arena,
            root: None,
            journal: None,
            defaults: Vec::new(),
            spare: Buffers::default(),
            orphans: Vec::new(),
            surroundings: None,
            external_resources: Vec::new(),
        }
    }

    /// The context.
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// The outermost op.
    pub fn root(&self) -> Op {
        self.root.expect("every `Ir` that leaves this crate has a root")
    }

    /// The block of the root, which holds the functions of a module.
    #[track_caller]
    pub fn body(&self) -> Block {
        self.root().region(self, 0).entry(self).expect("the root has no block")
    }

    /// Makes an op of the module's body the root, in place of the module. It must be the only op there.
    pub(crate) fn promote_to_root(&mut self, op: Op) {
        let outer = self.root().0.arena;
        self.arenas[outer as usize] = None;
        let arena = self.arena_mut(op.0.arena);
        arena.remove_op(op.0.slot);
        arena.owner = None;
        self.root = Some(op);
    }

    #[inline]
    fn find_arena(&self, id: u32) -> Option<&Arena> {
        self.arenas.get(id as usize)?.as_deref()
    }

    #[inline]
    #[track_caller]
    pub(crate) fn arena(&self, id: u32) -> &Arena {
        self.find_arena(id).expect("the body of this op is checked out to a pass that runs in parallel")
    }

    #[inline]
    pub(crate) fn arena_mut(&mut self, id: u32) -> &mut Arena {
        self.arena_and_journal(id).0
    }

    #[inline]
    fn arena_and_journal(&mut self, id: u32) -> (&mut Arena, &mut Option<Vec<Change>>) {
        let arena = self.arenas[id as usize].as_deref_mut().expect("the arena of a checked handle is present");
        arena.edits = arena.edits.wrapping_add(1);
        (arena, &mut self.journal)
    }

    pub(crate) fn new_arena(&mut self) -> u32 {
        let id = self.next_arena.fetch_add(1, Relaxed);
        let arena = Arena::new(id, std::mem::take(&mut self.spare));
        self.put_arena(Box::new(arena));
        id
    }

    /// Gives back the room that the body of a function has to spare. Readers do this when they have finished one.
    #[doc(hidden)]
    pub fn trim(&mut self, body: Region) {
        self.spare = self.arena_mut(body.0.arena).shrink();
    }

    fn put_arena(&mut self, arena: Box<Arena>) {
        let id = arena.id as usize;
        if self.arenas.len() <= id {
            self.arenas.resize_with(id + 1, || None);
        }
        self.arenas[id] = Some(arena);
    }

    /// Removes an arena and all those nested in it.
    fn take_arenas(&mut self, id: u32) -> SmallVec<[Box<Arena>; 1]> {
        let (mut taken, mut pending) = (SmallVec::new(), vec![id]);
        while let Some(id) = pending.pop() {
            if let Some(arena) = self.arenas[id as usize].take() {
                pending.extend(arena.children());
                taken.push(arena);
            }
        }
        taken
    }

    #[cold]
    #[track_caller]
    fn refuse(&self, what: &str, handle: Handle) -> ! {
        match self.find_arena(handle.arena) {
            Some(arena) if handle.generation.wrapping_sub(arena.first_generation) < 1 << 20 => {
                panic!("stale handle: this {what} has been erased")
            }
            None if self.surroundings.is_some() => {
                panic!("foreign handle: this {what} is outside the function that the pass runs on, or has been erased")
            }
            None => panic!("stale handle: the function of this {what} has been erased, or is in another `Ir`"),
            Some(_) => panic!("foreign handle: this {what} belongs to another `Ir`"),
        }
    }

    /// Panics unless `handle`, a `what`, is in the arena that it is about to be linked into.
    #[inline]
    #[track_caller]
    pub(crate) fn require_local(&self, what: &str, handle: Handle, arena: u32) {
        if handle.arena != arena {
            self.refuse_crossing(what, handle.arena, arena);
        }
    }

    #[cold]
    #[track_caller]
    fn refuse_crossing(&self, what: &str, from: u32, into: u32) -> ! {
        let [from, into] = [from, into].map(|arena| match self.arena(arena).owner {
            Some(owner) => match owner.symbol_name(self) {
                Some(name) => format!("`{}` @{}", owner.name(self), name.as_str(self)),
                None => format!("`{}`", owner.name(self)),
            },
            None => "the top level".to_owned(),
        });
        panic!("foreign handle: this {what} belongs to {from} and cannot be used in {into}; pass it in, or copy it")
    }

    #[inline]
    #[track_caller]
    fn require_values(&self, values: &[Value], arena: u32) {
        for &value in values {
            self.value_data(value);
            self.require_local("value", value.0, arena);
        }
    }

    /// Starts or stops recording changes, and says whether they were being recorded. Rewrite drivers use this.
    #[doc(hidden)]
    pub fn record_changes(&mut self, record: bool) -> bool {
        let before = self.journal.take();
        let was_recording = before.is_some();
        self.journal = record.then(|| before.unwrap_or_default());
        was_recording
    }

    /// The changes recorded since the last [`take_changes`](Self::take_changes).
    #[inline]
    #[doc(hidden)]
    pub fn changes(&self) -> &[Change] {
        self.journal.as_deref().unwrap_or_default()
    }

    /// Moves the recorded changes to the end of `into`.
    #[inline]
    #[doc(hidden)]
    pub fn take_changes(&mut self, into: &mut Vec<Change>) {
        self.journal.iter_mut().for_each(|journal| into.append(journal));
    }

    #[inline]
    fn record(&mut self, change: Change) {
        if let Some(journal) = &mut self.journal {
            journal.push(change);
        }
    }

    #[inline]
    fn retain(&mut self, arena: u32, attribute: Option<Attribute>) {
        if let Some(attribute) = attribute.filter(|attribute| attribute.is_large()) {
            attribute.retain(&self.context);
            self.arena_mut(arena).large.push(attribute);
        }
    }

    /// Frees the data of large constants that no op uses any longer. The pass manager does this after each pass.
    pub fn free_unused_constants(&mut self) {
        let mut released = std::mem::take(&mut self.orphans);
        // The table of a worker has a place for every function of the module.
        let (is_worker, everywhere) = (self.surroundings.is_some(), 0..self.arenas.len() as u32);
        for id in if is_worker { self.arenas_from(self.root().0.arena) } else { everywhere.collect() } {
            let Some(arena) = self.arenas[id as usize].as_mut().filter(|arena| !arena.large.is_empty()) else {
                continue;
            };
            let held = |op: &OpData| {
                let properties = (0..op.definition.properties.len()).filter_map(|slot| arena.property(op, slot));
                properties.chain(op.attributes).filter(|attribute| attribute.is_large()).collect::<Vec<_>>()
            };
            let used: Vec<_> = arena.ops.slots().iter().filter(|op| !op.doomed).flat_map(held).collect();
            used.iter().for_each(|attribute| attribute.retain(&self.context));
            released.extend(std::mem::replace(&mut arena.large, used));
        }
        released.into_iter().for_each(|attribute| attribute.release(&self.context));
    }
}

impl Drop for Ir {
    fn drop(&mut self) {
        let retained = self.arenas.iter().flatten().flat_map(|arena| &arena.large);
        retained.chain(&self.orphans).for_each(|attribute| attribute.release(&self.context));
    }
}

impl std::ops::Deref for Ir {
    type Target = Context;

    #[inline]
    fn deref(&self) -> &Context {
        &self.context
    }
}
