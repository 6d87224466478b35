//! The `cf` dialect: branches between the blocks of a region.

mod canonicalize;
mod ops;
#[doc(hidden)]
pub mod switch;
mod syntax;
mod verify;

use stratir::prelude::*;

pub use self::ops::*;
#[doc(hidden)]
pub use self::verify::branch_weights as verify_branch_weights;

/// Branches between the blocks of a region.
#[dialect("cf", ops(Assert, Br, CondBr, Switch), inlinable)]
pub struct CfDialect;
