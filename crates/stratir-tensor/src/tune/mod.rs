//! The passes that turn structured ops on buffers into fast loops.
//!
//! Both see an op as a nest of loops with strides, so they need no case for any named op, and serve users' structured
//! ops too. Large ops come out as an `scf.parallel` with about one round for each thread.

mod approximate;
mod contraction;
mod index;
mod lanes;
mod nest;
mod vectorize;
mod widen;

use std::ops::RangeInclusive;

use stratir::prelude::*;

pub use self::contraction::LinalgTileContractions;
use self::nest::Nest;
pub use self::vectorize::LinalgVectorize;
pub(crate) use self::widen::can_widen;
use crate::linalg::Structured;

/// Offers each structured op on buffers to `emit`, and erases it if that has built its loops.
fn replace_nests(root: Op, ir: &mut Ir, emit: impl Fn(&mut Builder, Nest) -> Option<()>) -> Result<()> {
    for op in root.descendants_post_order(ir) {
        let Some(structured) = op.interface::<dyn Structured>(ir).filter(|_| op.result_count(ir) == 0) else {
            continue;
        };
        let (before, b) = (op.previous(ir), &mut Builder::before(ir, op));
        if Nest::of(b, &*structured).and_then(|nest| emit(b, nest)).is_some() {
            op.erase(ir)?;
        } else {
            op.erase_made_since(ir, before)?;
        }
    }
    Ok(())
}

fn check_range(option: &str, value: u32, range: RangeInclusive<u32>) -> Result<()> {
    let refusal = || Diagnostic::error(format!("`{option}` must be from {} to {}", range.start(), range.end()));
    range.contains(&value).then_some(()).ok_or_else(refusal)
}
