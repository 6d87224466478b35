//! The folds: simplifications that need no new op.

mod elements;
mod extract;
mod memory;
mod shapes;

use stratir::prelude::*;

pub use self::elements::*;
pub use self::extract::*;
pub use self::memory::*;
pub use self::shapes::*;
use super::lanes::{POISON, dims};
use crate::memref::Mixed;
use crate::ub;

fn is_poison(folder: &Folder, value: Value) -> bool {
    folder.constant(value).is_some_and(|constant| ub::is_poison(folder, constant))
}

fn poison(context: &Context) -> Folded {
    ub::PoisonValue.intern(context).into()
}

/// The result of an op that only moves or repeats the lanes of its first operand, if those are all alike.
fn uniform(op: Op, folder: &Folder) -> Option<Folded> {
    let constant = folder.constant(op.operand(folder, 0))?;
    if ub::is_poison(folder, constant) {
        return Some(constant.into());
    }
    let scalar = constant.as_dense(folder).map_or(Some(constant), |dense| dense.splat_value(folder))?;
    Attribute::splat(folder, op.result(folder, 0).ty(folder), scalar).map(Folded::from)
}

/// A position in `vector` with numbers for its constants, if it has any that are in range or poison.
fn with_constants(folder: &Folder, position: &[Mixed], vector: Value) -> Option<Vec<Mixed>> {
    let fold = |(&index, (size, _)): (&Mixed, (i64, bool))| {
        let constant = index.as_value().and_then(|value| value.constant_i64(folder));
        constant.filter(|constant| (POISON..size).contains(constant)).map_or(index, Mixed::Static)
    };
    Some(position.iter().zip(dims(folder, vector)).map(fold).collect()).filter(|folded: &Vec<_>| folded != position)
}
