//! Moving ops out of loops and into branches, and the interfaces by which any op takes part.

mod hoist;
mod privatize;
mod sink;
#[macro_use]
mod speculation;
#[cfg_attr(not(feature = "tensors"), path = "no_tensors.rs")]
mod tensors;

use stratir::prelude::*;
use stratir_dialects::{affine, scf};

pub use self::hoist::LoopInvariantCodeMotion;
pub use self::privatize::SymbolPrivatize;
pub use self::sink::ControlFlowSink;

/// An op that runs regions again and again. [`LoopInvariantCodeMotion`] moves ops out of them, to just before it.
pub trait Loop {
    /// Whether the region at `index` is part of the loop. All are, unless this says otherwise.
    fn repeats(&self, _ir: &Ir, _index: usize) -> bool {
        true
    }
}

/// An op that runs regions at most once. [`ControlFlowSink`] moves into such a region what is used only there.
pub trait Conditional {
    /// Whether the region at `index` runs at most once each time that the op does. All do, unless this says otherwise.
    fn runs_at_most_once(&self, _ir: &Ir, _index: usize) -> bool {
        true
    }
}

/// An op that may, depending on its operands and properties, run where the program would not have run it.
///
/// An op without this interface may if it is [`Pure`]. Either way it must also have no effects, and the same must
/// hold for all the ops in its regions.
pub trait Speculate {
    /// Whether the op is sure to end and to be defined, whatever its operands turn out to be.
    fn is_speculatable(&self, ir: &Ir) -> bool;
}

/// Implements an interface by its defaults.
struct Defaults;

impl Loop for Defaults {}

impl Conditional for Defaults {}

pub(crate) fn register(context: &Context) {
    macro_rules! attach {
        ($interface:ident: $($op:ty),*) => {$(context.attach::<$op, dyn $interface>(|_| Box::new(Defaults));)*};
    }
    attach!(Loop: affine::For, affine::Parallel, scf::For, scf::Forall, scf::Parallel, scf::While);
    attach!(Conditional: scf::If, scf::IndexSwitch);
    speculation::register(context);
}
