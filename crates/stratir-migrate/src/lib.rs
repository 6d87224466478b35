//! Rewrites MLIR 13 to 17 text as MLIR 22 text. This is the only crate that knows the old syntax.

mod renames;

pub use renames::renamed_op;
