//! Constant folding, by interpreting what an operator is lowered to.

use stratir::prelude::*;

/// The constants that `values` come to once `ops` have run, in order.
pub(crate) fn evaluate(_ir: &mut Ir, _ops: &[Op], _values: &[Value]) -> Option<Vec<Attribute>> {
    None
}
