//! One-shot bufferization: an analysis decides which operands need a copy, and then each op replaces itself.

mod bufferizer;
mod facts;
mod options;

pub use self::bufferizer::Bufferizer;
pub(crate) use self::bufferizer::{always_casts, cast_or_copy, dynamic_buffer, identity_buffer};
pub use self::facts::Facts;
pub use self::options::{LayoutChoice, OneShotBufferize};
use super::{Alias, Bufferizable};

impl stratir::Pass for OneShotBufferize {
    fn run(&self, op: stratir_ir::Op, ir: &mut stratir_ir::Ir) -> stratir_ir::Result<()> {
        Err(op.error(ir, "cannot be bufferized yet"))
    }
}
