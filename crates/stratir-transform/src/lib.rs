//! Stratir's rewriter, rewrite drivers, pass manager, and the passes that name no dialect.
//!
//! A pattern is a function from an op and a [`Rewriter`] to a [`Rewrite`]. [`Patterns`] holds a set of them and
//! applies it greedily or in one walk; a [`Conversion`] applies one while types change. A [`Pass`] wraps any of
//! that under a name, and a [`Pipeline`] runs passes.

extern crate self as stratir;

mod conversion;
mod edges;
mod greedy;
mod merge_blocks;
mod pass;
pub mod passes;
mod pattern;
mod rewriter;
mod simplify_regions;

pub use stratir_macros::pass;

pub use self::conversion::{Conversion, Converted, TypeConverter};
pub use self::greedy::GreedyOptions;
pub use self::pass::{
    Observer, OptionValue, Pass, PassDefinition, PassKind, PassOption, PassRun, Pipeline, Recipe, Tuning,
    registered_passes,
};
pub use self::pattern::Patterns;
pub use self::rewriter::{Rewrite, Rewriter};

/// All that a file which defines or rewrites ops usually needs.
pub mod prelude {
    pub use stratir_ir::prelude::*;

    pub use crate::{Conversion, Converted, Pass, Patterns, Pipeline, Rewrite, Rewriter, TypeConverter, pass};
}

/// What generated code refers to. Not part of the API.
#[doc(hidden)]
pub mod __private {
    pub use stratir_ir::__private::*;

    pub use crate::pass::{OptionValue, PassDefinition, PassKind, PassOption, downcast_pass, option_keyword};
    pub use crate::passes::inline::Inlinable;
    pub use crate::pattern::Canonicalization;
}
