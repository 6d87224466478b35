use stratir_ir::builtin::UnrealizedCast;

use crate::prelude::*;

/// Removes chains of `builtin.unrealized_conversion_cast` that end in the types that they started from, and casts
/// that nothing uses.
#[pass("reconcile-unrealized-casts")]
#[non_exhaustive]
pub struct ReconcileUnrealizedCasts {}

impl Pass for ReconcileUnrealizedCasts {
    fn run(&self, op: Op, ir: &mut Ir) -> Result<()> {
        reconcile(ir, op.find_all(ir), |_| true).map(drop)
    }
}

/// Reconciles `casts` among themselves, and gives those that are left. `is_listed` must accept just them.
pub(crate) fn reconcile(
    ir: &mut Ir,
    mut casts: Vec<UnrealizedCast>,
    is_listed: impl Fn(Op) -> bool,
) -> Result<Vec<UnrealizedCast>> {
    casts.retain(|cast| cast.is_live(ir));
    for &cast in &casts {
        let wanted = cast.result_types(ir);
        // The bound ends a cycle of casts, which a graph region can have.
        let mut chain = std::iter::successors(Some(cast), |&cast| feeding(ir, cast)).take(casts.len() + 1);
        if let Some(inputs) = chain.find(|link| link.operand_types(ir) == wanted).map(|link| link.inputs(ir)) {
            cast.results(ir).into_iter().zip(inputs).for_each(|(result, input)| result.replace_uses(ir, input));
        }
    }
    let mut pending = casts.clone();
    while let Some(cast) = pending.pop() {
        if cast.is_live(ir) && cast.is_unused(ir) {
            let inputs = cast.operands(ir).into_iter().filter_map(|input| input.defined_by::<UnrealizedCast>(ir));
            pending.extend(inputs.filter(|input| is_listed(**input)));
            cast.erase(ir)?;
        }
    }
    casts.retain(|cast| cast.is_live(ir));
    Ok(casts)
}

/// The cast whose results are exactly the inputs of `cast`.
fn feeding(ir: &Ir, cast: UnrealizedCast) -> Option<UnrealizedCast> {
    let inputs = cast.operands(ir);
    inputs.first()?.defined_by::<UnrealizedCast>(ir).filter(|before| before.results(ir) == inputs)
}
