//! Stratir's rewriter, rewrite drivers, pass manager, and the passes that name no dialect.

extern crate self as stratir;

/// All that a file which defines or rewrites ops usually needs.
pub mod prelude {
    pub use stratir_ir::prelude::*;
}

/// What generated code refers to. Not part of the API.
#[doc(hidden)]
pub mod __private {
    pub use stratir_ir::__private::*;
}
