//! The operators, a file for each family. Each file lists its own in `TABLE`.

pub(crate) mod constant;
pub(crate) mod elementwise;
mod formula;
pub(crate) mod movement;
pub(crate) mod normalization;
pub(crate) mod products;
pub(crate) mod reductions;
pub(crate) mod selection;
pub(crate) mod shapes;
pub(crate) mod windows;

pub use self::constant::*;
pub use self::elementwise::*;
pub use self::movement::*;
pub use self::normalization::*;
pub use self::products::*;
pub use self::reductions::*;
pub use self::selection::*;
pub use self::shapes::*;
pub use self::windows::*;

type Table = &'static [fn() -> &'static stratir_ir::OpDefinition];
