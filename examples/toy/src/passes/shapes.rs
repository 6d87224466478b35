//! Shape inference, which knows ops only by an interface.

use stratir::prelude::*;

use crate::dialect::{Func, unranked};

/// The interface of an op whose one result has a shape that follows from those of its operands.
pub trait InferShape {
    /// The type of the result.
    fn result_type(&self, ir: &Ir) -> Type;
}

/// Gives every tensor in a function its shape. Calls must have been inlined.
#[pass("toy-infer-shapes", on = Func)]
pub struct InferShapes;

impl Pass for InferShapes {
    fn run(&self, func: Op, ir: &mut Ir) -> Result<()> {
        let unknown = unranked(ir);
        // A value is defined before it is used, so one walk in order is enough.
        for op in func.descendants(ir) {
            if op.result_types(ir).contains(&unknown) {
                let ty = op.interface::<dyn InferShape>(ir).map(|op| op.result_type(ir)).filter(|&ty| ty != unknown);
                let ty = ty.ok_or_else(|| op.error(ir, "gives a tensor whose shape cannot be inferred"))?;
                op.result(ir, 0).set_type(ir, ty);
            }
        }
        Ok(())
    }
}
