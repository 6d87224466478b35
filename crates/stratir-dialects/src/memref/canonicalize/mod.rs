pub mod allocation;
pub mod views;

use stratir::prelude::*;

use super::Mixed;

/// `shape` with the constants among its dynamic `sizes` filled in, and the sizes that are left; `None` if there are
/// no such constants.
fn sharpened(ir: &Ir, shape: &[i64], sizes: &[Value]) -> Option<(Vec<i64>, Values)> {
    let (shape, left) = Mixed::split(&with_constants(ir, &Mixed::join(shape, sizes), 0));
    (left.len() < sizes.len()).then_some((shape, left))
}

/// The list with its constant operands made static. Those below `least` stay, as the op would not verify with them.
fn with_constants(ir: &Ir, list: &[Mixed], least: i64) -> Vec<Mixed> {
    list.iter().map(|&item| Some(item.folded(ir)).filter(|new| new.or_dynamic() >= least).unwrap_or(item)).collect()
}
