use stratir::prelude::*;

/// Checks that the property `branch_weights`, unless it is absent or empty, has a weight for each successor.
pub fn branch_weights(op: Op, ir: &Ir) -> Result<()> {
    let weights = op.property(ir, "branch_weights").and_then(|weights| weights.as_i32_array(ir));
    let Some(mut weights) = weights.filter(|weights| weights.len() > 0) else { return Ok(()) };
    let (given, needed) = (weights.len(), op.successor_count(ir));
    ensure!(given == needed, op, ir, "needs a weight for each of its {needed} successors, but has {given}");
    ensure!(weights.any(|weight| weight != 0), op, ir, "needs a branch weight that is not zero");
    Ok(())
}
