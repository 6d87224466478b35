use foldhash::HashSet;
use stratir::passes::for_each_scope;
use stratir::prelude::*;
use stratir_dialects::affine::{Apply, For, If};
use stratir_ir::affine::{Constraint, IntegerSet};

use super::bound::Bound;
use super::dependence::Meeting;

/// Simplifies the affine maps of all ops, and the operands of `affine.apply`, `affine.for` and `affine.if`.
///
/// An `affine.if` whose condition always or never holds becomes the branch that it takes.
#[pass("affine-simplify-structures")]
#[non_exhaustive]
pub struct AffineSimplifyStructures {}

impl Pass for AffineSimplifyStructures {
    fn run(&self, op: Op, ir: &mut Ir) -> Result<()> {
        for_each_scope(ir, op, &|ir, scope| {
            for op in crate::loops::ops_within(ir, scope) {
                if op.is_live(ir) {
                    simplify(ir, op)?;
                }
            }
            for op in crate::loops::ops_within(ir, scope).into_iter().rev() {
                if op.is::<Apply>(ir) && op.is_unused(ir) {
                    op.erase(ir)?;
                }
            }
            Ok(())
        })
    }
}

fn simplify(ir: &mut Ir, op: Op) -> Result<()> {
    op.map_attributes(ir, |context, attribute| {
        attribute.as_affine_map(context).map_or(attribute, |map| Attribute::affine_map(context, map.simplify()))
    });
    if let Some(apply) = op.cast::<Apply>(ir) {
        let value = Bound { map: apply.map(ir), operands: op.operands(ir) }.folded(&mut Builder::before(ir, op));
        op.replace(ir, &[value])?;
    } else if op.is::<For>(ir) {
        // Only the bounds are wanted, which folding simplifies in place.
        _ = op.fold(ir);
    } else if let Some(branch) = op.cast::<If>(ir) {
        _ = op.fold(ir);
        simplify_branch(ir, branch)?;
    }
    Ok(())
}

fn simplify_branch(ir: &mut Ir, op: If) -> Result<()> {
    if !Meeting::may_hold(ir, op) {
        return take(ir, op, op.else_region(ir));
    }
    let (set, mut seen) = (op.condition(ir), HashSet::default());
    let simplified = set.constraints().iter().map(|it| Constraint { expr: it.expr.simplify(), ..*it });
    let is_true =
        |it: &Constraint| it.expr.as_constant().is_some_and(|value| value == 0 || value > 0 && !it.is_equality);
    let constraints: Vec<_> = simplified.filter(|it| !is_true(it) && seen.insert(it.clone())).collect();
    if constraints.is_empty() {
        return take(ir, op, op.then_region(ir));
    }
    op.set_condition(ir, IntegerSet::new(set.dim_count() as u32, set.symbol_count() as u32, constraints));
    _ = op.fold(ir);
    Ok(())
}

fn take(ir: &mut Ir, op: If, branch: Region) -> Result<()> {
    match branch.entry(ir) {
        Some(block) => super::replace_by_block(ir, *op, block, &[]),
        None => op.erase(ir),
    }
}
