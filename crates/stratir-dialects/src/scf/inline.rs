//! Moving the body of an op out of it, which both lowering and canonicalisation do.

use stratir::prelude::*;

use super::build::{entry, terminator};

/// Moves the one block of `region` to the builder's cursor, with `arguments` in place of its own. Erases its
/// terminator, and gives that op's operands.
pub fn inline_region(builder: &mut impl Build, region: Region, arguments: &[Value]) -> Result<Values> {
    let (last, point) = (terminator(builder, region), builder.cursor().point);
    entry(builder, region).inline_at(builder, point, arguments);
    let values = last.operands(builder);
    last.erase(builder).map(|()| values)
}

/// Moves the body of an `scf.parallel`, or of an `scf.forall` that shares nothing, to the builder's cursor as the
/// iteration at `indices`. Gives what its reductions make of the `partial` results.
pub fn inline_iteration(builder: &mut impl Build, op: Op, indices: &[Value], partial: &[Value]) -> Result<Values> {
    let (body, point) = (op.region(builder, 0), builder.cursor().point);
    let reduce = terminator(builder, body);
    entry(builder, body).inline_at(builder, point, indices);
    let mut results = Values::new();
    for (index, &so_far) in partial.iter().enumerate() {
        let (region, value) = (reduce.region(builder, index), reduce.operand(builder, index));
        results.extend(inline_region(builder, region, &[so_far, value])?);
    }
    reduce.erase(builder).map(|()| results)
}
