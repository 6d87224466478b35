//! What stands for `tensors` in a build that has none of those ops.

use stratir::prelude::*;

pub fn register(_: &Context) {}

pub fn is_structured(_: &Ir, _: Op) -> bool {
    false
}

pub fn is_loop_index(_: &Ir, _: Op) -> bool {
    false
}
