//! Stack slots as SSA values: `mem2reg`, and `sroa`, which splits aggregates so that it finds more.
//!
//! The passes know ops through interfaces alone, which memref and the LLVM dialect get from
//! [`register`](crate::register), and any other op can list in its `interfaces(…)`.
//!
//! | an op that | for [`Mem2Reg`] | for [`Sroa`] |
//! | --- | --- | --- |
//! | makes a slot | [`Allocation`] | [`Aggregate`] too |
//! | reads or writes it | [`Access`] | [`PartAccess`] |
//! | only mentions it | [`Marker`] | [`Marker`] |
//!
//! A slot with any other user stays as it is.

mod flow;
mod llvm;
mod mem2reg;
mod memref;
mod sroa;
mod worklist;

use std::ops::Range;

use stratir::prelude::*;
use stratir_ir::Use;
use stratir_llvm::dlti::DataLayout;

pub use self::mem2reg::Mem2Reg;
pub use self::sroa::Sroa;

/// The memory that an [`Allocation`] makes.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Slot<'a> {
    /// The result of the allocation.
    pub pointer: Value,
    /// The type of what it holds.
    pub ty: Type,
    /// The data layout in force there.
    pub layout: &'a DataLayout,
}

/// An op whose only result points to fresh memory, and which can be erased once nothing uses that.
pub trait Allocation {
    /// The type of the one value that the memory holds, or `None` if it must stay in memory.
    fn content(&self, ir: &Ir) -> Option<Type>;

    /// Builds what a read gives before the first write. The builder is at the start of the op's block.
    fn initial(&self, builder: &mut Builder, slot: Slot) -> Value;
}

/// What an [`Access`] does to a slot.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum AccessKind {
    /// It needs the value, and leaves it as it is.
    Read,
    /// It replaces the value, whatever that was.
    Write,
    /// It makes a new value from the old one, as a store to some of the bytes does.
    Update,
}

/// An op that reads or writes a slot.
pub trait Access {
    /// What the op does to `slot`, which is exactly one of its operands. `None` keeps the slot in memory, and is the
    /// answer if the op is volatile or lets the pointer escape.
    fn kind(&self, ir: &Ir, slot: Slot) -> Option<AccessKind>;

    /// Builds the op's work on values instead of memory; the pass then erases the op.
    ///
    /// `content` is what the slot holds. It is there on entry unless the op is a [`Write`](AccessKind::Write), and an
    /// op that writes must set it. Returns the replacements for the op's results.
    fn promote(&self, builder: &mut Builder, slot: Slot, content: &mut Option<Value>) -> Values;
}

/// An op that takes a slot's pointer, and that the program can do without: a lifetime marker, debug information, or
/// a cast that only other markers use.
pub trait Marker {
    /// Whether this one can go.
    fn is_dispensable(&self, _ir: &Ir) -> bool {
        true
    }

    /// Hears of each value that the slot takes on, with the builder at that place.
    fn observe(&self, _builder: &mut Builder, _value: Value) {}

    /// Builds what is to stand in the op's place, just before the pass erases it.
    fn leave(&self, _builder: &mut Builder) {}
}

/// An [`Allocation`] whose parts could each be a slot.
pub trait Aggregate {
    /// The type to take apart and the number of its parts, or `None` if it must stay whole.
    fn parts(&self, ir: &Ir) -> Option<(Type, usize)>;

    /// Builds the allocation of one part, and gives its pointer. It is split in turn if it can be.
    fn allocate_part(&self, builder: &mut Builder, slot: Slot, index: usize) -> Value;
}

/// An op that reaches parts of an [`Aggregate`] that are known before the program runs.
pub trait PartAccess {
    /// The parts that must exist for this op, or `None` if it needs the whole. `slot` is exactly one of its operands.
    ///
    /// An op that gives a pointer into a part vouches that its uses stay within the part, and adds those for which it
    /// cannot to `unknown`. The slot is split only if these are [`Marker`]s.
    fn reach(&self, ir: &Ir, slot: Slot, unknown: &mut Vec<Use>) -> Option<Range<usize>>;

    /// Builds the op's work on `parts`, where those that no op needs are `None`; the pass then erases the op. Returns
    /// the replacements for its results.
    fn rewire(&self, builder: &mut Builder, slot: Slot, parts: &[Option<Value>]) -> Values;
}

/// The most elements of an array that is split.
const MOST_ELEMENTS: usize = 16;

/// Gives each of the ops the interface.
macro_rules! attach {
    ($context:ident, $interface:ident: $($op:ty),*) => {
        $($context.attach::<$op, dyn $interface>(|op| Box::new(op));)*
    };
}
use attach;

pub(crate) fn register(context: &Context) {
    memref::register(context);
    llvm::register(context);
}
