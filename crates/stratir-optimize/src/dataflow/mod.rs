//! Sparse conditional forward dataflow, and the passes that are built on it.
//!
//! An [`Analysis`] says what an op's results are, given what is known of its operands. [`Facts::compute`] does the
//! rest: it finds the blocks and edges that can run, and carries facts along branches, through the regions of ops
//! with [`RegionFlow`], and into and out of functions. It is optimistic: code counts only once it is shown to be
//! reachable. A fact changes a bounded number of times and wakes only what reads it, so the cost is near linear.
//!
//! ```
//! # extern crate stratir_transform as stratir;
//! # use stratir_dialects::arith;
//! # use stratir_optimize::dataflow;
//! use dataflow::{Analysis, Facts, Lattice, Step};
//! use stratir::prelude::*;
//!
//! #[derive(Clone, PartialEq, Debug)]
//! struct IsEven(bool);
//!
//! impl Lattice for IsEven {
//!     fn unknown(_: &Ir, _: Value) -> Self {
//!         Self(false)
//!     }
//!
//!     fn join(&self, other: &Self) -> Self {
//!         Self(self.0 && other.0)
//!     }
//! }
//!
//! struct Parity;
//!
//! impl Analysis for Parity {
//!     type Fact = IsEven;
//!
//!     fn transfer(&self, op: Op, operands: &[IsEven], step: &mut Step<IsEven>) -> Option<Vec<IsEven>> {
//!         let is_even = match operands {
//!             [a, b] if op.is::<arith::MulI>(step) => a.0 || b.0,
//!             _ => op.result(step, 0).constant_i64(step)? % 2 == 0,
//!         };
//!         Some(vec![IsEven(is_even)])
//!     }
//! }
//!
//! # let context = Context::new();
//! # context.register::<arith::ArithDialect>();
//! let mut ir = Ir::new(&context);
//! let (root, body) = (ir.root(), ir.body());
//! let b = &mut Builder::at_end(&mut ir, body);
//! let (three, four) = (arith::Constant::index(b, 3), arith::Constant::index(b, 4));
//! let product = arith::MulI::build(b, three, four);
//! assert_eq!(Facts::compute(&Parity, &mut ir, root).get(product), Some(&IsEven(true)));
//! ```

mod calls;
mod control;
mod ranges;
mod sccp;
mod solver;

use stratir::prelude::*;
use stratir_ir::number::ApInt;

pub use self::control::{ConditionalBranch, Edge, KnownInteger, RegionFlow};
pub use self::ranges::{ArithUnsignedWhenEquivalent, InferRanges, IntRange, IntRangeOptimizations, IntRanges};
pub use self::sccp::Sccp;
pub use self::solver::{Facts, Step};

/// What an analysis knows of one value. "Never computed" is the framework's own state, and needs no element.
pub trait Lattice: Clone + PartialEq {
    /// The fact that holds whatever `value` is.
    fn unknown(ir: &Ir, value: Value) -> Self;

    /// A fact that holds wherever either of two does. They are about values of one type.
    fn join(&self, other: &Self) -> Self;

    /// Takes the place of `next`, which includes `self`, when a value keeps changing around a loop.
    ///
    /// A tall lattice should leap ahead here. A fact that has changed 64 times becomes [`unknown`](Self::unknown).
    fn widen(&self, next: Self) -> Self {
        next
    }

    /// The one integer that the value can be, if that is known. It decides which way a branch goes.
    fn as_integer(&self, _context: &Context) -> Option<ApInt> {
        None
    }
}

/// A forward analysis.
pub trait Analysis {
    /// What it knows of a value.
    type Fact: Lattice;

    /// A fact for each result of `op`, or `None` if nothing is known of them.
    ///
    /// It is asked again whenever an operand's fact changes, and the answers are joined. It is not asked about ops
    /// without results, ops with [`RegionFlow`], or calls whose callee can be followed.
    fn transfer(&self, op: Op, operands: &[Self::Fact], step: &mut Step<Self::Fact>) -> Option<Vec<Self::Fact>>;

    /// The fact of a region's argument that no value is passed to, such as the counter of a loop.
    fn argument(&self, _argument: Value, _step: &mut Step<Self::Fact>) -> Option<Self::Fact> {
        None
    }
}

pub(crate) fn register(context: &Context) {
    control::register(context);
    ranges::register(context);
}
