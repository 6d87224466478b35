//! Reassociations: for each dimension of a collapsed shape, the run of expanded dimensions that it stands for.

use stratir::prelude::*;

use super::layout::product;

/// The size of each group of `expanded`.
pub(super) fn collapse(expanded: &[i64], groups: &[Vec<i64>]) -> Vec<i64> {
    let size = |group: &Vec<i64>| {
        let sizes = group.iter().map(|&dimension| expanded[dimension as usize]);
        if sizes.clone().any(|size| size == DYNAMIC) { DYNAMIC } else { sizes.fold(1, product) }
    };
    groups.iter().map(size).collect()
}

/// Checks that `groups` relates the two shapes.
pub(super) fn verify(op: Op, ir: &Ir, collapsed: &[i64], expanded: &[i64], groups: &[Vec<i64>]) -> Result<()> {
    let (low, high, count) = (collapsed.len(), expanded.len(), groups.len());
    ensure!(low <= high, op, ir, "has rank {low} on its collapsed side, but only {high} on its expanded side");
    ensure!(count == low, op, ir, "needs a group for each of the {low} collapsed dimensions, but has {count}");
    if groups.is_empty() {
        ensure!(expanded.iter().all(|&size| size == 1), op, ir, "can relate rank 0 only to sizes that are all 1");
        return Ok(());
    }
    let in_order = groups.iter().flatten().copied().eq(0..high as i64) && !groups.iter().any(Vec::is_empty);
    ensure!(in_order, op, ir, "needs groups that list the {high} expanded dimensions in order, each once");
    let show = |size: i64| if size == DYNAMIC { "?".to_owned() } else { size.to_string() };
    for (dimension, (&size, needed)) in collapsed.iter().zip(collapse(expanded, groups)).enumerate() {
        let (a, b) = (|| show(size), || show(needed));
        ensure!(
            size == needed,
            op,
            ir,
            "has size {} in collapsed dimension {dimension}, but its group makes {}",
            a(),
            b()
        );
    }
    Ok(())
}
