mod arithmetic;
mod elements;
mod masks;
mod memory;

use stratir::prelude::*;

pub use self::arithmetic::*;
pub use self::elements::*;
pub use self::masks::*;
pub use self::memory::*;
use super::infer::{Dimension, dimensions_of};
use super::{Print, Punctuation};

fn dimensions(ir: &Ir, value: Value) -> Vec<Dimension> {
    dimensions_of(ir, value.ty(ir))
}

fn sizes(ir: &Ir, value: Value) -> &[i64] {
    value.ty(ir).shape(ir).unwrap_or_default()
}

/// Checks that the op's `role`, which is `value`, has the type that the rest of the op calls for.
fn has_type(op: Op, ir: &Ir, role: &str, value: Value, expected: Type) -> Result<()> {
    let actual = value.ty(ir);
    ensure!(
        actual == expected,
        op,
        ir,
        "needs {role} of type `{}`, not `{}`",
        expected.display(ir),
        actual.display(ir)
    );
    Ok(())
}

/// The error for two values whose types do not agree in `respect`.
fn agree(op: Op, ir: &Ir, holds: bool, respect: &str, [first, second]: [Value; 2]) -> Result<()> {
    let (first, second) = (first.ty(ir), second.ty(ir));
    ensure!(holds, op, ir, "needs the same {respect} in `{}` and `{}`", first.display(ir), second.display(ir));
    Ok(())
}

fn same_element(op: Op, ir: &Ir, values: [Value; 2]) -> Result<()> {
    let [first, second] = values.map(|value| value.ty(ir).scalar(ir));
    agree(op, ir, first == second, "element type", values)
}

fn same_sizes(op: Op, ir: &Ir, values: [Value; 2]) -> Result<()> {
    agree(op, ir, sizes(ir, values[0]) == sizes(ir, values[1]), "shape", values)
}

/// Whether all of `dims` are below `rank`, and none comes twice.
fn are_distinct_dims(dims: impl IntoIterator<Item = i64>, rank: usize) -> bool {
    let mut seen = vec![false; rank];
    dims.into_iter().all(|dim| seen.get_mut(dim as usize).is_some_and(|seen| !std::mem::replace(seen, true)))
}

pub fn print(op: Print, ir: &Ir) -> Result<()> {
    let is_alone = op.source(ir).is_none() && op.punctuation(ir) == Punctuation::NewLine;
    ensure!(
        op.string_literal(ir).is_none() || is_alone,
        op,
        ir,
        "prints a string, so it takes no value or punctuation"
    );
    Ok(())
}
