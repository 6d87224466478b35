//! The `dlti` dialect: attributes that describe the target, and how values lie in its memory.
//!
//! [`DataLayout::at`] answers questions from them.

mod attributes;
mod layout;
pub(crate) mod rules;
pub(crate) mod spec;
mod verify;

use stratir::prelude::*;

pub use self::attributes::*;
pub use self::layout::{DataLayout, Layout};

/// Attributes that describe the target, and how values lie in its memory.
#[dialect(
    "dlti",
    attributes(Entry, Spec, Map, SystemSpec, DeviceSpec, FunctionPointerAlignment),
    extensions(stratir_ir::AttributeCheck(verify::annotation))
)]
pub struct DltiDialect;
